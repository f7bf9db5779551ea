"""Makes the pictures and the scene reference in `docs/`, and thumbnails: `tests/run gallery`."""

import sys
from pathlib import Path

from PIL import Image

import sandbox
from sandbox.export.stills import Studio
from sandbox.render.context import headless_context
from tests import reference
from tests.worlds import run

FOLDER = Path(__file__).parents[1] / "docs" / "gallery"
THUMBNAILS = Path(__file__).parents[1] / "assets" / "thumbnails"


def main():
    reference.PAGE.write_text(reference.page(), encoding="utf-8")
    FOLDER.mkdir(exist_ok=True)
    THUMBNAILS.mkdir(exist_ok=True)
    studio = Studio(headless_context(), (1600, 900))
    for name in sys.argv[1:] or sandbox.bundled():
        world = sandbox.World(sandbox.load(name))
        run(world, world.scene.render.poster)
        picture = Image.fromarray(studio.shoot(world)[..., :3])
        picture.resize((320, 180), Image.Resampling.LANCZOS).save(
            THUMBNAILS / f"{name}.jpg", quality=85
        )
        picture = (
            picture if name == "fireworks" else picture.resize((960, 540), Image.Resampling.LANCZOS)
        )
        picture.save(FOLDER / f"{name}.jpg", quality=88, subsampling=0)
        print(FOLDER / f"{name}.jpg")


if __name__ == "__main__":
    main()
