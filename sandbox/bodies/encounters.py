"""Who may touch whom in a step, among bodies and particles, and taking them through it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sandbox.bodies import xpbd
from sandbox.bodies.contacts import faces
from sandbox.bodies.contacts.pairs import Meeting, Touch
from sandbox.bodies.contacts.swarms import Swarm
from sandbox.bodies.spring_system import SpringSystem
from sandbox.core.arrays import Array
from sandbox.core.clock import Tick

_THINNEST = 1e-3  # m, of faces that are listed by hand
_CROWD = 5000  # particles of one emitter. More than this near bodies only bounce off faces.
_HEAVY = 0.5  # Of a node's mass. A particle with more is followed through the substeps.


class _Actor(NamedTuple):
    system: SpringSystem
    part: xpbd.Mover | xpbd.Guest
    box: Array  # (2, 3): the corners of all that it may reach in the step


def step_together(
    parts: Mapping[SpringSystem, xpbd.Mover | None],
    swarms: Sequence[Swarm],
    tick: Tick,
    done: set[str],
) -> list[xpbd.Mover | xpbd.Guest]:
    """Take all that may touch something through XPBD together, and return them.

    A body with no mover has taken its step already, and only makes contact.
    """
    solid = [s for s in parts if s.blueprint.radius or s.body.self_collision]
    if not (solid and (len(parts) > 1 or swarms or solid[0].body.self_collision)):
        return []
    return _step_in_contact([_actor(*each, tick) for each in parts.items()], swarms, tick, done)


def _actor(system: SpringSystem, mover: xpbd.Mover | None, tick: Tick) -> _Actor:
    state = system.state
    reach = abs(state.velocity).max() * tick.length + 2 * system.blueprint.radius
    box = np.array([state.position.min(axis=1) - reach, state.position.max(axis=1) + reach])
    return _Actor(
        system,
        mover or _guest(state.previous, state.position, state.velocity, system.lightness, tick),
        box,
    )


def _guest(start: Array, end: Array, velocity: Array, lightness: Array, tick: Tick) -> xpbd.Guest:
    return xpbd.Guest(start, end, 2 * (velocity - (end - start) / tick.length), lightness, tick)


def _step_in_contact(
    actors: Sequence[_Actor], swarms: Sequence[Swarm], tick: Tick, done: set[str]
) -> list[xpbd.Mover | xpbd.Guest]:
    meetings = list(_meetings(actors, done))
    crowds = []
    for swarm in swarms:
        hosts = [
            actor
            for actor in actors
            if _is_weighty(swarm, actor.system) and not {swarm.name, actor.system.name} <= done
        ]
        found = [swarm.passing(host.box + np.array([[-2], [2]]) * swarm.radius) for host in hosts]
        if 0 < sum(map(len, found)) <= _CROWD:
            start, end, velocity = swarm.read(chosen := np.unique(np.concatenate(found)))
            guest = _guest(start, end, velocity, np.full(len(chosen), 1 / swarm.mass), tick)
            crowds.append((swarm, chosen, guest, end, velocity))
            for (system, part, _), passing in zip(hosts, found, strict=True):
                # A smaller particle would slip between the nodes.
                radius, body = system.blueprint.radius, system.body
                restitution = min(body.restitution * swarm.bounciness, 1.0)
                touch = Touch(radius + max(swarm.radius, radius), body.friction, restitution)
                meetings += [Meeting(guest.stage, part.stage, touch)] * bool(len(passing))
    staged = {stage for meeting in meetings for stage in meeting.stages}
    actors = [actor for actor in actors if actor.part.stage in staged]
    cast = [actor.part for actor in actors] + [crowd[2] for crowd in crowds]
    if cast:
        xpbd.step(cast, meetings, tick, max(actor.system.rig.substeps for actor in actors))
    for system, part, _ in actors:
        if isinstance(part, xpbd.Guest):
            (shift, kick), state = part.deflection(), system.state
            system.state = replace(
                state, position=state.position + shift, velocity=state.velocity + kick
            )
    for swarm, chosen, guest, end, velocity in crowds:
        shift, kick = guest.deflection()
        swarm.write(chosen, end + shift, velocity + kick)
    return cast


def _meetings(actors: Sequence[_Actor], done: set[str]) -> Iterator[Meeting]:
    for system, part, _ in actors:
        body, reach = system.body, system.rig.structure.spacing or 2 * system.blueprint.radius
        if body.self_collision and reach:
            touch = Touch(reach, body.friction, body.bounciness**2)
            woven = system.state.make_up.position if system.rig.structure.spacing else None
            yield Meeting(part.stage, part.stage, touch, woven)
    for a, b in combinations(actors, 2):
        one, other = a.system.body, b.system.body
        reach = a.system.blueprint.radius + b.system.blueprint.radius
        is_near = reach and (a.box[0] <= b.box[1]).all() and (b.box[0] <= a.box[1]).all()
        if (
            is_near
            and not {a.system.name, b.system.name} <= done
            and one.meets(b.system.name)
            and other.meets(a.system.name)
        ):
            touch = Touch(
                reach, (one.friction * other.friction) ** 0.5, one.bounciness * other.bounciness
            )
            yield Meeting(a.part.stage, b.part.stage, touch)


def _is_weighty(swarm: Swarm, system: SpringSystem) -> bool:
    """Whether one bounce off a face would not do: it is heavy or large, or there are no faces."""
    structure, radius = system.rig.structure, system.blueprint.radius
    is_heavy = swarm.mass > _HEAVY * structure.mass.mean() or swarm.radius > radius
    return bool(radius and system.body.meets(swarm.name) and (is_heavy or not len(structure.faces)))


def deflect(swarm: Swarm, system: SpringSystem) -> None:
    """Bounce particles off a body's faces."""
    state, body, structure = system.state, system.body, system.rig.structure
    sheet = faces.Sheet(
        state.previous, state.position, state.velocity.copy(), system.lightness, structure.faces
    )
    if faces.deflect(
        swarm, sheet, structure.spacing / 10 or _THINNEST, body.restitution, body.friction
    ):
        system.state = replace(state, velocity=sheet.velocity)
