"""A real-time 3D particle sandbox. The names in `__all__` are the whole public interface."""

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
    "load",
    "loads",
    "param",
    "save",
]
