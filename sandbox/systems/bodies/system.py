"""All of a world's bodies, and the order of their step."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sandbox.colliders.collider import Collider
from sandbox.forces.force import Force
from sandbox.simulation.clock import Tick
from sandbox.systems.bodies import substeps
from sandbox.systems.bodies.body import Body
from sandbox.systems.bodies.contact_groups import ContactGroups
from sandbox.systems.bodies.contacts.swarms import Swarm
from sandbox.systems.bodies.coupling import Coupling
from sandbox.systems.bodies.explicit import PhaseSpace
from sandbox.systems.bodies.kinds.network import Network
from sandbox.systems.bodies.networks.relaxation import relax
from sandbox.systems.bodies.soft_body import SoftBody

_LOST = 1e18  # m, and m/s. A body that is further or faster than this would soon overflow.
_WILD = 1e3  # m/s. A body whose explicit solver drives it faster is left out of all contact.


class BodySystem:
    def __init__(self) -> None:
        self.systems: dict[str, SoftBody] = {}

    def configure(
        self,
        bodies: Mapping[str, Body],
        forces: Iterable[Force],
        colliders: Mapping[str, Collider],
        tick: Tick,
    ) -> None:
        self.systems = {name: self.systems.get(name) or SoftBody() for name in bodies}
        for name, body in bodies.items():
            self.systems[name].configure(name, body, forces, colliders, tick)

    def after_edit(self, before: Mapping[str, Body], is_retimed: bool, time: float) -> None:
        """A body that had stopped starts again, if it or the step rate was changed."""
        for name, actor in self.systems.items():
            is_changed = actor.body != before.get(name, actor.body)
            if actor.state.failure and (is_changed or is_retimed):
                actor.start_again(time)
            elif is_changed:
                actor.after_edit(before[name], time)

    def step(self, tick: Tick, swarms: Sequence[Swarm], coupling: Coupling, done: set[str]) -> None:
        """Explicit solvers go first. Then XPBD, with all contact. Then particles bounce.

        Those that are `done` have been stepped already, and met each other, as grains or fluid.
        """
        running = [actor for actor in self.systems.values() if actor.is_running]
        encounters = ContactGroups([s for s in running if _is_calm(s)], swarms, tick, done)
        movers, teams = {}, defaultdict[object, list[SoftBody]](list)
        for actor in running:
            solver, name = actor.body.chosen_solver, actor.name
            if name in done:
                continue
            if isinstance(actor.body, Network):
                relax(actor, tick, coupling)
            elif solver == "xpbd" or actor in encounters.touching:
                # Stopping nodes after an explicit step would wind their springs up for nothing.
                movers[actor] = substeps.Mover(actor, tick, coupling)
            else:
                team = (solver, actor.body.substeps) if coupling.links(name) else name
                teams[team].append(actor)
        for members in teams.values():
            PhaseSpace(members, tick, coupling).step()
        calm = [s for s in running if s in movers or (s.is_running and _is_calm(s))]
        together = encounters.step({actor: movers.get(actor) for actor in calm})
        for actor, mover in movers.items():
            if actor not in together:
                substeps.step([mover], (), tick, actor.solver_data.substeps)
            if abs(mover.position).max() < _LOST > abs(mover.velocity).max():
                actor.finish(tick, mover.position, mover.velocity, mover.tension())
            else:
                actor.fail("its forces have flung it beyond all measure. Weaken them")
        for actor in calm:
            if actor.is_running:
                encounters.deflect_particles(actor)


def _is_calm(actor: SoftBody) -> bool:
    return actor.body.chosen_solver == "xpbd" or bool(abs(actor.state.velocity).max() < _WILD)
