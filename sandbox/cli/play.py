from typing import Annotated

from sandbox.cli.options import (
    DEVICE_HELP,
    OptionalSceneArgument,
    SeedOption,
    SetOption,
    device_from,
    option,
    scene_from,
)

_DEFAULT_SCENE = "fireworks"


def play(
    scene: OptionalSceneArgument = None,
    assignments: SetOption = None,
    seed: SeedOption = None,
    device: Annotated[str, option("NAME", DEVICE_HELP)] = "auto",
) -> None:
    """Open a scene in the window, or else the home screen. This is the default command."""
    at_home = scene is None and not assignments and seed is None
    scene = _DEFAULT_SCENE if scene is None else scene
    name, loaded = device_from(device), scene_from(scene, assignments, seed)
    from sandbox.app.launch import launched
    from sandbox.editor.document import Document

    with launched(Document.of(scene, loaded), name, at_home) as loop:
        loop.run()
