"""The brush, under injected input."""

import numpy as np
import pytest
from imgui_bundle import imgui

from sandbox.editor.commands import COMMANDS
from sandbox.editor.document import Document
from sandbox.playground.copies import copies_in
from sandbox.scene.edits import Add, Remove
from tests.editor.headless import HeadlessEditor

NEAR = 0.15  # m. The picture that gives the depth is 96 pixels wide.


@pytest.fixture
def app(context):
    app = HeadlessEditor(context, "playground")
    app.editor.playback.submit(*(Remove(f"gases.{name}") for name in app.editor.world.scene.gases))
    app.frame()
    return app


def take(app, name):
    app.overlay.mouse.tools["brush"].chosen = name


def test_holding_pours_until_it_is_let_go(app):
    take(app, "snow")
    place = app.to_screen((1, 0, 1.5))
    app.drag(place, place, place)
    snow = app.editor.world.emitters["snow#0"]
    born = snow.born
    app.frame(0.1)
    assert snow.born == born > 10
    np.testing.assert_allclose(snow.position.mean(axis=0)[::2], (1, 1.5), atol=2 * NEAR)


def test_a_drag_builds_a_tower_and_one_undo_takes_it_out(app):
    take(app, "crate")
    before = app.editor.world.scene
    app.drag(app.to_screen((0.5, 0, 1)), app.to_screen((0.5, 1.2, 1)))
    places = app.editor.world.bodies["crate#1"].position
    np.testing.assert_allclose(places, [(0.5, y, 1) for y in (0.2, 0.6, 1)], atol=NEAR)
    COMMANDS["undo"](app.editor)
    app.frame()
    assert app.editor.world.scene == before


def test_a_click_on_a_piece_stacks_on_it_and_the_eraser_takes_both(app):
    take(app, "crate")
    app.drag(app.to_screen((0.5, 0, 1)))
    app.drag(app.to_screen((0.5, 0.25, 1.1)))
    assert app.editor.world.bodies["crate#2"].position[0, 1] == pytest.approx(0.6, abs=0.02)
    take(app, "eraser")
    app.drag(app.to_screen((0.5, 0.4, 1.1)))
    assert not copies_in(app.editor.world.scene)


def test_a_new_crate_does_not_take_the_saved_place_of_an_erased_one(app, tmp_path):
    editor = app.editor
    take(app, "crate")
    app.drag(app.to_screen((0.5, 0, 1)))
    editor.documents.save(editor.playback.document, tmp_path / "yard.toml")
    editor.playback.submit(Remove("bodies.crate#1"))
    app.drag(app.to_screen((-1, 0, 1)))
    editor.playback.submit("reset")
    app.frame()
    (((_, name),),) = copies_in(editor.world.scene).values()
    assert editor.world.bodies[name].position[0, 0] == pytest.approx(-1, abs=NEAR)


def test_the_wheel_sets_the_size_and_with_ctrl_zooms(app):
    io, editor = imgui.get_io(), app.editor
    distance = editor.playback.view.distance
    app.move((500, 400))
    io.add_mouse_wheel_event(0, 4)
    app.frame()
    assert (editor.palette.size, editor.playback.view.distance) == pytest.approx((2, distance))
    io.add_key_event(imgui.Key.mod_ctrl, True)
    io.add_mouse_wheel_event(0, 4)
    app.frame(), app.frame()
    assert editor.palette.size == pytest.approx(2)
    assert editor.playback.view.distance < distance


def test_a_stroke_waits_for_an_edit_that_is_being_compiled(app):
    playback = app.editor.playback
    playback.compile_progress = lambda scene: 0.5
    for name in ("crate", "wall"):
        take(app, name)
        app.drag(app.to_screen((0.5, 0, 1)))
    playback.compile_progress = lambda scene: 1.0
    app.frame()
    assert [copy.material for copy in copies_in(app.editor.world.scene)] == ["crate"]


def test_a_stroke_does_not_go_on_in_a_scene_that_is_opened_meanwhile(app):
    take(app, "crate")
    app.move(app.to_screen((0.5, 0, 1))), app.button(True)
    app.editor.documents.show(Document.of("fountain"))
    app.frame(), app.button(False), app.frame()
    assert app.editor.world.scene.title == "Fountain"
    assert not copies_in(app.editor.world.scene)


def test_an_eraser_that_is_refused_says_why_and_can_be_let_go(app):
    take(app, "wall")
    app.drag(app.to_screen((0.5, 0, 1)))
    app.editor.playback.submit(Add("emitters.a", {"shape": {"type": "collider", "name": "wall#1"}}))
    app.frame()
    take(app, "eraser")
    app.drag(app.to_screen((0.5, 0.4, 1.1)))
    assert "needs it" in app.editor.playback.error
    app.editor.playback.error = ""
    app.frame()
    assert app.editor.playback.error == ""
