"""Tools that exert a force for as long as they are held."""

from abc import ABC, abstractmethod

import numpy as np

from sandbox.editor.pointer import Pointer
from sandbox.editor.tools.tool import Cursor, Tool
from sandbox.forces.attractor import Attractor
from sandbox.forces.drag import Drag
from sandbox.forces.force import Force
from sandbox.forces.regions.sphere import SphereRegion
from sandbox.maths.vec import Vec, unit
from sandbox.scene.document import Scene
from sandbox.schema.declarations import LARGEST
from sandbox.systems.emitters.emitter import Emitter
from sandbox.world.actions import Exert, LetGo

_RADIUS = 90  # points


def _felt(forces: tuple[Force, ...], scene: Scene) -> Scene:
    """A scene that needs the same kernels as these forces do in that one. Air needs only theirs."""
    emitters = {"any": Emitter()} if scene.emitters or scene.effects or scene.bodies else {}
    return Scene(forces=dict(zip("ab", forces, strict=False)), emitters=emitters)


class _ForceTool(Tool, ABC):
    _exerted: tuple[Force, ...] = ()

    @abstractmethod
    def forces(self, pointer: Pointer, reach: float) -> tuple[Force, ...]:
        """`reach` is the cursor's radius in metres."""

    def press(self, pointer: Pointer) -> bool:
        self._exerted = ()
        return True

    def drag(self, pointer: Pointer) -> None:
        viewport, playback = pointer.viewport, self.editor.playback
        if viewport.view.distance > LARGEST**0.3:
            return
        forces = self.forces(pointer, _RADIUS * viewport.view.distance / viewport.focal)
        scene = self.editor.world.scene
        if not self._exerted and playback.compile_progress(_felt(forces, scene)) < 1:
            self.editor.notify("This tool is being compiled. It will work in a moment.")
        elif forces != self._exerted:
            self._exerted = forces
            playback.submit(Exert(forces))

    def release(self, pointer: Pointer) -> None:
        self.editor.playback.submit(LetGo())

    def cursor(self, pointer: Pointer) -> Cursor:
        return Cursor([(pointer.at, 3), (pointer.at, _RADIUS)])


class Attract(_ForceTool):
    name, key, icon = "attract", "4", "\uf076"
    help = "Hold to pull things in, or to push them away."

    def options(self) -> list[str]:
        return ["attract", "repel"]

    def forces(self, pointer: Pointer, reach: float) -> tuple[Force, ...]:
        at = pointer.within_gas(self.editor.world, pointer.in_air)
        peak = 40 + 25 * reach  # m/s², well above gravity at any scale
        strength = peak * reach**2 / 0.385 * (1 if self.option == "attract" else -1)
        damping = Drag(rate=2, region=SphereRegion(position=at, radius=reach, falloff=reach))
        return Attractor(position=at, strength=strength, softening=reach), damping


class Blow(_ForceTool):
    name, key, icon = "blow", "5", "\uf72e"
    help = "Drag to blow that way."
    _heading = np.array([1.0, 0.0])

    def forces(self, pointer: Pointer, reach: float) -> tuple[Force, ...]:
        if (moved := pointer.at - pointer.before).any():
            self._heading = self._heading / np.hypot(*self._heading) + moved / 12 + 1e-6
        right, up, _ = pointer.viewport.axes
        wind = unit(Vec.of(right * self._heading[0] - up * self._heading[1])) * (7 + 3 * reach)
        at = pointer.within_gas(self.editor.world, pointer.on_surface)
        region = SphereRegion(position=at, radius=0.7 * reach, falloff=reach)
        return (Drag(rate=5, wind=wind, region=region),)
