"""Forces, reactions and the residual are those of the nodes that are written."""

import re
from dataclasses import replace

import numpy as np
import pytest

from sandbox import formfinding
from tests.drawings import grid, obj_text, quads
from tests.worlds import G, body_of

NODES, INDEX = grid(6)
NODES[:, 2] = 0.3 * NODES[:, 0] * NODES[:, 1]


@pytest.fixture
def drawing(tmp_path):
    (tmp_path / "a.obj").write_text(obj_text(NODES, ("sheet", "f", quads(INDEX))))
    return tmp_path / "a.obj"


def residual_of(folder, loads, q, rest=0):
    """From the two tables alone, edge by edge. It checks their forces and reactions too."""
    edges, nodes = (
        np.genfromtxt(folder / name, delimiter=",", names=True) for name in ("b.csv", "b-nodes.csv")
    )
    place, drawn = np.c_[nodes["x"], nodes["y"], nodes["z"]], NODES.round(4)
    total = np.zeros_like(place) + loads
    for a, b, force in edges[["node1", "node2", "force"]]:
        a, b = int(a), int(b)
        length = np.linalg.norm(place[b] - place[a])
        assert force == pytest.approx(q * (length - rest * np.linalg.norm(drawn[b] - drawn[a])))
        total[a] += force * (place[b] - place[a]) / length
        total[b] -= force * (place[b] - place[a]) / length
    held = nodes["anchor"] == 1
    assert np.c_[nodes["rx"], nodes["ry"], nodes["rz"]][held] == pytest.approx(-total[held])
    return np.linalg.norm(total[~held], axis=1).max()


@pytest.mark.parametrize(("more", "q", "rest"), [("", 2, 0), ("--vault", -2, 0), ("", 2, 0.5)])
def test_the_command(command, drawing, more, q, rest):
    options = f"--anchors corners --q 2 --load 0,0,-0.05 --rest-length {rest} --planarize 0.002"
    status, said, _ = command("formfind", drawing, "-o", "b.csv", *f"{options} {more}".split())
    residual = residual_of(drawing.parent, [0, 0, -0.05], q, rest)
    assert (status, residual > 1e-3) == (0, True)
    printed = re.search(r"residual (\S+): NOT in balance", said)
    cost = re.search(r"flattening took the imbalance from (\S+) to (\S+),", said)
    assert [float(printed[1]), float(cost[2])] == pytest.approx([residual] * 2, rel=5e-3)
    assert float(cost[1]) < 1e-8


def test_a_shape_moved_from_python(drawing):
    net, target = formfinding.read(drawing), drawing.with_name("b.csv")
    anchors = formfinding.select(net, "corners")
    shape = formfinding.force_density(net.nodes, net.edges, anchors, 2, [0, 0, 0.05]).turned_over()
    flat = formfinding.planarize(shape.nodes, net.faces, 0.002, anchors)
    formfinding.write(target, net, moved := shape.moved_to(flat.nodes))
    assert moved.residual == pytest.approx(residual_of(drawing.parent, [0, 0, -0.05], -2))
    with pytest.warns(UserWarning, match="moved_to"):
        formfinding.write(target, net, replace(shape, nodes=flat.nodes))


@pytest.mark.parametrize("vault", [False, True])
def test_a_live_network(drawing, vault):
    keys = {"file": str(drawing), "anchors": "corners", "q": 40, "scale": 3, "vault": vault}
    keys |= {"planarize": {"tolerance": 0.002}, "loads": [{"force": [0.5, 0, -1]}]}
    world, body = body_of("network", 60, **keys, total_mass=9, rest_length=0.25)
    world.settle("body")
    form = body.form
    formfinding.write(drawing.with_name("b.csv"), form.net, form.shape)
    loads = np.outer(body.mass, [0, 0, -G]) + np.array([0.5, 0, -1])
    residual = residual_of(drawing.parent, loads, -120 if vault else 120, 0.25)
    assert (form.settled, form.shape.residual) == (True, pytest.approx(residual))
    assert residual > 0.1
    assert body.tension == pytest.approx(form.shape.forces)
