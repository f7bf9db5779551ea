"""The most that a scene can come to hold, worked out from its settings alone."""

import math
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from operator import attrgetter
from typing import Any, NamedTuple

from sandbox.appearance.drawing import Ribbon, needs_pose
from sandbox.forces.force import Mutual
from sandbox.scene.tables import SceneTables
from sandbox.scene.tracks.binding import binding_of
from sandbox.scene.tracks.posing import at_largest
from sandbox.schema.values import bounds
from sandbox.simulation.bodies import BaseBody
from sandbox.simulation.children import Child
from sandbox.simulation.clock import ObjectId
from sandbox.simulation.events import EVENT
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.hierarchy import generations

_Targets = tuple[str, ...] | None  # None means all.

# Bytes, with room for a pool to grow and for a step's working arrays.
_PARTICLE, _TRAIL_POINT, _POSE, _NEIGHBOUR_SEARCH = 150, 28, 80, 700
_VERTEX, _EVENT = 200, 3 * EVENT.itemsize
_PLAYED = ("emitters", "effects")  # Of a scene that is an effect.
_MOST_EVENTS = 1e30  # Keeps the products down a long chain of children finite.

# All that the estimate reads of an emitter.
SIZING_KEYS = (
    *("rate", "rate_variation", "rate_over_time", "rate_per_metre", "rate_per_screen", "bursts"),
    *("enabled", "duration", "lifetime", "max_particles", "motion", "children", "draw"),
    "also_draw",
)
_sizing_values = attrgetter(*SIZING_KEYS)


class Usage(NamedTuple):
    """What one object accounts for. Integers, so that a running total does not drift."""

    particles: int = 0
    nodes: int = 0
    nbytes: int = 0


class _EventBound(NamedTuple):
    """In any t seconds there are at most `burst + rate × t` events, and `total` ever."""

    burst: float = 0.0
    rate: float = 0.0
    total: float = 0.0

    def within(self, seconds: float) -> float:
        return min(self.burst + self.rate * seconds, self.total)

    def plus(self, other: "_EventBound", times: float) -> "_EventBound":
        return _EventBound(
            min(self.burst + other.burst * times, _MOST_EVENTS),
            min(self.rate + other.rate * times, _MOST_EVENTS),
            min(self.total + other.total * times, _MOST_EVENTS),
        )


class Footprint(NamedTuple):
    """Particles are an upper bound, children included. Bytes are an estimate."""

    particles: int
    nodes: int
    nbytes: int
    by_object: dict[ObjectId, Usage]
    child_births: dict[str, dict[str, _EventBound]]  # By the child's name, then the parent's.
    mutual_targets: frozenset[_Targets]  # Of each mutual force that is enabled.

    @property
    def by_emitter(self) -> dict[str, int]:
        """The most particles of each."""
        usages = self.by_object.items()
        return {name: used.particles for (section, name), used in usages if section == "emitters"}

    def most_particles(self, name: str) -> int:
        """Of an emitter, or a body's nodes."""
        used = self.by_object.get(("emitters", name)) or self.by_object["bodies", name]
        return used.particles + used.nodes


def footprint_of(scene: SceneTables) -> Footprint:
    """It allows for the largest value of each track."""
    return _footprint_of(at_largest(scene))


def _footprint_of(scene: SceneTables) -> Footprint:
    targets = frozenset(t for force in scene.forces.values() for t in _mutual_targets(force))
    builder = _Builder(Footprint(0, 0, 0, {}, {}, targets), scene)
    for name in scene.bodies:
        builder.update_body(name)
    builder.update_emitters(_parents_first(scene.emitters))
    for name in scene.colliders:
        builder.update_collider(name)
    for name in scene.gases:
        builder.update_gas(name)
    for name in scene.effects:
        builder.update_effect(name)
    return builder.footprint


def updated_footprint(
    footprint: Footprint, before: SceneTables, scene: SceneTables, changed: Collection[ObjectId]
) -> Footprint:
    """`footprint_of(scene)`, from that of `before` and the objects in which the two differ."""
    if scene.tracks or before.tracks:
        changed = {*changed, *_tracked_by(before, changed), *_tracked_by(scene, changed)}
        before, scene = at_largest(before), at_largest(scene)
    if scene.simulation.step_rate != before.simulation.step_rate or any(
        _mutual_targets(before.forces.get(name)) != _mutual_targets(scene.forces.get(name))
        for section, name in changed
        if section == "forces"
    ):
        return _footprint_of(scene)  # Any emitter may depend on these.
    builder, emitters = _Builder(footprint, scene), []
    for section, name in changed:
        if section == "bodies":
            for child in child_names(before.bodies.get(name)):
                builder.set_child_births(child, name, None)
                emitters.append(child)
            emitters += builder.update_body(name)
        elif section == "colliders":
            builder.update_collider(name)
        elif section == "effects":
            builder.update_effect(name)
        elif section == "gases":
            builder.update_gas(name)
        elif section == "emitters":
            old, new = before.emitters.get(name), scene.emitters.get(name)
            if old and new and _sizing_values(old) == _sizing_values(new):
                continue
            lost = child_names(old) - child_names(new)
            for child in lost:
                builder.set_child_births(child, name, None)
            emitters += [name, *lost]
    if emitters:
        builder.update_emitters(emitters)
    return builder.footprint


def _tracked_by(scene: SceneTables, changed: Collection[ObjectId]) -> list[ObjectId]:
    """The objects that the changed tracks are on."""
    tracks = (scene.tracks.get(name) for section, name in changed if section == "tracks")
    owners = (binding_of(scene, track).owner for track in tracks if track)
    return [(str(keys[0]), str(keys[1])) for keys in owners if keys[1:]]


def child_names(parent: Emitter | BaseBody | None) -> set[str]:
    return {child.emitter for child in parent.children} if parent else set()


class _Builder:
    """Brings a footprint up to date with a scene. Its dicts are copied when first written to."""

    def __init__(self, footprint: Footprint, scene: SceneTables) -> None:
        self.footprint, self._original, self._scene = footprint, footprint, scene

    def update_body(self, name: str) -> set[str]:
        """Returns its children. It may be hit without end, so only their own limits bound them."""
        body = self._scene.bodies.get(name)
        usage = Usage(0, body.node_count, math.ceil(body.estimated_bytes)) if body else None
        self._set_usage(("bodies", name), usage)
        for child in (children := child_names(body)):
            self.set_child_births(child, name, _EventBound(_MOST_EVENTS, 0.0, _MOST_EVENTS))
        return children

    def update_collider(self, name: str) -> None:
        collider = self._scene.colliders.get(name)
        usage = Usage(nbytes=_VERTEX * collider.vertex_count) if collider else None
        self._set_usage(("colliders", name), usage)

    def update_gas(self, name: str) -> None:
        gas = self._scene.gases.get(name)
        self._set_usage(("gases", name), Usage(nbytes=gas.estimated_bytes) if gas else None)

    def update_effect(self, name: str) -> None:
        usage = None
        if effect := self._scene.effects.get(name):
            own = effect.file.content.scene._footprint
            played = [used for (section, _), used in own.by_object.items() if section in _PLAYED]
            usage = Usage(*(sum(each) * effect.enabled for each in zip(*played, strict=True)))
        self._set_usage(("effects", name), usage)

    def update_emitters(self, names: Iterable[str]) -> None:
        """These, and their descendants for as far as the births that they ask for change."""
        queue = deque(names)
        queued = set(queue)
        while queue:
            queued.discard(name := queue.popleft())
            if name not in self._scene.emitters:
                self._set_usage(("emitters", name), None)
                continue
            usage, child_births = self._estimate(name)
            self._set_usage(("emitters", name), usage)
            for child, births in child_births.items():
                if self.set_child_births(child, name, births) and child not in queued:
                    queue.append(child)
                    queued.add(child)

    def set_child_births(self, child: str, parent: str, births: _EventBound | None) -> bool:
        """Returns whether that is a change. None means that it is no longer a parent."""
        by_child = self.footprint.child_births
        by_parent = by_child.get(child, {})
        if by_parent.get(parent) == births:
            return False
        if by_child is self._original.child_births:
            self.footprint = self.footprint._replace(child_births=(by_child := by_child.copy()))
        _store(by_parent := by_parent.copy(), parent, births)
        _store(by_child, child, by_parent or None)
        return True

    def _set_usage(self, key: ObjectId, usage: Usage | None) -> None:
        particles, nodes, nbytes, by_object, child_births, mutual_targets = self.footprint
        if by_object.get(key) == usage:
            return
        if by_object is self._original.by_object:
            by_object = by_object.copy()
        old, new = by_object.get(key) or Usage(), usage or Usage()
        _store(by_object, key, usage)
        self.footprint = Footprint(
            particles + new.particles - old.particles,
            nodes + new.nodes - old.nodes,
            nbytes + new.nbytes - old.nbytes,
            by_object,
            child_births,
            mutual_targets,
        )

    def _estimate(self, name: str) -> tuple[Usage, dict[str, _EventBound]]:
        """An emitter's usage, and the births that it asks of each of its children."""
        emitter, step = self._scene.emitters[name], 1 / self._scene.simulation.step_rate
        born = _own_births(emitter)
        if by_parent := self.footprint.child_births.get(name):
            # An exact sum does not depend on the order in which the parents were edited.
            born = born.plus(_EventBound(*map(math.fsum, zip(*by_parent.values(), strict=True))), 1)
        life = bounds(emitter.lifetime)[1] + step
        alive = min(born.within(life), emitter.max_particles) * emitter.enabled
        events = min(born.within(step), alive)
        # The dying stay until their step ends, beside those that have taken their room.
        held = min(born.within(life), alive + events)
        births = {child.emitter: _EventBound() for child in emitter.children}
        for child in emitter.children if alive else ():
            triggers = _events(child, born, held, life, step)
            births[child.emitter] = births[child.emitter].plus(triggers, bounds(child.count)[1])
            in_step = triggers.within(step)
            events += in_step if child.on == "path" else min(in_step, held)
        is_mutual = any(names is None or name in names for names in self.footprint.mutual_targets)
        each = _PARTICLE + _NEIGHBOUR_SEARCH * is_mutual
        drawings = [emitter.draw, *(extra.draw for extra in emitter.also_draw)]
        each += _POSE * any(map(needs_pose, drawings))
        for ribbon in (drawing for drawing in drawings if isinstance(drawing, Ribbon)):
            each += _TRAIL_POINT * ribbon.points
            if ribbon.linger and alive:
                held += min(born.within(life + ribbon.seconds), emitter.max_particles)
        return Usage(math.ceil(alive), 0, math.ceil(held * each + events * _EVENT)), births


def _store(table: dict[Any, Any], key: object, value: object) -> None:
    if value is None:
        del table[key]
    else:
        table[key] = value


def _mutual_targets(force: object) -> list[_Targets]:
    """Empty unless it is a mutual force that is enabled."""
    return [force.targets] if isinstance(force, Mutual) and force.enabled else []


def _parents_first(emitters: Mapping[str, Emitter]) -> list[str]:
    return [name for names in generations(emitters) for name in names]


def _own_births(emitter: Emitter) -> _EventBound:
    speed = emitter.motion.top_speed if emitter.motion else 0.0
    rate = emitter.rate + emitter.rate_per_metre * speed + emitter.rate_per_screen
    rate *= max(factor for _, factor in emitter.rate_over_time or [(0, 1)])
    rate += emitter.rate_variation
    lasts = 1e18 if emitter.duration is None else emitter.duration
    births = _EventBound(1, rate, rate * lasts + 1) if rate else _EventBound()
    for burst in emitter.bursts:
        repeats = 1 / burst.interval if burst.interval else 0.0
        births = births.plus(
            _EventBound(1, repeats, burst.fired_before(lasts)), bounds(burst.count)[1]
        )
    return births


def _events(child: Child, born: _EventBound, alive: float, life: float, step: float) -> _EventBound:
    if child.on == "birth":
        return born
    if child.on in ("death", "burn"):  # Those born over a whole lifetime may all do so at once.
        return _EventBound(alive, born.rate, born.total)
    pace = child.rate if child.on == "path" else 1 / step
    return _EventBound(alive, alive * pace, born.total * (life * pace + 1))
