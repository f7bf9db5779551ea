import dataclasses
import re

import pytest
from PIL import Image

import sandbox
from sandbox.scene import saving
from sandbox.scene.edits import Add, Remove, Rename, Set
from sandbox.scene.loading import BUNDLED_FOLDER


@pytest.mark.parametrize("name", sandbox.bundled())
def test_scenes_save_and_load_equal(tmp_path, name):
    scene, file = sandbox.load(name), tmp_path / "a.toml"
    sandbox.save(scene, file)
    # The path to a drawing is from wherever the scene is saved.
    text = re.sub(rb' = "[^"]*/(drawings|models|sets)/', rb' = "../\1/', file.read_bytes())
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


def saved(tmp_path, text, *edits):
    scene = sandbox.loads(text)
    for edit in edits:
        scene = edit.applied_to(scene)
    sandbox.save(scene, tmp_path / "a.toml")
    assert sandbox.load(tmp_path / "a.toml") == scene
    return (tmp_path / "a.toml").read_text()


def test_two_things_leave_a_section_that_is_split(tmp_path):
    text = (BUNDLED_FOLDER / "crank.toml").read_text()
    assert "[forces.air]" not in saved(
        tmp_path, text, Remove("forces.gravity"), Remove("forces.air")
    )


TOP = "# Mine\n"
FIRST = "\n# The first\n[emitters.a]  # here\nrate = 1e3  # brisk\n"
BANNER = "\n# ---- More ----\n"
SECOND = "\n# The second\n[emitters.b]\nspeed = 3\n"
BURSTS = [f"\n# Burst {n}\n[[emitters.b.bursts]]\ncount = {n}\n" for n in (1, 2)]
FILE = TOP + FIRST + BANNER + SECOND + "".join(BURSTS)


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([Remove("emitters.a")], FILE.replace(FIRST, "")),
        ([Remove("emitters.b.bursts[0]")], FILE.replace(BURSTS[0], "")),
        ([Rename("emitters.b", "c d")], FILE.replace("emitters.b", 'emitters."c d"')),
        ([Set("emitters.a.speed", 2)], FILE.replace("brisk\n", "brisk\nspeed = 2\n")),
        ([Set("seed", 2)], FILE.replace(TOP, TOP + "seed = 2\n")),
        (
            [Remove("emitters.a"), Add("emitters.a", {"rate": 1000})],
            FILE.replace(FIRST, "") + FIRST,
        ),
    ],
    ids=["remove", "remove an item", "rename", "add a key", "add at the top", "reorder"],
)
def test_a_comment_goes_where_its_subject_does(tmp_path, edits, expected):
    assert saved(tmp_path, FILE, *edits) == expected


def test_the_items_of_an_array_keep_their_comments(tmp_path):
    rows = [f"  [{n}, 0, 0],  # node {n}\n" for n in range(3)]
    text = f"[bodies.p]\ntype = 'points'\npositions = [\n{''.join(rows)}]\n"
    edits = Remove("bodies.p.positions[0]"), Set("bodies.p.positions[1]", [2, 5, 0])
    assert "# node 2" not in saved(tmp_path, text, Remove("bodies.p.positions[2]"))
    assert saved(tmp_path, text, edits[0]) == text.replace(rows[0], "")
    assert saved(tmp_path, text, edits[1]) == text.replace("[1, 0, 0]", "[2, 5, 0]")


def test_a_rewrite_that_reads_back_wrongly_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "rewritten", lambda text, *_: text + text)
    assert "# brisk" in saved(tmp_path, FILE, Set("seed", 1))


@pytest.mark.parametrize(
    ("title", "cause"), [("\ud800", "Unicode"), ("a" * 2000, "the limit")], ids=["text", "size"]
)
def test_what_could_not_be_loaded_does_not_replace_a_file(tmp_path, monkeypatch, title, cause):
    monkeypatch.setattr(saving.limits, "SCENE_BYTES", 2000)
    (file := tmp_path / "a.toml").write_text(FILE)
    scene = sandbox.loads(FILE)
    scene = Set("title", title).applied_to(scene)
    with pytest.raises(sandbox.SandboxError, match=cause):
        sandbox.save(scene, file)
    assert file.read_text() == FILE


def test_a_rewrite_keeps_the_spellings_and_defaults_that_were_written(tmp_path):
    text = "seed = 0\nforces.f = 'Drag'\n[emitters.a]\nblend = 'ADD'\ncolour = 'red'\n"
    assert saved(tmp_path, text, Set("emitters.a.color", "blue")) == text.replace("'red'", '"blue"')


def test_a_network_that_touches_everything_is_saved(tmp_path):
    world = sandbox.World(sandbox.load("chain"))
    world.set(f"bodies.{next(iter(world.bodies))}.touches", None)
    sandbox.save(world.scene, tmp_path / "a.toml")
    assert sandbox.load(tmp_path / "a.toml") == world.scene
