"""The forces on a picked thing, against statics, and the ruler."""

import math

import numpy as np
import pytest

from sandbox.editor import probe
from sandbox.editor.document import Document
from sandbox.editor.pointer import Pick
from tests.editor.headless import HeadlessEditor, editor_of, run_frame
from tests.worlds import GRAVITY, G, scene_of, world_of

CUBE = {"type": "rigid", "shape": {"type": "box", "size": [1, 1, 1]}, "density": 2, "friction": 1}
CAMERA = {"position": [0, 0, 10], "target": [0, 0, 0]}


def forces_on(name, number=0, seconds=0.5, forces=GRAVITY, **tables):
    editor = editor_of(Document(scene_of(forces=forces, **tables), "lesson"))
    editor.picked = Pick(name, number, np.zeros(3))
    for _ in range(round(seconds * 30)):
        run_frame(editor, 1 / 30)
    return {label: force.tolist() for label, force in editor.reading.forces.items()}


def near(**forces):
    return {label: pytest.approx(force, abs=0.1) for label, force in forces.items()}


@pytest.mark.parametrize("ion", [{"type": "points", "mass": 2}, CUBE], ids=["node", "piece"])
@pytest.mark.parametrize("selected", [("", ""), ("forces", "gap"), ("bodies", "ion")])
def test_the_field_arrows_show_an_electric_field_that_only_a_body_feels(ion, selected):
    forces = {"gap": {"type": "electric", "field": [0, 4, 0]}}
    world = world_of(forces=forces, emitters={"dust": {}}, bodies={"ion": ion | {"charge": -3}})
    assert probe.field(world, np.zeros((1, 3)), *selected)[0] == pytest.approx([0, -6, 0])


def test_a_crate_on_a_slope_has_its_weight_a_normal_force_and_friction():
    sine, cosine = math.sin(math.radians(20)), math.cos(math.radians(20))
    up, along = np.array([-sine, cosine, 0]), np.array([cosine, sine, 0])
    crate = CUBE | {"position": (up / 2).tolist(), "rotation": [0, 0, 20]}
    slope = {"type": "plane", "normal": up.tolist(), "friction": 1}
    found = forces_on("crate", seconds=2, bodies={"crate": crate}, colliders={"slope": slope})
    parts = {"normal: slope": up * 2 * G * cosine, "friction: slope": along * 2 * G * sine}
    assert found == near(gravity=[0, -2 * G, 0], **parts)


def test_the_lower_crate_of_two_is_pressed_from_both_sides():
    crates = CUBE | {"positions": [[0, 0.5, 0], [0, 1.5, 0]]}
    found = forces_on("crates", bodies={"crates": crates}, colliders={"floor": {"type": "plane"}})
    assert found["normal: floor"] == pytest.approx([0, 4 * G, 0], abs=0.2)
    assert found["normal: crates 1"] == pytest.approx([0, -2 * G, 0], abs=0.2)


def test_a_piece_between_two_joints_feels_both():
    bodies = {"upper": CUBE, "lower": CUBE | {"position": [0, -2, 0]}}
    joints = {
        "top": {"type": "ball", "bodies": ["upper"], "position": [0, 1, 0]},
        "link": {"type": "ball", "bodies": ["lower", "upper"], "position": [0, -1, 0]},
    }
    parts = {"joint: top": [0, 4 * G, 0], "joint: link": [0, -2 * G, 0]}
    assert forces_on("upper", bodies=bodies, joints=joints) == near(gravity=[0, -2 * G, 0], **parts)


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (1, {"spring to node 0": [0, 2 * G, 0], "spring to node 2": [0, -G, 0]}),
        (0, {"spring to node 1": [0, -2 * G, 0], "pin": [0, 3 * G, 0]}),
    ],
)
def test_a_node_has_each_spring_and_its_pin(node, expected):
    chain = {"type": "points", "positions": [[0, 0, 0], [0, -1, 0], [0, -2, 0]], "pins": [0]}
    chain |= {"springs": [[0, 1], [1, 2]], "rest_length": [1 - 2 * G / 100, 1 - G / 100]}
    assert forces_on("chain", node, bodies={"chain": chain}) == near(gravity=[0, -G, 0], **expected)


@pytest.mark.parametrize(("height", "contacts"), [(0, {"contacts": [-0.3 * G, G, 0]}), (9, {})])
def test_a_particle_that_slides_is_held_up_and_back_and_one_in_flight_is_not(height, contacts):
    puck = {
        "bursts": [{"count": 1}],
        "position": [0, height, 0],
        "direction": [1, 0, 0],
        "speed": 5,
    }
    floor = {"floor": {"type": "plane", "friction": 0.3}}
    found = forces_on("puck", emitters={"puck": puck}, colliders=floor)
    assert found == near(gravity=[0, -G, 0], **contacts)


def test_the_magnetic_force_is_q_v_cross_b():
    ion = {"type": "points", "velocity": [3, 0, 0], "charge": 2}
    forces = {"b": {"type": "magnetic", "field": [0, 0, math.pi]}}
    found = forces_on("ion", seconds=1, forces=forces, bodies={"ion": ion})
    assert found == {"b": pytest.approx([0, -6 * math.pi, 0], abs=1.5)}


def test_a_click_picks_a_piece_and_the_ruler_snaps_to_centres(context):
    bodies = {
        "crate": CUBE | {"position": [-2, -1, 0]},
        "ball": {"type": "points", "position": [1, 3, 0]},
    }
    app = HeadlessEditor(context, Document(scene_of(camera=CAMERA, bodies=bodies), "lesson"))
    app.drag(app.to_screen([-2, -1, 0]))
    assert app.editor.picked[:2] == ("crate", 0)
    app.overlay.mouse.select_tool("ruler")
    ruler = app.overlay.mouse.tool
    app.drag(np.add(app.to_screen([-2, -1, 0]), 4), np.add(app.to_screen([1, 3, 0]), -4))
    assert ruler.words.startswith("5 m at 53.1°")
    app.drag(app.to_screen([0, 0, 0]), app.to_screen([2, 0, 0]))
    assert math.dist(*ruler.ends) == pytest.approx(2, abs=0.03)
