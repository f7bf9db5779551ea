"""One rigid body at run time."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.forces.force import Matter, Sample
from sandbox.forces.net_force import NetForce
from sandbox.maths import colors, quaternions
from sandbox.simulation.clock import LIKELY_ACCELERATION
from sandbox.simulation.energy import Energy
from sandbox.simulation.shared import Shared
from sandbox.simulation.solids import SOLID, SolidShape
from sandbox.simulation.system import Actor
from sandbox.systems.rigid.body import BURNING_POINTS, START_KEYS, Rigid
from sandbox.systems.rigid.records import PIECE


class Grab(NamedTuple):
    """A point of a piece that the pointer is pulling."""

    piece: int
    anchor: tuple[float, ...]  # m, in the frame of its principal axes
    target: tuple[float, ...]  # m


class RigidBodyState(NamedTuple):
    """No array is ever changed in place, so snapshots share them."""

    solids: Array  # Of `SOLID`.
    pieces: Array  # Of `PIECE`.
    previous: Array  # The solids a step ago.
    age: float = 0.0  # s
    grab: Grab | None = None
    burn: Array | None = None  # (2, pieces × points), once anything has warmed or wetted it
    gone: Array | None = None  # (n,), bool: those that have burnt away, once any has


class RigidBody(Actor[Rigid]):
    state: RigidBodyState
    rows = range(0)  # Among all the pieces, which the layout says.
    magnetic: Array | None = None  # m/s², (3, n): that part of its latest `field`

    def __init__(self, name: str, settings: Rigid, shared: Shared) -> None:
        super().__init__(name, settings, shared)
        self._forces_revision = -1
        self.restart()

    def configure(self, settings: Rigid) -> None:
        before, self.settings, self._forces_revision = self.settings, settings, -1
        for name in ("collider", "colors", "packed_colors"):
            vars(self).pop(name, None)
        if changed := {key for key in START_KEYS if getattr(before, key) != getattr(settings, key)}:
            state = self.state
            for name in ("built", "shape"):
                vars(self).pop(name, None)
            self.restart()
            if changed <= {"positions", "rotations"} and before.node_count != settings.node_count:
                self._carry_over(state, before)
        elif before.density != settings.density:
            vars(self).pop("built", None)
            self.state = self.state._replace(solids=self.with_mass(self.state.solids.copy()))
        if before.flammable and not settings.flammable:
            self.state = self.state._replace(burn=None)

    def _carry_over(self, state: RigidBodyState, before: Rigid) -> None:
        """Pieces were added or removed. Those that start as they did go on from where they are."""
        starts = np.vstack([before.piece_starts, self.settings.piece_starts])
        _, first, inverse = np.unique(starts, axis=0, return_index=True, return_inverse=True)
        sources = first[inverse.ravel()][before.node_count :]
        kept = np.unique(sources, return_index=True)[1]  # Of two that start alike, one goes on.
        kept = kept[sources[kept] < before.node_count]
        if not len(kept):
            return
        count, sources = self.settings.node_count, sources[kept]
        solids, pieces, burn, gone = self.state.solids, self.state.pieces, None, None
        solids[kept], pieces[kept] = state.solids[sources], state.pieces[sources]
        pieces["is_awake"] = True
        if state.burn is not None:
            by_piece = np.zeros((2, count, BURNING_POINTS), np.float32)
            by_piece[:, kept] = state.burn.reshape(2, -1, BURNING_POINTS)[:, sources]
            burn = by_piece.reshape(2, -1)
        if state.gone is not None:
            gone = np.zeros(count, bool)
            gone[kept] = state.gone[sources]
        self.state = RigidBodyState(
            self.with_mass(solids), pieces, solids, state.age, burn=burn, gone=gone
        )

    def travel_to(self, settings: Rigid) -> None:
        """It has no pins to drag it by, so it starts again there."""

    def restart(self) -> None:
        solids, body = self.built.copy(), self.settings
        solids["position"] += np.subtract(
            body.centre(max(self.shared.clock.time, 0)), body.position
        )
        pieces = np.zeros(len(solids), PIECE)
        pieces["is_awake"] = True
        self.state = RigidBodyState(solids, pieces, solids)

    def save(self) -> RigidBodyState:
        return self.state

    def restore(self, state: RigidBodyState) -> None:
        self.state = state

    def let_go(self) -> None:
        self.state = self.state._replace(grab=None)

    @property
    def nbytes(self) -> int:
        solids, pieces, burn = self.state.solids, self.state.pieces, self.state.burn
        return 2 * solids.nbytes + pieces.nbytes + (0 if burn is None else burn.nbytes)

    @property
    def is_running(self) -> bool:
        return self.settings.enabled and (self.state.gone is None or not self.state.gone.all())

    @property
    def present(self) -> Array | slice:
        """An index of the pieces that have not burnt away. The others keep their rows."""
        return slice(None) if self.state.gone is None else np.flatnonzero(~self.state.gone)

    @property
    def burnt(self) -> Array:
        """(n,): the share of each piece's surface."""
        burn, count = self.state.burn, self.settings.node_count
        return np.zeros(count) if burn is None else burn[1].reshape(count, -1).mean(axis=1)

    @cached_property
    def built(self) -> Array:
        body, form = self.settings, self.settings.shape.form
        solids, whole = np.zeros(body.node_count, SOLID), quaternions.from_angles(body.rotation)
        own = quaternions.from_angles(body.rotations or (0, 0, 0))
        centres = np.add(body.positions or (0, 0, 0), quaternions.rotated(own, form.centre))
        solids["position"] = quaternions.rotated(whole, centres) + body.position
        solids["orientation"] = quaternions.product(whole, quaternions.product(own, form.turn))
        solids["velocity"], solids["spin"] = body.velocity, np.radians(body.spin)
        return self.with_mass(solids)

    @cached_property
    def collider(self) -> Collider:
        body = self.settings
        material = {"friction": body.friction, "restitution": body.restitution}
        return body.shape.collider(targets=body.touches, **material)

    @cached_property
    def colors(self) -> Array:
        """(n, 3), linear."""
        body, numbers = self.settings, np.arange(self.settings.node_count)
        palette = np.array([colors.linear(color) for color in body.palette or [body.color]])
        shades = 1 + body.variation * np.sin(numbers**2 * 0.7548)  # The first has none.
        each: Array = palette[numbers % len(palette)] * shades[:, None]
        return each.clip(0, 1)

    @cached_property
    def packed_colors(self) -> Array:
        """(n,), as events have them."""
        body = self.settings
        palette = [int(colors.to_hex(colors.srgb(c))[1:], 16) for c in body.palette or [body.color]]
        return np.resize(palette, body.node_count)

    @cached_property
    def shape(self) -> SolidShape:
        form = self.settings.shape.form
        return SolidShape(form.core, form.radius, form.gyration)

    @property
    def material(self) -> tuple[float, float]:
        return self.settings.friction, self.settings.restitution

    def meets(self, name: str) -> bool:
        return self.settings.meets(name)

    @property
    def solids(self) -> Array:
        return self.state.solids

    def near(self, box: Array, seconds: float) -> Array:
        solids, form = self.state.solids, self.settings.shape.form
        reach = form.radius + np.linalg.norm(abs(form.core.vertices).max(axis=0))
        reach += 2 * abs(solids["velocity"]) * seconds + LIKELY_ACCELERATION * seconds**2 / 2
        is_near = (solids["position"] + reach >= box[0]) & (solids["position"] - reach <= box[1])
        if self.state.gone is not None:
            is_near[self.state.gone] = False
        return np.flatnonzero(is_near.all(axis=1))

    @property
    def forces(self) -> NetForce:
        """Each piece feels fields at its centre, as a ball of its own volume would."""
        fields, body = self.shared.fields, self.settings
        if self._forces_revision != fields.revision:
            radius = (body.shape.form.volume * 3 / (4 * math.pi)) ** (1 / 3)
            matter = Matter(body.mass, radius, body.charge)
            self._forces = fields.net_force(self.name, matter, 5 * radius, body.ferrous)
            self._forces_revision = fields.revision
        return self._forces

    def field(self, solids: Array, start: float, end: float, age: float) -> Array:
        """(4, n) or (4, 1), halfway through a round that they begin as `solids`."""
        forces, half, self.magnetic = self.forces, (end - start) / 2, None
        if not (forces.varying or forces.has_mutual_field):
            return forces.uniform
        velocity = solids["velocity"].T.copy()
        ahead, ages = (
            solids["position"].T.copy() + velocity * half,
            np.full(len(solids), age + half),
        )
        sample = Sample(start + half, (start, end), ahead, velocity, ages, forces.matter)
        field = forces.complete(forces.uniform.repeat(len(solids), axis=1), sample)
        for pull in self.shared.fields.accelerations({self.name: ahead}, start + half).values():
            field[:3] += pull
        self.magnetic = forces.deflect(field, sample, end - start)
        return field

    def inertia(self) -> Array:
        """(n, 3, 3), kg m², in the world's frame."""
        return _along(self.state.solids, self.settings.mass * self.settings.shape.form.gyration)

    def energy(self) -> Energy:
        solids, time, matter = self.state.solids, self.shared.clock.time, self.forces.matter
        position, velocity = solids["position"].T.copy(), solids["velocity"].T.copy()
        kinetic = self.settings.mass * np.vdot(velocity, velocity)
        kinetic += np.einsum("ni,nij,nj", solids["spin"], self.inertia(), solids["spin"])
        ages = np.full(len(solids), self.state.age)
        sample = Sample(time, (time, time), position, velocity, ages, matter)
        return Energy(float(kinetic) / 2, self.forces.potential(sample))

    def with_mass(self, solids: Array) -> Array:
        mass, gyration = self.settings.mass, self.settings.shape.form.gyration
        solids["inverse_mass"] = 1 / mass
        solids["inverse_inertia"] = _along(solids, 1 / (mass * gyration))
        return solids


def _along(solids: Array, principal: Array) -> Array:
    """The tensors, (n, 3, 3), that have three values along each one's principal axes."""
    turns = quaternions.to_matrix(solids["orientation"])
    tensors: Array = turns * principal @ turns.transpose(0, 2, 1)
    return tensors
