"""What stands near the action, out of doors."""

from itertools import pairwise

import numpy as np

from tests.bundled_sets import props
from tests.bundled_sets.builder import Material, glaze, lamp, paint
from tests.bundled_sets.props import BARK, CREAM, INK, NAVY, OCHRE, RED, STONE, TEAL, WHITE, scatter

GLASS = Material("#28405c", 0.2)
PINK = paint("#e8709c")


def garden(b):
    """A picket fence at z = -4, with shrubs before it, and trees and a house behind."""
    picket = [(-0.05, 0), (0.05, 0), (0.05, 0.95), (0, 1.05), (-0.05, 0.95)]
    for position, yaw, length in (((0, 0, -4), 0, 16), ((-8, 0, 0), 90, 8), ((8, 0, 0), -90, 8)):
        with b.at(position, yaw):
            for x in np.arange(-length / 2, length / 2, 0.17):
                b.fan(WHITE, picket, (x, 0, 0))
            for y in (0.25, 0.72):
                b.panel(WHITE, (length, 0.08), (0, y, -0.02))
    for k, x in enumerate((-7, -5.6, -3.9, -2.6, 0.4, 1.8, 4, 5.4, 6.9)):
        scatter(b, props.bush, [(x, -3.4)], (0.7, 1), blossom=(PINK, WHITE, OCHRE)[k % 3])
    scatter(b, props.tree, [(2.2, -6.5), (6, -5.6), (-10, -5), (-2.2, -9.5)], (0.85, 1.1))
    with b.at((-6.5, 0, -8), 20):
        props.house(b, (3.8, 2.5, 4.5), paint("#d8b878"), "#843c28", GLASS)


def orchard(b):
    """Trees and shrubs behind a building that is 5 wide, and a fence."""
    scatter(
        b, props.tree, [(-5.5, -4.5), (4.2, -6), (-8.5, -2.4), (-9, -8), (1.5, -9), (-3.5, -9.5)]
    )
    scatter(b, props.bush, [(2.4, -1.7), (-3.2, -1.5), (3.2, -3.4)], (0.6, 0.9), blossom=PINK)
    scatter(b, props.bush, [(-2.6, 1), (-4.6, -1.2), (4.4, -1.6)], (0.5, 0.7), blossom=WHITE)
    scatter(b, props.rock, [(-1.2, 1.5), (-0.8, 1.4), (2.9, 1.5), (-3.4, 1.9)], (0.12, 0.25))
    with b.at((1.8, 0, -4.2), 8):
        props.rail_fence(b, 6)


def poolside(b):
    """Paving round a tank of 5.8 by 2.7, with loungers and a hedge behind it."""
    tones = [paint(each) for each in ("#9c6848", "#946040", "#a47250")]
    for x in np.arange(-6, 6.1, 0.6):
        for z in np.arange(-4.2, 3.7, 0.6):
            b.tile(b.pick(tones), (0.58, 0.58), (x, 0.001, z))
    for x in (-1.9, -0.7, 2.4):
        with b.at((x, 0, -2.7), -12):
            b.box(props.OAK, (0.66, 0.06, 1.2), (0, 0.22, 0.2))
            b.box(WHITE, (0.6, 0.07, 1.2), (0, 0.28, 0.2))
            for corner in ((-0.28, 0, 0.7), (0.28, 0, 0.7), (-0.28, 0, -0.3), (0.28, 0, -0.3)):
                b.box(props.OAK, (0.05, 0.22, 0.05), corner)
            with b.at((0, 0.28, -0.38), tilt=(-48, 0)):
                b.box(WHITE, (0.6, 0.7, 0.07))
                b.box(TEAL, (0.4, 0.2, 0.07), (0, 0.45, 0.06))
    with b.at((0.8, 0, -3), scale=0.85):
        props.parasol(b, RED)
    scatter(b, props.potted_plant, [(-3.6, -1.6), (3.7, -1.9), (-3.9, 0.6)], (1, 1.2))
    scatter(b, props.bush, [(x, -4.8) for x in np.arange(-7, 7, 1.3)], (1.3, 1.6), blossom=PINK)


def shore(b):
    """A sandy island, whose north shore is near z = -5. The sea is a ground at a height of -0.1."""
    angle = -np.linspace(0, 2 * np.pi, 161)
    reach = 1 + 0.02 * np.sin(9 * angle) + 0.008 * np.sin(23 * angle + 1)
    rim = np.c_[30 * reach * np.cos(angle), 0 * angle, 20 * reach * np.sin(angle)]
    bands = (
        ("#a88c60", (0, 0), (0.96, 0)),
        ("#8c744c", (0.96, 0), (1, -0.08)),
        (WHITE, (1, -0.08), (1.012, -0.09)),
        (paint("#58b0a8"), (1.012, -0.09), (1.08, -0.092)),
        (paint("#c0dcd8"), (1.08, -0.092), (1.088, -0.092)),
        (paint("#3890a0"), (1.088, -0.092), (1.25, -0.094)),
    )
    for material, *edges in bands:
        points = np.array([share * rim + (0, y, 15) for share, y in edges])
        b.land(points, lambda *_, material=material: material)
    for x, z, size in ((-26, -90, 1), (14, -130, 1.1)):
        with b.at((x, -0.1, z), scale=size):
            b.box(RED, (3.4, 0.45, 1))
            b.fan(WHITE, [(-1.6, 0.7), (0.1, 0.7), (0.1, 4.6)])
            b.fan(WHITE, [(0.25, 0.7), (1.6, 0.7), (0.25, 4)])


def beach(b):
    """What stands on the shore."""
    with b.at((-3.9, 0, -2.2), tilt=(-6, -10)):
        props.parasol(b, RED)
    with b.at((-3.3, 0.004, -1.3), 25):
        for k in range(7):
            b.tile((TEAL, WHITE)[k % 2], (0.8, 0.24), (0, 0, 0.24 * k - 0.8))
    for x, z, yaw, scale in ((5.4, -2.6, 170, 0.8), (6.4, -2, 40, 0.65), (-7.5, -3, 0, 0.85)):
        with b.at((x, 0, z), yaw, scale):
            props.palm(b)
    scatter(b, props.rock, [(4, -4.2), (4.7, -4.5), (3.4, -4.6), (-6, -4.4)], (0.25, 0.55))


def bucket(b):
    """And a spade and a starfish."""
    b.lathe(
        glaze("#1c6cc0"),
        [(0.1, 0), (0.13, 0.24), (0.14, 0.24), (0.14, 0.26), (0.12, 0.26), (0, 0.05)],
        sides=24,
    )
    with b.at((0.25, -0.04, 0.05), 20, tilt=(0, -14)):
        b.box(OCHRE, (0.11, 0.16, 0.012))
        b.post(OCHRE, 0.012, 0.4, sides=8)
        b.box(OCHRE, (0.09, 0.024, 0.024), (0, 0.39, 0))
    for k in range(5):
        with b.at((0.2, 0.008, 1.5), 72 * k, (1, 0.6, 1)), b.at(tilt=(90, 0)):
            b.lathe(paint("#d8582c"), [(0.028, 0), (0.006, 0.085), (0, 0.088)], sides=6)


def battlements(b):
    """The top of a round tower. Its floor is at a height of 2, and the origin is on its axis."""
    tones = "#94897a", "#857c70", "#a09584"
    b.post(STONE, 1.2, 2, sides=20)
    for course in range(9):
        for k in range(0, 16, 1 + (course > 7)):
            with b.at((0, 0.33 * course, 0), 22.5 * (k + course % 2 / 2)):
                b.box(b.pick(tones), (0.5, 0.315, 0.24), (0, 0, 1.2 + 0.1 * (course > 5)))


def banks(b):
    """Cliffs on each side of a river along Z. They are 8 apart, and their tops are at 1.8."""
    z = np.sinh(np.linspace(-3.3, 2.2, 44)) * 3
    section = np.array(
        [
            (-0.9, -0.1),
            (-0.35, 0.4),
            (-0.1, 1.2),
            (0, 1.72),
            (0.5, 1.79),
            (2, 1.79),
            (5, 1.79),
            (9, 2.6),
            (16, 4),
            (40, 5),
        ]
    )
    wild = ((abs(z) - 1.6) / 2).clip(0, 1)[:, None]  # It is level where the road is.
    for side in (-1, 1):
        bend = side * 0.002 * z**2 + 0.5 * wild[:, 0] * (1 + np.sin(0.6 * z + side))
        x = 3.95 + section[:, 0] + bend[:, None] + b.random.uniform(-0.22, 0.05, (44, 10))
        y = section[:, 1] + wild * b.random.uniform(-0.1, 0.2, (44, 10)) * (section[:, 1] > 0)
        points = np.stack(np.broadcast_arrays(side * x, y, z[:, None]), -1)
        b.land(points[:, ::side], lambda _, normal: "#547430" if normal[1] > 0.85 else "#7c7264")
        b.tile("#8c7c60", (5, 1.5), (6.5 * side, 1.8, 0))
        behind = points[z < -2.4][:, 5:9].reshape(-1, 3)
        scatter(b, props.pine, b.random.choice(behind, 20, replace=False), (0.4, 0.75))
        scatter(b, props.rock, b.random.choice(points[:, 0], 14, replace=False), (0.2, 0.5))


def building_site(b):
    """Hoardings at x = -7 and z = -7, with a street of houses behind each."""
    fronts = [paint(each) for each in ("#a85c44", "#c8ac84", "#7c8c94", "#b87c54")]
    for yaw in (0, 90):
        with b.at(yaw=yaw):
            for k, x in enumerate(np.arange(-6.4, 7, 1.2)):
                b.panel(TEAL if k % 4 else WHITE, (1.17, 1.9), (x, 0, -7))
            b.box(OCHRE, (14.4, 0.1, 0.08), (0.2, 1.9, -7))
    for yaw in (0, 90):
        for k, x in enumerate(np.arange(-12, 13, 4.6)):
            floors = b.pick((2, 3, 3, 4))
            with b.at(yaw=yaw), b.at((x, 0, -17 - k % 2)):
                b.box(fronts[(k + yaw // 45) % 4], (4.5, 1.9 * floors + 0.8, 4))
                b.box(WHITE, (4.7, 0.2, 4.3), (0, 1.9 * floors + 0.8, 0))
                for floor in range(floors):
                    for across in (-1.4, 0, 1.4):
                        b.panel(WHITE, (0.9, 1.3), (across, 0.8 + 1.9 * floor, 2.01))
                        for pane in (-0.19, 0.19):
                            b.panel(GLASS, (0.33, 1.1), (across + pane, 0.9 + 1.9 * floor, 2.03))


def plant_and_stores(b):
    """The tracks and cab of a crane whose mast is at (-0.7, -3.9), with cones, drums and pipes."""
    yellow = Material("#e8b018", 0.5)
    with b.at((-0.7, 0, -4.6)):
        for x in (-0.85, 0.85):
            b.box(INK, (0.5, 0.56, 2.2), (x, 0, 0))
            for z in (-1.1, 1.1):
                b.rod(INK, 0.28, (x - 0.25, 0.28, z), (x + 0.25, 0.28, z), 12)
        b.box(yellow, (1.9, 0.8, 2.5), (0, 0.6, -0.2))
        b.box(GLASS, (0.7, 0.7, 0.9), (0.6, 1.4, 0.5))
        b.box(yellow, (0.8, 0.08, 1), (0.6, 2.1, 0.5))
        for x in (-0.15, 0.15):
            b.rod(INK, 0.02, (4 * x, 1.4, -1.3), (x, 7.2, 0.6))
            b.rod(INK, 0.02, (x, 7.2, 0.7), (x, 6.85, 4.9))
    for x, z in ((-1.5, 4), (0.4, 4.3), (4, -2), (4.6, -0.6)):
        b.box(INK, (0.36, 0.03, 0.36), (x, 0, z))
        for material, low, high in (
            (paint("#e8581c"), 0, 0.25),
            (WHITE, 0.25, 0.4),
            (paint("#e8581c"), 0.4, 0.6),
        ):
            b.lathe(material, [(0.15 - 0.21 * y, y) for y in (low, high)], (x, 0, z), 12)
    for x, z, color in ((2.6, -5.6, NAVY), (3.3, -5.2, RED), (3.4, -6, NAVY), (-5.6, 4.6, RED)):
        b.post(color, 0.3, 0.88, (x, 0, z), 14)
    for x, y in ((-6, 0.25), (-5.5, 0.25), (-5, 0.25), (-5.75, 0.68), (-5.25, 0.68)):
        b.rod(STONE, 0.25, (x, y, 0.5), (x, y, 3.2), 12)
    b.ball("#a08458", (1.8, 1.1, 1.6), (-4.8, 0, -3.6), 2, 0.04)


def camp(b):
    """A tent and two seats, round a fire."""
    with b.at((-2.9, 0, -2.7), 38):
        b.fan(OCHRE, [(-1.1, 0), (1.1, 0), (0, 1.45)], (0, 0, 1))
        b.fan(lamp("#ff9838", 0.5), [(-0.4, 0), (0.4, 0), (0, 1.25)], (0, 0, 1.01))
        for yaw in (0, 180):
            with b.at((0, 1.47, 0), yaw), b.at(tilt=(0, -52.8)):
                b.box(OCHRE, (1.86, 0.02, 2.2), (0.93, 0, 0))
        b.rod(CREAM, 0.006, (0, 1.47, 1.1), (0, 0, 2), 3)
    for x, z, yaw in ((2, -1.1, -58), (0.2, -2.5, -5)):
        with b.at((x, 0.17, z), yaw):
            b.rod(BARK, 0.19, (-0.8, 0, 0), (0.8, 0, 0), 12)
            b.rod(props.OAK, 0.16, (-0.805, 0, 0), (0.805, 0, 0), 12)
    scatter(b, props.rock, [(-2, -0.3), (-2.3, -0.1), (3.2, -3), (1.6, 0.7)], (0.12, 0.3))
    scatter(b, props.pine, [(-6, -5), (4.2, -6), (6.5, -4.5), (-3.8, -7.5)], (0.8, 1.1))


def cabin(b):
    """In the snow, among pines, with a lantern for a post that is 2.5 high at (2.3, -0.4)."""
    with b.at((-4.6, 0.1, -8), 28):
        props.house(b, (3.8, 2.2, 4.4), "#5c3424", props.SNOW, props.LIT)
        b.box(STONE, (0.5, 1.6, 0.5), (1, 2.6, -0.6))
        b.box(props.SNOW, (0.6, 0.12, 0.6), (1, 4.2, -0.6))
    places = [
        (-9, -6),
        (-8, -12),
        (-0.8, -11),
        (1.6, -8),
        (4.4, -10),
        (6.2, -5.5),
        (8.6, -8),
        (-7.4, -3),
        (10, -13),
        (-12, -11),
    ]
    scatter(b, props.pine, places, (0.7, 1.15), is_snowy=True)
    with b.at((2.3, 2.45, -0.4)):
        b.lathe(INK, [(0.04, -0.1), (0.13, 0.02), (0, 0.02)], sides=6)
        b.lathe(INK, [(0, 0.38), (0.24, 0.38), (0.04, 0.54), (0, 0.64)], sides=6)


def henge(b):
    """Standing stones with glowing runes, round a circle of radius 4.6. It is open toward +Z."""
    rune = lamp("#58c8ff", 3)
    for k, yaw in enumerate(np.linspace(-110, 110, 10)):
        with b.at(yaw=yaw), b.at((0, -0.1, -4.6)):
            with b.at(yaw=45), b.at(tilt=b.random.uniform(-2, 2, 2)):
                b.lathe("#6c6c7c", [(0.52, 0), (0.56, 0.8), (0.44, 2.5), (0, 2.5)], sides=4)
            for y in (0.7, 1.2, 1.7):
                across, up = b.random.choice([-0.11, 0, 0.11], 4), np.add(y, [0, 0.32, 0.1, 0.22])
                for start, end in pairwise(np.c_[across, up, np.full(4, 0.41)]):
                    b.rod(rune, 0.012, start, end, 3)
        if k % 2 == 0:
            with b.at(yaw=yaw + 110 / 9):
                b.box("#6c6c7c", (2.8, 0.5, 0.75), (0, 2.4, -4.5))
    scatter(b, props.rock, b.random.uniform((-6, -5.5), (6, -3), (9, 2)), (0.15, 0.35))


def farm(b):
    """It is 20 to the left of the origin. A road with poles runs past on the right."""
    with b.at((-22, 0, 14), 30):
        props.house(b, (6, 3.6, 9), paint("#983024"), paint("#585c60"), GLASS)
        silo = [(1.6, 0), (1.6, 7.5), (1.3, 8.4), (0.7, 8.9), (0, 9.1)]
        b.lathe(Material("#b8bcc0", 0.5), silo, (-5.2, 0, -1))
    with b.at((-13, 0, 24), -20):
        props.house(b, (3.4, 2.4, 4.4), WHITE, paint("#585c60"), GLASS)
    scatter(b, props.tree, [(-30, 20), (-29, 12), (-34, 6), (36, -10), (42, -4)], (0.9, 1.4))
    with b.at((-24, 0, 32), -4):
        props.rail_fence(b, 21, WHITE)
    with b.at((8, 0, 44), -14):
        b.tile("#6c604c", (3.4, 400), (-3, 0.02, -150))
        for z in np.arange(0, -130, -13):
            b.post(BARK, 0.1, 6, (0, 0, z), 5)
            b.box(BARK, (1.6, 0.1, 0.1), (0, 5.4, z))
            for x in (-0.7, 0.7):
                sag = [(x, 5.5 - 2 * k * (1 - k), z + 13 * k) for k in np.linspace(0, 1, 5)]
                for start, end in pairwise(sag):
                    b.rod(INK, 0.014, start, end, 3)
    for x, z in b.random.uniform((-10, 26), (2, 40), (5, 2)):
        b.rod("#a88c44", 0.45, (x, 0.42, z), (x + 0.7, 0.42, z + 0.3), 12)


def scrub(b):
    """Rocks and cacti, from 9 to 30 away."""
    for k in range(46):
        with b.at(yaw=137.5 * k), b.at((0, 0, b.random.uniform(9, 30)), b.random.uniform(0, 180)):
            if k % 4:
                scatter(b, props.rock, [(0, 0), (0.7, 0.4)], (0.15, 0.6), material="#7c5c44")
                continue
            green = paint("#48643c")
            b.lathe(green, [(0.17, 0), (0.19, 2.3), (0.12, 2.5), (0, 2.56)], sides=7)
            for x, y in ((-0.55, 0.9), (0.5, 1.25)):
                b.rod(green, 0.11, (0, y, 0), (x, y + 0.1, 0), 6)
                b.lathe(green, [(0, -0.03), (0.12, 0.05), (0.13, 0.8), (0, 0.93)], (x, y, 0), 7)


SETS = (
    garden,
    orchard,
    poolside,
    shore,
    beach,
    bucket,
    battlements,
    banks,
    building_site,
    plant_and_stores,
    camp,
    cabin,
    henge,
    farm,
    scrub,
)
