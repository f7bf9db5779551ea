import numpy as np
import pytest

import sandbox
from sandbox.bodies.cloth import Cloth
from sandbox.core.declarations import params
from tests.worlds import GRAVITY, G, run, steps, world_of


def cloth(step_rate=120, forces=GRAVITY, colliders=(), **settings):
    body = {"type": "cloth", "resolution": [10, 10], **settings}
    world = world_of(step_rate, forces=forces, colliders=dict(colliders), bodies={"sheet": body})
    return world, world.bodies["sheet"]


def test_nodes_are_numbered_by_row_from_the_top():
    _, sheet = cloth(
        position=[1, 2, 3], size=[4, 2], resolution=[5, 3], pins="top-corners", total_mass=3
    )
    np.testing.assert_allclose(
        sheet.position[[0, 4, 7, 14]], [[-1, 2, 2], [3, 2, 2], [1, 2, 3], [3, 2, 4]]
    )
    assert np.flatnonzero(sheet.pinned).tolist() == [0, 4]
    assert sheet.mass.sum() == pytest.approx(3)
    assert (len(sheet.springs), len(sheet.faces)) == (22 + 16 + 14, 16)


def test_light_damped_cloth_falls_freely(step_rate):
    world, sheet = cloth(step_rate, total_mass=1e-3, damping=100)
    run(world, 1)
    np.testing.assert_allclose(sheet.velocity - [0, -G, 0], 0, atol=1e-6)
    np.testing.assert_allclose(sheet.tension, 0, atol=1e-6)


@pytest.mark.parametrize("substeps", [1, 5, 20])
def test_a_spring_stretches_by_hookes_law(step_rate, substeps):
    hanging = {"rotation": [90, 0, 0], "resolution": [2, 2], "pins": "top-edge", "shear": 0}
    world, sheet = cloth(
        step_rate, total_mass=4, stiffness=100, damping=10, substeps=substeps, **hanging
    )
    run(world, 5)
    np.testing.assert_allclose(sheet.position[:, 1], [1, 1, -1.0981, -1.0981], atol=1e-5)
    assert sheet.tension.max() == pytest.approx(G, rel=1e-4)


def test_wind_carries_it(step_rate):
    world, sheet = cloth(step_rate, {"air": {"type": "drag", "rate": 2, "wind": [10, 0, 0]}})
    run(world, 1)
    np.testing.assert_allclose(sheet.velocity[:, 0], 10 - 1.3534, rtol=1e-3)


def test_it_lands_on_a_block_and_rests(step_rate):
    block = {"block": {"type": "box", "size": [4, 1, 4], "friction": 0.5}}
    world, sheet = cloth(step_rate, colliders=block, position=[0, 2, 0], radius=0.03)
    assert min(sheet.position[:, 1].min() for _ in steps(world, 3)) > 0.5299
    resting = sheet.position
    run(world, 1)
    np.testing.assert_allclose(resting[:, 1], 0.53, atol=1e-4)
    assert abs(sheet.position - resting).max() < 1e-5


def test_it_slides_with_coulomb_friction(step_rate):
    sideways = {"g": {"type": "gravity", "acceleration": [5, -10, 0]}}
    world, sheet = cloth(
        step_rate, sideways, {"floor": {"type": "plane", "friction": 0.3}}, radius=0
    )
    run(world, 1)
    np.testing.assert_allclose(sheet.velocity[:, 0], 2, rtol=0.01)


def test_hurled_about_it_stays_in_its_room():
    room = {"room": {"type": "box", "size": [3, 3, 3], "inside": True}}
    world, sheet = cloth(30, {"g": {"type": "gravity", "acceleration": [3e4, -1e5, 2e4]}}, room)
    assert all(abs(sheet.position).max() <= 1.5 for _ in steps(world, 1))


def test_tuning_keeps_the_nodes_but_a_new_make_up_rebuilds():
    world, sheet = cloth(pins="corners")
    run(world, 0.3)
    before = sheet.position
    world.set("bodies.sheet.stiffness", 10)
    world.set("bodies.sheet.pins", [0])
    np.testing.assert_array_equal(sheet.position, before)
    world.set("bodies.sheet.resolution", [4, 4])
    assert sheet.position[:, 1].tolist() == [0] * 16


def test_a_pin_on_no_node_is_named():
    with pytest.raises(sandbox.SceneError, match=r"bodies.sheet.pins: there is no node 100"):
        cloth(pins=[0, 100])


@pytest.mark.parametrize("seed", range(12))
def test_no_end_of_any_slider_blows_it_up(seed):
    random, declared = np.random.default_rng(seed), params(Cloth)
    keys = ("total_mass", "stiffness", "shear", "bend", "damping", "substeps")
    world, sheet = cloth(
        30, pins="top-corners", **{key: declared[key].slider[random.integers(2)] for key in keys}
    )
    for _ in steps(world, 3):
        # In J/kg. It began at rest at height 0, so it has nothing but what falling gives it.
        assert ((sheet.velocity**2).sum(axis=1) / 2 + G * sheet.position[:, 1]).mean() < 0.5
