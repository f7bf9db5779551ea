"""What was saved as it stood stays saved, whatever is done in the window next."""

import os
from threading import Event

import pytest

import sandbox
from sandbox.editor import autosave
from sandbox.editor.autosave import Autosave
from sandbox.editor.document import Document
from sandbox.scene.edits import Set
from sandbox.systems.emitters.actions import Burst
from tests.editor.headless import editor_of, run_frame
from tests.worlds import scene_of


def pond(file):
    """An editor with five drops, saved."""
    document = Document(scene_of(60, emitters={"drops": {"lifetime": 99}}), "pond")
    editor, document.keeps_state = editor_of(document), True
    do(editor, Burst("drops", 5, None))
    editor.documents.save(document, file)
    return editor, document


def do(editor, *changes):
    editor.playback.submit(*changes)
    run_frame(editor, 0.05), run_frame(editor, 0.05)


def drops_in(file):
    return len(sandbox.World(sandbox.load(file)).emitters["drops"])


def test_starting_again_goes_to_the_latest_save_even_after_an_undo(tmp_path):
    editor, document = pond(tmp_path / "pond.toml")
    do(editor, "reset")
    assert (len(editor.world.emitters["drops"]), document.is_edited) == (5, False)
    do(editor, Set("seed", 4), Burst("drops", 2, None))
    editor.save()
    do(editor, Burst("drops", 9, None), "reset")
    assert len(editor.world.emitters["drops"]) == 7
    do(editor, "undo", "reset")
    assert (editor.world.scene.seed, len(editor.world.emitters["drops"])) == (0, 7)


@pytest.mark.parametrize("comes_back", [False, True])
def test_an_edit_and_a_visit_to_another_scene_lose_nothing(comes_back, tmp_path):
    editor, document = pond(file := tmp_path / "pond.toml")
    do(editor, Set("seed", 4))
    editor.documents.new()
    run_frame(editor)
    if comes_back:
        editor.documents.show(document)
        run_frame(editor)
    editor.documents.save(document, file)
    assert drops_in(file) == 5


def test_edits_that_are_recovered_after_a_crash_keep_the_saved_state(tmp_path):
    editor, document = pond(file := tmp_path / "pond.toml")
    do(editor, Set("seed", 4))
    autosave.write(Autosave.of(document), copy := tmp_path / "crash" / "copy.toml", None, Event())
    editor_of(autosave.read(copy)).save()
    assert (sandbox.load(file).seed, drops_in(file)) == (4, 5)


def test_a_reloaded_file_leaves_the_start_of_the_running_world_alone(tmp_path):
    editor, document = pond(file := tmp_path / "pond.toml")
    file.write_text("seed = 4\n" + file.read_text())
    document.poll()
    scene = document.poll()
    assert (scene.seed, scene.state) == (4, editor.world.scene.state)
    assert document.state == sandbox.load(file).state


def test_saving_without_the_state_starts_afresh_from_then_on(tmp_path):
    editor, document = pond(file := tmp_path / "pond.toml")
    do(editor, "reset")
    document.keeps_state = False
    editor.save()
    do(editor, "reset")
    assert (len(editor.world.emitters["drops"]), drops_in(file)) == (0, 0)


def test_what_is_saved_while_rewound_fits_the_edits_that_came_later(tmp_path):
    crates = {"type": "rigid", "positions": [[0, 0, 0], [3, 0, 0]], "velocity": [0, 1, 0]}
    document = Document(scene_of(60, bodies={"crates": crates}), "yard")
    editor, document.keeps_state = editor_of(document), True
    run_frame(editor, 0.2)
    do(editor, Set("bodies.crates.positions", [[3, 0, 0]]))
    editor.playback.history.seek(6)
    editor.documents.save(document, file := tmp_path / "yard.toml")
    again = sandbox.World(sandbox.load(file))
    assert (again.messages, len(editor.world.bodies["crates"].position)) == ((), 2)
    assert again.bodies["crates"].position[0] == pytest.approx([3, 0.1, 0], abs=1e-3)


@pytest.mark.parametrize("name", ["pond", "new"])
@pytest.mark.parametrize("locked", [".toml", ".npz"])
def test_if_either_file_cannot_be_replaced_both_stay(name, locked, tmp_path, monkeypatch):
    editor, document = pond(tmp_path / "pond.toml")
    before, replace = {file: file.read_bytes() for file in tmp_path.glob("*.*")}, os.replace
    do(editor, Set("seed", 4))

    def refusing(source, target):
        if str(target).endswith(locked):
            raise PermissionError("another program has it open")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    with pytest.raises(sandbox.SandboxError, match="another program"):
        editor.documents.save(document, tmp_path / f"{name}.toml")
    assert {file: file.read_bytes() for file in tmp_path.glob("*.*")} == before
    assert document.is_edited
