"""The render items of rigid bodies and their joints."""

from collections.abc import Iterator, Mapping

import numpy as np

from sandbox.appearance.items import FrameTime, Geometry, Instances, RenderItem, Rods
from sandbox.compute.arrays import Array
from sandbox.maths import colors, quaternions
from sandbox.systems.rigid.actor import RigidBody
from sandbox.systems.rigid.joints.actor import JointActor
from sandbox.systems.rigid.joints.kinds import DistanceJoint

_CHARCOAL, _CHARRING = 0.012, 2.5


def piece_items(actor: RigidBody, when: FrameTime) -> Iterator[RenderItem]:
    body, surface = actor.settings, actor.settings.shape.surface
    second = colors.linear(body.second_color) if body.second_color else None
    present = actor.present
    position, orientation = (each[present] for each in _shown_poses(actor, when))
    finish = body.mottle, body.shine, body.pbr(body.shine)
    yield Instances(surface, position, orientation, _charred(actor)[present], second, *finish)
    solids, count = actor.state.solids[present, None], len(surface.vertices)

    def arms() -> Array:
        return quaternions.rotated(solids["orientation"], surface.vertices)

    yield Geometry(
        lambda: (solids["position"] + arms()).reshape(-1, 3),
        lambda: (solids["velocity"] + np.cross(solids["spin"], arms())).reshape(-1, 3),
        lambda: (surface.triangles + count * np.arange(len(solids))[:, None, None]).reshape(-1, 3),
        color=lambda: actor.colors[present].repeat(count, axis=0),
        size=body.shape.form.thickness / 10,
        age=actor.state.age,
    )


def joint_items(
    actor: JointActor, bodies: Mapping[str, RigidBody], when: FrameTime
) -> Iterator[RenderItem]:
    joint = actor.settings
    if not (isinstance(joint, DistanceJoint) and joint.thickness):
        return
    records, first = actor.records(bodies), bodies[joint.bodies[0]].settings
    ends = records["anchors"].copy()
    if len(joint.bodies) == 1:
        ends[:, 1] += np.subtract(first.centre(when.time), first.position)
    for side, name in enumerate(joint.bodies):
        position, orientation = (
            each[records["ab"[side]]] for each in _shown_poses(bodies[name], when)
        )
        ends[:, side] = position + quaternions.rotated(orientation, ends[:, side])
    yield Rods(ends[~actor.state["is_broken"]], joint.thickness / 2, colors.linear(joint.color))


def _charred(actor: RigidBody) -> Array:
    """(n, 3). Wood is black long before it has burnt through."""
    if actor.state.burn is None:
        return actor.colors
    share = (_CHARRING * actor.burnt).clip(max=1)[:, None]
    charred: Array = actor.colors * (1 - share) + _CHARCOAL * share
    return charred


def _shown_poses(actor: RigidBody, when: FrameTime) -> tuple[Array, Array]:
    """Positions, (n, 3), and orientations, (n, 4)."""
    before, after = actor.state.previous, actor.state.solids
    position, orientation = (
        when.interpolate(before[name], after[name]) for name in ("position", "orientation")
    )
    return position, quaternions.normalized(orientation)
