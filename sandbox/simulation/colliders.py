"""Every solid in a world: the scene's colliders, and those that systems publish."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from sandbox.colliders import broad_phase, protocol, spinning
from sandbox.colliders.collider import Collider, Floor
from sandbox.colliders.deformable import DeformableSurface
from sandbox.colliders.plane import Plane
from sandbox.compute.arrays import Array, joined_records
from sandbox.compute.jit import Callback
from sandbox.maths.vec import ZERO, Vec, unit
from sandbox.simulation.clock import ColliderId, ObjectId
from sandbox.simulation.collider_set import ColliderSet, ColliderStore, Selection, fit_skin
from sandbox.simulation.loads import Impulses

_RESPONSES = {"bounce": protocol.BOUNCE, "stick": protocol.STICK, "kill": protocol.KILL}
_MOST_CACHED = 8192
_SLOWEST_SPIN = 1e-5  # rad/s. A published collider's shape is taken not to turn by less.


class Filter(Enum):
    """Which colliders a set has."""

    ALL = "all"
    SOLIDS = "the free solids, which XPBD takes through its substeps. The next two leave them out"
    ALL_AS_SOLID = "all, and each one bounces"  # Nodes neither stick nor die.
    HARMLESS = "all but those that kill"
    DEADLY = "those that kill"


class RigidState(NamedTuple):
    """Where a system's collider is as a step begins, and how it moves through the step.

    For many of one shape, each value has one more axis in front.
    """

    position: ArrayLike  # m
    velocity: ArrayLike = ZERO  # m/s
    rotation: Array = np.eye(3)  # (3, 3), from its own frame to the world's
    spin: ArrayLike = ZERO  # rad/s
    inverse_mass: ArrayLike = 0.0  # 1/kg
    inverse_inertia: ArrayLike = 0.0  # (3, 3), 1/(kg m²)
    solids: Sequence[int] | None = None  # Its rows among the free solids, if it is one of them.
    support: ArrayLike = ZERO  # The direction in which it is held up, if it rests on something.


class Impulse(NamedTuple):
    linear: Vec  # N s
    angular: Vec  # N m s, about the collider's position


class Colliders:
    """Each is known by the scene object that owns it, such as ("colliders", "floor")."""

    def __init__(self) -> None:
        self.surfaces: list[DeformableSurface] = []  # Published anew in each step.
        self.of_scene: Mapping[str, Collider] = {}
        self._published: dict[ObjectId, tuple[Collider, RigidState]] = {}
        self.impulses = Impulses(1.0)  # Of this step, or the last.
        self._described: dict[ObjectId, tuple[Collider, Array]] = {}
        self._edited: set[str] = set()
        self._revision, self._counts = 0, dict[ObjectId, int]()
        self._sets: dict[object, ColliderSet] = {}  # By query, and by selection.
        self._is_stale = False
        self._rebuild()

    def configure(
        self, colliders: Mapping[str, Collider], changed: Iterable[str], is_rearranged: bool
    ) -> None:
        """Take the scene's. The work is left until they are next used."""
        self.of_scene = colliders
        self._edited.update(changed)
        self._is_stale |= is_rearranged

    @property
    def revision(self) -> int:
        """Rises when sets have to be selected again. New values reach a set without that."""
        self._update()
        return self._revision

    def begin_step(self, seconds: float) -> None:
        self._published, self.impulses, self.surfaces = {}, Impulses(seconds), []
        self._is_stale |= len(self._sets) > _MOST_CACHED  # A slider leaves one for each value.

    def publish(self, owner: ObjectId, shape: Collider, state: RigidState) -> None:
        """Add a collider for this step, which `state` places."""
        self._published[owner] = shape, state

    def end_publishing(self) -> None:
        if self._published or self._counts:
            self._is_stale |= [*self._published_counts().items()] != [*self._counts.items()]
            for owner, (shape, state) in self._published.items():
                self._write(owner, shape, self._placed(owner, shape, state))

    def poses_of(self, owner: ObjectId, time: float) -> tuple[Collider, Array, Array] | None:
        """An object's shape, and its pieces' places, (n, 3), and turns, (n, 3, 3), in this step."""
        if owner in self._published:
            shape, state = self._published[owner]
            turns = np.reshape(state.rotation, (-1, 3, 3)) @ shape.turn()
            return shape, np.reshape(state.position, (-1, 3)), turns
        if owner[0] == "colliders" and (shape := self.of_scene[owner[1]]).enabled:
            return shape, np.array([shape.centre(time)]), (shape.spun(time) @ shape.turn())[None]
        return None

    def impulse_on(self, owner: ObjectId) -> Impulse:
        """What a published collider has taken so far in this step."""
        return Impulse(*map(Vec.of, self.impulses.on_each(owner, 1)[0]))

    def select(
        self,
        name: str,
        only: Filter = Filter.ALL,
        pull: Vec = ZERO,
        kill_height: float | None = None,
        on_hit: str = "bounce",
    ) -> ColliderSet:
        """Those that an emitter or a body meets. A steady `pull` decides which faces are floors.

        An emitter's own `on_hit` holds wherever a collider's is milder.
        """
        self._update()
        query = tuple(self._targeted.get(name, ())), only, kill_height, pull, on_hit
        if query not in self._sets:
            selection = self._selection(*query)
            if selection not in self._sets:
                self._sets[selection] = ColliderSet(self._store, selection, lambda: self.impulses)
            self._sets[query] = self._sets[selection]
        return self._sets[query]

    def select_scene(self) -> ColliderSet:
        """All of the scene's that are enabled, in its order, whatever their targets."""
        self._update()
        if None not in self._sets:
            ids = [row for row, shape in enumerate(self.of_scene.values()) if shape.enabled]
            selection = Selection(tuple(ids), 0, (None,) * len(ids), all_bounce=True)
            self._sets[None] = ColliderSet(self._store, selection, lambda: self.impulses)
        return self._sets[None]

    def _published_counts(self) -> dict[ObjectId, int]:
        return {key: np.size(state.position) // 3 for key, (_, state) in self._published.items()}

    def _update(self) -> None:
        while self._edited and not self._is_stale:
            name = self._edited.pop()
            owner, shape = ("colliders", name), self.of_scene[name]
            self._write(owner, shape, self._data(owner, shape).copy())
        if self._is_stale:
            self._rebuild()

    def _write(self, owner: ObjectId, shape: Collider, data: Array) -> None:
        """Write new values in place, unless they change which sets it is in, or where."""
        store = self._store
        row = store.row_of.get(owner)
        if row is None or _structure(store.shapes[row], store.rows[row]) != _structure(
            shape, data[0]
        ):
            self._is_stale = True
        elif not self._is_stale:
            store.write(owner, shape, data)

    def _rebuild(self) -> None:
        described = {("colliders", name): shape for name, shape in self.of_scene.items()}
        parts = [self._data(owner, shape) for owner, shape in described.items()]
        shapes = dict[ColliderId, Collider](described.items())
        self._counts, self._solids = self._published_counts(), set[int]()
        for owner, (shape, state) in self._published.items():
            parts.append(self._placed(owner, shape, state))
            rows = range(len(shapes), len(shapes) + self._counts[owner])
            self._solids.update(rows if state.solids else ())
            shapes |= {owner: shape} | {(*owner, k): shape for k in range(1, len(rows))}
        self._common, self._targeted = list[int](), defaultdict[str, list[int]](list)
        for row, shape in enumerate(shapes.values()):
            if shape.enabled and shape.targets is None:
                self._common.append(row)
            for name in dict.fromkeys(shape.targets or ()) if shape.enabled else ():
                self._targeted[name].append(row)
        self._described = {key: self._described[key] for key in (*described, *self._published)}
        self._store = ColliderStore(shapes, joined_records(parts, protocol.COLLIDER_DATA))
        self._sets = {}
        self._edited, self._is_stale, self._revision = set(), False, self._revision + 1

    def _placed(self, owner: ObjectId, shape: Collider, state: RigidState) -> Array:
        described = self._data(owner, shape)
        rows = joined_records([described] * (np.size(state.position) // 3), described.dtype)
        rows["origin"], rows["velocity"], rows["spin"] = state.position, state.velocity, state.spin
        rows["axes"] = described["axes"] @ state.rotation.swapaxes(-1, -2)
        rows["inverse_mass"], rows["inverse_inertia"] = state.inverse_mass, state.inverse_inertia
        rows["turned"], rows["is_pushable"], rows["is_container"] = True, True, False
        rows["solid"], rows["support"] = state.solids or 0, state.support
        rows["spins"] = abs(rows["spin"]).max(axis=1) > _SLOWEST_SPIN
        if not all(map(shape.is_round_about, np.eye(3))) and rows["spins"].any():
            rows["turning"] = rows["spins"] * spinning.impact_while_turning.address
        fit_skin(rows)
        return rows

    def _data(self, owner: ObjectId, shape: Collider) -> Array:
        if owner not in self._described or self._described[owner][0] is not shape:
            self._described[owner] = shape, _describe(shape)
        return self._described[owner][1]

    def _selection(
        self,
        targeted: tuple[int, ...],
        only: Filter,
        kill_height: float | None,
        pull: Vec,
        on_hit: str,
    ) -> Selection:
        store, ids = self._store, sorted([*self._common, *targeted])
        if kill_height is not None:
            ids.append(self._kill_plane(kill_height))
        if only in (Filter.HARMLESS, Filter.DEADLY):
            wanted = only is Filter.DEADLY
            ids = [i for i in ids if ("kill" in (on_hit, store.shapes[i].on_hit)) == wanted]
        if only is not Filter.ALL:
            ids = [i for i in ids if (i in self._solids) == (only is Filter.SOLIDS)]
        is_bounded = np.array([store.shapes[i].is_bounded for i in ids], bool)
        is_small = broad_phase.suit_grid(store.rows[ids], is_bounded)
        gridded, others = (np.array(ids, int)[chosen].tolist() for chosen in (is_small, ~is_small))
        # Containers come last: when a particle is crushed, they decide where it ends.
        others.sort(key=lambda i: store.shapes[i].is_container)
        floors = tuple(_floor(store.shapes[i], store.rows[i], pull) for i in others)
        all_bounce = only is Filter.ALL_AS_SOLID
        return Selection((*gridded, *others), len(gridded), floors, all_bounce, _RESPONSES[on_hit])

    def _kill_plane(self, height: float) -> int:
        """The id of a plane that stands for an emitter's `kill_below`."""
        store, owner = self._store, ("kill_below", repr(height))
        if owner not in store.row_of:
            plane = Plane(position=(0, height, 0), on_hit="kill")
            data = _describe(plane)
            data["response"] = protocol.VANISH
            store.append(owner, plane, data)
        return store.row_of[owner]


def _describe(shape: Collider) -> Array:
    """Its row of `COLLIDER_DATA`, (1,)."""
    rows, turn = np.zeros(1, protocol.COLLIDER_DATA), shape.phase @ shape.turn()
    data = rows[0]
    flag, impact = (cast(Callback[..., Any], kernel).address for kernel in shape.kernels[:2])
    common = {
        "flag": flag,
        "impact": impact,
        "origin": shape.position,
        "axes": turn.T,
        "turned": not np.array_equal(turn, np.eye(3)),
        "surface_velocity": shape.surface_velocity,
        "restitution": shape.restitution,
        "friction": shape.friction,
        "response": _RESPONSES[shape.on_hit],
    }
    for name, value in (common | shape.fields()).items():
        data[name] = value
    _set_spin(data, shape, np.radians(shape.spin))
    data["is_container"] &= _is_plain(shape, data)
    fit_skin(rows)
    return rows


def _set_spin(data: Any, shape: Collider, spin: Array | Vec) -> None:
    """In rad/s."""
    data["spin"], data["spins"] = spin, any(spin)
    if any(spin) and not shape.is_round_about(data["axes"] @ unit(Vec.of(spin))):
        data["turning"], data["turned"] = spinning.impact_while_turning.address, True


def _is_plain(shape: Collider, data: Any) -> bool:
    """Whether the fast paths may handle it."""
    is_still = not (shape.motion or data["spins"] or any(shape.surface_velocity))
    return is_still and shape.on_hit == "bounce" and not data["is_pushable"]


def _structure(shape: Collider, data: Any) -> tuple[object, ...]:
    """All that decides which sets a collider is in, where, and which of its faces are floors."""
    axes = data["axes"].tobytes() if _is_plain(shape, data) else None
    kind = type(shape), shape.is_container, shape.on_hit, shape.motion is None, any(shape.spin)
    return shape.enabled, shape.targets, kind, data["half"].tobytes(), axes


def _floor(shape: Collider, data: Any, pull: Vec) -> Floor | None:
    local = data["axes"] @ pull
    floor = shape.floor(local) if _is_plain(shape, data) else None
    return floor if floor and floor.facing * local[floor.axis] < 0 else None
