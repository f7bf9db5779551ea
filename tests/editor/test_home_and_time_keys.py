"""The home screen, the held keys, and the picture that sharpens."""

import numpy as np
import pytest
from imgui_bundle import imgui

from sandbox.app.still import StillPicture
from sandbox.appearance.items import Lines
from sandbox.editor import catalogue
from sandbox.editor.document import Document
from sandbox.scene.loading import bundled
from tests.editor.headless import HeadlessEditor, editor_of, run_frame
from tests.worlds import scene_of


def hold(ui, key, frames):
    imgui.get_io().add_key_event(key, True)
    for _ in range(frames):
        ui.frame(1 / 20, draws=False)
    held = ui.editor.world.time, ui.editor.playback.time_scale
    imgui.get_io().add_key_event(key, False)
    ui.frame(0, draws=False)
    return held


def test_the_playground_is_first_and_n_follows_the_same_order():
    names = [each.name for each in catalogue.listings()]
    assert (names[:3], sorted(names)) == (["playground", "fireworks", "smoke"], bundled())
    editor = editor_of("fireworks")
    editor.documents.open_bundled(1)
    run_frame(editor)
    assert editor.playback.document.name == "smoke"


def test_the_home_screen_opens_what_is_chosen_and_esc_leads_back(context):
    ui = HeadlessEditor(context, "restitution")
    hold(ui, imgui.Key.escape, 1)
    assert not ui.editor.is_home  # It did not come from there.
    ui.editor.go_home()
    for key in ("r", "down_arrow", "right_arrow", "enter"):
        hold(ui, imgui.Key[key], 1)
    assert (ui.editor.is_home, ui.editor.playback.document.name) == (False, "smoke")
    hold(ui, imgui.Key.escape, 1)
    assert ui.editor.is_home


def test_time_runs_backwards_or_slowly_only_while_its_key_is_held(context):
    ui = HeadlessEditor(context, Document(scene_of(emitters={"drip": {"rate": 5}}), "drip"))
    playback = ui.editor.playback
    before = hold(ui, imgui.Key.j, 20)[0]
    assert hold(ui, imgui.Key.z, 10)[0] == pytest.approx(before - 0.5, abs=0.02)
    assert not any((playback.rewinding, playback.paused, playback.history.is_rewound))
    assert (hold(ui, imgui.Key.s, 10)[1], playback.time_scale) == (0.2, 1)
    assert (hold(ui, imgui.Key.s, 1)[1], playback.time_scale) == (0.2, 0.2)  # A tap toggles it.


def test_a_picture_sharpens_once_when_it_has_been_still_for_a_moment():
    still = StillPicture()

    def redraw(now, height=0):
        return still.redraw((3, [Lines(np.full((1, 2, 3), height))]), now)

    assert [redraw(now) for now in (0, 0.1, 1, 2)] == [*["as usual"] * 2, "sharp", "not at all"]
    assert [redraw(now, height=1) for now in (3, 4)] == ["as usual", "sharp"]
    assert [still.redraw(None, now) for now in (5, 9)] == ["as usual"] * 2
