from typing import Annotated

from sandbox.cli.options import (
    DEVICE_HELP,
    CompareOption,
    OptionalSceneArgument,
    SeedOption,
    SetOption,
    compared,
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
    compare: CompareOption = None,
) -> None:
    """Open a scene in the window, or else the home screen. This is the default command."""
    at_home = scene is None and not (assignments or compare) and seed is None
    scene = _DEFAULT_SCENE if scene is None else scene
    name, loaded = device_from(device), scene_from(scene, assignments, seed)
    values = compared(loaded, compare)
    from sandbox.app.launch import launched
    from sandbox.editor.document import Document

    with launched(Document.of(scene, loaded), name, at_home) as loop:
        if values:
            loop.playback.comparison.begin(values)
            loop.editor.shown.discard("inspector")  # Two pictures and their plots need the room.
        loop.run()
