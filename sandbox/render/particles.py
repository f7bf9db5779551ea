"""The drawers of particles, one for each way to draw."""

import moderngl
import numpy as np

from sandbox.core.arrays import Array
from sandbox.core.vec import Vec
from sandbox.emitters.drawing import Ball, Drawing, Picture, Ribbon, Sprite, Strand, Streak
from sandbox.emitters.system import ParticleSystem, trail_interval
from sandbox.render import records, self_shadow
from sandbox.render.frame import Shot, sun_direction
from sandbox.render.gpu import UNITS, Owner, assign
from sandbox.render.stream import Stream
from sandbox.render.styles import Styles, is_plain
from sandbox.render.targets import Targets

Styled = tuple[int, ParticleSystem]


class ParticleDrawers(Owner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._stream, self._styles = self.own(Stream(context)), self.own(Styles(context))
        self._plain = self.program("sprite.vert", "sprite.frag")
        self._rich = self.program("sprite.vert", "sprite.frag", "RICH")
        self._ribbon = self.program("ribbon.vert", "ribbon.frag")
        self._ball = self.program("ball.vert", "ball.frag", "SHADOWS")
        self._strand = self.program("strand.vert", "strand.frag", "SHADOWS")

    def prepare(self, shot: Shot) -> None:
        self._styles.use(shot.instant.scene.emitters)

    def has_strands(self, shot: Shot) -> bool:
        return bool(self._drawn_as(shot, Strand))

    def draw_strands(self, shot: Shot) -> None:
        segments = shot.quality.strand_segments
        assign(self._strand, segments=segments)
        for styled in self._drawn_as(shot, Strand):
            rows = self._gather(shot, [styled], extra_texels=1)
            _append_fields(styled[1], rows, shot.instant.time)
            self._stream.draw(self._strand, rows, 2 * segments + 1)

    def draw_balls(self, shot: Shot) -> None:
        if balls := self._drawn_as(shot, Ball):
            self._stream.draw(self._ball, _sorted(shot, self._gather(shot, balls)), 4)

    def draw_sprites(self, shot: Shot, targets: Targets, blend: str, near_solids: bool) -> None:
        """All that blend one way. Those that cover are sorted together."""
        scene = shot.instant.scene
        sprites = [
            s for s in self._drawn_as(shot, Sprite, Picture, Streak) if s[1].emitter.blend == blend
        ]
        plain = [styled for styled in sprites if is_plain(styled[1].emitter)]
        if blend == "alpha" and (near_solids or len(plain) < len(sprites)):
            plain = []
        rich = [styled for styled in sprites if styled not in plain]
        for batch, program in ((rich, self._rich), (plain, self._plain)):
            if not batch:
                continue
            rows = self._gather(shot, batch)
            if scene.sun and any(system.emitter.lit for _, system in batch):
                self_shadow.shade(rows, self._styles.shade, sun_direction(scene))
            if batch is rich:
                targets.depth.use(UNITS["solid_depth"])
            (targets.without_depth if batch is rich else targets.scene).use()
            self._stream.draw(program, _sorted(shot, rows) if blend == "alpha" else rows, 4)
        targets.scene.use()

    def draw_ribbons(self, shot: Shot) -> None:
        clock = shot.instant.clock
        for style, system in self._drawn_as(shot, Ribbon):
            ribbon, pool = system.emitter.draw, system.state.pool
            assert isinstance(ribbon, Ribbon)
            interval = trail_interval(ribbon, 1 / clock.rate)
            latest, steps_since = divmod(clock.steps - 1, interval)
            rows = self._gather(shot, [(style, system)], extra_texels=ribbon.points)
            trail = pool["trail"].reshape(ribbon.points, 3, -1)[
                (latest - np.arange(ribbon.points)) % ribbon.points
            ]
            rows.reshape(len(rows), -1, 4)[:, 3:, :3] = trail.transpose(2, 0, 1)
            newest = (steps_since + 1) / clock.rate - shot.instant.lag
            assign(
                self._ribbon, points=ribbon.points, newest=newest, interval=interval / clock.rate
            )
            rows = _sorted(shot, rows) if system.emitter.blend == "alpha" else rows
            self._stream.draw(self._ribbon, rows, 2 * ribbon.points + 2)

    def _drawn_as(self, shot: Shot, *ways: type[Drawing]) -> list[Styled]:
        systems = (
            (number, shot.instant.systems[name]) for name, number in self._styles.numbers.items()
        )
        return [(n, s) for n, s in systems if s.state.pool.count and type(s.emitter.draw) in ways]

    def _gather(self, shot: Shot, systems: list[Styled], extra_texels: int = 0) -> Array:
        instant = shot.instant
        return records.gather(
            systems, instant.lag, 1 / instant.clock.rate, records.WIDTH + 4 * extra_texels
        )


def _sorted(shot: Shot, rows: Array) -> Array:
    return records.far_to_near(rows, Vec.of(shot.view.axes()[2]))


def _append_fields(system: ParticleSystem, rows: Array, time: float) -> None:
    """A strand is bent by the forces at its root, as they are at this instant."""
    pool = system.state.pool

    def append(first: int, size: int) -> None:
        rows[first : first + size, records.WIDTH :] = system.mover.field(
            pool.table, first, size, time, 0.0
        ).T

    system.scheduler.map(append, pool.count)
