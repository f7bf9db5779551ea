"""What a step's groups are made of, and how each species feels each other one."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.forces.force import Matter
from sandbox.geometry.neighbour_lists import SEARCH, Lists
from sandbox.systems.media import grains, smoothing, walls
from sandbox.systems.media.kinds import Fluid, Grains
from sandbox.systems.media.layout import LEAST_WEIGHT, PAIR, SPECIES, Pair, Particles
from sandbox.systems.media.viscosity import MOST_VISCOSITY
from sandbox.xpbd.planes import SOFTEST_BOUNCE

_ROUND_RATE = 120  # 1/s: that of bodies, whose rounds hold whole numbers of these substeps
_STRIDE = 1.5  # Reaches by which two particles may close in a round.
_MOST_NEAR, _MOST_CONTACTS, _MOST_OF_ANY = 96, 32, 1024  # Neighbours of one species.
_MOST_REPEATS = 8  # Of the viscous pass, in a substep.
_LONGEST_UNDRAGGED = 4  # substeps
_SPHERE_DRAG = 0.75 * 0.44  # Newton's, for a diameter of 1.
# Spheres that cannot roll interlock. With this share of it, a heap's slope is about its `friction`.
_SLIDING = 0.37
_TIGHTENING, _MOST_TIGHTENING = 2.88, 0.003  # 1/s of the substep, so it gives the same speed at any
_DRIFT = 0.13  # With less, oil stays trapped under water. With much more, the two never rest.
# Of their size: the most that cohesion may move drops and grains in a substep, and stay stable.
_MOST_PULL = 0.03
_COHESION = 10.0  # Makes the strongest pull of a neighbour about half the key's value.


class Species(NamedTuple):
    """Particles of one force and one size."""

    force: str
    medium: Fluid | Grains
    size: float  # m: a drop's spacing, or a grain's diameter
    weights: tuple[float, float]  # Those of the heaviest and of the lightest.

    @property
    def is_liquid(self) -> bool:
        return isinstance(self.medium, Fluid)

    @property
    def mixing(self) -> float:
        return self.medium.mixing if isinstance(self.medium, Fluid) else 0.0

    @property
    def reach(self) -> float:
        """In m: how far it looks for its like."""
        return self.size * (
            smoothing.LISTED * smoothing.SUPPORT if self.is_liquid else grains.REACH
        )

    @property
    def margin(self) -> float:
        """In m: how far beyond its radius it looks for colliders."""
        return self.size * (walls.RANGE if self.is_liquid else 0.25)


class Viscosity(NamedTuple):
    """When its pass is taken."""

    every: int  # substeps
    repeats: int


class Mixture:
    """For substeps that are `h` seconds long. Its arrays are shared, and never changed."""

    def __init__(self, species: tuple[Species, ...], h: float) -> None:
        self.species, self.h = species, h
        self.has_liquid = any(each.is_liquid for each in species)
        self.has_grains = not all(each.is_liquid for each in species)
        self.records = np.array([_record_of(each, h) for each in species], SPECIES)
        searches = np.array([[_search(a, b) for b in species] for a in species], SEARCH)
        is_dry = np.array([not each.is_liquid for each in species])
        self.near, self.contacts = searches.copy(), searches
        self.near[is_dry & is_dry[:, None]] = self.contacts[~(is_dry & is_dry[:, None])] = 0, 0, 0
        self.widest = np.maximum(self.near["reach"], self.contacts["reach"]).max(axis=0).tolist()
        self._pairs: dict[float, Array] = {}

    def rounds(self, substeps: int, spread: float) -> list[int]:
        """The substeps in each. `spread` is the range of velocities along an axis, in m/s."""
        seconds, reach = substeps * self.h, min(each.reach for each in self.species)
        least = max(each.medium.search_rate for each in self.species)
        wanted = math.ceil(seconds * max(least, spread / (_STRIDE * reach)) - 1e-9)
        return self.cut(substeps, max(min(wanted, substeps // 2), 1))

    @staticmethod
    def cut(substeps: int, rounds: int) -> list[int]:
        return [(k + 1) * substeps // rounds - k * substeps // rounds for k in range(rounds)]

    def viscosity(self, substeps: int) -> Viscosity:
        """In a round: as seldom as is stable."""
        if not self.has_liquid:
            return Viscosity(substeps, 0)
        share = max(_shear(each, each) for each in self.species) * self.h / MOST_VISCOSITY
        if share > 1:
            return Viscosity(1, math.ceil(min(share, _MOST_REPEATS)))
        longest = _LONGEST_UNDRAGGED if self.has_grains else substeps
        longest = int(min(longest, 1 / share)) if share else longest
        return Viscosity(next(k for k in range(longest, 0, -1) if substeps % k == 0), 1)

    def particles(
        self, viscosity: Viscosity, table: Any, near: Lists, contacts: Lists, springs: Any
    ) -> Particles:
        if (lapse := viscosity.every / max(viscosity.repeats, 1)) not in self._pairs:
            rows = [[_pair(a, b, self.h, lapse) for b in self.species] for a in self.species]
            self._pairs[lapse] = np.array(rows, PAIR)
        pairs, softest = self._pairs[lapse], SOFTEST_BOUNCE * self.h
        is_uniform = len(self.species) == 1 and self.species[0].weights[0] > 0.99
        return Particles(table, self.records, pairs, near, contacts, springs, softest, is_uniform)


_mixture_of = lru_cache(16)(Mixture)


class Substance(NamedTuple):
    """A group's."""

    force: str
    medium: Fluid | Grains
    matter: Matter

    @property
    def size(self) -> float:
        if isinstance(self.medium, Fluid):
            return self.medium.spacing
        return 2 * min(max(self.matter.radius, 1e-9), 1e9)


class Composition(NamedTuple):
    """A step's groups."""

    mixture: Mixture
    species: dict[str, int]  # The number of each group's.
    unit_mass: float  # kg: the lightest particle's
    substeps: int  # It is the same in every step, as the stiffness follows from it.

    @classmethod
    def of(cls, groups: Mapping[str, Substance], least_rate: float, seconds: float) -> Self:
        alike = defaultdict[tuple[str, float], list[Substance]](list)
        for each in groups.values():
            alike[each.force, each.size].append(each)
        masses = [
            [float(bound(each.matter.mass)) for each in own for bound in (np.min, np.max)]
            for own in alike.values()
        ]
        unit = min(map(min, masses))
        species = tuple(
            Species(
                force, own[0].medium, size, (_weight(unit, max(mass)), _weight(unit, min(mass)))
            )
            for ((force, size), own), mass in zip(alike.items(), masses, strict=True)
        )
        rate = max(least_rate, *(each.medium.substep_rate for each in species))
        least, rounds = (max(math.ceil(each * seconds - 1e-9), 1) for each in (rate, _ROUND_RATE))
        substeps, numbers = -(-least // rounds) * rounds, {key: n for n, key in enumerate(alike)}
        own_numbers = {name: numbers[each.force, each.size] for name, each in groups.items()}
        return cls(_mixture_of(species, seconds / substeps), own_numbers, unit, substeps)


def _weight(unit_mass: float, mass: float) -> float:
    return max(unit_mass / mass, LEAST_WEIGHT)


def _record_of(own: Species, h: float) -> tuple[float, ...]:
    if not isinstance(own.medium, Fluid):
        return False, own.size, own.weights[0], 0, 0, 0
    grip = min(2 * own.medium.viscosity * h / own.size**2, 1)  # The wall is half a spacing off.
    return True, own.size, own.weights[0], grip, min(_TIGHTENING * h, _MOST_TIGHTENING), own.mixing


def _reach(a: Species, b: Species) -> float:
    if a.is_liquid == b.is_liquid:
        return (a.size + b.size) / 2 * (smoothing.SUPPORT if a.is_liquid else 1)
    return max(a.size, b.size) * smoothing.SUPPORT


def _search(a: Species, b: Species) -> tuple[float, float, int]:
    is_dry = not (a.is_liquid or b.is_liquid)
    reach = _reach(a, b) * (grains.REACH if is_dry else smoothing.LISTED)
    most = (_MOST_CONTACTS if is_dry else _MOST_NEAR) * max(reach / b.reach, 1) ** 3
    return reach, _reach(a, b) * grains.CLOSE if is_dry else reach, round(min(most, _MOST_OF_ANY))


def _shear(a: Species, b: Species) -> float:
    """In 1/s. In series, the thinner of two liquids takes most of the shear."""
    if not (isinstance(a.medium, Fluid) and isinstance(b.medium, Fluid)):
        return 0.0
    first, second = (min(each.viscosity, 1e30) for each in (a.medium, b.medium))
    mean = 2 * first * second / (first + second) if first and second else 0.0
    return mean / (smoothing.DIFFUSION * ((a.size + b.size) / 2) ** 2)


def _pair(a: Species, b: Species, h: float, lapse: float) -> Pair:
    """`lapse` is the substeps that one viscous pass stands for."""
    reach, first, second = _reach(a, b), a.medium, b.medium
    if isinstance(first, Grains) and isinstance(second, Grains):
        return Pair(
            reach,
            cohesion=min(2 * min(first.cohesion, second.cohesion) * h * h, _MOST_PULL * reach),
            friction=_SLIDING * math.sqrt(first.friction * second.friction),
            restitution=min(first.restitution, second.restitution),
        )
    if isinstance(first, Fluid) and isinstance(second, Fluid):
        bulks = [weight * each.size**3 for each in (a, b) for weight in each.weights]
        pull = min(_COHESION * first.cohesion * h * h, _MOST_PULL * a.size)
        return Pair(
            reach,
            volume=(b.size * smoothing.SUPPORT / reach) ** 3 / smoothing.AT_REST,
            own_volume=(a.size * smoothing.SUPPORT / reach) ** 3 / smoothing.AT_REST,
            cohesion=(a.force == b.force) * pull / a.weights[1],
            viscosity=min(_shear(a, b) * h * lapse, MOST_VISCOSITY),
            drift=(max(bulks) > 1.01 * min(bulks)) * _DRIFT * lapse * min(a.size, b.size),
        )
    drop, grain = (a, b) if a.is_liquid else (b, a)
    assert isinstance(drop.medium, Fluid)
    volume = smoothing.SQUEEZE * math.pi / 6 * (grain.size / reach) ** 3 / smoothing.BELL_VOLUME
    return Pair(
        reach,
        volume=volume * a.is_liquid,
        own_volume=volume * b.is_liquid,
        viscosity=min(18 * drop.medium.viscosity * h * lapse / grain.size**2, 1e6),  # Stokes
        drag=_SPHERE_DRAG * lapse / grain.size,
    )
