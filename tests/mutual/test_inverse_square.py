import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from sandbox.compute.scheduler import Scheduler
from sandbox.systems.bodies.kinds.fillings import Plummer
from sandbox.systems.mutual.direct import direct_field
from sandbox.systems.mutual.tree import tree_field
from tests.worlds import air, body_of, run, steps, world_of

UNIT = {"g": {"type": "gravitation", "constant": 1}}
R, V = np.array([0.97000436, -0.24308753, 0]), np.array([-0.93240737, -0.86473146, 0])
THREADS = Scheduler(2)


def brute_force(points, strength, softening):
    apart = points[:, None] - points[:, :, None]
    square = (apart**2).sum(axis=0) + softening**2
    np.fill_diagonal(square, np.inf)
    return np.vstack([(apart * square**-1.5) @ strength, square**-0.5 @ strength])


def rms_error(field, exact):
    return np.mean(((field - exact)[:3] ** 2).sum(axis=0) / (exact[:3] ** 2).sum(axis=0)) ** 0.5


@pytest.mark.parametrize(("scale", "softening"), [(1, 0), (1, 0.1), (1e12, 0), (1e-10, 0)])
def test_the_direct_sum_is_exact_and_the_tree_comes_as_close_as_asked(scale, softening):
    random = np.random.default_rng(0)
    points, strength = random.normal(size=(3, 1500)) * scale, random.normal(size=1500) + 0.5
    exact = brute_force(points, strength, softening)
    np.testing.assert_allclose(
        direct_field(points, strength, 1500, softening, THREADS), exact, rtol=1e-9
    )
    rough, fine = (
        tree_field(points, strength, 900, softening, each, THREADS) for each in (0.5, 0.1)
    )
    assert rms_error(fine, exact[:, :900]) < 1e-4 < rms_error(rough, exact[:, :900]) < 0.01
    np.testing.assert_allclose(rough[3], exact[3, :900], rtol=0.01)


def test_the_default_tree_is_within_a_third_of_a_percent_on_a_plummer_sphere():
    points, mass = Plummer().fill(20_000, 1, np.random.default_rng(0))[0].T.copy(), np.ones(20_000)
    opening = world_of(forces=UNIT).scene.forces["g"].opening
    exact = direct_field(points, mass, 3000, 0, THREADS)
    assert rms_error(tree_field(points, mass, 3000, 0, opening, THREADS), exact) < 0.003


@pytest.mark.parametrize("softening", [0, 0.01])
def test_thousands_in_one_place_and_one_far_off(softening):
    points = np.random.default_rng(0).normal(size=(3, 6000))
    points[:, 1000:], points[:, 0] = 0.1, 1e9
    exact = direct_field(points, np.ones(6000), 6000, softening, THREADS)
    assert rms_error(tree_field(points, np.ones(6000), 6000, softening, 0.5, THREADS), exact) < 0.01


@pytest.mark.parametrize("is_split", [False, True], ids=["one body", "three bodies"])
def test_the_figure_eight_closes(is_split):
    start, speeds = np.array([R, -R, 0 * R]), np.array([-V / 2, -V / 2, V])
    parts = [[0], [1], [2]] if is_split else [[0, 1, 2]]
    bodies = {
        str(part): {
            "type": "points",
            "solver": "adaptive",
            "positions": start[part].tolist(),
            "velocities": speeds[part].tolist(),
        }
        for part in parts
    }
    world = world_of(1000 / 6.32591398, forces=UNIT, bodies=bodies)
    assert world.energy().total == pytest.approx(-1.28714199, abs=1e-7)
    world.step(1000)
    np.testing.assert_allclose(
        np.vstack([body.position for body in world.bodies.values()]), start, atol=1e-6
    )


def test_burraus_problem():
    corners = {"positions": [[1, 3, 0], [-2, -1, 0], [1, -1, 0]], "mass": [3, 4, 5]}
    world, body = body_of("points", 30, UNIT, solver="adaptive", tolerance=1e-11, **corners)
    run(world, 10)
    assert world.energy().total == pytest.approx(-769 / 60, rel=1e-7)
    expected = [(0.778480, 0.141392), (-2.025092, 0.097219), (1.152986, -0.162611)]
    np.testing.assert_allclose(body.position[:, :2], expected, atol=2e-6)


def test_a_head_on_collision_stops_the_adaptive_solver_with_a_message():
    world, body = body_of("points", 30, UNIT, solver="adaptive", positions=[[-1, 0, 0], [1, 0, 0]])
    run(world, 3)
    assert "softening" in world.messages[0]
    assert body.position[0, 0] < 0 < body.position[1, 0]


@pytest.mark.parametrize(
    ("count", "least"),
    [(4, 3.674234614), (6, 9.985281374), (12, 49.165253058), (32, 412.261274651)],
)
def test_thomsons_problem(count, least):
    on_sphere = {
        "shape": {"type": "sphere", "surface": True},
        "goals": [{"type": "sphere", "stiffness": 1e9}],
    }
    forces = {"k": {"type": "coulomb", "constant": 1}} | air(0.7)
    world, body = body_of(
        "cloud",
        30,
        forces,
        count=count,
        total_mass=count,
        charge=1,
        solver="xpbd",
        substep_rate=240,
        **on_sphere,
    )
    run(world, 25)
    assert (1 / pdist(body.position)).sum() == pytest.approx(least, rel=1e-5)


def test_the_real_constants_and_both_signs():
    pair = {"positions": [[0, 0, 0], [2, 0, 0]], "mass": [1e6, 2e6], "charge": [1e-3, -2e-3]}
    for kind, product in (("gravitation", 6.6743e-11 * 2e12), ("coulomb", 8.98755e9 * 2e-6)):
        world, body = body_of("points", 100, {"f": {"type": kind}}, **pair)
        assert world.energy().potential == pytest.approx(-product / 2, rel=1e-6)
        world.step()
        np.testing.assert_allclose(
            body.mass * body.velocity[:, 0] * 100, [product / 4, -product / 4], rtol=1e-5
        )


def test_an_emitted_particle_and_a_node_orbit_each_other(step_rate):
    moon = {"position": [1, 0, 0], "direction": [0, 0, 1], "speed": 0.5**0.5, "lifetime": 99}
    planet = {"type": "points", "velocity": [0, 0, -(0.5**0.5)]}
    bystander = {"type": "points", "position": [0, 1, 0]}
    forces = {"g": UNIT["g"] | {"targets": ["moon", "planet"]}}
    world = world_of(
        step_rate,
        forces=forces,
        emitters={"moon": moon},
        bodies={"planet": planet, "bystander": bystander},
    )
    world.burst("moon", 1)
    for _ in steps(world, 4.5):
        assert math.dist(
            world.emitters["moon"].position[0], world.bodies["planet"].position[0]
        ) == pytest.approx(1, abs=0.005)
    assert world.energy().total == pytest.approx(-0.5, abs=0.002)
    assert not world.bodies["bystander"].velocity.any()


@pytest.mark.parametrize(
    "shape", [{"type": "plummer"}, {"type": "disc", "central_share": 0.999, "hole": 0.5}]
)
def test_a_cloud_starts_in_virial_balance(shape):
    world, cloud = body_of("cloud", 60, UNIT, count=4000, shape=shape | {"constant": 1})
    kinetic, potential = world.energy()
    assert 2 * kinetic / -potential == pytest.approx(1, abs=0.04)
    if shape["type"] == "plummer":
        assert potential == pytest.approx(-3 * math.pi / 32, rel=0.04)
        assert np.median(np.linalg.norm(cloud.position, axis=1)) == pytest.approx(1.305, rel=0.04)


@pytest.mark.parametrize(
    "text",
    [
        "a,b\nb,c\nc,a\n",
        "My graph\r\n\r\nSource;Target;Weight\r\na;b;1,5\r\nb;c;2\r\nc;a;1\r\nb;a;1\r\n",
        "# pairs\na b\nb c\nc a\na a",
    ],
)
def test_a_graph_settles_where_springs_balance_repulsion(text, tmp_path):
    (file := tmp_path / "edges.csv").write_bytes(text.encode("utf-8-sig"))
    world, graph = body_of(
        "graph", 30, {}, file=str(file), length=1, stiffness=10, repulsion=4, drag=5
    )
    run(world, 5)
    sides = pdist(graph.position)
    assert (len(graph), len(graph.springs)) == (3, 3)
    np.testing.assert_allclose(10 * (sides - 1), 4 * sides / (sides**2 + 1 / 16) ** 1.5, rtol=1e-3)


@pytest.mark.parametrize(
    ("text", "nodes", "edges"),
    [
        ("node1,node2\nnode2,node3", 3, 2),
        ("node1,node2\na,b", 2, 1),
        ("from,to\nstart,end", 2, 1),
        ("source,target\nsource,a\na,sink", 3, 2),
    ],
)
def test_a_header_is_told_from_nodes_with_such_names(text, nodes, edges, tmp_path):
    (file := tmp_path / "edges.csv").write_text(text)
    _, graph = body_of("graph", 30, {}, file=str(file))
    assert (len(graph), len(graph.springs)) == (nodes, edges)


@pytest.mark.parametrize("softening", [0, 1e-30, 1e-10, 0.1])
@pytest.mark.parametrize("strays", [[1e9], [1e8, 1e8 + 1]])
@pytest.mark.parametrize("count", [50, 500])
def test_the_tree_resolves_close_points_beside_far_ones(count, strays, softening):
    points, strength = np.random.default_rng(0).normal(size=(3, count)), np.ones(count)
    points[0, : len(strays)] = strays
    exact = brute_force(points, strength, softening)
    field = tree_field(points, strength, count, softening, 0.3, THREADS)
    assert rms_error(field, exact) < 0.003
    np.testing.assert_allclose(field[3], exact[3], rtol=0.005)


def test_a_removed_force_stops_pulling():
    forces = UNIT | {"apart": {"type": "grains"}}
    dust = {"shape": {"type": "sphere", "radius": 5}, "speed": 0, "lifetime": 99, "radius": 0.01}
    world = world_of(60, forces=forces, emitters={"dust": dust})
    world.burst("dust", 10)
    world.step(10)
    world.set("forces.g.enabled", False)
    before = world.emitters["dust"].velocity.copy()
    world.step(10)
    assert before.any()
    np.testing.assert_allclose(world.emitters["dust"].velocity, before, atol=1e-5)
