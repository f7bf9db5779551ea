"""Drawing `Skinned` items. The vertex shader reads their bones from a texture."""

from collections.abc import Iterable
from functools import cached_property

import moderngl
import numpy as np

from sandbox.appearance.skinned import Skinned
from sandbox.compute.arrays import Array
from sandbox.render.gpu import UNITS, ResourceOwner

_BONES_IN_ROW = 1024  # As in skinned.vert. Each takes two texels.


class SkinnedRenderer(ResourceOwner):
    """Keeps a skin on the GPU for as long as each frame has an item with it."""

    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._models: list[_Model] = []
        self.bounds: list[Array] = []  # Low and high corners, (2, 3).

    @cached_property
    def _programs(self) -> tuple[moderngl.Program, moderngl.Program]:
        return (
            self.program("skinned.vert", "skinned.frag", "SHADOWS"),
            self.program("skinned.vert", "depth_only.frag", "SHADOW_PASS"),
        )

    def prepare(self, items: Iterable[Skinned]) -> None:
        before, self._models, self.bounds = self._models, [], []
        unused = {id(model.skin): model for model in before}
        for item in items:
            model = unused.pop(id(item.skin), None) or self.own(_Model(*self._programs, item))
            self.bounds.append(model.pose(item.bones))
            self._models.append(model)
        for model in set(before).difference(self._models):
            self.discard(model)

    def draw(self, shadow_pass: bool) -> None:
        for model in self._models:
            model.draw(shadow_pass)


class _Model(ResourceOwner):
    def __init__(self, shaded: moderngl.Program, depth: moderngl.Program, item: Skinned) -> None:
        super().__init__(context := shaded.ctx)
        self.skin = skin = item.skin
        self._reach = 2 * float(abs(skin.offset).max())

        def buffer(*columns: Array) -> moderngl.Buffer:
            return self.own(context.buffer(np.column_stack(columns).astype(np.float32, order="C")))

        places = buffer(skin.offset, skin.bone), "3f 1f", "offset", "bone"
        looks = buffer(skin.normal, skin.color, skin.openness, skin.translucency)
        indices = self.own(context.buffer(skin.triangles.astype(np.uint32, order="C")))
        contents = [places, (looks, "3f 3f 2f", "normal", "tint", "light_shares")], [places]
        self._arrays = [
            self.own(context.vertex_array(program, content, indices))
            for program, content in zip((shaded, depth), contents, strict=True)
        ]
        rows = -(-len(item.bones) // _BONES_IN_ROW)
        self._texels = np.zeros((rows * _BONES_IN_ROW, 8), np.float32)
        self._bones = self.own(context.texture((2 * _BONES_IN_ROW, rows), 4, dtype="f4"))
        self._bones.filter = moderngl.NEAREST, moderngl.NEAREST

    def pose(self, bones: Array) -> Array:
        """Returns its bounds, (2, 3)."""
        self._texels[: len(bones)] = bones
        self._bones.write(self._texels)
        places = bones[:, :3].T.copy()
        return np.array([places.min(axis=1) - self._reach, places.max(axis=1) + self._reach])

    def draw(self, shadow_pass: bool) -> None:
        self._bones.use(UNITS["source"])
        self._arrays[shadow_pass].render()
