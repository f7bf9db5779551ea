"""All rigid bodies, joints and colliders, laid out for kernels. An edit makes it anew."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

import numpy as np

from sandbox.compute.arrays import Array, joined_records
from sandbox.compute.jit import locate
from sandbox.geometry import convex
from sandbox.geometry.graphs import component_labels
from sandbox.maths import quaternions
from sandbox.schema.declarations import params
from sandbox.simulation.collider_set import ColliderSet
from sandbox.simulation.solids import SOLID
from sandbox.simulation.system import Actor
from sandbox.systems.rigid import obstacles
from sandbox.systems.rigid.actor import RigidBody
from sandbox.systems.rigid.body import Finish, Rigid
from sandbox.systems.rigid.burning import batches_of
from sandbox.systems.rigid.collision.manifold import collide_convex
from sandbox.systems.rigid.collision.pairs import key_of
from sandbox.systems.rigid.joints.actor import JointActor
from sandbox.systems.rigid.joints.ordering import lay_out
from sandbox.systems.rigid.joints.rows import FIXED, JOINT, ROW
from sandbox.systems.rigid.records import BODY, PIECE, BodyData
from sandbox.systems.rigid.shapes import RigidMesh

# Substeps a second. As multiples of 240, they are the same at every usual step rate.
_LEAST_RATE, _MOST_RATE, _PIECES_A_SECOND = 480, 1920, 2.5e5
_PHYSICS = "_physics"  # Cached on an object: the values that bear on how pieces move.
_INERT = {*params(Finish), "visible", "thickness", "children", "sounds", "on_hit", "flammable"}
_NAMES = {"targets", "touches", "bodies"}  # A rename changes these, and what they mean is compared.


class Layout:
    """After the `free` pieces come a mount for each body, and then the colliders."""

    def __init__(
        self,
        bodies: Mapping[str, RigidBody],
        joints: Mapping[str, JointActor],
        colliders: ColliderSet,
    ) -> None:
        self.bodies = {name: each for name, each in bodies.items() if each.is_running}
        self.joints = [each for each in joints.values() if each.runs_with(self.bodies)]
        self.colliders, self.revision, self.free = colliders, colliders.revision, 0
        for actor in self.bodies.values():
            actor.rows = range(self.free, self.free + actor.settings.node_count)
            self.free = actor.rows.stop
        self.first_collider = self.free + len(self.bodies)
        usual = min(max(_PIECES_A_SECOND / max(self.free, 1) // 240 * 240, _LEAST_RATE), _MOST_RATE)
        self.asked_rate = max(
            (actor.settings.substep_rate or 0 for actor in self.bodies.values()), default=0
        )
        self.substep_rate = self.asked_rate or usual
        self._lay_out_bodies()
        self._lay_out_joints()
        # The rows of pieces that have burnt away. They touch nothing, and feel no force.
        spent = ((a.rows.start, a.state.gone) for a in self.bodies.values())
        gone = (first + np.flatnonzero(each) for first, each in spent if each is not None)
        self.gone = np.concatenate([np.zeros(0, np.int64), *gone])
        self.flammable = batches_of(self.bodies.values())
        actors: list[Actor[Any]] = [*self.bodies.values(), *self.joints]
        settings = (actor.settings for actor in actors)
        # Sleepers wake when this changes.
        self.physics = *map(_physics, (*settings, *colliders.shapes)), self.meets.tobytes()
        self.physics += (self.gone.tobytes(),)

    def welds(self, is_broken: Array) -> Array | None:
        """A label for each row, which those share that fixed joints make one solid of."""
        holding = self.joint_records[(self.joint_records["kind"] == FIXED) & ~is_broken]
        holding = holding[np.isin(key_of(holding["a"], holding["b"]), self.joined_keys)]
        if len(holding) < 2:
            return None
        return component_labels(len(self.body_of), np.column_stack([holding["a"], holding["b"]]))

    def _lay_out_bodies(self) -> None:
        count, shapes, rows = len(self.bodies), self.colliders.shapes, self.colliders.at_rest
        self.records = np.zeros(count + 1 + len(shapes), BODY)  # One stands for all the mounts.
        self.records["is_bounded"] = True
        for record, actor in zip(self.records, self.bodies.values(), strict=False):
            _describe(record, actor.settings)
        for record, shape, row in zip(self.records[count + 1 :], shapes, rows, strict=True):
            obstacles.describe(record, shape, row)
        self.meets = np.zeros((count, len(self.records)), np.uint8)
        for row, (name, actor) in zip(self.meets, self.bodies.items(), strict=True):
            is_choosy = actor.settings.touches is not None
            row[:count] = [k == name or actor.meets(k) for k in self.bodies] if is_choosy else True
            row[count + 1 :] = [shape.acts_on(name) for shape in shapes]
        self.meets[:, :count] &= self.meets[:, :count].T
        counts = [*(len(actor.rows) for actor in self.bodies.values()), count, *[1] * len(shapes)]
        self.body_of = np.arange(len(counts)).repeat(counts)
        masses = (actor.settings.mass for actor in self.bodies.values())
        self.masses = tuple(zip_longest(counts, masses, fillvalue=0))  # Each count, and kg.
        self.held_solids, self.held_pieces = (
            np.zeros(count + len(shapes), dtype) for dtype in (SOLID, PIECE)
        )
        self.held_solids["orientation"] = quaternions.IDENTITY
        obstacles.place(self.held_solids[count:], self.held_pieces[count:], rows)
        self.has_moving_colliders = any(shape.motion or any(shape.spin) for shape in shapes)

    def _lay_out_joints(self) -> None:
        mounts = {name: self.free + number for number, name in enumerate(self.bodies)}
        parts, apart = list[Array](), [np.zeros(0, np.int64)]
        for actor in self.joints:
            records, (first, *second) = actor.records(self.bodies), actor.settings.bodies
            records["a"] += self.bodies[first].rows.start
            records["b"] += self.bodies[second[0]].rows.start if second else mounts[first]
            parts.append(records)
            apart.append(key_of(records["a"], records["b"]) * (not actor.settings.collide))
        self.joint_records = joined_records(parts, JOINT)
        self.is_jointed = np.zeros(len(self.body_of), bool)
        self.is_jointed[self.joint_records["a"]] = self.is_jointed[self.joint_records["b"]] = True
        self.joined_keys = np.concatenate(apart)  # Of the pair that each keeps from touching, or 0.
        self.rows, self.blocks = np.zeros(0, ROW), np.zeros(1, np.int64)
        if parts:
            self.rows, self.blocks = lay_out(self.joint_records, self.free)


def _describe(record: BodyData, body: Rigid) -> None:
    form = body.shape.form
    record["kind"], record["radius"] = form.kind, form.radius
    record["half"] = abs(form.core.vertices).max(axis=0)
    if isinstance(body.shape, RigidMesh):
        hull = body.shape.file.content.hull
        record["tables"], record["scale"] = (
            (locate(hull.vertices), locate(hull.faces)),
            body.shape.scale,
        )
    core = float(np.linalg.norm(form.core.vertices, axis=1).max())
    record["collide"], record["inertia"] = collide_convex.address, body.mass * form.gyration
    record["reach"], record["sweep"], record["thickness"] = core + form.radius, core, form.thickness
    record["friction"], record["restitution"] = body.friction, body.restitution
    rolls_on = record["half"][0] if form.kind == convex.CYLINDER else form.thickness
    record["rolling"], record["can_sleep"] = body.rolling_friction * rolls_on, body.sleep


def _physics(settings: object) -> tuple[object, ...]:
    cache = vars(settings)
    if _PHYSICS not in cache:
        keys = (key for key in params(type(settings)) if key not in _INERT | _NAMES)
        cache[_PHYSICS] = type(settings), *(getattr(settings, key) for key in keys)
    physics: tuple[object, ...] = cache[_PHYSICS]
    return physics
