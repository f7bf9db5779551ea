import numpy as np
import pytest
from PIL import Image

import sandbox
from sandbox.scene.edits import Remove, Set
from sandbox.schema import paths
from tests.worlds import scene_of


@pytest.fixture
def scene():
    return scene_of(
        forces={"air": {"type": "drag", "targets": ["spray", "mist"]}},
        colliders={"hills": {"type": "terrain"}},
        emitters={
            "spray": {"shape": {"type": "disc", "radius": 3}, "children": [{"emitter": "mist"}]},
            "mist": {"shape": {"type": "collider", "name": "hills"}},
        },
    )


@pytest.mark.parametrize(
    ("path", "value", "read", "expected"),
    [
        ("emitters.spray.rate", np.float32(5), lambda s: s.emitters["spray"].rate, 5),
        (
            "emitters.spray.position",
            np.arange(3),
            lambda s: s.emitters["spray"].position,
            (0, 1, 2),
        ),
        ("emitters.spray.position[1]", 4, lambda s: s.emitters["spray"].position, (0, 4, 0)),
        ('emitters."spray".colour', "red", lambda s: s.emitters["spray"].color, "red"),
        ("emitters.spray.shape.type", "sphere", lambda s: s.emitters["spray"].shape.radius, 3),
        ("emitters.spray.shape.type", "point", lambda s: s.emitters["spray"].shape.type, "point"),
        ("emitters.spray.motion.type", "orbit", lambda s: s.emitters["spray"].motion.type, "orbit"),
        ("forces.air.targets", None, lambda s: s.forces["air"].targets, None),
        ("ground.height", 2, lambda s: s.ground.height, 2),
    ],
)
def test_setting_by_path(scene, path, value, read, expected):
    assert read(Set(path, value).applied_to(scene)) == expected


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("emitters.sprey.rate", "did you mean spray"),
        ("emitters.spray.rat", "did you mean rate"),
        ("emitters.spray.children[1].count", "no such item"),
        ("emitters.spray.rate.x", "no keys"),
        ("emitters.spray.rate[0]", "not a list"),
        ("emitters.spray.motion.radius", "type first"),
        ("emitters..rate", "expected a path"),
        ("", "expected a path"),
    ],
)
def test_bad_paths(scene, path, advice):
    with pytest.raises(sandbox.SceneError, match=advice):
        Set(path, 1).applied_to(scene)


def test_removing_an_emitter_removes_its_uses(scene):
    left = Remove("emitters.mist").applied_to(scene)
    assert (left.forces["air"].targets, left.emitters["spray"].children) == (("spray",), ())


def test_a_collider_that_is_emitted_from_cannot_be_removed(scene):
    with pytest.raises(sandbox.SceneError, match=r"emitters\.mist\.shape\.name needs it"):
        Remove("colliders.hills").applied_to(scene)


@pytest.mark.parametrize(
    "name", ["plain", "two words", "a.b", 'say "hi"', "é[0]", "back\\slash", "7"]
)
def test_any_name_survives_a_path(name):
    keys = ("emitters", name, "bursts", 2, "count")
    assert paths.parse(paths.text(keys)) == keys


def test_a_path_in_an_edit_may_be_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (2, 2)).save("~dot.png")
    edit = Set("emitters.spray.draw", {"type": "image", "file": "~dot.png"})
    assert (
        edit.applied_to(sandbox.load("fountain")).emitters["spray"].draw.file.path
        == tmp_path / "~dot.png"
    )
