"""Scenes that are built in Python, and the scene that uses every key."""

import dataclasses
import pickle
import tomllib
from pathlib import Path

import numpy as np
import pytest

import sandbox
from sandbox import kinds
from sandbox.maths import colors
from sandbox.scene.document import ROOT
from sandbox.schema import tree
from sandbox.schema.declarations import Kinds, ListOf, Named, Table, params

FORMAT_1 = Path(__file__).with_name("format-1.toml")


def declarations(form):
    if isinstance(form, ListOf | Named):
        yield from declarations(form.item)
    own = [form.declaration] if isinstance(form, Table) else []
    for declaration in form.values() if isinstance(form, Kinds) else own:
        if declaration.__module__.startswith("sandbox."):
            yield declaration
            for about in params(declaration).values():
                yield from declarations(about.form)


def test_every_table_has_its_class():
    assert {getattr(kinds, name) for name in kinds.__all__} == set(declarations(ROOT))


def test_classes_and_text_give_the_same_scene(tmp_path):
    built = sandbox.Scene(
        forces={"down": kinds.Gravity()},
        emitters={
            "a": kinds.Emitter(rate=5, speed=(1, 2), shape=kinds.Disc(radius=2)),
        },
        bodies={"b": kinds.Points(positions=np.eye(3))},
    )
    text = """forces.down = "gravity"
        emitters.a = { rate = 5, speed = [1, 2], shape = { type = "disc", radius = 2 } }
        bodies.b = { type = "points", positions = [[1, 0, 0], [0, 1, 0], [0, 0, 1]] }"""
    sandbox.save(built, tmp_path / "a.toml")
    assert built == sandbox.loads(text) == sandbox.load(tmp_path / "a.toml")
    assert pickle.loads(pickle.dumps(built)) == built


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: kinds.Emitter(rate=-1), "Emitter.rate: expected a number from 0"),
        (lambda: kinds.Emitter(lifetme=1), "did you mean lifetime"),
        (lambda: kinds.Emitter(5), "with its key"),
        (lambda: kinds.Emitter(shape=kinds.Sphere()), "Emitter.shape: .*SphereShape"),
        (lambda: kinds.Child(), "Child.emitter: missing"),
        (lambda: dataclasses.replace(kinds.Cloth(), pins=[9999]), "no node 9999"),
        (lambda: sandbox.Scene(forces={"a": kinds.Gravity(targets=["b"])}), 'no "b"'),
    ],
)
def test_they_are_refused_in_the_words_of_a_file(build, cause):
    with pytest.raises(sandbox.SceneError, match=cause):
        build()


def test_the_format_1_scenes_have_every_key_and_each_keeps_its_value():
    written = set()
    for file in (FORMAT_1, FORMAT_1.with_stem("format-1-additions")):
        data, scene = tomllib.loads(file.read_text(encoding="utf-8")), sandbox.load(file)
        for node in tree.walk(tree.Node((), data, ROOT, None)):
            is_value = node.about and not isinstance(node.form, ListOf | Named)
            if declaration := tree.declaration_of(node.form, node.value):
                written |= {declaration, *((params(declaration).get(key)) for key in node.value)}
            elif is_value and node.form.name != "file":
                assert tree.plain(tree.descend(tree.root(scene), node.keys).value) == node.value
        sandbox.World(scene).step(2)
    for declaration in declarations(ROOT):
        assert declaration in written
        assert {key for key, about in params(declaration).items() if about not in written} == set()


def test_kinds_choices_and_colours_take_any_case_and_whole_numbers_are_floats():
    text = "[emitters.a]\nblend = 'Add'\nshape = 'DISC'\ncolor = ['SkyBlue', '#F80']\nsize = 1\n"
    text += "rate = 2\nposition = [3, 4, 5]\nspeed = [6, 7]\n"
    scene = sandbox.loads(text + "[bodies.b]\ntype = 'Cloth'\npins = 'Top-Edge'\nsolver = 'RK4'")
    emitter, body = scene.emitters["a"], scene.bodies["b"]
    assert (emitter.blend, body.pins, body.solver) == ("add", "top-edge", "rk4")
    assert (type(emitter.shape), type(body)) == (kinds.Disc, kinds.Cloth)
    assert [colors.to_hex(colors.srgb(each)) for each in emitter.color] == ["#87ceeb", "#ff8800"]
    numbers = emitter.size, emitter.rate, *emitter.position, *emitter.speed
    assert list(map(repr, numbers)) == ["1.0", "2.0", "3.0", "4.0", "5.0", "6.0", "7.0"]
