"""A body as built and placed in the world, with its pins."""

from dataclasses import astuple
from functools import cached_property
from itertools import chain, repeat

import numpy as np

from sandbox.colliders.features import Gaps
from sandbox.compute.arrays import Array
from sandbox.maths import rotations
from sandbox.schema.motion import Motion
from sandbox.systems.bodies.body import Body
from sandbox.systems.bodies.contacts.shapes import Thickness
from sandbox.systems.bodies.state import InitialState
from sandbox.systems.bodies.structure import Springs, Structure

_TIE_DAMPING = 0.005  # s
_SKIN, _ROPE_RADIUS = 0.004, 0.0075  # Of its size.
_THINNEST = 1e-3  # m, of faces that are listed by hand
_THIN = 0.25  # Of the spacing. With a smaller `radius`, its faces and edges meet each other.


class BodyModel:
    """A body as built, in the world's frame. Arrays are (3, n) or (n,)."""

    def __init__(self, body: Body, built: Structure | None = None) -> None:
        """`built` is what `body.build()` would give, if that is at hand."""
        self.body, self.built = body, built or body.build()
        self.structure = self.built
        structure, turn = self.structure, rotations.from_angles(body.rotation)
        turned = structure.position @ turn.T
        own = np.broadcast_to(structure.velocity, turned.shape) @ turn.T
        springs = structure.springs
        self.initial = InitialState(
            (turned + body.position).T.copy(),
            (own + body.velocity).T.copy(),
            springs.ends[~springs.is_brace],
        )
        if ties := [tie for tie in body.ties if tie.nodes[0] != tie.nodes[1]]:
            ends, rest, stiffness = map(np.array, zip(*map(astuple, ties), strict=True))
            tied = Springs(
                ends, rest, stiffness, stiffness * _TIE_DAMPING, np.zeros(len(ties), bool)
            )
            self.structure = structure._replace(springs=Springs.joined(springs, tied))
        self.pinned = np.zeros(len(turned), bool)
        self.pinned[body.pinned_nodes(turned)] = True
        # Each motion, its nodes, and the point that their offsets are from.
        self._driven: list[tuple[Motion, Array, Array]] = []
        if body.motion:
            nodes = np.flatnonzero(self.pinned)
            self._driven.append((body.motion, nodes, self.initial.position[:, nodes]))
        for motor in body.motors:
            nodes, begins = np.array(motor.nodes, int), motor.motion.at(np.zeros(1))[0]
            self._driven.append((motor.motion, nodes, self.placed(0.0)[:, nodes] - begins[:, None]))
            self.pinned[nodes] = True
        self._riding = [n for each in body.attachments if each.collider for n in each.nodes]
        self.pinned[self._riding] = True
        self._distances: dict[tuple[int, ...], Array] = {}
        self._pins = np.flatnonzero(self.pinned)
        self.radius = structure.spacing / 2 if body.radius is None else body.radius
        # Against colliders. A sheet needs some to clear their edges, but a coarse one would hover.
        size = float(np.ptp(structure.position, axis=0).max())
        self.breadth = size * bool(len(structure.faces))  # As an obstacle to a gas.
        thin = size * (0.004 if structure.is_closed else 0.016)
        self.clearance = min(self.radius, thin) if body.radius is None else body.radius
        # Against bodies and particles, which meet its faces and edges too.
        self.skin = min(structure.spacing / 10, _SKIN * size) or _THINNEST
        if body.radius is not None:
            self.thickness = Thickness(body.radius, 0.0 if body.radius else self.skin)
        elif len(structure.faces):
            self.thickness = Thickness(0.0, self.skin)
        else:
            self.thickness = Thickness(min(self.radius, _ROPE_RADIUS * size), 0.0)

    @property
    def is_thin(self) -> bool:
        return self.body.radius is not None and self.body.radius < _THIN * self.structure.spacing

    @property
    def is_nearly_covered(self) -> bool:
        """Whether the spheres of neighbouring nodes touch, and leave only small gaps."""
        return self.clearance > 0.49 * self.structure.spacing

    @cached_property
    def gaps(self) -> Gaps:
        """Those in its faces, or along its links. Listed springs do not collide."""
        position, faces, spacing = self.built.position, self.built.faces, self.built.spacing
        if not len(faces):
            return Gaps(spacing / 2, self.clearance)
        sides = (position[faces[:, k]] - position[faces[:, k - 1]] for k in range(3))
        longest = max(float(np.vecdot(side, side).max()) for side in sides) ** 0.5
        return Gaps(max(longest / 2, 0.6 * spacing), self.clearance)

    def distances_to(self, nodes: tuple[int, ...]) -> Array:
        """(n,), m as built: from each node to the nearest of these."""
        if not nodes:
            return np.full(len(self.pinned), np.inf)
        if nodes not in self._distances:
            from scipy.spatial import KDTree

            position = self.built.position
            self._distances[nodes] = KDTree(position[list(nodes)]).query(position)[0]
        return self._distances[nodes]

    @property
    def moving(self) -> Array:
        """(n,), bool: the nodes that are free, or follow a motion."""
        moving = ~self.pinned
        moving[self._riding] = True
        for _, nodes, _ in self._driven:
            moving[nodes] = True
        return moving

    def placed(self, time: float) -> Array:
        """Where its nodes start, if it is built at `time`."""
        shift = np.subtract(self.body.centre(time), self.body.position)
        return self.initial.position + shift[:, None] if shift.any() else self.initial.position

    def drive(
        self, position: Array, velocity: Array, time: float, time_offsets: tuple[float, ...] = ()
    ) -> None:
        """Put the pins, in place, where and as fast as they are at `time`.

        Each motion's clock may be ahead of that, by its one of `time_offsets`.
        """
        velocity[:, self._pins] = 0
        for (motion, nodes, origin), time_offset in zip(
            self._driven, chain(time_offsets, repeat(0.0)), strict=False
        ):
            offset, speed = motion.at(np.array([time + time_offset]))
            position[:, nodes], velocity[:, nodes] = origin + offset[:, None], speed[:, None]
