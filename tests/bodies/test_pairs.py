"""Every kind of body against every other: energy, momentum, resting contact and friction."""

from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy.optimize import minimize

from sandbox.geometry import bvh, closest
from sandbox.geometry.primitives import geodesic_sphere
from sandbox.maths.vec import Vec
from tests.worlds import GRAVITY, air, bits, run, steps, world_of

FLOOR = {"floor": {"type": "plane", "friction": 0.6}}
BLOCK = {"type": "block", "size": [0.5] * 3, "resolution": [4] * 3, "stiffness": 5e4}
KINDS = {
    "block": BLOCK,
    "cloth": {"type": "cloth", "size": [0.8, 0.8], "resolution": [7, 7]},
    "rope": {"type": "rope", "start": [-0.4, 0, 0], "end": [0.4, 0, 0], "links": 8},
    "balloon": {"type": "balloon", "size": 0.5, "resolution": 1},
    "mesh": {"type": "mesh", "pressure": 300},
    "points": {"type": "points", "radius": 0.12},
    "cloud": {
        "type": "cloud",
        "count": 8,
        "radius": 0.05,
        "shape": {"type": "box", "size": [0.4] * 3, "lattice": True},
    },
}
PAIRS = list(combinations_with_replacement(KINDS, 2))


@pytest.fixture
def body(tmp_path):
    """A body of some kind, with a random mass, turn and friction."""
    vertices, triangles = geodesic_sphere(0.25, 1)
    lines = [f"v {x} {1.3 * y} {z}" for x, y, z in vertices]
    lines += [f"f {a} {b} {c}" for a, b, c in triangles + 1]
    (tmp_path / "egg.obj").write_text("\n".join(lines))

    def make(kind, random):
        table = KINDS[kind] | {"rotation": random.uniform(-25, 25, 3).tolist()}
        table["mass" if kind == "points" else "total_mass"] = 10 ** random.uniform(-0.3, 1)
        if kind == "mesh":
            table["file"] = str(tmp_path / "egg.obj")
        return table | {"friction": random.uniform(0, 1)}

    return make


def heaped(tables, gap, step_rate=60, **more):
    """Each body `gap` metres above the one before, and the first above the floor."""
    top, bodies = 0.0, {}
    for number, table in enumerate(tables):
        heights = world_of(bodies={"b": table}).bodies["b"].position[:, 1]
        radius = table.get("radius", 0.0) + 0.007 * (table["type"] == "rope")
        x, _, z = table.get("position", (0, 0, 0))
        y = top + gap + radius - heights.min()
        bodies[f"b{number}"], top = table | {"position": [x, y, z]}, y + heights.max() + radius
    return world_of(step_rate, **{"forces": GRAVITY, "colliders": FLOOR} | more, bodies=bodies)


def greatest_energy(world, seconds):
    """As a share of that at the start."""
    start = world.energy().total
    return max(world.energy().total for _ in steps(world, seconds)) / start


def gap_between(lower, upper):
    """In m, from the top of one to the bottom of the other."""
    return upper.position[:, 1].min() - lower.position[:, 1].max()


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_no_pair_gains_energy_in_a_heap(one, other, body):
    random = np.random.default_rng(PAIRS.index((one, other)))
    tables = [body(kind, random) for kind in random.permutation([one, other])]
    world = heaped(tables, random.uniform(0.02, 0.3))
    assert greatest_energy(world, 1.0) < 1.01
    assert not world.messages


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_no_pair_gains_energy_in_a_crash(one, other, body):
    random = np.random.default_rng(200 + PAIRS.index((one, other)))
    tables = [body(kind, random) for kind in random.permutation([one, other])]
    for table in tables:
        table["mass" if table["type"] == "points" else "total_mass"] = 10 ** random.uniform(-2, 2)
        table["rotation"] = random.uniform(-90, 90, 3).tolist()
        table["bounciness"] = random.choice([0.0, 1.0])
    tables[1]["velocity"] = [0, -random.uniform(3, 15), 0]
    world = heaped(tables, 0.05, 120)
    assert greatest_energy(world, 0.25) < 1.01
    assert not world.messages


def thrown(kind, mass, speed=0, rotation=(0, 0, 0), **more):
    """A body that starts downward, at `speed` in m/s."""
    table = {"mass" if kind == "points" else "total_mass": mass, "velocity": [0, -speed, 0]}
    return KINDS[kind] | table | {"rotation": list(rotation)} | more


BOUNCY = {"bounciness": 1}
CRASHES = {
    # Cells are crushed further than one pass can push them back.
    "ball-on-block": [thrown("block", 10), thrown("points", 50, 10, position=[0.03, 0, 0.02])],
    "ball-on-light-block": [thrown("block", 1), thrown("points", 15, 10, position=[0.03, 0, 0.02])],
    "ball-on-foam": [thrown("block", 0.2), thrown("points", 15, 15, position=[0.03, 0, 0.02])],
    "block-on-its-corner": [thrown("block", 0.44, 15, (-29, 32, 21))],
    # Nodes that were far from the floor are knocked into it.
    "ball-on-upright-rope": [
        thrown("rope", 0.088, 0, (-87, 87, 40), friction=0, **BOUNCY),
        thrown("points", 2.366, 3, friction=0),
    ],
    "ball-on-upright-rod": [thrown("rope", 7.5, 0, (0, 0, 90), bend=5), thrown("points", 6, 15)],
    # Two contacts meet one bounce.
    "ball-off-a-joint": [
        thrown("rope", 40, 0, (58, -74, 13), **BOUNCY),
        thrown("points", 0.168, 15, **BOUNCY),
    ],
    "bouncy-ball-squeezed": [
        thrown("points", 0.029, friction=1.5, **BOUNCY),
        thrown("block", 0.022, 0, (-39, -47, 32), friction=1.5, **BOUNCY),
        thrown("points", 2.37, 15, friction=1.5),
    ],
}


@pytest.mark.parametrize("name", CRASHES)
def test_a_hard_crash_gains_no_energy(name):
    assert greatest_energy(heaped(CRASHES[name], 0.05, 120), 0.15) < 1.01


def test_what_is_squeezed_is_not_thrown_out_when_substeps_shorten():
    world = heaped([thrown("points", 0.01), thrown("points", 50)], 0, 120)
    start = world.energy().total
    run(world, 0.1)  # The light ball is now pressed 2 cm into the heavy one.
    # A body with self-collision shares the substeps of all that touch.
    fine = thrown("points", 1e-6, position=[3, 1, 0], substep_rate=9600, self_collision=True)
    world.add("bodies.fine", fine)
    assert max(world.energy().total for _ in steps(world, 0.1)) < 1.01 * start


def test_the_energy_in_a_goal_is_counted_under_xpbd():
    goal = {"type": "plane", "stiffness": 100}
    world = world_of(bodies={"b": {"type": "points", "velocity": [0, 0, 1], "goals": [goal]}})
    world.set("bodies.b.solver", "xpbd")
    for _ in steps(world, 0.3):  # Half a swing.
        assert world.energy().total == pytest.approx(0.5, rel=0.02)


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_every_pair_meets_in_free_space_and_keeps_its_momentum(one, other, body):
    random = np.random.default_rng(100 + PAIRS.index((one, other)))
    tables = [body(one, random), body(other, random) | {"velocity": [0, -3, 0]}]
    tables[1]["position"] = [0.1 * ("cloud" in (one, other))] * 3
    world = heaped(tables, 0.05, forces={}, colliders={})
    lower, upper = world.bodies.values()
    before = upper.mass.sum() * np.array([0, -3, 0])
    assert greatest_energy(world, 0.4) < 1.01
    given = lower.mass @ lower.velocity
    assert np.linalg.norm(given) > 0.02
    np.testing.assert_allclose(given + upper.mass @ upper.velocity, before, atol=-1e-3 * before[1])


@pytest.mark.parametrize(
    ("gap", "settings"),
    [
        (0.01, {}),
        (0.0, {}),
        (0.01, {"resolution": [2, 2, 2]}),
        (0.01, {"solver": "verlet", "substeps": 20}),
    ],
)
def test_a_stack_stands_and_gains_no_energy(gap, settings):
    world = heaped([BLOCK | settings] * 4, gap)
    assert greatest_energy(world, 2.0) < 1.01
    # Each layer is squeezed by the weight above it: density × g L² / 2 E is 3 cm in all.
    np.testing.assert_allclose(world.bodies["b3"].position.mean(axis=0), [0, 1.73, 0], atol=0.03)


@pytest.mark.parametrize(
    "upper",
    [
        BLOCK,
        BLOCK | {"resolution": [3, 3, 3], "position": [0.07, 0, 0.04]},
        BLOCK | {"resolution": [2, 2, 2], "rotation": [0, 45, 0]},  # Only their edges meet.
        {"type": "balloon", "size": 0.5, "resolution": 2},
        {"type": "cloth", "size": [0.4, 0.4], "resolution": [6, 6]},
    ],
    ids=["aligned", "offset", "crossed", "balloon", "cloth"],
)
def test_what_is_dropped_on_a_block_touches_it(upper):
    lower = BLOCK | {"stiffness": 1e6, "resolution": [2 if "rotation" in upper else 4] * 3}
    world = heaped([lower, upper | {"stiffness": 1e6 if "block" in upper.values() else 2e3}], 0.1)
    world.add("forces.air", air(3)["air"])
    run(world, 2)
    assert 0 < gap_between(*world.bodies.values()) < 0.02 * 0.5


def test_a_cloth_stays_between_a_block_and_the_floor_however_light():
    sheet = {"type": "cloth", "size": [1, 1], "resolution": [12, 12], "total_mass": 0.05}
    world = heaped([sheet, BLOCK | {"velocity": [0, -3, 0]}], 0.05)
    assert greatest_energy(world, 1.5) < 1.01
    sheet, block = world.bodies.values()
    under = abs(sheet.position[:, ::2]).max(axis=1) < 0.2
    assert sheet.position[under, 1].max() < block.position[:, 1].min()


def test_limp_balloons_that_crumple_on_each_other_gain_no_energy():
    limp = KINDS["balloon"] | {"total_mass": 8, "damping": 0, "friction": 0.7}
    for turn in (20, 55):
        world = heaped([limp, limp | {"rotation": [9, turn, 0]}, KINDS["rope"]], 0.6)
        assert greatest_energy(world, 1.3) < 1.01


def test_two_ropes_cross_between_their_nodes():
    rope = {"type": "rope", "links": 3, "total_mass": 0.3}
    bodies = {
        "taut": rope | {"pins": "ends", "length": 1.9},
        "loose": rope | {"position": [0, 0.1, 0], "rotation": [0, 90, 0]},
    }
    world = world_of(forces=GRAVITY | air(3), bodies=bodies)
    run(world, 1)
    assert world.bodies["loose"].position[1:3, 1].mean() > -0.05


def slope(step_rate, degrees, friction, **tables):
    ramp = {"type": "cloth", "size": [8, 3], "resolution": [9, 5], "pins": list(range(45))}
    ramp |= {"rotation": [0, 0, degrees], "friction": friction}
    bodies = {"ramp": ramp} | tables.pop("bodies", {})
    return world_of(step_rate, forces=GRAVITY, bodies=bodies, **tables)


@pytest.mark.parametrize("mass", [1e-4, 1])
@pytest.mark.parametrize("friction", [1, 0.28, 0.1])
def test_a_particle_on_a_cloth_obeys_coulombs_law(step_rate, mass, friction):
    grain = {"mass": mass, "radius": 0.01, "speed": 0, "position": [0.01, 0.05, 0.1]}
    world = slope(step_rate, 15, friction, emitters={"grain": grain})
    world.burst("grain", 1)
    run(world, 0.6)
    grain = world.emitters["grain"]
    position, speed = grain.position, np.linalg.norm(grain.velocity)
    run(world, 1)
    sliding = 9.81 * (np.sin(np.radians(15)) - friction * np.cos(np.radians(15)))
    if sliding > 0:
        assert np.linalg.norm(grain.velocity) - speed == pytest.approx(sliding, rel=0.02)
    elif friction == 1:
        assert np.linalg.norm(grain.position - position) < 2e-4  # 1 mm in 5 s
    else:  # Only just held, so it takes a while to lose the speed that it landed with.
        assert np.linalg.norm(grain.velocity) <= max(speed + 0.9 * sliding, 1e-4)


@pytest.mark.parametrize("friction", [1, 0.1])
def test_a_block_on_a_cloth_obeys_coulombs_law(friction):
    block = BLOCK | {"rotation": [0, 0, 15], "position": [0, 0.275, 0], "damping": 0.02}
    world = slope(60, 15, friction, bodies={"block": block | {"friction": friction}})
    run(world, 1 if friction == 1 else 0.5)
    block = world.bodies["block"]
    position, speed = block.position.mean(axis=0), np.linalg.norm(block.velocity.mean(axis=0))
    run(world, 1)
    if friction == 1:
        assert np.linalg.norm(block.position.mean(axis=0) - position) < 2e-4
    else:
        sliding = 9.81 * (np.sin(np.radians(15)) - friction * np.cos(np.radians(15)))
        gained = np.linalg.norm(block.velocity.mean(axis=0)) - speed
        assert gained == pytest.approx(sliding, rel=0.03)


@pytest.mark.parametrize("mass", [1e-4, 1])
def test_a_perfect_ball_on_a_cloth_gains_no_height(step_rate, mass):
    ball = {"mass": mass, "radius": 0.01, "speed": 0, "position": [0.1, 0.2, 0.1]}
    world = slope(step_rate, 0, 0, emitters={"ball": ball})
    world.set("bodies.ramp.restitution", 1)
    world.burst("ball", 1)
    start = world.energy("ball").total
    energies = [world.energy("ball").total / start for _ in steps(world, 2)]
    assert 0.9 < energies[-1] <= max(energies) < 1.01


def test_contact_repeats_from_a_snapshot():
    world = heaped([BLOCK, BLOCK | {"rotation": [5, 30, 0]}], 0.02)
    run(world, 0.3)
    mark = world.snapshot()
    run(world, 0.2)
    first = bits(world)
    world.restore(mark)
    run(world, 0.2)
    assert bits(world) == first


@pytest.mark.parametrize("count", [1, 2, 37, 500])
def test_the_hierarchy_finds_the_overlaps_that_all_pairs_do(count):
    random = np.random.default_rng(count)
    items, queries = np.sort(random.normal(size=(2, count, 2, 3)), axis=2).reshape(2, count, 6)
    tree = bvh.bvh_of(random.normal(size=(count, 3)))
    bvh.refit(tree, items)
    meets = (queries[:, None, :3] <= items[:, 3:]) & (items[:, :3] <= queries[:, None, 3:])
    found = bvh.overlapping(tree, queries).tolist()
    assert sorted(found) == np.argwhere(meets.all(axis=2)).tolist()


@pytest.mark.parametrize("seed", range(12))
def test_closest_points_are_those_that_an_optimiser_finds(seed):
    a, b, c, d = corners = np.random.default_rng(seed).normal(size=(4, 3))
    if seed % 3 == 1:  # A triangle with no area, and parallel segments.
        c[:] = a + 0.3 * (b - a)
        d[:] = c + (b - a) if seed % 2 else d
    elif seed % 3 == 2:
        b[:] = a

    def least(distance):
        return minimize(lambda x: distance(*x) ** 2, (0.4, 0.4), bounds=[(0, 1)] * 2).fun

    def across(s, t):
        return np.linalg.norm(a + s * (b - a) - c - t * (d - c))

    points = [Vec.of(corner) for corner in corners]
    assert across(*closest.between_segments(*points)) ** 2 <= least(across) + 1e-9
    weights = closest.on_triangle(points[3], *points[:3])
    assert min(weights) >= 0
    assert sum(weights) == pytest.approx(1)
    within = least(lambda u, v: np.linalg.norm(a + u * (b - a) + v * (1 - u) * (c - a) - d))
    assert np.linalg.norm(weights @ corners[:3] - d) ** 2 <= within + 1e-9
