"""The effects that play in a world: the scene's, and those that were spawned.

Each has a slot, whose name begins those of its emitters. A spawned one that has ended leaves its
slot to the next of the same scene. So a game that spawns all the time makes no new actors, and the
plan of a step stays as it is.
"""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from sandbox import limits
from sandbox.errors import SandboxError
from sandbox.scene import prefabs
from sandbox.scene.effects import SEPARATOR, Effect, EffectSource, emitters_in
from sandbox.scene.footprint import footprint_of
from sandbox.scene.prefabs import Prefab
from sandbox.schema.values import Vector

CHECK_EVERY = 64  # Steps between looks at whether an instance has ended.
_SPARE = 64  # Idle slots that are always kept.


class Instance(NamedTuple):
    source: EffectSource
    number: int  # How many were spawned before it.
    position: Vector  # m
    rotation: Vector  # °
    scale: float
    start: float  # s
    stop: float = math.inf  # s


class InstancesState(NamedTuple):
    playing: Mapping[str, Instance]  # By slot.
    idle: Mapping[str, Instance]  # The last that each had.
    spawned: int


class Changed(NamedTuple):
    """Since the world last asked."""

    emitters: dict[str, Prefab]  # Those that have new settings or forces, and where those are.
    restarted: list[str]  # Those that another instance has taken over.
    is_rearranged: bool


class Instances:
    def __init__(self) -> None:
        self.playing: dict[str, Instance] = {}
        self.prefabs: dict[str, Prefab] = {}  # For every slot, as of the last `changes`.
        self.spawned = 0
        self._declared: Mapping[str, Effect] = {}
        self._idle: dict[str, Instance] = {}
        self._slots: dict[int, str] = {}  # By number.
        self._due: list[dict[str, None]] = [{} for _ in range(CHECK_EVERY)]
        self._stale: dict[str, bool] = {}  # Whether each is to start afresh.
        self._emitters = 0  # In all slots.
        self._particles = 0  # The most that those which play can have, without their children.

    @property
    def is_stale(self) -> bool:
        return bool(self._stale)

    def declare(self, effects: Mapping[str, Effect]) -> None:
        """Take the scene's."""
        before, self._declared = self._declared, effects
        for name in {**before, **effects}:
            if (old := before.get(name)) != (new := effects.get(name)):
                is_another = bool(old and new and old.file != new.file)
                self._stale[name] = self._stale.get(name, False) or is_another

    def slot_of(self, number: int) -> str | None:
        """None once it has ended."""
        return self._slots.get(number)

    def spawn(self, source: EffectSource, pose: tuple[Vector, Vector, float], time: float) -> None:
        if self._particles + _own_particles(source) > limits.PARTICLES:
            excess = f"the limit is {limits.PARTICLES:,} particles at once"
            raise SandboxError(f"spawn: {excess}. Stop some effects, or make them smaller")
        slot = next((s for s, last in self._idle.items() if last.source is source), None)
        if slot is None:
            slot = self._new_slot(len(source.prefab.emitters))
        self._idle.pop(slot, None)
        self._play(slot, Instance(source, self.spawned, *pose, time))
        self._stale[slot], self.spawned = True, self.spawned + 1

    def change(self, number: int, **values: Any) -> None:
        """Unless it has ended."""
        if slot := self._slots.get(number):
            self.playing[slot] = self.playing[slot]._replace(**values)
            self._stale.setdefault(slot, False)

    def due(self, step: int) -> list[str]:
        """The slots whose turn it is to be looked at."""
        return sorted(self._due[step % CHECK_EVERY])

    def end(self, slot: str) -> None:
        instance = self._idle[slot] = self.playing.pop(slot)
        self._particles -= _own_particles(instance.source)
        del self._slots[instance.number], self._due[instance.number % CHECK_EVERY][slot]
        if len(self._idle) > 2 * max(_SPARE, len(self.playing)):
            self._drop_idle(_SPARE)

    def changes(self) -> Changed:
        emitters, restarted, is_rearranged = dict[str, Prefab](), list[str](), False
        for slot, restarts in self._stale.items():
            before, prefab = self.prefabs.get(slot), self._prefab_in(slot)
            if prefab is None:
                self.prefabs.pop(slot, None)
            else:
                self.prefabs[slot] = prefab
                emitters |= dict.fromkeys(prefab.emitters, prefab)
                restarted += prefab.emitters if restarts and before else ()
            is_rearranged |= [*(before.emitters if before else ())] != [
                *(prefab.emitters if prefab else ())
            ]
        self._stale = {}
        return Changed(emitters, restarted, is_rearranged)

    def in_order(self) -> Iterator[Prefab]:
        """An order that a snapshot decides, however the world came to it."""
        return (self.prefabs[slot] for slot in sorted(self.prefabs))

    def save(self) -> InstancesState:
        return InstancesState(dict(self.playing), dict(self._idle), self.spawned)

    def restore(self, state: InstancesState) -> None:
        before, after = {**self.playing, **self._idle}, {**state.playing, **state.idle}
        for slot in {**before, **after}:
            if before.get(slot) != after.get(slot):
                self._stale[slot] = False
        self._idle, self.spawned = dict(state.idle), state.spawned
        self.playing, self._slots, self._particles = {}, {}, 0
        self._due = [{} for _ in range(CHECK_EVERY)]
        for slot, instance in state.playing.items():
            self._play(slot, instance)
        self._emitters = sum(len(each.source.prefab.emitters) for each in after.values())

    def _play(self, slot: str, instance: Instance) -> None:
        self.playing[slot], self._slots[instance.number] = instance, slot
        self._due[instance.number % CHECK_EVERY][slot] = None
        self._particles += _own_particles(instance.source)

    def _new_slot(self, emitters: int) -> str:
        most = limits.EFFECT_EMITTERS - emitters_in(self._declared) - emitters
        if self._emitters > most:
            idle = sum(len(each.source.prefab.emitters) for each in self._idle.values())
            if self._emitters - idle > most:
                excess = f"the limit is {limits.EFFECT_EMITTERS:,} emitters in effects at once"
                raise SandboxError(f"spawn: {excess}. Stop some, or give them a `duration`")
            self._drop_idle(0)
        self._emitters += emitters
        names = (f"spawned {number}" for number in count(self.spawned))
        return next(
            n for n in names if not (n in self._declared or n in self.playing or n in self._idle)
        )

    def _drop_idle(self, kept: int) -> None:
        for slot in [*self._idle][: len(self._idle) - kept]:
            self._emitters -= len(self._idle.pop(slot).source.prefab.emitters)
            self._stale[slot] = False

    def _prefab_in(self, slot: str) -> Prefab | None:
        if effect := self._declared.get(slot):
            return effect.prefab(slot)
        if (instance := self.playing.get(slot) or self._idle.get(slot)) is None:
            return None
        source, number, position, rotation, scale, start, stop = instance
        whole = _turned(source, rotation, scale)
        prefab = prefabs.placed(whole, slot + SEPARATOR, position, start)
        for name, emitter in zip(whole.emitters, prefab.emitters.values(), strict=True):
            vars(emitter)["labels"] = name, number, source.scene.seed
            if stop < math.inf:
                ends = math.inf if emitter.duration is None else emitter.duration
                vars(emitter)["duration"] = min(ends, max(emitter.clock_at(stop), 0.0))
        return prefab


@lru_cache(maxsize=256)
def _turned(source: EffectSource, rotation: Vector, scale: float) -> Prefab:
    """Instances that differ only in their place share the forces that have none."""
    return prefabs.turned(source.prefab, rotation, scale)


@lru_cache(maxsize=256)
def _own_particles(source: EffectSource) -> int:
    """Children are left out, as their bound is too loose to refuse a spawn by."""
    most, emitters = footprint_of(source.scene).by_emitter, source.scene.emitters
    own = sum(most[name] for name, emitter in emitters.items() if emitter.emits)
    return own + sum(_own_particles(each.file.content) for each in source.scene.effects.values())
