"""Mesh colliders that are drawn as sets."""

import json

import numpy as np
import pytest
import trimesh

from sandbox.geometry.gltf_materials import ModelMaterial, read_materials
from sandbox.scene.merging import merged
from tests.bundled_sets.builder import Builder, Material, lamp
from tests.worlds import run, scene_of, world_of

FRONT = {"position": [0, 0, 4], "target": [0, 0, 0], "fov": 53.13}  # 45 pixels a metre
LEFT, RIGHT = (90, 150), (90, 170)


@pytest.fixture
def wall(tmp_path):
    """It faces +Z, and is red on the left and blue on the right."""
    builder = Builder()
    builder.panel("#ff0000", (1, 2), (-0.5, -1, 0))
    builder.panel("#0000ff", (1, 2), (0.5, -1, 0))
    builder.write(file := tmp_path / "wall.glb")
    return {"type": "mesh", "file": str(file), "backdrop": True, "color": "#00ff00"}


@pytest.mark.parametrize(
    ("keys", "left", "right"),
    [
        ({}, (255, 0, 0), (0, 0, 255)),
        ({"rotation": [0, 0, 180], "scale": 2}, (0, 0, 255), (255, 0, 0)),
        ({"rotation": [0, 180, 0]}, (0, 0, 0), (0, 0, 0)),
        ({"rotation": [0, 180, 0], "backdrop": False}, (0, 255, 0), (0, 255, 0)),
        ({"shadows": False}, (255, 0, 0), (0, 0, 255)),
    ],
)
def test_it_shows_its_own_colours_from_the_front(picture_of, wall, keys, left, right):
    picture = picture_of(world_of(camera=FRONT, colliders={"a": wall | keys}))[..., :3]
    np.testing.assert_allclose([picture[LEFT], picture[RIGHT]], [left, right], atol=3)


def test_a_transparent_picture_leaves_it_out(picture_of, wall):
    for backdrop, alpha in ((True, 0), (False, 255)):
        world = world_of(camera=FRONT, colliders={"a": wall | {"backdrop": backdrop}})
        assert picture_of(world, transparent=True)[..., 3].max() == alpha


@pytest.mark.parametrize("backdrop", [True, False])
def test_it_casts_a_shadow_unless_told_not_to(picture_of, wall, backdrop):
    def ground_before(colliders):
        sun, ground = {"direction": [0, 1, -1]}, {"height": -1, "grid": 0}
        world = world_of(camera=FRONT, sun=sun, ground=ground, colliders=colliders)
        return picture_of(world)[150, 160, 0]  # 1 m in front of the wall.

    wall["backdrop"], lit = backdrop, ground_before({})
    assert ground_before({"a": wall}) < 0.7 * lit
    assert ground_before({"a": wall | {"shadows": False}}) == lit


def test_it_stops_things_once_it_has_targets(wall):
    world = world_of(
        colliders={"a": wall | {"targets": [], "restitution": 1}},
        emitters={"b": {"position": [0.3, 0, 1], "direction": [0, 0, -1], "speed": 2, "spread": 0}},
    )
    world.burst("b", 1)
    run(world, 0.75)
    world.set("colliders.a.targets", ["b"])
    world.burst("b", 1)
    run(world, 0.75)
    assert sorted(world.emitters["b"].position[:, 2]) == pytest.approx([-2, 0.5], abs=0.05)


def test_it_stays_behind_when_its_scene_is_mixed_in(wall):
    guest = scene_of(colliders={"set": wall | {"targets": []}, "solid": wall})
    assert list(merged(scene_of(), guest, "guest", (0, 0, 0)).colliders) == ["solid"]


def test_each_triangle_has_its_material(tmp_path):
    builder = Builder()
    builder.box(Material("#ffffff", 0.25, 1), (1, 1, 1))
    builder.panel(lamp("#ff0000", 4), (1, 1))
    builder.write(file := tmp_path / "two.glb")
    each, of_triangle = read_materials(file)
    steel, light = ModelMaterial((1, 1, 1), 0.25, 1, 0), ModelMaterial((1, 0, 0), 0.9, 0, 4)
    assert sorted(each[k] for k in of_triangle) == [light] * 2 + [steel] * 12


@pytest.mark.parametrize(
    "materials", [[], 7, [None], [{"pbrMetallicRoughness": {"baseColorFactor": "red"}}]], ids=str
)
def test_with_no_sound_materials_it_takes_the_colliders_colour(picture_of, tmp_path, materials):
    files = trimesh.exchange.gltf.export_gltf(trimesh.creation.box(), embed_buffers=True)
    header = json.loads(files["model.gltf"]) | {"materials": materials}
    (file := tmp_path / "box.gltf").write_text(json.dumps(header), encoding="utf-8")
    box = {"type": "mesh", "file": str(file), "backdrop": True, "color": "#00ff00"}
    picture = picture_of(world_of(camera=FRONT, colliders={"a": box}))
    np.testing.assert_allclose(picture[LEFT][:3], (0, 255, 0), atol=3)
