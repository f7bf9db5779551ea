"""Walkers as jointed figures. Lengths are shares of their height, and they face +Z."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sandbox.appearance.items import Instances
from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import Mesh, grid_triangles
from sandbox.geometry.rounded import ShadedMesh
from sandbox.maths import colors
from sandbox.systems.walkers.actor import Pose
from sandbox.systems.walkers.walkers import Walkers

_THIGH, _SHIN, _UPPER_ARM, _TRUNK = 0.245, 0.26, 0.17, 0.295
_HIP, _SHOULDER = 0.05, 0.115  # From its middle.
_SKINS = ("#f0c8a8", "#e0ac88", "#c08860", "#8c5c3c", "#5c3c28")
_HAIRS = ("#181412", "#2c1c14", "#4c301c", "#8c5428", "#c8a460", "#b0aca8")
_TROUSERS = ("#242c40", "#34486c", "#28282c", "#585048", "#a89878", "#48505c")
_SHOES = colors.linear("#201c1c")


class _Part(NamedTuple):
    """A solid of revolution about the Y axis of its joint."""

    profile: tuple[tuple[float, float], ...]  # Heights and radii, upward.
    depth: float = 1.0  # A factor along Z.
    forward: float = 0.0  # An offset along Z.
    sides: int = 6


_PARTS = {
    "torso": _Part(
        ((-0.04, 0), (-0.03, 0.1), (0.1, 0.086), (0.25, 0.108), (0.31, 0.1), (0.335, 0)), 0.66, 0, 8
    ),
    "head": _Part(
        ((0.32, 0.028), (0.355, 0.028), (0.38, 0.05), (0.43, 0.058), (0.47, 0.04), (0.48, 0)),
        1.1,
        0.008,
        8,
    ),
    "hair": _Part(
        ((0.375, 0), (0.39, 0.05), (0.445, 0.064), (0.485, 0.046), (0.5, 0)), 1.1, -0.01, 8
    ),
    "thigh": _Part(((-0.265, 0), (-0.245, 0.038), (-0.04, 0.053), (0.02, 0))),
    "shin": _Part(((-0.24, 0.026), (-0.06, 0.038), (0, 0.037), (0.02, 0))),
    "foot": _Part(((-0.26, 0), (-0.258, 0.03), (-0.238, 0.028), (-0.22, 0)), 2.4, 0.028),
    "sleeve": _Part(((-0.19, 0), (-0.17, 0.028), (0, 0.035), (0.025, 0))),
    "forearm": _Part(((-0.21, 0), (-0.18, 0.022), (-0.14, 0.017), (0, 0.025))),
}


def figures(walkers: Walkers, pose: Pose, traits: Array) -> Iterator[Instances]:
    """`traits` is (4, n), from 0 to 1. Angles below swing a hanging limb forward."""
    height, side = walkers.height, np.array([[1.0], [-1.0]])
    vigour = np.sqrt(np.minimum(pose.pace / (0.8 * height), 1.8))
    phase = pose.phase + np.pi / 2 * side
    thigh = vigour * (0.4 * np.sin(phase) + 0.08)
    # A knee bends while its leg swings through.
    shin = thigh - vigour * (0.1 + 0.95 * np.cos(phase + 0.45).clip(0) ** 2)
    arm = -0.38 * vigour * np.sin(phase)
    forearm, lean = arm + 0.15 + vigour * (0.25 + 0.5 * arm), -0.05 * vigour[None]

    sine, cosine = np.sin(pose.facing), np.cos(pose.facing)
    ahead, left = (np.column_stack([x, 0 * x, z]) for x, z in ((sine, cosine), (cosine, -sine)))
    up = np.array([0.0, 1.0, 0.0])

    def hanging(angle: Array, length: float) -> Array:
        way = ahead * np.sin(angle)[..., None] - up * np.cos(angle)[..., None]
        limb: Array = way * (length * height)
        return limb

    # The lower foot is on the ground.
    stand = (_THIGH * np.cos(thigh) + _SHIN * np.cos(shin)).max(axis=0)
    pelvis = (pose.position.T + np.outer(stand * height, up))[None]
    hips = pelvis + left * (side[..., None] * _HIP * height)
    shoulders = pelvis - hanging(lean, _TRUNK) + left * (side[..., None] * _SHOULDER * height)
    knees, elbows = hips + hanging(thigh, _THIGH), shoulders + hanging(arm, _UPPER_ARM)

    palettes = walkers.palette or ("white",), _SKINS, _HAIRS, _TROUSERS
    shirt, skin, hair, trousers = (
        _linear(palette)[(trait * len(palette)).astype(int)]
        for palette, trait in zip(palettes, traits, strict=True)
    )
    for name, joints, angle, color in (
        ("torso", pelvis, lean, shirt),
        ("head", pelvis, lean, skin),
        ("hair", pelvis, lean, hair),
        ("thigh", hips, thigh, trousers),
        ("shin", knees, shin, trousers),
        ("foot", knees, shin, np.array(_SHOES)),
        ("sleeve", shoulders, arm, shirt),
        ("forearm", elbows, forearm, skin),
    ):
        tints = np.broadcast_to(color, joints.shape).reshape(-1, 3)
        yield Instances(
            _mesh(name, height), joints.reshape(-1, 3), _turn(pose.facing, angle), tints
        )


def _turn(facing: Array, swing: Array) -> Array:
    """Quaternions, (k × n, 4): a swing, (k, n), about -X, and then a turn, (n,), about Y."""
    y, w, x, c = np.sin(facing / 2), np.cos(facing / 2), -np.sin(swing / 2), np.cos(swing / 2)
    return np.stack([w * x, y * c, -y * x, w * c], axis=-1).reshape(-1, 4)


@lru_cache(maxsize=64)
def _linear(palette: tuple[str, ...]) -> Array:
    return np.array([colors.linear(color) for color in palette])


@lru_cache(maxsize=256)
def _mesh(name: str, height: float) -> ShadedMesh:
    profile, depth, forward, sides = _PARTS[name]
    level, radius = np.array(profile).T[..., None]
    angle = np.linspace(0, 2 * np.pi, sides + 1)[np.arange(sides + 1) % sides]
    # Adding 0 clears the sign of a zero, so that the poles weld.
    x, z = radius * np.cos(angle) + 0.0, radius * np.sin(angle) * depth + forward
    vertices = np.stack(np.broadcast_arrays(x, level, z), axis=-1).reshape(-1, 3) * height
    mesh = Mesh(vertices, grid_triangles(sides + 1, len(profile))).welded()
    return ShadedMesh(mesh.vertices, mesh.vertex_normals(), mesh.triangles)
