"""Validating an edited scene, at a cost that goes with the edit and not with the scene.

The checks here only say yes or no. After a no, the full validation finds the words.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from sandbox.errors import SceneError
from sandbox.scene import relations, validation
from sandbox.scene.document import (
    ROOT,
    SECTIONS,
    Scene,
    origin_of,
    stored_footprint,
    with_footprint,
    with_origin,
)
from sandbox.scene.footprint import Footprint, child_names, updated_footprint
from sandbox.scene.measures.rules import measure_errors
from sandbox.scene.play import Play
from sandbox.scene.tracks.binding import track_errors
from sandbox.schema import assets, paths, tree
from sandbox.schema.draft import Draft
from sandbox.schema.forms import Param, Table
from sandbox.schema.objects import MOVING
from sandbox.schema.paths import Keys
from sandbox.schema.values import ValueType
from sandbox.simulation.clock import ObjectId

_CURRENT_FOLDER = Path()


def commit(draft: Draft) -> Scene:
    """The scene that a draft stands for. Raises `SceneError`.

    A control whose value the edit took away goes with it. Whoever removes or renames an object
    must already have put right the references to it.
    """
    before: Scene = draft.original
    origin = origin_of(before)
    with suppress(ValueError, SceneError):
        with assets.relative_to(origin.folder or _CURRENT_FOLDER, _CURRENT_FOLDER):
            scene = with_origin(draft.commit(), origin)
        if checked := _checked(before, scene, dict(draft.changes())):
            return checked
    # This raises, unless a file that could not be read a moment ago now can.
    scene = validation.build(draft, origin, _CURRENT_FOLDER, exempt=before.play.controls)
    return _without_dangling_controls(scene)


def _checked(before: Scene, scene: Scene, changes: dict[Keys, Param | None]) -> Scene | None:
    """The new scene with its size estimate, if it passes the checks between its objects."""
    structural = [keys for keys, about in changes.items() if not _is_plain(about)]
    if any(len(keys) == 1 and keys[0] in SECTIONS for keys in structural):  # A whole section.
        if any(relations.count_errors(tree.opened(scene))):
            return None
        footprint = relations.check(scene, before.play.controls)
    else:
        if structural and not (
            all(_references_resolve(scene, keys) for keys in structural)
            and all(_fits_in(before, scene, *key) for key in _objects_at(structural))
        ):
            return None
        objects = _objects_at(changes)
        if any(section in ("bodies", "joints") for section, _ in objects) and any(
            relations.link_errors(scene)
        ):
            return None
        is_file = any(keys[0] == "effects" and keys[-1] == "file" for keys in changes)
        if (structural or is_file) and any(relations.effect_errors(scene)):
            return None
        if scene.tracks and any(track_errors(scene)):
            return None
        if (scene.measures or scene.plots) and any(measure_errors(scene)):
            return None
        footprint = updated_footprint(stored_footprint(before), before, scene, objects)
        if not _is_within_limits(before, scene, footprint, objects):
            return None
    with_footprint(scene, footprint)
    if not any(_may_break_controls(scene, keys) for keys in structural):
        return scene
    if any(relations.control_errors(scene, before.play.controls)):
        return None
    return _without_dangling_controls(scene)


def _is_plain(about: Param | None) -> bool:
    """Whether a key's value holds neither tables nor names."""
    return about is not None and isinstance(about.form, ValueType) and not about.refers_to


def _objects_at(changed: Iterable[Keys]) -> set[ObjectId]:
    return {(str(keys[0]), str(keys[1])) for keys in changed if keys[0] in SECTIONS}


def _references_resolve(scene: Scene, keys: Keys) -> bool:
    node = tree.descend(tree.root(scene), keys)
    is_removed = node.keys != keys
    return is_removed or all(
        any(name in getattr(scene, section) for section in sections)
        for _, name, sections in relations.references(node)
    )


def _fits_in(before: Scene, scene: Scene, section: str, name: str) -> bool:
    """Whether a changed object has a name that it may have, and closes no loop of children."""
    objects = getattr(scene, section)
    if name in objects and name not in getattr(before, section):
        is_shared = sum(name in getattr(scene, each) for each in MOVING) > 1
        if is_shared or not name.strip() or any(relations.count_errors({section: objects})):
            return False
    if section != "emitters":
        return True
    gained = child_names(objects.get(name)) - child_names(before.emitters.get(name))
    return name not in _with_descendants(scene, gained)


def _with_descendants(scene: Scene, emitters: set[str]) -> set[str]:
    found, unvisited = set(emitters), list(emitters)
    while unvisited:
        children = child_names(scene.emitters[unvisited.pop()]) - found
        found |= children
        unvisited += children
    return found


def _is_within_limits(
    before: Scene, scene: Scene, footprint: Footprint, changed: set[ObjectId]
) -> bool:
    if scene.simulation is not before.simulation:
        emitters = list(scene.emitters)
    else:
        emitters = [n for section, n in changed if section == "emitters" and n in scene.emitters]
    if not emitters and footprint is stored_footprint(before):
        return True
    return not any(
        chain(relations.size_errors(scene, footprint), relations.prewarm_errors(scene, emitters))
    )


def _may_break_controls(scene: Scene, keys: Keys) -> bool:
    """Whether a change is to the controls, or to a table or a list that one of them leads into."""
    return keys[0] == "play" or any(
        paths.parse(control.path)[: len(keys)] == keys for control in scene.play.controls
    )


def _without_dangling_controls(scene: Scene) -> Scene:
    kept = [each for each in scene.play.controls if relations.controlled(scene, each.path)]
    if len(kept) == len(scene.play.controls):
        return scene
    draft = Draft(scene, ROOT)
    draft["play"] = Draft(scene.play, Table(Play))
    draft["play"]["controls"] = kept
    return commit(draft)
