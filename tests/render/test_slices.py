"""A slice shows its image as given, among solids."""

import numpy as np
import pytest

from sandbox.appearance.items import Surface
from sandbox.appearance.materials import Matte
from sandbox.appearance.volumes import Slice
from tests.render.stagings import CAMERA, around, light, picture, points
from tests.render.test_items import FACES, SQUARE

RED, BLUE, TAN, CLEAR = (255, 0, 0, 255), (0, 0, 255, 255), (200, 150, 30, 255), (0, 0, 0, 0)


def slice_of(rows, z=0):
    """8 m square, about the Z axis."""
    along, up, _ = 8 * np.eye(3)
    return Slice(np.array([-4.0, -4, z]), along, up, np.array(rows, np.uint8))


@pytest.mark.parametrize("side", [1, -1])
def test_it_has_its_own_colours_from_either_side_in_any_light(offscreen, side):
    camera = CAMERA | {"position": [0, 0, 9 * side]}
    item = slice_of([[RED, BLUE], [TAN, CLEAR]])
    shown = picture(offscreen, item, transparent=True, camera=camera, sun={"color": "green"})
    for x, y, color in ((-3, -3, RED), (3, -3, BLUE), (-3, 3, TAN), (3, 3, CLEAR)):
        assert abs(around(shown, side * x, y, 0.5) - color).max() <= 1


def test_it_is_filtered_and_a_clear_cell_leaves_no_dark_fringe(offscreen):
    shown = picture(offscreen, slice_of([[RED, BLUE]]))
    assert around(shown).mean((0, 1)) == pytest.approx((127.5, 0, 127.5, 255), abs=2)
    shown = picture(offscreen, slice_of([[RED, CLEAR]]), transparent=True)
    assert around(shown).mean((0, 1)) == pytest.approx((255, 0, 0, 127.5), abs=2)


def test_it_hides_only_what_is_behind_its_opaque_cells(offscreen):
    green = Matte((0.0, 1.0, 0.0))
    solids = [
        Surface(SQUARE, FACES, green, offset=at) for at in ((-3, 3, 1), (-3, 0, -1), (3, 0, -1))
    ]
    sparks = points([[-3, -3, -2], [3, -3, -2]], size=2, color="#00ff00")
    shown = picture(offscreen, slice_of([[RED, CLEAR]]), sparks, *solids)
    places = (-3, 3), (-3, 0), (3, 0), (-3, -3), (3, -3)
    is_seen = [light(shown, *place, 0.3)[1] > 0.05 for place in places]
    assert is_seen == [True, False, True, False, True]


def test_it_casts_no_shadow(offscreen):
    wall, sun = Surface(15 * SQUARE, FACES), {"direction": [1, 0, 1]}
    shaded = picture(offscreen, wall, slice_of([[RED]], z=7), sun=sun)
    assert light(shaded, -7) == pytest.approx(light(picture(offscreen, wall, sun=sun), -7))
