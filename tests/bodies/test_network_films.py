"""A live network with a film, slides or goals."""

import ezdxf
import numpy as np
import pytest

import sandbox
from sandbox.editor import networks
from sandbox.editor.actors import networks_of
from sandbox.errors import SandboxError
from sandbox.formfinding.shape import norms
from sandbox.systems.bodies.actions import Cut, Pull
from sandbox.world.actions import LetGo
from tests.drawings import obj_text
from tests.formfinding.meshes import disc, square, tube
from tests.worlds import thorough


@pytest.fixture
def world_of(tmp_path):
    def world_of(net, **keys):
        (path := tmp_path / "a.obj").write_text(obj_text(net.nodes, ("film", "f", net.faces)))
        world = sandbox.World(sandbox.loads("simulation.step_rate = 30"))
        world.add("bodies.a", {"type": "network", "file": str(path), "anchors": "boundary"} | keys)
        return world

    return world_of


def test_a_catenoid_forms_rests_and_rewinds(world_of):
    world = world_of(tube(24, 7), film={"tension": 5}, scale=2, position=[3, 0, 0])
    world.step(2)
    snapshot = world.snapshot()
    world.step(20)
    body = world.bodies["a"]
    position, form = body.position, body.form
    assert (form.settled, form.shape.area) == (True, pytest.approx(5.9918, rel=0.01))
    assert norms(position[:, ::2] - [3, 0]).min() == pytest.approx(2 * 0.8483, rel=0.01)
    assert form.shape.reactions[-24:, 2].sum() == pytest.approx(2 * np.pi * 1.6966 * 5, rel=0.01)
    assert world.energy().potential == pytest.approx(5 * 4 * 5.9918, rel=0.01)
    world.restore(snapshot)
    world.set("bodies.a.color", "red")
    world.step(20)
    assert (world.bodies["a"].position == position).all()


@pytest.mark.parametrize("rings", [(16, 7, 1.6), thorough((24, 4, 1.4))], ids=str)
def test_rings_too_far_apart_stop_it_and_it_says_so(world_of, caplog, rings):
    world = world_of(tube(*rings), film={})
    with pytest.raises(SandboxError, match="collapsed"):
        world.settle("a")
    world.step(120)
    assert 'The body "a" has stopped: the film collapsed' in caplog.text
    assert not world.bodies["a"].form.settled


def test_it_follows_its_pressure_in_metres_and_pascals(world_of):
    world = world_of(disc(5), film={"tension": 30, "pressure": 1}, scale=2)
    world.step(10)
    world.set("bodies.a.film.pressure", 24)  # A radius of 2.5 m over a ring of 2.
    world.settle("a")
    assert world.bodies["a"].position[0] == pytest.approx([0, 1, 0], abs=0.01)


def test_a_pulled_node_stays_on_its_guide_once_let_go(world_of):
    plane = {"type": "plane", "point": [0, 0, 0.1], "nodes": [12]}
    world = world_of(square(5), slides=[plane])
    world.apply(Pull("a", 12, (0.2, 0.5, 0)))
    world.step(30)
    assert world.bodies["a"].position[12] == pytest.approx([0.2, 0.5, 0], abs=1e-3)
    world.settle("a")
    assert world.bodies["a"].position[12] == pytest.approx([0, 0.1, 0], abs=1e-6)


def test_the_pointer_does_not_pop_a_film(world_of):
    world = world_of(square(7), film={})
    world.apply(Pull("a", 24, (0, 9, 0)))
    world.step(25)
    world.apply(LetGo())
    world.step(60)
    assert world.bodies["a"].form.shape.area == pytest.approx(4)


def test_goals_outlast_a_cut_and_can_be_taken_away(world_of):
    cables = {"type": "force", "edges": "boundary", "force": 500}
    world = world_of(square(5), anchors="corners", edge_goals=[cables])
    world.step(3)
    world.apply(Cut("a", (int(np.flatnonzero(~square(5).on_boundary)[0]),)))
    assert (world.bodies["a"].tension == 500).sum() == 16
    world.step(20)
    assert world.bodies["a"].form.settled
    world.set("bodies.a.edge_goals", [])
    world.settle("a")
    shape = world.bodies["a"].form.shape
    assert shape.forces == pytest.approx(100 * shape.lengths)


def test_flat_panels_in_balance():
    world = sandbox.World(sandbox.load("vault"))
    name = "vault"
    world.set(f"bodies.{name}.planarize", {"tolerance": 0.005, "balanced": True})
    world.settle(name)
    form = world.bodies[name].form
    assert (form.settled, form.warp.max() <= 0.005, form.shape.forces.max() < 0) == (1, 1, 1)
    assert form.shape.residual < 1e-6 * abs(form.shape.forces).max()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"slides": [{"type": "line", "nodes": "layer:x"}]},
            r"a.slides\[0\].nodes: there is no layer",
        ),
        ({"edge_goals": [{"type": "equal", "edges": "1-7"}]}, r"a.edge_goals\[0\].edges: no edge"),
        ({"film": {}, "planarize": {}}, "a.planarize: .* set balanced = true"),
    ],
)
def test_errors_name_their_key(world_of, keys, message):
    with pytest.raises(SandboxError, match=message):
        world_of(square(3), **keys)


def test_the_window_writes_a_cutting_list_and_panels_in_the_units_of_its_scale(world_of, tmp_path):
    world = world_of(square(3), scale=0.001, slides=[{"type": "plane"}])
    [actor] = networks_of(world).values()
    networks.export(actor, tmp_path / "a.csv", "cutting_list")
    assert (tmp_path / "a.csv").read_text().split(",")[4] == "length (mm)"
    assert "4 panels laid flat" in networks.export(actor, tmp_path / "a.dxf", "panels")
    assert ezdxf.readfile(tmp_path / "a.dxf").units == ezdxf.units.MM
