from sandbox.cli.options import SceneArgument, SeedOption, SetOption, scene_from


def play(
    scene: SceneArgument = "fireworks", assignments: SetOption = None, seed: SeedOption = None
) -> None:
    """Open a scene in the window. This is the default command."""
    loaded = scene_from(scene, assignments, seed)
    from sandbox.app.launch import launched
    from sandbox.editor.document import Document

    with launched(Document.of(scene, loaded)) as loop:
        loop.run()
