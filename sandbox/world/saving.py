"""Saving a scene, or a world as it stands."""

import os

from sandbox.files.access import as_typed
from sandbox.scene import saving
from sandbox.scene.document import Scene
from sandbox.world.standing import state_of
from sandbox.world.world import World, runtime_of


def save(scene: Scene | World, path: str | os.PathLike[str]) -> None:
    """Write a scene as TOML. If that fails, an existing file is left as it was.

    A world is saved as it stands: its scene names a state file, which is written beside it.
    """
    if isinstance(scene, World):
        saving.save_with_state(scene.scene, state_of(runtime_of(scene)), as_typed(path))
    else:
        saving.save(scene, path)
