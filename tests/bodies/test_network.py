import numpy as np
import pytest

import sandbox
from sandbox import formfinding
from sandbox.systems.bodies.actions import Pull
from sandbox.world.actions import LetGo
from tests.drawings import FOLDER, grid, obj_text, quads
from tests.worlds import G, bits, body_of, run


@pytest.fixture
def chain(tmp_path):
    nodes = np.linspace([0, 0, 0], [2, 0, 0], 21)
    (tmp_path / "chain.obj").write_text(obj_text(nodes, ("chain", "l", [range(21)])))
    return {"file": str(tmp_path / "chain.obj"), "anchors": "leaves", "damping": 8}


@pytest.fixture
def sheet(tmp_path):
    nodes, index = grid(6)
    (tmp_path / "sheet.obj").write_text(obj_text(nodes, ("sheet", "f", quads(index))))
    return {
        "file": str(tmp_path / "sheet.obj"),
        "anchors": "corners",
        "damping": 8,
        "total_mass": 9,
    }


def until_settled(world, body):
    while not body.form.settled:
        run(world, 0.25)
        assert world.time < 30


@pytest.mark.parametrize("step_rate", [30, 60, 240])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_parabola_hangs_or_stands(chain, step_rate, sign):
    settings = {"q": 100, "total_mass": 2, "loads": [{"force": [0, 0, -1]}], "vault": sign < 0}
    world, body = body_of("network", step_rate, **chain, **settings)
    assert not body.form.settled
    until_settled(world, body)
    i, load, shape = np.arange(21), 1 + 0.1 * G, body.form.shape
    assert shape.nodes[:, 2] == pytest.approx(-sign * load * i * (20 - i) / 200, abs=1e-3)
    assert body.position[:, 1] == pytest.approx(shape.nodes[:, 2])
    assert body.tension == pytest.approx(sign * 100 * shape.lengths)
    assert shape.reactions.sum(axis=0) == pytest.approx([0, 0, 21 + 2 * G], abs=0.01)


@pytest.mark.parametrize("q", [1e4, 1e9])
def test_settling_now_finds_the_catenary_and_stays(chain, q):
    world, body = body_of("network", **chain, q=q, rest_length=1.5, total_mass=q * 1e-7)
    world.settle("body")
    run(world, 0.2)
    assert body.position[:, 1].min() == pytest.approx(-1.0069, abs=1e-4)
    assert body.form.settled


@pytest.mark.parametrize("rest_length", [0, 0.8])
def test_live_and_direct_agree_in_the_drawings_frame(sheet, rest_length):
    frame = {"scale": 2, "position": [5, 1, -3], "rotation": [0, 40, 0]}
    shifts = [{"node": 0, "by": [0, 0, 1]}]
    world, body = body_of(
        "network", 60, **sheet, **frame, q=60, edge_q=200, shifts=shifts, rest_length=rest_length
    )
    start = world.snapshot()
    until_settled(world, body)
    live = body.form.shape
    world.restore(start)
    world.settle("body")
    assert live.nodes == pytest.approx(body.form.shape.nodes, abs=1e-3)
    assert live.forces == pytest.approx(body.form.shape.forces, rel=2e-3)
    assert live.nodes[[0, 35]] == pytest.approx(np.array([[-1, -1, 1], [1, 1, 0]]), abs=1e-5)


def test_anchors_change_while_it_moves_and_loose_parts_wait(chain):
    world, body = body_of("network", 60, **chain | {"anchors": []}, total_mass=2)
    drawn = body.position
    run(world, 0.2)
    assert (body.position == drawn).all()
    assert (len(body.form.loose), body.form.settled) == (21, False)
    with pytest.raises(sandbox.SandboxError, match="loose nodes: 0, 1"):
        world.settle("body")
    world.set("bodies.body.anchors", ["leaves", [1, 0, 0]])
    until_settled(world, body)
    assert body.position[[5, 10], 1] == pytest.approx([-0.1 * G * 25 / 200, 0], abs=1e-4)
    world.cut("body", [2, 4])
    assert body.form.loose.tolist() == [3, 4]


def test_live_panels_are_flat_follow_a_pull_and_rewind(sheet):
    world, body = body_of("network", 60, **sheet, q=40, shifts=[{"node": 0, "by": [0, 0, 0.5]}])
    world.settle("body")
    hung = body.position
    assert body.form.warp.max() > 5 * 0.004
    world.set("bodies.body.planarize", {"tolerance": 0.004})
    until_settled(world, body)
    assert body.form.warp.max() <= 0.004
    assert body.position[body.pinned] == pytest.approx(hung[body.pinned])
    mark, runs = world.snapshot(), []
    for _ in range(2):
        world.restore(mark)
        world.apply(Pull("body", 14, (0.0, 0.5, 0.0)))
        run(world, 0.2)
        runs.append(bits(world))
    assert runs[0] == runs[1]
    world.apply(LetGo())
    world.settle("body")
    assert (body.form.settled, body.form.warp.max() <= 0.004) == (True, True)
    world.remove("bodies.body.planarize")
    until_settled(world, body)
    assert body.position == pytest.approx(hung, abs=1e-9)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("anchors", [[1, 0, 0.5]], "anchors: .*nearest is node 10"),
        ("anchors", [21], "anchors: there is no node 21"),
        ("anchors", "leafs", "did you mean leaves"),
        ("loads", [{"nodes": "layer:roof"}], r"loads\[0\].nodes: there is no layer"),
        ("shifts", [{"node": 30}], "no node 30"),
        ("planarize", {}, "no faces"),
        ("weld", 50, "shorter distance"),
    ],
)
def test_settings_that_do_not_fit_the_drawing(chain, key, value, message):
    world, _ = body_of("network", **chain)
    with pytest.raises(sandbox.SceneError, match=message):
        world.set(f"bodies.body.{key}", value)


def test_a_saved_scene_finds_its_drawing(tmp_path):
    sandbox.save(sandbox.load("tent"), tmp_path / "mine.toml")
    net = sandbox.World(sandbox.load(tmp_path / "mine.toml")).bodies["tent"].form.net
    assert (net.nodes == formfinding.read(FOLDER / "tent.obj").nodes).all()
