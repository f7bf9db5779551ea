"""The forces and winds at every place: the scene's, the tools', and those that systems work out."""

from collections.abc import Iterable, Mapping
from typing import Protocol
from weakref import WeakValueDictionary

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.forces.attractor import Attractor
from sandbox.forces.blast import MOST_AT_ONCE, Blast
from sandbox.forces.force import Force, Matter, Mutual
from sandbox.forces.gas_drag import GasDrag, WindSource
from sandbox.forces.net_force import NetForce
from sandbox.forces.wind import Windy
from sandbox.simulation.clock import Tick
from sandbox.simulation.events import Events, joined

_AIR = Matter(mass=1.0, radius=0.0, charge=0.0)


class FieldSource(Protocol):
    """A system whose field depends on the state of the world, as gravitation does."""

    def couples(self, name: str) -> bool:
        """Whether a body is pulled by others, and so should be integrated along with them."""

    def why_not_on_gpu(self, name: str, count: int) -> str:
        """Why it could not serve a group there, which has at least `count` particles."""

    def accelerations(self, places: Mapping[str, Array], time: float) -> dict[str, Array]:
        """In m/s², (3, n), for each of the groups at `places`, (3, n), that feels any."""

    def forces_on(self, name: str, time: float) -> dict[str, Array]:
        """In N, (3, n), by the force's name. It is for display, between steps."""


class Fields:
    def __init__(self) -> None:
        self.revision = 0  # Rises when net forces have to be asked for again.
        self.sources: list[FieldSource] = []
        self.tool_forces: tuple[Force, ...] = ()
        # A user's force may raise. The step goes on without it, so that the world is left whole.
        self.failures: list[SandboxError] = []
        self._declared: Mapping[str, Force] = {}
        # Blasts that are `on` an emitter wait, and no one feels them but as copies for a step.
        self._waiting: dict[str, Blast] = {}
        self._set_off: dict[str, Force] = {}
        self._standing: dict[str, Force] = {}  # All the others.
        # An effect's emitters feel its forces, and not the scene's.
        self.of_effects: dict[str, Mapping[str, Force]] = {}
        self._winds: Mapping[str, WindSource] = {}
        self._resolved: dict[str, Force] = {}
        self._resolved_at = 0
        self._shared = WeakValueDictionary[object, NetForce]()

    def configure(self, forces: Mapping[str, Force]) -> None:
        """Take the scene's. The work is left until they are next used."""
        self._declared, self.revision = forces, self.revision + 1
        self._waiting = {k: f for k, f in forces.items() if isinstance(f, Blast) and f.on}
        self._standing = {k: f for k, f in forces.items() if k not in self._waiting}
        self.failures.clear()

    def set_off_blasts(self, events: Events, tick: Tick) -> None:
        """For this step, where particles died in the last. Snapshots hold those events."""
        blasts: dict[str, Force] = {}
        for name, blast in self._waiting.items():
            deaths = joined(each.events for each in events.read("death", blast.on or ""))
            for number, place in enumerate(deaths["position"][:MOST_AT_ONCE]):
                blasts[f"{name} at death {number}"] = blast.set_off(place, tick.start, tick.length)
        if blasts or self._set_off:
            self._set_off, self.revision = blasts, self.revision + 1

    def use_winds(self, gases: Mapping[str, WindSource]) -> None:
        """Those that a force's `wind_from` may name."""
        self._winds, self.revision = gases, self.revision + 1

    def use_tool(self, forces: tuple[Force, ...]) -> None:
        """These act on everything, in place of the tool's last ones."""
        if forces != self.tool_forces:
            self.tool_forces, self.revision = forces, self.revision + 1

    def net_force(
        self, name: str, matter: Matter, size: float = 0.0, is_ferrous: bool = False
    ) -> NetForce:
        """On an emitter, or on solids of a `size` in metres.

        Alike emitters get the same object, as long as their forces stay.
        """
        felt = self._felt_by(name, size, is_ferrous)
        identity = *map(id, felt.values()), *felt, id(self.tool_forces), matter
        if (net := self._shared.get(identity)) is None:
            net = self._shared[identity] = NetForce(felt, matter, self.tool_forces, self.failures)
        return net

    def net_force_with(
        self, name: str, matter: Matter, own: Iterable[Force], size: float, is_ferrous: bool
    ) -> NetForce:
        """On a body, whose nodes differ in mass, and which may bring forces of its own."""
        felt = self._felt_by(name, size, is_ferrous)
        felt |= {f"{force.type} in {name}": force for force in own}
        return NetForce(felt, matter, self.tool_forces, self.failures)

    def on_air(self, name: str) -> tuple[NetForce, NetForce]:
        """On a gas: the forces that are not radial, and those that are."""
        felt = {
            key: force
            for key, force in self._felt_by(name).items()
            if (force.stirs_gases or force.targets) and not isinstance(force, Mutual | GasDrag)
        }

        def net(is_radial: bool) -> NetForce:
            own = {key: force for key, force in felt.items() if force.is_radial == is_radial}
            tools = tuple(force for force in self.tool_forces if force.is_radial == is_radial)
            return NetForce(own, _AIR, tools, self.failures)

        return net(False), net(True)

    def couples(self, name: str) -> bool:
        return any(source.couples(name) for source in self.sources)

    def why_not_on_gpu(self, name: str, count: int) -> str:
        reasons = (source.why_not_on_gpu(name, count) for source in self.sources)
        return next(filter(None, reasons), "")

    def accelerations(self, places: Mapping[str, Array], time: float) -> dict[str, Array]:
        """The sum over all sources."""
        return summed(source.accelerations(places, time) for source in self.sources)

    def resolved(self, force: Force) -> Force:
        """One of the scene's, with the wind that it names."""
        if isinstance(force, Windy):
            leader = self._declared.get(force.wind_from or "")
            for name in (force.wind_from, leader.wind_from if isinstance(leader, Windy) else None):
                if name is not None and name in self._winds:
                    return GasDrag(force, self._winds[name], 0.0)
        return force.among(self._declared)

    def _felt_by(self, name: str, size: float = 0.0, is_ferrous: bool = False) -> dict[str, Force]:
        aimed = self.of_effects[name] if name in self.of_effects else self._aimed_at(name, size)
        return {
            key: force
            for key, force in aimed.items()
            if is_ferrous or not (isinstance(force, Attractor) and force.ferrous_only)
        }

    def _aimed_at(self, name: str, size: float) -> dict[str, Force]:
        if self._resolved_at != self.revision:
            before, self._resolved, self._resolved_at = self._resolved, {}, self.revision
            for key, declared in (self._standing | self._set_off).items():
                force = self.resolved(declared)
                self._resolved[key] = before[key] if before.get(key) == force else force
        return {
            key: GasDrag(force.declared, force.source, size)
            if size and isinstance(force, GasDrag)
            else force
            for key, force in self._resolved.items()
            if force.acts_on(name)
        }


def summed(parts: Iterable[Mapping[str, Array]]) -> dict[str, Array]:
    """Arrays added up by name."""
    total: dict[str, Array] = {}
    for part in parts:
        for name, values in part.items():
            total[name] = total[name] + values if name in total else values
    return total
