"""Taking things out of a scene: what the eraser touches, and the oldest past a budget."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from sandbox import limits
from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.maths import quaternions
from sandbox.maths.segments import distances_to
from sandbox.playground.copies import copies_in, copy_of
from sandbox.scene.document import SECTIONS, Scene
from sandbox.scene.edits import Remove, with_values
from sandbox.scene.material import PLACEABLE
from sandbox.schema import paths
from sandbox.simulation.clock import ObjectId
from sandbox.systems.rigid.actor import RigidBody
from sandbox.systems.rigid.body import Rigid
from sandbox.systems.rigid.queries import bodies_near
from sandbox.systems.rigid.system import RigidSystem
from sandbox.world import World, instant_of, runtime_of
from sandbox.world.actions import Erase


def erased(world: World, erase: Erase) -> Scene:
    """Without the bodies and the built things that it touches. The scene's own set stays."""
    scene, gone = world.scene, list[ObjectId]()
    rigid = runtime_of(world).system(RigidSystem).actors.values()
    for actor in bodies_near(rigid, erase.start, erase.end, erase.radius):
        is_hit, is_there = _pieces_touched(actor, erase), np.zeros(len(actor.solids), bool)
        is_there[actor.present] = True  # It has not burnt away.
        if not (is_hit & is_there).any():
            continue
        if (is_there & ~is_hit).any() and is_loose(scene, actor.name):
            scene = _without_pieces(scene, actor.name, is_hit)
        else:
            gone.append(("bodies", actor.name))
    for name, body in scene.bodies.items():
        if body.enabled and not isinstance(body, Rigid):
            distances = distances_to(erase.start, erase.end, world.bodies[name].position)
            if (distances < erase.radius).any():
                gone.append(("bodies", name))
    copies, now = copies_in(scene), instant_of(world).scene  # Tracks may have moved things.
    for section, name in (each for objects in copies.values() for each in objects):
        if section != "bodies" and _is_touched(getattr(now, section)[name], erase, world.time):
            gone.append((section, name))
    wholes = (copies.get(copy, ()) for _, name in gone if (copy := copy_of(name)))
    return without(scene, [*gone, *(each for whole in wholes for each in whole)])


def cleared(scene: Scene) -> Scene:
    """Without all that materials have added."""
    objects = ((section, name) for section in PLACEABLE for name in getattr(scene, section))
    return without(scene, [each for each in objects if copy_of(each[1])])


def within_budget(scene: Scene, material: str, most: int) -> Scene:
    """Without the oldest copies of a material that are past its `most`. The newest stays."""
    copies = [objects for copy, objects in copies_in(scene).items() if copy.material == material]
    costs = [_cost_of(scene, objects) for objects in copies]
    excess, past = sum(costs) - most, list[ObjectId]()
    for objects, cost in zip(copies[:-1], costs, strict=False):
        if excess > 0:
            past += objects
            excess -= cost
    return without(scene, past)


def without(scene: Scene, objects: Iterable[ObjectId]) -> Scene:
    """Later sections go first, as an emitter may need a collider."""
    for section, name in sorted(objects, key=lambda each: -SECTIONS.index(each[0])):
        if name in getattr(scene, section):  # A joint goes with its body.
            scene = Remove(paths.text((section, name))).applied_to(scene)
    return scene


def _cost_of(scene: Scene, copy: list[ObjectId]) -> int:
    """The pieces of its largest rigid body, or 1."""
    bodies = (scene.bodies[name] for section, name in copy if section == "bodies")
    return max((body.node_count for body in bodies if isinstance(body, Rigid)), default=1)


def is_loose(scene: Scene, name: str) -> bool:
    """Whether nothing refers to a body's pieces by their numbers."""
    held = (each.body for b in scene.bodies.values() for each in getattr(b, "attachments", ()))
    joined = (each for joint in scene.joints.values() for each in joint.bodies)
    measured = (each.of for each in scene.measures.values() if each.index is not None)
    return name not in {*held, *joined, *measured}


def _without_pieces(scene: Scene, name: str, is_gone: Array) -> Scene:
    body = scene.bodies[name]
    assert isinstance(body, Rigid)
    lists = {"positions": body.positions, "rotations": body.rotations}
    if len(body.palette) > 1:  # So that the others keep their colours.
        lists["palette"] = np.resize(body.palette, len(is_gone)).tolist()
    kept = [
        (paths.text(("bodies", name, key)), np.array(values)[~is_gone].tolist())
        for key, values in lists.items()
        if values
    ]
    return with_values(scene, kept)


def _pieces_touched(actor: RigidBody, erase: Erase) -> Array:
    """(k,), bool: it passes through their middles, or ends at them."""
    solids, form = actor.solids, actor.settings.shape.form
    offsets = np.subtract(erase.end, solids["position"])
    ends = quaternions.rotated(quaternions.inverse(solids["orientation"]), offsets)
    at_end = _distances_from(_box_around(form.core.vertices), ends) - form.radius
    on_the_way = distances_to(erase.start, erase.end, solids["position"]) - form.thickness
    is_touched: Array = np.minimum(at_end, on_the_way) < erase.radius
    return is_touched


def _is_touched(obj: object, erase: Erase, time: float) -> bool:
    """A solid is touched where the eraser ends, and anything else at its own place."""
    if isinstance(obj, Collider) and obj.is_bounded:
        box, offset = _box_of(obj), np.subtract(erase.end, obj.centre(time))
        if np.linalg.norm(offset) > erase.radius + np.linalg.norm(box):
            return False
        return bool(_distances_from(box, offset @ obj.spun(time) @ obj.turn()) < erase.radius)
    places = (getattr(each, "position", None) for each in (obj, getattr(obj, "region", None)))
    return any(
        distances_to(erase.start, erase.end, np.array(place)) < erase.radius
        for place in places
        if place
    )


@lru_cache(maxsize=limits.OBJECTS)
def _box_of(collider: Collider) -> Array:
    """In its own frame. Making its mesh in each frame would be slow."""
    return _box_around(collider.mesh().vertices)


def _box_around(points: Array) -> Array:
    """(2, 3): the lowest and the highest corner."""
    return np.array([points.min(axis=0), points.max(axis=0)])


def _distances_from(box: Array, points: Array) -> Array:
    distances: Array = np.linalg.norm(points - points.clip(*box), axis=-1)
    return distances
