"""Keeping rigid bodies few. A hundred of one piece step five times slower than one of a hundred."""

from dataclasses import replace

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths import rotations
from sandbox.playground.copies import copies_in
from sandbox.playground.erasing import is_loose, without
from sandbox.scene.document import Scene
from sandbox.scene.edits import with_values
from sandbox.schema import paths
from sandbox.systems.rigid.body import Rigid

_APART = 10  # So many copies are each left as their own body.
_MOST_PIECES = 8  # Of a pool. A budget takes them all away together.
_POSE_KEYS = ("position", "rotation", "positions", "rotations")


def pooled(scene: Scene, material: str) -> Scene:
    """With the newest stack or row of a material as more pieces of the one before, if it can be."""
    copies = [objects for copy, objects in copies_in(scene).items() if copy.material == material]
    if len(copies) <= _APART:
        return scene
    older, newer = (objects[0][1] for objects in copies[-2:])
    pool, body = scene.bodies.get(older), scene.bodies.get(newer)
    if not (isinstance(pool, Rigid) and isinstance(body, Rigid)):
        return scene
    is_alike = replace(pool, **{key: getattr(body, key) for key in _POSE_KEYS}) == body
    is_tracked = any(paths.parse(t.path)[:2] == ("bodies", older) for t in scene.tracks.values())
    has_room = pool.node_count + body.node_count <= _MOST_PIECES
    if is_tracked or not (is_alike and has_room and is_loose(scene, older)):
        return scene
    old, new = pool.piece_starts, _starts_within(pool, body)
    while (old[:, None] == new).all(axis=2).any():  # A running body tells pieces by their starts.
        new[:, 4] += 1e-3
    starts, path = np.vstack([old, new]), paths.text(("bodies", older))
    values = [(f"{path}.positions", starts[:, :3]), (f"{path}.rotations", starts[:, 3:])]
    return with_values(without(scene, copies[-1]), values)


def _starts_within(pool: Rigid, body: Rigid) -> Array:
    """The body's `piece_starts` in the pool's frame."""
    back, turn = rotations.from_angles(pool.rotation).T, rotations.from_angles(body.rotation)
    offset, starts = np.subtract(body.position, pool.position), []
    for start in body.piece_starts:
        angles = rotations.to_angles(back @ turn @ rotations.from_angles(start[3:]))
        starts.append([*back @ (offset + turn @ start[:3]), *angles])
    return np.round(starts, 6)
