"""Far scenery, which rings the horizon. It is meant to cast no shadows."""

import numpy as np
from scipy.ndimage import gaussian_filter

from tests.bundled_sets import props


def _ring(b, radii, sectors):
    """A level ring, (rows, sectors + 1, 3), and a function for noise of some blur on it."""
    angle = -np.linspace(0, 2 * np.pi, sectors + 1)
    radius = np.array(radii, float)[:, None]
    points = np.stack(np.broadcast_arrays(radius * np.cos(angle), 0.0, radius * np.sin(angle)), -1)

    def noise(blur):
        values = gaussian_filter(b.random.normal(size=(len(radii), sectors)), blur, mode="wrap")
        return np.c_[values, values[:, 0]] / values.std()

    return points, noise


def hills(b):
    """Fields and copses, from 60 to 220 away."""
    points, noise = _ring(b, np.linspace(60, 220, 11), 96)
    rise = np.array([0, 0.1, 0.22, 0.3, 0.36, 0.5, 0.66, 0.85, 1, 0.9, 0.5])[:, None]
    points[..., 1] = rise * (13 + 5 * noise(1.4)).clip(1) - 0.1
    b.land(points, lambda *_: "#587a34")
    inland = points[:8, :-1].reshape(-1, 3)
    for copse in b.random.choice(inland, 64, replace=False):
        for offset in b.random.normal(0, (3, 0, 3), (3, 3)):
            size = b.random.uniform(1.2, 2.1)
            b.ball(
                b.pick(props.LEAVES[:1] + props.NEEDLES[1:]),
                size,
                copse + offset + (0, 0.6, 0),
                0,
                0.15,
            )


def mountains(b):
    """Snowy ones, from 260 to 520 away."""
    points, noise = _ring(b, np.linspace(260, 520, 12), 170)
    rise = np.sin(np.linspace(0, 2.5, 12))[:, None] ** 1.5
    points[..., 1] = (
        rise * (74 - 24 * abs(noise(2)) + 10 * noise(5) + 3.5 * noise(0.5)).clip(8) - 0.5
    )
    points[..., 0] += 3 * noise(0.3)
    points[..., 2] += 3 * noise(0.3)

    def cover(centre, _):
        height = centre[1] + b.random.normal(0, 3)
        return props.SNOW if height > 50 else props.paint("#5c6470" if height > 18 else "#38503c")

    b.land(points, cover)


def mesas(b):
    """Buttes of red rock, from 110 to 260 away."""
    strata = (
        (1.9, 0),
        (1.3, 0.25),
        (1.04, 0.48),
        (1, 0.7),
        (0.94, 0.73),
        (0.92, 0.98),
        (0.8, 1),
        (0, 1.02),
    )
    (radius, height), angle = np.transpose(strata)[..., None], np.linspace(0, 2 * np.pi, 19)
    for k in range(24):
        outline = b.random.uniform(0.75, 1.2, 18) * b.random.uniform(0.95, 1.05, (len(strata), 18))
        reach = radius * np.c_[outline, outline[:, 0]]
        points = np.stack(
            np.broadcast_arrays(reach * np.cos(angle), height, reach * np.sin(angle)), -1
        )
        away, wide, tall = b.random.uniform((120, 5, 13), (250, 24, 30))
        with (
            b.at(yaw=15 * k + b.random.uniform(-4, 4)),
            b.at((0, -0.1, away), scale=(wide, tall, 0.7 * wide)),
        ):
            b.land(points, lambda centre, _: "#94583a" if centre[1] > 0.48 else "#80603f")


def woods(b):
    """Pines round a clearing, from 14 to 34 away."""
    for k in range(110):
        with (
            b.at(yaw=137.5 * k),
            b.at((0, 0, b.random.uniform(14, 34)), scale=b.random.uniform(0.7, 1.35)),
        ):
            tiers = [
                (1.5, 0.3),
                (0.7, 2),
                (1.15, 1.9),
                (0.4, 3.6),
                (0.8, 3.5),
                (0.2, 4.8),
                (0.45, 4.7),
            ]
            b.lathe(b.pick(props.NEEDLES), [(0.15, 0), (0.15, 0.4), *tiers, (0, 6.2)], sides=5)


SETS = hills, mountains, mesas, woods
