"""The scene itself."""

import dataclasses
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.scene import relations
from sandbox.scene.footprint import Footprint
from sandbox.scene.saved_state import SavedState
from sandbox.scene.tables import FORMAT, SECTIONS, SceneTables
from sandbox.schema import tree
from sandbox.schema.assets import Asset
from sandbox.schema.declarations import Table, declare
from sandbox.schema.validation_errors import raise_errors

__all__ = [
    "FORMAT",
    "ROOT",
    "SECTIONS",
    "Origin",
    "Scene",
    "first_time",
    "origin_of",
    "stored_footprint",
    "with_footprint",
    "with_origin",
    "with_state",
]


class Origin(NamedTuple):
    """The text that a scene came from, so that saving can keep its comments and order."""

    text: str
    folder: Path | None


@declare
class Scene(SceneTables):
    """Everything that decides a run. Scenes are equal if their values are."""

    _origin: Any = dataclasses.field(default=None, init=False, compare=False, repr=False)
    _footprint: Any = dataclasses.field(default=None, init=False, compare=False, repr=False)

    def _built_by_hand(self) -> None:
        raise_errors(relations.count_errors(tree.opened(self)))
        with_footprint(self, relations.check(self))


ROOT = Table(Scene)


def first_time(scene: Scene) -> float:
    """The simulated time at which its worlds begin, s. A saved state's clock goes on."""
    return scene.state.content.time if scene.state else 0.0


def with_state(scene: Scene, state: Asset[SavedState] | None) -> Scene:
    """The scene that starts from there. It is the same object if it does already."""
    if scene.state == state:
        return scene
    other = with_origin(tree.altered(scene, state=state), origin_of(scene))
    return with_footprint(other, stored_footprint(scene))


def origin_of(scene: Scene) -> Origin:
    return scene._origin or Origin("", None)


def with_origin(scene: Scene, origin: Origin) -> Scene:
    """Note where a newly built scene came from."""
    object.__setattr__(scene, "_origin", origin)
    return scene


def stored_footprint(scene: Scene) -> Footprint:
    """The size estimate that the scene was validated with."""
    footprint: Footprint = scene._footprint
    return footprint


def with_footprint(scene: Scene, footprint: Footprint) -> Scene:
    """Store a newly built scene's size estimate, for the next edit to start from."""
    object.__setattr__(scene, "_footprint", footprint)
    return scene
