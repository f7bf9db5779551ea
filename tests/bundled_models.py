"""Makes what is in `assets/models`: `python -m tests.bundled_models`. Units are metres."""

from pathlib import Path

import numpy as np
import trimesh
from PIL import Image
from scipy.interpolate import CubicSpline
from scipy.spatial import Delaunay

from sandbox.geometry import primitives
from sandbox.geometry.mesh import Mesh, grid_triangles
from sandbox.maths import rotations
from tests.models import written

FOLDER = Path(__file__).parents[1] / "assets" / "models"


def swept(points):
    """A sheet through a grid of points, (rows, columns, 3)."""
    return Mesh(points.reshape(-1, 3), grid_triangles(points.shape[1], len(points)))


def joined(meshes):
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    triangles = [mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)]
    return Mesh(np.vstack([mesh.vertices for mesh in meshes]), np.vstack(triangles))


def chute():
    """A gutter that starts along X, winds down round Y one and a half times, and runs out."""
    angle = np.linspace(0, 3 * np.pi, 110)
    helix = np.c_[np.sin(angle), -angle * 0.11, -np.cos(angle)]
    start, end = (
        np.outer(np.linspace(0.1, 1, 10), way) for way in ([-0.4, 0.04, 0], [-2, -0.2, 0])
    )
    spine = np.vstack([helix[0] + start[::-1], helix, helix[-1] + end])
    outward = np.cross([0, 1, 0], np.gradient(spine, axis=0))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    across = np.radians(np.linspace(-60, 90, 12))[:, None]  # Higher on the outside of the bend.
    return swept(
        spine[:, None] + 0.17 * (np.sin(across) * outward[:, None] - np.cos(across) * [0, 1, 0])
    )


def wheel():
    """Eight paddles and a hub, in front of a disc. It turns about Z."""
    turns = [rotations.from_angles((0, 0, 45 * k)) for k in range(8)]
    paddle = primitives.box((0.5, 0.025, 0.5))
    paddles = [
        Mesh((paddle.vertices + np.array([0.33, 0, 0])) @ turn.T, paddle.triangles)
        for turn in turns
    ]
    profile = [(0, -0.27), (0.62, -0.27), (0.62, -0.25), (0.1, -0.25), (0.1, 0.28), (0, 0.28)]
    hub = turned(profile)
    return joined(
        [*paddles, hub._replace(vertices=hub.vertices @ rotations.from_angles((90, 0, 0)).T)]
    )


def dish():
    radius = np.linspace(0, 1.25, 14)
    inner = np.c_[radius, 0.03 + 0.14 * radius**4]
    return turned([*inner, (1.3, inner[-1, 1]), (1.1, 0)])


def link():
    """Of a chain along Y, for a pitch of 0.3."""
    bend, around = np.linspace(0, np.pi, 7), np.linspace(0, 2 * np.pi, 9)[:, None]
    angle, ends = np.r_[bend, bend + np.pi, 0], np.repeat([1, -1, 1], [7, 7, 1])
    outward = np.c_[np.cos(angle), np.sin(angle), 0 * angle].round(12)[:, None]
    wire = np.cos(around).round(12) * outward + np.sin(around).round(12) * [0, 0, 1]
    return swept(0.085 * outward + np.outer(ends, [0, 0.1, 0])[:, None] + 0.035 * wire)


def mat():
    """A disc of radius 1.5 in even triangles: ring k has 6 k vertices."""
    angles = [np.arange(max(6 * k, 1)) * 2 * np.pi / max(6 * k, 1) for k in range(11)]
    flat = np.vstack([0.15 * k * np.c_[np.cos(a), np.sin(a)] for k, a in enumerate(angles)])
    return Mesh(np.insert(flat, 1, 0, axis=1), Delaunay(flat).simplices[:, ::-1])


def frame():
    """A padded ring round the mat, on six legs that are 1 long."""
    around = np.linspace(0, 2 * np.pi, 9)
    ring = turned(np.c_[1.6 + 0.13 * np.cos(around).round(12), 0.05 * np.sin(around).round(12)])
    leg = primitives.cylinder(0.035, 1, 12)
    feet = [(1.6 * np.cos(angle), -0.5, 1.6 * np.sin(angle)) for angle in np.arange(6) * np.pi / 3]
    return joined([ring, *(leg._replace(vertices=leg.vertices + foot) for foot in feet)])


def table():
    """Its top is 1.3 by 0.9, at a height of 0.75."""
    parts = [((1.3, 0.04, 0.9), (0, 0.73, 0))]
    parts += [((0.06, 0.71, 0.06), (x, 0.355, z)) for x in (-0.56, 0.56) for z in (-0.36, 0.36)]
    boxes = [(primitives.box(size), centre) for size, centre in parts]
    return joined([box._replace(vertices=box.vertices + centre) for box, centre in boxes])


def bottle():
    return turned(
        [(0, 0), (0.042, 0), (0.042, 0.15), (0.034, 0.18), (0.014, 0.21), (0.014, 0.28), (0, 0.28)]
    )


def plate():
    return turned([(0, 0), (0.08, 0), (0.125, 0.018), (0.12, 0.02), (0.075, 0.008), (0, 0.008)])


def pedestal():
    """Its top is 0.14 across, at a height of 0.24."""
    top = [(0, 0.24), (0.064, 0.24), (0.07, 0.234), (0.07, 0.222), (0.022, 0.205)]
    return turned([*top, (0.016, 0.12), (0.022, 0.03), (0.06, 0.012), (0.06, 0), (0, 0)])


def hull():
    """Of a boat along X, 1.6 long and 0.72 wide, with a flat deck at a height of 0."""
    half = [(-0.8, 0.3), (-0.6, 0.36), (0.2, 0.36), (0.5, 0.27), (0.7, 0.13), (0.8, 0)]
    deck = np.array([(x, 0, side * z) for x, z in half for side in (-1, 1)])
    solid = trimesh.convex.convex_hull(np.vstack([deck, deck * [0.86, 1, 0.85] - [0.04, 0.26, 0]]))
    return Mesh(np.array(solid.vertices), np.array(solid.faces))


def rim():
    """The side of a water wheel about Z: a ring of radius 1.1, on six spokes."""
    ring = turned([(1, -0.03), (1.1, -0.03), (1.1, 0.03), (1, 0.03), (1, -0.03)])
    spokes = [placed(primitives.box((2.1, 0.08, 0.05)), angles=(0, 0, 60 * k)) for k in range(3)]
    return joined([placed(ring, angles=(90, 0, 0)), *spokes])


def bulbs():
    """An hourglass, 2.4 high. Its neck is at the origin, and 0.144 across."""
    keys = [
        (0, 0.072),
        (0.1, 0.125),
        (0.3, 0.37),
        (0.55, 0.54),
        (0.8, 0.57),
        (1.05, 0.53),
        (1.2, 0.42),
    ]
    heights, radii = np.transpose([*((-y, r) for y, r in keys[:0:-1]), *keys])
    height = 1.2 * np.linspace(-1, 1, 41)
    profile = np.c_[CubicSpline(heights, radii)(height), height]
    return turned([(0, -1.2), *profile, (0, 1.2)], sides=32)


def stand():
    """Two discs for the ends of the bulbs, and two turned posts between them."""
    disc = np.array([(0, 1.2), (0.76, 1.2), (0.8, 1.23), (0.8, 1.28), (0.84, 1.3), (0.84, 1.35)])
    ends = [turned(np.vstack([disc, (0, 1.35)]) * [1, side]) for side in (-1, 1)]
    height = np.linspace(-1.2, 1.2, 97)
    beads = sum(np.exp(-(((abs(height) - at) / 0.05) ** 2)) for at in (0, 1.0, 1.16))
    post = turned(
        np.c_[0.024 + 0.01 * np.sin(height * np.pi / 1.1) ** 2 + 0.025 * beads, height], 10
    )
    return joined([*ends, *(placed(post, (x, 0, 0)) for x in (-0.7, 0.7))])


def spout():
    """A funnel whose mouth is at the origin, with a radius of 0.1."""
    return turned(
        [(0.1, 0.1), (0.1, 0), (0.11, 0), (0.11, 0.16), (0.36, 0.5), (0.36, 3), (0, 3)], 32
    )


def pancakes():
    """Three, of radius 0.6. The top is at a height of 0.24."""
    edge = np.linspace(-np.pi / 2, np.pi / 2, 7)
    one = turned(
        [(0, 0), *np.c_[0.56 + 0.04 * np.cos(edge), 0.04 + 0.04 * np.sin(edge)], (0, 0.08)], 36
    )
    return joined([placed(one, at) for at in ((0.03, 0, 0.02), (-0.03, 0.08, 0.01), (0, 0.16, 0))])


def land():
    """A river runs along Z, drops twice, and leaves a pool whose bed is at a height of 0."""
    rng, across = np.random.default_rng(5), np.linspace(-1, 1, 47)
    x, z = np.meshgrid(7 * across + 9 * across**3, 5.5 * across + 6.5 * across**3)
    x, z = (each + rng.uniform(-0.09, 0.09, x.shape) for each in (x, z))
    along = z - 0.07 * np.minimum(x * x, 25) + 0.16 * np.sin(2.3 * x)
    bed = np.interp(
        along, [-9, -5.6, -5.2, -3.1, -2.7, -1, -0.6], [4.6, 4.4, 3.7, 3.6, 2.8, 2.7, 0]
    )
    width = np.interp(z, [-2.5, -1, 0.5, 2.6, 4.2], [1.15, 1.2, 2.7, 2.7, 1.2])
    bank = np.interp(abs(x) - width, [0, 0.7, 3, 12], [0, 0.9, 1.2, 3])
    bed += np.interp(z, [3.4, 4.2, 4.6, 5.6], [0, 0.3, 0.28, -1.2]) * (1 - bank / 0.9).clip(0)
    rough = rng.uniform(-1, 1, x.shape) * (0.03 + 0.09 * np.minimum(bank, 1))
    return swept(np.stack([x, bed + bank + rough, z], -1)), bank.ravel()


def gorge():
    return land()[0]


def turf():
    """It lies on the gorge where that is dry, and not steep."""
    (vertices, triangles), bank = land()
    first, second, third = vertices[triangles].transpose(1, 0, 2)
    normal = np.cross(second - first, third - first)
    is_level = abs(normal[:, 1]) > 0.72 * np.linalg.norm(normal, axis=1)
    is_dry = bank[triangles].min(axis=1) > 0.7
    return placed(Mesh(vertices, triangles[is_level & is_dry]), (0, 0.02, 0))


def pines():
    """They stand on the turf, behind the pool."""
    rng, (vertices, triangles) = np.random.default_rng(2), turf()
    places = vertices[np.unique(triangles)]
    places = places[
        (places[:, 2] < 1) & (abs(places[:, 0]) > 2.8 + 0.5 * (places[:, 2] + 4).clip(0))
    ]
    tiers = [
        (0.08, 0),
        (0.08, 0.3),
        (0.6, 0.25),
        (0.22, 0.95),
        (0.45, 0.9),
        (0.13, 1.5),
        (0.3, 1.45),
    ]
    profile = np.array([*tiers, (0, 2.1)])
    chosen = rng.choice(places, 44, replace=False)
    return joined([placed(turned(profile * rng.uniform(0.6, 1.2), 7), place) for place in chosen])


def _limbs():
    """Of a grove: the two ends of each limb, its radius at each, and whether it is the last."""
    rng, limbs = np.random.default_rng(5), []

    def grow(foot, way, length, radius, forks):
        tip = foot + way * length
        limbs.append((foot, tip, radius, 0.7 * radius, not forks))
        count, twist = 3 if forks > 2 else 2, rng.uniform(0, 360)
        for k in range(count if forks else 0):
            lean = rotations.from_angles((rng.uniform(22, 48), 0, 0))[:, 1]
            lean = rotations.from_angles((0, twist + 360 * k / count, 0)) @ lean
            onward = rotations.from_up(way) @ lean + (0, 0.12, 0)
            shorter = length * rng.uniform(0.58, 0.8)
            grow(
                tip - way * radius / 2,
                onward / np.linalg.norm(onward),
                shorter,
                0.6 * radius,
                forks - 1,
            )

    for x, z, height in (
        (-3.4, 0.5, 2.1),
        (3.6, -2.5, 2.3),
        (-0.6, -8, 2.2),
        (-8.5, -6, 2.3),
        (9.5, -8, 2.1),
    ):
        grow(np.array([x, -0.1, z]), np.array([0.0, 1, 0]), height, 0.11 * height, 4)
    return limbs


def _limb(foot, tip, thick, thin, sides):
    length = np.linalg.norm(tip - foot)
    mesh = turned([(0, 0), (thick, 0), (thin, length), (0, length + thin)], sides)
    return mesh._replace(vertices=mesh.vertices @ rotations.from_up((tip - foot) / length).T + foot)


def grove():
    """Five bare trees."""
    return joined([_limb(*limb, 12 if limb[2] > 0.1 else 4) for *limb, _ in _limbs()])


def twigs():
    """Where the grove has its leaves."""
    ends = [(foot, tip) for foot, tip, *_, is_last in _limbs() if is_last]
    return joined([_limb(*each, 0.02, 0.02, 3) for each in ends])


def car():
    """A coupé, 2 m long, that faces -X and stands on the origin."""
    along = -np.cos(np.linspace(0, np.pi, 64))
    stations = [-1, -0.85, -0.42, -0.1, 0.25, 0.7, 1]
    roof = CubicSpline(stations, [0.25, 0.32, 0.4, 0.57, 0.57, 0.43, 0.39])(along)
    taper = (1 - abs(along) ** 7) ** (1 / 3)
    angle = np.linspace(0, 2 * np.pi, 41)
    across, up = (np.sign(each) * abs(each) ** 0.55 for each in (np.sin(angle), np.cos(angle)))
    height = (roof + 0.08)[:, None] / 2 + np.outer((roof - 0.08) / 2 * taper, up)
    width = np.outer(0.43 * taper, across) * (1 - 0.9 * (height - 0.3).clip(0))
    body = swept(np.stack(np.broadcast_arrays(along[:, None], height, width), -1).round(9))
    tread = [(0, -0.05), (0.1, -0.04), (0.11, -0.07), (0.16, -0.06), (0.16, 0.06), (0.11, 0.07)]
    tyre = turned([*tread, (0.1, 0.04), (0, 0.05)], sides=24)
    places = [(x, 0.16, z) for x in (-0.6, 0.58) for z in (-0.38, 0.38)]
    return joined([body, *(placed(tyre, place, (90, 0, 0)) for place in places)])


def barrel():
    """A drum along Y, whose mouth at the origin is 0.3 m wide. Its far end is open."""
    return turned([(0.15, 0), (0.26, -0.03), (0.3, -0.12), (0.3, -0.55), (0.32, -0.56)])


def lip():
    """A ring round that mouth."""
    angle = np.linspace(0, 2 * np.pi, 13)
    return turned(np.c_[0.155 + 0.015 * np.cos(angle), 0.015 * np.sin(angle)].round(9))


def logs():
    """Crooked ones that lean together over the origin, 1 m high, and a few that have fallen."""
    rng, along = np.random.default_rng(3), np.r_[0, 0, np.linspace(0, 1, 7), 1, 1]

    def log(radius, length):
        widths = np.r_[0, 0.9, 1 - 0.25 * along[2:-2], 0.7, 0] * radius
        rings = turned(np.c_[widths, along * length], sides=9).vertices.reshape(len(along), -1, 3)
        ridges = rng.uniform(0.85, 1.15, 9)
        rings[..., ::2] *= np.r_[ridges, ridges[0]][:, None]
        rings[..., 0] += 0.025 * np.sin(rng.uniform(3, 7) * along + rng.uniform(0, 6))[:, None]
        return swept(rings)

    def stood(turn, out, height, lean, length):
        foot = out * np.sin(np.radians(turn)), height, out * np.cos(np.radians(turn))
        return placed(log(rng.uniform(0.045, 0.07), length), foot, (-lean, turn, 0))

    turns = np.arange(11) * 360 / 11 + rng.uniform(-8, 8, 11)
    leaning = [stood(turn, 0.6, -0.03, *rng.uniform((29, 0.85), (38, 1.2))) for turn in turns]
    return joined([*leaning, *(stood(turn, 0.74, 0.05, 84, 0.6) for turn in (48, 175, 310))])


def stones():
    """A ring of radius 0.95, half sunk in the ground."""
    rng, ball = np.random.default_rng(1), trimesh.creation.icosphere(2)

    def stone(angle):
        points = np.array(ball.vertices)
        for facet in rng.normal(size=(14, 3)):
            facet /= np.linalg.norm(facet)
            points -= np.outer((points @ facet - rng.uniform(0.55, 0.85)).clip(0), facet)
        mesh = Mesh(points * rng.uniform((0.16, 0.11, 0.12), (0.22, 0.18, 0.17)), ball.faces)
        place = 0.95 * np.sin(angle), 0.04, 0.95 * np.cos(angle)
        return placed(mesh, place, (0, np.degrees(angle) + rng.uniform(-25, 25), 0))

    return joined([stone(angle) for angle in np.arange(21) * 2 * np.pi / 21])


def casement():
    """A window's frame in XY, 2.2 by 1.5 about the origin, with its bars and its sill."""
    parts = [((0.08, 1.5, 0.07), (x, 0, 0)) for x in (-1.06, 0, 1.06)]
    parts += [((0.025, 1.5, 0.03), (x, 0, 0)) for x in (-0.53, 0.53)]
    parts += [((2.1, 0.025, 0.028), (0, y, 0)) for y in (-0.25, 0.25)]
    parts += [((2.26, 0.09, 0.08), (0, 0.75, 0)), ((2.36, 0.05, 0.2), (0, -0.75, 0))]
    return joined([placed(primitives.box(size), centre) for size, centre in parts])


def drape():
    """A pleated curtain in XY, 1.05 wide, that hangs 2 below the origin."""
    across, down = np.meshgrid(np.linspace(-0.5, 0.5, 25), np.linspace(0, 2, 33))
    pleats = 0.055 * np.sin(8 * np.pi * across + 0.4 * down * np.sin(7 * across))
    return swept(np.stack([1.05 * across, -down, pleats], -1).round(9))


def placed(mesh, position=(0, 0, 0), angles=(0, 0, 0)):
    return mesh._replace(vertices=mesh.vertices @ rotations.from_angles(angles).T + position)


def lace(side=1024):
    """A round doily, as an image with alpha: rings of flowers on a net, within a scalloped hem."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, side)] * 2)
    radius, angle = np.hypot(x, y), np.arctan2(y, x)

    def around(count, ring):
        """Each pixel's place, from the nearest of `count` points on a ring."""
        turn = (angle * count / (2 * np.pi) + 0.5) % 1 - 0.5
        return radius * np.exp(2j * np.pi * turn / count) - ring

    # Each is the distance within its thread.
    net = np.maximum(*(0.006 - abs((each * 14) % 1 - 0.5) / 14 for each in (x + y, x - y)))
    threads = [np.minimum(net, 0.86 - radius)]
    threads += [0.014 - abs(radius - ring) for ring in (0.2, 0.53, 0.86)]
    for count, ring, size in ((1, 0, 0.17), (8, 0.365, 0.13), (14, 0.695, 0.135)):
        place = around(count, ring)
        petals = size * (0.45 + 0.55 * abs(np.cos(3 * np.angle(place)))) - abs(place)
        threads.append(np.minimum(petals, abs(place) - size / 5))
    threads.append(np.minimum(0.017 - abs(abs(around(28, 0.88)) - 0.085), radius - 0.86))
    alpha = (np.max(threads, axis=0) * side / 2 + 0.5).clip(0, 1)
    return Image.fromarray(
        np.uint8(np.dstack([np.full_like(alpha, 245), (alpha * 5).round() * 51]))
    )


def turned(profile, sides=48):
    """As on a lathe, from (radius, height) pairs."""
    (radius, height), angle = np.transpose(profile)[..., None], np.linspace(0, 2 * np.pi, sides + 1)
    circle = np.cos(angle).round(12), np.sin(angle).round(12)
    return swept(np.stack(np.broadcast_arrays(radius * circle[0], height, radius * circle[1]), -1))


if __name__ == "__main__":
    dry = chute, wheel, dish, link, mat, frame, table, bottle, plate, pedestal
    props = car, barrel, lip, logs, stones, casement, drape, grove, twigs
    for make in (*dry, hull, rim, bulbs, stand, spout, pancakes, gorge, turf, pines, *props):
        written(FOLDER / f"{make.__name__}.glb", make())
    lace().save(FOLDER / "lace.png", optimize=True)
