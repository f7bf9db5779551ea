"""A cloth or a block, which steps on the GPU whenever it can."""

from collections.abc import Callable, Iterable

from sandbox.compute.gpu.device import Device
from sandbox.compute.gpu.pending import Timer
from sandbox.forces.force import Matter
from sandbox.forces.gas_drag import GasDrag
from sandbox.forces.gpu import why_not_on_gpu
from sandbox.forces.net_force import NetForce
from sandbox.simulation.clock import Tick
from sandbox.simulation.devices import Placement
from sandbox.simulation.shared import Shared
from sandbox.systems.bodies.body import Body
from sandbox.systems.bodies.gpu.contacts import PLANE_ROWS
from sandbox.systems.bodies.gpu.solver import GpuStep
from sandbox.systems.bodies.gpu.tables import GpuTables
from sandbox.systems.bodies.soft_body import FLUNG, SoftBody
from sandbox.systems.bodies.substeps import rounds_of

_LEAST_NODES = 10_000  # For `auto`. The CPU steps fewer in the time that the dispatches take.
_BLOCK_BYTES = 4 * PLANE_ROWS  # For each node, in the largest buffer.


class LatticeBody(SoftBody):
    def __init__(
        self, name: str, settings: Body, shared: Shared, bodies: Callable[[], Iterable[SoftBody]]
    ) -> None:
        """`bodies` gives all the soft bodies of its world."""
        super().__init__(name, settings, shared)
        self._bodies, self._timer = bodies, Timer()
        self._tables: GpuTables | None = None

    @property
    def placement(self) -> Placement:
        if reason := self._why_not_on_gpu():
            return Placement("cpu", reason)
        return Placement("gpu", "", self._timer.seconds)

    def step_on_gpu(self, tick: Tick) -> bool:
        """Take a step there if it can, and say whether it has."""
        if self._why_not_on_gpu():
            self._tables = None
            return False
        with self.shared.devices.attempt() as gpu, gpu.timed(self._timer):
            tables = self._tables_on(gpu, tick)
            nodes, tension = GpuStep(self, tables, self._net_force(), tick).take()
        if not self.shared.devices.gpu:
            self._tables = None
            return False
        self._tables = tables
        self.take_step(tick, nodes, tension)
        if nodes.extent.has_overflowed:
            self.fail(FLUNG)
        return True

    def tables_on_gpu(self) -> GpuTables | None:
        """Those of its last step, unless an edit or a cut has outdated them."""
        return self._tables if self._tables and self._tables.data is self.solver_data else None

    def _tables_on(self, gpu: Device, tick: Tick) -> GpuTables:
        _, substeps, h = rounds_of(tick, self.solver_data.substeps)
        return self.tables_on_gpu() or GpuTables(gpu, self.solver_data, h, substeps)

    def _net_force(self) -> NetForce:
        """Unlike `forces`, it has nothing for each node, so a tool may change it in every step."""
        matter = Matter(1.0, self.model.radius, self.settings.charge)
        return self.shared.fields.net_force_with(
            self.name, matter, self.own_forces, self.model.breadth, self.settings.ferrous
        )

    def _why_not_on_gpu(self) -> str:
        body, devices = self.settings, self.shared.devices
        if (reason := devices.why_not(body.node_count, _LEAST_NODES)) or not devices.gpu:
            return reason
        net = self._net_force()
        obstacles = {
            f"the solver {body.chosen_solver} needs float64": body.chosen_solver != "xpbd",
            "it collides with itself": body.self_collision,
            "it can tear": body.tear is not None,
            "it is flammable": body.flammable,
            "it has `bending`, as a `material` does": self.model.structure.bending,
            "it has goals": body.all_goals(),
            "it has a seam": body.seams
            or any(
                seam.body == self.name for other in self._bodies() for seam in other.settings.seams
            ),
            "it feels a force between particles": net.has_mutual_field,
            "there is a gas, whose obstacles are found on the CPU": self.shared.gases.running
            or any(isinstance(force, GasDrag) for force in net.forces),
            "it may push a free collider": self.colliders.is_pushable,
            "it is too large for the driver's storage blocks": (
                body.node_count * _BLOCK_BYTES > devices.gpu.allocator.block_size
            ),
        }
        reason = next((reason for reason, applies in obstacles.items() if applies), "")
        return reason or why_not_on_gpu(net) or self._contact_reason() or self._gap_reason()

    def _contact_reason(self) -> str:
        others = (
            other.name
            for other in self._bodies()
            if other is not self and other.settings.enabled and other.settings.meets(self.name)
        )
        solids = self.shared.solid_groups
        for each in self.settings.attachments:
            if each.body in solids:
                return f'it is tied to "{each.body}"'
        pieces = (name for name, group in solids.items() if group.meets(self.name))
        for name in filter(self.settings.meets, (*others, *pieces, *self.shared.groups.emitted)):
            return f'it may touch "{name}"'
        return ""

    def _gap_reason(self) -> str:
        """There, only nodes meet colliders."""
        model, colliders = self.model, self.colliders
        if model.is_nearly_covered:
            return ""
        for (_, name, *_), shape in zip(colliders.owners, colliders.shapes, strict=True):
            if shape.features(model.gaps):
                least = model.structure.spacing / 2
                return f'"{name}" could come between its nodes, whose radius is under {least:.2g} m'
        return ""
