"""What scripts see of a body."""

from sandbox.bodies.networks.statics import Form, form_of
from sandbox.bodies.spring_system import SpringSystem
from sandbox.core.arrays import Array
from sandbox.core.handles import Handle


class Nodes(Handle[SpringSystem]):
    """A body's n nodes and m springs. Arrays are copies."""

    def __len__(self) -> int:
        return self._system.body.node_count

    def __repr__(self) -> str:
        return f"<Nodes: {len(self)} nodes, {len(self._system.rig.structure.springs.ends)} springs>"

    @property
    def position(self) -> Array:
        """(n, 3), m."""
        return self._system.state.position.T.copy()

    @property
    def velocity(self) -> Array:
        """(n, 3), m/s."""
        return self._system.state.velocity.T.copy()

    @property
    def mass(self) -> Array:
        """(n,), kg."""
        return self._system.rig.structure.mass.copy()

    @property
    def pinned(self) -> Array:
        """(n,), bool."""
        return self._system.blueprint.pinned.copy()

    @property
    def springs(self) -> Array:
        """(m, 2), the nodes at each end. Those that are torn or cut are left out."""
        return self._system.rig.structure.springs.ends.copy()

    @property
    def tension(self) -> Array:
        """(m,), N, without damping. Compression is negative."""
        return self._system.tension()

    @property
    def faces(self) -> Array:
        """(k, 3), the nodes of each triangle."""
        return self._system.rig.structure.faces.copy()

    @property
    def form(self) -> Form:
        """A network's shape and forces, in its drawing's axes and units."""
        return form_of(self._system)
