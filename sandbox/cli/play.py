from pathlib import Path

from sandbox.cli.options import SceneArgument, SeedOption, SetOption, scene_from


def play(
    scene: SceneArgument = "fireworks", assignments: SetOption = None, seed: SeedOption = None
) -> None:
    """Open a scene in the window. This is the default command."""
    loaded = scene_from(scene, assignments, seed)
    from sandbox.app.launch import launched

    with launched(loaded, Path(scene).stem) as loop:
        loop.run()
