import numpy as np
import pytest

import sandbox

BROKEN = """\
title = 3
[forces.air]
type = "drga"
[forces.down]
type = "gravity"
targets = ["spary"]

[emitters.spray]
lifetme = 2  # a comment with ] and "
speed = [3, 1]
shape = { type = "disc", radios = 1 }
children = [
    { emitter = "mist" },
    { emitter = "mist", on = "deth" },
]
colour = "blurple"
position = [1, 2]

[[emitters.mist.bursts]]
count = 5
[[emitters.mist.bursts]]
count = -5
"""


def problems(text):
    with pytest.raises(sandbox.SceneError) as caught:
        sandbox.loads(text)
    return str(caught.value)


def test_all_errors_come_at_once_with_file_line_path_and_advice(tmp_path):
    file = tmp_path / "my scène.toml"
    file.write_text(BROKEN, encoding="utf-8")
    with pytest.raises(sandbox.SceneError) as caught:
        sandbox.load(file)
    assert str(caught.value).replace(f"{file}:", "").splitlines() == [
        "1: title: expected text in quotes, got 3",
        '3: forces.air.type: unknown type "drga": did you mean drag?',
        '6: forces.down.targets: no "spary" in emitters or bodies: did you mean spray?',
        "9: emitters.spray.lifetme: did you mean lifetime?",
        "10: emitters.spray.speed: a range is [low, high]: did you mean [1, 3]?",
        "11: emitters.spray.shape.radios: did you mean radius?",
        "14: emitters.spray.children[1].on: expected one of death, birth, collision, path, burn, "
        'got "deth": did you mean death?',
        '16: emitters.spray.color: expected a colour such as "#ff8800" or "orange", '
        'got "blurple": did you mean purple?',
        "17: emitters.spray.position: expected three numbers, [x, y, z], got [1, 2]",
        "22: emitters.mist.bursts[1].count: expected a number from 0 to 1e+09, got -5",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("seed = 1\ntitle = fire", "line 2: not valid TOML"),
        ("[emitters.a]\nrate = nan", "emitters.a.rate: expected a number"),
        ("[emitters.a]\nrate = true", "emitters.a.rate: expected a number"),
        ('[emitters.a]\nrate = "5"', "emitters.a.rate: expected a number"),
        ("[emitters.a]\nrate = 1979-05-27 07:32:00\nspeed = 1", "line 2: emitters.a.rate"),
        ("[emitters.a]\ncolor = [255, 128, 0]", "from 0 to 1"),
        ("[emitters.a]\ndirection = [0, 0, 0]", "cannot be"),
        ("[emitters.a]\nchildren = [{}]", "children[0].emitter: missing"),
        ("[emitters.a]\nsize_over_life = [[0, 1], [2, 0]]", "share of life"),
        ("[emitters.a]\ncolor = 'red'\ncolour = 'red'", "keep one"),
        ('[emitters."a.b"]\nrat = 1', 'line 2: emitters."a.b".rat'),
        ("[[emitters]]\nrate = 1", "emitters: expected a table"),
        ("[emitter.a]", "did you mean emitters?"),
        ("[forces.a]", "expected a table with a type"),
        ("[emitters.a]\n[bodies.a]\ntype = 'cloth'", "share names"),
        ("[camera]\nposition = [0, 2, 0]", "must differ"),
        ("format = 2\nwonders = 1", "format 2"),
        ("a = " + "[" * 2000, "nested too deeply"),
    ],
)
def test_errors_name_their_cause(text, expected):
    assert expected in problems(text)


def test_a_missing_scene_suggests_a_bundled_one():
    with pytest.raises(sandbox.SceneError, match="did you mean fountain"):
        sandbox.load("fontain")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, encoding, line_end):
    text = 'title = "Fête"\n[emitters."étoile filante"]\ncolour = "Gold"\nshape.type = "Disc"\n'
    (tmp_path / "a.toml").write_bytes(text.replace("\n", line_end).encode(encoding))
    scene = sandbox.load(tmp_path / "a.toml")
    assert (scene.title, scene.emitters["étoile filante"].shape.type) == ("Fête", "disc")


def test_nothing_is_implicit():
    scene = sandbox.loads("[emitters.a]")
    assert not any((scene.forces, scene.ground, scene.sky, scene.sun, scene.render.bloom))
    assert scene.emitters["a"].kill_below is scene.emitters["a"].opacity_over_life is None


def test_a_scene_cannot_be_changed_in_place():
    scene = sandbox.load("fountain")
    with pytest.raises(TypeError):
        scene.emitters["x"] = None
    with pytest.raises(AttributeError):
        scene.emitters["spray"].rate = 1


@pytest.mark.parametrize("seed", range(4))
def test_any_mangled_scene_loads_or_is_a_scene_error(seed):
    random, text = np.random.default_rng(seed), sandbox.load("fireworks")._origin.text
    scraps = [
        "",
        "[",
        "]",
        "{",
        "}",
        '"',
        "=",
        ",",
        "\n",
        ".",
        "-",
        "1e99",
        "[]",
        "{}",
        "true",
        "x",
        "\0",
    ]
    refused = 0
    for _ in range(100):
        at = random.integers(len(text))
        try:
            sandbox.loads(text[:at] + random.choice(scraps) + text[at + random.integers(6) :])
        except sandbox.SceneError as error:
            refused += all(problem.line for problem in error.problems)
    assert refused > 60


ASSETS = {
    "draw": '[emitters.a]\ndraw = { type = "image", file = "asset.bin" }',
    "shape": '[emitters.a]\nshape = { type = "mesh", file = "asset.bin" }',
    "flow": '[forces.a]\ntype = "stokes"\nflow = { type = "grid", file = "asset.bin" }',
    "terrain": '[colliders.a]\ntype = "terrain"\nimage = "asset.bin"',
}


@pytest.mark.parametrize("use", ASSETS)
@pytest.mark.parametrize(
    "content", [None, b"", b"\x89PNG\r\n\x1a\nv 1 2", b"\x93NUMPY\x01\x00\x10\x00{'descr': ((("]
)
def test_a_missing_or_broken_file_is_named(tmp_path, use, content):
    (tmp_path / "scene.toml").write_text(ASSETS[use])
    if content is not None:
        (tmp_path / "asset.bin").write_bytes(content)
    with pytest.raises(sandbox.SceneError, match=r"scene\.toml:\d: .*cannot read .*asset\.bin"):
        sandbox.load(tmp_path / "scene.toml")


def test_a_running_scene_outlives_its_files(tmp_path):
    mesh = tmp_path / "asset.bin"
    mesh.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
    (tmp_path / "scene.toml").write_text(ASSETS["shape"])
    world = sandbox.World(sandbox.load(tmp_path / "scene.toml"))
    mesh.unlink()
    with pytest.raises(sandbox.SceneError, match=r"other\.obj"):
        world.set("emitters.a.shape.file", "other.obj")
    world.set("emitters.a.shape.scale", 2)
    world.burst("a", 100)
    assert 1 < world.emitters["a"].position.max() <= 2
