"""Keeping colliders from jumping when their spin is edited."""

from collections.abc import Iterable, Mapping

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.maths import rotations
from sandbox.scene.edits import Edit, Rename
from sandbox.schema import paths

Phases = Mapping[str, Array]  # `Collider.phase` by name, for those that have one.
Colliders = Mapping[str, Collider]


def after_edit(
    phases: Phases,
    edit: Edit,
    names: Iterable[str],
    before: Colliders,
    after: Colliders,
    time: float,
) -> Phases:
    """`names` are those that the edit changed."""
    if isinstance(edit, Rename):
        old = paths.parse(edit.path)
        return {edit.name if ("colliders", n) == old else n: each for n, each in phases.items()}
    kept = {name: phase for name, phase in phases.items() if name in after}
    for name in names:
        was, now = before.get(name), after[name]
        if was and was.spin != now.spin and time:
            kept[name] = _phase_for(now, was.spun(time) @ kept.get(name, was.phase), time)
    return kept


def after_tracks(phases: Phases, running: Colliders, changed: Colliders, time: float) -> Phases:
    """Those that are `running` have their phases. Tracks have `changed` the spin of some."""
    new = {name: _phase_for(now, running[name].spun(time), time) for name, now in changed.items()}
    return {**phases, **new} if new else phases


def _phase_for(collider: Collider, so_far: Array, time: float) -> Array:
    """With which it has turned `so_far`, (3, 3), by this time."""
    phase: Array = rotations.from_vector(np.radians(collider.spin) * -time) @ so_far
    return phase


def applied(phases: Phases, colliders: Colliders) -> Colliders:
    if not phases:
        return colliders
    return {
        **colliders,
        **{name: colliders[name].with_phase(each) for name, each in phases.items()},
    }
