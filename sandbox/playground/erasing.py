"""Taking things out of a scene: what the eraser touches, and the oldest past a budget."""

from collections.abc import Iterable, Iterator

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.maths.segments import distances_to
from sandbox.playground.copies import copies_in, copy_of
from sandbox.scene.document import Scene
from sandbox.scene.edits import Remove, with_values
from sandbox.scene.material import PLACEABLE
from sandbox.schema import paths
from sandbox.simulation.clock import ObjectId
from sandbox.systems.rigid.body import Rigid
from sandbox.world import World
from sandbox.world.actions import Erase


def erased(world: World, erase: Erase) -> Scene:
    """Without the bodies and the built things that it touches. The scene's own set stays."""
    scene, gone = world.scene, list[ObjectId]()
    for name, body in world.scene.bodies.items():
        reach = erase.radius + (body.shape.form.thickness if isinstance(body, Rigid) else 0)
        is_hit = distances_to(erase.start, erase.end, world.bodies[name].position) < reach
        if body.enabled and is_hit.any():
            if isinstance(body, Rigid) and not is_hit.all() and _is_loose(scene, name):
                scene = _without_pieces(scene, name, body, is_hit)
            else:
                gone.append(("bodies", name))
    copies = copies_in(scene)
    for section, name in (each for objects in copies.values() for each in objects):
        if section != "bodies" and _is_touched(getattr(scene, section)[name], erase, world.time):
            gone.append((section, name))
    wholes = (copies.get(copy, ()) for _, name in gone if (copy := copy_of(name)))
    return _without(scene, [*gone, *(each for whole in wholes for each in whole)])


def cleared(scene: Scene) -> Scene:
    """Without all that materials have added."""
    objects = ((section, name) for section in PLACEABLE for name in getattr(scene, section))
    return _without(scene, [each for each in objects if copy_of(each[1])])


def within_budget(scene: Scene, material: str, most: int) -> Scene:
    """Without the oldest copies of a material that are past its `most`. The newest stays."""
    copies = [objects for copy, objects in copies_in(scene).items() if copy.material == material]
    costs = np.array([max(_pieces_in(scene, objects), default=1) for objects in copies])
    is_past = costs[::-1].cumsum()[::-1] > most
    past = (objects for objects, is_it in zip(copies[:-1], is_past, strict=False) if is_it)
    return _without(scene, (each for objects in past for each in objects))


def _pieces_in(scene: Scene, objects: list[ObjectId]) -> Iterator[int]:
    bodies = (scene.bodies[name] for section, name in objects if section == "bodies")
    return (body.node_count for body in bodies if isinstance(body, Rigid))


def _without(scene: Scene, objects: Iterable[ObjectId]) -> Scene:
    for section, name in objects:
        if name in getattr(scene, section):  # A joint goes with its body.
            scene = Remove(paths.text((section, name))).applied_to(scene)
    return scene


def _is_loose(scene: Scene, name: str) -> bool:
    """Whether nothing refers to a body's pieces by their numbers."""
    held = (each.body for b in scene.bodies.values() for each in getattr(b, "attachments", ()))
    return name not in held and not any(name in joint.bodies for joint in scene.joints.values())


def _without_pieces(scene: Scene, name: str, body: Rigid, is_gone: Array) -> Scene:
    lists = {"positions": body.positions, "rotations": body.rotations}
    if len(body.palette) > 1:  # So that the others keep their colours.
        lists["palette"] = np.resize(body.palette, len(is_gone)).tolist()
    kept = [
        (paths.text(("bodies", name, key)), np.array(values)[~is_gone].tolist())
        for key, values in lists.items()
        if values
    ]
    return with_values(scene, kept)


def _is_touched(obj: object, erase: Erase, time: float) -> bool:
    """A solid is touched where the eraser ends, and anything else at its own place."""
    if isinstance(obj, Collider) and obj.is_bounded:
        vertices = obj.mesh().vertices
        local = np.subtract(erase.end, obj.centre(time)) @ (obj.spun(time) @ obj.turn())
        outside = local - local.clip(vertices.min(axis=0), vertices.max(axis=0))
        return bool(np.linalg.norm(outside) < erase.radius)
    place = getattr(obj, "position", None)
    return bool(place and distances_to(erase.start, erase.end, np.array(place)) < erase.radius)
