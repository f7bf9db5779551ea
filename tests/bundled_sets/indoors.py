"""Rooms and table tops. They have no ceilings, so that the sun gets in."""

from itertools import pairwise

import numpy as np

from tests.bundled_models import swept
from tests.bundled_sets import props
from tests.bundled_sets.builder import Material, glaze, lamp, paint
from tests.bundled_sets.props import BRASS, CREAM, INK, NAVY, OAK, OCHRE, RED, TEAL, WALNUT, WHITE

DAYLIGHT = lamp("#cfe4ff", 0.9)
PALE_BOARDS = [paint(each) for each in ("#7c5638", "#865e3e", "#745034", "#8c6644")]
DARK_BOARDS = [paint(each) for each in ("#4a2c1a", "#54331e", "#422616")]


def _boards(b, tones, size, centre, width):
    """They run along X, and the ground shows in their seams."""
    for z in np.arange(-size[1] / 2, size[1] / 2, width):
        joints = np.cumsum(b.random.uniform(7, 12, 40) * width) - 10 * width
        ends = np.unique(np.r_[0, joints.clip(0, size[0])]) - size[0] / 2
        for x, length in zip(ends, np.diff(ends), strict=False):
            middle = centre[0] + x + length / 2, 0.001, centre[1] + z + width / 2
            b.tile(b.pick(tones), (length - 0.03 * width, 0.97 * width), middle)


def _panelled_wall(b, color, width, height):
    b.panel(color, (width, height - 0.9), (0, 0.9, 0))
    b.panel(WHITE, (width, 0.9))
    for y, tall, deep in ((0, 0.14, 0.05), (0.78, 0.1, 0.03), (0.88, 0.035, 0.08)):
        _moulding(b, WHITE, width, (y, y + tall), deep)
    for x in np.arange(-width / 2 + 0.3, width / 2, 0.6):
        b.box(WHITE, (0.09, 0.64, 0.015), (x, 0.14, 0.007))


def _moulding(b, material, width, heights, depth):
    """It has no back, so it goes from view with its wall."""
    low, high = heights
    section = np.array([(high, 0), (high, depth), (low, depth), (low, 0)])
    b.add(
        material,
        swept(np.array([[(x, y, z) for x in (-width / 2, width / 2)] for y, z in section])),
    )


def _bookcase(b):
    b.panel(WALNUT, (1.1, 1.9), (0, 0, -0.13))
    for x in (-0.55, 0.55):
        b.box(OAK, (0.04, 1.9, 0.3), (x, 0, 0))
    for k, y in enumerate(np.linspace(0.06, 1.88, 6)):
        b.box(OAK, (1.12, 0.035, 0.31), (0, y, 0))
        with b.at((-0.52, y + 0.035, 0.03)):
            props.books(b, (1.02, 0.7, 1.02, 0.6, 0.85, 0)[k])
    for x, y in ((0.36, 0.46), (0.3, 1.19)):
        with b.at((x, y, 0)):
            props.vase(b, "#e0dcd0")


def _picture(b):
    """Of hills at sunset, 0.8 by 0.6."""
    b.box(WALNUT, (0.86, 0.66, 0.03), (0, -0.03, 0.015))
    b.panel(CREAM, (0.8, 0.6), (0, 0, 0.032))
    b.fan(RED, props.circle(0.1), (0.16, 0.4, 0.035))
    b.fan(TEAL, [(-0.15, 0), (0.4, 0), (0.4, 0.16), (0.2, 0.3)], (0, 0, 0.038))
    b.fan(NAVY, [(-0.4, 0), (0.2, 0), (-0.18, 0.4), (-0.4, 0.2)], (0, 0, 0.041))


def _table_lamp(b):
    """0.45 high."""
    b.lathe(
        BRASS, [(0.07, 0), (0.07, 0.012), (0.015, 0.03), (0.028, 0.11), (0.008, 0.2), (0.008, 0.3)]
    )
    b.lathe(lamp("#ffc27a", 1.1), [(0, 0.27), (0.14, 0.27), (0.08, 0.45), (0, 0.45)], sides=20)


def room(b):
    """A sitting room, 9 wide, whose back wall is at z = -2."""
    _boards(b, PALE_BOARDS, (9, 7), (0, 1.5), 0.16)
    for position, yaw, width in (
        ((0, 0, -2), 0, 9),
        ((-4.5, 0, 1.5), 90, 7),
        ((4.5, 0, 1.5), -90, 7),
    ):
        with b.at(position, yaw):
            _panelled_wall(b, paint("#48706c"), width, 3.2)
    for x in (0.9, -3.2):
        with b.at((x, 1, -2)):
            props.window(b, (1.3, 1.5), DAYLIGHT)
    with b.at((-1.3, 0, -1.82)):
        _bookcase(b)
    with b.at((-0.25, 0, -1.55), scale=0.95):
        props.potted_plant(b)
    with b.at((2.7, 1.25, -2)):
        _picture(b)
    with b.at((2.7, 0, -1.72)):
        b.box(WALNUT, (1.5, 0.5, 0.42), (0, 0.18, 0))
        for x in (-0.49, 0, 0.49):
            b.box(OAK, (0.46, 0.44, 0.02), (x, 0.21, 0.21))
            b.ball(BRASS, 0.018, (x, 0.55, 0.235), 0)
        for x in (-0.66, 0.66):
            b.post(WALNUT, 0.022, 0.18, (x, 0, 0.15), 6)
        with b.at((-0.5, 0.68, 0), scale=1.15):
            _table_lamp(b)
        with b.at((0.35, 0.68, 0)):
            props.lying_books(b, (RED, NAVY))


def toys(b):
    """A round rug of radius 2.5, and building blocks beyond it."""
    rings = ((2.5, CREAM), (2.42, RED), (2.34, CREAM), (2.26, NAVY), (0, None))
    for (outer, material), (inner, _) in pairwise(rings):
        b.lathe(material, [(outer, 0.004), (inner, 0.004)], sides=64)
    for x, z, levels in (
        (-2.7, -1.4, 3),
        (2.5, -1.9, 2),
        (-1.5, -2.7, 2),
        (3, -0.4, 1),
        (-3, 0.6, 1),
    ):
        with b.at((x, 0, z), b.random.uniform(-40, 40)):
            for level in range(levels):
                for k in range(levels - level):
                    with b.at(
                        (0.3 * (k + level / 2) - 0.3, 0.26 * level, 0), b.random.uniform(-12, 12)
                    ):
                        b.box(b.pick((RED, OCHRE, TEAL)), (0.26, 0.26, 0.26))
                        b.fan(
                            WHITE, props.circle(0.08, points=b.pick((3, 4, 16))), (0, 0.13, 0.132)
                        )


def desk(b):
    """What stands at the back of a desk, before a wall at z = -0.45."""
    with b.at((0, 0, -0.45)):
        b.panel(paint("#1e3a38"), (3.2, 1.3))
        _moulding(b, WALNUT, 3.2, (0, 0.05), 0.015)
        for x in np.arange(-1.5, 1.6, 0.1):
            b.panel(paint("#24423e"), (0.04, 1.25), (x, 0.05, 0.001))
    with b.at((-0.62, 0, -0.35)):
        props.books(b, 0.42)
    with b.at((-0.4, 0, -0.1), 20, 0.8):
        props.lying_books(b, (NAVY, RED))
    with b.at((0.3, 0, -0.28), scale=0.8):
        _table_lamp(b)
    with b.at((0.47, 0, -0.1)):
        b.lathe(glaze("#d8d0bc"), [(0.03, 0), (0.034, 0.085), (0.03, 0.085), (0, 0.02)])
        for k, color in enumerate((OCHRE, RED, TEAL, OCHRE)):
            with b.at((0, 0.01, 0), 95 * k, tilt=(14, 0)):
                b.post(color, 0.004, 0.13, sides=6)
                b.lathe(CREAM, [(0.004, 0.13), (0, 0.148)], sides=6)
    with b.at((-0.8, 0, -0.26), scale=0.4):
        props.potted_plant(b)
    with b.at((0.68, 0, -0.3), -10):
        props.lying_books(b, (TEAL, OCHRE, RED))


def kitchen(b):
    """What stands at the back of a worktop, before tiles at z = -0.4."""
    b.panel(paint("#6c7c78"), (2.6, 0.9), (0, 0, -0.402))
    tones = [glaze(each) for each in ("#184850", "#1c5058", "#164048")]
    for row in range(16):
        for x in np.arange(-1.2, 1.21, 0.11) + row % 2 * 0.055:
            b.panel(b.pick(tones), (0.106, 0.051), (x, 0.003 + 0.055 * row, -0.4))
    for x, z, size in ((-0.36, -0.3, 1), (-0.24, -0.32, 0.75), (0.62, -0.3, 1.1)):
        with b.at((x, 0, z), scale=size):
            b.lathe(
                glaze("#e8e0cc"), [(0.05, 0), (0.058, 0.01), (0.058, 0.13), (0.05, 0.145)], sides=24
            )
            b.lathe(RED, [(0.0585, 0.05), (0.0585, 0.085)], sides=24)
            b.post(OAK, 0.054, 0.014, (0, 0.145, 0), 24)
            b.ball(OAK, 0.013, (0, 0.168, 0))
    with b.at((0.2, 0, -0.27)):
        bowl = [(0.04, 0), (0.075, 0.02), (0.1, 0.06), (0.095, 0.06), (0, 0.02)]
        b.lathe(glaze("#e8e0cc"), bowl, sides=24)
        for x, y, z in ((-0.04, 0.06, 0.02), (0.04, 0.06, 0.025), (0, 0.06, -0.04), (0, 0.11, 0)):
            b.ball(Material("#e87c14", 0.5), 0.037, (x, y, z), 2)
    with b.at((0.4, 0, -0.36), tilt=(-8, 0)):
        b.box(OAK, (0.17, 0.22, 0.014))
        b.box(OAK, (0.04, 0.08, 0.014), (0, 0.22, 0))
    with b.at((-0.55, 0, -0.27), scale=0.24):
        props.potted_plant(b)
    berries = ((-0.2, -0.06), (-0.225, -0.02), (-0.19, -0.12), (0.2, -0.07), (0.23, -0.1))
    for k, (x, z) in enumerate(berries):
        b.ball(glaze("#b01828" if k % 2 else "#2c3468"), 0.01, (x, 0.009, z))


def arcade(b):
    """A gallery's wall at z = -3, with lit niches."""
    plaster, stone = paint("#582820"), paint("#8c7c68")
    with b.at((0, 0, -3)):
        b.panel(plaster, (22, 6))
        _moulding(b, stone, 22, (0, 0.22), 0.06)
        for k, x in enumerate(np.arange(-4, 5) * 2.4):
            for half, material, z in ((0.82, stone, 0.01), (0.7, paint("#482014"), 0.02)):
                arch = np.vstack([(half, -1.78), props.circle(half, 180, 16), (-half, -1.78)])
                b.fan(material, arch, (x, 2, z))
            b.box(stone, (0.5, 0.7, 0.4), (x, 0, 0.25))
            b.box(stone, (0.6, 0.06, 0.5), (x, 0.7, 0.25))
            with b.at((x, 0.76, 0.25), scale=2.8):
                props.vase(b, ("#1c5c68", "#b08838")[k % 2])
            base = [(0.26, 0), (0.26, 0.14), (0.2, 0.2), (0.18, 0.26)]
            b.lathe(stone, [*base, (0.15, 3.2), (0.24, 3.36), (0.24, 3.45)], (x + 1.2, 0, 0.12), 12)
        _moulding(b, stone, 22, (3.45, 3.8), 0.4)


def theatre(b):
    """A stage whose arch is 7 wide, before a painted night."""
    _boards(b, DARK_BOARDS, (19, 10), (0, 1), 0.25)
    b.panel(lamp("#14244c", 0.5), (16, 7), (0, 0, -4))
    b.fan(lamp("#ffe8b0", 1.5), props.circle(0.5), (-4.2, 3, -3.97))
    for x, y in b.random.uniform((-7.5, 1.2), (7.5, 6), (90, 2)):
        b.fan(
            lamp("#ffe8b0", 1.5),
            props.circle(b.random.uniform(0.015, 0.04), points=4),
            (x, y, -3.98),
        )
    for k, x in enumerate(np.arange(-7, 7.1, 2)):
        b.fan(
            (TEAL, NAVY)[k % 2],
            props.circle(1.6, 180) * (1, 0.55 + 0.1 * (k % 3)),
            (x, 0, -3.6 + 0.3 * (k % 2)),
        )
    for side in (-1, 1):
        b.panel(paint("#14303c"), (6, 8), (6.6 * side, 0, -0.3))
        with b.at((3.6 * side, 0, -0.2)):
            b.box(CREAM, (0.6, 0.6, 0.6))
            shaft = [(0.27, 0.6), (0.21, 0.7), (0.18, 3.7), (0.3, 3.95)]
            b.lathe(CREAM, shaft)
            for y in (0.6, 3.66):
                b.post(BRASS, 0.26, 0.07, (0, y, 0), 16)
        with b.at((4.7 * side, 2.1, -0.15)):
            b.lathe(BRASS, [(0, -0.25), (0.03, -0.1), (0.1, 0)], sides=10)
            b.ball(props.LIT, 0.13, (0, 0.1, 0))
    b.panel(paint("#14303c"), (7.2, 3.8), (0, 4.2, -0.3))
    b.box(CREAM, (8, 0.45, 0.6), (0, 3.95, -0.2))
    b.box(BRASS, (8.1, 0.07, 0.66), (0, 3.95, -0.2))
    for x in np.linspace(-3.2, 3.2, 9):
        b.lathe(BRASS, [(0.11, 0), (0.11, 0.03), (0.05, 0.06)], (x, 0, 1.5), 10)
        b.ball(props.LIT, 0.055, (x, 0.1, 1.5))


def laboratory(b):
    """A dark hall with strips of light. Its back wall is at z = -2.5."""
    steel, strip = paint("#2a323e"), lamp("#9cd4ff", 2.0)
    for position, yaw in (((0, 0, -2.5), 0), ((-7.2, 0, 4.7), 90), ((7.2, 0, 4.7), -90)):
        with b.at(position, yaw):
            b.panel(INK, (14.4, 4.8))
            for x in np.arange(-6, 7.3, 1.2):
                for y in (0.24, 1.76, 3.28):
                    b.panel(steel, (1.17, 1.49), (x - 0.6, y, 0.02))
            for x in np.arange(-6, 6.1, 2.4):
                b.panel(strip, (0.035, 2.4), (x, 0.5, 0.04))
            b.panel(OCHRE, (14.4, 0.14), (0, 0.04, 0.01))
            for x in np.arange(-7, 7, 0.36):
                b.fan(INK, [(0, 0), (0.18, 0), (0.3, 0.14), (0.12, 0.14)], (x, 0.04, 0.015))


def tunnel(b):
    """A wind tunnel along X, with its far wall at z = -1.8 and its fan at x = 3.6."""
    with b.at((0, 0, -1.8)):
        b.panel(paint("#0c0e12"), (14, 4))
        for x in np.arange(-6.5, 7):
            b.panel(paint("#1a2028"), (0.98, 3.8), (x, 0.16, 0.01))
            b.panel(lamp("#ffb060", 1.5), (0.7, 0.025), (x, 0.07, 0.01))
    with b.at((3.6, 0, 0), -90):
        b.panel(paint("#1a2028"), (3.6, 4), (0, 0, -0.3))
        with b.at((0, 1.25, -0.28), tilt=(90, 0)):
            b.lathe(paint("#48505c"), [(1.25, 0), (1.25, 0.3), (1.12, 0.3), (1.08, 0)], sides=48)
            b.lathe(lamp("#58a8e8", 0.5), [(1.08, 0.01), (0, 0.01)], sides=48)
            b.lathe(paint("#48505c"), [(0.26, 0), (0.24, 0.25), (0.14, 0.42), (0, 0.48)])
            for yaw in range(0, 360, 40):
                with b.at((0, 0.12, 0), yaw), b.at(tilt=(0, 25)):
                    b.box(INK, (0.34, 0.015, 0.85), (0, 0, 0.64))


def carriage(b):
    """For a drum of radius 0.45 along X, whose axis is 0.75 over (-1.35, 0). Drapes hang beyond."""
    with b.at((-1.35, 0, 0)):
        b.box(WALNUT, (0.8, 0.14, 0.9), (0, 0.2, 0))
        with b.at((0, 0.75, 0), tilt=(0, -90)):
            for y in (-0.33, 0.2):
                b.post(BRASS, 0.462, 0.05, (0, y, 0), 48)
        for z in (-0.54, 0.54):
            with b.at((0, 0.36, z), tilt=(90, 0)):
                felloe = [(0.3, -0.03), (0.36, -0.03), (0.36, 0.03), (0.3, 0.03), (0.3, -0.03)]
                b.lathe(OCHRE, felloe, sides=32)
                b.post(BRASS, 0.06, 0.12, (0, -0.06, 0))
                for x, y in props.circle(0.31, points=10)[1:]:
                    b.rod(OCHRE, 0.016, (0, 0, 0), (x, 0, y), 8)
    along = np.linspace(-9, 9, 361)
    folds = 0.09 * np.sin(14 * along + 1.5 * np.sin(3.1 * along))
    with b.at((-3.2, 0, -2.6), 50):
        b.add(
            paint("#0c1430"), swept(np.array([np.c_[along, 0 * along + y, folds] for y in (5, 0)]))
        )


SETS = room, toys, desk, kitchen, arcade, theatre, laboratory, tunnel, carriage
