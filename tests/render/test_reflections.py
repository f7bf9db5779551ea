"""The ground as a mirror."""

import moderngl
import numpy as np
import pytest
import tomlkit
from PIL import Image

from sandbox.appearance.items import Surface
from sandbox.appearance.materials import Matte
from sandbox.errors import GpuError
from sandbox.geometry import primitives
from sandbox.maths import colors
from sandbox.render.camera import matrices_of
from sandbox.render.particles import ParticleRenderer
from sandbox.schema.materials import Pbr
from tests.render.gases import gas
from tests.render.stagings import lattice, picture, points
from tests.worlds import run, thorough, world_of

LEVEL = 1.0
EYE = {"position": [1, 4, 12], "target": [0, 1, 0], "fov": 50}
MIRROR = {"height": LEVEL, "color": "black", "grid": 0, "reflection": 1, "roughness": 0}
LAMP = np.array([2.0, 3.0, -1.0])
GLOWING = Matte((1, 1, 1), pbr=Pbr(1, glow=1))


def pixel_of(place, camera):
    x, y, _, w = matrices_of(world_of(camera=camera).scene.camera, (320, 180)).matrix @ (*place, 1)
    return np.array([160 + 160 * x / w, 90 - 90 * y / w])


def image_in(offscreen, item, camera=EYE, ground=(), **tables):
    """The light that the mirror adds to a picture."""
    mirror = MIRROR | dict(ground)
    matt = {key: mirror[key] for key in ("height", "color", "grid")}
    on, off = (
        picture(offscreen, item, camera=camera, ground=each, **tables) for each in (mirror, matt)
    )
    return (colors.BYTE_TO_LINEAR[on[..., 0]] - colors.BYTE_TO_LINEAR[off[..., 0]]).clip(0)


def moments(image):
    """The centre and the deviation, in pixels across and down."""
    places = np.indices(image.shape)[::-1].reshape(2, -1) + 0.5
    centre = np.average(places, axis=1, weights=image.ravel())
    return centre, np.sqrt(np.average((places.T - centre) ** 2, axis=0, weights=image.ravel()))


ITEMS = {
    "spark": lambda: points(LAMP, size=0.8, blend="add"),
    "solid": lambda: Surface(*primitives.geodesic_sphere(0.4, 2), GLOWING, offset=tuple(LAMP)),
    "gas": lambda: gas(3, color=(1, 1, 1), bounds=(LAMP - 0.3, LAMP + 0.3)),
    "liquid": lambda: points(lattice([0.6] * 3, LAMP, 0.2), size=0.4, draw="liquid"),
}


@pytest.mark.parametrize(
    ("item", "projection", "quality"),
    [
        ("spark", "perspective", "high"),
        ("spark", "orthographic", "low"),
        ("solid", "perspective", "high"),
        thorough("gas", "perspective", "high"),
        thorough("liquid", "perspective", "high"),
    ],
)
def test_an_image_is_as_far_under_the_ground_as_its_object_is_over(
    offscreen, item, projection, quality
):
    camera = EYE | {"projection": projection}
    image = image_in(offscreen, ITEMS[item](), camera, render={"quality": quality})
    under = LAMP * [1, -1, 1] + [0, 2 * LEVEL, 0]
    assert moments(image)[0] == pytest.approx(pixel_of(under, camera), abs=1)


@pytest.mark.parametrize("item", ["spark", "solid", thorough("gas")])
def test_what_is_under_the_ground_has_no_image(offscreen, item):
    assert image_in(offscreen, ITEMS[item](), ground={"height": 3.5}).max() == 0


@pytest.mark.parametrize("draw", ["mesh", "bird"])
def test_a_solid_particle_is_cut_off_at_the_ground(offscreen, draw):
    """Its centre is less than its radius under the ground, but all of its corners are under."""
    drawing = {"type": "mesh", "shape": "leaf", "align": "normal"} if draw == "mesh" else draw
    sunk = points([0, LEVEL - 1.9, 4], size=4, draw=drawing)
    assert image_in(offscreen, sunk).max() == 0


def test_an_orthographic_view_that_looks_down_has_images_though_its_eye_is_under(offscreen):
    camera = {"position": [0, 0.9, 12], "target": [0, -4, 0], "fov": 90}
    camera |= {"projection": "orthographic"}
    under = LAMP * [1, -1, 1] + [0, 2 * LEVEL, 0]
    image = image_in(offscreen, ITEMS["spark"](), camera)
    assert image.any()
    assert moments(image)[0] == pytest.approx(pixel_of(under, camera), abs=1)


def test_surroundings_behind_an_orthographic_camera_hide_nothing(offscreen):
    ground = {"height": -1, "skyline": {"distance": 100, "height": 60, "color": "black"}}
    spark = points([0, 0, 0], size=4, blend="add", intensity=100)
    assert (picture(offscreen, spark, ground=ground)[85:95, 155:165, :3] == 255).all()


def test_a_picture_that_fails_in_the_reflection_does_not_spoil_the_next(offscreen, monkeypatch):
    def refuse(*_):
        raise GpuError("no")

    def shot(place):
        ball = Surface(*primitives.geodesic_sphere(1, 2), GLOWING, offset=place)
        return picture(offscreen, ball, camera=EYE, ground=MIRROR, render={"quality": "low"})

    expected = shot((2, 3, 0))
    with monkeypatch.context() as broken:
        broken.setattr(ParticleRenderer, "draw_additive", refuse)
        with pytest.raises(GpuError):
            shot((2, 3, 1))
    assert (shot((2, 3, 0)) == expected).all()


def test_its_targets_are_freed_once_nothing_is_mirrored(offscreen):
    picture(offscreen, camera=EYE, ground=MIRROR)
    mirrored = offscreen._pipeline._passes._reflection._targets.hdr
    picture(offscreen, camera=EYE)
    assert isinstance(mirrored.mglo, moderngl.InvalidObject)


@pytest.mark.parametrize("degrees", [0.1, 60, 80])
def test_it_mirrors_more_from_aside_by_schlicks_law(offscreen, degrees):
    angle = np.radians(degrees)
    camera = {"position": [0, LEVEL + np.cos(angle), np.sin(angle)], "target": [0, LEVEL, 0]}
    tables = {"ground": MIRROR | {"reflection": 0.1}, "render": {"background": "white"}}
    pixels = picture(offscreen, camera=camera | {"fov": 5}, **tables)
    expected = 0.1 + 0.9 * (1 - np.cos(angle)) ** 5
    assert colors.BYTE_TO_LINEAR[pixels[89:91, 160, 0]].mean() == pytest.approx(expected, rel=0.02)


def test_roughness_draws_an_image_out_downward_and_keeps_its_light(offscreen):
    """A wider blur reads mipmaps of odd sizes, which keep a small light only to about a tenth."""
    sharp, rough = (
        image_in(offscreen, ITEMS["spark"](), ground={"roughness": each}) for each in (0, 0.16)
    )
    assert rough.sum() == pytest.approx(sharp.sum(), rel=0.1)
    (_, was), (_, (across, down)) = moments(sharp), moments(rough)
    assert down > max(1.5 * was[1], 1.5 * across)


def test_ripples_move_and_rewind(picture_of):
    lake = MIRROR | {"ripples": 0.5}
    world = world_of(camera=EYE, ground=lake, sky={})
    start, first = world.snapshot(), picture_of(world)
    run(world, 0.5)
    assert abs(picture_of(world) - first).max() > 8
    world.restore(start)
    assert (picture_of(world) == first).all()


def test_a_transparent_picture_has_no_image_and_no_surroundings(offscreen):
    lake = MIRROR | {"hills": {}, "skyline": {}}
    on, off = (
        picture(offscreen, ITEMS["spark"](), camera=EYE, transparent=True, **tables)
        for tables in ({"ground": lake}, {})
    )
    assert (on == off).all()


@pytest.mark.parametrize("ring", ["hills", "skyline"])
def test_surroundings_rise_no_higher_than_they_say_and_are_mirrored(offscreen, ring):
    camera = {"position": [0, 1.01, 0], "target": [0, 1.01, -1], "fov": 40}
    ground = MIRROR | {ring: {"distance": 400, "height": 60, "color": "black"}}
    pixels = picture(offscreen, camera=camera, ground=ground, render={"background": "blue"})
    rows = np.flatnonzero((pixels[..., 2] < 128).any(axis=1))
    # A mast adds up to 15%, and the picture's side is nearer along the view than its middle.
    highest = 1.15 * 60 / (400 * np.cos(np.radians(33))) * 90 / np.tan(np.radians(20))
    assert 0.2 * highest < 90 - rows[0] < highest
    assert 90 - rows[0] == pytest.approx(rows[-1] + 1 - 90, abs=2)


@pytest.mark.thorough
def test_a_loop_of_ripples_has_no_jump(tmp_path, command):
    lake = tomlkit.dumps({"camera": EYE, "ground": MIRROR | {"ripples": 1}, "sky": {}})
    (tmp_path / "lake.toml").write_text(lake, encoding="utf-8")
    command("render", "lake.toml", "-o", "a.gif", "--loop", "--seconds", 2, "--size", "160x90")
    with Image.open(tmp_path / "a.gif") as clip:
        frames = [
            clip.seek(k) or np.asarray(clip.convert("RGB"), float) for k in range(clip.n_frames)
        ]
    changes = abs(np.roll(frames, 1, axis=0) - frames).mean(axis=(1, 2, 3))
    assert changes.max() < 0.3 * abs(frames[len(frames) // 2] - frames[0]).mean()
