"""A body's settings, laid out for its solver. It is made anew after an edit or a tear."""

import math
from functools import cached_property

import numpy as np

from sandbox.bodies import tearing
from sandbox.bodies.blueprint import Blueprint
from sandbox.bodies.constraints import Constraint
from sandbox.bodies.constraints.crushing import cells_in
from sandbox.bodies.constraints.gas import gas_in
from sandbox.bodies.constraints.springs import SpringSet
from sandbox.bodies.constraints.tethers import tethers_on
from sandbox.bodies.contacts.shapes import NO_EDGES, CollisionShape
from sandbox.bodies.drawing import Diagram
from sandbox.bodies.stage import Stage
from sandbox.core.arrays import Array
from sandbox.geometry.graphs import parts
from sandbox.geometry.mesh import edge_keys, pair_keys

# Substeps a second. As multiples of 240, they are the same at every usual step rate.
_LEAST_RATE, _USUAL_RATE, _MOST_RATE = 1200, 1920, 9600
_SPRINGS_A_SECOND = 2.5e7
_GRAVITY = 9.81  # m/s²
_SOLVER_STRAIN = 0.01  # What XPBD may add at a pin, under the body's weight, before it is tethered.
_RESOLVED = 0.05  # k h² w, below which a spring's stretch tells its tension.


class Rig:
    def __init__(self, blueprint: Blueprint, torn: Array, step: float) -> None:
        self.blueprint, self.torn, self.step = blueprint, torn, step
        self.structure = tearing.remains(blueprint.structure, torn)
        self.lightness = ~blueprint.pinned / self.structure.mass
        body = blueprint.body
        rate = body.substep_rate or self._suitable_rate()
        self.substeps = max(body.substeps, math.ceil(rate * step - 1e-9))  # For XPBD.

    def _suitable_rate(self) -> float:
        """What the stiffest spring or any goal needs, as far as the number of springs allows."""
        springs = self.blueprint.structure.springs
        give = self.lightness[springs.ends].sum(axis=1)
        needed = math.sqrt((springs.stiffness * give).max(initial=0) / _RESOLVED)
        needed = math.inf if self.blueprint.body.all_goals() else needed
        afforded = _SPRINGS_A_SECOND / max(len(give), 1)
        return max(min(max(needed, _USUAL_RATE), afforded, _MOST_RATE) // 240 * 240, _LEAST_RATE)

    def stable_substeps(self) -> int:
        """About how many an explicit solver needs, by Gershgorin's bound on the fastest mode."""
        springs = self.structure.springs
        elastic, viscous = (
            2
            * (
                np.bincount(springs.ends.ravel(), each.repeat(2), len(self.lightness))
                * self.lightness
            ).max()
            for each in (springs.stiffness, springs.damping)
        )
        return math.ceil(self.step * (math.sqrt(elastic) + float(viscous)) / 2)

    @cached_property
    def stage(self) -> Stage:
        return Stage(len(self.lightness), self.blueprint.structure.springs.ends)

    @cached_property
    def springs(self) -> SpringSet:
        return SpringSet(self.stage, self.structure.springs)

    @cached_property
    def goals(self) -> list[Constraint]:
        built = self.blueprint.make_up.position
        return [goal.on(self.stage, built, self.torn) for goal in self.blueprint.body.all_goals()]

    @cached_property
    def contents(self) -> list[Constraint]:
        """What resists being squeezed: a gas, or cells."""
        built, structure, found = self.blueprint.make_up.position, self.structure, []
        if structure.pressure:
            found.append(gas_in(self.stage, structure.faces, built, structure.pressure))
        if len(structure.cells):
            found.append(cells_in(self.stage, structure.cells, built, structure.cell_stiffness))
        return found

    @cached_property
    def tethers(self) -> list[Constraint]:
        structure, pins, h = self.structure, self.blueprint.pinned.sum(), self.step / self.substeps
        body = self.blueprint.body
        needs_tensions = body.tear is not None or isinstance(body.draw, Diagram)
        if structure.tethers == "none" or needs_tensions or not pins or not self.is_stiff:
            return []
        if len(structure.mass) / pins * _GRAVITY * h * h < _SOLVER_STRAIN * structure.spacing:
            return []
        return tethers_on(self.stage, structure, self.lightness, h)

    @cached_property
    def spinning_mass(self) -> Array | None:
        """(n,), kg, of the nodes that turn as one. None for a sheet, or a body in pieces."""
        structure, ends = self.structure, self.structure.springs.ends
        is_sheet = len(structure.faces) and structure.spacing and not structure.is_closed
        if is_sheet or not len(ends) or self.tethers:
            return None
        part = parts(len(structure.mass), ends)
        is_joined = part == part[ends[0, 0]]
        return structure.mass * is_joined if is_joined[ends].all() else None

    @cached_property
    def threads(self) -> Array:
        """(k, 2): the springs of a sheet that are in no face, and so would not be seen."""
        springs, faces = self.structure.springs, self.structure.faces
        if len(self.blueprint.structure.faces) and not (len(self.torn) or self.blueprint.body.ties):
            return springs.ends[:0]
        ends = springs.ends[~springs.is_brace]
        bare: Array = ends[~np.isin(pair_keys(ends), edge_keys(faces))]
        return bare

    @cached_property
    def shape(self) -> CollisionShape:
        """Springs that are listed by hand do not collide. Their nodes do, as balls."""
        structure, blueprint = self.structure, self.blueprint
        is_ball = np.ones(len(structure.mass), bool)
        is_ball[structure.springs.ends if structure.spacing else []] = False
        is_ball[structure.faces] = False
        return CollisionShape(
            self.stage,
            blueprint.make_up.position,
            blueprint.thickness,
            structure.faces,
            self.threads if structure.spacing else NO_EDGES,
            np.flatnonzero(is_ball),
            structure.is_closed and not len(self.torn),
        )

    @cached_property
    def is_stiff(self) -> bool:
        """Whether XPBD's substep is too long for some spring to be solved properly."""
        springs, substep = self.structure.springs, self.step / self.substeps
        give = self.lightness[springs.ends].sum(axis=1)
        return bool((springs.stiffness * give * substep**2 > _RESOLVED).any())
