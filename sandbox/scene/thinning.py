"""Scaling a scene down to a budget of particles: fewer, and larger, so that it looks as bright."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from sandbox.forces.force import Mutual
from sandbox.scene.footprint import Footprint
from sandbox.scene.tables import SceneTables
from sandbox.schema.declarations import LARGEST
from sandbox.schema.tree import altered
from sandbox.schema.values import bounds
from sandbox.simulation.children import Child
from sandbox.systems.emitters.emitter import Emitter

CPU_BUDGET = 100_000  # Particles: the least that any device is given.
_RATES = "rate", "rate_variation", "rate_per_metre", "rate_per_screen"


class Thinning(NamedTuple):
    """Small emitters keep their numbers, and so do parents: fewer sparks, not fewer rockets.

    So do particles that act on each other, as fewer of those would move differently.
    """

    share: float = 1.0  # Of the particles that are kept.
    names: frozenset[str] = frozenset()  # Of the emitters that are thinned.
    capped: frozenset[str] = frozenset()  # Those among them that could reach `max_particles`.

    @classmethod
    def of(cls, scene: SceneTables, footprint: Footprint, budget: int = CPU_BUDGET) -> "Thinning":
        """`budget` is the device's. One in the scene comes first."""
        budget = scene.simulation.budget or budget
        if not scene.simulation.scale_down or footprint.particles <= budget:
            return cls()
        few, counts = budget / (10 * len(scene.emitters)), footprint.by_emitter
        mutual = [force for force in scene.forces.values() if isinstance(force, Mutual)]
        names = [
            name
            for name, emitter in scene.emitters.items()
            if counts[name] > few and not (emitter.children or any(f.acts_on(name) for f in mutual))
        ]
        thinned = sum(counts[name] for name in names)
        room = max(budget - (footprint.particles - thinned), budget / 2)
        capped = (name for name in names if counts[name] >= scene.emitters[name].max_particles)
        return cls(room / thinned, frozenset(names), frozenset(capped)) if room < thinned else cls()

    def applied(self, emitters: Mapping[str, Emitter]) -> dict[str, Emitter]:
        return {
            name: self._thinned(name, emitter) if name in self.names else self._as_parent(emitter)
            for name, emitter in emitters.items()
        }

    def bytes_saved(self, footprint: Footprint) -> float:
        thinned = (footprint.by_object["emitters", name].nbytes for name in self.names)
        return (1 - self.share) * sum(thinned)

    def _thinned(self, name: str, emitter: Emitter) -> Emitter:
        share = self.share
        # The area that they cover stays the same, and with it their light and their opacity.
        low, high = (min(size / math.sqrt(share), LARGEST) for size in bounds(emitter.size))
        most = (
            math.ceil(emitter.max_particles * share) + len(emitter.bursts) + 1
        )  # Counts round up.
        most = min(most, emitter.max_particles) if name in self.capped else emitter.max_particles
        return altered(with_births_scaled(emitter, share), size=(low, high), max_particles=most)

    def _as_parent(self, emitter: Emitter) -> Emitter:
        if not any(child.emitter in self.names for child in emitter.children):
            return emitter
        return altered(emitter, children=tuple(map(self._thinned_child, emitter.children)))

    def _thinned_child(self, child: Child) -> Child:
        return with_count_scaled(child, self.share) if child.emitter in self.names else child


def with_count_scaled(child: Child, factor: float) -> Child:
    """What rounding adds to its count comes off its probability."""
    count, wanted = _scaled(child.count, factor), sum(bounds(child.count)) * factor
    chance = child.probability * min(wanted / max(sum(count), 1), 1.0)
    return altered(child, count=count, probability=chance)


def with_births_scaled(emitter: Emitter, factor: float) -> Emitter:
    rates = {key: getattr(emitter, key) * factor for key in _RATES}
    bursts = [altered(burst, count=_scaled(burst.count, factor)) for burst in emitter.bursts]
    return altered(emitter, **rates, bursts=tuple(bursts))


def _scaled(count: int | tuple[int, int], share: float) -> tuple[int, int]:
    low, high = (math.ceil(each * share - 1e-9) for each in bounds(count))
    return low, high
