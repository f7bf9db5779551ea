"""What scripts see of a body."""

from copy import deepcopy

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.simulation.event_columns import Events
from sandbox.simulation.handles import Handle
from sandbox.systems.bodies.networks.actor import as_network
from sandbox.systems.bodies.networks.statics import Form
from sandbox.systems.bodies.soft_body import SoftBody


class Nodes(Handle[SoftBody]):
    """A body's n nodes and m springs. Arrays are copies."""

    def __len__(self) -> int:
        return self._actor.settings.node_count

    def __repr__(self) -> str:
        return f"<Nodes: {len(self)} nodes, {len(self.springs)} springs>"

    @property
    def device(self) -> str:
        """Where it is stepped: "cpu" or "gpu". From the GPU, reading an array waits for it."""
        return self._actor.placement.device

    @property
    def position(self) -> Array:
        """(n, 3), m."""
        return self._actor.state.position.T.copy()

    @property
    def velocity(self) -> Array:
        """(n, 3), m/s."""
        return self._actor.state.velocity.T.copy()

    @property
    def mass(self) -> Array:
        """(n,), kg."""
        return self._actor.solver_data.structure.mass.copy()

    @property
    def pinned(self) -> Array:
        """(n,), bool."""
        return self._actor.model.pinned.copy()

    @property
    def springs(self) -> Array:
        """(m, 2), the nodes at each end. Those that are torn or cut are left out."""
        return self._actor.solver_data.structure.springs.ends.copy()

    @property
    def tension(self) -> Array:
        """(m,), N, without damping. Compression is negative."""
        return self._actor.tension()

    @property
    def faces(self) -> Array:
        """(k, 3), the nodes of each triangle."""
        return self._actor.solver_data.structure.faces.copy()

    @property
    def burnt(self) -> Array:
        """(n,): the share of each node that has burnt, if it is flammable."""
        burn = self._actor.state.burn
        return np.zeros(len(self)) if burn is None else burn[1].copy()

    @property
    def hits(self) -> Events:
        """The hardest few of the last step, hardest first. Each `id` is the nearest node."""
        return Events.of(self._actor.shared.events.read("collision", self._actor.name))

    @property
    def form(self) -> Form:
        """A network's shape and forces, in its drawing's axes and units."""
        form = as_network(self._actor).form()
        return form._replace(shape=deepcopy(form.shape), warp=form.warp.copy())
