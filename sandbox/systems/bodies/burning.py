"""Flammable bodies, which fall apart where they have burnt out."""

import math
from dataclasses import replace

import numpy as np

from sandbox.geometry.mesh import pair_keys
from sandbox.simulation.burning import Parts, burn_on
from sandbox.simulation.clock import Tick
from sandbox.systems.bodies.soft_body import SoftBody

_NEIGHBOURS = 1.45  # Spacings, which takes in a cloth's diagonals.
SPENT = 0.85  # The burnt share at which it parts. By then the picture shows nothing of it.
_CUT_EVERY = 0.1  # s. A cut makes the solver's tables anew.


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
    actor.state = replace(state, burn=after)
    if (
        tick.number % math.ceil(_CUT_EVERY / tick.length) == 0
        and (is_spent := after[1] >= SPENT).any()
    ):
        ends = actor.solver_data.structure.springs.ends
        actor.cut(pair_keys(ends[is_spent[ends].all(axis=1)]))
