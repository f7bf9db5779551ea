"""Drawing `Instances`: one mesh in many poses."""

from collections.abc import Iterable

import moderngl
import numpy as np

from sandbox.appearance.items import Instances
from sandbox.compute.arrays import Array
from sandbox.geometry.rounded import ShadedMesh
from sandbox.render.gpu import ResourceOwner, assign, pbr_defines, upload


class InstanceRenderer(ResourceOwner):
    """Keeps a mesh on the GPU for as long as each frame has an item with it."""

    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        # Made when first needed, for a quick launch.
        self._programs: dict[tuple[str, ...], moderngl.Program] = {}
        self._models: list[_Model] = []
        self.bounds: list[Array] = []  # Low and high corners, (2, 3).

    def prepare(self, items: Iterable[Instances]) -> None:
        unused: dict[tuple[int, moderngl.Program], list[_Model]] = {}
        for model in self._models:
            unused.setdefault((id(model.mesh), model.shaded), []).append(model)
        self._models = []
        for item in items:
            shaded = self._program_for("solid.frag", "SHADOWS", *pbr_defines(item.pbr))
            programs = [shaded, self._program_for("depth_only.frag", "SHADOW_PASS")]
            spare = unused.get((id(item.mesh), shaded))
            model = spare.pop() if spare else self.own(_Model(programs, item.mesh))
            model.update(item)
            self._models.append(model)
        for models in unused.values():
            for model in models:
                self.discard(model)
        self.bounds = [model.bounds for model in self._models]

    def draw(self, shadow_pass: bool) -> None:
        for model in self._models:
            model.draw(shadow_pass)

    def _program_for(self, *fragment_and_defines: str) -> moderngl.Program:
        if fragment_and_defines not in self._programs:
            self._programs[fragment_and_defines] = self.program("solid.vert", *fragment_and_defines)
        return self._programs[fragment_and_defines]


class _Model(ResourceOwner):
    def __init__(self, programs: list[moderngl.Program], mesh: ShadedMesh) -> None:
        super().__init__(context := programs[0].ctx)
        self.shaded = programs[0]
        self.mesh, self._reach = mesh, float(np.linalg.norm(mesh.vertices, axis=1).max())
        vertices, indices, self._poses = (
            self.own(context.buffer(reserve=40, dynamic=True)) for _ in range(3)
        )
        upload(vertices, np.hstack([mesh.vertices, mesh.normals]))
        upload(indices, mesh.triangles, np.uint32)
        pose = "centre", "orientation"
        contents = (
            [(vertices, "3f 3f", "position", "normal"), (self._poses, "3f 4f 3f/i", *pose, "tint")],
            [(vertices, "3f 12x", "position"), (self._poses, "3f 4f 12x/i", *pose)],
        )
        self._arrays = [
            self.own(context.vertex_array(program, content, indices))
            for program, content in zip(programs, contents, strict=True)
        ]

    def update(self, item: Instances) -> None:
        centres, self._item = item.position, item
        colors = np.broadcast_to(item.color, centres.shape)
        upload(self._poses, np.hstack([centres, item.orientation, colors]))
        self.bounds = np.array([centres.min(0) - self._reach, centres.max(0) + self._reach])

    def draw(self, shadow_pass: bool) -> None:
        item, triangles = self._item, self._arrays[shadow_pass]
        assign(
            triangles.program,
            shine=item.shine,
            pbr=item.pbr,
            mottle=item.mottle,
            reach=self._reach,
            has_checks=item.second_color is not None,
            second_albedo=item.second_color or (0, 0, 0),
        )
        triangles.render(vertices=self.mesh.triangles.size, instances=len(item.position))
