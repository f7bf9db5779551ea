"""A real-time 3D particle sandbox. The names in `__all__` are the whole public interface."""

from importlib import import_module
from typing import TYPE_CHECKING

from sandbox.compute.garbage import gc_paused

with gc_paused():
    from sandbox import formfinding, kinds
    from sandbox.errors import SandboxError, SceneError
    from sandbox.forces.custom import force
    from sandbox.scene.document import Scene
    from sandbox.scene.loading import bundled, load, loads
    from sandbox.schema.declarations import param
    from sandbox.simulation.devices import DeviceName
    from sandbox.world import World
    from sandbox.world.saving import save

if TYPE_CHECKING:
    from sandbox.render.embedded import Renderer
    from sandbox.render.offscreen import render_image
else:

    def __getattr__(name: str) -> object:
        """What draws is imported when it is first used, so that simulating needs no OpenGL."""
        homes = {"Renderer": "sandbox.render.embedded", "render_image": "sandbox.render.offscreen"}
        if name not in homes:
            raise AttributeError(f"module 'sandbox' has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)


__all__ = [
    "Renderer",
    "SandboxError",
    "Scene",
    "SceneError",
    "World",
    "bundled",
    "force",
    "formfinding",
    "kinds",
    "load",
    "loads",
    "param",
    "play",
    "render_image",
    "save",
]


def play(scene: Scene, device: DeviceName = "auto") -> None:
    """Open a scene in the window, and return when that is closed.

    `device` is "cpu", "gpu" or "auto", as for a `World`.
    """
    if not isinstance(scene, Scene):
        raise SandboxError(f"expected a scene, such as load('fountain'), got {scene!r}")
    from sandbox.app.launch import launched
    from sandbox.editor.document import Document

    with launched(Document(scene, "untitled"), device) as loop:
        loop.run()
