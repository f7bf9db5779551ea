"""Flammable bodies, which fall apart where they have burnt out. One that holds a gas pops."""

import math
from dataclasses import replace

import numpy as np

from sandbox.geometry.mesh import pair_keys
from sandbox.maths import rotations
from sandbox.simulation.burning import Parts, burn_on, report_catching
from sandbox.simulation.clock import Tick
from sandbox.systems.bodies.soft_body import SoftBody

_NEIGHBOURS = 1.45  # Spacings, which takes in a cloth's diagonals.
SPENT = 0.85  # The burnt share at which it parts. By then the picture shows nothing of it.
_CUT_EVERY = 0.1  # s. A cut makes the solver's tables anew.
_RIPS, _RIP_END = 5, -0.8  # How many, and the cosine of the angle that they run from their start.
_FLINGING = (
    0.2  # The share of the gas's pressure times its volume that goes into the skin's motion.
)


def burn(actor: SoftBody, tick: Tick) -> None:
    state, material = actor.state, actor.settings.flammable
    if material is None:
        actor.state = state if state.burn is None else replace(state, burn=None)
        return
    count, spacing = state.position.shape[1], actor.model.structure.spacing
    reach = _NEIGHBOURS * spacing or material.reach
    parts = Parts(actor.name, state.position, np.arange(count), (spacing or reach) ** 2, reach)
    before = np.zeros((2, count), np.float32) if state.burn is None else state.burn
    after = burn_on(before, parts, material, actor.shared, tick)
    report_catching(before, after, parts, actor.shared, tick)
    actor.state = replace(state, burn=after)
    if actor.solver_data.structure.pressure and after[1].any():
        _pop(actor, int(after[1].argmax()))
    if (
        tick.number % math.ceil(_CUT_EVERY / tick.length) == 0
        and (is_spent := after[1] >= SPENT).any()
    ):
        ends = actor.solver_data.structure.springs.ends
        actor.cut(pair_keys(ends[is_spent[ends].all(axis=1)]))


def _pop(actor: SoftBody, node: int) -> None:
    """The skin opens like a flower from a node, and the gas flings it outward."""
    state, structure = actor.state, actor.solver_data.structure
    arms, ends = state.position - state.position.mean(axis=1, keepdims=True), structure.springs.ends
    radii = np.linalg.norm(arms, axis=0) + 1e-30
    work = structure.pressure * 4 / 3 * math.pi * radii.mean() ** 3
    speed = math.sqrt(2 * _FLINGING * work / structure.mass.sum()) * (actor.inverse_mass > 0)
    actor.state = state.moved(state.position, state.velocity + arms * (speed / radii))
    x, y, z = rotations.from_up(tuple(arms[:, node])).T @ arms
    petals = np.floor((np.arctan2(z, x) / math.tau + 0.5) * _RIPS)[ends]
    is_ripped = (petals[:, 0] != petals[:, 1]) & (y > _RIP_END * radii)[ends].all(axis=1)
    actor.cut(pair_keys(ends[is_ripped | (ends == node).any(axis=1)]))
