import json

import numpy as np
import pytest

from sandbox import SandboxError, formfinding
from tests.drawings import grid, grid_edges, quads
from tests.others import OTHERS_FILES, needs_others_files

DOWN = [0, 0, -1]


def line(links, span=2.0):
    return np.linspace([0, 0, 0], [span, 0, 0], links + 1), np.c_[:links, 1 : links + 1]


def warp(nodes, faces):
    a, b, c, d = nodes[np.transpose(faces)]
    normal, size = np.cross(c - a, d - b), lambda v: np.linalg.norm(v, axis=1)
    return abs((normal * (b - a)).sum(axis=1)) / size(normal) * 2 / (size(c - a) + size(d - b))


@pytest.mark.parametrize("q", [2.0, -2.0])
def test_a_parabola_with_its_forces_and_reactions(q):
    shape, i = formfinding.force_density(*line(10), [10, 0], q, [0, 0, -3]), np.arange(11)
    assert shape.nodes[:, 2] == pytest.approx(-3 * i * (10 - i) / (2 * q))
    assert shape.forces == pytest.approx(np.sign(q) * np.hypot(0.2 * q, 3 * (i[:-1] - 4.5)))
    assert shape.reactions == pytest.approx(np.array([[0.2 * q, 0, 16.5], [-0.2 * q, 0, 16.5]]))
    assert shape.residual < 1e-12


def test_a_kept_factorisation_follows_anchors_and_loads():
    nodes, index = grid(6)
    edges, anchors, random = grid_edges(index), [0, 5, 30, 35], np.random.default_rng(0)
    q, along = random.uniform(1, 3, len(edges)), np.diff(np.eye(36)[edges], axis=1)[:, 0]
    again, matrix = formfinding.ForceDensity(edges, anchors, q), along.T * q @ along
    matrix[anchors] = np.eye(36)[anchors]
    nodes, loads = random.normal(size=(2, 36, 3))
    for changed in (nodes, nodes[5], nodes[5], nodes[0], nodes[30], loads, nodes[30]):
        changed += random.normal(size=changed.shape)
        known = loads.copy()
        known[anchors] = nodes[anchors]
        assert again.solve(nodes, loads).nodes == pytest.approx(np.linalg.solve(matrix, known))


def test_a_stiff_chain_hangs_as_a_catenary():
    shape = formfinding.hang(*line(20), [0, 20], 0.15, 1e8, DOWN)
    assert shape.nodes[:, 2].min() == pytest.approx(-1.0069, abs=1e-4)
    assert shape.residual < 1e-5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"anchors": []}, "loose nodes: 0, 1, 2, 3, 4"),
        ({"edges": [[0, 1], [1, 4], [2, 3]]}, "loose nodes: 2, 3$"),
        ({"q": [1, 0, 0, 1]}, "loose nodes: 2$"),
        ({"q": [1, -1, 1, -1]}, "struts and cables cancel"),
        ({"q": [1, 2]}, "q: expected one number for all, or 4"),
        ({"loads": [0, np.nan, 0]}, "loads: expected finite"),
        ({"loads": -1}, "loads: expected"),
        ({"anchors": [-1]}, "no node -1"),
        ({"edges": [[0, 5]]}, "no node 5"),
    ],
)
def test_bad_nets_are_refused(change, message):
    nodes, edges = line(4)
    with pytest.raises(SandboxError, match=message):
        formfinding.force_density(**{"nodes": nodes, "edges": edges, "anchors": [0, 4]} | change)


@needs_others_files
def test_the_answers_of_compas():
    def heights(name, rule):
        net = formfinding.read(OTHERS_FILES / "compas" / name)
        anchors = formfinding.select(net, rule)
        return formfinding.force_density(net.nodes, net.edges, anchors, 1, DOWN).nodes[:, 2]

    found = np.unique(heights("lines.obj", "leaves").round(9))
    assert found == pytest.approx([-5 / 3, -7 / 6, -5 / 6, 0])
    assert heights("faces.obj", "corners").min() == pytest.approx(-6.75)


@needs_others_files
@pytest.mark.parametrize("name", ["olympia", "stuttgart21"])
def test_the_answers_of_another_solver(name):
    nodes, edges = (
        np.loadtxt(OTHERS_FILES / "jax_fdm" / f"{name}-{part}.csv", delimiter=",", skiprows=1)
        for part in ("nodes", "edges")
    )
    anchors = np.flatnonzero(nodes[:, 4] == 0)
    shape = formfinding.force_density(nodes[:, 1:4], edges[:, :2] - 1, anchors, edges[:, 3])
    assert shape.nodes == pytest.approx(nodes[:, 1:4] + nodes[:, 5:8], abs=1e-6)
    assert shape.forces == pytest.approx(edges[:, 4], rel=1e-6, abs=1e-6)


@needs_others_files
def test_liews_dome():
    data = json.loads((OTHERS_FILES / "jax_fdm" / "liew_dome.json").read_text())["data"]
    nodes = [data["default_node_attributes"] | data["node"][str(k)] for k in range(613)]
    edges = [(int(a), int(b), e["q"]) for a, row in data["edge"].items() for b, e in row.items()]
    shape = formfinding.force_density(
        [[node[axis] for axis in "xyz"] for node in nodes],
        [edge[:2] for edge in edges],
        [k for k, node in enumerate(nodes) if node["is_support"]],
        [edge[2] for edge in edges],
        [[node[f"p{axis}"] for axis in "xyz"] for node in nodes],
    )
    assert abs(shape.forces) @ shape.lengths == pytest.approx(402.33, abs=0.005)
    assert (shape.lengths.min(), shape.lengths.max()) == pytest.approx((0.1525, 2.1431), abs=1e-4)


@needs_others_files
@pytest.mark.parametrize(
    ("name", "before", "most"),
    [("compas/quadmesh", 0.0329, 0.014), ("compas/hypar", 0.0526, 0.06), ("jax_fdm/barrel", 0, 0)],
)
def test_planarising_beats_libigl(name, before, most):
    net = formfinding.read(OTHERS_FILES / f"{name}.obj")
    flat = formfinding.planarize(net.nodes, net.faces)
    assert warp(net.nodes, net.faces).max() == pytest.approx(before, abs=1e-4)
    assert flat.converged
    assert flat.warp == pytest.approx(warp(flat.nodes, net.faces), abs=1e-12)
    assert flat.warp.max() <= 0.005
    diagonal = np.linalg.norm(np.ptp(net.nodes, axis=0))
    assert np.linalg.norm(flat.nodes - net.nodes, axis=1).max() <= most * diagonal


def test_held_nodes_stay_and_fairness_smooths_the_moves():
    nodes, index = grid(8)
    nodes[:, 2] = np.cos(nodes[:, 0] + 0.4 * nodes[:, 1])
    kinks = []
    for fairness in (0, 5):
        flat = formfinding.planarize(nodes * 1e3, quads(index), 1e-3, [0, 7], fairness)
        moves = flat.nodes - nodes * 1e3
        assert warp(flat.nodes, quads(index)).max() <= 1e-3
        assert not moves[[0, 7]].any()
        kinks.append(np.square(np.diff(moves[index], 2, axis=0)).sum())
    assert kinks[1] < kinks[0] / 2


def test_an_unreachable_target_stops_and_says_so():
    corners = [[0, 0, 0], [1, 0, 0.1], [1, 1, 0], [0, 1, 0.1]]
    flat = formfinding.planarize(corners, [(0, 1, 2, 3), (0, 1, 2)], held=range(4))
    assert (flat.nodes.tolist(), flat.converged) == (corners, False)
    assert flat.warp == pytest.approx([0.1 / 2**0.5, 0])


def test_a_hexagon_is_made_flat():
    angle = np.arange(6) * np.pi / 3
    nodes = np.c_[np.cos(angle), np.sin(angle), 0.1 * np.cos(3 * angle)]
    flat = formfinding.planarize(nodes, [range(6)], 1e-6).nodes
    assert np.linalg.svd(flat - flat.mean(axis=0))[1][2] < 1e-5
