"""What a stroke would build, as a cloud of points for each convex part."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.maths import quaternions, rotations
from sandbox.playground.brush import Brush
from sandbox.playground.library import material_of
from sandbox.playground.posing import posed
from sandbox.playground.strokes import Layout, Stroke, turn_of
from sandbox.scene.document import Scene
from sandbox.schema.values import bounds
from sandbox.systems.bodies.body import Body
from sandbox.systems.rigid.body import Rigid

_MOST_POINTS, _MOST_PARTS = 200, 200
_BALL = np.random.default_rng(0).normal(size=(_MOST_POINTS, 3))
_BALL /= np.linalg.norm(_BALL, axis=1, keepdims=True)


def ghost_of(brush: Brush, stroke: Stroke) -> Iterator[Array]:
    """(k, n, 3), m: k parts of one shape, each the hull of its n points."""
    layout = brush.layout(stroke)
    for parts in _at_the_origin(brush, brush.size, round(layout.stretch, 2)):
        if layout.pieces is not None:  # Each turns about its own centre.
            turns = quaternions.from_angles(layout.pieces[:, 3:] * (0, 1, 0))
            centre = parts[0].mean(axis=0)
            parts = quaternions.rotated(turns[:, None], parts[:1] - centre)
            parts += centre + layout.pieces[:, None, :3]
        yield parts @ turn_of(layout.heading).T + layout.position


@lru_cache(maxsize=8)
def _at_the_origin(brush: Brush, size: float, stretch: float) -> list[Array]:
    """What cannot be built has no ghost. Building it says why."""
    try:
        scene = posed(brush.scene, Layout(np.zeros(3), 0.0, stretch), size)
        return [parts for name in material_of(scene).objects for parts in _shapes_of(scene, name)]
    except SandboxError:
        return []


def _shapes_of(scene: Scene, name: str) -> Iterator[Array]:
    body, collider = scene.bodies.get(name), scene.colliders.get(name)
    if isinstance(body, Rigid):
        starts = body.piece_starts[:_MOST_PARTS, None]
        turns = quaternions.from_angles(starts[..., 3:])
        parts = quaternions.rotated(turns, _few(body.shape.surface.vertices)) + starts[..., :3]
        yield parts @ rotations.from_angles(body.rotation).T + body.position
    elif isinstance(body, Body) and len(nodes := body.build().position):
        yield _few(nodes)[None] @ rotations.from_angles(body.rotation).T + body.position
    if collider and collider.is_bounded and collider.visible:
        yield _few(collider.mesh().vertices)[None] @ collider.turn().T + collider.position
    if (emitter := scene.emitters.get(name)) and emitter.emits:
        yield _BALL[None] * bounds(emitter.size)[1] / 2 + emitter.position


def _few(points: Array) -> Array:
    """The outermost."""
    few: Array = points[np.unique((points @ _BALL.T).argmax(axis=0))]
    return few
