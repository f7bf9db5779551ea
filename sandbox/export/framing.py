"""Fitting a view to all that an effect ever shows.

The render items' bounds give a first view. Pictures then correct it, as only they show how far
streaks, trails and glow reach.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from sandbox.appearance.curves import appearance_of
from sandbox.appearance.geometry import geometry_of
from sandbox.appearance.items import Points
from sandbox.appearance.volumes import FLOW, SMOKE, Volume
from sandbox.compute.arrays import Array
from sandbox.export.frame_times import Moment
from sandbox.scene.view import View
from sandbox.world import Instant

_MIN_ALPHA = 4  # Of 255: less alpha than this is not seen.
_MARGIN = 0.03  # Of the picture, on each side.
_TIGHT = 0.88  # It is done once the effect spans this much of the picture.
_MAX_TRIES = 7
_MIN_OPTICAL_DEPTH = 0.002  # Of a cell of smoke that is seen.

RenderFrames = Callable[[View], Iterable[Array]]  # The transparent frames, as a view sees them.


def is_cut_off(frame: Array) -> bool:
    """Whether anything in a transparent frame reaches its edge."""
    alpha = frame[..., 3]
    return bool(max(alpha[[0, -1]].max(), alpha[:, [0, -1]].max()) >= _MIN_ALPHA)


def refine_view(view: View, render_frames: RenderFrames) -> View:
    """It keeps the direction and the lens. If nothing is ever seen, it keeps all."""
    best, too_near = None, 0.0  # The furthest distance at which it was cut off.
    for _ in range(_MAX_TRIES):
        seen = _ever_seen(render_frames(view))
        if not seen[..., 3].any():
            break
        rows, columns = (np.flatnonzero(seen[..., 3].any(axis=axis)) for axis in (1, 0))
        height, width, _ = seen.shape
        span = max((np.ptp(rows) + 1) / height, (np.ptp(columns) + 1) / width)
        across = ((columns[0] + columns[-1] + 1) / 2 - width / 2) / height
        down = ((rows[0] + rows[-1] + 1) / 2 - height / 2) / height
        if is_cut_off(seen):
            too_near, distance = view.distance, 1.25 * view.distance
        else:
            best, distance = view, view.distance * span / (1 - 2 * _MARGIN)
            if span >= _TIGHT:
                break
        # In perspective what is near grows faster than the rest, so a guess may overshoot.
        if best and not too_near < distance < best.distance:
            distance = math.sqrt(too_near * best.distance)
        view = replace(view.panned(-float(across), -float(down)), distance=float(distance))
    return best or view


def _ever_seen(frames: Iterable[Array]) -> Array:
    most = None
    for frame in frames:
        most = frame if most is None else np.maximum(most, frame)
    assert most is not None
    seen: Array = most * (most[..., 3:] >= _MIN_ALPHA)
    return seen


def bounding_view(view: View, aspect: float, moments: Iterable[Moment]) -> View:
    axes, tangent = np.array(view.axes()), math.tan(view.fov / 2)
    # The normals of the four sides of the view, and how far out along each anything goes.
    slopes = np.array([aspect, aspect, 1, 1]) * tangent * (not view.is_orthographic)
    normals = np.array([axes[0], -axes[0], axes[1], -axes[1]]) - slopes[:, None] * axes[2]
    normals, reach = np.vstack([normals, axes[2], -axes[2]]), np.full(6, -np.inf)
    for moment in moments:
        for position, radius in _spheres(moment.instant):
            out = normals @ position + np.linalg.norm(normals, axis=1)[:, None] * radius
            reach = np.maximum(reach, out.max(axis=1, initial=-np.inf))
    if not np.isfinite(reach).all():
        return view
    middle, half = (reach[::2] - reach[1::2]) / 2, (reach[::2] + reach[1::2]) / 2
    distance = max(half[0] / aspect, half[1]) / tangent + middle[2] * (not view.is_orthographic)
    x, y, z = (middle @ axes).tolist()
    return replace(view, target=(x, y, z), distance=max(1.2 * float(distance), 1e-6))


def _spheres(instant: Instant) -> Iterable[tuple[Array, Array | float]]:
    """Centres, (3, n), and radii of what can be seen."""
    for items in instant.items.values():
        yield from (_seen_cells(i) for i in items if isinstance(i, Volume) and i.look.visible)
        for part in geometry_of(items):
            if isinstance(part, Points):
                _, opacity, radius = appearance_of(part)
                is_seen = (opacity > 0) & (part.look.intensity > 0)
                yield part.buffers["position"][:, is_seen], radius[is_seen]
            elif part.is_framed:
                yield part.position.T, part.size


def _seen_cells(volume: Volume) -> tuple[Array, float]:
    """The centres, (3, n), and the radius of the cells at the ends of rows of smoke or flame."""
    look, voxels, (low, high) = volume.look, volume.voxels, volume.bounds
    is_seen = voxels.layer(SMOKE)[..., 3] * (look.density * volume.cell_size) > _MIN_OPTICAL_DEPTH
    is_seen |= voxels.layer(FLOW)[..., 3] > look.flame_threshold
    is_seen[..., 1:-1] &= ~(is_seen[..., :-2] & is_seen[..., 2:])
    shares = (np.argwhere(is_seen)[:, ::-1] + 0.5) / voxels.resolution
    return (low + shares * (high - low)).T, volume.cell_size
