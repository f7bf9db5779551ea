"""Using the brush on a world, as the window does."""

import sandbox
from sandbox.maths.vec import Vec
from sandbox.playground.brush import Brush
from sandbox.playground.library import bundled_materials
from sandbox.playground.strokes import Stroke
from sandbox.world import missed_in
from sandbox.world.actions import Start


def playground(**options):
    return sandbox.World(sandbox.load("playground"), **options)


def brush_of(world, name, size=1):
    brush = Brush(name, bundled_materials()[name], world.scene)
    brush.size = size
    return brush


def apply(world, changes):
    for change in changes:
        world.apply(change)
        for path in missed_in(world):
            world.apply(Start(path))


def build(world, name, *points, size=1):
    """A click at one point, or a drag through several. The first copy is called `NAME#1`."""
    brush = brush_of(world, name, size)
    apply(world, brush.build(world.scene, Stroke(tuple(map(Vec.of, points)))))
    return brush


def pour(world, name, point, seconds, size=1, to=None):
    """The world steps meanwhile. The emitter is called `NAME#0`."""
    brush, start, end = brush_of(world, name, size), Vec.of(point), Vec.of(to or point)
    apply(world, brush.begin_pouring(world, start))
    steps = max(round(seconds * world.scene.simulation.step_rate), 1)
    for step in range(steps):
        apply(world, brush.pour(world, start + (end - start) * (step / steps)))
        world.step()
    return brush


def erase(world, point, size=1):
    """From straight above."""
    point = Vec.of(point)
    apply(world, brush_of(world, "eraser", size).erase(world, point + Vec(0, 10, 0), point))
