"""Flagging, the broad phase, floors and batched bounces all give what the resolver alone gives."""

import numpy as np
import pytest

from sandbox.colliders import batched
from sandbox.colliders.batched import AFTER, APPROACH, BEFORE, FIELD, UNTIL, Batches
from sandbox.colliders.broad_phase import NO_GRID, ColliderTable
from sandbox.colliders.resolver import Particle
from sandbox.compute.jit import kernel
from sandbox.compute.scheduler import TILE
from sandbox.world import runtime_of
from tests.worlds import spray


@kernel
def resolve_each(
    address: int, batch: Batches, colliders: ColliderTable, particle: Particle, step: float
) -> None:
    for lane in range(TILE):
        batched.call_resolve_lane(address, batch[0], lane, colliders, particle, step)


def by_the_resolver(world):
    """Position, velocity and impact speed after the next step, with every collider tested."""
    actor, tick = (
        runtime_of(world).actors("emitters")["spray"],
        runtime_of(world).shared.clock.next_tick(),
    )
    emitter, colliders, batch = actor.settings, actor.colliders(), np.zeros(1, batched.BATCH)
    rows = batch["rows"][0, :, :TILE]
    rows[BEFORE : BEFORE + 6] = np.vstack([actor.pool["position"], actor.pool["velocity"]])
    rows[FIELD : FIELD + 4], rows[UNTIL] = actor.forces.uniform, tick.length
    colliders.place(tick.start, tick.end, tick)
    table = ColliderTable(colliders.table.rows, 0, NO_GRID)
    particle = Particle(emitter.radius, emitter.bounciness, emitter.mass)
    resolve_each(batched.resolve_lane.address, batch, table, particle, tick.length)
    return rows[AFTER : AFTER + 3].T, rows[AFTER + 3 : AFTER + 6].T, rows[APPROACH]


def random_world(seed, solids):
    rng = np.random.default_rng(seed)

    def surface():
        return {
            "restitution": rng.choice([0, 0.4, 1]).item(),
            "friction": rng.choice([0, 0.5]).item(),
        }

    def solid():
        size, turn = rng.uniform(0.1, 0.4), rng.uniform(-90, 90, 3).tolist()
        shape = [
            {"type": "sphere", "radius": size},
            {"type": "box", "size": [size, size / 3, 2 * size], "rotation": turn},
            {"type": "capsule", "radius": size / 3, "length": size, "rotation": turn},
        ][rng.integers(3)]
        moves = {"motion": {"type": "oscillate", "amplitude": [0.3, 0, 0], "period": 1}}
        place = {"position": rng.uniform(-1.3, 1.3, 3).tolist()}
        return shape | place | surface() | (moves if rng.random() < 0.1 else {})

    outer = [
        {"type": "box", "size": [4, 4, 4], "inside": True},
        {"type": "box", "size": [4, 4, 4], "inside": True, "rotation": [10, 30, 5]},
        {"type": "plane", "position": [0, -2, 0], "normal": [0.2 * rng.random(), 1, 0]},
        {"type": "box", "size": [30, 1, 30], "position": [0, -2.5, 0]},
    ][seed % 4]
    air = {"type": "drag", "rate": rng.choice([0, 1.5]).item(), "wind": [1, 0, 0]}
    return spray(
        rng.choice([30, 120]).item(),
        TILE,
        {"gravity": {"type": "gravity"}, "air": air},
        {"outer": outer | surface()} | {f"solid {k}": solid() for k in range(solids)},
        shape={"type": "box", "size": [2.5, 2.5, 2.5]},
        speed=[0, rng.choice([3, 40]).item()],
        spread=180,
        radius=rng.choice([0, 0.03]).item(),
    )


@pytest.mark.parametrize("solids", [0, 3, 40])
@pytest.mark.parametrize("seed", range(8))
def test_a_step_is_what_the_resolver_gives(seed, solids):
    world, particles = random_world(seed, solids)
    rate, hits, doubtful = world.scene.simulation.step_rate, 0, 0
    for _ in range(12):
        world.step(int(rate / 6))
        position, velocity, impact = by_the_resolver(world)
        world.step()
        speed = 1 + np.linalg.norm(velocity, axis=1)
        assert (abs(particles.position - position).max(axis=1) < 1e-3 * speed / rate + 2e-5).all()
        # A hit within rounding of the step's end may fall in this step or in the next.
        doubtful += np.count_nonzero(abs(particles.velocity - velocity).max(axis=1) > 2e-3 * speed)
        doubtful += len(set(particles.hits.id) ^ set(particles.id[impact >= 0]))
        hits += len(particles.hits)
    assert hits > 20
    assert doubtful <= 2
