"""A real-time 3D particle sandbox. The names in `__all__` are the whole public interface."""

from sandbox import formfinding
from sandbox.core.declarations import param
from sandbox.core.errors import SandboxError, SceneError
from sandbox.forces.custom import force
from sandbox.scene.document import Scene
from sandbox.scene.loading import bundled, load, loads
from sandbox.scene.saving import save
from sandbox.world import World

__all__ = [
    "SandboxError",
    "Scene",
    "SceneError",
    "World",
    "bundled",
    "force",
    "formfinding",
    "load",
    "loads",
    "param",
    "play",
    "save",
]


def play(scene: Scene) -> None:
    """Open a scene in the window, and return when that is closed."""
    if not isinstance(scene, Scene):
        raise SandboxError(f"expected a scene, such as load('fountain'), got {scene!r}")
    from sandbox.app.launch import launched
    from sandbox.editor.document import Document

    with launched(Document(scene, "untitled")) as loop:
        loop.run()
