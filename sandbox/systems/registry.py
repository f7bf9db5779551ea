"""The one list of systems, and the names of theirs that `World` offers to scripts."""

from typing import Any

from sandbox.forces import FORCES
from sandbox.simulation.bodies import BODIES
from sandbox.simulation.collider_gauge import ColliderGauge
from sandbox.simulation.gauges import Gauge
from sandbox.simulation.stored import Storage
from sandbox.simulation.system import System
from sandbox.systems.bodies.actions import Cut, Settle
from sandbox.systems.bodies.gauge import SoftBodyGauge
from sandbox.systems.bodies.nodes import Nodes
from sandbox.systems.bodies.storage import NODE_STORAGE
from sandbox.systems.bodies.system import BodySystem
from sandbox.systems.emitters.actions import Burst
from sandbox.systems.emitters.gauge import EmitterGauge
from sandbox.systems.emitters.particles import Particles
from sandbox.systems.emitters.storage import PARTICLE_STORAGE
from sandbox.systems.emitters.system import EmitterSystem
from sandbox.systems.gases.gauge import GasGauge
from sandbox.systems.gases.handle import Air
from sandbox.systems.gases.storage import GAS_STORAGE
from sandbox.systems.gases.system import GasSystem
from sandbox.systems.media.system import MediumSystem
from sandbox.systems.mutual.hard_spheres import HardSphereSystem
from sandbox.systems.mutual.system import MutualSystem
from sandbox.systems.rigid.gauges import JointGauge, RigidGauge
from sandbox.systems.rigid.handles import JointStates, Pieces
from sandbox.systems.rigid.joints.kinds import JOINTS, Joint
from sandbox.systems.rigid.storage import JOINT_STORAGE, PIECE_STORAGE
from sandbox.systems.rigid.system import JointSystem, RigidSystem
from sandbox.systems.trees.gauge import TreesGauge
from sandbox.systems.trees.system import TreeSystem
from sandbox.systems.walkers.gauge import WalkersGauge
from sandbox.systems.walkers.storage import WALKER_STORAGE
from sandbox.systems.walkers.system import WalkerSystem

__all__ = [
    "BODIES",
    "FORCES",
    "JOINTS",
    "STORAGE",
    "SYSTEMS",
    "Air",
    "Burst",
    "Cut",
    "Joint",
    "JointStates",
    "Nodes",
    "Particles",
    "Pieces",
    "Settle",
    "gauge_for",
    "register",
]

SYSTEMS: list[type[System[Any]]] = []  # Within a phase, they go in this order.
# What a state file keeps. The actors of any other system start afresh.
STORAGE: dict[type[System[Any]], Storage] = {
    EmitterSystem: PARTICLE_STORAGE,
    BodySystem: NODE_STORAGE,
    RigidSystem: PIECE_STORAGE,
    JointSystem: JOINT_STORAGE,
    GasSystem: GAS_STORAGE,
    WalkerSystem: WALKER_STORAGE,
}
_KINDS_BY_SECTION = {"forces": FORCES, "bodies": BODIES}
GAUGES: list[type[Gauge[Any]]] = [
    *(EmitterGauge, SoftBodyGauge, RigidGauge, JointGauge),
    *(GasGauge, TreesGauge, WalkersGauge, ColliderGauge),
]


def gauge_for(settings: object) -> type[Gauge[Any]]:
    """What measures read an object with. A kind that has none has no quantities."""
    return next((each for each in GAUGES if isinstance(settings, each.kinds)), Gauge)


def register(system: type[System[Any]]) -> None:
    """Worlds that are made from now on have it, and scenes may use its kinds."""
    SYSTEMS.append(system)
    for kind in system.kinds if system.section in _KINDS_BY_SECTION else ():
        _KINDS_BY_SECTION[system.section].add(kind)


for _system in (
    EmitterSystem,
    BodySystem,
    RigidSystem,
    JointSystem,
    HardSphereSystem,
    MutualSystem,
    MediumSystem,
    GasSystem,
    TreeSystem,
    WalkerSystem,
):
    register(_system)
