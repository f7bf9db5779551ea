"""What each kind builds, and whether its material means what it says."""

import re

import numpy as np
import pytest

import sandbox
from sandbox.schema.declarations import params
from sandbox.systems.registry import BODIES
from tests.worlds import GRAVITY, G, air, body_of, run, steps

HANGING = {"rotation": [90, 0, 0], "pins": "top-edge"}
PYRAMID = (
    "v 0 0 0\nv 1 0 0\nv 0 0 1\nv 0 1 0\nv 9 9 9\nv 1 0 0\nf 1 2 3\nf 1 4 6\nf 2 4 3\nf 1 3 4\n"
)


def volume(body):
    a, b, c = body.position[body.faces.T]
    return (a * np.cross(b, c)).sum() / 6


def test_a_cloths_nodes_are_numbered_by_row_from_the_top():
    layout = {"position": [1, 2, 3], "size": [4, 2], "resolution": [5, 3]}
    _, sheet = body_of("cloth", pins="top-corners", total_mass=3, **layout)
    np.testing.assert_allclose(
        sheet.position[[0, 4, 7, 14]], [[-1, 2, 2], [3, 2, 2], [1, 2, 3], [3, 2, 4]]
    )
    assert np.flatnonzero(sheet.pinned).tolist() == [0, 4]
    assert sheet.mass.sum() == pytest.approx(3)
    assert (len(sheet.springs), len(sheet.faces)) == (22 + 16 + 14, 16)
    assert len(body_of("cloth", shear=0, bend=0, **layout)[1].springs) == 22


def test_light_damped_cloth_falls_freely(step_rate):
    world, sheet = body_of("cloth", step_rate, resolution=[10, 10], total_mass=1e-3, damping=100)
    run(world, 1)
    np.testing.assert_allclose(sheet.velocity - [0, -G, 0], 0, atol=1e-6)
    np.testing.assert_allclose(sheet.tension, 0, atol=1e-6)


@pytest.mark.parametrize(
    ("step_rate", "substeps", "resolution"),
    [(30, 1, [2, 2]), (30, 1, [12, 12]), (60, 5, [5, 30]), (240, 20, [12, 12]), (60, 1, [40, 40])],
)
def test_a_hanging_cloth_stretches_as_its_material_should(step_rate, substeps, resolution):
    material = {"total_mass": 2, "stiffness": 100, "shear": 0, "substeps": substeps}
    world, sheet = body_of(
        "cloth", step_rate, GRAVITY | air(20), resolution=resolution, **material, **HANGING
    )
    run(world, 2)
    # A bar under its own weight: half of that, over its stiffness.
    assert -1 - sheet.position[-resolution[0] :, 1].mean() == pytest.approx(G / 100, rel=0.05)


@pytest.mark.parametrize("side", [16, 64])
def test_a_cloth_that_swings_from_two_corners_is_not_rubber(side):
    world, sheet = body_of("cloth", resolution=[side, side], pins="top-corners")
    ends = sheet.springs[: 2 * side * (side - 1)].T
    for _ in steps(world, 1.5):
        strain = np.linalg.norm(np.subtract(*sheet.position[ends]), axis=1) * (side - 1) / 2 - 1
        assert strain.clip(0).mean() < 0.01
        assert strain.max() < 0.1


@pytest.mark.parametrize(("links", "sag"), [(20, 1.0069), (60, 1.0053)])
def test_a_chain_hangs_in_a_catenary(step_rate, links, sag):
    chain = {"length": 3, "links": links, "pins": "ends", "stiffness": 1e7}
    world, rope = body_of("rope", step_rate, GRAVITY | air(8), **chain)
    run(world, 3)
    assert -rope.position[:, 1].min() == pytest.approx(sag, abs=1.5e-3)
    sine = -rope.position[1, 1] * links / 3
    assert rope.tension[0] * sine == pytest.approx(rope.mass[1:-1].sum() * G / 2, rel=0.01)


def test_a_rod_sags_as_beam_theory_says():
    rod = {"links": 10, "pins": "ends", "bend": 20, "stiffness": 100, "total_mass": 1}
    world, rope = body_of("rope", 60, GRAVITY | air(30), **rod)
    run(world, 2)
    assert -rope.position[5, 1] == pytest.approx(5 * G * 2**3 / (384 * 20), rel=0.02)


@pytest.mark.parametrize("resolution", [[3, 9, 3], [5, 17, 5]])
def test_a_hanging_block_has_its_youngs_modulus(resolution):
    bar = {"size": [0.5, 2, 0.5], "pins": "top", "total_mass": 10, "stiffness": 2e4}
    world, block = body_of("block", 60, GRAVITY | air(60), resolution=resolution, **bar)
    assert volume(block) == pytest.approx(0.5)
    run(world, 1)
    assert -1 - block.position[:, 1].min() == pytest.approx(10 * G / (2e4 * 0.25), rel=0.05)


def test_a_crushed_jelly_gets_its_shape_back():
    world, block = body_of(
        "block",
        60,
        air(3),
        {"floor": {"type": "plane"}},
        position=[0, 0.7, 0],
        velocity=[0, -25, 0],
    )
    built = block.position - block.position.mean(axis=0)
    run(world, 3)
    now = block.position - block.position.mean(axis=0)
    np.testing.assert_allclose(
        np.linalg.norm(now, axis=1), np.linalg.norm(built, axis=1), atol=0.02
    )


@pytest.mark.parametrize("resolution", [2, 3])
def test_a_balloon_obeys_laplace_and_boyle_and_does_not_spin_itself(resolution):
    skin = {"size": 2, "pressure": 100, "stiffness": 500, "total_mass": 20, "bend": 0}
    world, balloon = body_of("balloon", 60, {}, resolution=resolution, damping=0.05, **skin)
    assert volume(balloon) == pytest.approx(4 / 3 * np.pi, rel=0.04)
    run(world, 1)
    # A triangular net has an area modulus of 3/4 of its stiffness, so its tension is 1.5 k strain.
    radius = np.linalg.norm(balloon.position, axis=1).mean()
    assert 1.5 * 500 * (radius - 1) / radius == pytest.approx(100 / radius**2 / 2, rel=0.05)
    assert abs(balloon.mass @ np.cross(balloon.position, balloon.velocity)).max() < 1e-4


def test_a_mesh_is_welded_at_its_seams_and_keeps_a_loose_vertex_finite(tmp_path):
    (file := tmp_path / "pyramid.obj").write_text(PYRAMID)
    world, mesh = body_of("mesh", file=str(file), scale=2, pins=[3], bend=0, pressure=10)
    assert (len(mesh), len(mesh.springs), len(mesh.faces)) == (5, 6, 4)
    assert mesh.position[3].tolist() == [0, 2, 0]
    run(world, 1)
    assert mesh.velocity[4].tolist() == pytest.approx([0, -G, 0])
    assert np.linalg.norm(mesh.position[0] - mesh.position[3]) == pytest.approx(2, rel=0.01)


def test_tuning_keeps_the_nodes_but_a_new_make_up_rebuilds():
    world, sheet = body_of("cloth", resolution=[10, 10], pins="corners")
    run(world, 0.3)
    before = sheet.position
    for key, value in {"stiffness": 10, "pins": [0], "shear": 0, "solver": "rk4"}.items():
        world.set(f"bodies.body.{key}", value)
    np.testing.assert_array_equal(sheet.position, before)
    world.set("bodies.body.resolution", [4, 4])
    assert sheet.position[:, 1].tolist() == [0] * 16


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"springs": [[0, 1], [1, 7]]}, "springs[1]: there is no node 7: they run from 0 to 2"),
        ({"springs": [[0, -1]]}, "springs[0][1]: expected a number from 0"),
        ({"springs": [[1, 1]]}, "springs[0]: it joins node 1 to itself"),
        ({"mass": 0}, "mass: expected a number from"),
        ({"mass": [1, 1, -2]}, "mass[2]: expected a number from"),
        ({"mass": [1, 1]}, "mass: expected one for each node, which makes 3, but there are 2"),
        ({"velocities": [[0, 0, 0]]}, "velocities: expected one for each node"),
        ({"springs": [[0, 1]], "rest_length": [1, 2]}, "rest_length: expected one for each spring"),
        ({"pins": [0, 3]}, "pins[1]: there is no node 3"),
        ({"pins": "corners"}, "pins: expected a list of node numbers"),
        ({"motors": [{"nodes": [5]}]}, "motors[0].nodes[0]: there is no node 5"),
        ({"goals": [{"type": "angle", "nodes": [[0, 1, 3]]}]}, "goals[0].nodes[0]: there is no"),
    ],
)
def test_a_mistake_names_its_place(settings, message):
    with pytest.raises(sandbox.SceneError, match=re.escape(f"bodies.body.{message}")):
        body_of("points", positions=[[0, 0, 0], [1, 0, 0], [2, 0, 0]], **settings)


SMALL = {
    "cloth": {"resolution": [12, 12], "pins": "top-corners"},
    "rope": {"pins": "start"},
    "block": {"resolution": [5, 5, 5], "pins": "left"},
    "balloon": {"resolution": 2, "pins": "left"},
    "points": {
        "positions": np.random.default_rng(0).normal(size=(8, 3)).tolist(),
        "springs": [[a, b] for a in range(8) for b in range(a)],
        "pins": [0],
    },
}
SLID = ("total_mass", "mass", "stiffness", "shear", "bend", "damping", "pressure", "substeps")
SLID += ("substep_rate", "air_drag", "air_lift", "friction", "bounciness")


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", SMALL)
def test_no_place_on_any_slider_blows_xpbd_up(kind, seed):
    random, declared, settings = np.random.default_rng(seed), params(BODIES[kind]), {}
    for key in filter(declared.get, SLID):
        low, high = declared[key].slider or declared[key].limits
        value = random.choice([low, high, (low or high / 1e4) ** 0.5 * high**0.5])
        settings[key] = round(value) if key == "substeps" else float(value)
    floor = {"floor": {"type": "plane", "position": [0, -2.5, 0], "restitution": 1}}
    world, body = body_of(kind, 30, GRAVITY | air(), floor, **SMALL[kind], **settings)
    start, mass = world.energy().total, body.mass.sum()
    # Beyond what it began with, it can only have what its gas gives up by swelling a thousandfold.
    allowed = 0.5 * mass + settings.get("pressure", 0) * np.pi / 6 * np.log(1e4)
    for _ in steps(world, 1):
        height = body.mass @ body.position[:, 1]
        assert world.energy().kinetic + G * height - start < allowed, settings
