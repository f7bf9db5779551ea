"""The drawers of particles, one for each way to draw."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import moderngl
import numpy as np

from sandbox.appearance.drawing import (
    Ball,
    Bird,
    Drawing,
    Liquid,
    Picture,
    Ribbon,
    Sprite,
    Strand,
    Streak,
)
from sandbox.compute.arrays import Array
from sandbox.maths.vec import Vec
from sandbox.render import dots, records, self_shadow
from sandbox.render.frame import Shot, sun_direction
from sandbox.render.gpu import UNITS, Owner, assign
from sandbox.render.layers import Layer, draw_interleaved
from sandbox.render.liquid import LiquidDrawer
from sandbox.render.stream import Stream
from sandbox.render.styles import Styles, is_plain
from sandbox.render.targets import Targets
from sandbox.schema.values import bounds
from sandbox.systems.emitters.actor import EmitterActor, trail_interval
from sandbox.systems.emitters.emitter import Emitter

Styled = tuple[int, EmitterActor]


class ParticleDrawers(Owner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._stream, self._styles = self.own(Stream(context)), self.own(Styles(context))
        self._plain: dict[tuple[str, ...], moderngl.Program] = {}
        self._rich = self.program("sprite.vert", "sprite.frag", "RICH", "STREAKS", "GROUND")
        self._ribbon = self.program("ribbon.vert", "ribbon.frag")
        self._ball = self.program("ball.vert", "ball.frag", "SHADOWS")
        self._strand = self.program("strand.vert", "strand.frag", "SHADOWS")
        self._bird = self.program("bird.vert", "bird.frag")

    def prepare(self, shot: Shot, targets: Targets) -> None:
        self._shot, self._targets = shot, targets
        dotted = ((name, dots.as_particles(body)) for name, body in shot.instant.bodies.items())
        shown = {**shot.instant.systems, **{name: system for name, system in dotted if system}}
        self._styles.use({name: system.emitter for name, system in shown.items()})
        systems = ((n, shown[name]) for name, n in self._styles.numbers.items())
        self._living = [styled for styled in systems if styled[1].state.pool.count]

    @property
    def has_solids(self) -> bool:
        return bool(self._drawn_as(Strand, Bird))

    def draw_solids(self) -> None:
        if birds := self._drawn_as(Bird):
            self._stream.draw(self._bird, self._gather(birds), 4)
        segments = self._shot.quality.strand_segments
        assign(self._strand, segments=segments)
        for styled in self._drawn_as(Strand):
            rows = self._gather([styled], extra_texels=1)
            _append_fields(styled[1], rows, self._shot.instant.time)
            self._stream.draw(self._strand, rows, 2 * segments + 1)

    def draw_opaque_balls(self) -> None:
        if balls := [styled for styled in self._drawn_as(Ball) if _is_opaque(styled[1].emitter)]:
            # Sorted all the same, for their antialiased edges.
            self._stream.draw(self._ball, self._sorted(self._gather(balls), "balls"), 4)

    def draw_liquids(self) -> None:
        if liquids := self._drawn_as(Liquid):
            self._liquid.draw(self._gather(liquids), self._targets)

    @cached_property
    def _liquid(self) -> LiquidDrawer:
        return self.own(LiquidDrawer(self.context, self._stream))

    def draw_covering(self, near_solids: bool) -> None:
        """Far to near."""
        covering = [
            layer._replace(records=self._sorted(layer.records, str(number)))
            for number, layer in enumerate(self._layers("alpha", near_solids))
        ]
        draw_interleaved(covering, self._forward)

    def draw_light(self) -> None:
        for layer in self._layers("add", near_solids=False):
            layer.draw(layer.records)

    def _layers(self, blend: str, near_solids: bool) -> Iterator[Layer]:
        """Each layer's records are overwritten by the next."""
        yield from self._sprite_layers(
            self._drawn_as(Sprite, Picture, Streak, blend=blend), blend, near_solids
        )
        for styled in self._drawn_as(Ribbon, blend=blend):
            yield self._ribbon_layer(styled)
        if balls := [s for s in self._drawn_as(Ball, blend=blend) if not _is_opaque(s[1].emitter)]:
            yield self._layer(self._ball, self._gather(balls), 4)

    def _sprite_layers(
        self, sprites: list[Styled], blend: str, near_solids: bool
    ) -> Iterator[Layer]:
        plain = [styled for styled in sprites if is_plain(styled[1].emitter)]
        if blend == "alpha" and (near_solids or len(plain) < len(sprites)):
            plain = []  # One layer sorts exactly, and the rich program softens edges on solids.
        if rich := [styled for styled in sprites if styled not in plain]:
            rows, scene = self._gather(rich), self._shot.instant.scene
            if scene.sun and any(system.emitter.lit for _, system in rich):
                self_shadow.shade(rows, self._styles.shade, sun_direction(scene))
            self._targets.depth.use(UNITS["solid_depth"])
            yield self._layer(self._rich, rows, 4)
        if plain:
            yield self._layer(self._plain_for(plain), self._gather(plain), 4)

    def _plain_for(self, sprites: list[Styled]) -> moderngl.Program:
        has_streaks = any(isinstance(system.emitter.draw, Streak) for _, system in sprites)
        has_ground = self._shot.instant.scene.ground is not None and not self._shot.transparent
        defines = ("STREAKS",) * has_streaks + ("GROUND",) * has_ground
        if defines not in self._plain:
            self._plain[defines] = self.program("sprite.vert", "sprite.frag", *defines)
        return self._plain[defines]

    def _ribbon_layer(self, styled: Styled) -> Layer:
        ribbon, pool, instant = styled[1].emitter.draw, styled[1].state.pool, self._shot.instant
        assert isinstance(ribbon, Ribbon)
        points, step = ribbon.points, 1 / instant.clock.rate
        interval = trail_interval(ribbon, step)
        latest, steps_since = divmod(instant.clock.steps - 1, interval)
        newest_first = pool["trail"].reshape(points, 3, -1)[(latest - np.arange(points)) % points]
        rows = self._gather([styled], extra_texels=points)
        rows.reshape(len(rows), -1, 4)[:, 3:, :3] = newest_first.transpose(2, 0, 1)
        timing = {"newest": (steps_since + 1) * step - instant.lag, "interval": interval * step}
        return self._layer(self._ribbon, rows, 2 * points + 2, points=points, **timing)

    def _layer(
        self, program: moderngl.Program, rows: Array, corners: int, **uniforms: Any
    ) -> Layer:
        def draw(part: Array) -> None:
            (self._targets.without_depth if program is self._rich else self._targets.scene).use()
            assign(program, **uniforms)
            self._stream.draw(program, part, corners)

        return Layer(rows, draw)

    def _drawn_as(self, *ways: type[Drawing], blend: str | None = None) -> list[Styled]:
        drawn = (styled for styled in self._living if type(styled[1].emitter.draw) in ways)
        return [styled for styled in drawn if blend in (None, styled[1].emitter.blend)]

    def _gather(self, systems: list[Styled], extra_texels: int = 0) -> Array:
        instant, width = self._shot.instant, records.WIDTH + 4 * extra_texels
        return records.gather(systems, instant.lag, 1 / instant.clock.rate, width)

    def _sorted(self, rows: Array, purpose: str) -> Array:
        return records.far_to_near(rows, self._forward, purpose)

    @property
    def _forward(self) -> Vec:
        return Vec.of(self._shot.optics.axes[2])


def _is_opaque(emitter: Emitter) -> bool:
    fades = emitter.opacity_over_life or emitter.twinkle or bounds(emitter.opacity)[0] < 1
    return emitter.blend == "alpha" and not fades


def _append_fields(system: EmitterActor, rows: Array, time: float) -> None:
    """A strand is bent by the forces at its root, as they are at this instant."""
    pool = system.state.pool

    def append(first: int, size: int) -> None:
        field = system.mover.field(pool, first, size, time, 0.0)
        rows[first : first + size, records.WIDTH :] = field.T

    system.scheduler.map(append, pool.count)
