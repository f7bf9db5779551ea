"""The sound of a clip, as a player decodes it."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import sandbox
from sandbox.audio.voices import RATE
from sandbox.export.pictures.video import ffmpeg_with
from sandbox.history.run import CameraSample, Run, Take
from sandbox.history.run_file import save_run
from sandbox.scene.view import View
from sandbox.systems.registry import Burst
from sandbox.world import Entry
from tests.export.scenes import DOT, SMALL, frames_of, written
from tests.worlds import thorough

# It dies in the step that ends at 0.5 s, 5 m from the camera and to its left.
CLICK = DOT | {"speed": 0, "lifetime": 0.49, "sounds": [{"voice": "click"}]}
DELAY = 5 / 343


def sound_of(path):
    """(n, 2), or None if it has none."""
    raw = f"-vn -f f32le -ac 2 -ar {RATE} -".split()
    command = [ffmpeg_with("libx264"), "-v", "error", "-i", f"file:{path}", *raw]
    done = subprocess.run(command, capture_output=True)
    return None if done.returncode else np.frombuffer(done.stdout, np.float32).reshape(-1, 2)


def onsets(sound):
    loud = np.flatnonzero(abs(sound).max(axis=1) > 0.05) / RATE
    return loud[np.diff(loud, prepend=-1) > 0.05]


@pytest.mark.parametrize("output", ["a.mp4", "a.webm --transparent"])
def test_a_clip_has_each_sound_on_time_from_its_side_and_the_same_each_time(command, output):
    name, timing = output.split()[0], ("--start", 0.2, "--seconds", 0.5, "--fps", 4)
    job = "render", written(emitters={"a": CLICK}), *timing, *SMALL, "-o", *output.split()
    assert command(*job)[0] == 0
    sound, frames, first = sound_of(name), frames_of(name), Path(name).read_bytes()
    assert len(sound) / RATE == pytest.approx(0.5, abs=0.025)
    assert onsets(sound) == pytest.approx([0.3 + DELAY], abs=0.002)  # After the last frame.
    assert sound[:, 0].std() > 5 * sound[:, 1].std()
    assert (len(frames), frames[..., 3].min()) == (2, 255 * (name == "a.mp4"))
    command(*job)
    assert Path(name).read_bytes() == first
    assert sorted(os.listdir()) == sorted([name, "a.toml"])  # noqa: PTH208


@pytest.mark.parametrize("device", [pytest.param("gpu", marks=pytest.mark.gpu), thorough("cpu")])
def test_a_sound_from_before_the_start_still_arrives(command, device):
    scene = written(emitters={"a": CLICK | {"position": [0, 0, 4 - 34.3]}})
    timing = "--start", 0.55, "--seconds", 0.2, "--fps", 5
    command("render", scene, *timing, *SMALL, "--device", device, "-o", "a.mp4")
    assert onsets(8 * sound_of("a.mp4")) == pytest.approx([0.05], abs=0.002)


def test_a_muted_clip_and_a_silent_scene_have_no_track(command):
    job = "--seconds", 0.1, *SMALL, "-o", "a.mp4"
    command("render", written(emitters={"a": CLICK}), *job, "--mute")
    assert sound_of("a.mp4") is None
    command("render", written(emitters={"a": DOT}), *job)
    assert sound_of("a.mp4") is None


def test_a_run_is_heard_as_it_was_played(command):
    clicks = [{"voice": "click", "on": on} for on in ("birth", "death")]
    scene = sandbox.load(written(emitters={"a": CLICK | {"bursts": [], "sounds": clicks}}))
    log, slowly = (Entry(3, Burst("a", 1)),), (CameraSample(0.7, View.of(scene.camera), 0.5),)
    save_run(Run((Take(scene, log, (), 0, 0.2), Take(scene, log, slowly, 0, 0.7))), Path("a.run"))
    command("render", "a.run", "--fps", 5, *SMALL, "-o", "a.mp4")
    expected = np.array([0.1, 0.2 + 2 * 0.1, 0.2 + 2 * 0.6]) + DELAY
    assert onsets(sound_of("a.mp4")) == pytest.approx(expected, abs=0.002)


def test_a_loops_sound_wraps_around_with_its_picture(command):
    dots = CLICK | {"bursts": [{"count": 1, "time": 0.4}], "lifetime": 0.29}
    job = "--loop", "--seconds", 0.5, "--fps", 30, *SMALL
    command("render", written(emitters={"a": dots}), *job, "-o", "a.mp4")
    is_seen = frames_of("a.mp4")[:, 32, 8, 0] > 128
    vanishes = np.flatnonzero(np.roll(is_seen, 1) & ~is_seen) / 30
    assert onsets(sound_of("a.mp4")) == pytest.approx(vanishes + DELAY, abs=0.002)
