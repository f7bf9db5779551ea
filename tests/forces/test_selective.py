"""Forces that act on some things, in some places, or after some event."""

import numpy as np
import pytest

import sandbox
from sandbox.forces.blast import MOST_AT_ONCE
from tests.worlds import bits, spray, world_of

STILL = {"bursts": [{"count": 1}], "speed": 0, "lifetime": 1e6}


@pytest.mark.both_devices
@pytest.mark.parametrize(("position", "is_inside"), [([1, 1, 0], True), ([1, -1, 0], False)])
def test_a_box_region_turns(position, is_inside):
    region = {"type": "box", "size": [4, 0.5, 0.5], "rotation": [0, 0, 45]}
    fan = {"type": "drag", "rate": 1, "wind": [0, 0, 1], "region": region}
    world, particles = spray(count=1, position=position, speed=0, forces={"fan": fan})
    world.step(12)
    assert particles.velocity[0, 2] == pytest.approx(is_inside * -np.expm1(-0.1), abs=1e-5)


@pytest.mark.parametrize("ferrous", [True, False])
def test_a_magnet_pulls_only_what_is_ferrous(ferrous):
    magnet = {"type": "attractor", "ferrous_only": True, "strength": 100, "softening": 0}
    bodies = {
        "ball": {"type": "rigid", "position": [0, 10, 0], "ferrous": ferrous},
        "bead": {"type": "points", "position": [0, 0, 10], "ferrous": ferrous},
    }
    emitters = {"filing": STILL | {"position": [10, 0, 0], "ferrous": ferrous}}
    world = world_of(forces={"magnet": magnet}, bodies=bodies, emitters=emitters)
    world.step(12)
    things = world.emitters["filing"], *world.bodies.values()
    velocities = np.vstack([each.velocity for each in things])
    np.testing.assert_allclose(velocities, -0.1 * ferrous * np.eye(3), atol=1e-3)


def bombs(count=1, **blast):
    """They fly from the origin, and die at x = 1 after 0.1 s."""
    bomb = {"bursts": [{"count": count}], "direction": [1, 0, 0], "speed": 10, "lifetime": 0.1}
    blast = {"type": "blast", "on": "bomb", "strength": 8, "radius": 4} | blast
    emitters = {"bomb": bomb, "dust": STILL | {"position": [1, 3, 0]}}
    bodies = {"crate": {"type": "rigid", "position": [1, 0, 2]}}
    return world_of(forces={"blast": blast}, emitters=emitters, bodies=bodies)


def test_a_blast_goes_off_where_a_particle_dies_each_time():
    world = bombs()
    world.step(10)
    assert not world.emitters["dust"].velocity.any()
    world.step(5)
    np.testing.assert_allclose(world.emitters["dust"].velocity, [[0, 2, 0]], atol=0.02)
    np.testing.assert_allclose(world.bodies["crate"].velocity, [[0, 0, 4]], atol=0.03)
    world.burst("bomb", 1)
    world.step(15)
    assert world.emitters["dust"].velocity[0, 1] > 3
    assert not world.messages


def test_its_position_is_an_offset_and_only_so_many_go_off_at_once():
    world = bombs(MOST_AT_ONCE + 5, position=[0, 1, 0], strength=0.01)
    world.step(15)
    assert world.emitters["dust"].velocity[0, 1] == pytest.approx(MOST_AT_ONCE * 0.005, rel=0.01)


@pytest.mark.parametrize("steps", [11, 12, 13, 14])
def test_it_rewinds_from_any_step_around_the_death(steps):
    world = bombs()
    world.step(steps)
    mark = world.snapshot()
    world.step(20 - steps)
    first = bits(world)
    world.restore(mark)
    world.step(20 - steps)
    assert bits(world) == first


@pytest.mark.parametrize("steps", [11, 12, 13, 14])
def test_it_goes_off_once_whichever_step_it_is_saved_in(steps, tmp_path):
    world = bombs()
    world.step(steps)
    sandbox.save(world, tmp_path / "lit.toml")
    again = sandbox.World(sandbox.load(tmp_path / "lit.toml"))
    again.step(15 - steps)
    np.testing.assert_allclose(again.emitters["dust"].velocity, [[0, 2, 0]], atol=0.02)


def test_it_goes_with_its_emitter_and_does_not_go_off():
    world = bombs()
    world.remove("emitters.bomb")
    world.step(15)
    assert not world.scene.forces
    assert not world.emitters["dust"].velocity.any()
