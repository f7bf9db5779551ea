import numpy as np
import pytest

import sandbox
from sandbox import formfinding
from sandbox.editor import networks
from sandbox.world.actions import Settle
from tests.drawings import grid, grid_edges, obj_text
from tests.editor.desk import Desk, bench_of, settle

SITE = np.array([4.5e8, 5.4e8, 3e5])  # mm


@pytest.fixture
def survey(tmp_path):
    nodes, index = grid(5)
    np.savetxt(tmp_path / "roof.csv", (nodes * 5000 + SITE)[grid_edges(index)].reshape(-1, 6))
    return tmp_path / "roof.csv"


def test_a_dropped_drawing_is_pulled_about_and_goes_back_in_its_own_units(context, survey):
    desk = Desk(context, "bridge")
    bench = desk.bench
    bench.take_dropped(survey)
    desk.frame(), desk.frame()
    net = bench.world.bodies["net"]
    assert abs(net.position).max() < 6
    corner, other = np.flatnonzero(net.pinned)[:2]
    x, y = desk.spot(net.position[corner])
    desk.drag((x, y), (x, y - 20), (x, y - 60))
    bench.player.submit(Settle("net"))
    desk.frame()
    assert desk.spot(net.position[corner]) == pytest.approx([x, y - 60], abs=1.5)

    desk.overlay.hand.take("pin")
    bench.player.paused, place = True, net.position[other + 1]
    for node in (other, other + 1):
        desk.drag(desk.spot(net.position[node]))
    bench.player.submit(Settle("net"))
    desk.frame()
    assert net.pinned[[other, other + 1]].tolist() == [False, True]
    assert net.position[other + 1] == pytest.approx(place, abs=1e-3)

    networks.export(bench.network, survey.with_name("found.dxf"))
    back = formfinding.read(survey.with_name("found.dxf"))
    assert abs(back.nodes[back.marked] - SITE - [5000, 5000, 0]).sum(axis=1).min() < 1e-3
    with pytest.raises(sandbox.SandboxError, match="drawing itself"):
        networks.export(bench.network, survey)
    sandbox.save(bench.world.scene, survey.with_name("roof.toml"))
    assert sandbox.load(survey.with_name("roof.toml")) == bench.world.scene


def test_a_model_is_still_dropped_as_cloth_and_a_broken_drawing_changes_nothing(tmp_path):
    bench = bench_of("bridge")
    (tmp_path / "model.obj").write_text(obj_text(np.eye(3), ("a", "f", [range(3)])))
    (tmp_path / "broken.obj").write_text("v 0 0 0\nl 1 2\n")
    bench.take_dropped(tmp_path / "model.obj")
    with pytest.raises(sandbox.SandboxError, match="line 2"):
        bench.take_dropped(tmp_path / "broken.obj")
    settle(bench)
    assert list(bench.world.bodies) == ["truss", "mesh"]


def test_panels_show_their_warp(shoot):
    world = sandbox.World(sandbox.load("panels"))

    def warm_share():
        red, _, blue = shoot(world)[..., :3].astype(int).T
        return (red > blue + 60).mean()

    both = warm_share()
    world.settle("flat")
    assert warm_share() == pytest.approx(both / 2, rel=0.3)
    assert both > 0.02
