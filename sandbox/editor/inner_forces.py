"""The forces on a picked thing that come from no field: springs, contacts, joints and pins."""

from collections import defaultdict

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.systems.rigid.actor import RigidBody
from sandbox.systems.rigid.assembly import Assembly
from sandbox.systems.rigid.layout import Layout

_MOST_APART = 4  # More springs than this at a node, or things touching a piece, are summed.


def on_node(body: SoftBody, node: int) -> dict[str, Array]:
    """In N, (3,), by a label."""
    springs, state = body.solver_data.structure.springs, body.state
    if not (joined := (springs.ends == node).any(axis=1)).any():
        return {}
    others = springs.ends[joined].sum(axis=1) - node
    lines = state.position.T[others] - state.position[:, node]
    along = lines / (np.linalg.norm(lines, axis=1, keepdims=True) + 1e-30)
    pulls = body.tension()[joined, None] * along
    forces = _summed_if_many([f"spring to node {other}" for other in others], pulls, "springs")
    if (damping := springs.damping[joined]).any():
        parting = ((state.velocity.T[others] - state.velocity[:, node]) * along).sum(axis=1)
        forces["damping"] = damping * parting @ along
    return forces


def on_piece(body: RigidBody, piece: int) -> dict[str, Array]:
    """Likewise, as the last substep had them."""
    assembly = Assembly.of(body.shared)
    layout, memory, forces = assembly.layout, assembly.memory, dict[str, Array]()
    row = body.rows[piece]
    contacts = memory.contacts if memory.masses == layout.masses else memory.contacts[:0]
    own = contacts[((contacts["a"] == row) | (contacts["b"] == row)) & (contacts["impulse"] > 0)]
    others = [_name_of(layout, int(a + b) - row) for a, b in zip(own["a"], own["b"], strict=True)]
    per_second = np.where(own["a"] == row, 1, -1)[:, None] / memory.h
    parts = {"normal": own["normal"] * own["impulse"][:, None], "friction": own["grip"]}
    for label, impulses in parts.items():
        labels = [f"{label}: {other}" for other in others]
        forces |= _summed_if_many(labels, impulses * per_second, label)
    for joint in layout.joints:
        settings, reaction = joint.settings, joint.state["reaction"][:, 0]
        for sign, (name, first) in zip((1, -1), settings.ends, strict=False):
            number = piece - first
            if name == body.name and 0 <= number < settings.count:
                label = f"joint: {joint.name}" + f" {number}" * (settings.count > 1)
                forces[label] = sign * reaction[number] * (not joint.state["is_broken"][number])
    forces["particles"] = np.array(body.state.pieces["load"][piece, 0])
    least = 1e-4 * max(map(np.linalg.norm, forces.values()))
    return {label: force for label, force in forces.items() if np.linalg.norm(force) > least}


def _name_of(layout: Layout, row: int) -> str:
    for name, body in layout.bodies.items():
        if row in body.rows:
            return name + f" {row - body.rows.start}" * (len(body.rows) > 1)
    return str(layout.colliders.owners[row - layout.first_collider][1])


def _summed_if_many(labels: list[str], forces: Array, of_all: str) -> dict[str, Array]:
    """`forces` is (n, 3). Those that share a label are summed anyway."""
    sums = defaultdict[str, Array](lambda: np.zeros(3))
    for label, force in zip(labels, forces, strict=True):
        sums[label] += force
    return dict(sums) if len(sums) <= _MOST_APART else {of_all: forces.sum(axis=0)}
