"""Fitting a view to an effect, through its whole life.

The render items' bounds give a first view. Pictures then correct it, as only they show how far
streaks and trails reach, and which parts are no more than stray embers.
"""

import math
from collections.abc import Callable, Container, Iterable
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
_OPAQUE = 200
MARGIN = 0.05  # Of the picture, on each side. What strays into it fades out.
GLOW_MARGIN = 0.35  # Bloom fades over this much, or it would end in a square.
_STRAY = 0.025  # Of the fullest frame's weight: what any frame may lose on each side.
_SPECK = 11  # pixels of a trial picture. What is opaque and this thick is never let go.
_OVERSCAN = 1.5  # Trial pictures are this much wider, to show what a view would cut off.
_TOLERANCE = 0.025  # Of the picture.
_MAX_TRIES = 10
_SAMPLED, _FURTHEST = 12, 3  # Frames that later trials draw: spread evenly, and for each side.
_MIN_OPTICAL_DEPTH = 0.002  # Of a cell of smoke that is seen.

# The transparent frames of these numbers, each with its number, as a view sees them with no bloom.
RenderFrames = Callable[[View, Container[int]], Iterable[tuple[int, Array]]]


def is_cut_off(frame: Array) -> bool:
    """Whether anything in a transparent frame reaches its edge."""
    alpha = frame[..., 3]
    return bool(max(alpha[[0, -1]].max(), alpha[:, [0, -1]].max()) >= _MIN_ALPHA)


def is_overflowing(frame: Array) -> bool:
    """Whether more than glow and embers reach its edge."""
    alpha = frame[..., 3]
    return any((edge >= _OPAQUE).mean() > 0.25 for edge in (*alpha[[0, -1]], *alpha.T[[0, -1]]))


def edge_fade(size: tuple[int, int], margin: float) -> Array:
    """(height, width, 1): 1 at a picture's edge, falling smoothly to 0 across a share of it."""

    def kept(length: int) -> Array:
        inward = np.minimum(np.arange(length), np.arange(length)[::-1])
        share = np.minimum(inward / max(margin * length - 1, 1), 1)
        return share * share * (3 - 2 * share) if length > 2 else np.ones(length)

    fade: Array = 1 - np.outer(kept(size[1]), kept(size[0]))[..., None].astype(np.float32)
    return fade


def refine_view(view: View, render_frames: RenderFrames, count: int) -> View:
    """For `count` frames. It keeps the direction and the lens, or all if nothing ever fits."""
    best, too_near = None, 0.0  # The furthest distance at which it did not fit.
    first, numbers, last_pan, gain = view, set(range(count)), np.zeros(2), 1.0
    for _ in range(_MAX_TRIES):
        wider = replace(view, fov=2 * math.atan(_OVERSCAN * math.tan(view.fov / 2)))
        profiles = {number: _profiles(frame) for number, frame in render_frames(wider, numbers)}
        across, down = map(np.array, zip(*profiles.values(), strict=True))
        if not across.any():
            break
        # The first trial draws every frame, as a flash may be brief. The rest need only a few.
        (left, right), (top, bottom), telling = _extent(across, down)
        if len(numbers) == count:
            numbers = {*telling, *range(0, count, math.ceil(count / _SAMPLED))}
        span, x, y = max(right - left, bottom - top), (left + right) / 2, (top + bottom) / 2
        if max(-left, right, -top, bottom) <= 0.5 - MARGIN + _TOLERANCE / 2:
            best = view
            if span >= 1 - 2 * MARGIN - _TOLERANCE:
                break
        elif span > 1 - 2 * MARGIN:
            too_near = view.distance
        if best and (1 - 2 * _TOLERANCE) * best.distance < too_near <= best.distance:
            break
        distance = view.distance * span / (1 - 2 * MARGIN)
        # In perspective what is near grows faster than the rest, so a guess may overshoot.
        if best and not too_near < distance < best.distance:
            distance = math.sqrt(too_near * best.distance) or distance
        pan = np.array([-x * across.shape[2] / down.shape[2], -y])
        gain, last_pan = (
            gain / (2 if pan @ last_pan < -(_TOLERANCE**2) else 1),
            pan,
        )  # So may a pan.
        view = replace(view.panned(*(gain * pan).tolist()), distance=distance)
    return best or first


def _profiles(frame: Array) -> tuple[Array, Array]:
    """Of the columns and of the rows, each (2, n): the weight, and how much is solid."""
    from scipy import ndimage

    alpha = frame[..., 3]
    # Squared, so that a haze counts for little.
    weight = np.square(alpha * (alpha >= _MIN_ALPHA), dtype=np.float32)
    both = np.array([weight, ndimage.grey_opening(alpha, _SPECK) >= _OPAQUE])
    return both.sum(axis=1), both.sum(axis=2)


def _extent(across: Array, down: Array) -> tuple[list[float], list[float], set[int]]:
    """From profiles, (frames, 2, n): left and right, top and bottom, and the frames that decide.

    They are in sides of the fitted picture, from its middle.
    """
    weights = across[:, 0].sum(axis=1)
    may_lose = np.array([[_STRAY * weights.max()], [0]])
    inward = (each[..., ::way].cumsum(axis=2) for each in (across, down) for way in (1, -1))
    reach = np.array([(sums > may_lose).mean(axis=2).max(axis=1) for sums in inward])
    left, right, top, bottom = (_OVERSCAN * (reach.max(axis=1) - 0.5)).tolist()
    furthest = reach.argsort(axis=1, kind="stable")[:, -_FURTHEST:]
    return [-left, right], [-top, bottom], {int(weights.argmax()), *furthest.ravel().tolist()}


def bounding_view(view: View, aspect: float, moments: Iterable[Moment]) -> View:
    axes, tangent = np.array(view.axes()), math.tan(view.fov / 2)
    # The normals of the four sides of the view, and how far out along each anything goes.
    slopes = np.array([aspect, aspect, 1, 1]) * tangent * (not view.is_orthographic)
    normals = np.array([axes[0], -axes[0], axes[1], -axes[1]]) - slopes[:, None] * axes[2]
    normals, reach = np.vstack([normals, axes[2], -axes[2]]), np.full(6, -np.inf)
    total, summed_depth = 0.0, 0.0  # Weighted by area.
    for moment in moments:
        for position, radius in _spheres(moment.instant):
            out = normals @ position + np.linalg.norm(normals, axis=1)[:, None] * radius
            reach = np.maximum(reach, out.max(axis=1, initial=-np.inf))
            area = np.broadcast_to(np.square(radius, dtype=float) + 1e-12, position.shape[1])
            total, summed_depth = total + area.sum(), summed_depth + area @ (axes[2] @ position)
    if not np.isfinite(reach).all():
        return view
    middle, half = (reach[::2] - reach[1::2]) / 2, (reach[::2] + reach[1::2]) / 2
    middle[2] = summed_depth / total  # Closing in must lead to the bulk of it.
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
