"""A first use of a material, as a click of the brush would make it."""

from collections.abc import Sequence

from sandbox.maths.vec import Vec
from sandbox.playground.brush import Brush
from sandbox.playground.strokes import Stroke
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit
from sandbox.simulation.actions import Action
from sandbox.world import World


def middle_of(host: Scene) -> Vec:
    """On the ground, below what the camera aims at."""
    x, y, z = host.camera.target
    return Vec(x, host.ground.height if host.ground else y, z)


def first_edits(brush: Brush, world: World, point: Vec) -> Sequence[Edit | Action]:
    """A stream then has to be poured."""
    if brush.material.use == "pour":
        return brush.begin_pouring(world, point)
    return [] if brush.material.use == "erase" else brush.build(world.scene, Stroke((point,)))
