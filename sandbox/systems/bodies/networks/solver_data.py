"""A network's settings as arrays, in the world's frame. It is made anew with its `SolverData`."""

import math
from dataclasses import replace
from functools import cached_property
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.formfinding.arguments import loose_nodes
from sandbox.formfinding.planar import Flattener
from sandbox.formfinding.relaxation.problem import Fabric, Problem
from sandbox.formfinding.units import code_of_scale
from sandbox.formfinding.warp import Panels
from sandbox.geometry.drawings.net import Net, sides_of
from sandbox.geometry.mesh import pair_keys
from sandbox.systems.bodies.kinds.network import Network
from sandbox.systems.bodies.solver_data import SolverData

_MOST_SUBSTEPS = 8
_EDGES_A_STEP = 100_000  # All substeps together, unless one alone has more.


class NetworkData:
    def __init__(self, solver_data: SolverData) -> None:
        model, springs, mass = (
            solver_data.model,
            solver_data.structure.springs,
            solver_data.structure.mass,
        )
        self._model = model
        body = self.body
        self._torn = solver_data.torn
        self.anchors = np.flatnonzero(model.pinned)
        self._springs = springs
        supported = np.r_[self.anchors, np.flatnonzero(body.design.slide_of(body.net) >= 0)]
        self.loose = loose_nodes(len(mass), springs.ends[springs.stiffness > 0], supported)

        shifts, self.loads = np.zeros((2, len(mass), 3))
        for shift in body.shifts:
            shifts[shift.node] = body.axes @ shift.by * body.scale
        for load in body.loads:
            nodes = slice(None) if load.nodes is None else body.chosen(load.nodes)
            self.loads[nodes] += body.axes @ load.force
        self.fixed = np.flatnonzero(~model.moving)  # Anchors that follow no motion.
        self.places = model.initial.position[:, self.fixed] + shifts[self.fixed].T  # (3, a)

        # Dynamic relaxation: a node that is too light for the substep is given more inertia, but
        # no more weight. That changes how the net gets to rest, and not where.
        stiffness, damping = (
            np.bincount(springs.ends.ravel(), each.repeat(2), len(mass))
            for each in (springs.stiffness, springs.damping)
        )
        needed = math.ceil(
            solver_data.step * math.sqrt((stiffness * solver_data.inverse_mass).max())
        )
        afforded = min(_EDGES_A_STEP // max(len(springs.ends), 1), _MOST_SUBSTEPS)
        self.substeps = max(min(needed, afforded), body.substeps)
        h = solver_data.step / self.substeps
        self.mass_ratio = mass / np.maximum(mass, h * h * stiffness + 2 * h * damping)  # (n,), to 1
        self.mass_ratio[self.loose] = self.mass_ratio[self.anchors] = 0
        self.damping = min(body.damping, 0.5 / h)  # 1/s

    @property
    def body(self) -> Network:
        return cast(Network, self._model.body)

    @cached_property
    def is_whole(self) -> Array:
        """For each of the drawing's faces, whether none of its sides is cut."""
        faces = self.body.net.faces
        owners = np.arange(len(faces)).repeat([len(face) for face in faces])
        cut = np.isin(pair_keys(sides_of(faces)), self._torn)
        whole: Array = np.bincount(owners, cut, len(faces)) == 0
        return whole

    @cached_property
    def faces(self) -> list[tuple[int, ...]]:
        return [self.body.net.faces[number] for number in np.flatnonzero(self.is_whole)]

    def whole_net(self) -> Net:
        """A copy of the drawing with the faces that are left, and with units if `scale` tells."""
        net = self.body.net
        units = net.unit_code or code_of_scale(self.body.scale)
        return replace(net, nodes=net.nodes.copy(), faces=list(self.faces), unit_code=units)

    @cached_property
    def panels(self) -> Panels:
        return Panels(self.faces)

    @cached_property
    def problem(self) -> Problem:
        """In the drawing's axes and units, with forces in newtons."""
        body, (ends, rest, stiffness) = self.body, self._springs[:3]
        net, scale, film = body.net, body.scale, body.film
        is_mesh = np.isin(pair_keys(ends), pair_keys(net.edges[~body.members(self.anchors)]))
        pressure = film.pressure * (-1 if body.vault else 1) if film else 0.0
        skin = (film.tension * scale, pressure * scale**2) if film else ()
        fabric = Fabric(ends, stiffness * scale * ~is_mesh, rest / scale, self.faces, *skin)
        return Problem(net, body.design, fabric, self.anchors)

    @cached_property
    def form_inputs(self) -> object:
        """All that `problem` follows from, besides anchors. No look is among them."""
        body = self.body
        springs = b"".join(each.tobytes() for each in self._springs[:3])
        named = body.edge_q, body.layers
        return body.film, body.slides, body.edge_goals, body.planarize, body.vault, named, springs

    @cached_property
    def flattener(self) -> Flattener | None:
        if not ((wanted := self.body.planarize) and len(self.panels.quads)):
            return None
        held = self.anchors if wanted.held is None else self.body.chosen(wanted.held)
        return Flattener(len(self.mass_ratio), self.faces, wanted.tolerance, held, wanted.fairness)


_made: WeakKeyDictionary[SolverData, NetworkData] = WeakKeyDictionary()


def network_data_of(solver_data: SolverData) -> NetworkData:
    if solver_data not in _made:
        _made[solver_data] = NetworkData(solver_data)
    return _made[solver_data]
