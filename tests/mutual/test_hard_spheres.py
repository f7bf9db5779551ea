"""Elastic collisions between particles, against the textbook's."""

import math

import numpy as np
import pytest

from tests.worlds import bits, run, world_of

BOX = {"box": {"type": "box", "inside": True, "size": [1, 1, 1], "restitution": 1}}


def struck(offset, mass, restitution=1, speed=2):
    """The velocities of a ball of 1 kg, and of the one at rest that it has run into."""
    ball = {"radius": 0.1, "direction": [1, 0, 0]}
    emitters = {
        "cue": ball | {"position": [-1, offset, 0], "speed": speed},
        "target": ball | {"speed": 0, "mass": mass},
    }
    forces = {"hits": {"type": "hard_spheres", "restitution": restitution}}
    world = world_of(30, emitters=emitters, forces=forces)
    for name in emitters:
        world.burst(name, 1)
    run(world, 1)
    return [world.emitters[name].velocity[0] for name in emitters]


@pytest.mark.parametrize(("mass", "restitution"), [(1, 1), (3, 1), (3, 0.5)])
def test_a_head_on_collision_follows_newtons_law(mass, restitution):
    cue, target = struck(0, mass, restitution)
    assert cue == pytest.approx([2 * (1 - restitution * mass) / (1 + mass), 0, 0], abs=1e-6)
    assert target == pytest.approx([2 * (1 + restitution) / (1 + mass), 0, 0], abs=1e-6)


@pytest.mark.parametrize("speed", [2, 100])
def test_equal_balls_part_at_a_right_angle_even_if_one_crosses_the_other_in_a_step(speed):
    cue, target = struck(0.1, 1, speed=speed)
    along = np.array([math.cos(math.pi / 6), -0.5, 0])  # The line of their centres.
    assert target == pytest.approx(along * speed * along[0], rel=1e-5)
    assert cue + target == pytest.approx([speed, 0, 0], abs=1e-4)


def test_a_mixture_keeps_its_energy_shares_it_evenly_and_rewinds():
    atoms = {"radius": 0.02, "spread": 180, "lifetime": 1e6}
    atoms["shape"] = {"type": "box", "size": [0.9] * 3}
    emitters = {"light": atoms | {"speed": 2}, "heavy": atoms | {"speed": 0, "mass": 4}}
    forces = {"hits": {"type": "hard_spheres"}}
    world = world_of(60, emitters=emitters, forces=forces, colliders=BOX)
    for name in emitters:
        world.burst(name, 300)
    run(world, 2)
    assert world.energy().kinetic == pytest.approx(300 * 2**2 / 2, rel=1e-5)
    assert world.energy("heavy").kinetic == pytest.approx(world.energy("light").kinetic, rel=0.2)
    mark = world.snapshot()
    world.step(5)
    first = bits(world)
    world.restore(mark)
    world.step(5)
    assert bits(world) == first


@pytest.mark.parametrize("size", [0.1, 0])
def test_a_burst_in_one_place_stays_as_it_is(size):
    emitters = {"a": {"speed": 0, "size": size}}
    world = world_of(emitters=emitters, forces={"hits": {"type": "hard_spheres"}})
    world.burst("a", 5000)
    world.step(2)
    assert not world.emitters["a"].velocity.any()


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
def test_they_stay_on_the_cpu():
    world = world_of(device="gpu", emitters={"a": {}}, forces={"hits": {"type": "hard_spheres"}})
    world.burst("a", 10)
    world.step(2)
    assert (world.emitters["a"].device, world.messages) == ("cpu", ())
