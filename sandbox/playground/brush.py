"""A material in the hand. It turns a stroke into edits and actions, and applies none."""

from collections.abc import Iterable

import numpy as np

from sandbox import limits
from sandbox.maths.vec import Vec
from sandbox.playground.copies import Copy, copies_in, copy_of
from sandbox.playground.erasing import erased, within_budget
from sandbox.playground.library import material_of
from sandbox.playground.pooling import pooled
from sandbox.playground.posing import fitted_to, posed
from sandbox.playground.strokes import Layout, Stroke, layout_of
from sandbox.playground.supplying import supplied
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Replace
from sandbox.simulation.actions import Action
from sandbox.simulation.clock import ObjectId
from sandbox.systems.emitters.pouring import Pour
from sandbox.systems.emitters.system import EmitterSystem
from sandbox.world import World, runtime_of
from sandbox.world.actions import Erase

SIZES = (0.5, 2.5)
_LONGEST_GAP = 0.25  # s of play. A stream does not make up for more, as after a seek.


class Brush:
    def __init__(self, name: str, material: Scene, host: Scene) -> None:
        """It is fitted to the host's camera."""
        self.name, self.size = name, 1.0
        self.scene, self.scale = fitted_to(host, material)
        self.material = material_of(self.scene)
        self.note = ""  # What the player should know of the last change.
        self._poured, self._due = 0, 0.0  # The stream's particles so far, and a fraction of one.
        self._time, self._nozzle = 0.0, Vec(0, 0, 0)  # As it last poured.

    @property
    def radius(self) -> float:
        """Of a stream or an eraser, m."""
        return self.material.size * self.scale * self.size

    def layout(self, stroke: Stroke) -> Layout:
        return layout_of(self.material, stroke, self.scale * self.size)

    def build(self, scene: Scene, stroke: Stroke, saved: Iterable[ObjectId] = ()) -> list[Edit]:
        """It takes no name of the `saved` objects, or it would start again where that one stood."""
        copies = *copies_in(scene), *filter(None, (copy_of(name) for _, name in saved))
        numbers = (copy.number for copy in copies if copy.material == self.name)
        copy, layout = Copy(self.name, max(numbers, default=0) + 1), self.layout(stroke)
        built = supplied(scene, posed(self.scene, layout, self.size), copy, layout.position)
        if self.material.use in ("stack", "row"):
            built = pooled(built, self.name)
        kept = within_budget(built, self.name, self.material.most)
        self.note = "" if kept is built else self._at_its_limit()
        return [Replace(kept)]

    def nozzle_over(self, point: Vec) -> Vec:
        """It is as far from the point as the material's emitter is from its origin."""
        assert self.material.emitter
        return point + Vec(*self.scene.emitters[self.material.emitter].position)

    def begin_pouring(self, world: World, point: Vec) -> list[Edit | Action]:
        """What the scene lacks, and the first particle."""
        self._poured, self._due, self._time = 0, 0.0, world.time
        self._nozzle = self.nozzle_over(point)
        scene = supplied(world.scene, self.scene, Copy(self.name, 0), np.array(point))
        first = self._poured_at(world, point, 1)
        return [first] if scene is world.scene else [Replace(scene), first]

    def pour(self, world: World, point: Vec) -> list[Action]:
        """All that has flowed since the last call, by the world's clock."""
        simulation = world.scene.simulation
        longest = _LONGEST_GAP * simulation.speed + 1 / simulation.step_rate
        seconds = min(max(world.time - self._time, 0), longest)
        count, self._due = divmod(self._due + self._rate * seconds, 1)
        self._time = world.time
        if not count or self._emitter not in world.scene.emitters:  # It may have been undone.
            return []
        return [self._poured_at(world, point, min(int(count), limits.POURED))]

    @property
    def _emitter(self) -> str:
        return Copy(self.name, 0).name_for(self.material.emitter or "")

    @property
    def _rate(self) -> float:
        return self.scene.emitters[self.material.emitter or ""].rate * self.size**2

    def _poured_at(self, world: World, point: Vec, count: int) -> Pour:
        start, self._nozzle, before = self._nozzle, self.nozzle_over(point), self._poured
        self._poured += count
        actor = runtime_of(world).system(EmitterSystem).actors.get(self._emitter)
        is_full = actor is not None and actor.estimate + count > actor.settings.max_particles
        self.note = self._at_its_limit() if is_full else ""
        seconds = count / self._rate
        return Pour(self._emitter, count, start, self._nozzle, self.radius, seconds, before)

    def erase(self, world: World, eye: Vec, point: Vec) -> list[Edit | Action]:
        """All that is on the line of sight to a point."""
        erase = Erase(eye, point, self.radius)
        scene = erased(world, erase)
        return [erase] if scene is world.scene else [Replace(scene), erase]

    def _at_its_limit(self) -> str:
        return f"{self.scene.title or self.name}: there is no room for more, so the oldest goes."
