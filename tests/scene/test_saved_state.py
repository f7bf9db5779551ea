"""Saving a world as it stands, and opening it again."""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import sandbox
from sandbox.cli import main
from sandbox.editor.document import Document
from sandbox.export.frame_times import moments
from sandbox.export.job import Job
from sandbox.export.progress import no_progress
from sandbox.history.run_file import load_run, save_run
from sandbox.scene import saved_state
from sandbox.scene.edits import Set
from sandbox.systems.emitters.actions import Burst
from sandbox.world.actions import Start
from tests.editor.headless import editor_of, run_frame
from tests.worlds import GRAVITY, G, bits, run, scene_of, world_of

SAMPLE = Path(__file__).with_name("standing.toml")
SEEN = "position velocity age lifetime id color size opacity burnt orientation spin springs"
SEEN += " smoke temperature fuel broken"


def reopened(world, folder):
    sandbox.save(world, folder / "built.toml")
    return sandbox.World(sandbox.load(folder / "built.toml"))


def assert_alike(one, other, tolerance, keys=SEEN):
    assert one.time == pytest.approx(other.time)
    for section in ("emitters", "bodies", "joints", "gases"):
        for name, was in getattr(one, section).items():
            now = getattr(other, section)[name]
            for key in (key for key in keys.split() if hasattr(was, key)):
                if (section, key) != ("gases", "velocity"):
                    pair = getattr(now, key), getattr(was, key)
                    np.testing.assert_allclose(*pair, atol=tolerance, err_msg=f"{name}.{key}")


def test_the_sample_of_format_1_opens_and_goes_on_from_there():
    world = sandbox.World(sandbox.load(SAMPLE))
    drops, crate, smoke = world.emitters["drops"], world.bodies["crate"], world.gases["haze"].smoke
    assert (world.time, world.messages) == (2.5, ())
    assert (drops.id.tolist(), drops.burnt.tolist(), drops.born) == ([7, 9], [0, 0.25], 10)
    assert drops.color == pytest.approx(np.array([[1, 0, 0], [0, 0.2, 1]]))
    assert crate.orientation[0] == pytest.approx([0, 0.6, 0, 0.8])
    assert world.bodies["string"].springs.tolist() == [[0, 1]]
    assert (smoke[5, 2, 0], smoke.sum()) == (0.75, 0.75)
    run(world, 0.5)
    assert drops.position == pytest.approx(np.array([[1.5, 2 - G / 8, 3]]), abs=1e-4)
    assert crate.position[0] == pytest.approx([-9, 8 - G / 8, 0.5], abs=0.01)
    assert crate.spin[0] == pytest.approx([0, 90, 0], abs=0.01)


def test_everything_is_where_it_stood_and_moves_on_as_it_would_have(tmp_path):
    sparks = {"rate": 130, "position": [5, 1, 0], "spread": 40, "color": ["red", "blue"]}
    source = {"position": [20, -0.5, 0], "radius": 0.5, "smoke": 2, "heat": 200}
    world = world_of(
        60,
        forces=GRAVITY,
        colliders={"paddle": {"type": "box", "position": [9, 9, 9], "spin": [0, 50, 0]}},
        emitters={"é/..%41": sparks | {"draw": "ribbon", "min_opacity": 0.1}},
        bodies={
            "sheet": {"type": "cloth", "resolution": [6, 6], "pins": "corners"},
            "door": {"type": "rigid", "position": [-5, 1, 0], "spin": [0, 0, 40]},
        },
        joints={"hinge": {"type": "hinge", "bodies": ["door"], "position": [-5.5, 2, 0]}},
        gases={"air": {"resolution": [1, 12, 8], "position": [20, 0, 0], "sources": [source]}},
    )
    run(world, 0.3)
    world.cut("sheet", [3, 4, 5])
    world.set("colliders.paddle.spin", [0, -10, 0])
    world.add("emitters.late", {"bursts": [{"count": 9, "time": 0.25}], "position": [7, 0, 0]})
    world.apply(Start("emitters.late"))
    run(world, 0.2)
    again = reopened(world, tmp_path)
    assert again.messages == ()
    assert_alike(world, again, 1e-9)
    flows = [each.gases["air"].velocity[:, :-1, :-1] for each in (world, again)]
    assert np.array_equal(*flows)
    run(world, 0.25), run(again, 0.25)
    assert len(again.emitters["late"]) == 9
    assert_alike(world, again, 0.02, "position id springs smoke")


def test_particles_stay_stuck_and_pieces_stay_joined_where_they_were_joined(tmp_path):
    roof = {"type": "plane", "position": [0, 1, 0], "normal": [0, -1, 0], "on_hit": "stick"}
    world = world_of(
        60,
        forces=GRAVITY,
        colliders={"roof": roof},
        emitters={"paint": {"bursts": [{"count": 5}], "speed": 9, "lifetime": 9}},
        bodies={"bob": {"type": "rigid", "position": [9, -1, 0]}},
    )
    run(world, 0.4)
    world.add("joints.pin", {"type": "ball", "bodies": ["bob"], "position": [10, -1, 0]})
    run(world, 0.2)
    again = reopened(world, tmp_path)
    run(world, 0.3), run(again, 0.3)
    assert_alike(world, again, 0.01, "position")
    assert again.emitters["paint"].position[:, 1].min() > 0.9


@pytest.mark.thorough
@pytest.mark.parametrize("name", sandbox.bundled())
def test_any_bundled_scene_can_be_saved_as_it_stands(name, tmp_path):
    world = sandbox.World(sandbox.load(name))
    world.step(10)
    again = reopened(world, tmp_path)
    assert set(again.messages) <= set(world.messages)
    if not any(body.type == "trees" for body in world.scene.bodies.values()):
        assert_alike(world, again, 1e-9)
    again.step(2)


def test_pictures_numbers_and_runs_start_from_the_saved_state(tmp_path):
    job = Job(scene := sandbox.load(SAMPLE), tmp_path / "still.png")
    (still,) = moments(job.run, job.timing(no_progress), no_progress)
    assert still.instant.time == 2.5
    with pytest.raises(SystemExit, match="0"):
        main(["simulate", str(SAMPLE), "--seconds", "0.5", "-o", str(tmp_path / "out.npz")])
    assert np.load(tmp_path / "out.npz")["time"] == pytest.approx(3)

    sandbox.save(sandbox.World(scene), file := tmp_path / "built.toml")
    editor = editor_of(file)
    run_frame(editor, 0.2)
    save_run(editor.playback.recorder.whole(), tmp_path / "played.run")
    editor.save()  # The run does not mind that the state has moved on.
    (take,) = load_run(tmp_path / "played.run").takes
    (replayed := take.world()).step(editor.world.steps)
    assert (take.seconds, bits(replayed)) == (pytest.approx(0.2), bits(editor.world))


def test_the_window_saves_state_only_for_what_was_built_and_keeps_it_meanwhile(tmp_path):
    file, scene = tmp_path / "pond.toml", scene_of(60, emitters={"drops": {"lifetime": 99}})
    editor = editor_of(document := Document(scene, "pond"))
    editor.playback.submit(Burst("drops", 5, None), Set("seed", 3))
    run_frame(editor, 0.1)
    editor.documents.save(document, file)
    assert [*tmp_path.glob("pond*")] == [file]

    document.keeps_state = True
    editor.playback.submit(Burst("drops", 2, None))
    run_frame(editor, 0.1)
    assert document.is_edited
    editor.documents.new()
    run_frame(editor)
    editor.documents.show(document)
    run_frame(editor)
    editor.save()
    assert not document.is_edited
    assert len(sandbox.World(sandbox.load(file)).emitters["drops"]) == 7


def test_an_object_that_no_longer_fits_starts_afresh_and_says_so():
    scene = Set("bodies.string.links", 5).applied_to(sandbox.load(SAMPLE))
    world = sandbox.World(scene)
    assert len(world.emitters["drops"]) == 2
    (message,) = world.messages
    assert '"string" starts afresh' in message


def changed(**arrays):
    def change(path):
        np.savez(path, **{**np.load(path), **arrays})

    return change


def with_a_false_header(path):
    with zipfile.ZipFile(path, "w") as archive, archive.open("time.npy", "w") as entry:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**15,)}
        np.lib.format.write_array_header_1_0(entry, header)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (Path.unlink, "No such file"),
        (lambda path: path.write_bytes(path.read_bytes()[:900]), "is damaged"),
        (lambda path: np.savez(path, x=[1]), "not a state file"),
        (with_a_false_header, "time is damaged"),
        (changed(format=2), "reads up to 1: upgrade"),
        (changed(time=np.array([print], object)), "time is damaged"),
        (changed(**{"emitters/drops/age": [1, np.nan]}), "emitters/drops/age: expected numbers"),
        (changed(**{"emitters/drops/age": [1]}), r"expected the shape \(2,\)"),
        (changed(**{"bodies/string/torn": [[0.5, 1]]}), "expected whole numbers"),
    ],
)
def test_a_damaged_or_missing_state_file_is_named_with_the_cause(damage, words, tmp_path):
    for file in (SAMPLE, saved_state.beside(SAMPLE)):
        shutil.copy(file, tmp_path)
    damage(tmp_path / "standing.state.npz")
    with pytest.raises(sandbox.SceneError, match=rf"state: .*standing\.state\.npz: .*{words}"):
        sandbox.load(tmp_path / SAMPLE.name)


def test_a_state_that_is_too_large_is_refused_and_both_files_stay(tmp_path, monkeypatch):
    world = sandbox.World(sandbox.load(SAMPLE))
    sandbox.save(world, tmp_path / "built.toml")
    before = {file: file.read_bytes() for file in tmp_path.glob("*.*")}
    world.set("seed", 5)
    monkeypatch.setattr(saved_state, "MOST_BYTES", 1000)
    with pytest.raises(sandbox.SandboxError, match="the limit is"):
        sandbox.save(world, tmp_path / "built.toml")
    assert {file: file.read_bytes() for file in tmp_path.glob("*.*")} == before
    with pytest.raises(sandbox.SceneError, match="the limit is"):
        sandbox.load(SAMPLE)
