"""Effects in the editor, the outliner's tree, and finding a key."""

import os

import numpy as np
import pytest

import sandbox
from sandbox.editor import hierarchy, key_groups, placement, probe
from sandbox.editor.document import Document
from sandbox.scene.edits import Move
from sandbox.schema import paths, tree
from sandbox.world import instant_of, particles_of
from tests.editor.headless import HeadlessEditor, editor_of, run_frame
from tests.worlds import scene_of

PUFF = """
[forces.lift]
type = "gravity"
acceleration = [0, 0.5, 0]
targets = ["seed"]

[emitters.seed]
position = [1, 0, 0]
bursts = [{ count = 1 }]
speed = 0
lifetime = 50
mass = 4
children = [{ emitter = "dust" }]

[emitters.dust]
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "puff.toml").write_text(PUFF)
    (tmp_path / "pair.toml").write_text('effects.inner.file = "puff.toml"')
    (tmp_path / "show.toml").write_text('effects.a = { file = "pair.toml", scale = 2 }')
    return tmp_path


def counts(editor):
    return {name: len(each) for name, each in particles_of(editor.world).items() if len(each)}


def test_one_that_is_added_or_duplicated_late_plays_at_once(folder):
    editor = editor_of(Document(scene_of(), "new"))
    editor.world.step(240)
    editor.add_effect(folder / "puff.toml")
    run_frame(editor), run_frame(editor, 0.1)
    assert (editor.selection, counts(editor)) == (("effects", "puff"), {"puff/seed": 1})
    editor.duplicate()
    run_frame(editor), run_frame(editor, 0.1)
    assert counts(editor) == {"puff/seed": 1, "puff-2/seed": 1}
    assert (editor.playback.error, editor.world.messages) == ("", ())


def test_its_particle_is_picked_and_probed_and_it_is_framed_turned_and_soloed(context, folder):
    app = HeadlessEditor(context, folder / "show.toml")
    editor = app.editor
    editor.shown |= {"outlines", "field", "velocities", "devices", "plots"}
    app.frame()
    editor.playback.paused = True
    app.drag(app.to_screen([2, 0, 0]))
    assert (editor.selection, editor.picked.name) == (("effects", "a"), "a/inner/seed")
    assert editor.reading.forces["lift"] == pytest.approx([0, 4 * 0.5 * 2, 0])
    assert probe.field(editor.world, np.zeros((1, 3)), "effects", "a")[0] == pytest.approx(
        [0, 1, 0]
    )
    editor.frame_selection()
    assert editor.playback.view.target == pytest.approx((1, 0, 0), abs=0.01)
    editor.playback.submit(Move("effects.a.rotation", [0, 90, 0]))
    editor.toggle_solo(("effects", "a/inner/dust"))
    app.frame()
    shown = instant_of(editor.world).only(app.overlay.viewport_options().solo)
    assert ([*shown.items], editor.selected.enabled) == (["a/inner/dust"], True)
    editor.surprise()
    app.frame()
    assert editor.selected.scale != 2
    assert editor.playback.error == ""


def test_a_change_to_an_inner_effects_file_is_reloaded(folder):
    document, file = Document.of(folder / "show.toml"), folder / "puff.toml"
    file.write_text(PUFF.replace("count = 1", "count = 3"))
    os.utime(file, (later := file.stat().st_mtime + 5, later))
    world = sandbox.World(document.poll() or document.poll())
    world.step()
    assert (world.scene != document.scene, len(particles_of(world)["a/inner/seed"])) == (True, 3)


def test_a_scene_cannot_be_added_to_one_that_it_plays(folder):
    with pytest.raises(sandbox.SandboxError, match="cannot be an effect in itself"):
        editor_of(folder / "puff.toml").add_effect(folder / "show.toml")


def test_a_scene_is_not_saved_over_one_that_it_plays(folder):
    document = Document.of(folder / "show.toml")
    with pytest.raises(sandbox.SandboxError, match='the effect "a" plays that file'):
        document.save(document.scene, folder / "puff.toml")
    assert (folder / "puff.toml").read_text() == PUFF


def test_a_bundled_one_is_saved_by_its_name(tmp_path):
    sandbox.save(scene_of(effects={"a": {"file": "explosion"}}), tmp_path / "a.toml")
    assert 'file = "explosion"' in (tmp_path / "a.toml").read_text()


@pytest.mark.parametrize("every", [[], ["--every", "60"]])
def test_its_particles_are_in_the_data(command, folder, every):
    for output in (folder / "a.npz", folder / "a.csv"):
        words = "simulate", str(folder / "show.toml"), "--seconds", "1", "-o", str(output)
        assert command(*words, *every)[0] == 0
    with np.load(folder / "a.npz") as data:
        assert data["a%2Finner%2Fseed.position"][-1] == pytest.approx([2, 0.5, 0], abs=1e-3)
    assert '1.0,"a/inner/seed",0,2,' in (folder / "a.csv").read_text()


def test_children_and_an_effects_parts_are_nested_and_fold(folder):
    feeds = {"children": [{"emitter": "spark"}]}
    emitters = {"spark": {}, "rocket": feeds, "other": feeds}
    scene = scene_of(emitters=emitters, effects={"a": {"file": str(folder / "pair.toml")}})

    def listed(is_open):
        return [" " * row.depth + row.key[1] for row in hierarchy.rows_of(scene, lambda _: is_open)]

    inner = [" a/inner", "  a/inner/seed", "   a/inner/dust"]
    assert listed(True) == ["rocket", " spark", "other", "a", *inner]
    assert listed(False) == ["rocket", "other", "a"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("Twinkle r", ["twinkle_rate", "twinkle_after"]),
        ("radius", ["shape.radius", "radius"]),
        ("colour speed", ["color_by_speed"]),
        ("half-angle", ["spread"]),
        ("nonesuch", []),
    ],
)
def test_a_key_is_found_by_its_name_or_else_its_help(query, found):
    emitter = tree.root(scene_of(emitters={"a": {"shape": "sphere"}}).emitters["a"])
    assert [paths.text(row.keys) for row in key_groups.matching(emitter, (), query)] == found


def test_a_scene_of_effects_plays_and_starts_again_once_they_have_ended(tmp_path):
    (tmp_path / "pop.toml").write_text("emitters.a = { bursts = [{}], lifetime = 0.25 }")
    scene = scene_of(20, effects={"pop": {"file": str(tmp_path / "pop.toml")}})
    editor = editor_of(Document(scene, "new"))
    first = editor.world
    run_frame(editor, 0.2)
    assert (editor.world is first, counts(editor)) == (True, {"pop/a": 100})
    for _ in range(4):
        run_frame(editor, 0.2)
    assert editor.world is not first


def test_a_tracked_effects_outline_goes_with_it(folder):
    track = {"path": "effects.a.position", "keys": [[0, [0, 5, 0]]]}
    scene = scene_of(effects={"a": {"file": str(folder / "puff.toml")}}, tracks={"up": track})
    outline = placement.effect_outline(sandbox.World(scene), "a", 0.1)
    assert outline[..., 1] == pytest.approx(5, abs=0.1)
