"""A soft body in a state file. Its attachments take hold again where their nodes are."""

from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.geometry.mesh import pair_keys
from sandbox.simulation.stored import Quantities, Storage, fitting
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.systems.bodies.state import HostNodes


def _quantities(actor: SoftBody) -> dict[str, Any]:
    state, springs = actor.state, actor.model.structure.springs.ends
    if state.failure:  # It gets another chance.
        return {}
    saved = {"position": state.position.T, "velocity": state.velocity.T, "age": state.age}
    if len(state.torn):
        saved["torn"] = springs[np.isin(pair_keys(springs), state.torn)]
    if state.burn is not None:
        saved["heat"], saved["burnt"] = state.burn
    if state.rest_length is not None:
        saved["rest_length"] = state.rest_length
    if any(state.time_offsets):
        saved["motion_lead"] = state.time_offsets
    return saved


def _take(actor: SoftBody, saved: Quantities) -> None:
    state, count = actor.state, actor.state.position.shape[1]
    position, velocity = (fitting(saved, k, count, 3).T.copy() for k in ("position", "velocity"))
    nodes, age = HostNodes(position, velocity, position), float(saved.get("age", 0))
    state = replace(state, nodes=nodes, age=age, time=actor.shared.clock.time)
    if "torn" in saved:
        state = replace(state, torn=np.unique(pair_keys(saved["torn"].astype(np.int64))))
    if "burnt" in saved and actor.settings.flammable:
        burn = np.array([fitting(saved, key, count) for key in ("heat", "burnt")], np.float32)
        state = replace(state, burn=burn)
    if "rest_length" in saved:
        springs = len(actor.model.structure.springs.ends)
        state = replace(state, rest_length=fitting(saved, "rest_length", springs))
    if "motion_lead" in saved:
        leads = fitting(saved, "motion_lead", len([*actor.settings.motions()]))
        state = replace(state, time_offsets=tuple(leads.tolist()))
    actor.restore(state)


NODE_STORAGE = Storage(_quantities, _take)
