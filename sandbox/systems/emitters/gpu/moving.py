"""A step of flight on the GPU, in two passes.

The first flies every particle for which a free flight is right, and marks the others: the newborn,
the dying, and those near a collider. The second has one invocation for each of those, so its
branches cost the rest nothing. As on the CPU, only hard cases go to the resolver and its float64.
"""

from typing import Any, NamedTuple

import numpy as np

from sandbox.colliders import protocol
from sandbox.colliders.container import fly_within
from sandbox.colliders.gpu import GpuColliders, Proximity, Room, is_crowded, may_touch
from sandbox.colliders.resolver import NO_HIT, Moment, Particle, Resolution, resolve, stuck_until
from sandbox.compute.arrays import single
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.buffers import GpuBuffers, Page
from sandbox.compute.gpu.glsl.arguments import Single
from sandbox.compute.gpu.glsl.types import Static
from sandbox.compute.gpu.intrinsics import load4, store4
from sandbox.compute.gpu.scan import IndexSet, index_set, mark, select, take_mark, words_for
from sandbox.compute.particles import CONTACT, LIFETIME, POSITION, PREVIOUS, id_of
from sandbox.forces import particle
from sandbox.forces.force import RATE
from sandbox.forces.gpu import deflected, magnetic_terms, varying_terms, with_terms
from sandbox.forces.magnetic import without_work
from sandbox.forces.net_force import NetForce
from sandbox.maths.bounds import FASTEST, FURTHEST, clamped_vec
from sandbox.maths.flight import flight
from sandbox.maths.vec import Vec, cast, dot, length, load, put, store, wide
from sandbox.systems.emitters.gpu.events import EMPTY, Slots, event_space, rounded_up
from sandbox.systems.emitters.gpu.rows import Rows
from sandbox.systems.emitters.sites import normal_of, write_event

_SECOND_QUAD = 4  # The row of the velocity's Y. Its Z, the age and the lifetime follow.


class Field(NamedTuple):
    """The forces on an emitter, as `field_on` takes them."""

    uniform: particle.FieldValue
    terms: Any
    magnetic: Any  # Terms, or None.
    acceleration_row: Any
    matter: tuple[float, ...]  # kg, m and C
    ahead: float  # s by which particles are taken ahead before the forces are evaluated


class Motion(NamedTuple):
    """What a step does to an emitter's particles."""

    step: float  # s
    field: Any  # A `Field`, or None if they only age.
    varies: bool
    colliders: GpuColliders | None
    particle: Particle
    keeps_previous: bool


class Marks(NamedTuple):
    """Sets of a bit for each particle. The first two are of one page, and are left clear."""

    unflown: Any  # Left for the second pass.
    crowded: Any  # Those among them that may meet more than a container.
    dead: Any


class Outcome(NamedTuple):
    """Of one page. Each marked particle has a slot among the deaths, and one among the hits."""

    page: Page
    marked: IndexSet
    deaths: Slots
    hits: Slots | None


class _Rules(NamedTuple):
    """For the first pass. The rows are compiled in."""

    step: float
    expiry_row: Any
    anchor_row: Any
    keeps_previous: bool  # Not compiled in: two shaders might round a step differently.


def field_of(pool: GpuBuffers, forces: NetForce, time: float, span: float) -> Single:
    """Half-way through `span` seconds from `time`, which makes a step the leapfrog method."""
    uniform = particle.FieldValue(Vec.of(forces.uniform[:RATE, 0]), float(forces.uniform[RATE, 0]))
    terms = varying_terms(pool.device, forces, time + span / 2, (time, time + span))
    matter = tuple(map(float, forces.matter))
    magnetic, row = magnetic_terms(forces, time + span / 2), Static(pool.row("acceleration"))
    return Single(Field(uniform, terms, magnetic, row, matter, span / 2))


def evaluate_field(pool: GpuBuffers, field: Single) -> list[GpuArray]:
    """For each page, a packed (4, n) table: the acceleration in m/s², and the drag rate in 1/s."""
    tables = []
    for page in pool.pages():
        tables.append(pool.device.empty((4, rounded_up(pool, page.bound)), np.float32, packed=True))
        pool.device.run(_evaluate, page.alive, page.table, tables[-1], field)
    return tables


def move(pool: GpuBuffers, motion: Motion, marks: Marks) -> list[Outcome]:
    """`marks` are clear. Those that die are marked, but not yet removed."""
    device, rows, colliders, outcomes = pool.device, Rows.of(pool), motion.colliders, []
    near = colliders and colliders.proximity(motion.particle.radius, motion.step)
    room = colliders and colliders.room(motion.particle)
    expiry, anchor = Static(rows.expiry), Static(rows.anchor if colliders else -1)
    rules = _Rules(single(motion.step), expiry, anchor, motion.keeps_previous)
    flies = motion.field is not None
    for page in pool.pages():
        # The field on each marked particle, or one for all.
        columns = rounded_up(pool, page.bound) if motion.varies else 1
        fields = device.empty((4, columns), np.float32, packed=True)
        if flies and not motion.varies:
            pull, rate = motion.field.value.uniform
            device.write(fields, np.clip([*pull, rate], -3e38, 3e38))
        own = fields if motion.varies else None
        device.run(_fly, page.alive, page.table, marks, own, rules, motion.field, near)

        marked = index_set(device, marks.unflown[: words_for(page.bound)])
        deaths = event_space(pool, page.bound)
        hits = event_space(pool, page.bound) if colliders else None
        device.run(
            _finish,
            marked.total,
            _Marked(page.table, page.first, marked, fields if flies else None, marks, deaths, hits),
            rows,
            colliders and colliders.table,
            room,
            motion.particle,
            motion.step,
            motion.field if colliders and flies and motion.field.value.magnetic else None,
            links=colliders.links if colliders else None,
        )
        outcomes.append(
            Outcome(
                page,
                marked,
                Slots(deaths, marked.total),
                Slots(hits, marked.total) if hits else None,
            )
        )
    return outcomes


def extend_trails(pool: GpuBuffers, point: int) -> None:
    """Write the positions to one point of the ring."""
    for page in pool.pages():
        pool.device.run(_copy_position, page.alive, page.table, pool.row("trail") + 3 * point)


def _copy_position(i: int, table: Any, row: int) -> None:
    store(table, row, i, load(table, POSITION, i))


def _state_of(table: Any, i: int) -> tuple[Vec, Vec, float, float]:
    """Position, velocity, age and lifetime."""
    (position, along_x), (rest, lifetime) = load4(table, POSITION, i), load4(table, _SECOND_QUAD, i)
    return position, Vec(along_x, rest.x, rest.y), rest.z, lifetime


def _store_state(
    table: Any, i: int, position: Vec, velocity: Vec, age: float, lifetime: float
) -> None:
    x, y, z = clamped_vec(velocity, FASTEST)
    store4(table, POSITION, i, clamped_vec(position, FURTHEST), x)
    store4(table, _SECOND_QUAD, i, Vec(y, z, age), lifetime)


def _ahead(
    field: Field, table: Any, i: int, position: Vec, velocity: Vec, age: float
) -> particle.Particle:
    mass, radius, charge = field.matter
    ahead, older = position + velocity * field.ahead, max(age + field.ahead, 0.0)
    return particle.Particle(ahead, velocity, older, mass, radius, charge, id_of(table, i))


def _unmagnetic(field: Field, table: Any, i: int, sample: particle.Particle) -> particle.FieldValue:
    pull, rate = field.uniform
    if field.acceleration_row >= 0:
        pull += load(table, field.acceleration_row, i)
    return with_terms(particle.FieldValue(pull, rate), field.terms, sample)


def _field_on(
    field: Field, table: Any, i: int, position: Vec, velocity: Vec, age: float
) -> particle.FieldValue:
    sample = _ahead(field, table, i, position, velocity, age)
    total = _unmagnetic(field, table, i, sample)
    if field.magnetic is not None:
        span = max(field.ahead + field.ahead + min(age, 0.0), 0.0)  # The newborn fly for less.
        total = deflected(total, field.magnetic, sample, span)
    return total


def _evaluate(i: int, table: Any, fields: Any, field: Field) -> None:
    position, velocity, age, _ = _state_of(table, i)
    pull, rate = _field_on(field, table, i, position, velocity, age)
    store4(fields, 0, i, pull, rate)


def _fly(
    i: int, table: Any, marks: Marks, fields: Any, rules: _Rules, field: Any, near: Proximity | None
) -> None:
    position, velocity, age, lifetime = _state_of(table, i)
    expiry = lifetime if rules.expiry_row == LIFETIME else table[rules.expiry_row, i]
    is_marked = age < 0.0 or age + rules.step >= expiry
    if rules.anchor_row >= 0:
        is_marked |= table[rules.anchor_row, i] > 0.0
    if rules.keeps_previous:
        store4(table, PREVIOUS, i, position)
    if field is not None:
        pull, rate = _field_on(field, table, i, position, velocity, age)
        decay, reach, bend = flight(rate, rules.step, single)
        if near is not None:
            travel, drop = velocity * rules.step, pull * bend
            is_marked |= may_touch(near, position, travel, drop)
            if is_marked and is_crowded(near, position, length(travel) + length(drop)):
                mark(marks.crowded, i)
        if not is_marked:
            position += velocity * reach + pull * bend
            velocity = velocity * decay + pull * reach
        elif fields is not None:
            store4(fields, 0, i, pull, rate)
    if is_marked:
        mark(marks.unflown, i)
    _store_state(table, i, position, velocity, age + rules.step, lifetime)


class _Marked(NamedTuple):
    """The arrays of the second pass."""

    table: Any
    first: int
    members: IndexSet
    fields: Any
    marks: Marks
    deaths: Any
    hits: Any


def _finish(
    slot: int,
    page: _Marked,
    rows: Rows,
    colliders: Any,
    room: Room,
    body: Particle,
    step: float,
    deflecting: Any,
) -> None:
    """`deflecting` is the `Field`, if it is magnetic and there is anything to bounce off."""
    table, i = page.table, select(page.members, slot)
    position, velocity, age, lifetime = _state_of(table, i)
    overdue, begin = age - table[rows.expiry, i], max(single(step) - age, 0.0)
    until, dies = max(single(step) - max(overdue, 0.0), begin), overdue >= 0.0
    now = Moment(wide(position), wide(velocity), float(begin))
    outcome = Resolution(Moment(now.position, now.velocity, float(until)), -1, NO_HIT)
    if page.fields is not None:
        pull, rate = load4(page.fields, 0, min(i, page.fields.shape[1] - 1))
        anchor = int(table[rows.anchor, i]) if rows.anchor >= 0 else 0
        if colliders is None:
            outcome = _free_flight(now, until, pull, rate)
        else:
            start = Moment(position, velocity, begin)
            passage = fly_within(room.container, start, until, pull, rate, single(step))
            is_alone = not take_mark(page.marks.crowded, i)
            if anchor:
                stuck = stuck_until(colliders.rows[anchor - 1], now, float(until))
                outcome = Resolution(stuck, -1, NO_HIT)
            elif room.exists and is_alone and passage.is_right:
                outcome = Resolution(passage.end, -1, passage.hit)
            else:
                outcome = resolve(colliders, body, now, float(until), wide(pull), float(rate), step)
            if outcome.stopped_by >= 0:
                if colliders.rows[outcome.stopped_by].response == protocol.STICK:
                    table[rows.anchor, i] = outcome.stopped_by + 1
                else:
                    dies = True

    end, hit = outcome.end, outcome.hardest
    final = cast(end.velocity, single)
    if deflecting is not None and hit.speed >= 0.0:
        start_age = age - single(step)
        others = _unmagnetic(
            deflecting, table, i, _ahead(deflecting, table, i, position, velocity, start_age)
        )
        magnetic = load4(page.fields, 0, i)[0] - others.acceleration
        final = without_work(final, dot(magnetic, cast(end.position, single) - position), single)
    _store_state(table, i, end.position, final, age, lifetime)
    page.deaths[slot].speed = EMPTY
    if dies:
        _record(page.deaths[slot], table, i, end, normal_of(table, rows.normal, i))
        mark(page.marks.dead, page.first + i)
    if page.hits is not None:
        if hit.speed >= 0.0:
            _record(page.hits[slot], table, i, hit.after, hit.normal)
            if rows.pose >= 0:
                store(table, rows.pose + CONTACT, i, hit.normal)
        page.hits[slot].speed = hit.speed if hit.speed >= 0.0 else EMPTY


def _free_flight(now: Moment, until: float, pull: Vec, rate: float) -> Resolution:
    decay, reach, bend = flight(rate, until - single(now.clock), single)
    position, velocity = cast(now.position, single), cast(now.velocity, single)
    end = Moment(
        position + (velocity * reach + pull * bend), velocity * decay + pull * reach, until
    )
    return Resolution(end, -1, NO_HIT)


def _record(event: Any, table: Any, i: int, moment: Moment, normal: Vec) -> None:
    position, velocity = (
        clamped_vec(moment.position, FURTHEST),
        clamped_vec(moment.velocity, FASTEST),
    )
    write_event(event, table, i, position, velocity, moment.clock)
    put(event.normal, normal)
