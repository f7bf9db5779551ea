"""Keeping the `pose` of particles that are drawn with an orientation. It never moves them.

A turn follows from a particle's id and this buffer: it tumbles for as long as it is in the air,
and is then eased flat against what it last hit. Contact is read from the velocity, as the fast
paths for floors report none: whatever is held up has no speed along the normal.
"""

from typing import NamedTuple

from sandbox.compute.arrays import Table32, single
from sandbox.compute.buffers import Buffers
from sandbox.compute.gpu.buffers import GpuBuffers
from sandbox.compute.jit import inline, kernel
from sandbox.compute.particles import AGE, AIRTIME, CONTACT, HEADING, SETTLED, VELOCITY
from sandbox.maths.vec import UP, Vec, cast, dot, length, load, store

_SETTLING_SECONDS = 0.15
# Shares of the speed that the pull gives in a step. One at the top of a hop is seldom as slow.
_SLIDING, _STILL = 0.01, 0.25
_LEAST_PULL = 1.0  # m/s², after a hit. A force that varies may be what holds it down.


class Rule(NamedTuple):
    pull: Vec  # m/s²: the sum of the uniform forces
    step: float  # s
    pose_row: int
    anchor_row: int


def settle(pool: Buffers | GpuBuffers, pull: Vec, step: float) -> None:
    """After a step of so many seconds, under a uniform `pull` in m/s²."""
    rule = Rule(pull, step, pool.row("pose"), pool.row("anchor"))
    if isinstance(pool, Buffers):
        settle_all(pool.table, pool.count, rule)
    else:
        for page in pool.pages():
            pool.device.run(_settle, page.alive, page.table, rule)


@kernel
def settle_all(pool: Table32, count: int, rule: Rule) -> None:
    for i in range(count):
        _settle(i, pool, rule)


@inline
def _settle(i: int, pool: Table32, rule: Rule) -> None:
    row, step, velocity = rule.pose_row, single(rule.step), load(pool, VELOCITY, i)
    contact = load(pool, row + CONTACT, i)
    has_hit = dot(contact, contact) > 0
    normal = contact if has_hit else cast(UP, single)
    weight = -dot(cast(rule.pull, single), normal)
    gain = step * (max(weight, single(_LEAST_PULL)) if has_hit else weight)
    speed, is_stuck = length(velocity), False
    if rule.anchor_row >= 0:
        is_stuck = pool[rule.anchor_row, i] > 0
    is_held = is_stuck or abs(dot(velocity, normal)) < _SLIDING * gain or speed < _STILL * gain
    rate = step / single(_SETTLING_SECONDS)
    settled = min(max(pool[row + SETTLED, i] + (rate if is_held else -rate), single(0)), single(1))
    pool[row + SETTLED, i] = settled
    if settled == 0:
        pool[row + AIRTIME, i] += min(step, pool[AGE, i])
    if not is_stuck and speed > max(_STILL * gain, 1e-12):
        store(pool, row + HEADING, i, velocity * (single(1) / speed))
    elif not is_stuck:  # It topples from the direction of its last hop.
        heading = load(pool, row + HEADING, i)
        if abs(dot(heading, normal)) < 0.9999 * length(heading):
            store(pool, row + HEADING, i, heading - normal * (dot(heading, normal) * settled))
