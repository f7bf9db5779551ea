"""Nodes that slide, goals for edges, and panels that are flat in balance."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq

from sandbox import formfinding
from sandbox.errors import SandboxError
from sandbox.formfinding import (
    CurveSlide,
    EqualLengths,
    Film,
    LineSlide,
    MeshSlide,
    PlaneSlide,
    SetForce,
    SetLength,
    relax,
)
from sandbox.formfinding.relaxation import design
from sandbox.formfinding.shape import norms
from tests.drawings import FOLDER, obj_text
from tests.formfinding.meshes import ball, net_of, square

CHAIN = net_of(np.outer(np.linspace(-1, 1, 21), [1, 0, 0]), lines=[range(21)])
BEAD = net_of([[0, 0, 0], [1, 1, 0], [4, 0, 0]], lines=[range(3)])


def imbalance(shape, loads=0.0):
    """At each node, from the edges' forces and the loads alone."""
    a, b = shape.edges.T
    pulls = (shape.nodes[b] - shape.nodes[a]) * (shape.forces / shape.lengths)[:, None]
    total = np.zeros_like(shape.nodes) + loads
    np.add.at(total, a, pulls)
    np.add.at(total, b, -pulls)
    total[shape.anchors] += shape.reactions
    return total


def on_ball(net):
    return replace(net, nodes=np.c_[net.nodes[:, :2], np.sqrt(4 - norms(net.nodes) ** 2)])


@pytest.fixture(scope="module")
def dome(tmp_path_factory):
    """A ball of radius 2."""
    nodes, faces = ball(1500)
    (path := tmp_path_factory.mktemp("dome") / "a.obj").write_text(
        obj_text(2 * nodes, ("ball", "f", faces))
    )
    return MeshSlide(file=path)


@pytest.mark.parametrize(
    ("slide", "place"),
    [
        (LineSlide(direction=(1, 1, 0)), (1, 1, 0)),
        (LineSlide(direction=(0, 1, 1), point=(3, 2, 0)), (3, 0.5, -1.5)),
        (PlaneSlide(normal=(0, 5, 0)), (2, 1, -1)),
        (PlaneSlide(normal=(1, 0, 1), point=(0, 0, 0)), (1.5, 0, -1.5)),
        (CurveSlide(points=[(0, 1, 0), (1.5, 1, 0), (5, 1, 0)]), (2, 1, 0)),
        (CurveSlide(points=[(0, 1, 0), (1.5, 1, 0)]), (1.5, 1, 0)),
        (CurveSlide(points=[(0, 3, 0), (1.7, 1, 0), (3, 3, 0)]), (1.7, 1, 0)),
    ],
)
def test_a_bead_stops_at_the_nearest_point_to_where_it_would_hang(slide, place):
    shape = relax(BEAD, "leaves", loads=[0, 0, -2], slides=[slide])  # Free, that is (2, 0, -1).
    assert (shape.converged, shape.nodes[1]) == (True, pytest.approx(place, abs=1e-6))
    assert imbalance(shape, [0, 0, -2]) + shape.guide_forces == pytest.approx(0, abs=1e-6)


def test_the_rim_of_a_mesh_catches_a_node(tmp_path):
    corners = np.array([[0, 0.5, 0], [3, 0.5, 0], [3, 2, 0], [0, 2, 0]])
    (tmp_path / "a.obj").write_text(obj_text(corners, ("plate", "f", [range(4)])))
    shape = relax(BEAD, "leaves", loads=[0, 0, -2], slides=[MeshSlide(file=tmp_path / "a.obj")])
    assert (shape.converged, shape.nodes[1]) == (True, pytest.approx([2, 0.5, 0], abs=1e-6))


def test_a_string_over_a_ball_follows_a_great_circle(dome):
    net = on_ball(replace(CHAIN, nodes=CHAIN.nodes + np.array([0, 1, 0])))
    shape, normal = relax(net, "leaves", slides=[dome]), np.cross(*net.nodes[[0, -1]])
    assert shape.nodes @ normal / np.linalg.norm(normal) == pytest.approx(0, abs=0.01)
    assert shape.lengths.sum() == pytest.approx(2 * np.pi / 3, rel=0.003)


def test_a_flat_grid_is_draped_as_a_gridshell_of_equal_laths(dome):
    net = square(9)
    shape = relax(net, slides=[dome], edge_goals=[SetLength(length=0.3)])
    assert shape.converged
    assert shape.lengths == pytest.approx(0.3, rel=1e-5)
    assert norms(shape.nodes) == pytest.approx(2, rel=0.005)
    assert norms(shape.nodes[:, :2] - net.nodes[:, :2]).max() < 0.3


def test_equal_lengths_on_its_own_surface_or_word_that_they_are_not():
    net, asked = on_ball(square(7)), {"slides": [MeshSlide()], "edge_goals": [EqualLengths()]}
    rim = [MeshSlide(), CurveSlide(nodes="boundary")]
    shape = relax(net, "corners", slides=rim, edge_goals=[EqualLengths(edges="boundary")])
    assert (shape.converged, np.ptp(shape.lengths[net.on_boundary]) < 1e-5) == (True, True)
    held = relax(net, "boundary", **asked)
    assert (held.converged, held.is_balanced, held.miss > 1e-3) == (False, True, True)


@pytest.mark.parametrize("weight", [1e-3, 1e4])
def test_links_of_a_set_length_hang_as_a_chain(weight):
    shears = np.arange(20) - 9.5  # In weights.
    across = brentq(lambda h: (0.15 * h / np.hypot(h, shears)).sum() - 2, 0.1, 100)
    shape = relax(CHAIN, "leaves", loads=[0, 0, -weight], edge_goals=[SetLength(length=0.15)])
    assert shape.forces == pytest.approx(weight * np.hypot(across, shears), rel=1e-5)


def test_equal_links_are_in_balance():
    shape = relax(CHAIN, "leaves", q=50, loads=[0, 0, -1], edge_goals=[EqualLengths()])
    assert np.ptp(shape.lengths) < 1e-6
    assert imbalance(shape, [0, 0, -1]) == pytest.approx(0, abs=1e-5)


def test_a_rope_over_pulleys_hangs_at_the_angle_of_its_force():
    middle, rope = (
        PlaneSlide(normal=(1, 0, 0), point=(2, 0, 0)),
        SetForce(edges="0-1, 2-1", force=5),
    )
    shape = relax(BEAD, "leaves", loads=[0, 0, -6], slides=[middle], edge_goals=[rope])
    assert (shape.forces.tolist(), shape.nodes[1]) == (
        [5, 5],
        pytest.approx([2, 0, -1.5], abs=1e-6),
    )


def test_panels_are_flat_and_the_edges_alone_carry_the_loads():
    net, load = formfinding.read(FOLDER / "panels.obj"), [0, 0, 0.1]
    assert relax(net, "boundary", loads=load).warp.max() > 0.05
    shape = relax(net, "boundary", loads=load, flat=0.005)
    a, b, c, d = shape.nodes[np.array(net.faces).T]
    normal = np.cross(c - a, d - b)
    gaps = abs((normal * (b - a)).sum(axis=1)) / norms(normal)
    assert (2 * gaps / (norms(c - a) + norms(d - b))).max() <= 0.005
    assert imbalance(shape, load) == pytest.approx(0, abs=1e-7)
    assert (shape.converged, shape.forces.min() > 0, shape.nodes[:, 2].max() > 1.5) == (1, 1, 1)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"film": Film()}, "film: this drawing has no faces"),
        ({"film": 3}, "expected a Film"),
        ({"flat": 0.1}, "flat: this drawing has no faces"),
        ({"slides": [MeshSlide()]}, r"slides\[0\]: this drawing has no faces"),
        ({"slides": [LineSlide(nodes=[99])]}, r"slides\[0\].nodes: there is no node 99"),
        ({"slides": ["mesh"]}, "expected a list of LineSlide"),
        ({"slides": [LineSlide()] * 101}, "the limit is 100"),
        ({"edge_goals": [SetForce(edges="0-2")]}, "no edge joins the nodes 0 and 2"),
        ({"edge_goals": [SetForce(edges="iner")]}, "did you mean inner"),
        ({"q": -1}, "from 0 up"),
        ({"q": 0}, "loose nodes"),
        (
            {
                "loads": [0, 0, -9],
                "edge_goals": [SetForce(force=1)],
                "slides": [LineSlide(direction=(0, 0, 1))],
            },
            "runs away",
        ),
    ],
)
def test_errors_name_their_cause(asked, message):
    with pytest.raises(SandboxError, match=message):
        relax(CHAIN, "leaves", **asked)


def test_too_large_a_net_is_refused(monkeypatch):
    stated = f"at most {design.MOST_NODES:,} nodes, {design.MOST_GOALS} slides"
    assert stated in (FOLDER.parents[1] / "docs/limits.md").read_text(encoding="utf-8")
    monkeypatch.setattr(design, "MOST_NODES", 20)
    with pytest.raises(SandboxError, match="21 nodes, and the limit is 20"):
        relax(CHAIN, "leaves", edge_goals=[EqualLengths()])
