"""Scaling liquids and grains up for a graphics card: more particles, and smaller, in one volume."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from sandbox.scene.footprint import Footprint
from sandbox.scene.tables import SceneTables
from sandbox.scene.thinning import with_births_scaled, with_count_scaled
from sandbox.schema.tree import altered
from sandbox.schema.values import bounds
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.shapes.box import BoxShape
from sandbox.systems.media.kinds import Fluid, Grains, Medium

_LEAST_BUDGET = 2**20  # That of a built-in GPU. A CPU's is less.
_BUDGET_EACH = 8  # A drop or a grain costs as much as so many free particles.


class Refinement(NamedTuple):
    """There is none in a scene whose liquids and grains would stay on the CPU."""

    factor: float = 1.0  # On the number of particles.
    names: frozenset[str] = frozenset()  # Of the emitters that it applies to.

    @classmethod
    def of(cls, scene: SceneTables, footprint: Footprint, budget: int) -> "Refinement":
        """`budget` is the device's. One in the scene comes first."""
        budget, most = scene.simulation.budget or budget, scene.simulation.refine
        if not (media := [each for each in scene.forces.values() if isinstance(each, Medium)]):
            return cls()
        names = frozenset(n for n in scene.emitters if any(each.acts_on(n) for each in media))
        if most == 1 or budget < _LEAST_BUDGET or _keeps_from_gpu(scene, names):
            return cls(1.0, names)
        room = budget / _BUDGET_EACH / max(sum(footprint.by_emitter[name] for name in names), 1)
        return cls(min(most, 2.0 ** math.floor(math.log2(max(room, 1)))), names)

    def most_particles(self, footprint: Footprint, name: str) -> int:
        return math.ceil(footprint.most_particles(name) * self._factor_of(name))

    def applied(self, section: str, objects: Mapping[str, Any]) -> Mapping[str, Any]:
        if self.factor == 1 or section not in ("forces", "emitters"):
            return objects
        refined = self._emitter if section == "emitters" else self._force
        return {name: refined(name, each) for name, each in objects.items()}

    def _factor_of(self, name: str) -> float:
        return self.factor if name in self.names else 1.0

    def _force(self, _: str, force: Any) -> Any:
        """A medium stays as firm and as strong, and keeps its surface tension."""
        if not isinstance(force, Fluid | Grains):
            return force
        finer = math.cbrt(self.factor)
        if is_liquid := isinstance(force, Fluid):
            force = altered(force, spacing=max(force.spacing / finer, 1e-6))
        cohesion = min(force.cohesion * finer ** (1 + is_liquid), 1e4)
        return altered(force, substep_rate=min(force.substep_rate * finer, 1e5), cohesion=cohesion)

    def _emitter(self, name: str, emitter: Emitter) -> Emitter:
        factor = self._factor_of(name)
        children = (
            child if gain == 1 else with_count_scaled(child, gain)
            for child in emitter.children
            for gain in [self._factor_of(child.emitter) / factor]
        )
        emitter = altered(emitter, children=tuple(children))
        if factor == 1:
            return emitter
        shape, shrink, (low, high) = emitter.shape, 1 / math.cbrt(factor), bounds(emitter.size)
        scaled = with_births_scaled(emitter, factor)
        if isinstance(shape, BoxShape) and shape.spacing:
            coarse, shape = shape, altered(shape, spacing=shape.spacing * shrink)
            if min(coarse.size) >= coarse.spacing:  # A burst that filled it still does.
                gain = math.prod(shape.sites) / math.prod(coarse.sites)
                scaled = altered(scaled, bursts=with_births_scaled(emitter, gain).bursts)
        return altered(
            scaled,
            shape=shape,
            size=(low * shrink, high * shrink),
            radius=emitter.radius * shrink,
            mass=emitter.mass / factor,
            max_particles=round(emitter.max_particles * factor),
        )


def _keeps_from_gpu(scene: SceneTables, names: frozenset[str]) -> bool:
    emitters = [scene.emitters[name] for name in names]
    sticks = any(each.on_hit == "stick" for each in scene.colliders.values())
    own = any(e.on_hit == "stick" or e.linger_seconds or "path" in e.triggers for e in emitters)
    return sticks or bool(scene.bodies) or own
