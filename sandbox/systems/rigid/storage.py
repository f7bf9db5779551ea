"""Rigid pieces and joints in a state file. Pieces come back awake, and find their contacts anew."""

from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths import quaternions
from sandbox.simulation.stored import Quantities, Storage, fitting, unit_quaternions
from sandbox.systems.rigid.actor import RigidBody
from sandbox.systems.rigid.assembly import Assembly
from sandbox.systems.rigid.body import BURNING_POINTS
from sandbox.systems.rigid.joints.actor import JointActor


def _orientations(body: RigidBody, solids: Array) -> Array:
    """Of the shape as it is declared, and not of its principal axes."""
    to_own = quaternions.inverse(body.settings.shape.form.turn)
    return quaternions.product(solids["orientation"], to_own)


def _posed(body: RigidBody, solids: Array, position: Array, orientation: Array) -> Array:
    solids, turn = solids.copy(), body.settings.shape.form.turn
    solids["position"] = position
    solids["orientation"] = quaternions.product(unit_quaternions(orientation), turn)
    return body.with_mass(solids)


def _of_pieces(body: RigidBody) -> dict[str, Any]:
    solids, burn, gone = body.solids, body.state.burn, body.state.gone
    saved = {
        "position": solids["position"],
        "orientation": _orientations(body, solids),
        "velocity": solids["velocity"],
        "spin": np.degrees(solids["spin"]),
        "age": body.state.age,
    }
    if burn is not None:
        saved["surface_heat"], saved["surface_burnt"] = burn.reshape(2, len(solids), -1)
    return saved if gone is None else saved | {"gone": gone}


def _take_pieces(body: RigidBody, saved: Quantities) -> None:
    count = len(body.solids)
    position, velocity, spin = (
        fitting(saved, k, count, 3) for k in ("position", "velocity", "spin")
    )
    solids = _posed(body, body.solids, position, fitting(saved, "orientation", count, 4))
    solids["velocity"], solids["spin"] = velocity, np.radians(spin)
    state = body.state._replace(solids=solids, previous=solids, age=float(saved.get("age", 0)))
    if "surface_burnt" in saved and body.settings.flammable:
        shape = count, max(saved["surface_burnt"].shape[1], 1)
        burn = np.array([fitting(saved, key, *shape) for key in ("surface_heat", "surface_burnt")])
        points = np.arange(BURNING_POINTS) % shape[1]  # A file may have any number of them.
        state = state._replace(burn=burn[..., points].reshape(2, -1).astype(np.float32, order="C"))
    if "gone" in saved:
        state = state._replace(gone=fitting(saved, "gone", count) > 0)
    body.restore(state)


def _bodies_of(joint: JointActor) -> list[RigidBody]:
    return [Assembly.of(joint.shared).bodies[name] for name, _ in joint.settings.ends]


def _of_joints(joint: JointActor) -> dict[str, Any]:
    state, poses = joint.save()
    if poses is None:  # It has yet to take hold.
        return {}
    saved = {"broken": state["is_broken"], "coordinate": state["coordinate"]}
    if poses:
        saved["joined_position"] = np.array([each["position"] for each in poses])
        saved["joined_orientation"] = np.array([*map(_orientations, _bodies_of(joint), poses)])
    return saved


def _take_joints(joint: JointActor, saved: Quantities) -> None:
    state, bodies = joint.state.copy(), _bodies_of(joint)
    count, poses = len(state), tuple[Array, ...]()
    state["is_broken"] = fitting(saved, "broken", count)
    state["coordinate"] = fitting(saved, "coordinate", count)
    if "joined_position" in saved:
        positions = fitting(saved, "joined_position", len(bodies), count, 3)
        orientations = fitting(saved, "joined_orientation", len(bodies), count, 4)
        blanks = (body.solids[:count] for body in bodies)
        poses = tuple(map(_posed, bodies, blanks, positions, orientations))
    joint.restore((state, poses))


PIECE_STORAGE, JOINT_STORAGE = Storage(_of_pieces, _take_pieces), Storage(_of_joints, _take_joints)
