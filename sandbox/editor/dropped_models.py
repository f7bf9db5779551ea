"""The things that a model can become, when it is dropped on the window."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.colliders.mesh import MeshCollider
from sandbox.compute.arrays import Array
from sandbox.editor import additions, gas_presets
from sandbox.errors import SandboxError
from sandbox.files.access import check_size
from sandbox.geometry.models import read_model
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Set
from sandbox.scene.view import View
from sandbox.schema import paths
from sandbox.systems.gases.gas import Gas

USES = {
    "collider": "A collider",
    "rigid": "A rigid body",
    "cloth": "Cloth",
    "emitter": "An emitter's shape",
}
_SHARE_OF_GAS = 0.4  # Of each side, at most, so that the air has room to go round.


class DroppedModel(NamedTuple):
    path: Path
    triangles: int
    centre: tuple[float, ...]  # Of its bounds, in the file's units.
    sides: tuple[float, ...]

    @classmethod
    def read(cls, path: Path) -> "DroppedModel":
        try:
            check_size(path)
            vertices, triangles = read_model(path)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise SandboxError(f"cannot read {path}: {cause}") from error
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        return cls(path, len(triangles), tuple((low + high) / 2), tuple(high - low))

    def edits(self, use: str, scene: Scene, view: View) -> list[Edit]:
        """It lands in the gas that is nearest to where the camera aims, or else right there."""
        gas = _nearest_gas(scene, view)
        at, model = self._placed(gas, view)
        if use == "emitter":
            look: additions.Table = {
                "shape": {"type": "mesh", **model},
                "eject": "normal",
                "speed": [0, 0.5],
            }
            look |= {"rate": 10_000, "lifetime": [0.2, 0.5]}
            return additions.new_object(scene, view, "emitters", "emitter", at, **look)
        if use == "rigid":
            # So that it starts clear of the floor.
            at[1] += 0 if gas else max(self.sides) * model["scale"] / 2
            shape = {"type": "mesh", **model}
            return additions.new_object(scene, view, "bodies", "rigid", at, shape=shape)
        if use == "cloth":
            return additions.new_object(scene, view, "bodies", "mesh", at, **model)
        return additions.new_object(scene, view, "colliders", "mesh", at, **model, friction=0.5)

    def replacing(self, collider: str, scene: Scene, view: View) -> list[Edit]:
        """That mesh collider keeps its name, and all but its shape and its place."""
        at, model = self._placed(_nearest_gas(scene, view), view)
        values = {**model, "position": at.tolist(), "rotation": [0, 0, 0]}
        return [Set(paths.text(("colliders", collider, key)), values[key]) for key in values]

    def _placed(self, gas: Gas | None, view: View) -> tuple[Array, additions.Table]:
        middle, scale = self._in_gas(gas) if gas else self._in_view(view)
        scale = min(max(scale, 1e-6), 1e6)
        return middle - np.multiply(self.centre, scale), {"file": str(self.path), "scale": scale}

    def _in_view(self, view: View) -> tuple[Array, float]:
        """Files seldom state their unit, so it is scaled by a power of ten to suit the view."""
        power = math.floor(math.log10(0.7 * view.distance / max(self.sides)))
        return np.array(view.target), 10.0**power

    def _in_gas(self, gas: Gas) -> tuple[Array, float]:
        """Upwind of the centre, which leaves room for a wake. It may stick out of a flat gas."""
        room = np.where(np.equal(gas.resolution, 1), max(gas.size), gas.size) * _SHARE_OF_GAS
        scale = float(f"{1 / (self.sides / room).max():.2g}")
        return gas_presets.upstream(gas, 0.18 * any(gas.wind)), scale


def model_in_gas(scene: Scene, view: View) -> str | None:
    """The mesh collider that a dropped one could replace, as in a wind tunnel."""
    if gas := _nearest_gas(scene, view):
        for name, collider in scene.colliders.items():
            if isinstance(collider, MeshCollider) and not collider.backdrop:
                middle = collider.file.content.bounds.mean(axis=0) * collider.scale
                offset = collider.position + collider.turn() @ middle - gas.position
                if (2 * abs(offset) < gas.size).all():
                    return name
    return None


def _nearest_gas(scene: Scene, view: View) -> Gas | None:
    gases = (gas for gas in scene.gases.values() if gas.enabled)
    return min(gases, key=lambda each: math.dist(each.position, view.target), default=None)
