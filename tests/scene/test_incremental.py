"""An edit validates only what it touches. Validating the whole scene is the reference."""

import dataclasses
import pickle
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

import sandbox
from sandbox.scene import edits, relations, validation
from sandbox.scene.document import SECTIONS, origin_of, stored_footprint
from sandbox.scene.edits import Add, Remove, Rename, Set, with_values
from sandbox.scene.footprint import SIZING_KEYS, footprint_of
from sandbox.schema import paths, tree
from sandbox.schema.declarations import declare, param
from sandbox.schema.values import Integer
from sandbox.simulation.bodies import BaseBody
from sandbox.systems.bodies.kinds.points import Points
from sandbox.systems.registry import BODIES
from tests.scene.test_any_edit import DATA, any_edit
from tests.worlds import scene_of, thorough

# The keys that the checks across keys, the references and the size estimate read.
COUPLED = {"rate", "count", "lifetime", "max_particles", "enabled", "prewarm", "step_rate", "on"}
COUPLED |= {"pins", "resolution", "springs", "positions", "stiffness", "region", "target"}
VALUES = [0, 1, -1, 40, 600, 1e6, 2e8, float("nan"), True, False, None, "x", "path", {}, []]
VALUES += [[2, 1], [3, 3], [9999], [[0, 0]], [[0, 1]], [0, 3, 12], "sphere"]
VALUES += [[1, 8, 1], [600, 600, 600]]


def validated_in_full(draft):
    before = draft.original
    scene = validation.build(draft, origin_of(before), Path(), exempt=before.play.controls)
    kept = [each for each in scene.play.controls if relations.controlled(scene, each.path)]
    return dataclasses.replace(scene, play=dataclasses.replace(scene.play, controls=kept))


def coupled_edit(scene, random):
    """One that may be valid alone, but not beside the rest of the scene."""
    nodes = list(tree.walk(tree.root(scene)))[1:]
    names = ["nobody", " ", *(name for section in SECTIONS for name in getattr(scene, section))]
    name, emitter = random.choice(names), random.choice([*scene.emitters, "nobody"])

    def path_of(among):
        return paths.text(random.choice(list(among) or nodes).keys)

    match random.randrange(12):
        case 0:
            path = path_of(n for n in nodes if n.about and n.about.refers_to)
            return Set(path, random.choice([name, [name]]))
        case 1 | 2:
            child = {"emitter": emitter, "count": random.choice([1, 1e4]), "on": "birth"}
            return Set(path_of(n for n in nodes if n.keys[-1] == "children"), [child])
        case 3:
            return Set("play.controls", [{"path": path_of(nodes)}, *scene.play.controls])
        case 4:
            return Add(paths.text(("forces", name)), {"type": "grains", "targets": [emitter]})
        case 5:
            return Add(paths.text(("emitters", name)), {"rate": 1e9, "max_particles": 2e6})
        case 6:
            objects = getattr(scene, section := random.choice(SECTIONS))
            return Set(section, {key: objects[key] for key in objects if key != name})
    return Set(path_of(n for n in nodes if n.keys[-1] in COUPLED), random.choice(VALUES))


def outcome(edit, scene):
    try:
        return edit.applied_to(scene)
    except sandbox.SceneError as error:
        return str(error)


def fail_if_called(draft, *folders, **exempt):
    raise AssertionError("a valid edit was validated in full")


@pytest.mark.parametrize(
    "name", [None, "fireworks", "flag", *map(thorough, ("fountain", "waterfall", "campfire"))]
)
def test_any_edit_gives_what_validating_the_whole_scene_gives(name, monkeypatch):
    random = Random(str(name))
    scenes = [scene := sandbox.load(name) if name else scene_of(**DATA)]
    for _ in range(150):
        is_coupled = random.random() < 0.6
        edit = coupled_edit(scene, random) if is_coupled else any_edit(scene, scenes, random)
        with monkeypatch.context() as patch:
            patch.setattr(edits, "commit", validated_in_full)
            expected = outcome(edit, scene)
        with monkeypatch.context() as patch:
            if not isinstance(expected, str):
                patch.setattr(validation, "build", fail_if_called)
            result = outcome(edit, scene)
        assert repr(result) == repr(expected), edit
        assert stored_footprint(scene) == footprint_of(scene), edit
        if not isinstance(result, str):
            assert stored_footprint(result) == footprint_of(expected), edit
            scenes.append(scene := result)
    assert 30 < len(scenes) < 130


@pytest.mark.parametrize(
    ("edit", "touched"),
    [
        (Set("camera.fov", 30), ["camera.fov"]),
        (Set("emitters.a.shape.radius", 3), ["emitters.a.shape.radius"]),
        (Set("emitters.a.bursts[1].time", 3), ["emitters.a.bursts[1].time"]),
        (Set("bodies.p.color", "red"), ["bodies.p.color"]),
        (Set("gases.g.sources[1].heat", 9), ["gases.g.sources[1].heat"]),
        (Set("marks", {"m": "label"}), ["marks"]),
        (Add("emitters.c", {}), ["emitters.c"]),
        (Remove("emitters.b"), ["emitters.b", "emitters.a.children"]),
        (Rename("emitters.b", "c"), ["emitters.b", "emitters.a.children[0].emitter"]),
    ],
)
def test_what_an_edit_leaves_alone_keeps_its_identity(edit, touched):
    scene = scene_of(**DATA)
    after = tree.root(edit.applied_to(scene))
    for node in tree.walk(tree.root(scene)):
        shared = (zip(node.keys, paths.parse(path), strict=False) for path in touched)
        if not any(all(a == b for a, b in pairs) for pairs in shared):
            assert tree.descend(after, node.keys).value is node.value, node.keys


def test_the_estimate_reads_no_other_keys_of_an_emitter_than_those_that_it_lists():
    scene = sandbox.load(Path(__file__).with_name("format-1.toml"))
    emitters = {
        name: SimpleNamespace(**{key: getattr(emitter, key) for key in SIZING_KEYS})
        for name, emitter in scene.emitters.items()
    }
    stripped = SimpleNamespace(**tree.opened(scene) | {"emitters": emitters})
    assert footprint_of(stripped) == footprint_of(scene)


def test_an_edited_object_forgets_its_cached_properties():
    scene = scene_of(emitters={"a": {}})
    assert not scene.emitters["a"].emits
    assert Set("emitters.a.rate", 5).applied_to(scene).emitters["a"].emits


def test_an_edited_scene_can_be_pickled_and_edited_again():
    scene = with_values(scene_of(**DATA), [("bodies.p.color", "red"), ("emitters.a.rate", 9)])
    restored = pickle.loads(pickle.dumps(scene))
    assert (restored, hash(restored)) == (scene, hash(scene))
    with pytest.raises(sandbox.SceneError, match="no node 14"):
        Set("bodies.p.pins", [14]).applied_to(restored)


def test_checks_across_keys_run_again_only_for_a_key_that_they_read(monkeypatch):
    scene, runs = Set("bodies.p.color", "red").applied_to(scene_of(**DATA)), []
    monkeypatch.setattr(Points, "node_uses", lambda body: runs.append(body.springs) or ())
    scene = Set("bodies.p.color", "blue").applied_to(scene)
    Set("bodies.p.springs", [[2, 3]]).applied_to(scene)
    assert runs == [((2, 3),)]


def test_a_body_needs_only_a_node_count_and_an_estimate_of_its_bytes(monkeypatch):
    @declare
    class Beads(BaseBody):
        type = "beads"
        count: Integer = param(3, "How many")
        node_count = property(lambda self: self.count)
        estimated_bytes = property(lambda self: 100 * self.count)

    monkeypatch.setattr(BODIES, "_kinds", dict(BODIES))
    BODIES.add(Beads)
    scene = Set("bodies.a.count", 7).applied_to(scene_of(bodies={"a": "beads"}))
    assert (stored_footprint(scene).nodes, stored_footprint(scene).nbytes) == (7, 700)
