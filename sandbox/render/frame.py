"""The uniform block that every pass shares: the camera, the lights and the fog."""

from itertools import chain
from typing import Any, NamedTuple

import moderngl
import numpy as np

from sandbox.appearance.items import Light, Points
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.maths import colors
from sandbox.maths.vec import UP, Vec, unit
from sandbox.render.camera_matrices import CameraMatrices
from sandbox.render.gpu import FRAME_BINDING, ResourceOwner
from sandbox.render.lights import MAX_LIGHTS, brightest
from sandbox.render.quality import Quality
from sandbox.scene.document import Scene
from sandbox.world import Instant

MAX_FLAMES = 16  # Point lights that stand for flames, besides the others.
_PAIRS = (
    ("eye", "near_plane"),
    ("right", "focal"),
    ("up", "has_liquid"),
    ("forward", "ground_height"),
    ("sun_direction", "shadow_texel"),
    ("sun_light", "has_lighting"),
    ("sky_light", "fog_density"),
)
FRAME = np.dtype(
    [
        ("view_projection", "f4", (4, 4)),
        ("shadow_projection", "f4", (4, 4)),
        *(field for vector, number in _PAIRS for field in ((vector, "f4", 3), (number, "f4"))),
        ("bounce_light", "f4", 3),
        ("light_count", "i4"),
        ("fog_color", "f4", 3),
        ("is_orthographic", "f4"),
        ("viewport", "f4", 2),
        ("lens_shift", "f4", 2),
        ("depth_terms", "f4", 4),
        ("light_positions", "f4", (MAX_LIGHTS, 4)),
        ("light_colors", "f4", (MAX_LIGHTS, 4)),
        ("smoke_projection", "f4", (4, 4)),
        ("flames", "f4", (MAX_FLAMES, 2, 4)),
        ("zenith", "f4", 3),
        ("flame_count", "i4"),
        ("horizon", "f4", 3),
        ("has_smoke_shadow", "f4"),
        ("is_reflection", "f4"),
        ("padding", "f4", 3),
    ]
)


class RenderRequest(NamedTuple):
    """Everything that one picture depends on."""

    instant: Instant
    camera: CameraMatrices
    size: tuple[int, int]  # pixels
    quality: Quality
    transparent: bool = False  # It then has no sky, ground or fog.
    is_reflection: bool = False  # The camera is mirrored in the ground.

    @property
    def drawn_size(self) -> tuple[int, int]:
        """Pixels, before any upscaling."""
        width, height = (max(round(side * self.quality.scale), 1) for side in self.size)
        return width, height

    @property
    def forward(self) -> Vec:
        return Vec.of(self.camera.axes[2])

    @property
    def sees_ground(self) -> bool:
        """It is seen only from above: by an orthographic view, whenever that looks down."""
        ground, camera = self.instant.scene.ground, self.camera
        if self.transparent or not ground:
            return False
        return bool(self.forward.y < 0 if camera.is_orthographic else camera.eye[1] > ground.height)


class FrameBlock(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._buffer = self.own(context.buffer(reserve=FRAME.itemsize, dynamic=True))

    def write(
        self, request: RenderRequest, lights: list[Light], has_liquid: bool, flame_count: int
    ) -> None:
        """With no shadows, until they are fitted."""
        scene, block = request.instant.scene, np.zeros((), FRAME)
        values = _camera(request) | _daylight(scene) | _sky(scene) | {"ground_height": -1e30}
        # An emitter that can give light counts even while it is dark, or shading would flicker.
        items = chain.from_iterable(request.instant.items.values())
        looks = chain(scene.emitters.values(), (i.look for i in items if isinstance(i, Points)))
        values["has_lighting"] = bool(
            scene.sun or scene.sky or lights or any(e.light for e in looks)
        )
        if scene.ground and not request.transparent:
            values["ground_height"] = scene.ground.height
        if scene.fog and not request.transparent:
            horizon = scene.sky.horizon if scene.sky else scene.render.background
            values["fog_color"] = colors.linear(scene.fog.color or horizon)
            values["fog_density"] = 1 / scene.fog.distance
        values |= {"has_liquid": has_liquid, "flame_count": flame_count}
        for name, value in values.items():
            block[name] = value
        positions, light = brightest(lights)
        block["light_count"] = count = len(positions)
        block["light_positions"][:count], block["light_colors"][:count, :3] = positions, light
        self._buffer.write(block.tobytes())
        self._buffer.bind_to_uniform_block(FRAME_BINDING)

    def update(self, values: dict[str, Any]) -> None:
        """Replace some fields, and leave those that were copied in on the GPU."""
        assert FRAME.fields
        for name, value in values.items():
            kind, at = FRAME.fields[name][:2]
            self._buffer.write(np.asarray(value, kind.base).tobytes(), at)

    def aim(self, request: RenderRequest) -> None:
        """Replace the camera."""
        self.update(_camera(request))

    def copy_from(self, values: GpuArray, names: dict[str, str] | None = None) -> None:
        """Replace fields by those of a record on the GPU: those that `names` maps, or all alike."""
        assert FRAME.fields
        alike = {name: name for name in values.dtype.names or () if name in FRAME.fields}
        for theirs, name in (names or alike).items():
            value, at = values[theirs], FRAME.fields[name][1]
            source = value.allocation.buffer
            self.context.copy_buffer(self._buffer, source, value.nbytes, value.offset, at)

    def copy_flames(self, lights: moderngl.Framebuffer, first: int) -> None:
        """From a row of texels. It is a copy within the GPU, so nothing waits."""
        assert FRAME.fields
        at = FRAME.fields["flames"][1] + first * FRAME["flames"].itemsize // MAX_FLAMES
        lights.read_into(self._buffer, components=4, dtype="f4", write_offset=at)


def sun_direction(scene: Scene) -> Vec:
    return unit(Vec(*scene.sun.direction)) if scene.sun else UP


def _camera(request: RenderRequest) -> dict[str, Any]:
    camera = request.camera
    return dict(zip(("right", "up", "forward"), camera.axes, strict=True)) | {
        "view_projection": camera.matrix.T,
        "eye": camera.eye,
        "lens_shift": camera.lens_shift,
        "near_plane": camera.near,
        "is_orthographic": camera.is_orthographic,
        "depth_terms": camera.depth_terms,
        "focal": camera.focal(request.drawn_size[1]),
        "viewport": request.drawn_size,
        "is_reflection": request.is_reflection,
    }


def _sky(scene: Scene) -> dict[str, Any]:
    if sky := scene.sky:
        return {"zenith": colors.linear(sky.zenith), "horizon": colors.linear(sky.horizon)}
    # With nothing to mirror, water and metal would look matt, so the sun lights a dim sky.
    glow = colors.linear(scene.sun.color, 0.2 * scene.sun.intensity) if scene.sun else 0
    return dict.fromkeys(
        ("zenith", "horizon"), np.add(colors.linear(scene.render.background), glow)
    )


def _daylight(scene: Scene) -> dict[str, Any]:
    sun = Vec(*colors.linear(scene.sun.color, scene.sun.intensity)) if scene.sun else Vec(0, 0, 0)
    sky = sun * 0.1  # With no sky to fill them, shadows would be black.
    if scene.sky:
        above = Vec(*colors.linear(scene.sky.zenith))
        around = Vec(*colors.linear(scene.sky.horizon))
        sky = (above + around) * (scene.sky.ambient / 2)
    direction = sun_direction(scene)
    floor = colors.linear(scene.ground.color) if scene.ground else (0.15, 0.15, 0.15)
    return {
        "sun_direction": direction,
        "sun_light": sun,
        "sky_light": sky,
        "bounce_light": np.multiply(floor, sky + sun * max(direction.y, 0.0)) + sky * 0.15,
    }
