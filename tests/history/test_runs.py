import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import sandbox
from sandbox.editor.document import Document
from sandbox.history import run_file
from sandbox.history.run import CameraPath, CameraSample, Run, Take
from sandbox.kinds import Attractor, SphereRegion, SphereShape
from sandbox.scene.edits import Add, Remove, Rename, Replace, Set
from sandbox.scene.view import View
from sandbox.simulation.actions import Action
from sandbox.systems.bodies.actions import Cut, Pull, Settle
from sandbox.systems.emitters.actions import Burst, Scatter
from sandbox.systems.emitters.pouring import Pour
from sandbox.systems.rigid.actions import Carry
from sandbox.world.actions import Erase, Exert, LetGo
from sandbox.world.spawning import MoveEffect, Spawn, StopEffect
from tests.editor.headless import editor_of, run_frame
from tests.export.scenes import CAMERA, DOT, SMALL, SPRAY, frames_of, red_x
from tests.worlds import GRAVITY, bits, scene_of

FORMAT_1 = Path(__file__).with_name("format-1.run")
DRAWING = Path(__file__).parents[1] / "scene" / "format-1.obj"


def played(folder):
    """An editor in which every kind of change has been made."""
    shutil.copy(DRAWING, folder / "net.obj")
    cloth = {"type": "cloth", "resolution": [4, 4], "pins": [0]}
    net = {"type": "network", "file": str(folder / "net.obj"), "anchors": [0, 1, 2]}
    scene = scene_of(30, emitters={"a": SPRAY}, bodies={"b": cloth, "n": net}, forces=GRAVITY)
    editor = editor_of(Document(scene, "mine"))
    for change in (
        Set("emitters.a.rate", 0.1 + 0.2),
        Burst("a", 5, (1.0, 2.0, 3.0)),
        Scatter("a", 5, (0.0, 0.0, 0.0), (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)),
        Exert((Attractor(strength=3, region=SphereRegion(radius=9)),)),
        Pull("b", 5, (0.0, 1.0, 0.0)),
        Add("bodies.r", {"type": "rigid", "touches": []}),
        Carry("r", 0, (0.1, 0.0, 0.0), (0.0, 1.0, 0.0)),
        LetGo(),
        Pour("a", 9, (0.0, 1.0, 0.0), (1.0, 1.0, 0.0), 0.3, 0.1, 4),
        Erase((0.0, 1.0, 0.0), (0.0, 2.0, 0.0), 0.5),
        Cut("b", (1, 2)),
        Settle("n"),
        Spawn(scene_of(emitters={"a": SPRAY}), (1.0, 0.0, 0.0), (0.0, 0.0, 30.0), 2.0),
        MoveEffect(0, (0.0, 1.0, 0.0)),
        StopEffect(0),
        Add("forces.swirl", {"type": "vortex"}),
        Set("emitters.a.shape", SphereShape(radius=2)),
        Set("emitters.a.shape", {"type": "mesh", "file": str(folder / "net.obj")}),
        Add("forces.late", {"type": "blast"}),  # The editor starts it.
        Set("simulation.step_rate", 50),
        Rename("emitters.a", "é"),
        Remove("forces.swirl"),
        Add("emitters.late", {"bursts": [{"count": 1}]}),  # The editor logs a `Start` for it.
        "undo",
    ):
        editor.playback.submit(change)
        editor.playback.view = editor.playback.view.orbited(0.01, 0)
        run_frame(editor, 0.07)
        assert not editor.playback.error
    return editor


def test_a_saved_run_repeats_every_bit_from_another_folder(tmp_path):
    (tmp_path / "here").mkdir()
    editor = played(tmp_path / "here")
    run_file.save_run(editor.playback.recorder.whole(), tmp_path / "here/a.run")
    (tmp_path / "here").rename(tmp_path / "there")
    [take] = run_file.load_run(tmp_path / "there/a.run").takes
    world = take.world()
    world.step(editor.world.steps)
    assert bits(world) == bits(editor.world)
    assert take.view_at(take.end) == editor.playback.view
    kinds = {Set, Add, Remove, Rename, Replace, *Action.__subclasses__()}
    # By name, as a dataclass with slots is listed twice.
    assert {type(entry.change).__name__ for entry in take.log} == {k.__name__ for k in kinds}


def test_format_1_still_opens_and_plays():
    [take] = run_file.load_run(FORMAT_1).takes
    world = take.world()
    world.step(50)
    assert len(world.log) == 15
    assert (list(world.emitters), world.scene.simulation.step_rate) == (["é"], 50)


@pytest.mark.usefixtures("shared_context")
def test_a_recording_has_its_edits_and_camera_and_goes_on_past_a_reset(command):
    still = DOT | {"speed": 0, "position": [0, 0, 0], "lifetime": 99}
    editor = editor_of(Document(scene_of(40, camera=CAMERA, emitters={"a": still}), "dot"))
    playback = editor.playback
    run_frame(editor, 0.2)
    playback.recorder.start()
    run_frame(editor, 0.2)
    playback.view = replace(playback.view, target=(2, 0, 0))
    for _ in range(4):
        run_frame(editor, 0.05)
    playback.submit("reset"), run_frame(editor), run_frame(editor)
    playback.submit(Set("emitters.a.position", [3, 0, 0]))
    run_frame(editor, 0.2)
    run_file.save_run(playback.recorder.stop(), Path("a.run"))
    options = "--fps", 10, "--start", 0.1, "--seconds", 0.5, "--set", "emitters.a.color=red"
    assert command("render", "a.run", "-o", "f/", *options, *SMALL)[0] == 0
    frames = frames_of("f")[::2]
    assert red_x(frames) == pytest.approx([0, -2, 1], abs=0.05)
    assert frames[..., 1].max() == 0


def test_a_still_camera_takes_two_samples_and_a_replayed_stretch_only_its_own():
    path, view = CameraPath(), View((0, 0, 0), 1, 0, 0, 1)
    for now in range(1, 1000):
        path.record(now - 1, CameraSample(now, view, 1))
    assert [sample.time for sample in path.samples_until(999)] == [1, 999]
    path.record(4, other := CameraSample(5, view.zoomed(1), 1))
    assert path.samples_until(999) == ((1, view, 1), other, (999, view, 1))


def test_a_recording_keeps_its_pace_and_begins_again_if_it_is_rewound_past_its_start():
    editor = editor_of(Document(scene_of(100, emitters={"a": SPRAY}), "a"))
    playback = editor.playback

    def play(seconds):
        for _ in range(round(seconds * 10)):
            run_frame(editor, 0.1)

    play(3), playback.recorder.start(), play(1)
    playback.seek(50), run_frame(editor)
    playback.paused = False
    play(1)
    playback.submit(Set("simulation.speed", 0.5)), play(2)
    playback.time_scale = 0.2
    play(2)
    [take] = playback.recorder.stop().takes
    assert take.seconds == pytest.approx(5, abs=0.15)
    assert [take.time_at(s) for s in (0, 1, 3, 5)] == pytest.approx([0.5, 1.5, 2.5, 2.7], abs=0.03)


def test_a_newer_run_says_so(tmp_path):
    (tmp_path / "a.run").write_text(json.dumps({"format": 2}))
    with pytest.raises(sandbox.SandboxError, match="format 2"):
        run_file.load_run(tmp_path / "a.run")


def test_any_mangled_run_plays_or_is_refused(tmp_path):
    shutil.copy(DRAWING, tmp_path / "format-1.obj")
    text = FORMAT_1.read_text("utf-8").replace("../scene/", "")
    random, refused = np.random.default_rng(0), 0
    values = [match.span(1) for match in re.finditer(r'[:,\[] ?(-?[\d.]+|"[^"]*"(?!:))', text)]
    for _ in range(200):
        start, end = values[random.integers(len(values))]
        scrap = random.choice(["-1", "1e99", "NaN", "null", "[]", "{}", '"x"', "", "true", "0.5"])
        (tmp_path / "a.run").write_text(text[:start] + scrap + text[end:], "utf-8")
        try:
            run_file.load_run(tmp_path / "a.run").takes[0].world().step(12)
        except sandbox.SandboxError:
            refused += 1
    assert 100 < refused < 200


def test_a_font_that_an_edit_names_moves_with_the_run(tmp_path):
    (here := tmp_path / "here").mkdir()
    shutil.copy(DRAWING.with_suffix(".ttf"), here / "a.ttf")
    world = sandbox.World(scene := scene_of(emitters={"a": {}}))
    world.set("emitters.a.shape", {"type": "text", "text": "A", "font": str(here / "a.ttf")})
    run_file.save_run(Run((Take(scene, world.log, (), 0, 1),)), here / "a.run")
    here.rename(there := tmp_path / "there")
    [take] = run_file.load_run(there / "a.run").takes
    assert take.world().scene.emitters["a"].shape.font.path == (there / "a.ttf").resolve()
