"""What holds a node or a particle: a pin, or whatever it touches.

No solver keeps that force. It is what Newton's second law leaves over, between two readings.
"""

from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.editor.actors import emitters_of, soft_bodies
from sandbox.editor.pointer import Pick
from sandbox.editor.probe import Reading
from sandbox.systems.bodies.kinds.points import Points
from sandbox.world import World, instant_of

_LONGEST_GAP = 0.3  # s between two readings
_LEAST_SHARE = 0.03  # Of the largest force. Less may be an error of the estimate.
_AT_REST = 1e-4  # m/s


class _Earlier(NamedTuple):
    of: object
    time: float  # s
    reading: Reading
    reaction: Array | None  # (3,), N


class Reactions:
    def __init__(self) -> None:
        self._earlier: _Earlier | None = None

    def added_to(self, reading: Reading, world: World, pick: Pick) -> Reading:
        """Call it once a frame."""
        if not (label := _label_of(world, pick)):
            return reading
        identity, reaction = (id(world), *pick[:2]), None
        earlier = self._earlier if self._earlier and self._earlier.of == identity else None
        gap = world.time - earlier.time if earlier else np.inf
        if earlier and 0 < abs(gap) <= _LONGEST_GAP and _is_on_cpu(world, pick):
            acceleration = (reading.velocity - earlier.reading.velocity) / gap
            reaction = reading.mass * acceleration - (reading.net + earlier.reading.net) / 2
        elif earlier and gap == 0:
            reaction = earlier.reaction
        elif world.steps > 0 and abs(reading.velocity).max() < _AT_REST:
            reaction = -reading.net
        self._earlier = _Earlier(identity, world.time, reading, reaction)
        noise = reading.mass * 1e-4 * np.linalg.norm(reading.velocity)  # From float32.
        least = _LEAST_SHARE * max(map(np.linalg.norm, reading.forces.values()), default=0) + noise
        if reaction is None or np.linalg.norm(reaction) <= least:
            return reading
        return reading._replace(forces=reading.forces | {label: reaction})


def _is_on_cpu(world: World, pick: Pick) -> bool:
    """A particle is read from the GPU some frames late, so its time is not known."""
    return pick.name not in (actors := emitters_of(world)) or not actors[pick.name].gpu


def _label_of(world: World, pick: Pick) -> str:
    """Empty if there is nothing that could hold it."""
    body, scene = soft_bodies(world).get(pick.name), world.scene
    if not (actor := body or emitters_of(world).get(pick.name)):
        return ""
    if body and not body.inverse_mass[pick.number]:
        return "pin"
    if body and not (isinstance(body.settings, Points) and not body.settings.goals):
        return "contacts, other"  # Such as bending, goals, and the air on its faces.
    colliders = (each.acts_on(pick.name) for each in instant_of(world).colliders.values())
    is_among_others = actor.forces.medium or actor.forces.has_mutual_field
    return "contacts" * bool(any(colliders) or is_among_others or scene.bodies.keys() - {pick.name})
