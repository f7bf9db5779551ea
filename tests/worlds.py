"""Small worlds for tests, written as Python tables."""

import numpy as np
import pytest
import tomlkit

import sandbox
from sandbox.world import runtime_of

DEVICE = "cpu"  # As `--device` has it.
MADE = []  # This test's worlds, in a run on the GPU.
G = 9.81
GRAVITY = {"gravity": {"type": "gravity"}}


def thorough(*values):
    """A case that only `tests/run thorough` runs."""
    return pytest.param(*values, marks=pytest.mark.thorough)


def scene_of(step_rate=120, **tables):
    return sandbox.loads(tomlkit.dumps({"simulation": {"step_rate": step_rate}, **tables}))


def world_of(step_rate=120, threads=None, device=None, **tables):
    world = sandbox.World(scene_of(step_rate, **tables), threads, device or DEVICE)
    if DEVICE == "gpu":
        MADE.append(world)
    return world


def spray(step_rate=120, count=0, forces=(), colliders=(), **emitter):
    """A world with one emitter of long-lived particles, and those particles."""
    emitters = {"spray": {"lifetime": 1e6, **emitter}}
    world = world_of(step_rate, emitters=emitters, forces=dict(forces), colliders=dict(colliders))
    world.burst("spray", count)
    return world, world.emitters["spray"]


def thrown(step_rate, position, velocity, count=1, **rest):
    speed = float(np.linalg.norm(velocity))
    direction = list(velocity) if speed else [0, 1, 0]
    return spray(
        step_rate, count, position=list(position), direction=direction, speed=speed, **rest
    )


def run(world, seconds):
    world.step(round(seconds * world.scene.simulation.step_rate))


def steps(world, seconds):
    """Step, yielding after each."""
    for _ in range(round(seconds * world.scene.simulation.step_rate)):
        world.step()
        yield world.time


def bits(world):
    """All of a world's state that scripts can see, to compare exactly."""
    state = {"time": world.time}
    system = runtime_of(world).emitter_system  # It has those of effects too.
    for name in sorted(system.actors):
        p = system.handle(lambda: system.actors, name)
        columns = (p.position, p.velocity, p.age, p.lifetime, p.id, p.color)
        columns += (*vars(p.hits).values(), *vars(p.deaths).values())
        state[name] = [column.tobytes() for column in columns], p.born, p.dropped
    for name, body in world.bodies.items():
        state[name] = body.position.tobytes(), body.velocity.tobytes()
    for name, air in world.gases.items():
        state[name] = [
            each.tobytes() for each in (air.velocity, air.smoke, air.temperature, air.fuel)
        ]
    return state


def body_of(kind, step_rate=120, forces=GRAVITY, colliders=(), **settings):
    """A world with one body, and that body."""
    bodies = {"body": {"type": kind, **settings}}
    world = world_of(step_rate, forces=dict(forces), colliders=dict(colliders), bodies=bodies)
    return world, world.bodies["body"]


def air(rate=0, wind=(0, 0, 0)):
    return {"air": {"type": "drag", "rate": rate, "wind": list(wind)}}
