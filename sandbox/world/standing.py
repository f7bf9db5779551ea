"""A world as it stands, to and from a state file's quantities."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from sandbox.forces.blast import MOST_AT_ONCE, Blast
from sandbox.maths import rotations
from sandbox.scene.document import Scene
from sandbox.scene.saved_state import SavedState
from sandbox.schema.objects import Timed
from sandbox.simulation.clock import ObjectId
from sandbox.simulation.events import Recorded, blank_events, joined
from sandbox.simulation.stored import MisfitError, Storage
from sandbox.simulation.system import Actor, System
from sandbox.systems.registry import STORAGE
from sandbox.world.delays import Delays
from sandbox.world.runtime import Runtime


def state_of(runtime: Runtime) -> SavedState:
    """Effects that were spawned are not in the scene, and are left out."""
    whole = runtime.save()
    objects = defaultdict[ObjectId, dict[str, Any]](dict)
    for system, actor, storage in _stored(runtime):
        objects[system.section, actor.name] |= storage.quantities(actor)
    for name in {each.on for each in runtime.scene.forces.values() if isinstance(each, Blast)}:
        deaths = joined(each.events for each in runtime.shared.events.read("death", name or ""))
        if name and len(deaths):  # The next step's blasts are there.
            objects["emitters", name]["died_at"] = deaths["position"][:MOST_AT_ONCE]
    for key, seconds in whole.delays.seconds.items():
        objects[key]["delay"] = seconds
    for name, phase in whole.spins.items():
        objects["colliders", name]["phase"] = rotations.to_angles(phase)
    arrays = {
        key: {name: np.array(values) for name, values in own.items()}
        for key, own in objects.items()
    }
    return SavedState(runtime.shared.clock.time, whole.refinement, arrays)


def take_state(runtime: Runtime, state: SavedState) -> list[str]:
    """Give a new runtime a state. Returns a message for each object that it no longer suits."""
    scene, misfits = runtime.scene, []
    delays = Delays(seconds={key: float(each) for key, each in _values(scene, state, "delay")})
    spins = {
        name: rotations.from_angles(phase) for (_, name), phase in _values(scene, state, "phase")
    }
    runtime.restore(scene, runtime.save()._replace(delays=delays, spins=spins))
    for system, actor, storage in _stored(runtime):
        if (saved := state.objects.get((system.section, actor.name), {})).keys() <= {"delay"}:
            continue
        try:
            storage.take(actor, saved)
            system.edited(actor)
        except MisfitError as error:
            misfits.append(f'"{actor.name}" starts afresh. Its saved state does not fit: {error}.')
    for (_, name), places in _values(scene, state, "died_at"):
        deaths = blank_events(len(places))
        deaths["position"] = places
        runtime.shared.events.report("death", name, Recorded(deaths, state.time))
    return misfits


def _stored(runtime: Runtime) -> Iterator[tuple[System[Any], Actor[Any], Storage]]:
    prefabs = runtime.instances.prefabs
    slots = prefabs.keys() - runtime.scene.effects.keys()
    spawned = {name for slot in slots for name in prefabs[slot].emitters}
    for system in runtime.systems:
        if storage := STORAGE.get(type(system)):
            actors = (each for name, each in system.actors.items() if name not in spawned)
            yield from ((system, actor, storage) for actor in actors)


def _values(scene: Scene, state: SavedState, quantity: str) -> Iterator[tuple[ObjectId, Any]]:
    """Of the objects that the scene still has, and that it applies to."""
    for (section, name), own in state.objects.items():
        found = getattr(scene, section).get(name)
        if quantity in own and found and (quantity != "delay" or isinstance(found, Timed)):
            yield (section, name), own[quantity]
