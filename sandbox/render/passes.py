"""The passes that draw a scene in linear light, in order."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import moderngl

from sandbox.appearance.items import Lines, Points, RenderItem
from sandbox.appearance.volumes import Volume
from sandbox.compute.gpu.device import Device
from sandbox.maths import colors
from sandbox.render import textures
from sandbox.render.frame import FrameBlock, RenderRequest
from sandbox.render.gpu import (
    PREMULTIPLIED,
    UNITS,
    ResourceOwner,
    assign,
    clipping,
    veil_defines,
)
from sandbox.render.ground import GroundRenderer
from sandbox.render.lights import lights_among
from sandbox.render.lines import LineRenderer
from sandbox.render.occlusion import Occlusion
from sandbox.render.particles import ParticleRenderer
from sandbox.render.reflection import Reflection, mirrored_request
from sandbox.render.resident.lights import brightest_on
from sandbox.render.resident.pools import pool_on
from sandbox.render.scenery import ColliderItems, mark_items
from sandbox.render.shadows import SunShadows
from sandbox.render.sky import SkyRenderer
from sandbox.render.solids import SolidRenderer
from sandbox.render.surroundings import SurroundingsRenderer
from sandbox.render.targets import Targets
from sandbox.render.volumes.renderer import VolumeRenderer

_GHOSTS = "\U0010ffff"  # As a name, it sorts after any actor's, whose variations go by their order.
Occluders = tuple[moderngl.Texture, tuple[int, ...]]  # Depth, and the viewport of it to use.


class ScenePasses(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._frame = self.own(FrameBlock(context))
        self._sky, self._ground = self.own(SkyRenderer(context)), self.own(GroundRenderer(context))
        self._surroundings = self.own(SurroundingsRenderer(context))
        self._solids = self.own(SolidRenderer(context))
        self._particles = self.own(ParticleRenderer(context))
        self._shadows = self.own(SunShadows(self._frame, self._solids, self._particles))
        self._reflection = self.own(Reflection(context))
        self._guides = self.own(LineRenderer(context))
        self._colliders = ColliderItems()
        self._volumes: VolumeRenderer | None = None  # Made when a picture first has one.
        noise = textures.tiling_noise()
        self._noise = self.own(context.texture((len(noise),) * 2, 1, noise))
        self._noise.build_mipmaps()
        # Of the real map's format, and no power of two, or Mesa compiles again at the first drop.
        self._no_liquid = self.own(context.texture((3, 3), 4, bytes(72), dtype="f2"))
        self._no_liquid.repeat_x = self._no_liquid.repeat_y = False

    def draw(
        self,
        request: RenderRequest,
        targets: Targets,
        guides: Sequence[Lines],
        occluders: Occluders | None,
        device: Device | None,
    ) -> None:
        """Particles that are not on `device` are uploaded."""
        instant, scene = request.instant, request.instant.scene
        by_name = {**instant.items, _GHOSTS: instant.ghosts()}
        items = list(chain.from_iterable(by_name.values()))
        colliders = self._colliders.of(instant.colliders, instant.time, request.transparent)
        solids = (item for item in items if not isinstance(item, Points))
        self._solids.prepare(chain(solids, colliders, mark_items(scene)), scene.ground)
        # In the order of their names, so that the order in a file does not matter.
        points = [i for name in sorted(by_name) for i in by_name[name] if isinstance(i, Points)]
        self._particles.prepare(points, request, targets, device)
        self._guides.prepare(guides)
        self._prepare_volumes(items, request, targets)
        self._write_frame(request, items, points, device)
        self._noise.use(UNITS["noise_map"])
        self._no_liquid.use(UNITS["liquid_shadow_map"])  # Some drivers reject an unbound unit.
        self._noise.use(UNITS["smoke_shadow_map"])
        self.context.blend_func = PREMULTIPLIED

        self._particles.measure_crowding()
        self._shadows.draw_opaque(request, targets, device)
        if self._shown_volumes:
            self._shown_volumes.light(self._frame)
        self._shadows.draw_translucent(self._shown_volumes)
        if mirrored := mirrored_request(request):
            self._draw_reflection(mirrored)
            self._aim(request, targets)
        else:
            self._reflection.discard_targets()
        self._draw_solids(request, targets, occluders, mirrors=bool(mirrored))
        if scene.render.occlusion:
            self._occlusion.darken(targets, scene.render)
        self._draw_translucents(request, targets, self._solids.has_surfaces or bool(occluders))
        self._draw_overlays(request, targets)

    def _prepare_volumes(
        self, items: list[RenderItem], request: RenderRequest, targets: Targets
    ) -> None:
        volumes = [item for item in items if isinstance(item, Volume) and item.look.visible]
        if volumes and not self._volumes:
            self._volumes = self.own(VolumeRenderer(self.context))
        if self._volumes:
            self._volumes.prepare(volumes, request, targets)
        self._shown_volumes = self._volumes if volumes else None

    def _write_frame(
        self,
        request: RenderRequest,
        items: list[RenderItem],
        points: list[Points],
        device: Device | None,
    ) -> None:
        when, has_liquid = request.instant.when, self._particles.has_liquid
        flames = self._shown_volumes.flame_count if self._shown_volumes else 0
        if device and any(each.look.light and pool_on(device, each) for each in points):
            styles = {each: style for style, each in enumerate(points)}
            self._frame.write(request, [], has_liquid, flames)
            self._frame.copy_from(brightest_on(device, items, styles, when))
        else:
            self._frame.write(request, lights_among(items, when.lag), has_liquid, flames)

    def _draw_reflection(self, request: RenderRequest) -> None:
        targets = self._reflection.targets_for(request)
        self._aim(request, targets)
        self._particles.measure_crowding()
        self._draw_solids(request, targets)
        self._draw_translucents(request, targets, self._solids.has_surfaces)
        self._reflection.finish()

    def _aim(self, request: RenderRequest, targets: Targets) -> None:
        self._frame.aim(request)
        self._particles.aim(request, targets)
        if self._shown_volumes:
            self._shown_volumes.aim(request, targets)

    def _draw_solids(
        self,
        request: RenderRequest,
        targets: Targets,
        occluders: Occluders | None = None,
        mirrors: bool = False,
    ) -> None:
        scene = request.instant.scene
        # Only solids have edges to multisample, and an empty pass costs as much as a full one.
        has_edges = scene.ground or self._solids.has_surfaces or self._particles.has_solids
        target = targets.solids if has_edges else targets.scene
        targets.scene.depth_mask = True  # A picture that failed part way may have left it off.
        target.use()
        self.context.front_face = "cw" if request.camera.is_mirrored else "ccw"
        if request.transparent:
            target.clear()
        else:
            target.clear(*colors.linear(scene.render.background), 1.0)
        # Last, so that none of it is shaded where solids hide it. A host's depth must not hide it.
        if occluders:
            self._draw_backdrop(request, mirrors)
        self.context.enable_only(moderngl.DEPTH_TEST)
        if occluders:
            self._draw_occluders(*occluders)
        with clipping(self.context, request.is_reflection):
            self._solids.draw_surfaces(shadow_pass=False)
            self._particles.draw_solids()
        if not occluders:
            self._draw_backdrop(request, mirrors)
        if target is not targets.scene:
            self.context.copy_framebuffer(targets.scene, target)
        self._particles.draw_sand()
        self._blend_into(targets.scene)
        self._particles.draw_opaque_balls()

    def _draw_backdrop(self, request: RenderRequest, mirrors: bool) -> None:
        if request.transparent:
            return
        if ground := request.instant.scene.ground:
            with clipping(self.context, request.camera.is_orthographic):
                self._surroundings.draw(ground)
        if mirrors:
            self._reflection.bind()
        if not request.is_reflection:
            self._ground.draw(request, self._shadows.defines, mirrors)
        if sky := request.instant.scene.sky:
            self._sky.draw(sky, request)
        self.context.enable_only(moderngl.DEPTH_TEST)

    def _draw_occluders(self, depth: moderngl.Texture, viewport: tuple[int, ...]) -> None:
        comparison, depth.compare_func = depth.compare_func, ""
        depth.use(UNITS["source"])
        assign(self._depth_copier.program, viewport=viewport)
        self._depth_copier.render()
        depth.compare_func = comparison

    @cached_property
    def _depth_copier(self) -> moderngl.VertexArray:
        return self.screen_pass("copy_depth.frag")

    @cached_property
    def _occlusion(self) -> Occlusion:
        return self.own(Occlusion(self.context))

    def _draw_translucents(
        self, request: RenderRequest, targets: Targets, near_solids: bool
    ) -> None:
        self._particles.draw_liquids()
        self._blend_into(targets.scene)
        targets.scene.depth_mask = False
        volumes, has_liquid = self._shown_volumes, self._particles.has_liquid
        veil = veil_defines(has_liquid, bool(volumes))
        self._particles.draw_whitewater()
        if volumes:
            volumes.draw(has_liquid)
            self._blend_into(targets.scene)
        self._particles.draw_decals("alpha", near_solids, veil)
        targets.scene.use()
        if not request.is_reflection:
            self._solids.draw_lines(veil)
        self._particles.draw_alpha_blended(near_solids, veil)
        if request.transparent:
            self.context.copy_framebuffer(targets.coverage[1], targets.without_depth)
            if volumes:
                volumes.uncover_flames()
                self._blend_into(targets.scene)
        self._particles.draw_additive(near_solids, veil)
        targets.scene.depth_mask = True
        self._particles.draw_liquid_depth()

    def _draw_overlays(self, request: RenderRequest, targets: Targets) -> None:
        self.context.enable_only(moderngl.BLEND)
        for target in (
            (targets.scene, targets.coverage[1]) if request.transparent else (targets.scene,)
        ):
            target.use()
            self._guides.draw()
            self._solids.draw_text()

    def _blend_into(self, target: moderngl.Framebuffer) -> None:
        target.use()
        self.context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
