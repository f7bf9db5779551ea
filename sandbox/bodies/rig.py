"""A body's settings, laid out for its solver. It is made anew after an edit or a tear."""

import math
from functools import cached_property

import numpy as np

from sandbox.bodies import tearing
from sandbox.bodies.body import Body
from sandbox.bodies.constraints import Constraint
from sandbox.bodies.constraints.crushing import cells_in
from sandbox.bodies.constraints.gas import gas_in
from sandbox.bodies.constraints.springs import SpringSet
from sandbox.bodies.constraints.tethers import tethers_on
from sandbox.bodies.stage import Stage
from sandbox.bodies.state import MakeUp
from sandbox.core import turns
from sandbox.core.arrays import Array
from sandbox.core.motion import Motion
from sandbox.geometry.graphs import parts
from sandbox.geometry.mesh import edge_keys, pair_keys

_GRAVITY = 9.81  # m/s²
_SOLVER_STRAIN = 0.01  # What XPBD may add at a pin, under the body's weight, before it is tethered.
_RESOLVED = 0.05  # k h² w, below which a spring's stretch tells its tension.


class Blueprint:
    """A body as built, in the world's frame. Arrays are (3, n) or (n,)."""

    def __init__(self, body: Body) -> None:
        self.body, self.structure = body, body.build()
        structure, turn = self.structure, turns.from_angles(body.rotation)
        turned = structure.position @ turn.T
        own = np.broadcast_to(structure.velocity, turned.shape) @ turn.T
        springs = structure.springs
        self.make_up = MakeUp(
            (turned + body.position).T.copy(),
            (own + body.velocity).T.copy(),
            springs.ends[~springs.is_brace],
        )
        pins = body.nodes_by_rule(turned)[body.pins] if isinstance(body.pins, str) else body.pins
        self.pinned = np.zeros(len(turned), bool)
        self.pinned[list(pins)] = True
        # Each motion, its nodes, and the point that their offsets are from.
        self._driven: list[tuple[Motion, Array, Array]] = []
        if body.motion:
            nodes = np.flatnonzero(self.pinned)
            self._driven.append((body.motion, nodes, self.make_up.position[:, nodes]))
        for motor in body.motors:
            nodes, begins = np.array(motor.nodes, int), motor.motion.at(np.zeros(1))[0]
            self._driven.append((motor.motion, nodes, self.placed(0.0)[:, nodes] - begins[:, None]))
            self.pinned[nodes] = True
        self._pins = np.flatnonzero(self.pinned)
        self.radius = structure.spacing / 2 if body.radius is None else body.radius

    @property
    def moving(self) -> Array:
        """(n,), bool: the nodes that are free, or follow a motion."""
        moving = ~self.pinned
        for _, nodes, _ in self._driven:
            moving[nodes] = True
        return moving

    def placed(self, time: float) -> Array:
        """Where its nodes start, if it is built at `time`."""
        shift = np.subtract(self.body.centre(time), self.body.position)
        return self.make_up.position + shift[:, None] if shift.any() else self.make_up.position

    def drive(self, position: Array, velocity: Array, time: float) -> None:
        """Put the pins, in place, where and as fast as they are at `time`."""
        velocity[:, self._pins] = 0
        for motion, nodes, origin in self._driven:
            offset, speed = motion.at(np.array([time]))
            position[:, nodes], velocity[:, nodes] = origin + offset[:, None], speed[:, None]


class Rig:
    def __init__(self, blueprint: Blueprint, torn: Array, step: float) -> None:
        self.blueprint, self.torn, self.step = blueprint, torn, step
        self.structure = tearing.remains(blueprint.structure, torn)
        self.lightness = ~blueprint.pinned / self.structure.mass
        body = blueprint.body
        self.substeps = max(body.substeps, math.ceil(body.substep_rate * step - 1e-9))  # For XPBD.

    @cached_property
    def stage(self) -> Stage:
        return Stage(len(self.lightness), self.blueprint.structure.springs.ends)

    @cached_property
    def springs(self) -> SpringSet:
        return SpringSet(self.stage, self.structure.springs)

    @cached_property
    def goals(self) -> list[Constraint]:
        built = self.blueprint.make_up.position
        return [goal.on(self.stage, built) for goal in self.blueprint.body.all_goals()]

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
        if structure.tethers == "none" or not pins or not self.is_stiff:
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
        if len(self.blueprint.structure.faces) and not len(self.torn):
            return springs.ends[:0]
        ends = springs.ends[~springs.is_brace]
        bare: Array = ends[~np.isin(pair_keys(ends), edge_keys(faces))]
        return bare

    @cached_property
    def is_stiff(self) -> bool:
        """Whether XPBD's substep is too long for some spring to be solved properly."""
        springs, substep = self.structure.springs, self.step / self.substeps
        give = self.lightness[springs.ends].sum(axis=1)
        return bool((springs.stiffness * give * substep**2 > _RESOLVED).any())
