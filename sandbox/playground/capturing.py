"""Making a material of something in a scene."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.colliders.plane import Plane
from sandbox.errors import SandboxError
from sandbox.forces.gravity import Gravity
from sandbox.playground.copies import copies_in, copy_of, part_of
from sandbox.playground.erasing import without
from sandbox.playground.posing import moved
from sandbox.playground.strokes import Layout
from sandbox.scene import relations
from sandbox.scene.document import Scene
from sandbox.scene.edits import Rename, with_values
from sandbox.scene.material import PLACEABLE
from sandbox.scene.merging import free_name
from sandbox.scene.view import View
from sandbox.schema import paths, tree
from sandbox.schema.objects import MOVING
from sandbox.simulation.clock import ObjectId

_SETTINGS = ("simulation", "camera", "render", "sky", "sun", "fog", "ground")
_LISTS_OF_OTHERS = ("targets", "touches")  # What these name is not needed.
_LEAST_RATE = 200  # 1/s, for an emitter that has none of its own


def material_from(scene: Scene, selected: ObjectId) -> Scene:
    """With all that is part of it, and what that needs. An emitter is poured; others are built."""
    section, name = selected
    if section not in PLACEABLE:
        raise SandboxError(f"{section} cannot be materials: select a body, an emitter or the like")
    parts = _parts_of(scene, selected)
    is_poured = parts == {selected} and section == "emitters"
    kept = _with_needs(scene, parts)
    half_height, names = View.of(scene.camera).half_height, sorted({each for _, each in parts})
    values: list[tuple[str, Any]] = []
    if is_poured:
        path, rate = paths.text(selected), scene.emitters[name].most_births or _LEAST_RATE
        table = {"use": "pour", "emitter": name, "size": round(half_height / 15, 6)}
        values += [(f"{path}.{key}", None) for key in ("duration", "motion")]
        values += [(f"{path}.position", (0, round(half_height / 5, 6), 0))]
        values += [(f"{path}.rate", rate), (f"{path}.bursts", ()), (f"{path}.shape", "point")]
    else:
        table = {"use": "place", "objects": names, "size": round(half_height / 3, 6)}
        to_origin = Layout(-_foot_of(scene, parts), 0.0)
        for each in parts:
            values += moved(tree.descend(tree.root(scene), each), to_origin)
    bare = Scene(**{key: getattr(scene, key) for key in (*_SETTINGS, *PLACEABLE)})
    others = [(s, n) for s in PLACEABLE for n in getattr(scene, s) if (s, n) not in kept]
    alone = without(with_values(bare, [*values, ("material", table)]), others)
    return replace(_plainly_named(alone), title=part_of(name).capitalize(), category="Yours")


def _parts_of(scene: Scene, selected: ObjectId) -> set[ObjectId]:
    """All of its copy, and whatever is joined to those."""
    copy = copy_of(selected[1])
    parts = {selected, *(copies_in(scene).get(copy, ()) if copy else ())}
    links = [
        {("joints", name), *(("bodies", each) for each in joint.bodies)}
        for name, joint in scene.joints.items()
    ]
    links += (
        {
            ("bodies", name),
            *(each for each in _used_by(scene, ("bodies", name)) if each[0] != "emitters"),
        }
        for name in scene.bodies
    )
    while more := [link for link in links if link & parts and link - parts]:
        parts = parts.union(*more)
    return parts


def _with_needs(scene: Scene, parts: set[ObjectId]) -> set[ObjectId]:
    """And whatever they need, and that needs in turn."""
    kept = set(parts)
    while more := set(_needs_of(scene, kept)) - kept:
        kept |= more
    return kept


def _needs_of(scene: Scene, objects: set[ObjectId]) -> Iterator[ObjectId]:
    """Their children, the forces that single them out, the air that they feed, and a floor."""
    used = (each for obj in objects for each in _used_by(scene, obj))
    yield from (each for each in used if each[0] in ("emitters", "colliders"))
    moving = {name for section, name in objects if section in MOVING}
    for section in ("forces", "colliders"):
        for name, each in getattr(scene, section).items():
            is_aimed = not moving.isdisjoint(each.targets or ())
            if isinstance(each, Gravity | Plane):
                is_needed = is_aimed or each.targets is None
            else:
                is_needed = is_aimed and section == "forces"
            if is_needed:
                yield section, name
    for name, gas in scene.gases.items():
        if any(source.on in moving for source in gas.sources):
            yield "gases", name


def _used_by(scene: Scene, obj: ObjectId) -> list[ObjectId]:
    references = relations.references(tree.descend(tree.root(scene), obj))
    return [
        (next(each for each in sections if name in getattr(scene, each)), name)
        for node, name, sections in references
        if node.keys[-1] not in _LISTS_OF_OTHERS and obj[0] != "gases"
    ]


def _foot_of(scene: Scene, parts: set[ObjectId]) -> Any:
    """Under their middle, on the ground."""
    objects = (getattr(scene, section)[name] for section, name in parts)
    placed = (getattr(each, "region", None) or each for each in objects)
    places = [place for each in placed if (place := getattr(each, "position", None))]
    x, y, z = np.mean(places or [(0, 0, 0)], axis=0)
    return np.array([x, scene.ground.height if scene.ground else y, z])


def _plainly_named(scene: Scene) -> Scene:
    """Each has a name of its own, which does not say that it is a copy."""
    taken: set[str] = set()
    names = {name for section in PLACEABLE for name in getattr(scene, section)}
    for section in PLACEABLE:
        for name in getattr(scene, section):
            new = free_name(part_of(name).replace("#", "-"), taken, names - {name})
            scene = Rename(paths.text((section, name)), new).applied_to(scene)
            taken.add(new)
    return scene
