"""One particle's journey through a step: fly to the earliest impact, answer it, and go on."""

import math
from typing import NamedTuple

import numpy as np

from sandbox.colliders import protocol
from sandbox.colliders.protocol import MISS, Arc, ColliderData, ColliderTable, Impact, point_on
from sandbox.colliders.support import NO_SURFACE, Surface, along_crease, supported, wedged
from sandbox.compute.jit import inline
from sandbox.maths.flight import Flight, flight
from sandbox.maths.vec import UP, ZERO, Vec, dot, length, times, unit, wide

MOST_LEGS = 64  # A particle that needs more waits, at its last impact, for the next step.
# A rebound slower than the pull gives in this share of a step ends the bouncing: it now rests.
SETTLING = 0.25
_CHATTER = 8  # Bouncing along a hollow this often in one step is really sliding.


class Ball(NamedTuple):
    radius: float
    bounciness: float


class Moment(NamedTuple):
    position: Vec
    velocity: Vec
    clock: float  # s since the step began


class Hit(NamedTuple):
    after: Moment
    normal: Vec
    speed: float  # m/s into the surface, or -1 if there was no hit


class Journey(NamedTuple):
    end: Moment
    stopped_by: int  # The row of the obstacle that it stuck to or died on, or -1.
    hardest: Hit


NO_HIT = Hit(Moment(ZERO, ZERO, 0.0), UP, -1.0)


@inline
def impact_with(
    collider: ColliderData, arc: Arc, clock: float, span: float, radius: float
) -> Impact:
    """Ask one collider, in its own frame, about an arc that is flown from `clock` for `span`."""
    velocity, axes = wide(collider.velocity), protocol.axes_of(collider, np.float64)
    start = arc.start - wide(collider.origin) - velocity * clock
    local = Arc(start, arc.lead - velocity * span, arc.bend)
    if collider.turned:
        local = Arc(times(axes, local.start), times(axes, local.lead), times(axes, local.bend))
    share, normal, depth = protocol.call_impact(collider.impact, collider, local, radius)
    if collider.turned:
        normal = axes[0] * normal.x + axes[1] * normal.y + axes[2] * normal.z
    return Impact(share, normal, depth)


@inline
def earliest(
    colliders: ColliderTable, arc: Arc, clock: float, span: float, radius: float, but: int
) -> tuple[Impact, int]:
    """The first impact with any obstacle but one, and that obstacle's row or -1."""
    first, row = MISS, -1
    for k in range(len(colliders)):
        if k != but:
            impact = impact_with(colliders[k], arc, clock, span, radius)
            if impact.share <= 1.0 and (impact.share < first.share or impact.depth > first.depth):
                first, row = impact, k
    return first, row


@inline
def arc_from(now: Moment, pull: Vec, rate: float, span: float, whole: Flight) -> Arc:
    """A parabola with the true path's ends, and its starting velocity unless drag is fierce."""
    change, excess = pull - now.velocity * rate, span - whole.reach - whole.reach
    early = excess / rate if excess > 0 else span - span
    return Arc(now.position, now.velocity * span + change * early, change * (whole.bend - early))


@inline
def rebounded(relative: Vec, normal: Vec, approach: float, rebound: float, friction: float) -> Vec:
    """The velocity after an impact. Friction takes at most its share of the normal impulse."""
    slip = relative + normal * approach
    speed = length(slip)
    spare = speed - friction * (approach + rebound)
    return (slip * (spare / speed) if spare > 0 else slip * 0.0) + normal * rebound


@inline
def _follow(
    collider: ColliderData, now: Moment, pull: Vec, radius: float
) -> tuple[Moment, Vec, bool]:
    """After a slide along the tangent of a hollow, lift onto its surface, keeping the energy."""
    _, normal, depth = impact_with(collider, Arc(now.position, ZERO, ZERO), now.clock, 0.0, radius)
    if depth == 0.0:
        return now, normal, False
    relative = now.velocity - wide(collider.velocity)
    along = relative - normal * dot(relative, normal)
    energy = dot(relative, relative) + 2.0 * depth * min(dot(pull, normal), 0.0)
    # Only a gentle turn keeps all its speed; a sharp one is an impact.
    speed = min(math.sqrt(max(energy, 0.0)), 1.01 * length(along))
    velocity = wide(collider.velocity) + unit(along) * speed
    return Moment(now.position + normal * depth, velocity, now.clock), normal, True


@inline
def _abandon(
    colliders: ColliderTable, now: Moment, carrier: Vec, until: float, radius: float
) -> Moment:
    """Out of legs: ride the last surface to the end of the step, and end inside every container."""
    position = now.position + carrier * (until - now.clock)
    for attempt in range(3 * len(colliders)):  # Three walls can meet at a corner.
        collider = colliders[attempt // 3]
        impact = impact_with(collider, Arc(position, ZERO, ZERO), until, 0.0, radius)
        if collider.response == protocol.BOUNCE:
            position += impact.normal * impact.depth
    return Moment(position, now.velocity, until)


@inline
def resolve(
    colliders: ColliderTable,
    ball: Ball,
    now: Moment,
    until: float,
    pull: Vec,
    rate: float,
    step: float,
) -> Journey:
    """Fly from `now` to the time `until` under dv/dt = pull - rate * v. `step` is in seconds."""
    first, second, last, hardest = NO_SURFACE, NO_SURFACE, NO_SURFACE, NO_HIT
    for leg in range(MOST_LEGS):
        span, hollow = until - now.clock, -1
        if span <= 1e-9 * step:
            return Journey(now, -1, hardest)
        if first.collider >= 0 and colliders[first.collider].stride > 0.0:
            hollow = first.collider
            pace = length(now.velocity - first.velocity) + 1e-30
            span = min(span, colliders[hollow].stride / pace)
        whole, net = flight(rate, span, np.float64), pull
        if first.collider >= 0:
            net = supported(first, second, pull, rate, now.velocity, whole)
        arc = arc_from(now, net, rate, span, whole)
        impact, row = earliest(colliders, arc, now.clock, span, ball.radius, hollow)

        share = min(impact.share, 1.0)
        part = whole if row < 0 else flight(rate, share * span, np.float64)
        velocity = now.velocity * part.decay + net * part.reach
        now = Moment(point_on(arc, share), velocity, now.clock + share * span)
        if hollow >= 0 and share > 0.0:
            now, normal, held = _follow(colliders[hollow], now, pull, ball.radius)
            first = Surface(hollow if held else -1, normal, first.velocity, first.friction)
            second = NO_SURFACE
        if row < 0:
            continue

        collider, normal = colliders[row], impact.normal
        last = Surface(row, normal, wide(collider.velocity), collider.friction)
        relative = now.velocity - last.velocity
        approach = max(-dot(relative, normal), 0.0)
        # One that is born on a deadly surface is within its skin, and may yet fly clear.
        is_leaving = approach == 0.0 and 0.0 < impact.depth < 2.0 * length(wide(collider.skin))
        if collider.response >= protocol.KILL and not is_leaving:
            counts = collider.response == protocol.KILL
            return Journey(now, row, Hit(now, normal, approach) if counts else hardest)
        position = now.position + normal * impact.depth
        if impact.depth > 0.0 and approach == 0.0:
            now = Moment(position, now.velocity, now.clock)
            continue
        if collider.response == protocol.STICK:
            hit = Hit(Moment(position, last.velocity, now.clock), normal, approach)
            end = Moment(position + last.velocity * (until - now.clock), last.velocity, until)
            return Journey(end, row, hit)

        settling = SETTLING * step * max(dot(last.velocity * rate - net, normal), 0.0)
        rebound = approach * min(collider.restitution * ball.bounciness, 1.0)
        rests = rebound <= settling or (leg > _CHATTER and collider.stride > 0.0 and share < 0.01)
        outward = 0.0 if rests else rebound
        velocity = last.velocity + rebounded(relative, normal, approach, outward, last.friction)
        if not rests:
            first, second = NO_SURFACE, NO_SURFACE
        else:
            against_first = wedged(last, first, pull, velocity)
            against_second = wedged(last, second, pull, velocity)
            if against_first and against_second:  # Held by three surfaces.
                end = _abandon(colliders, now, last.velocity, until, ball.radius)
                return Journey(Moment(end.position, last.velocity, until), -1, hardest)
            first, second = (
                last,
                first if against_first else second if against_second else NO_SURFACE,
            )
            if second.collider >= 0:
                velocity = along_crease(first, second, velocity)
        now = Moment(position, velocity, now.clock)
        if approach > max(settling / SETTLING, hardest.speed, 1e-6):
            hardest = Hit(now, normal, approach)
    return Journey(_abandon(colliders, now, last.velocity, until, ball.radius), -1, hardest)
