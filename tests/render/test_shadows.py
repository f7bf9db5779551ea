"""Particles' shadows. The ground is white, and is seen from above at ten pixels to a metre."""

import numpy as np
import pytest

from sandbox.appearance.items import Surface
from sandbox.geometry import primitives
from sandbox.maths import colors
from tests.render.gases import gas
from tests.render.stagings import FROM_ABOVE, light, picture, points
from tests.worlds import run, thorough, world_of

SQUARE = {"type": "sprite", "shape": "square"}
# Its light on the ground is 0.8 cos 45°. A shadow falls as far along -X as its caster is high.
DAY = {
    "camera": FROM_ABOVE,
    "sun": {"direction": [1, 1, 0], "color": "white", "intensity": 0.8},
    "sky": {"ambient": 0},
    "ground": {"color": "white", "grid": 0},
}
SUNLIT = 0.8 * np.sqrt(0.5)


def sunlight(pixels, x, y=0, reach=0.3):
    return light(pixels, x, y, reach)[0] / SUNLIT


def lost_light(pixels):
    """The area, m², and the centre of the shadows that are left of x = -2."""
    lost = (1 - colors.BYTE_TO_LINEAR[pixels[:, :140, 0]] / SUNLIT).clip(0)
    lost[lost < 0.02] = 0
    rows, columns = np.indices(lost.shape) + 0.5
    centre = np.average(columns, weights=lost) - 160, 90 - np.average(rows, weights=lost)
    return lost.sum() / 100, np.array(centre) / 10


def test_none_is_cast_unless_it_is_asked_for_nor_by_added_light(offscreen):
    for look in ({}, {"shadows": True, "blend": "add"}):
        pixels = picture(offscreen, points([0, 6, 0], size=3, draw=SQUARE, **look), **DAY)
        assert sunlight(pixels, -6) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("draw", "area"),
    [
        ("sphere", np.pi * np.sqrt(2)),
        ({"type": "sprite", "shape": "disc"}, np.pi * np.sqrt(2)),
        thorough(SQUARE | {"align": "flat"}, 4),
    ],
    ids=["sphere", "disc", "level card"],
)
def test_a_shadow_is_its_particle_projected_along_the_sun(offscreen, draw, area):
    pixels = picture(offscreen, points([1, 7, -2], size=2, draw=draw, shadows=True), **DAY)
    found, centre = lost_light(pixels)
    assert found == pytest.approx(area, rel=0.05)
    assert centre == pytest.approx([-6, 2], abs=0.1)


@pytest.mark.parametrize("layers", [1, 4])
def test_layers_of_smoke_follow_beer_and_lambert(offscreen, layers):
    along = [(k / 2, 6 + k / 2, 0) for k in range(layers)]
    smoke = points(along, size=3, opacity=0.3, draw=SQUARE, shadows=True)
    assert sunlight(picture(offscreen, smoke, **DAY), -6) == pytest.approx(0.7**layers, abs=0.01)


@pytest.mark.thorough
def test_the_shadows_of_a_gas_and_of_particles_multiply(offscreen):
    slab = gas(0.5, bounds=((-4, 4, -2), (2, 5, 2)))
    card = points([1, 7, 0], size=2, opacity=0.4, draw=SQUARE, shadows=True)
    expected = 0.6 * np.exp(-0.5 * np.sqrt(2))
    assert sunlight(picture(offscreen, slab, card, **DAY), -6) == pytest.approx(expected, abs=0.02)


def test_particles_finer_than_the_map_stop_as_much_light_as_their_area(offscreen):
    random = np.random.default_rng(0)
    dust = random.uniform([-1, 7, -2], [3, 7, 2], (4000, 3))
    pixels = picture(offscreen, points(dust, size=0.01, draw=SQUARE, shadows=True), **DAY)
    depth = 4000 * 0.01**2 * np.sqrt(2) / 16
    assert sunlight(pixels, -6, reach=1.5) == pytest.approx(np.exp(-depth), abs=0.01)


@pytest.mark.parametrize("lit", [False, True])
@pytest.mark.parametrize(
    "draw", [SQUARE, thorough(SQUARE | {"align": "flat"})], ids=["sprite", "card"]
)
def test_a_particle_is_dark_under_a_solid_and_not_in_its_own_shadow(offscreen, draw, lit):
    roof = Surface(*primitives.box((3, 0.2, 3)), offset=(6, 7, 0))
    pair = [[0, 1, 0], [0, 1, 5]]
    plain, shadowed = (
        picture(offscreen, roof, points(pair, size=1, draw=draw, lit=lit, shadows=each), **DAY)
        for each in (False, True)
    )
    assert light(shadowed, 0, 0, 0.2).max() < 0.3 * light(shadowed, 0, -5, 0.2).min()
    assert light(shadowed, 0, -5, 0.2) == pytest.approx(light(plain, 0, -5, 0.2), rel=0.03)


@pytest.mark.parametrize(
    "draw",
    [
        {"type": "ribbon", "seconds": 0.5, "taper": 0},
        thorough({"type": "bird", "beats": 0}),
        {"type": "strand", "seconds": 0.5},
    ],
    ids=["ribbon", "bird", "strand"],
)
def test_each_other_drawing_casts_one_beside_its_path(picture_of, draw):
    flight = {"position": [0, 6, 0], "direction": [0, 0, 1], "spread": 0, "speed": 4}
    emitter = flight | {"size": 1, "lifetime": 9, "draw": draw, "shadows": True}
    world = world_of(emitters={"a": emitter}, **DAY)
    world.burst("a", 1)
    run(world, 0.6)
    area, centre = lost_light(picture_of(world))
    assert 0.05 < area < 2 * np.sqrt(2)  # At most that of a strip 1 m by 2 m.
    assert centre[0] == pytest.approx(-6, abs=0.2)
