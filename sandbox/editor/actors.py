"""The running bodies that the editor's tools work on."""

from collections.abc import Mapping

from sandbox.systems.bodies.networks.actor import NetworkBody
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.systems.bodies.system import BodySystem
from sandbox.world import World, runtime_of


def soft_bodies(world: World) -> Mapping[str, SoftBody]:
    return runtime_of(world).system(BodySystem).actors


def networks_of(world: World) -> Mapping[str, NetworkBody]:
    return {
        name: each for name, each in soft_bodies(world).items() if isinstance(each, NetworkBody)
    }
