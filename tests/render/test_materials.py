"""Roughness, metal, glow and windows, from the front at ten pixels to a metre."""

import numpy as np
import pytest

from sandbox.maths import colors
from tests.render.stagings import CAMERA, light
from tests.worlds import thorough, world_of

DARK = {"zenith": "black", "horizon": "black"}
WALL = {"type": "box", "size": [16, 16, 1]}
STILL = {"speed": 0, "size": 6, "lifetime": 9, "bursts": [{"count": 1}]}
ROPE = {"type": "rope", "links": 2}
SOLIDS = {
    "collider": lambda color, keys: {"colliders": {"a": WALL | color | keys}},
    "rigid": lambda color, keys: {
        "bodies": {
            "a": {"type": "rigid", "shape": WALL, "mottle": 0, "variation": 0} | color | keys
        }
    },
    "cloth": lambda color, keys: {
        "bodies": {
            "a": {"type": "cloth", "resolution": [3, 3], "size": [8, 8], "position": [0, 0, 0]}
            | color
            | {"draw": {"type": "surface", "pattern": "plain"} | keys}
        }
    },
    "tubes": lambda color, keys: {
        "bodies": {"a": ROPE | color | {"draw": {"type": "tubes", "thickness": 12} | keys}}
    },
    "sphere": lambda color, keys: {
        "emitters": {"a": STILL | color | {"draw": {"type": "sphere"} | keys}}
    },
    "mesh": lambda color, keys: {
        "emitters": {"a": STILL | color | {"draw": {"type": "mesh"} | keys}}
    },
}


def wall_in(picture_of, keys, **tables):
    world = world_of(**{"camera": CAMERA, "colliders": {"a": WALL | keys}, "sky": DARK} | tables)
    return picture_of(world)


@pytest.mark.parametrize(
    "solid", ["collider", "sphere", *map(thorough, ("rigid", "cloth", "tubes", "mesh"))]
)
def test_metal_has_no_light_of_its_own_but_its_glow(picture_of, solid):
    tables = SOLIDS[solid]({"color": "#ff8000"}, {"metal": 1, "roughness": 0.5, "glow": 0.5})
    world = world_of(camera=CAMERA | {"position": [0, 5, 9]}, sky=DARK, **tables)
    world.step()
    slack = 0.2 * (solid == "mesh")  # Its faces differ in shade.
    brightest = colors.BYTE_TO_LINEAR[picture_of(world)[..., :3].max(axis=(0, 1))]
    assert brightest == pytest.approx(colors.linear("#ff8000", 0.5), rel=slack, abs=0.01)


@pytest.mark.parametrize("roughness", [0.3, 0.6, 1])
def test_the_highlight_head_on_is_that_of_ggx(picture_of, roughness):
    """D = 1 / (π roughness⁴) and nothing is masked, so π D F / 4 is F / (4 roughness⁴)."""
    intensity = roughness**4
    sun = {"direction": [0, 0, 1], "color": "white", "intensity": intensity}
    ground = {"color": "black", "height": -50}
    keys = {"metal": 1, "roughness": roughness, "color": "#ffbc00"}
    found = light(wall_in(picture_of, keys, sun=sun, ground=ground))
    assert found[:2] == pytest.approx(np.array(colors.linear("#ffbc00"))[:2] / 4, rel=0.02)


def test_a_polished_ball_shows_the_sky_over_the_ground(picture_of):
    ball = {"type": "sphere", "radius": 6, "metal": 1, "roughness": 0, "color": "white"}
    sky = {"zenith": "blue", "horizon": "red", "ambient": 0}
    pixels = picture_of(world_of(camera=CAMERA, colliders={"a": ball}, sky=sky))
    zenith = 6 * np.sin(np.radians(45))  # Where a level ray is turned straight up.
    assert light(pixels, 0, zenith, 0.2) == pytest.approx([0, 0, 1], abs=0.03)
    low = (1 - np.sin(2 * np.arcsin(0.3 / 6))) ** 6  # The sky's gradient, at twice the slope.
    assert light(pixels, 0, 0.3, 0.1) == pytest.approx([low, 0, 1 - low], abs=0.07)
    assert light(pixels, 0, -zenith, 0.2).max() < 0.01


def test_a_material_can_be_edited_while_it_is_shown(picture_of):
    world = world_of(camera=CAMERA, colliders={"a": WALL | {"color": "white"}}, sky=DARK)
    for glow in (0, 0.5, 0):
        world.set("colliders.a.glow", glow)
        assert light(picture_of(world)) == pytest.approx(glow, abs=0.01)


@pytest.mark.parametrize("spacing", [0.5, 0.02], ids=["near", "finer than a pixel"])
def test_windows_give_as_much_light_from_any_distance(picture_of, spacing):
    windows = {"spacing": [spacing] * 2, "lit": 0.5, "color": "white", "intensity": 0.3}
    pixels = wall_in(picture_of, {"color": "black", "windows": windows})
    assert light(pixels, reach=7.5)[1] == pytest.approx(0.3 * 0.5 * 0.62 * 0.46, rel=0.2)


@pytest.mark.parametrize("cover", [0.2, 0.7])
def test_clouds_cover_their_share_of_the_sky(picture_of, cover):
    upward = {"position": [0, 0, 0], "target": [0, 1, 1e-3], "fov": 130}
    sky = {"zenith": "blue", "horizon": "blue", "clouds": cover}
    pixels = picture_of(world_of(camera=upward, sky=sky))
    opacity = (1 - colors.BYTE_TO_LINEAR[pixels[..., 2]]) / (1 - 2 * 0.42)
    assert opacity.mean() == pytest.approx(cover, abs=0.15)
