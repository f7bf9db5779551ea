"""Keyframes in the editor, and editing while paused."""

import numpy as np
import pytest
from imgui_bundle import imgui

import sandbox
from sandbox.editor import keying, playback
from sandbox.editor.commands import COMMANDS
from sandbox.editor.document import Document
from sandbox.scene.edits import Move, Remove, Set
from sandbox.systems.emitters.actions import Burst
from tests.editor.headless import HeadlessEditor, editor_of, run_frame
from tests.worlds import GRAVITY, bits, scene_of

EMITTERS = {"a": {"rate": 60}, "b": {}}
RATE = {"path": "emitters.a.rate", "keys": [[0, 60], [2, 180]]}
EYE = {"path": "camera.position", "keys": [[0, [0, 2, 4]], [2, [0, 2, 8]]]}


def document(**tracks):
    return Document(scene_of(emitters=EMITTERS, forces=GRAVITY, tracks=tracks), "test")


def settle(editor):
    run_frame(editor, 1)
    while editor.playback.resimulated is not None or editor.playback.seek_target is not None:
        run_frame(editor, 1)


def paused_at(time, **tracks):
    editor = editor_of(document(**tracks))
    editor.playback.paused = True
    editor.playback.go_to(time)
    settle(editor)
    return editor


def keys_of(editor, name="t"):
    return editor.playback.document.scene.tracks[name].keys


def test_an_edit_from_the_start_gives_the_frame_that_the_new_scene_would(monkeypatch):
    monkeypatch.setattr(playback, "_RESIMULATION_BUDGET", 0)  # A step in each frame.
    editor = paused_at(0.25)
    played = editor.playback
    played.submit(Burst("b", 5))
    run_frame(editor)
    played.go_to(0.5)
    settle(editor)
    old, before = editor.world, bits(editor.world)
    COMMANDS["resimulates"](editor)
    played.submit(Set("emitters.a.speed", 9))
    for _ in range(30):
        run_frame(editor, 1)
    assert (editor.world, played.resimulated) == (old, 0.5)
    assert editor.world.scene.emitters["a"].speed == 9  # The inspector has it at once.
    settle(editor)
    fresh = sandbox.World(played.document.scene)
    fresh.step(30), fresh.burst("b", 5), fresh.step(30)
    assert bits(editor.world) == bits(fresh) != before
    assert played.paused
    played.submit("undo")
    settle(editor)
    assert bits(editor.world) == before
    played.seek(10)
    settle(editor)
    assert editor.world.steps == 10


def test_otherwise_or_once_cancelled_it_holds_from_now_on(monkeypatch):
    monkeypatch.setattr(playback, "_RESIMULATION_BUDGET", 0)
    editor = paused_at(0.25)
    before = bits(editor.world)
    editor.playback.submit(Set("emitters.a.speed", 9))
    settle(editor)
    editor.playback.resimulates = True
    editor.playback.submit(Set("emitters.a.speed", 5))
    run_frame(editor, 1)
    editor.playback.stop_resimulating()
    settle(editor)
    assert (bits(editor.world), editor.world.scene.emitters["a"].speed) == (before, 5)


def test_it_keeps_the_time_at_a_new_step_rate_and_drops_bursts_of_what_is_gone():
    editor = paused_at(0.25)
    editor.playback.resimulates = True
    editor.playback.submit(Burst("b", 5), Remove("emitters.b"), Set("simulation.step_rate", 40))
    settle(editor)
    assert (editor.world.steps, editor.world.log, editor.playback.error) == (10, (), "")


def test_an_edit_of_a_tracked_value_sets_a_key_that_holds_for_the_whole_run():
    editor = paused_at(1, t=RATE, x={"path": "emitters.b.position[0]", "keys": [[0, 0]]})
    editor.playback.submit(Set("emitters.a.rate", 600), Move("emitters.b.position", (1, 2, 3)))
    settle(editor)
    assert keys_of(editor) == ((0, 60), (1, 600), (2, 180))
    assert keys_of(editor, "x") == ((0, 0), (1, 1))
    assert editor.world.scene.emitters["b"].position == (0, 2, 3)
    assert editor.world.emitters["a"].born == pytest.approx(330, abs=3)
    editor.playback.go_to(0)
    settle(editor)
    assert editor.world.scene is editor.playback.document.scene


def test_the_view_follows_the_camera_until_it_is_turned_and_its_keys_need_no_steps():
    editor = paused_at(1, t=EYE)
    played, world = editor.playback, editor.world
    assert played.view.distance == pytest.approx(6)
    played.view = played.view.zoomed(np.log(2) / np.log(0.88))
    played.go_to(0.5)
    settle(editor)
    assert played.view.distance == pytest.approx(12)
    editor.edit_keys(*keying.camera_keys(world, played.view))
    run_frame(editor)
    assert (editor.world, played.resimulated, played.history.end) == (world, None, 120)
    assert keys_of(editor)[1] == (0.5, (0, 2, 12))
    played.go_to(0.25)
    settle(editor)
    assert played.view.distance == pytest.approx(8)


def test_keys_are_dragged_added_and_removed_with_undo(context):
    app = HeadlessEditor(context, document(t=RATE))
    editor, timeline = app.editor, app.overlay.timeline
    editor.edit_keys()
    app.frame(), app.frame()

    def at(time):
        return timeline.axis.x_of(time), timeline.lanes["t"]

    app.drag(at(2), at(2.5), at(3))
    assert keys_of(editor)[1] == pytest.approx((3, 180), abs=0.02)
    editor.playback.submit("undo")
    app.frame()
    assert keys_of(editor) == ((0, 60), (2, 180))
    app.move(at(1))
    for is_down in (True, False, True, False):
        app.button(is_down)
    assert np.allclose(keys_of(editor), [(0, 60), (1, 120), (2, 180)], rtol=0.02)
    app.frame(0.4)
    app.drag(at(1))
    settle(editor)
    assert editor.world.time == pytest.approx(keys_of(editor)[1][0], abs=1e-5)
    assert editor.selection == ("emitters", "a")
    app.drag(at(1), button=1)
    assert len(keys_of(editor)) == 2
    app.drag((at(0.5)[0], at(0)[1] - imgui.get_frame_height_with_spacing()))
    settle(editor)
    assert editor.world.time == pytest.approx(0.5, abs=0.02)
