from sandbox.scene.loading import bundled, load


def list_scenes() -> None:
    """List the bundled scenes."""
    width = max(map(len, bundled()))
    for name in bundled():
        print(f"{name:{width}}  {load(name).description}")
