"""A scripted play in the playground, for the README's moving picture and for its thumbnail."""

import numpy as np

from sandbox.history.run import CameraSample, Run, Take
from sandbox.maths.vec import Vec
from sandbox.scene.view import View
from tests.playground.playing import apply, brush_of, build, playground

POSTER, REWIND_TO, END = 5.2, 4.6, 6.6  # s
ARC = [(-3.2 + 3.4 * t, 0, 2.1 + 0.6 * np.sin(5 * t)) for t in np.linspace(0, 1, 30)]
# When, what, and the points of the stroke.
BUILDS = [
    (0.2, "cloth", [(-0.5, 0, -1.6), (1.3, 0, -1.9)]),
    (0.6, "crate", [(2.6, 0, 0.6), (3, 2, 0.6)]),
    (1.0, "domino", ARC),
    (1.4, "jelly", [(0.4, 0.5, 0.6)]),
    (1.8, "balloon", [(-4.3, 0, 1.2)]),
    (3.0, "crate", [(-1.8, 0.9, -0.1)]),
]
# From when, until when, what, the size, and from where to where.
POURS = [
    (0.0, 2.6, "water", 1.05, (-2.8, 0, 0), (-2, 0, 0)),
    (0.2, 1.2, "grass", 1, (1.2, 0, 2.5), (3.2, 0, 2.2)),
    (2.2, 3.2, "fire", 1, (0, 0.3, -1.6), (0.7, 0.3, -1.7)),
    (3.0, 3.0, "bomb", 1, (2.9, 0, -0.1), (2.9, 0, -0.1)),
]


def played(seconds):
    world = playground()
    rate, brushes = world.scene.simulation.step_rate, {}
    for step in range(round(seconds * rate)):
        for when, name, points in BUILDS:
            if step == round(when * rate):
                build(world, name, *points)
        for begin, end, name, size, start, stop in POURS:
            share = (step / rate - begin) / max(end - begin, 1e-9)
            point = Vec.of(np.add(start, np.subtract(stop, start) * min(max(share, 0), 1)))
            if step == round(begin * rate):
                brushes[name] = brush_of(world, name, size)
                apply(world, brushes[name].begin_pouring(world, point))
            elif 0 < share <= 1:
                apply(world, brushes[name].pour(world, point))
        world.step()
    return world


def run():
    """It plays, and then runs back to before the blast."""
    world, scene = played(END), playground().scene
    camera = tuple(CameraSample(t, View.of(scene.camera, t), 1.0) for t in (0.0, END))
    back = Take(scene, world.log, camera, REWIND_TO, END, is_reversed=True)
    return Run((Take(scene, world.log, camera, 0.0, END), back))
