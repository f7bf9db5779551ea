"""Measuring a world: a particle and the forces on it, the air at a point, and the fields."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sandbox.appearance.items import Geometry
from sandbox.compute.arrays import Array
from sandbox.compute.buffers import Buffers
from sandbox.compute.gpu.buffers import GpuBuffers
from sandbox.compute.gpu.glsl.program import COUNT
from sandbox.editor import inner_forces
from sandbox.editor.actors import emitters_in_effect, emitters_of, rigid_bodies, soft_bodies
from sandbox.editor.gas_picking import plane_of
from sandbox.editor.late_reads import LateReads
from sandbox.editor.particle_samples import ALL_BITS, by_id
from sandbox.editor.pointer import Pick
from sandbox.forces.electric import Electric
from sandbox.forces.force import RATE, Force, Matter, Mutual, Sample
from sandbox.forces.net_force import NetForce
from sandbox.scene.gas_grids import coarsened
from sandbox.schema.objects import MOVING
from sandbox.systems.emitters.emitter import Emitter
from sandbox.world import World, instant_of, runtime_of

_MOST_VECTORS = 1500
_VECTORS_IN_GAS = 400


class Reading(NamedTuple):
    position: Array  # (3,), m
    velocity: Array  # (3,), m/s
    forces: dict[str, Array]  # (3,), N, by name
    air: dict[str, tuple[float, str]]  # In a gas: each quantity's value and unit
    mass: float = 0.0  # kg

    @property
    def net(self) -> Array:
        """(3,), N."""
        return sum(self.forces.values(), np.zeros(3))


def particle_count(world: World, reads: LateReads) -> int:
    pools = [actor.storage for actor in emitters_of(world).values()]
    on_cpu = sum(pool.count for pool in pools if isinstance(pool, Buffers))
    if not (on_gpu := [pool for pool in pools if isinstance(pool, GpuBuffers)]):
        return on_cpu
    totals = reads.latest("counts", on_gpu[0].device, lambda: [p.counts.total for p in on_gpu])
    if totals is None:
        return on_cpu + sum(pool.estimate for pool in on_gpu)
    return on_cpu + sum(int(total[COUNT]) for total in totals)


def reading(world: World, pick: Pick, reads: LateReads) -> Reading | None:
    """None once the particle is gone."""
    if pick.name in world.scene.gases:
        return _air_reading(world, pick)
    number, inner = pick.number, {}
    if (body := soft_bodies(world).get(pick.name)) and number < body.settings.node_count:
        state, structure = body.state, body.solver_data.structure
        position, velocity, age = state.position[:, number], state.velocity[:, number], state.age
        charge = np.broadcast_to(body.settings.charge, structure.mass.shape)[number]
        matter = Matter(structure.mass[number], body.model.radius, charge)
        inner = inner_forces.on_node(body, number)
    elif (rigid := rigid_bodies(world).get(pick.name)) and number < len(rigid.solids):
        if not rigid.settings.enabled:
            return None
        position, velocity = (
            np.array(rigid.solids[key][number]) for key in ("position", "velocity")
        )
        age, matter = rigid.state.age, rigid.forces.matter
        inner = inner_forces.on_piece(rigid, number)
    elif (actor := emitters_of(world).get(pick.name)) and len(
        found := by_id(reads, pick.name, actor.storage, ALL_BITS, number, 1)
    ):
        number = int(found["index"][0])
        position, velocity, age = (
            found[column][0].astype(float) for column in ("position", "velocity", "age")
        )
        matter = _matter_of(actor.settings)
    else:
        return None
    particle = position[None], velocity[None], age, pick.number
    outer = {
        name: _acceleration(world, [force], matter, *particle)[0] * matter.mass
        for name, force in _felt_by(world, pick.name).items()
        if not isinstance(force, Mutual)
    }
    for source in runtime_of(world).shared.fields.sources:
        forces = source.forces_on(pick.name, world.time).items()
        outer |= {name: each[:, number] for name, each in forces if number < each.shape[1]}
    return Reading(position, velocity, outer | inner, {}, float(matter.mass))


def field(world: World, points: Array, section: str, name: str) -> Array:
    """Accelerations, (n, 3), at rest: from the force that is named, or on the thing that is."""
    scene, at_rest = instant_of(world).scene, (points, np.zeros_like(points), 0.0, 0)
    if section == "effects":
        actors = emitters_in_effect(world, name)
        name = max(actors, key=lambda each: len(_felt_by(world, each)))
        felt = [*_felt_by(world, name).values()]
        return _acceleration(world, felt, _matter_of(actors[name].settings), *at_rest)
    forces = [scene.forces[name]] if section == "forces" else list(scene.forces.values())
    if section == "gases":  # Air does not feel them all: gravity, for one.
        forces = [f for net in runtime_of(world).shared.fields.on_air(name) for f in net.forces]
    names = [*scene.emitters, *scene.bodies, *scene.gases, ""]
    if section not in MOVING:
        name = max(names, key=lambda each: _count_felt(forces, each, _matter_in(world, each)))
    matter = _matter_in(world, name)
    resolved = runtime_of(world).shared.fields.resolved
    felt = [resolved(force) for force in forces if force.acts_on(name)]
    return _acceleration(world, felt, matter, *at_rest)


def motion(world: World, reads: LateReads) -> tuple[Array, Array]:
    """Positions and velocities, each (n, 3), of the same few from frame to frame."""
    items = instant_of(world).items
    shown = (items[name] for name in items if name in world.scene.bodies)
    nodes = [item for each in shown for item in each if isinstance(item, Geometry)]
    actors = [actor for actor in emitters_of(world).values() if not actor.is_rooted]
    total = sum(actor.estimate for actor in actors) + sum(len(each.position) for each in nodes)
    stride = 1 << (total // _MOST_VECTORS).bit_length()
    parts: list[Array] = [np.zeros((0, 6))]
    for actor in actors:
        few = by_id(reads, actor.name, actor.storage, stride - 1, 0, 2 * _MOST_VECTORS)
        parts.append(np.hstack([few["position"], few["velocity"]]))
    for each in nodes:
        parts.append(np.hstack(np.broadcast_arrays(each.position, each.velocity))[:: stride | 1])
    states = np.vstack(parts)
    return states[:, :3], states[:, 3:]


def flow(world: World, name: str, forward: Array) -> tuple[Array, Array, float]:
    """A lattice on a gas's plane: points and velocities, each (n, 3), and its spacing in metres."""
    gas = world.scene.gases[name]
    axis, level = plane_of(gas, forward)
    counts = np.array(coarsened(np.where(np.arange(3) == axis, 1, gas.resolution), _VECTORS_IN_GAS))
    points = (
        gas.bounds[0] + (np.indices(counts.tolist()).reshape(3, -1).T + 0.5) / counts * gas.size
    )
    points[:, axis] = level
    return points, world.gases[name].velocity_at(points), (gas.size / counts)[counts > 1].min()


def _air_reading(world: World, pick: Pick) -> Reading | None:
    """None once the gas is off, or has moved away."""
    gas, air = world.scene.gases[pick.name], world.gases[pick.name]
    shares = (pick.position - gas.bounds[0]) / gas.size
    if not gas.enabled or abs(shares - 0.5).max() > 0.501:
        return None
    cell = tuple((shares * gas.resolution).astype(int).clip(0, np.subtract(gas.resolution, 1)))
    units = {"pressure": "Pa", "temperature": "K", "smoke": "", "fuel": ""}
    values = {key: (float(getattr(air, key)[cell]), unit) for key, unit in units.items()}
    return Reading(pick.position, air.velocity_at(pick.position), {}, values)


def _matter_of(emitter: Emitter) -> Matter:
    return Matter(emitter.mass, emitter.radius, emitter.charge)


def _matter_in(world: World, name: str) -> Matter:
    """Of a particle, a piece, or the most highly charged node. Anything else is 1 kg."""
    if emitter := instant_of(world).scene.emitters.get(name):
        return _matter_of(emitter)
    body = soft_bodies(world).get(name) or rigid_bodies(world).get(name)
    if not (body and np.any(body.forces.matter.charge)):
        return Matter(1.0, 0.0, 0.0)
    mass, _, charge = np.broadcast_arrays(*map(np.atleast_1d, body.forces.matter))
    most = abs(charge).argmax()
    return Matter(float(mass[most]), 0.0, float(charge[most]))


def _count_felt(forces: list[Force], name: str, matter: Matter) -> int:
    return sum(
        f.acts_on(name) and bool(matter.charge or not isinstance(f, Electric)) for f in forces
    )


def _felt_by(world: World, name: str) -> Mapping[str, Force]:
    """The forces on an actor, each with the wind that it names."""
    fields, forces = runtime_of(world).shared.fields, instant_of(world).scene.forces
    if name in fields.of_effects:
        return fields.of_effects[name]
    return {key: fields.resolved(force) for key, force in forces.items() if force.acts_on(name)}


def _acceleration(
    world: World,
    felt: list[Force],
    matter: Matter,
    position: Array,
    velocity: Array,
    age: float,
    number: int,
) -> Array:
    net = NetForce({str(number): force for number, force in enumerate(felt)}, matter, (), [])
    time = world.time
    during = (time, time + 1 / world.scene.simulation.step_rate)
    ages, ids = np.full(len(position), age), np.full(len(position), number, np.uint32)
    sample = Sample(time, during, position.T.copy(), velocity.T.copy(), ages, matter, ids)
    total = net.complete(net.uniform.repeat(len(position), axis=1), sample)
    net.deflect(total, sample, 0.0)
    acceleration: Array = (total[:RATE] - total[RATE] * sample.velocity).T
    return acceleration
