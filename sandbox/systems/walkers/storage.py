"""Walkers in a state file. Their looks follow from the seed."""

from typing import Any

import numpy as np

from sandbox.simulation.stored import Quantities, Storage, fitting
from sandbox.systems.walkers.actor import WalkersActor


def _quantities(actor: WalkersActor) -> dict[str, Any]:
    state = actor.state
    return {
        "position": state.pose.position.T,
        "velocity": state.velocity.T,
        "facing": np.degrees(state.pose.facing),
        "visited": state.visited,
        "age": state.age,
    }


def _take(actor: WalkersActor, saved: Quantities) -> None:
    state, count = actor.state, actor.settings.count
    position, velocity = (fitting(saved, k, count, 3).T.copy() for k in ("position", "velocity"))
    facing, pace = np.radians(fitting(saved, "facing", count)), np.linalg.norm(velocity, axis=0)
    pose = state.pose._replace(position=position, facing=facing, pace=pace)
    visited, age = fitting(saved, "visited", count).astype(int), float(saved.get("age", 0))
    actor.restore(
        state._replace(pose=pose, previous=pose, velocity=velocity, visited=visited, age=age)
    )


WALKER_STORAGE = Storage(_quantities, _take)
