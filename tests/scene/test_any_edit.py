"""Seeded random edits, saved over files of every layout."""

import json
import re
from random import Random

import pytest

import sandbox
from sandbox.scene import saving
from sandbox.scene.document import SECTIONS
from sandbox.scene.edits import Add, Remove, Rename, Set
from sandbox.schema import paths, tree
from sandbox.schema.declarations import Kinds, ListOf
from tests.scene.layouts import laid_out

DATA = {
    "title": "A # [title] = {x}",
    "seed": 0,
    "camera": {"position": [1, 2, 3]},
    "sky": {},
    "play": {"controls": [{"path": "emitters.a.rate"}, {"path": "seed", "label": "Seed"}]},
    "forces": {
        "gravity": {"type": "Gravity"},
        "air": "drag",
        "swirl": {"type": "vortex", "strength": 2.5, "region": {"type": "sphere", "radius": 2}},
    },
    "colliders": {"floor": {"type": "plane", "friction": 0.5}, "a.b": {"type": "box"}},
    "emitters": {
        "a": {
            "rate": 5,
            "color": ["red", "blue"],
            "shape": {"type": "disc", "radius": 2},
            "bursts": [{"count": 1}, {"count": [2, 3], "time": 1}, {}],
            "children": [{"emitter": "b", "on": "Death"}],
        },
        "b": {"draw": {"type": "streak"}},
        "é f": {"shape": "sphere", "size_over_life": [[0, 1], [0.5, 2], [1, 0]]},
    },
    "bodies": {
        "p": {
            "type": "points",
            "positions": [[k, 0.5, 1e-7] for k in range(14)],
            "springs": [[0, 1], [1, 2]],
            "goals": [{"type": "sphere", "radius": 2}, {"type": "sphere"}],
        },
        "r": {"type": "rigid", "shape": "sphere", "positions": [[0, 1, 0], [0, 3, 0]]},
    },
    "tracks": {"t": {"path": "emitters.a.bursts[1].count", "keys": [[0, 5], [1, [7, 900]]]}},
    "joints": {"j": {"type": "hinge", "bodies": ["r"]}},
    "gases": {
        "g": {
            "resolution": [8, 8, 8],
            "sources": [{"smoke": 1, "color": "red"}, {"on": "a", "heat": 5}, {"on": "floor"}],
            "slice": {"show": "Pressure"},
        }
    },
}
NAMES = ["a", "b", "c", "air", "a.b", "two words", 'q"#]', "é", "7", "type", "color"]
TEXTS = ["", "line\nbreak", "'''", 'back\\slash"', "\x1b\x7f\t", "𝄞 # ]"]


def any_edit(scene, earlier, random):
    nodes = list(tree.walk(tree.root(scene)))[1:]
    objects = [n for n in nodes if len(n.keys) == 2 and n.keys[0] in SECTIONS]
    lists = [n for n in nodes if isinstance(n.value, tuple) and n.value]
    tables = [n for n in nodes if isinstance(n.form, ListOf)]
    kinds = [n for n in nodes if isinstance(n.form, Kinds)]
    stated = [n for n in nodes if not n.about or n.value != n.about.default]

    def pick(among):
        node = random.choice(among or nodes)
        return paths.text(node.keys), node

    match random.randrange(10):
        case 0:
            return Remove(pick(objects)[0])
        case 1:
            return Remove(pick(stated)[0])
        case 2:
            return Rename(pick(objects)[0], random.choice(NAMES))
        case 3:
            section = random.choice([each for each in SECTIONS if each in DATA])
            name, table = random.choice(list(DATA[section].items()))
            return Add(paths.text((section, random.choice([name, *NAMES]))), table)
        case 4:
            path, node = pick(kinds)
            kind = random.choice(list(node.form)) if isinstance(node.form, Kinds) else None
            return Set(random.choice([path, f"{path}.type"]), kind)
        case 5 | 6:
            path, node = pick(random.choice([tables, [n for n in lists if n in stated]]))
            items = list(node.value) if isinstance(node.value, tuple) else []
            items.insert(random.randint(0, len(items)), random.choice([*items, {}]))
            return Set(path, random.sample(items, random.randint(0, len(items))))
        case 7:  # As an undo would.
            path, node = pick(list(tree.walk(tree.root(random.choice(earlier))))[1:60])
            return Set(path, node.value)
    path, node = pick(random.choice([stated, nodes]))
    values = {bool: [True, False], str: [*TEXTS, "gold"], type(None): [{}, 1, [1, 2, 3]]}
    return Set(path, random.choice(values.get(type(node.value), [0, 1, 0.1, 1e-7, 1e9, [1, 2]])))


def orders(scene):
    return [list(getattr(scene, section)) for section in SECTIONS]


def is_untouched(keys, scenes):
    found = [tree.descend(tree.root(scene), keys) for scene in scenes]
    return all(node.keys == keys and node.value == found[0].value for node in found)


@pytest.mark.parametrize("seed", range(16))
def test_any_edited_scene_saves_and_loads_equal_and_keeps_its_comments(seed, tmp_path, monkeypatch):
    monkeypatch.delattr(saving, "plain_text")  # The last resort, which would hide a bug.
    random, file = Random(seed), tmp_path / "a.toml"
    text = laid_out(DATA, random)
    scenes = [scene := sandbox.loads(text)]
    sandbox.save(scene, file)
    assert file.read_text("utf-8") == text
    while len(scenes) < 12:
        try:
            scenes.append(scene := any_edit(scene, scenes, random).applied_to(scene))
        except sandbox.SceneError:
            continue
        sandbox.save(scene, file)
        saved, loaded = file.read_text("utf-8"), sandbox.load(file)
        assert (loaded, orders(loaded)) == (scene, orders(scene))
        scene = random.choice([scene, scene, loaded])
    for comment in re.findall(r"# (?:A file|Banner \d+|The end)", text):
        assert comment in saved
    for path in re.findall(r"# of (.*)", text):
        keys = tuple(json.loads(path))
        types = [keys[:n] for n in range(2, len(keys))]
        is_same_kind = all(
            len({type(tree.descend(tree.root(s), k).value) for s in scenes}) == 1 for k in types
        )
        # Items that are alike may be taken for each other, so a list counts as a whole.
        whole = next((keys[:n] for n, key in enumerate(keys) if isinstance(key, int)), keys)
        if is_same_kind and is_untouched(whole, scenes):
            assert f"# of {path}" in saved
