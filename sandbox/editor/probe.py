"""Measuring a world: one particle and the forces on it, and the fields around."""

from typing import NamedTuple

import numpy as np

from sandbox.appearance.items import Geometry, Points
from sandbox.compute.arrays import Array
from sandbox.editor.actors import soft_bodies
from sandbox.editor.pointer import Pick
from sandbox.forces.force import RATE, Force, Matter, Mutual, Sample
from sandbox.forces.net_force import NetForce
from sandbox.world import World, instant_of, runtime_of

_MOST_VECTORS = 1500


class Reading(NamedTuple):
    position: Array  # (3,), m
    velocity: Array  # (3,), m/s
    forces: dict[str, Array]  # (3,), N, by name


def reading(world: World, pick: Pick) -> Reading | None:
    """None once the particle is gone."""
    number, inner = pick.number, {}
    if (body := soft_bodies(world).get(pick.name)) and number < body.settings.node_count:
        state, structure = body.state, body.solver_data.structure
        position, velocity, age = state.position[:, number], state.velocity[:, number], state.age
        charge = np.broadcast_to(body.settings.charge, structure.mass.shape)[number]
        matter = Matter(structure.mass[number], body.model.radius, charge)
        if (joined := (structure.springs.ends == number).any(axis=1)).any():
            lines = state.position.T[structure.springs.ends[joined].sum(axis=1) - number] - position
            inner["springs"] = (
                body.tension()[joined] / (np.linalg.norm(lines, axis=1) + 1e-30) @ lines
            )
    elif (particles := world.emitters.get(pick.name)) and number in (ids := particles.id):
        number, emitter = int((ids == number).argmax()), world.scene.emitters[pick.name]
        position, velocity, age = (
            values[number].astype(float)
            for values in (particles.position, particles.velocity, particles.age)
        )
        matter = Matter(emitter.mass, emitter.radius, emitter.charge)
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
    for source in runtime_of(world).shared.fields.sources:
        outer |= {k: each[:, number] for k, each in source.forces_on(pick.name, world.time).items()}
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
    items = instant_of(world).items
    nodes = [item for each in items.values() for item in each if isinstance(item, Geometry)]
    emitted = (items[name] for name in world.scene.emitters)
    pools = [
        p.buffers for each in emitted for p in each if isinstance(p, Points) and p.field is None
    ]
    total = sum(pool.count for pool in pools) + sum(len(each.position) for each in nodes)
    stride = 1 << (total // _MOST_VECTORS).bit_length()
    parts: list[Array] = [np.zeros((0, 6))]
    for pool in pools:
        shown = pool["id"][0] % stride == 0
        parts.append(np.vstack([pool["position"][:, shown], pool["velocity"][:, shown]]).T)
    for each in nodes:
        parts.append(np.hstack(np.broadcast_arrays(each.position, each.velocity))[:: stride | 1])
    states = np.vstack(parts)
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
    felt = (force.among(world.scene.forces) for force in forces if force.acts_on(name))
    net = NetForce({str(number): force for number, force in enumerate(felt)}, matter, (), [])
    time = world.time
    during = (time, time + 1 / world.scene.simulation.step_rate)
    sample = Sample(
        time, during, position.T.copy(), velocity.T.copy(), np.full(len(position), age), matter
    )
    total = net.complete(net.uniform.repeat(len(position), axis=1), sample)
    acceleration: Array = (total[:RATE] - total[RATE] * sample.velocity).T
    return acceleration
