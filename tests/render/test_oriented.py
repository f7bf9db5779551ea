"""Meshes, quads that do not face the camera, erosion, and the ways to draw a trail."""

import math

import numpy as np
import pytest
from PIL import Image

import sandbox
from sandbox import limits
from sandbox.appearance.geometry import geometry_of
from sandbox.geometry import primitives
from sandbox.world import instant_of
from tests.models import written
from tests.render.stagings import CAMERA, FROM_ABOVE, around, light, picture, points
from tests.worlds import GRAVITY, run, scene_of, world_of

ONE = {"bursts": [{"count": 1}], "speed": 0, "lifetime": 9}
ORIGIN = (0, 0, 0)


def square(align, **keys):
    return {"type": "sprite", "shape": "square", "align": align, **keys}


def extent(pixels):
    """The left, right, bottom and top of what is drawn, in metres."""
    rows, columns = np.nonzero(pixels[..., :3].max(axis=2) > 60)
    x, y = (columns - 160) / 10, (90 - rows) / 10
    return x.min(), x.max() + 0.1, y.min() - 0.1, y.max()


def played(seconds, camera=CAMERA, tables=(), **emitter):
    world = world_of(30, emitters={"a": ONE | emitter}, camera=camera, **dict(tables))
    run(world, seconds)
    return world


@pytest.fixture
def plank(tmp_path):
    """Its sides are as 2 to 8 to 1."""
    return written(tmp_path / "plank.obj", primitives.box((2, 8, 1)))


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (square("flat", axis=[0, math.sqrt(3), 1]), (-4, 4, -2, 2)),
        (square("upright"), (-4, 4, 0, 8)),
        (square("upright", axis=[-1, 0, 0]), (-8, 0, -4, 4)),
    ],
    ids=["flat", "upright", "sideways"],
)
def test_a_quad_lies_across_its_axis_or_stands_on_it(offscreen, draw, expected):
    pixels = picture(offscreen, points(ORIGIN, size=8, draw=draw))
    assert extent(pixels) == pytest.approx(expected, abs=0.15)


def test_a_model_is_as_long_as_its_size_and_points_along_its_velocity(picture_of, plank):
    draw = {"type": "mesh", "file": plank, "align": "velocity"}
    world = played(1, draw=draw, size=8, speed=2, direction=[1, 0, 0])
    assert extent(picture_of(world)) == pytest.approx((-2, 6, -1, 1), abs=0.15)


@pytest.mark.parametrize("radius", [0, 2])
def test_it_comes_to_lie_still_on_its_broadest_side(picture_of, plank, radius):
    floor = {"type": "plane", "restitution": 0.3, "visible": False}
    tables = {"forces": GRAVITY, "colliders": {"floor": floor}}
    look = {"draw": {"type": "mesh", "file": plank}, "size": 8, "spin": 300, "radius": radius}
    world = played(0.2, tables=tables, position=[0, 3, 0], **look)
    falling = picture_of(world)
    run(world, 2)
    lying = picture_of(world)
    *_, bottom, top = extent(lying)
    assert -0.1 <= bottom <= 0.35
    assert top - bottom == pytest.approx(1, abs=0.15)
    assert np.ptp(extent(falling)[2:]) > 1.5
    run(world, 0.3)
    assert np.array_equal(picture_of(world), lying)


def test_a_mesh_casts_a_shadow(offscreen):
    coin = points((0, 5, 0), size=4, draw={"type": "mesh", "shape": "coin", "align": "normal"})
    tables = {"camera": FROM_ABOVE, "ground": {"grid": 0}, "sun": {"direction": [1, 1, 0]}}
    pixels = picture(offscreen, coin, **tables)
    assert (light(pixels, -5) < 0.3 * light(pixels, 5)).all()


def test_a_model_with_too_many_triangles_is_refused(plank, monkeypatch):
    monkeypatch.setattr(limits, "PARTICLE_TRIANGLES", 11)
    with pytest.raises(sandbox.SceneError, match=r"draw.file: .*12 triangles.* a particle is 11"):
        played(0, draw={"type": "mesh", "file": plank})


@pytest.mark.parametrize("eye", [[0, 9, 0.1], [3, 1, 14], [0, 300, 900]])
def test_a_decal_does_not_fight_the_surface_that_it_lies_in(offscreen, eye):
    slab = {"type": "box", "size": [4000, 2, 4000], "position": [0, -1, 0], "color": "lime"}
    decal = points(ORIGIN, size=2 * np.linalg.norm(eye) / 3, color="red", draw=square("decal"))
    camera = {"position": eye, "target": ORIGIN}
    pixels = picture(offscreen, decal, camera=camera, colliders={"slab": slab})
    assert (pixels[88:92, 140:180, :3] == (255, 0, 0)).all()


def test_a_decal_takes_the_normal_of_a_hit_and_ends_with_the_wall(picture_of):
    wall = {"type": "box", "size": [4, 4, 2], "position": [0, 0, -1], "color": "black"}
    shot = {"position": [0, 0, 1], "direction": [0, 0, -1], "speed": 9, "on_hit": "stick"}
    world = played(0.2, tables={"colliders": {"it": wall}}, size=8, draw=square("decal"), **shot)
    assert extent(picture_of(world)) == pytest.approx((-2, 2, -2, 2), abs=0.15)


@pytest.mark.parametrize("side", [1, -1])
def test_the_newer_decal_is_on_top_from_any_side(picture_of, side):
    decal = ONE | {"size": 8, "draw": square("decal")}
    emitters = {
        "old": decal | {"position": [0, 0, 1], "color": "red"},
        "new": decal | {"position": [0, 0, -1], "color": "blue", "start": 0.1},
    }
    camera = {"position": [0, 6, 6 * side], "target": ORIGIN}
    world = world_of(30, emitters=emitters, ground={}, camera=camera)
    run(world, 0.2)
    assert (around(picture_of(world))[..., :3] == (0, 0, 255)).all()


@pytest.mark.parametrize("align", ["camera", "flat"])
def test_an_eroding_sprite_has_holes_and_stays_bright(picture_of, align):
    draw = square(align, axis=[0, 0, 1], erode=1)
    world = played(0.1, size=16, lifetime=2, opacity_over_life=[[0.1, 1], [1, 0]], draw=draw)
    assert around(picture_of(world), reach=7)[..., 0].min() == 255
    run(world, 1)
    half = around(picture_of(world), reach=7)[..., 0]
    assert min((half == 0).mean(), (half == 255).mean()) > 0.1
    run(world, 26 / 30)
    assert around(picture_of(world), reach=7)[..., 0].mean() < 25


def test_a_trail_has_its_image_a_head_and_outlives_its_particle(picture_of, tmp_path):
    colors = np.uint8([[[255, 0, 0], [0, 0, 255]]])
    Image.fromarray(colors).save(image := tmp_path / "trail.png")
    draw = {"type": "ribbon", "seconds": 1, "taper": 0, "image": str(image), "head": 3}
    flight = {"position": [-8, 0, 0], "direction": [1, 0, 0], "speed": 8, "lifetime": 1.51}
    world = played(1.5, size=2, draw=draw | {"linger": True}, **flight)
    pixels = picture_of(world)
    assert light(pixels, -2, reach=0.5) == pytest.approx([1, 0, 0], abs=0.01)
    assert light(pixels, 0.5, reach=0.3) == pytest.approx([0, 0, 1], abs=0.01)
    assert light(pixels, 5.5, reach=0.1) == pytest.approx([0.75**2] * 3, abs=0.03)
    run(world, 0.5)
    pixels = picture_of(world)
    assert extent(pixels) == pytest.approx((0, 4.08, -1, 1), abs=0.2)
    assert light(pixels, 2, reach=0.5) == pytest.approx([1, 0, 0], abs=0.01)


def test_extra_drawings_have_their_own_look_and_are_exported_once(picture_of):
    halo = {"draw": square("camera"), "size": 3, "opacity": 0.5, "intensity": 0.4, "blend": "add"}
    world = played(0.1, size=2, color="red", draw=square("camera"), also_draw=[halo])
    pixels = picture_of(world)
    assert extent(pixels) == pytest.approx((-3, 3, -3, 3), abs=0.15)
    assert light(pixels, 2, reach=0.5) == pytest.approx([0.2, 0, 0], abs=0.01)
    assert len(geometry_of(instant_of(world).items["a"])) == 1


@pytest.mark.both_devices
def test_each_spawned_copy_of_a_flat_sprite_has_its_own_turn(picture_of):
    card = scene_of(emitters={"a": ONE | {"size": 4, "draw": square("flat", axis=[0, 0, 1])}})
    world = world_of(30, camera=CAMERA)
    world.spawn(card, (-8, 0, 0))
    world.spawn(card, (8, 0, 0), (0, 60, 0))
    world.step()
    assert extent(picture_of(world)) == pytest.approx((-10, 8 + 2 * 0.5, -2, 2), abs=0.15)


@pytest.mark.both_devices
def test_spawned_sprites_differ_and_keep_their_angles_as_another_effect_ends(picture_of):
    flash = scene_of(emitters={"a": ONE | {"lifetime": 0.05, "opacity": 0}})
    mark = scene_of(emitters={"a": ONE | {"size": 4, "angle": [0, 90], "draw": square("camera")}})
    world = world_of(30, camera=CAMERA)
    for scene, x in ((flash, 0), (mark, -8), (mark, 8)):
        world.spawn(scene, (x, 0, 0))
    world.step()
    before = picture_of(world)
    assert abs(around(before, -8, reach=3) - around(before, 8, reach=3).astype(int)).max() > 100
    world.step(64)
    assert np.array_equal(picture_of(world), before)
