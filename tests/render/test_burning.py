"""What is flammable darkens, glows while it is alight, and wastes away."""

from dataclasses import replace

import numpy as np
import pytest

from sandbox.appearance.drawing import Ball, Sprite, Strand
from sandbox.appearance.items import Points, Rods, Surface
from sandbox.appearance.look import Look
from sandbox.appearance.materials import Fabric, Matte
from sandbox.compute.particles import BUFFERS, BURN
from tests.render.stagings import light, picture
from tests.render.test_items import BAR, FACES, ORIGIN, SQUARE, covered_area

GREY = (0.5, 0.5, 0.5)
CLOTH = Surface(4 * SQUARE, FACES, Fabric(GREY))
ROPE = Rods(2 * BAR, 1.0, GREY, shine=0.0)


def particle(draw, position=ORIGIN, **motion):
    look = Look(size=3, color="#bbbbbb", blend="alpha", draw=draw)
    return Points.at(position, look, **motion)


BLADE = particle(Strand(seconds=1), np.array([[0.0, -4, 0]]), velocity=np.array([[0.0, 8, 0]]))
ITEMS = {
    "cloth": CLOTH,
    "matte": replace(CLOTH, material=Matte(GREY)),
    "rope": ROPE,
    "blade": BLADE,
    "ball": particle(Ball(shine=0)),
    "sprite": particle(Sprite(shape="disc")),
}


def burning(item, heat, burnt):
    if isinstance(item, Points):
        buffers = item.buffers.copy()
        buffers.declare([*BUFFERS, BURN])
        buffers["burn"][:] = [[heat], [burnt]]
        return replace(item, storage=buffers)
    count = len(item.ends if isinstance(item, Rods) else item.vertices)
    return replace(item, burn=np.tile([heat, burnt], (count, 1)))


def cutout(offscreen, *items):
    return picture(offscreen, *items, transparent=True)


@pytest.mark.parametrize("name", ITEMS)
def test_it_is_unchanged_until_it_is_wet_or_burnt_and_glows_only_while_alight(offscreen, name):
    inert = cutout(offscreen, ITEMS[name])
    fresh, wet, alight, out = (
        cutout(offscreen, burning(ITEMS[name], *burn))
        for burn in ((0, 0), (-1, 0), (1, 0.6), (0, 0.6))
    )
    assert abs(fresh - inert).max() <= 1
    whole = light(inert, reach=5).sum()
    assert 0.4 * whole < light(wet, reach=5).sum() < 0.9 * whole
    assert light(out, reach=5).sum() < 0.3 * whole
    glowing, cold = (((each[..., 0] > 200) & (each[..., 2] < 100)).sum() for each in (alight, out))
    assert glowing > 10
    assert cold == 0


def test_cloth_erodes_and_has_gone_before_its_faces_are_removed(offscreen):
    whole, holed, gone = (
        covered_area(cutout(offscreen, burning(CLOTH, 1, burnt))) for burnt in (0.3, 0.6, 0.8)
    )
    assert whole == pytest.approx(64, rel=0.01)
    assert 10 < holed < 54  # With two triangles, so the holes are finer than the mesh.
    assert gone == 0


def test_holes_move_with_the_cloth(offscreen):
    def holes(x):
        material = Fabric(coordinates=SQUARE)
        cloth = Surface(np.add(4 * SQUARE, (x, 0, 0)), FACES.copy(), material)
        return cutout(offscreen, burning(cloth, 0, 0.6))[..., 3]

    assert abs(np.roll(holes(0), 30, axis=1) - holes(3)).mean() < 0.5


def test_the_sun_shines_through_where_cloth_has_burnt_away(offscreen):
    wall, cloth = Surface(15 * SQUARE, FACES), replace(CLOTH, offset=(9, 0, 5))
    sun = {"direction": [9, 0, 5]}
    shaded, dappled, lit = (
        light(picture(offscreen, wall, burning(cloth, 0, burnt), sun=sun), reach=3)[0]
        for burnt in (0, 0.6, 0.9)
    )
    assert 1.3 * shaded < dappled < lit / 1.15


def test_rope_thins(offscreen):
    assert 1 < covered_area(cutout(offscreen, burning(ROPE, 0, 1))) < 8  # It was 16.


def test_a_blade_burns_down_to_stubble_that_does_not_glow(offscreen):
    half, stubble = (cutout(offscreen, burning(BLADE, 1, burnt)) for burnt in (0.5, 1))
    heights = [(each[..., 3].max(axis=1) > 0).sum() / 10 for each in (half, stubble)]
    assert 3.5 < heights[0] < 5.5
    assert 0.5 < heights[1] < 2
    assert np.nonzero(half[..., 0] > 200)[0].max() < 100  # The glow is at the tip.
    assert stubble[..., :3].max() < 60


@pytest.mark.parametrize("draw", [Ball(), Sprite()])
def test_flammable_particles_are_drawn_along_with_others(offscreen, draw):
    left, right = (particle(draw, np.array([[x, 0.0, 0]])) for x in (-4, 4))
    shown = picture(offscreen, left, burning(right, 0, 1))
    np.testing.assert_array_equal(light(shown, -4), light(picture(offscreen, left), -4))
    assert 0 < light(shown, 4)[0] < 0.1 * light(shown, -4)[0]
