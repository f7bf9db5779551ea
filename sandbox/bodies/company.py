"""All of a world's bodies, and the order of their step."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sandbox.bodies import xpbd
from sandbox.bodies.body import Body
from sandbox.bodies.contacts.swarms import Swarm
from sandbox.bodies.coupling import Coupling
from sandbox.bodies.encounters import Encounters
from sandbox.bodies.explicit import PhaseSpace
from sandbox.bodies.kinds.network import Network
from sandbox.bodies.networks.relaxation import relax
from sandbox.bodies.spring_system import SpringSystem
from sandbox.colliders.collider import Collider
from sandbox.core.clock import Tick
from sandbox.forces.force import Force

_LOST = 1e18  # m, and m/s. A body that is further or faster than this would soon overflow.
_WILD = 1e3  # m/s. A body whose explicit solver drives it faster is left out of all contact.


class Company:
    def __init__(self) -> None:
        self.systems: dict[str, SpringSystem] = {}

    def configure(
        self,
        bodies: Mapping[str, Body],
        forces: Iterable[Force],
        colliders: Mapping[str, Collider],
        tick: Tick,
    ) -> None:
        self.systems = {name: self.systems.get(name) or SpringSystem() for name in bodies}
        for name, body in bodies.items():
            self.systems[name].configure(name, body, forces, colliders, tick)

    def after_edit(self, before: Mapping[str, Body], is_retimed: bool, time: float) -> None:
        """A body that had stopped starts again, if it or the step rate was changed."""
        for name, system in self.systems.items():
            is_changed = system.body != before.get(name, system.body)
            if system.state.failure and (is_changed or is_retimed):
                system.start_again(time)
            elif is_changed:
                system.after_edit(before[name], time)

    def step(self, tick: Tick, swarms: Sequence[Swarm], coupling: Coupling, done: set[str]) -> None:
        """Explicit solvers go first. Then XPBD, with all contact. Then particles bounce.

        Those that are `done` have been stepped already, and met each other, as grains or fluid.
        """
        running = [system for system in self.systems.values() if system.is_running]
        encounters = Encounters([s for s in running if _is_calm(s)], swarms, tick, done)
        movers, teams = {}, defaultdict[object, list[SpringSystem]](list)
        for system in running:
            solver, name = system.body.chosen_solver, system.name
            if name in done:
                continue
            if isinstance(system.body, Network):
                relax(system, tick, coupling)
            elif solver == "xpbd" or system in encounters.touching:
                # Stopping nodes after an explicit step would wind their springs up for nothing.
                movers[system] = xpbd.Mover(system, tick, coupling)
            else:
                team = (solver, system.body.substeps) if coupling.links(name) else name
                teams[team].append(system)
        for members in teams.values():
            PhaseSpace(members, tick, coupling).step()
        calm = [s for s in running if s in movers or (s.is_running and _is_calm(s))]
        together = encounters.step({system: movers.get(system) for system in calm})
        for system, mover in movers.items():
            if system not in together:
                xpbd.step([mover], (), tick, system.rig.substeps)
            if abs(mover.position).max() < _LOST > abs(mover.velocity).max():
                system.finish(tick, mover.position, mover.velocity, mover.tension())
            else:
                system.fail("its forces have flung it beyond all measure. Weaken them")
        for system in calm:
            if system.is_running:
                encounters.deflect_particles(system)


def _is_calm(system: SpringSystem) -> bool:
    return system.body.chosen_solver == "xpbd" or bool(abs(system.state.velocity).max() < _WILD)
