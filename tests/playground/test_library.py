"""Materials as files: a user's own, and those that are saved from a scene."""

import re
from pathlib import Path

import numpy as np
import pytest

import sandbox
from sandbox import limits
from sandbox.editor.palette import Palette
from sandbox.errors import SandboxError
from sandbox.maths.vec import Vec
from sandbox.playground.brush import Brush
from sandbox.playground.capturing import material_from
from sandbox.playground.library import bundled_materials, materials_with, problems_of
from sandbox.playground.strokes import Stroke
from sandbox.scene.material import PLACEABLE
from tests.playground.playing import apply, build, playground
from tests.worlds import thorough

BRICK = """title = "Brick, größer"

[material]
use = "stack"
objects = ["brick"]

[bodies.brick]
type = "rigid"
"""


def test_the_palette_has_its_materials_in_order():
    names = """water oil honey sand snow smoke fire sparks fireworks grass birds cloth rope jelly
    balloon crate ball domino wall ramp fan magnet black-hole bomb eraser"""
    assert list(bundled_materials()) == names.split()


def test_no_code_knows_a_materials_name():
    for file in (Path(sandbox.__file__).parent / "playground").glob("*.py"):
        assert not set(re.findall(r'"([\w-]+)"', file.read_text("utf-8"))) & {*bundled_materials()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_in_the_users_folder_joins_the_palette(tmp_path, encoding):
    (tmp_path / "My brick.TOML").write_text(BRICK, encoding, newline="\r\n")
    (tmp_path / "._My brick.toml").write_bytes(b"\0\5\26\7")
    materials, problems = materials_with(tmp_path)
    assert (list(materials)[-1], problems) == ("My brick", [])
    assert materials["My brick"].title == "Brick, größer"
    world = playground()
    brush = Brush("My brick", materials["My brick"], world.scene)
    apply(world, brush.build(world.scene, Stroke((Vec(0, 0, 0),))))
    assert "My brick#1-brick" in world.bodies


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('["brick"]', '["brik"]', "did you mean brick"),
        ('["brick"]', "[]", "5.*name what a stroke builds"),
        ('"rigid"', '"cloth"', "a stack needs one rigid body"),
        ('"stack"', '"pour"', "name the emitter to pour"),
        ('"stack"', '"span"\nstretch = ["bodies.brick.color"]', "no number at bodies.brick.color"),
        ('"stack"', '"span"\nstretch = ["bodies.brick.spin[3]"]', "no number at"),
        ('[material]\nuse = "stack"\nobjects = ["brick"]', "", "this table is missing"),
    ],
)
def test_a_broken_one_is_reported_and_the_others_stay(tmp_path, old, new, cause):
    (tmp_path / "brick.toml").write_text(BRICK.replace(old, new), "utf-8")
    materials, (problem,) = materials_with(tmp_path)
    assert list(materials) == list(bundled_materials())
    assert re.search(f"brick.toml.*{cause}", problem, re.DOTALL)


def test_files_past_the_limit_are_not_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MATERIALS", 1)
    for name in "ab":
        (tmp_path / f"{name}.toml").write_text(BRICK, "utf-8")
    materials, (problem,) = materials_with(tmp_path)
    assert ("a" in materials, "b" in materials) == (True, False)
    assert "only the first 1" in problem


def test_a_saved_selection_is_built_again_elsewhere_with_its_edits():
    world, palette = playground(), Palette(pytest.fail)
    build(world, "cloth", (2, 0, 1))
    world.set('bodies."cloth#1".color', "#123456")
    paths = [palette.add(world.scene, ("bodies", "cloth#1")) for _ in range(2)]
    assert [path.name for path in paths] == ["cloth-2.toml", "cloth-3.toml"]
    brush = palette.brush("cloth-2", world.scene)
    apply(world, brush.build(world.scene, Stroke((Vec(-1, 0, 2),))))
    first, second = world.bodies["cloth#1"], world.bodies["cloth-2#1-cloth"]
    np.testing.assert_allclose(second.position, first.position + np.array([-3, 0, 1]), atol=1e-4)
    assert world.scene.bodies["cloth-2#1-cloth"].color == "#123456"
    assert (
        sum(name.startswith("cloth-2#1") for name in world.scene.colliders)
        == len(bundled_materials()["cloth"].material.objects) - 1
    )


QUICK = ("cradle", "fireworks", "flag")


@pytest.mark.parametrize(
    "source", [*QUICK, *(thorough(name) for name in sandbox.bundled() if name not in QUICK)]
)
def test_any_object_can_be_made_a_material_and_used(source):
    scene, host = sandbox.load(source), sandbox.load("playground")
    for section in PLACEABLE:
        for name in list(getattr(scene, section))[:2]:
            material = material_from(scene, (section, name))
            assert list(problems_of(material)) == []
            brush, point = Brush("mine", material, host), Vec(0, 0, 0)
            if material.material.use == "pour":
                edit, _ = brush.begin_pouring(sandbox.World(host), point)
            else:
                (edit,) = brush.build(host, Stroke((point, Vec(1, 0, 1))))
            assert any(each.startswith("mine#") for each in getattr(edit.scene, section))


def test_a_mark_cannot_be_one():
    scene = sandbox.load("restitution")
    with pytest.raises(SandboxError, match="marks cannot be materials"):
        material_from(scene, ("marks", next(iter(scene.marks))))
