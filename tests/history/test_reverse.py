"""Time running backwards, and the instant replay that shows it."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from sandbox.editor.document import Document
from sandbox.errors import MachineError
from sandbox.export.frame_times import Timing, moments
from sandbox.export.pictures.video import MP4
from sandbox.export.progress import no_progress
from sandbox.history.reverse import ReversePlay
from sandbox.scene.edits import Set
from sandbox.systems.emitters.actions import Burst
from sandbox.world import bytes_of, watch
from tests.editor.headless import editor_of, run_frame
from tests.history.test_rewind import played, recorded
from tests.worlds import bits, scene_of, spray

DRIFTING = {"lifetime": 1e6, "speed": 1, "direction": [1, 0, 0], "bursts": [{"count": 1}]}


@pytest.mark.parametrize("timeout", [0, 10])
def test_playing_backwards_shows_the_bits_that_were_first_seen(timeout):
    history, world, seen = played()
    reverse, shown = ReversePlay(history), []
    while not reverse.is_at_start:
        reverse.advance(1 / 60, 1.0, timeout)
        shown.append(world.steps)
        assert (bits(world), world.scene) == seen[world.steps]
    assert set(np.diff(shown)) <= {0, -1}


def test_each_step_is_repeated_once_and_the_work_is_spread_over_the_frames(monkeypatch):
    monkeypatch.setattr("sandbox.history.rewind._WORK_PER_COPY", 0)  # That is timed.
    world, _ = spray(60, 1000)
    history = recorded(world, budget=400 * bytes_of(world))
    watch(world, lambda _: history.stepped(0.025 / 50))  # Checkpoints are 50 steps apart.
    world.step(300)
    taken = []
    watch(world, lambda _: (taken.append(frame), history.stepped(0)))
    reverse = ReversePlay(history)
    for frame in range(300):
        reverse.advance(1 / 60, 1.0)
        assert world.steps == 299 - frame
    assert len(taken) <= 300
    assert np.bincount(taken)[1:].max() <= 2


def playing(seconds, editor=None):
    editor = editor or editor_of(Document(scene_of(60, emitters={"dot": DRIFTING}), "dot"))
    for _ in range(round(seconds * 20)):
        run_frame(editor, 1 / 20)
    return editor


def rewind(editor, seconds):
    editor.playback.start_rewinding()
    playing(seconds, editor)
    editor.playback.stop_rewinding()


def test_what_was_rewound_does_not_happen_again_and_its_edits_are_one_undo_away():
    editor = playing(1)
    editor.playback.submit(Burst("dot", 5, (0, 0, 0)), Set("emitters.dot.size", 3))
    rewind(playing(0.5, editor), 1)
    assert editor.world.time == pytest.approx(0.5)
    playing(1, editor)
    assert (editor.world.time, len(editor.world.emitters["dot"])) == (pytest.approx(1.5), 1)
    assert editor.playback.document.scene.emitters["dot"].size != 3
    editor.playback.submit("undo")
    assert playing(0.05, editor).world.scene.emitters["dot"].size == 3
    replayed = editor.playback.recorder.whole().takes[0].world()
    replayed.step(editor.world.steps)
    assert bits(replayed) == bits(editor.world)


def test_the_instant_replay_is_the_last_ten_seconds_with_their_rewind_and_their_camera():
    editor = playing(11)
    first_view = editor.playback.view
    editor.playback.submit(Burst("dot", 5, (0, 0, 0)))
    rewind(playing(0.5, editor), 1)
    editor.playback.view = first_view.orbited(0.2, 0)
    playing(2, editor)
    run = pickle.loads(pickle.dumps(editor.playback.instant_replay.run(editor.playback.history)))
    assert run.seconds == pytest.approx(10)
    assert all(take.checkpoint for take in run.takes)
    shown = [
        (each.instant.time, each.instant.items["dot"][0].count, each.view.yaw)
        for each in moments(run, Timing(Fraction(1, 8), Fraction(4), 40), no_progress)
    ]
    times, counts, yaws = np.transpose(shown)
    assert times == pytest.approx(np.interp(np.arange(40) / 4 + 1 / 8, *KNOTS))
    assert np.flatnonzero(counts == 6).tolist() == [26, 27, 28, 29]
    assert yaws[[0, -1]] == pytest.approx([first_view.yaw, editor.playback.view.yaw])


KNOTS = [0, 7, 8, 10], [4.5, 11.5, 10.5, 12.5]  # Seconds of the clip, and of the world.


@pytest.mark.thorough
def test_a_clip_needs_no_video_extra(monkeypatch):
    def missing(*_, **__):
        raise MachineError("no ffmpeg")

    monkeypatch.setattr(type(MP4), "check", missing)
    editor = playing(0.5)
    editor.exports.settings.picture = 64, 36
    editor.exports.save_clip()
    (task,) = editor.exports.tasks
    while not task.is_done:
        task._process.wait()
    assert task.error == ""
    with Image.open(task.job.output) as clip:
        assert (clip.format, clip.size) == ("WEBP", (64, 36))
