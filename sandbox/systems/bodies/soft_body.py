"""One soft body at run time."""

import logging
from collections.abc import Callable, Set
from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.forces.force import Matter, Sample
from sandbox.forces.net_force import NetForce
from sandbox.geometry.mesh import pair_keys
from sandbox.maths.bounds import FURTHEST, clamped_array
from sandbox.schema.declarations import params
from sandbox.simulation.clock import Tick
from sandbox.simulation.collider_set import ColliderSet
from sandbox.simulation.colliders import Filter
from sandbox.simulation.energy import Energy
from sandbox.simulation.events import Recorded, blank_events, events_from
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import Actor
from sandbox.systems.bodies import attachments, tearing
from sandbox.systems.bodies.body import TRAIL_POINTS, Body
from sandbox.systems.bodies.constraints.air import Air, air_on
from sandbox.systems.bodies.hit_log import HitLog
from sandbox.systems.bodies.model import BodyModel
from sandbox.systems.bodies.solver_data import SolverData
from sandbox.systems.bodies.state import BodyState, HostNodes, NodeState
from sandbox.systems.bodies.surfaces import texture_problem
from sandbox.xpbd.node_buffer import INVERSE_MASS

FLUNG = "its forces have flung it beyond all measure. Weaken them"
OVERFLOWING = 1e18  # m, and m/s. A body that is further or faster than this is stopped.
_GRAB_TIME = 0.04  # s in which a grabbed node closes most of the way to the pointer.
_PLACEMENT = {"position", "rotation", "velocity"}
_REST_KEYS = {"rest_length", "length", "ties"}


class SoftBody(Actor[Body]):
    state: BodyState

    def __init__(self, name: str, settings: Body, shared: Shared) -> None:
        super().__init__(name, settings, shared)
        self._model: BodyModel | None = None
        self._solver_data: SolverData | None = None
        self.hits = HitLog()  # Empty between steps.
        self._forces_revision, self.own_forces = -1, settings.own_forces()
        self.restart()
        if self.message:
            logging.getLogger("sandbox").warning(self.message)

    def configure(self, settings: Body) -> None:
        """The nodes stay where they are, unless its `InitialState` changes or it had stopped."""
        before, self.settings, self._forces_revision = self.settings, settings, -1
        if not (changed := _changed_keys(before, settings)):
            return
        self.own_forces = settings.own_forces()
        is_live = changed <= settings.live_keys and before.has_tethers == settings.has_tethers
        self._update_model(settings, changed, is_live)
        may_differ = not changed.isdisjoint(_PLACEMENT | settings.structure_keys)
        # These alone may be another object's rename.
        is_retried = self.state.failure and not changed <= {
            "touches",
            "seams",
            "attachments",
            "children",
        }
        if is_retried or (may_differ and not self.state.initial.equals(self.model.initial)):
            self.restart()
        elif not is_live:
            rest_length = None if changed & _REST_KEYS else self.state.rest_length
            time_offsets = self._time_offsets_after(before)
            self.state = replace(
                self.state,
                tension=None,
                stored=None,
                time_offsets=time_offsets,
                rest_length=rest_length,
            )

    def travel_to(self, settings: Body) -> Array | None:
        """Its pins travel, and the offset is (3, n).

        It is built anew instead if it has no pins, has not begun, or differs in more than them.
        """
        old, state, changed = self.model, self.state, _changed_keys(self.settings, settings)
        if not (state.age and self.is_running and old.pinned.any()):
            return None
        is_whole = changed <= _PLACEMENT
        new = BodyModel(settings, old.built if is_whole else None)
        if not np.array_equal(old.pinned, new.pinned):
            return None
        offset: Array = old.initial.position - new.initial.position
        moves_free_nodes = offset[:, ~new.pinned].any()
        if not is_whole and moves_free_nodes and not settings.moves_by_pins(changed, new.pinned):
            return None
        rest_length = state.rest_length if is_whole else self.solver_data.whole.springs.rest_length
        self._model, self.state = new, replace(state, initial=new.initial, rest_length=rest_length)
        return offset

    @property
    def can_travel(self) -> bool:
        return self.state.age > 0

    def restart(self) -> None:
        model, time = self.model, max(self.shared.clock.time, 0.0)
        position, velocity = model.placed(time).copy(), model.initial.velocity.copy()
        model.drive(position, velocity, time)
        self.state = BodyState(model.initial, HostNodes(position, velocity, position))

    def save(self) -> BodyState:
        return self.state

    def restore(self, state: BodyState) -> None:
        self.state = state

    def let_go(self) -> None:
        self.state = replace(self.state, grab=None)

    @property
    def nbytes(self) -> int:
        return self.state.nbytes

    @property
    def is_running(self) -> bool:
        return self.settings.enabled and not self.state.failure

    @property
    def model(self) -> BodyModel:
        self._model = self._model or BodyModel(self.settings)
        return self._model

    @property
    def solver_data(self) -> SolverData:
        data, inputs = self._solver_data, (self.model, self.state, 1 / self.shared.clock.rate)
        if not (data and data.suits(*inputs)):
            data = self._solver_data = SolverData(*inputs)
        return data

    @property
    def forces(self) -> NetForce:
        fields, body = self.shared.fields, self.settings
        if self._forces_revision != fields.revision:
            matter = Matter(self.model.structure.mass, self.model.radius, np.array(body.charge))
            self._forces = fields.net_force_with(
                self.name, matter, self.own_forces, self.model.breadth, body.ferrous
            )
            self._forces_revision = fields.revision
        return self._forces

    @property
    def has_steady_forces(self) -> bool:
        """Whether `forces.uniform` is all that it feels, wherever it is and however it moves."""
        forces = self.forces
        if forces.varying or forces.has_mutual_field:
            return False
        nowhere = np.zeros((3, 0))
        return forces.wind(self.sample(nowhere, nowhere, 0.0, (0.0, 0.0), 0.0)) is None

    @property
    def colliders(self) -> ColliderSet:
        return self.shared.colliders.select(self.name, Filter.ALL_AS_SOLID)

    @property
    def may_meet_features(self) -> bool:
        """Whether its faces and edges have to meet colliders, as its nodes leave gaps."""
        model = self.model
        if not self.colliders or (model.is_nearly_covered and self.solver_data.buffer.is_tiled):
            return False
        return model.gaps.radius > model.clearance

    @property
    def inverse_mass(self) -> Array:
        """(n,), 1/kg. It is 0 for nodes that are pinned or grabbed."""
        if self.state.grab is None:
            return self.solver_data.inverse_mass
        inverse_mass = self.solver_data.inverse_mass.copy()
        inverse_mass[self.state.grab.node] = 0
        return inverse_mass

    def attach(self, tick: Tick) -> None:
        """As a step begins, fix any new attachments where their nodes then are."""
        state, wanted = self.state, self.settings.attachments
        if (wanted or state.anchors) and state.anchors.keys() != set(wanted):
            anchors = attachments.anchored(wanted, state, self.shared, tick)
            self.state = replace(state, anchors=anchors)

    def step_alone(self, tick: Tick) -> bool:
        """Take a step by a method of its own kind, if there is one, and say whether there is."""
        return False

    def hold(
        self, position: Array, velocity: Array, time: float, tick: Tick, start: Array | None = None
    ) -> None:
        """Put pinned and grabbed nodes, in place, where they are at a `time` within `tick`.

        `start` is where they were as it began, if not `state.position`. Of these (3, n) arrays,
        only their own columns are used.
        """
        start = self.state.position if start is None else start
        self.model.drive(position, velocity, time, self.state.time_offsets)
        if (owner := ("bodies", self.name)) in tick.sweeps:
            (before, now), speed = tick.swept(owner, (tick.start, time))
            pinned, still = self.model.pinned, ~self.model.moving
            position[:, still] = start[:, still] - before[:, still]
            position[:, pinned] += now[:, pinned]
            velocity[:, pinned] += speed[:, pinned]
        if self.state.anchors:
            attachments.ride(self.state.anchors, position, velocity, self.shared, time, tick)
        if grab := self.state.grab:
            way = np.subtract(grab.target, start[:, grab.node])
            way *= np.exp((tick.start - time) / _GRAB_TIME)
            position[:, grab.node] = np.subtract(grab.target, way)
            velocity[:, grab.node] = way / _GRAB_TIME

    def sample(
        self, position: Array, velocity: Array, time: float, during: tuple[float, float], age: float
    ) -> Sample:
        return Sample(
            time, during, position, velocity, np.full(position.shape[1], age), self.forces.matter
        )

    def field(self, sample: Sample) -> Array:
        """(4, n), from the scene's forces."""
        return self.forces.complete(self.forces.uniform.copy(), sample)

    def air(self, sample: Sample) -> Air | None:
        """The wind on its faces, if it has any and there is air."""
        body, data = self.settings, self.solver_data
        feels_air = len(data.structure.faces) and (body.air_drag or body.air_lift)
        if not feels_air or (wind := self.forces.wind(sample)) is None:
            return None
        return air_on(
            data.buffer, data.structure, sample.position, wind, body.air_drag, body.air_lift
        )

    def finish(
        self,
        tick: Tick,
        position: Array,
        velocity: Array,
        tension: Callable[[], Array] | None,
        stored: float | None = None,
    ) -> None:
        """Take the outcome of a step on the CPU."""
        self.take_step(tick, HostNodes(position, velocity, self.state.position), tension, stored)

    def take_step(
        self,
        tick: Tick,
        nodes: NodeState,
        tension: Callable[[], Array] | None,
        stored: float | None = None,
    ) -> None:
        state, body = self.state, self.settings
        trail = state.trail if body.trail else ()
        if body.trail:
            interval = body.trail.seconds / (TRAIL_POINTS - 1)
            if not trail or tick.start - trail[0][0] >= interval * (1 - 1e-9):
                trail = ((tick.start, state.position), *trail[: TRAIL_POINTS - 1])
        self.state = replace(
            state,
            nodes=nodes,
            age=state.age + tick.length,
            tension=tension,
            stored=stored,
            trail=trail,
        )
        if body.tear is not None:
            self.cut(
                tearing.overstrained(
                    self.solver_data.structure.springs, nodes.position, tension, body.tear
                )
            )

    def cut(self, keys: Array) -> None:
        """Break springs by their `pair_keys`."""
        if len(keys):
            self._report_tears(keys)
            self.state = replace(
                self.state, torn=np.union1d(self.state.torn, keys), tension=None, stored=None
            )

    def report_hits(self, tick: Tick) -> None:
        if (hits := self.hits.take_hardest()) is not None and self.is_running:
            events = events_from(hits, hits["first"], self.state.velocity[:, hits["first"]])
            self.shared.events.report("collision", self.name, Recorded(events, tick.start))

    def fail(self, cause: str) -> None:
        self.state = replace(self.state.standing(self.state.velocity), failure=cause)
        logging.getLogger("sandbox").warning(self.message)

    @property
    def message(self) -> str:
        if self.state.failure:
            return f'The body "{self.name}" has stopped: {self.state.failure}'
        if not self.settings.enabled:
            return ""
        if problem := texture_problem(self.model):
            return f'The body "{self.name}" is drawn without a texture: {problem}'
        is_bent_by_xpbd = self.model.structure.bending and self.settings.chosen_solver == "xpbd"
        if is_bent_by_xpbd and (rate := self.solver_data.missing_rate):
            is_allowed = rate <= params(Body)["substep_rate"].limits[1]
            advice = "Give it " + f"a substep_rate of {rate}, or " * is_allowed + "fewer nodes"
            return f'The body "{self.name}" bends more easily than it should. {advice}.'
        return ""

    def tension(self) -> Array:
        """(m,), N."""
        springs, measured = (
            self.solver_data.structure.springs,
            self.state.tension and self.state.tension(),
        )
        if isinstance(measured, np.ndarray) and len(measured) == len(springs.ends):
            return measured
        a, b = self.state.position.T[springs.ends.T]
        tension: Array = springs.stiffness * (np.linalg.norm(b - a, axis=1) - springs.rest_length)
        if self.solver_data.structure.has_slack_braces:
            tension[springs.is_brace] = tension[springs.is_brace].clip(0)
        return -tension if self.settings.is_turned_over else tension

    def energy(self) -> Energy:
        time = self.shared.clock.time
        state, solver_data = self.state, self.solver_data
        stored = np.sum(
            self.tension() ** 2 / np.maximum(2 * solver_data.structure.springs.stiffness, 1e-300)
        )
        stored += self._constraint_energy() if state.stored is None else state.stored
        sample = self.sample(state.position, state.velocity, time, (time, time), state.age)
        kinetic = (state.velocity**2).sum(axis=0) @ solver_data.structure.mass / 2
        return Energy(float(kinetic), float(stored + self.forces.potential(sample)))

    def _constraint_energy(self) -> float:
        """J in its bending, gas, cells and goals, from where the nodes are."""
        solver_data = self.solver_data
        solver_data.buffer.nodes[:INVERSE_MASS, solver_data.buffer.slot] = self.state.position
        return sum(constraint(0.0) for constraint in solver_data.constraints)

    def _report_tears(self, keys: Array) -> None:
        ends = self.solver_data.structure.springs.ends
        ends = ends[np.isin(pair_keys(ends), keys)]
        tears = blank_events(len(ends))
        for name in ("position", "velocity"):
            middles = getattr(self.state, name).T[ends].mean(axis=1)
            tears[name] = clamped_array(middles, FURTHEST)
        self.shared.events.report("tear", self.name, Recorded(tears, self.shared.clock.time))

    def _update_model(self, settings: Body, changed: Set[str], is_live: bool) -> None:
        model = self._model
        if model and is_live:
            model.body = settings
        elif model and model.body is not settings:
            self._model = BodyModel(settings, model.built) if changed <= _PLACEMENT else None

    def _time_offsets_after(self, before: Body) -> tuple[float, ...]:
        """A motor whose period has changed goes on from the same angle."""
        time_offsets, time = [], self.shared.clock.time
        so_far = chain(self.state.time_offsets, repeat(0.0))
        for old, new, time_offset in zip(
            before.motions(), self.settings.motions(), so_far, strict=False
        ):
            periods = [getattr(motion, "period", 0) for motion in (old, new)]
            is_retimed = all(periods) and periods[0] != periods[1] and self.state.age
            time_offsets.append(
                (time + time_offset) * periods[1] / periods[0] - time if is_retimed else time_offset
            )
        return tuple(time_offsets)


def _changed_keys(before: Body, after: Body) -> set[str]:
    pairs = ((key, getattr(before, key), getattr(after, key)) for key in params(type(after)))
    return {key for key, old, new in pairs if old is not new and old != new}
