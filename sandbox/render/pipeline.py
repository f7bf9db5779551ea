"""The order of a picture."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import moderngl
import numpy as np

from sandbox.appearance.items import Lines, Points
from sandbox.maths import colors
from sandbox.render import textures
from sandbox.render.backdrop import Backdrop
from sandbox.render.frame import FrameBlock, Shot
from sandbox.render.gpu import PREMULTIPLIED, UNITS, Owner, assign
from sandbox.render.lights import lights_among
from sandbox.render.lines import LineRenderer
from sandbox.render.particles import ParticleRenderer
from sandbox.render.postprocess import Finish, PostProcessor
from sandbox.render.scenery import ColliderItems, mark_items
from sandbox.render.solids import SolidRenderer
from sandbox.render.targets import Targets


class Aids(NamedTuple):
    """What an editor adds to a picture, or takes from it."""

    guides: Sequence[Lines] = ()
    checkerboard: bool = False
    solo: str | None = None  # The one emitter or body to draw.


NO_AIDS = Aids()
_Occluders = tuple[moderngl.Texture, tuple[int, ...]]  # Depth, and the viewport of it to use.


class Pipeline(Owner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._frame, self._backdrop = self.own(FrameBlock(context)), self.own(Backdrop(context))
        self._solids, self._film = (
            self.own(SolidRenderer(context)),
            self.own(PostProcessor(context)),
        )
        self._particles = self.own(ParticleRenderer(context))
        self._guides = self.own(LineRenderer(context))
        self._colliders = ColliderItems()
        self._targets: Targets | None = None
        noise = textures.tiling_noise()
        self._noise = self.own(context.texture((len(noise),) * 2, 1, noise))
        self._noise.build_mipmaps()

    def draw(self, shot: Shot, output: moderngl.Framebuffer, aids: Aids = NO_AIDS) -> None:
        """Fill the viewport of `output`. A transparent picture has straight alpha."""
        shot = shot._replace(
            instant=shot.instant.only(aids.solo), transparent=shot.transparent or aids.checkerboard
        )
        self._finish: Finish = (
            "checkered" if aids.checkerboard else "straight" if shot.transparent else "opaque"
        )
        self._expose(shot, aids.guides)
        self.repeat(output)

    def draw_over(
        self, shot: Shot, output: moderngl.Framebuffer, depth: moderngl.Texture | None
    ) -> None:
        """Blend with what `output` holds. Whatever left its `depth` there hides what is behind."""
        self._finish = "over" if shot.transparent else "opaque"
        self._expose(shot, occluders=(depth, output.viewport) if depth else None)
        self.repeat(output)

    def repeat(self, output: moderngl.Framebuffer) -> None:
        """Show the last picture again, for a small part of what it cost."""
        assert self._targets
        self.context.blend_func = PREMULTIPLIED
        self._film.develop(self._targets, self._settings, output, self._finish)

    def depth_at(self, across: float, down: float) -> float:
        """How far ahead the last picture's nearest solid is, in metres, at shares of it."""
        if self._targets is None or not (0 <= across < 1 and 0 < down <= 1):
            return math.inf
        width, height = self._targets.size
        pixel = (int(across * width), int((1 - down) * height), 1, 1)
        [depth] = np.frombuffer(self._targets.scene.read(pixel, 1, -1, dtype="f4"), np.float32)
        return self._optics.ahead_at(float(depth)) if depth < 1 else math.inf

    def _expose(
        self, shot: Shot, guides: Sequence[Lines] = (), occluders: _Occluders | None = None
    ) -> None:
        scene, targets = shot.instant.scene, self._targets_for(shot)
        self._optics, self._settings = shot.optics, scene.render
        by_name = dict(shot.instant.items)
        items = list(chain.from_iterable(by_name.values()))
        colliders = self._colliders.of(scene, shot.instant.time)
        solids = (item for item in items if not isinstance(item, Points))
        self._solids.prepare(chain(colliders, solids, mark_items(scene)), scene.ground)
        # In the order of their names, so that the order in a file does not matter.
        points = [i for name in sorted(by_name) for i in by_name[name] if isinstance(i, Points)]
        self._particles.prepare(points, shot, targets)
        self._guides.prepare(guides)
        casters = self._solids.bounds() if scene.sun else None
        self._frame.write(shot, lights_among(items, shot.instant.when.lag), casters)
        self._noise.use(UNITS["noise_map"])
        self.context.blend_func = PREMULTIPLIED
        self.context.front_face = "cw" if shot.optics.is_mirrored else "ccw"

        if casters is not None:
            self._draw_shadows(targets)
        targets.shadow_map.use(UNITS["shadow_map"])
        self._draw_solids(shot, targets, casters is not None, occluders)
        self._draw_translucents(shot, targets, self._solids.has_surfaces or bool(occluders))

    def _draw_shadows(self, targets: Targets) -> None:
        targets.shadow.use()
        targets.shadow.clear()
        self.context.enable_only(moderngl.DEPTH_TEST)
        self._solids.draw_surfaces(shadow_pass=True)

    def _draw_solids(
        self, shot: Shot, targets: Targets, has_shadows: bool, occluders: _Occluders | None
    ) -> None:
        scene = shot.instant.scene
        # Only solids have edges to multisample, and an empty pass costs as much as a full one.
        has_edges = scene.ground or self._solids.has_surfaces or self._particles.has_solids
        target = targets.solids if has_edges else targets.scene
        target.use()
        if shot.transparent:
            target.clear()
        else:
            target.clear(*colors.linear(scene.render.background), 1.0)
            self._backdrop.draw(scene, has_shadows)
        self.context.enable_only(moderngl.DEPTH_TEST)
        if occluders:
            self._draw_occluders(*occluders)
        self._solids.draw_surfaces(shadow_pass=False)
        self._particles.draw_solids()
        if target is not targets.scene:
            self.context.copy_framebuffer(targets.scene, target)

    def _draw_occluders(self, depth: moderngl.Texture, viewport: tuple[int, ...]) -> None:
        comparison, depth.compare_func = depth.compare_func, ""
        depth.use(UNITS["source"])
        assign(self._depth_copier.program, viewport=viewport)
        self._depth_copier.render()
        depth.compare_func = comparison

    @cached_property
    def _depth_copier(self) -> moderngl.VertexArray:
        return self.screen_pass("depth.frag")

    def _draw_translucents(self, shot: Shot, targets: Targets, near_solids: bool) -> None:
        targets.scene.use()
        self.context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        self._particles.draw_opaque_balls()
        self._particles.draw_liquids()
        targets.scene.depth_mask = False
        self._solids.draw_lines()
        self._particles.draw_covering(near_solids)
        if shot.transparent:
            self.context.copy_framebuffer(targets.cover[1], targets.without_depth)
        self._particles.draw_light()
        targets.scene.depth_mask = True
        self.context.enable_only(moderngl.BLEND)
        for target in (targets.scene, targets.cover[1]) if shot.transparent else (targets.scene,):
            target.use()
            self._guides.draw()
            self._solids.draw_text()

    def _targets_for(self, shot: Shot) -> Targets:
        targets = self._targets
        if targets is None or (targets.size, targets.quality) != (shot.drawn_size, shot.quality):
            self.discard(targets)
            targets = self._targets = self.own(Targets(self.context, shot.drawn_size, shot.quality))
        return targets
