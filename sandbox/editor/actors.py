"""The running emitters and bodies that the editor's tools work on."""

from collections.abc import Mapping

from sandbox.systems.bodies.networks.actor import NetworkBody
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.systems.bodies.system import BodySystem
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.system import EmitterSystem
from sandbox.systems.rigid.actor import RigidBody
from sandbox.systems.rigid.system import RigidSystem
from sandbox.world import World, runtime_of


def emitters_of(world: World) -> Mapping[str, EmitterActor]:
    return runtime_of(world).system(EmitterSystem).actors


def emitters_in_effect(world: World, name: str) -> dict[str, EmitterActor]:
    actors = emitters_of(world)
    return {each: actors[each] for each in runtime_of(world).instances.prefabs[name].emitters}


def soft_bodies(world: World) -> Mapping[str, SoftBody]:
    return runtime_of(world).system(BodySystem).actors


def rigid_bodies(world: World) -> Mapping[str, RigidBody]:
    return runtime_of(world).system(RigidSystem).actors


def networks_of(world: World) -> Mapping[str, NetworkBody]:
    return {
        name: each for name, each in soft_bodies(world).items() if isinstance(each, NetworkBody)
    }
