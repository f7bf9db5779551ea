"""Materials and scenes that are valid, but unlike the bundled ones."""

import os
import sys

import numpy as np
import pytest

from sandbox.maths import quaternions
from sandbox.maths.vec import Vec
from sandbox.playground.brush import Brush
from sandbox.playground.erasing import cleared
from sandbox.playground.ghosts import ghost_of
from sandbox.playground.library import files_in, load_material, materials_with
from sandbox.playground.strokes import Stroke
from sandbox.world import runtime_of
from tests.playground.playing import apply, brush_of, build, erase
from tests.playground.test_brush import CAMERA, MATERIALS, yard
from tests.playground.test_library import BRICK
from tests.worlds import run, world_of

ORIGIN = Vec(0, 0, 0)


@pytest.fixture
def brush_from(tmp_path):
    def make(world, text):
        camera = "\n[camera]\nposition = [0, 4, 8]\ntarget = [0, 0.8, 0]"
        (file := tmp_path / "mine.toml").write_text(text + camera, "utf-8")
        return Brush("mine", load_material(file), world.scene)

    return make


@pytest.mark.parametrize("turn", ["rotation = [90, 0, 0]", "rotations = [[90, 0, 0]]"])
def test_a_stack_of_turned_pieces_goes_up(brush_from, turn):
    world = yard()
    brush = brush_from(world, BRICK + turn)
    apply(world, brush.build(world.scene, Stroke((ORIGIN, Vec(0, 0.75, 0)))))
    logs = world.bodies["mine#1-brick"]
    np.testing.assert_allclose(logs.position, [(0, y, 0) for y in (0, 0.25, 0.5)], atol=1e-6)
    axes = quaternions.rotated(logs.orientation, np.array([0.0, 1, 0]))
    np.testing.assert_allclose(axes, [(0, 0, 1)] * 3, atol=1e-6)


def test_a_copy_whose_emitter_needs_its_collider_can_be_cleared(brush_from):
    world = yard()
    text = """material.objects = ["ball", "glow"]
    colliders.ball.type = "sphere"
    emitters.glow.shape = { type = "collider", name = "ball" }"""
    (edit,) = brush_from(world, text).build(world.scene, Stroke((ORIGIN,)))
    assert cleared(edit.scene) == world.scene


def test_a_floor_that_a_material_names_comes_along_but_touches_nothing(brush_from):
    world = yard()
    text = """material.objects = ["flag"]
    colliders.floor.type = "plane"
    bodies.flag = { type = "cloth", attachments = [{ nodes = [0], collider = "floor" }] }"""
    (edit,) = brush_from(world, text).build(world.scene, Stroke((ORIGIN,)))
    assert edit.scene.colliders["mine#0-floor"].targets == ()


def test_a_span_that_cannot_be_built_has_no_ghost(brush_from):
    text = """material = { use = "span", objects = ["a"], stretch = ["bodies.a.restitution"] }
    bodies.a = { type = "rigid", restitution = 0.9 }"""
    brush = brush_from(yard(), text)
    assert len(list(ghost_of(brush, Stroke((ORIGIN,))))) == 1
    assert list(ghost_of(brush, Stroke((ORIGIN, Vec(1, 0, 0))))) == []


def test_a_material_that_cannot_be_fitted_keeps_its_own_size(brush_from):
    text = """material.objects = ["a"]
    simulation.step_rate = 5000
    emitters.a = { rate = 1, prewarm = 100 }"""
    assert brush_from(world_of(camera={"position": [0, 0, 1000]}), text).scale == 1


def test_a_stream_keeps_its_rate_in_a_scene_that_plays_fast():
    world = world_of(camera=CAMERA)
    world.set("simulation.speed", 60), world.set("simulation.step_rate", 2)
    brush = brush_of(world, "snow")
    apply(world, brush.begin_pouring(world, ORIGIN))
    world.step(2)
    (pour,) = brush.pour(world, ORIGIN)
    assert pour.count == MATERIALS["snow"].emitters["snow"].rate


def test_the_eraser_takes_a_plank_by_its_end():
    shape = {"type": "box", "size": [0.1, 0.1, 6]}
    world = yard(bodies={"plank": {"type": "rigid", "shape": shape, "rotation": [0, 45, 0]}})
    erase(world, (-2, 0, 2))
    assert "plank" in world.bodies
    erase(world, (2, 0, 2))
    assert "plank" not in world.bodies


def test_the_eraser_takes_a_force_by_its_region(brush_from):
    world = yard()
    text = """material.objects = ["draught"]
    forces.draught = { type = "drag", region = { type = "box", position = [0, 1, 0] } }"""
    apply(world, brush_from(world, text).build(world.scene, Stroke((Vec(2, 0, 0),))))
    erase(world, (2, 0, 0))
    assert list(world.scene.forces) == list(yard().scene.forces)


def test_the_eraser_finds_a_thing_where_its_track_has_taken_it():
    world = yard()
    build(world, "wall", ORIGIN)
    keys = [[0, [0, 0.4, 0]], [0.05, [0, 0.4, 5]]]
    world.add("tracks.slide", {"path": 'colliders."wall#1".position', "keys": keys})
    run(world, 0.1)
    erase(world, (0, 0.4, 0))
    assert "wall#1" in world.scene.colliders
    erase(world, (0, 0.4, 5))
    assert "wall#1" not in world.scene.colliders


def test_a_measure_is_not_left_reading_another_piece():
    row = {"type": "rigid", "positions": [[-3, 0, 0], [0, 0, 0], [3, 0, 0]]}
    measure = {"of": "row", "quantity": "position", "index": 2}
    world = yard(bodies={"row": row}, measures={"last": measure})
    erase(world, (-3, 0, 0))
    assert not world.scene.bodies
    assert not world.scene.measures


def test_pieces_that_burnt_away_stay_gone_through_erasing_and_rewinding():
    row = {"type": "rigid", "positions": [[-3, 0, 0], [0, 0, 0], [3, 0, 0]], "flammable": {}}
    world = yard(bodies={"row": row})
    (actor,) = (each for each in runtime_of(world).all_actors() if each.name == "row")
    burn = np.zeros((2, 3, 48), np.float32)
    burn[1] = [[0], [1], [0.5]]
    actor.state = actor.state._replace(burn=burn.reshape(2, -1), gone=np.arange(3) == 1)
    before, snapshot = world.scene, world.snapshot()
    erase(world, (0, 0, 0))
    assert world.scene is before
    erase(world, (-3, 0, 0))
    assert (world.bodies["row"].burnt.tolist(), actor.present.tolist()) == ([1, 0.5], [1])
    erase(world, (3, 0, 0))
    assert "row" not in world.bodies
    world.restore(snapshot)
    assert world.bodies["row"].burnt.tolist() == [0, 1, 0.5]


def test_only_the_file_that_changed_is_read_again(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.toml").write_text(BRICK, "utf-8")
    before, _ = materials_with(tmp_path)
    (tmp_path / "b.toml").write_text(BRICK + "density = 7", "utf-8")
    after, _ = materials_with(tmp_path)
    assert after["a"] is before["a"]
    assert after["b"].bodies["brick"].density == 7


@pytest.mark.skipif(sys.platform != "linux", reason="It needs names of any bytes")
def test_odd_files_in_the_folder_do_no_harm(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.toml")).write_text(BRICK, "utf-8")
    (tmp_path / "gone.toml").symlink_to("nowhere")
    materials, (problem,) = materials_with(tmp_path)
    assert ("caf?" in materials, len(files_in(tmp_path))) == (True, 2)
    assert "gone.toml" in problem


def test_many_single_crates_share_a_few_bodies_and_each_lands_where_it_was_put():
    world, places = yard(), [Vec(k, 0, k % 3) for k in range(26)]
    brush = brush_of(world, "crate")
    for k, place in enumerate(places):
        apply(world, brush.build(world.scene, Stroke((place,), facing=37 * k)))
    bodies = world.bodies.values()
    assert [len(each) for each in bodies] == [1] * 9 + [8, 8, 1]
    centres = np.vstack([each.position for each in bodies])
    np.testing.assert_allclose(centres[:, ::2], np.array(places)[:, ::2], atol=1e-3)
    turns, angles = np.vstack([each.orientation for each in bodies]), np.radians(37) * np.arange(26)
    fronts = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    np.testing.assert_allclose(quaternions.rotated(turns, np.array([0.0, 0, 1])), fronts, atol=1e-4)


def test_a_crate_that_starts_where_another_did_is_told_apart_from_it():
    world = yard()
    for k in range(10):
        build(world, "crate", (k, 5, 0))
    run(world, 0.5)
    fallen = world.bodies["crate#10"].position[0]
    build(world, "crate", (9, 5, 0))
    np.testing.assert_allclose(world.bodies["crate#10"].position, [fallen, (9, 5.2, 0)], atol=0.02)
    sideways = Vec.of(fallen) + Vec(0, 0, 5)
    apply(world, brush_of(world, "eraser", 0.5).erase(world, sideways, Vec.of(fallen)))
    np.testing.assert_allclose(world.bodies["crate#10"].position, [(9, 5.2, 0)], atol=0.02)
