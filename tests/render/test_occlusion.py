"""Ambient occlusion, at ten pixels to a metre. At 0.5 it leaves the share that is open."""

import numpy as np
import pytest
from scipy.integrate import quad

from sandbox.appearance.items import Surface
from sandbox.geometry.mesh import Mesh
from sandbox.maths import colors
from tests.render.stagings import picture, points

RADIUS = 4.0
ON = {"occlusion": 0.5, "occlusion_radius": RADIUS}
# Two walls at a right angle, whose crease runs up the middle of the picture.
CORNER = Mesh(
    np.array([(x, y, abs(x) - 20) for x in (-20.0, 0.0, 20.0) for y in (-20, 20)]),
    np.array([(0, 2, 1), (1, 2, 3), (2, 4, 3), (3, 4, 5)]),
)


def kept(offscreen, *items, render=ON, **options):
    on, off = (
        picture(offscreen, *items, render=each, **options)
        for each in (render, render | {"occlusion": 0})
    )
    assert (on[..., 3] == off[..., 3]).all()
    return colors.BYTE_TO_LINEAR[on[..., 0]] / np.maximum(colors.BYTE_TO_LINEAR[off[..., 0]], 1e-9)


def hidden_by_a_wall(distance):
    """Cosine-weighted directions are even over a disc, of which the wall cuts off a segment."""

    def segment(length):
        cosine = distance / length
        return (np.arccos(cosine) - cosine * np.sqrt(1 - cosine**2)) / np.pi

    return quad(segment, min(distance, RADIUS), RADIUS)[0] / RADIUS


def test_a_corner_hides_up_to_half_the_sky_and_a_coarse_pass_only_blurs_that(offscreen):
    fine, coarse = (
        1 - kept(offscreen, Surface(*CORNER), render=ON | {"quality": each})[60:120].mean(axis=0)
        for each in ("high", "low")
    )
    expected = np.array([hidden_by_a_wall(np.sqrt(2) * abs(x - 159.5) / 10) for x in range(320)])
    beside = np.r_[120:157, 163:200]  # The blur is four pixels wide.
    assert fine[beside] == pytest.approx(expected[beside], abs=0.03)
    assert coarse[120:200].sum() == pytest.approx(expected.sum(), rel=0.25)


@pytest.mark.parametrize("quality", ["high", "low"])
def test_a_plane_is_not_darkened_out_to_its_horizon(offscreen, quality):
    camera = {"position": [0, 2, 9], "target": [0, 1, 0]}
    tables = {"camera": camera, "ground": {"color": "grey"}, "sky": {}}
    assert (kept(offscreen, render=ON | {"quality": quality}, **tables) == 1).all()


def test_what_is_far_in_front_leaves_no_halo(offscreen):
    wall = Surface(CORNER.vertices * [1, 1, 0] - [0, 0, 12], CORNER.triangles)
    assert kept(offscreen, wall, points([0, 0, 0], size=4, draw="sphere"))[90, 183:220].min() == 1


def test_a_transparent_picture_is_darkened_alike_and_keeps_its_alpha(offscreen):
    solid, clear = (kept(offscreen, Surface(*CORNER), transparent=each) for each in (False, True))
    assert clear == pytest.approx(solid, abs=0.04)
