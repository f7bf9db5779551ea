"""Particles as the GPU takes them: one row of floats each, at the instant that is shown."""

from collections.abc import Sequence

import numpy as np

from sandbox.appearance.drawing import (
    Ball,
    Liquid,
    MeshParticle,
    Picture,
    Quad,
    Strand,
    Streak,
    alignment_of,
    follows_normal,
    needs_pose,
)
from sandbox.appearance.items import FrameTime, Points
from sandbox.compute import particles
from sandbox.compute.arrays import Array, Indices, Table32, unsigned
from sandbox.compute.buffers import ABSENT, Buffers
from sandbox.compute.jit import kernel
from sandbox.compute.scheduler import Scheduler, scratch
from sandbox.maths.vec import Vec, cast, dot, load, put
from sandbox.render.ages import drift

# Three texels, as `particle.glsl` reads them. Ribbons, strands and what is oriented append more,
# and then what burns appends one.
POSITION, SIZE, VELOCITY, AGE, LIFE, OPACITY, COLOR, STYLE = 0, 3, 4, 7, 8, 9, 10, 11
WIDTH = 12
NORMAL, SETTLED, HEADING, AIRTIME = 12, 15, 16, 19  # As `pose.glsl` reads them.
ORIENTED_TEXELS = 5
# The top byte of COLOR is how much sun reaches the particle, or how clear of air a drop is.
SUNLIT = 0xFF000000

StyledPoints = tuple[int, Points]  # With the number of its style.


def texels_of(points: Points) -> int:
    """In each of its records."""
    if is_oriented(points):
        return ORIENTED_TEXELS + burns(points)
    trail = points.trails.length if points.trails else 0
    return WIDTH // 4 + (1 if isinstance(points.look.draw, Strand) else trail) + burns(points)


def seed_of(style: int, points: Points) -> int:
    return style if points.seed is None else points.seed


def is_oriented(points: Points) -> bool:
    return alignment_of(points.look.draw) != "camera"


def pose_rows(points: Points) -> tuple[int, int]:
    """Of its pose and its normal at birth, or `ABSENT` for one that its drawing does not use."""
    drawing, pool = points.look.draw, points.storage
    pose = pool.row("pose") if needs_pose(drawing) else ABSENT
    return pose, pool.row("normal") if follows_normal(drawing) else ABSENT


def burns(points: Points) -> bool:
    """Whether it is flammable, and drawn in a way that shows it."""
    shows = isinstance(points.look.draw, Strand | Ball | Quad | Streak | MeshParticle)
    return shows and isinstance(points.storage, Buffers) and particles.BURN.name in points.storage


def is_flipbook(points: Points) -> bool:
    return type(drawing := points.look.draw) is Picture and drawing.frames != (1, 1)


def foam_row(points: Points) -> int:
    """Of the air that its drops have trapped, or `ABSENT` if no whitewater is drawn."""
    drawing = points.look.draw
    return points.storage.row("foam") if isinstance(drawing, Liquid) and drawing.foam else ABSENT


def gather(
    batch: Sequence[StyledPoints],
    when: FrameTime,
    scheduler: Scheduler,
    texels: int,
    purpose: str = "records",
) -> Array:
    """The records, (n, 4 × texels), of some items. The same `purpose` reuses the memory."""
    counts, width = [points.count for _, points in batch], 4 * texels
    records, end = scratch(purpose, (sum(counts), width), np.float32), 0
    for (style, points), count in zip(batch, counts, strict=True):
        start, end = end, end + count
        _pack_points(points, records[start:end], style, when, scheduler)
    return records


def _pack_points(
    points: Points, records: Array, style: int, when: FrameTime, scheduler: Scheduler
) -> None:
    def pack_block(first: int, size: int) -> None:
        own = records[first : first + size]
        pack(points.buffers.table, first, own, style, seed_of(style, points), when.lag, when.step)

    scheduler.map(pack_block, len(records))
    if isinstance(points.look.draw, Strand):
        records[:, WIDTH : WIDTH + 4] = points.field.on_host().T if points.field else 0
    elif points.trails:
        trail = points.trails.unrolled(points.buffers).transpose(2, 0, 1)
        records[:, WIDTH:].reshape(len(records), -1, 4)[..., :3] = trail
    elif is_oriented(points):
        _pack_poses(points, records, when.lag)
    if burns(points):
        records[:, -4:-2] = points.buffers[particles.BURN.name].T
    if foam_row(points) != ABSENT:
        air = np.fmin(np.fmax(points.buffers["foam"][0], 0), 1)
        records.view(np.uint32)[:, COLOR] -= (air * 255).astype(np.uint32) << 24
    if is_flipbook(points):
        records[:, AGE] += drift(points.buffers["age"][0], when.step)
        records[:, LIFE] = records[:, AGE] / points.buffers["lifetime"][0]


def _pack_poses(points: Points, records: Array, lag: float) -> None:
    """As `pack_records.comp` does."""
    (pose_row, normal_row), buffers = pose_rows(points), points.buffers
    records[:, NORMAL:SETTLED] = (0, 1, 0) if normal_row == ABSENT else buffers["normal"].T
    if pose_row == ABSENT:
        records[:, SETTLED:AIRTIME], records[:, AIRTIME] = 0, records[:, AGE]
        return
    pose = buffers["pose"]
    contact, settled = pose[particles.CONTACT : particles.SETTLED], pose[particles.SETTLED]
    np.copyto(records[:, NORMAL:SETTLED], contact.T, where=np.any(contact.T, axis=1, keepdims=True))
    records[:, SETTLED:AIRTIME] = pose[particles.SETTLED : particles.AIRTIME].T
    records[:, AIRTIME] = np.maximum(pose[particles.AIRTIME] - lag * (settled == 0), 0)


@kernel
def pack(
    table: Table32, first: int, records: Table32, style: int, salt: int, lag: float, step: float
) -> None:
    for k in range(len(records)):
        i, record = unsigned(first + k), records[k]
        age, position = table[particles.AGE, i], load(table, particles.POSITION, i)
        if lag > 0.0 and age > 0:
            # One born in the last step has flown for only part of it.
            position += (load(table, particles.PREVIOUS, i) - position) * min(
                lag / min(age, step), 1.0
            )
        age = age - lag if age > 0 else 0.0  # One from a `burst` since that step is shown at once.
        put(record, position)
        put(record[VELOCITY:], load(table, particles.VELOCITY, i))
        record[SIZE], record[OPACITY] = table[particles.SIZE, i], table[particles.OPACITY, i]
        record[AGE], record[LIFE] = age, age / table[particles.LIFETIME, i]
        seed = np.uint32((particles.id_of(table, i) + salt) * 0x9E3779B1)
        seed = np.uint32((seed ^ seed >> 15) * 0x85EBCA6B) >> 16
        record[COLOR] = np.uint32(int(table[particles.COLOR, i]) | SUNLIT).view(np.float32)
        record[STYLE] = np.uint32(style << 16 | int(seed)).view(np.float32)


def far_to_near(records: Array, forward: Vec, purpose: str) -> Array:
    """The records sorted for blending. The order in which they came has no part in it.

    The next call with the same `purpose` reuses the memory.
    """
    codes = scratch("depth codes", (len(records),), np.int64)
    encode_depths(records, forward, codes)
    codes.sort()  # Several times as fast as argsort: the index is in the low bits.
    order, depth = codes & 0xFFFFFFFF, codes >> 32
    is_tie = depth[1:] == depth[:-1]
    if is_tie.any():
        tied = np.flatnonzero(np.append(is_tie, False) | np.append(False, is_tie))
        tied_records = records[order[tied]]
        bits = tied_records.view(np.uint32)
        tie_breakers = (
            bits[:, STYLE] >> 16,
            tied_records[:, OPACITY],
            bits[:, COLOR],
            -tied_records[:, SIZE],
            -tied_records[:, AGE],
        )
        order[tied] = order[tied][
            np.lexsort((*tied_records[:, :SIZE].T, *tie_breakers, depth[tied]))
        ]
    result = scratch(f"sorted {purpose}", records.shape, np.float32)
    return np.take(records, order, axis=0, out=result, mode="clip")


@kernel
def encode_depths(records: Table32, forward: Vec, codes: Indices) -> None:
    """Integers that sort far to near: the depth in the high 32 bits, and the index in the low."""
    back = cast(forward, np.float32) * -1.0
    for k in range(len(records)):
        bits = np.float32(dot(cast(records[k], np.float32), back)).view(np.int32)
        codes[k] = (int(bits) if bits >= 0 else -(bits & 0x7FFFFFFF)) << 32 | k
