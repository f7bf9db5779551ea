"""Bodies against air, colliders, each other, particles and knives."""

import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist

import sandbox
from sandbox.geometry.neighbours import pairs_within
from tests.worlds import GRAVITY, G, air, bits, body_of, run, steps, world_of

SMALL = {"resolution": [10, 10]}


def test_drag_carries_a_cloth_that_is_edge_on_to_the_wind(step_rate):
    world, sheet = body_of("cloth", step_rate, air(2, [10, 0, 0]), **SMALL)
    run(world, 1)
    np.testing.assert_allclose(sheet.velocity[:, 0], 10 - 1.3534, rtol=1e-3)


@pytest.mark.parametrize("mass", [1e-3, 2])
def test_a_level_sheet_sinks_at_its_terminal_speed(step_rate, mass):
    world, sheet = body_of(
        "cloth", step_rate, GRAVITY | air(), total_mass=mass, resolution=[24, 24]
    )
    run(world, 1.2)
    assert -sheet.velocity[:, 1].mean() == pytest.approx(
        (2 * mass * G / (1.2 * 1.2 * 4)) ** 0.5, rel=0.01
    )


def test_a_tilted_sheet_feels_lift_and_drag():
    wing = {"rotation": [0, 0, -30], "total_mass": 1e4, "air_lift": 0.8, "air_drag": 0.4}
    world, sheet = body_of("cloth", 120, air(0, [10, 0, 0]), **wing, **SMALL)
    world.step()
    force = sheet.mass @ sheet.velocity * 120 / (0.6 * 4 * 10**2)
    np.testing.assert_allclose(force, [0.4 * 0.5, 0.8 * 0.5 * 0.75**0.5, 0], atol=1e-3)


def test_the_flag_flaps():
    world = sandbox.World(sandbox.load("flag"))
    run(world, 1)
    tip = np.array([world.bodies["flag"].position[47] for _ in steps(world, 2)])
    assert tip[:, 0].min() > 1.5
    assert np.count_nonzero(np.diff(np.sign(np.diff(tip[:, 2])))) > 6


@pytest.mark.parametrize(
    "solid", [{"type": "box", "size": [1, 1, 1]}, {"type": "sphere", "radius": 0.5}]
)
def test_cloth_drapes_and_comes_to_rest(solid):
    colliders = {"solid": solid | {"friction": 0.6}}
    sheet = {"position": [0.05, 0.8, 0], "resolution": [20, 20], "shear": 2, "radius": 0.05}
    world, sheet = body_of("cloth", 30, GRAVITY | air(2), colliders, **sheet)
    run(world, 8)
    order = np.inf if solid["type"] == "box" else 2
    assert (
        np.linalg.norm(sheet.position[sheet.springs[:760]].mean(axis=1), order, axis=1).min() > 0.5
    )
    assert sheet.position[:, 1].max() > 0.5 > 0.2 > sheet.position[:, 1].min()
    assert abs(sheet.velocity).max() < 0.01


def test_it_lands_on_a_block_and_rests(step_rate):
    block = {"block": {"type": "box", "size": [4, 1, 4], "friction": 0.5}}
    world, sheet = body_of(
        "cloth", step_rate, colliders=block, position=[0, 2, 0], radius=0.03, **SMALL
    )
    assert min(sheet.position[:, 1].min() for _ in steps(world, 2)) > 0.5299
    resting = sheet.position
    run(world, 1)
    np.testing.assert_allclose(resting[:, 1], 0.53, atol=1e-4)
    assert abs(sheet.position - resting).max() < 1e-5


@pytest.mark.parametrize("solver", ["xpbd", "verlet"])
def test_a_node_slides_with_coulomb_friction(step_rate, solver):
    sideways = {"g": {"type": "gravity", "acceleration": [5, -10, 0]}}
    floor = {"floor": {"type": "plane", "friction": 0.3}}
    world, body = body_of("points", step_rate, sideways, floor, solver=solver)
    run(world, 1)
    assert body.velocity[0, 0] == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize("solver", ["xpbd", "verlet", "rk4"])
def test_a_node_rebounds_to_the_square_of_the_restitution(step_rate, solver):
    floor = {"floor": {"type": "plane", "restitution": 0.5}}
    world, body = body_of("points", step_rate, colliders=floor, position=[0, 1, 0], solver=solver)
    run(world, 0.6)
    assert world.energy().total / G == pytest.approx(0.25, abs=0.003)
    run(world, 2)
    np.testing.assert_allclose([body.position, body.velocity], 0, atol=1e-4)


@pytest.mark.parametrize("solver", ["xpbd", "verlet"])
def test_a_moving_collider_carries_a_node(solver):
    lift = {
        "type": "box",
        "position": [0, -0.5, 0],
        "motion": {"type": "linear", "velocity": [0, 1, 0]},
    }
    world, body = body_of("points", colliders={"lift": lift}, bounciness=0, solver=solver)
    run(world, 1)
    np.testing.assert_allclose([body.position[0], body.velocity[0]], [[0, 1, 0]] * 2, atol=1e-3)


@pytest.mark.parametrize("pull", [30, 1e5])
def test_hurled_about_it_stays_in_its_room(pull):
    room = {"room": {"type": "box", "size": [3, 3, 3], "inside": True}}
    forces = {"g": {"type": "gravity", "acceleration": [0.3 * pull, -pull, 0.2 * pull]}}
    world, sheet = body_of("cloth", 30, forces, room, **SMALL)
    assert all(abs(sheet.position).max() <= 1.5 for _ in steps(world, 1))


@pytest.mark.parametrize("self_collision", [False, True])
def test_a_cloth_that_piles_up_keeps_its_layers_apart(self_collision):
    strip = {
        "size": [0.5, 3],
        "resolution": [6, 31],
        "rotation": [88, 0, 0],
        "position": [0, 1.7, 0],
    }
    floor = {"floor": {"type": "plane", "friction": 1}}
    world, sheet = body_of("cloth", 60, colliders=floor, self_collision=self_collision, **strip)
    strangers = pdist(sheet.position) > 0.25
    nearest = min(pdist(sheet.position)[strangers].min() for _ in steps(world, 2))
    assert nearest > 0.09 if self_collision else nearest < 0.05


@pytest.mark.parametrize(
    "load",
    [
        {"type": "cloth", "size": [1, 1], **SMALL},
        {"type": "block", "size": [0.5, 0.5, 0.5], "resolution": [4, 4, 4], "total_mass": 2},
        {"type": "points", "radius": 0.2},
    ],
    ids=lambda load: load["type"],
)
def test_a_cloth_catches_another_body(step_rate, load):
    net = {"type": "cloth", "resolution": [20, 20], "pins": "corners"}
    bodies = {
        "net": net,
        "load": load | {"position": [0, 1, 0]},
        "ghost": load | {"position": [0, 2, 0], "touches": []},
    }
    world = world_of(step_rate, forces=GRAVITY | air(1), bodies=bodies)
    run(world, 1.5)
    assert (
        world.bodies["load"].position[:, 1].min() > world.bodies["net"].position[:, 1].min() > -0.9
    )
    assert world.bodies["ghost"].position[:, 1].min() < world.bodies["load"].position[:, 1].min()


@pytest.mark.parametrize("solver", ["xpbd", "verlet"])
def test_equal_balls_swap_velocities(solver):
    ball = {"type": "points", "radius": 0.1, "solver": solver}
    world = world_of(
        bodies={"a": ball | {"velocity": [2, 0, 0]}, "b": ball | {"position": [1.003, 0, 0]}}
    )
    run(world, 1)
    assert [body.velocity[0, 0] for body in world.bodies.values()] == pytest.approx(
        [0, 2], abs=1e-3
    )


def shower(step_rate, sheet, forces=(), **emitter):
    rain = {
        "position": [0, 1, 0],
        "direction": [0, -1, 0],
        "shape": {"type": "disc", "radius": 0.5},
    }
    world = world_of(
        step_rate,
        forces=dict(forces),
        emitters={"rain": rain | {"lifetime": 100} | emitter},
        bodies={"sheet": {"type": "cloth", "resolution": [16, 16], **sheet}},
    )
    return world, world.emitters["rain"], world.bodies["sheet"]


@pytest.mark.parametrize("speed", [3, 40, 2000])
def test_light_particles_bounce_off_a_sheet(step_rate, speed):
    world, rain, _ = shower(
        step_rate, {"total_mass": 1e6, "restitution": 0.5}, speed=speed, mass=1e-9
    )
    world.burst("rain", 500)
    run(world, 0.5)
    np.testing.assert_allclose(rain.velocity[:, 1], speed / 2, rtol=1e-3)
    assert rain.position[:, 1].min() > 0


@pytest.mark.parametrize(("mass", "count"), [(1e-4, 1000), (0.02, 10)])
def test_particles_push_a_sheet_and_momentum_is_kept(step_rate, mass, count):
    world, rain, sheet = shower(step_rate, {}, speed=4, mass=mass)
    world.burst("rain", count)
    run(world, 0.6)
    given = sheet.mass @ sheet.velocity[:, 1]
    assert given < -0.2
    assert given + mass * rain.velocity[:, 1].sum() == pytest.approx(-4 * mass * count, rel=1e-3)


def test_a_heavy_ball_rests_in_a_hammock_and_loads_it(step_rate):
    ball = {"mass": 2, "radius": 0.15, "speed": 0, "shape": "point"}
    world, rain, sheet = shower(step_rate, {"pins": "corners"}, GRAVITY | air(3), **ball)
    world.burst("rain", 1)
    run(world, 3)
    assert rain.position[0, 1] > sheet.position[:, 1].min()
    a, b = sheet.position[sheet.springs.T]
    pulls = sheet.tension * abs(b - a)[:, 1] / np.linalg.norm(b - a, axis=1)
    assert pulls[sheet.pinned[sheet.springs].any(axis=1)].sum() == pytest.approx(2.5 * G, rel=0.15)


@pytest.mark.parametrize("solver", ["xpbd", "rk4"])
@pytest.mark.parametrize(("tear", "left"), [(0.09, 0), (0.11, 1)])
def test_a_spring_tears_past_its_strain(solver, tear, left):
    bob = {"positions": [[0, 0, 0], [0, -1, 0]], "springs": [[0, 1]], "pins": [0], "damping": 20}
    world, body = body_of("points", tear=tear, solver=solver, **bob)
    run(world, 1.5)
    assert len(body.springs) == len(body.tension) == left
    assert (body.position[1, 1] > -1.1) == bool(left)


def test_a_cut_opens_the_surface_lets_a_piece_fall_and_is_rewound():
    world, sheet = body_of("cloth", rotation=[90, 0, 0], pins="top-edge", **SMALL)
    mark, whole = world.snapshot(), len(sheet.faces)
    world.cut(
        "body",
        np.flatnonzero((sheet.springs[:, 0] // 10 == 4) & (np.diff(sheet.springs)[:, 0] == 10)),
    )
    run(world, 0.5)
    assert len(sheet.faces) == whole - 18
    np.testing.assert_allclose(sheet.velocity[:, 1], np.repeat([0, -G / 2], 50), atol=0.01)
    cut, (entry,) = bits(world), world.log
    world.restore(mark)
    assert len(sheet.faces) == whole
    world.apply(entry.change)
    run(world, 0.5)
    assert bits(world) == cut
    with pytest.raises(sandbox.SandboxError, match="there is no spring 9999"):
        world.cut("body", [0, 9999])


def test_a_tearing_curtain_repeats_from_a_snapshot():
    world = sandbox.World(sandbox.load("curtain"))
    run(world, 1.24)
    mark, springs = world.snapshot(), len(world.bodies["curtain"].springs)
    run(world, 1.2)
    first = bits(world)
    assert len(world.bodies["curtain"].springs) < springs
    world.restore(mark)
    run(world, 1.2)
    assert bits(world) == first


@pytest.mark.parametrize("count", [1, 3, 40, 2000])
def test_the_grid_finds_the_pairs_that_a_tree_does(count):
    random = np.random.default_rng(count)
    points, others = random.normal(size=(2, count, 3))
    points[: count // 5], points[-1] = 0.3, 1e9
    tree = cKDTree(points)
    assert sorted(map(tuple, np.sort(pairs_within(0.4, points.T)))) == sorted(tree.query_pairs(0.4))
    across = [
        (i, j) for i, near in enumerate(tree.query_ball_tree(cKDTree(others), 0.4)) for j in near
    ]
    assert sorted(map(tuple, pairs_within(0.4, points.T, others.T))) == sorted(across)


@pytest.mark.parametrize("height", [0.5, 1, 1.3, 2])
def test_a_perfect_ball_keeps_bouncing_under_xpbd(height):
    floor = {"floor": {"type": "plane", "restitution": 1}}
    world, _ = body_of("points", colliders=floor, position=[0, height, 0], solver="xpbd")
    run(world, 5)
    assert world.energy().total / G == pytest.approx(height, rel=0.03)


def test_a_coarse_block_sits_on_the_floor():
    world, block = body_of(
        "block",
        30,
        colliders={"floor": {"type": "plane"}},
        resolution=[3, 3, 3],
        position=[0, 0.6, 0],
    )
    run(world, 3)
    assert 0 < block.position[:, 1].min() < 0.01


def test_a_cut_rod_falls_apart():
    world, rod = body_of("rope", links=8, bend=1, pins=[0, 1])
    world.cut("body", [3])
    run(world, 0.5)
    np.testing.assert_allclose(rod.velocity[4:] - [0, -G / 2, 0], 0, atol=1e-6)


@pytest.mark.parametrize("substep_rate", [1200, 9600])
@pytest.mark.parametrize(("tear", "holds"), [(0.001, False), (0.004, True)])
def test_what_tears_does_not_depend_on_the_substeps(substep_rate, tear, holds):
    # Its top row bears 20 N on 2 m of width, which is a strain of 0.002.
    hung = {"rotation": [90, 0, 0], "pins": "top-edge", "total_mass": 2, "resolution": [24, 24]}
    world, sheet = body_of(
        "cloth", 60, GRAVITY | air(200), tear=tear, substep_rate=substep_rate, **hung
    )
    whole = len(sheet.springs)
    run(world, 0.5)
    assert (len(sheet.springs) == whole) == holds
