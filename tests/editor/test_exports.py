import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

import sandbox
from sandbox.editor.document import Document
from sandbox.editor.pointer import Viewport
from sandbox.forces import FORCES
from sandbox.render.camera import matrices_of
from sandbox.scene.view import View
from tests.editor.headless import editor_of, run_frame
from tests.export.scenes import CAMERA, DOT, frames_of, red_x
from tests.worlds import scene_of

pytestmark = pytest.mark.usefixtures("shared_context")


def editor_with(settings, **tables):
    editor = editor_of(Document(scene_of(camera=CAMERA, emitters={"a": DOT}, **tables), "dot"))
    vars(editor.exports.settings).update(picture=(64, 64), **settings)
    return editor


def finish(editor):
    while editor.exports.tasks:
        time.sleep(0.05)
        run_frame(editor)


def test_a_scripts_own_force_and_the_present_view_reach_the_other_process(tmp_path, monkeypatch):
    monkeypatch.setattr(FORCES, "_kinds", dict(FORCES))

    @sandbox.force
    def brake(particles, by=sandbox.param(1.0, "Slows it")):
        print("chatter 🔥", sys.stdin.read())
        return np.array([-by, 0, 0])

    editor = editor_with({"kind": "One PNG", "start": 1}, forces={"f": {"type": "brake", "by": 4}})
    editor.playback.view = replace(editor.playback.view, target=(1, 0, 0))
    editor.exports.export(tmp_path / "a.png")
    finish(editor)
    assert red_x(frames_of(tmp_path / "a.png")) == pytest.approx([-3 + 5 - 2 - 1], abs=0.03)
    assert "a.png" in editor.notice


def test_cancelling_leaves_nothing_and_fitting_moves_the_view(tmp_path):
    editor = editor_with({"kind": "WebP", "seconds": 9999})
    editor.exports.export(tmp_path / "a.webp")
    while not list(tmp_path.glob(".*.part")):
        assert not next(iter(editor.exports.tasks)).is_done
        time.sleep(0.05)
    next(iter(editor.exports.tasks)).cancel()
    editor.exports.settings.seconds, editor.playback.view = (
        0,
        editor.playback.view.zoomed(-9).panned(1, 1),
    )
    editor.exports.fit_view()
    finish(editor)
    assert (editor.playback.error, list(tmp_path.glob("*.*"))) == ("", [])
    assert editor.playback.view.target == pytest.approx((0, 0, 0), abs=0.3)
    assert editor.playback.view.distance == pytest.approx(3.75 / 0.9, rel=0.1)


def test_an_export_outlives_the_program_that_began_it(tmp_path):
    script = f"""from pathlib import Path
from tests.editor.test_exports import editor_with
editor = editor_with({{"kind": "GIF"}})
editor.exports.export(Path({str(tmp_path / "a.gif")!r}))
editor.exports.close()"""
    assert "in the background" in subprocess.check_output([sys.executable, "-c", script], text=True)
    deadline = time.monotonic() + 240
    while not (tmp_path / "a.gif").exists():
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert len(frames_of(tmp_path / "a.gif")) == 30


@pytest.mark.parametrize("is_orthographic", [False, True])
def test_the_pointer_agrees_with_the_picture(is_orthographic):
    view, point = View((1, 2, 3), 9, 0.4, 0.3, 0.8, is_orthographic, -0.2), np.array([2.0, 1, -1])
    viewport, clip = Viewport(view, (200, 100)), matrices_of(view, (200, 100)).matrix @ (*point, 1)
    (place,), (ahead,) = viewport.project(point)
    assert place == pytest.approx((clip[:2] / clip[3] * (1, -1) + 1) * (100, 50), abs=1e-3)
    assert viewport.unproject(place, ahead) == pytest.approx(point)
