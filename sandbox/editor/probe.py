"""Measuring a world: one particle and the forces on it, and the fields around."""

from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.editor.pointer import Pick
from sandbox.forces.force import RATE, Force, Matter, Mutual, Sample
from sandbox.forces.net_force import NetForce
from sandbox.world import World, instant_of

_MOST_VECTORS = 1500


class Reading(NamedTuple):
    position: Array  # (3,), m
    velocity: Array  # (3,), m/s
    forces: dict[str, Array]  # (3,), N, by name


def reading(world: World, pick: Pick) -> Reading | None:
    """None once the particle is gone."""
    instant, number, inner = instant_of(world), pick.number, {}
    if (body := instant.bodies.get(pick.name)) and number < body.body.node_count:
        state, structure = body.state, body.solver_data.structure
        position, velocity, age = state.position[:, number], state.velocity[:, number], state.age
        charge = np.broadcast_to(body.body.charge, structure.mass.shape)[number]
        matter = Matter(structure.mass[number], body.model.radius, charge)
        if (joined := (structure.springs.ends == number).any(axis=1)).any():
            lines = state.position.T[structure.springs.ends[joined].sum(axis=1) - number] - position
            inner["springs"] = (
                body.tension()[joined] / (np.linalg.norm(lines, axis=1) + 1e-30) @ lines
            )
    elif system := instant.systems.get(pick.name):
        pool = system.state.pool
        if not len(found := np.flatnonzero(pool["id"][0].view(np.uint32) == number % 2**32)):
            return None
        position, velocity, (age,) = (
            pool[name][:, found[0]].astype(float) for name in ("position", "velocity", "age")
        )
        matter, number = system.mover.matter, int(found[0])
    else:
        return None
    outer = {
        name: _acceleration(world, [force], pick.name, matter, position[None], velocity[None], age)[
            0
        ]
        * matter.mass
        for name, force in world.scene.forces.items()
        if force.acts_on(pick.name) and not isinstance(force, Mutual)
    }
    outer |= {
        key: each[:, number]
        for key, each in instant.interplay.forces_on(pick.name, world.time).items()
    }
    return Reading(position, velocity, outer | inner)


def field(world: World, points: Array, section: str, name: str) -> Array:
    """Accelerations, (n, 3), at rest: from the force that is named, or on the thing that is."""
    scene = world.scene
    forces = [scene.forces[name]] if section == "forces" else list(scene.forces.values())
    names = [*scene.emitters, *scene.bodies, ""]
    if section not in ("emitters", "bodies"):
        name = max(names, key=lambda each: sum(force.acts_on(each) for force in forces))
    emitter = scene.emitters.get(name)
    matter = (
        Matter(emitter.mass, emitter.radius, emitter.charge) if emitter else Matter(1.0, 0.0, 0.0)
    )
    return _acceleration(world, forces, name, matter, points, np.zeros_like(points), 0.0)


def motion(world: World) -> tuple[Array, Array]:
    """Positions and velocities, each (n, 3), of the same few from frame to frame."""
    instant = instant_of(world)
    pools = [system.state.pool for system in instant.systems.values() if not system.mover.rooted]
    total = sum(pool.count for pool in pools) + sum(
        b.body.node_count for b in instant.bodies.values()
    )
    stride = 1 << (total // _MOST_VECTORS).bit_length()
    parts: list[Array] = [np.zeros((6, 0))]
    parts += [
        pool.table[:6, np.flatnonzero(pool["id"][0].view(np.uint32) % stride == 0)]
        for pool in pools
    ]
    parts += [
        np.vstack([b.state.position, b.state.velocity])[:, :: stride | 1]
        for b in instant.bodies.values()
    ]
    states = np.hstack(parts).T
    return states[:, :3], states[:, 3:]


def _acceleration(
    world: World,
    forces: list[Force],
    name: str,
    matter: Matter,
    position: Array,
    velocity: Array,
    age: float,
) -> Array:
    net = NetForce([force.among(world.scene.forces) for force in forces], name, matter)
    time = world.time
    during = (time, time + 1 / world.scene.simulation.step_rate)
    sample = Sample(
        time, during, position.T.copy(), velocity.T.copy(), np.full(len(position), age), matter
    )
    total = net.complete(net.uniform.repeat(len(position), axis=1), sample)
    acceleration: Array = (total[:RATE] - total[RATE] * sample.velocity).T
    return acceleration
