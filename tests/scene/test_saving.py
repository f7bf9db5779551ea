import dataclasses
import re

import pytest
from PIL import Image

import sandbox
from sandbox.scene.edits import Add, Remove, Rename, Set
from sandbox.scene.loading import BUNDLED_FOLDER


@pytest.mark.parametrize("name", sandbox.bundled())
def test_scenes_save_and_load_equal(tmp_path, name):
    scene, file = sandbox.load(name), tmp_path / "a.toml"
    sandbox.save(scene, file)
    # The path to a drawing is from wherever the scene is saved.
    text = re.sub(rb'file = "[^"]*/drawings/', b'file = "../drawings/', file.read_bytes())
    text = re.sub(rb'file = "[^"]*/scenes/', b'file = "', text)
    assert text == (BUNDLED_FOLDER / f"{name}.toml").read_bytes()
    sandbox.save(dataclasses.replace(scene), file)  # With no text to start from.
    assert sandbox.load(file) == scene


@pytest.mark.parametrize(
    "text",
    [
        """# Mine
        [emitters.a]
        rate = 5 # brisk
        colour = 'red'
        [emitters.b]
        [[emitters.b.bursts]]
        [forces.f]
        type = 'Drag'""",
        """# Mine
        emitters.a.rate = 5 # brisk
        emitters.b = {}
        forces.f = 'drag'
        emitters.a.shape.type = 'disc'""",
        """# Mine
        emitters = { a = { rate = 5 }, b = {} } # brisk
        forces = { f = { type = 'drag' } }""",
        """# Mine
        [emitters.a]
        rate = 5 # brisk
        [forces.f]
        type = 'drag'
        [emitters.b]
        [emitters.a.shape]
        type = 'disc'""",
    ],
    ids=["tables", "dotted", "inline", "out of order"],
)
def test_edits_are_saved_in_any_style_and_comments_stay(tmp_path, text):
    scene = sandbox.loads(text)
    for edit in (
        Set("emitters.a.rate", 0.1),
        Set("emitters.a.color", ["blue", "#fff"]),
        Set("emitters.a.shape", {"type": "box", "size": [1, 2, 3]}),
        Set("emitters.b.bursts", [{"count": [1, 2]}, {}]),
        Set("forces.f.targets", []),
        Set("sky", {}),
        Set("seed", 9),
        Add("emitters.c", {"children": [{"emitter": "b"}]}),
        Add("bodies.flag", {"type": "cloth", "pins": [1, 2]}),
        Rename("emitters.b", "b 2"),
        Remove("forces.f"),
    ):
        scene = edit.applied_to(scene)
        sandbox.save(scene, tmp_path / "a.toml")
        assert sandbox.load(tmp_path / "a.toml") == scene
    saved = (tmp_path / "a.toml").read_text()
    assert "# Mine" in saved
    assert "# brisk" in saved


def test_paths_survive_a_save_elsewhere(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "dot.png")
    (tmp_path / "a.toml").write_text('[emitters.a]\ndraw = { type = "image", file = "dot.png" }')
    (tmp_path / "deeper").mkdir()
    sandbox.save(sandbox.load(tmp_path / "a.toml"), tmp_path / "deeper/b.toml")
    assert '"../dot.png"' in (tmp_path / "deeper/b.toml").read_text()
    assert sandbox.load(tmp_path / "deeper/b.toml") == sandbox.load(tmp_path / "a.toml")


def test_a_failed_save_says_why_and_leaves_nothing(tmp_path):
    (tmp_path / "taken").mkdir()
    for target in (tmp_path / "taken", tmp_path / "none/a.toml", BUNDLED_FOLDER / "box.toml"):
        with pytest.raises(sandbox.SandboxError, match=target.name):
            sandbox.save(sandbox.loads(""), target)
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
