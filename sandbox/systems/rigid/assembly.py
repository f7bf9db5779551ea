"""All the rigid bodies and joints of a world, which are stepped as one."""

from collections.abc import Mapping
from typing import Self

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths import quaternions
from sandbox.maths.bounds import FURTHEST
from sandbox.simulation.clock import Tick
from sandbox.simulation.colliders import RigidState
from sandbox.simulation.events import EventKind, joined
from sandbox.simulation.shared import Shared
from sandbox.simulation.solids import SolidStep
from sandbox.systems.rigid import hits
from sandbox.systems.rigid.actor import RigidBody
from sandbox.systems.rigid.joints.actor import JointActor
from sandbox.systems.rigid.layout import Layout
from sandbox.systems.rigid.step import Memory, RigidStep

_RESTING = 0.2  # m/s, up or down
_OVERFLOWED = (
    "Rigid bodies have stopped: their forces would fling them beyond all measure. Weaken them"
)


class Assembly:
    """The world's `FreeSolids`."""

    def __init__(self, shared: Shared) -> None:
        self._shared, self.memory = shared, Memory()
        self.bodies: Mapping[str, RigidBody] = {}
        self.joints: Mapping[str, JointActor] = {}
        self._layout: Layout | None = None
        self._step: RigidStep | None = None
        self._pushed: Array = np.zeros(0)  # What other solvers have given them in this step.

    @classmethod
    def of(cls, shared: Shared) -> Self:
        if not isinstance(shared.solids, cls):
            shared.solids = cls(shared)
        return shared.solids

    def invalidate(self) -> None:
        self._layout = None

    @property
    def layout(self) -> Layout:
        layout, colliders = self._layout, self._shared.colliders.select_scene()
        if not layout or layout.colliders is not colliders or layout.revision != colliders.revision:
            layout = self._layout = Layout(self.bodies, self.joints, colliders)
        return layout

    @property
    def groups(self) -> Mapping[str, RigidBody]:
        return self.layout.bodies if self.bodies else {}

    @property
    def substep_rate(self) -> float:
        return self.layout.asked_rate if self.bodies else 0.0

    def publish(self, tick: Tick) -> None:
        """Pieces become colliders only if there is something else to meet them."""
        self._tick, self._step = tick, None
        others = len(self._shared.groups.all) > len(self.bodies)
        self._is_published = others or bool(self._shared.gases.running)
        for actor in self.groups.values() if self._is_published else ():
            self._publish(actor, actor.solids, 0.0)

    def publish_again(self, step: SolidStep, time: float) -> None:
        if _has_overflowed(step.solids):  # This step will be dropped.
            return
        for actor in self.groups.values():
            own = step.solids[actor.rows.start : actor.rows.stop]
            self._publish(actor, own, time - self._tick.start)
        self._shared.colliders.end_publishing()

    def _publish(self, actor: RigidBody, solids: Array, late: float) -> None:
        """On the course that has them as `solids` are, `late` seconds into the step."""
        solids, rows = solids[actor.present], actor.rows
        position, orientation = solids["position"] + solids["move"], solids["orientation"]
        if late:
            back = quaternions.from_vector(solids["spin"] * -late)
            orientation = quaternions.product(back, orientation)
        state = RigidState(
            position - solids["velocity"] * late,
            solids["velocity"],
            quaternions.to_matrix(orientation),
            solids["spin"],
            solids["inverse_mass"],
            solids["inverse_inertia"],
            rows if actor.state.gone is None else [*np.array(rows)[actor.present]],
            self._support(actor)[actor.present],
        )
        self._shared.colliders.publish(("bodies", actor.name), actor.collider, state)

    def _support(self, actor: RigidBody) -> Array:
        """(n, 3): upward, for each piece that lies on something. One in a joint may swing away."""
        pieces, pull = actor.state.pieces, actor.state.pieces["pull"]
        up = -pull / (np.linalg.norm(pull, axis=1, keepdims=True) + 1e-300)
        is_level = abs(np.einsum("ij,ij->i", up, actor.solids["velocity"])) < _RESTING
        is_lying = pieces["is_held"] & is_level & ~self.layout.is_jointed[actor.rows]
        support: Array = up * is_lying[:, None]
        return support

    def step(self) -> RigidStep:
        layout = self.layout
        impulses = np.zeros((layout.free, 2, 3))
        if self._step:  # Another solver has had them for a step already.
            self._pushed = self._pushed + self._step.solids["pushed"][: layout.free]
        else:
            self._pushed = impulses.copy()
        for name, actor in layout.bodies.items() if self._is_published else ():
            rows = np.arange(actor.rows.start, actor.rows.stop)[actor.present]
            impulses[rows] = self._shared.colliders.impulses.on_each(("bodies", name), len(rows))
        self._step = RigidStep(
            layout, self.memory, self._tick, impulses + self._pushed, self._shared.scheduler
        )
        return self._step

    def complete_step(self) -> None:
        """Take it alone, unless another solver has taken them through it. Then keep its result."""
        if not (step := self._step):
            (step := self.step()).take_alone()
        layout, tick, (solids, pieces, _, _) = step.layout, self._tick, step.parts
        self._step = None
        if _has_overflowed(solids):
            self.memory = self.memory._replace(failure=_OVERFLOWED)
            return
        self.memory = step.memory._replace(failure="")
        for actor in layout.bodies.values():
            own, was = slice(actor.rows.start, actor.rows.stop), actor.state
            actor.state = was._replace(
                solids=solids[own],
                pieces=pieces[own],
                previous=was.solids,
                age=was.age + tick.length,
            )
        layout.colliders.collect_impulses(pieces["load"][layout.first_collider :])
        self._report("collision", joined(step.hits))
        if layout.joints:
            self._keep_joints(step)

    def _keep_joints(self, step: RigidStep) -> None:
        first, was_broken = 0, []
        for actor in step.layout.joints:
            was_broken.append(actor.state["is_broken"])
            actor.state, first = (
                step.joints[first : first + len(actor.state)],
                first + len(actor.state),
            )
        if (has_broken := step.joints["is_broken"] > np.concatenate(was_broken)).any():
            self._report(
                "tear", hits.of_breaks(step.solids, step.joints[has_broken], self._tick.length)
            )

    def _report(self, kind: EventKind, events: Array) -> None:
        if len(events):
            bodies = self.layout.bodies
            rows, colors = zip(*((a.rows, a.packed_colors) for a in bodies.values()), strict=True)
            sources = {name: number for number, name in enumerate(bodies)}
            batch = hits.PieceEvents(events, rows, colors, self._tick.start)
            self._shared.events.report(kind, sources, batch)


def _has_overflowed(solids: Array) -> bool:
    state = np.hstack([solids[name] for name in ("position", "velocity", "spin")])
    return not (np.isfinite(solids.view(float)).all() and (abs(state) < FURTHEST).all())
