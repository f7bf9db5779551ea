"""Things that stand in several sets. Each is at the origin, and its front faces +Z."""

import numpy as np

from tests.bundled_models import swept
from tests.bundled_sets.builder import Material, glaze, lamp, paint

WHITE, CREAM, INK = paint("#e8e4da"), paint("#d8c8a4"), paint("#22242a")
RED, OCHRE, TEAL, NAVY = map(paint, ("#a83a2c", "#d09a30", "#2c7478", "#2c4068"))
BRIGHT = RED, OCHRE, TEAL, NAVY, CREAM
OAK, WALNUT, CLAY = paint("#a87848"), paint("#4c2e1c"), paint("#b0603c")
BRASS = Material("#d8a850", 0.35, 1)
BARK, STONE = "#4a3626", "#7c7870"
LEAVES, NEEDLES = ("#3c6428", "#548030", "#6c9038"), ("#1e4028", "#2a5030")
SNOW = paint("#e4eaf6")
LIT = lamp("#ffc070", 2.5)


def tree(b, leaves=LEAVES):
    """About 5 high."""
    b.lathe(BARK, [(0.24, -0.3), (0.15, 0.5), (0.1, 3)], sides=6)
    for k in range(9):
        angle, out = 2.4 * k, 1.25 * (1 - k / 9) ** 0.5
        centre = out * np.cos(angle), 2.4 + 0.24 * k, out * np.sin(angle)
        b.ball(b.pick(leaves), b.random.uniform(0.75, 1.05), centre, 0, 0.14)


def pine(b, is_snowy=False):
    """About 6 high."""
    b.lathe(BARK, [(0.16, -0.4), (0.12, 1.2)], sides=4)
    needles = b.pick(NEEDLES)
    for k in range(5):
        radius, foot = 1.5 - 0.25 * k, 0.8 + 0.92 * k
        with b.at((0, foot, 0), yaw=b.random.uniform(0, 60), tilt=b.random.uniform(-4, 4, 2)):
            b.lathe(needles, [(0, 0.3), (radius, 0), (0, 1.7)], sides=7)
            if is_snowy:
                b.lathe(SNOW, [(0.86 * radius, 0.32), (0, 1.78)], sides=7)


def bush(b, blossom=None):
    """About 1 high."""
    for x, size in ((-0.45, 0.45), (0, 0.62), (0.5, 0.48)):
        b.ball(b.pick(LEAVES), size, (x, 0.6 * size, b.random.uniform(-0.1, 0.1)), 0, 0.15)
    for angle, up in b.random.uniform((0, 0.1), (np.pi, 1.2), (7 * bool(blossom), 2)):
        way = np.array([1.4 * np.cos(angle) * np.cos(up), np.sin(up), np.sin(angle) * np.cos(up)])
        with b.at(0.54 * way + (0, 0.35, 0)):
            b.lathe(blossom, [(0, -0.05), (0.07, 0), (0, 0.05)], sides=4)


def rock(b, material=STONE):
    b.ball(material, b.random.uniform((0.8, 0.5, 0.7), (1.2, 0.8, 1)), (0, 0.15, 0), 0, 0.22)


def scatter(b, prop, places, scales=(0.8, 1.2), **keys):
    """`places` are (x, z) on the floor, or (x, y, z)."""
    for place in places:
        position = place if len(place) == 3 else (place[0], 0, place[1])
        with b.at(position, b.random.uniform(-40, 40), b.random.uniform(*scales)):
            prop(b, **keys)


def frond(b, material, length, width, droop):
    """A leaf that leaves along +Z and arches over, with a fold down its middle."""
    along = np.linspace(0, 1, 6)[:, None]
    half = width * np.sin(np.pi * along**0.7) * [-1, 0, 1]
    height = length * (along - droop * along**2) - 0.4 * abs(half)
    points = np.stack(np.broadcast_arrays(half, height, 0.8 * length * along), -1)
    b.add(material, swept(points))
    b.add(material, swept(points[:, ::-1] - (0, 0.002, 0)))


def potted_plant(b):
    """About 1.2 high."""
    b.lathe(CLAY, [(0.14, 0), (0.2, 0.33), (0.22, 0.33), (0.22, 0.39), (0.18, 0.39), (0, 0.35)])
    for k in range(11):
        with b.at((0, 0.35, 0), 137.5 * k, tilt=(-3.5 * k, 0)):
            frond(b, paint(LEAVES[k % 2]), 0.7 + 0.02 * k, 0.085, 0.55)


def palm(b):
    """About 5 high."""
    spine = [(0.9 * k**2, 4.6 * k, 0) for k in np.linspace(0, 1, 6)]
    for k in range(5):
        b.rod("#7c6040", 0.15 - 0.012 * k, spine[k], spine[k + 1], 7)
    for k in range(12):
        with b.at(spine[-1], 137.5 * k, tilt=(25 - 5 * k, 0)):
            frond(b, paint(LEAVES[k % 2]), 2.4, 0.3, 1.0)


def books(b, width):
    """A row that stands from x = 0, about 0.25 high."""
    x = 0
    while x < width - 0.05:
        thick, tall = b.random.uniform((0.028, 0.19), (0.06, 0.28))
        b.box(b.pick(BRIGHT), (thick, tall, 0.17), (x + thick / 2, 0, 0))
        b.panel(CREAM, (thick, 0.012), (x + thick / 2, 0.75 * tall, 0.086))
        x += thick + 0.003


def lying_books(b, covers):
    for k, cover in enumerate(covers):
        with b.at((0, 0.04 * k, 0), b.random.uniform(-14, 14), (1 - 0.07 * k, 1, 1 - 0.07 * k)):
            b.box(CREAM, (0.24, 0.03, 0.165), (0, 0.005, 0))
            for y in (0, 0.035):
                b.box(cover, (0.25, 0.005, 0.175), (0, y, 0))
            b.box(cover, (0.25, 0.04, 0.006), (0, 0, 0.087))
            b.panel(BRASS, (0.09, 0.01), (0, 0.015, 0.091))


def vase(b, color):
    """0.3 high."""
    outside = [(0.045, 0), (0.075, 0.05), (0.09, 0.12), (0.075, 0.19), (0.04, 0.24), (0.035, 0.27)]
    b.lathe(glaze(color), [*outside, (0.045, 0.3), (0.03, 0.3), (0, 0.2)])


def circle(radius, turn=360, points=24):
    angle = np.radians(np.linspace(0, turn, points + 1))
    return radius * np.c_[np.cos(angle), np.sin(angle)]


def window(b, size, panes, frame=WHITE, bars=(2, 3)):
    """It lies on a wall at z = 0."""
    (width, height), thick = size, 0.05 * min(size)
    b.panel(panes, size, (0, 0, 0.01))
    for x in np.linspace(-width / 2, width / 2, bars[0] + 1):
        b.box(frame, (thick * (0.6 + (abs(x) == width / 2)), height, thick), (x, 0, thick / 2))
    for y in np.linspace(0, height, bars[1] + 1):
        edge = y in (0, height)
        b.box(frame, (width + 2 * thick * edge, thick * (0.6 + edge), thick * (0.9 + 2 * edge)),
              (0, y - thick / 2, thick / 2))  # fmt: skip


def house(b, size, walls, roof, panes, pitch=0.42):
    """`size` is to the eaves. Its gable faces +Z, and has a door and windows."""
    width, height, depth = size
    rise = pitch * width
    b.box(walls, size)
    for yaw in (0, 180):
        with b.at((0, height, 0), yaw):
            b.fan(walls, [(-width / 2, 0), (width / 2, 0), (0, rise)], (0, 0, depth / 2))
            slope = 1.15 * np.hypot(width / 2, rise)
            with b.at((0, rise, 0), tilt=(0, -np.degrees(np.arctan(2 * pitch)))):
                b.box(roof, (slope, 0.04 * width, 1.12 * depth), (0.48 * slope, 0, 0))
    b.box(WALNUT, (0.22 * width, 0.75 * height, 0.06), (-0.22 * width, 0, depth / 2))
    sides = [((0.2 * width, depth / 2), 0)]
    sides += [((x * width / 2, z * depth / 4), 90 * x) for x in (-1, 1) for z in (-1, 1)]
    for (x, z), yaw in sides if panes else ():
        with b.at((x, 0.36 * height, z), yaw):
            window(b, (0.24 * width, 0.4 * height), panes, bars=(2, 2))


def rail_fence(b, length, material=BARK):
    """From x = 0, and 1 high."""
    for x in np.arange(0, length + 0.01, 1.5):
        with b.at((x, 0, 0), tilt=b.random.uniform(-4, 4, 2)):
            b.box(material, (0.1, 1.05, 0.1))
    for y in (0.4, 0.8):
        b.box(material, (length, 0.09, 0.04), (length / 2, y, 0.06))


def parasol(b, color):
    """2.3 high."""
    b.post(WHITE, 0.025, 2.35, sides=6)
    for k in range(10):
        angle = np.radians([36 * k, 36 * k + 36])
        radius, height = np.array([(1.2, 1.8), (1.2, 1.9), (0.7, 2.15), (0, 2.3)]).T[..., None]
        gore = np.broadcast_arrays(radius * np.cos(angle), height, radius * np.sin(angle))
        for points in (np.stack(gore, -1), np.stack(gore, -1)[::-1] * (0.99, 0.995, 0.99)):
            b.add(color if k % 2 else WHITE, swept(points))
