"""The window's view of a scene whose camera has tracks."""

from sandbox.scene.document import Scene
from sandbox.scene.tracks.posing import camera_at, camera_channels
from sandbox.scene.view import View
from sandbox.schema import paths


def view_of(scene: Scene, time: float) -> View:
    """The scene's own. A camera with no tracks starts to spin from where it is declared."""
    return View.of(camera_at(scene, time), time if camera_channels(scene) else 0.0)


def is_camera_alike(a: Scene, b: Scene) -> bool:
    a_tracks, b_tracks = (
        [each for each in scene.tracks.values() if paths.parse(each.path)[0] == "camera"]
        for scene in (a, b)
    )
    return a.camera == b.camera and a_tracks == b_tracks
