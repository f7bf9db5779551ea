"""The tool that measures lengths."""

import math

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.editor.actors import rigid_bodies
from sandbox.editor.pointer import Pointer, Viewport
from sandbox.editor.tools.tool import Cursor, Tool
from sandbox.world import ghost_places

_SNAP = 10  # points


class Ruler(Tool):
    name, key, icon = "ruler", "Q", "\uf545"
    help = "Drag to measure. Its ends snap to nodes, particles, pieces' centres and ghosts."
    ends: tuple[Array, Array] | None = None  # m

    def options(self) -> list[str]:
        return ["in a plane", "on surfaces"]

    def press(self, pointer: Pointer) -> bool:
        self.ends = (self._point(pointer, np.array(pointer.viewport.view.target)),) * 2
        return True

    def drag(self, pointer: Pointer) -> None:
        if self.ends and (pointer.at != pointer.before).any():
            self.ends = self.ends[0], self._point(pointer, self.ends[0])

    def cursor(self, pointer: Pointer) -> Cursor:
        return Cursor([(pointer.at, 3)])

    def lasting(self, viewport: Viewport) -> Cursor:
        if not self.ends or not math.dist(*self.ends):
            return Cursor()
        start, end = viewport.project(self.ends)[0]
        return Cursor([(start, 4), (end, 4)], [start, end], words=self.words)

    @property
    def words(self) -> str:
        assert self.ends
        x, y, z = way = self.ends[1] - self.ends[0]
        length, slope = math.hypot(x, y, z), math.degrees(math.atan2(y, math.hypot(x, z)))
        parts = (f"{a} {d:.4g}" for a, d in zip("xyz", way, strict=True) if abs(d) > 1e-4 * length)
        return f"{length:.4g} m at {slope:.1f}°\n{',  '.join(parts)}"

    def _point(self, pointer: Pointer, through: Array) -> Array:
        """The plane goes `through` a point, across whichever axis is nearest the line of sight."""
        world, viewport = self.editor.world, pointer.viewport
        centres = {name: body.solids["position"] for name, body in rigid_bodies(world).items()}
        pick = (
            pointer.node(world, _SNAP)
            or pointer.particle(world, _SNAP)
            or pointer.nearest(centres | {"": ghost_places(world)}, _SNAP)
        )
        if pick:
            return np.array(pick.position, float)
        if self.option == "on surfaces" and pointer.surface_depth < math.inf:
            return viewport.unproject(pointer.at, pointer.surface_depth)
        start, direction = map(np.array, viewport.cone(pointer.at, 0.0)[:2])
        axis = abs(viewport.axes[2]).argmax()
        point: Array = start + direction * (through[axis] - start[axis]) / (direction[axis] or 1)
        return point
