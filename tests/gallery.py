"""Makes the pictures, reference and schema in `docs/`, and thumbnails: `tests/run gallery`."""

import sys
from dataclasses import replace
from pathlib import Path

from PIL import Image

import sandbox
from sandbox.export.frame_renderer import render_job
from sandbox.export.job import Job
from tests import reference, schema, showcase
from tests.worlds import run

FOLDER = Path(__file__).parents[1] / "docs" / "gallery"
THUMBNAILS = Path(__file__).parents[1] / "assets" / "thumbnails"
MOVING = {"loop": True, "start": 12, "seconds": 5, "fps": 20, "size": (800, 450)}


def at_full_size(scene):
    return replace(scene, simulation=replace(scene.simulation, scale_down=False))


def at_its_poster(name):
    if name == "playground":  # It is empty until somebody plays.
        return showcase.played(showcase.POSTER)
    world = sandbox.World(at_full_size(sandbox.load(name)))
    run(world, world.scene.render.poster)
    return world


def main():
    reference.PAGE.write_text(reference.page(), encoding="utf-8")
    schema.FILE.write_text(schema.text(), encoding="utf-8")
    FOLDER.mkdir(exist_ok=True)
    THUMBNAILS.mkdir(exist_ok=True)
    for name in sys.argv[1:] or sandbox.bundled():
        world = at_its_poster(name)
        picture = Image.fromarray(sandbox.render_image(world, (1600, 900))[..., :3])
        picture.resize((320, 180), Image.Resampling.LANCZOS).save(
            THUMBNAILS / f"{name}.jpg", quality=85
        )
        picture.resize((960, 540), Image.Resampling.LANCZOS).save(
            FOLDER / f"{name}.jpg", quality=88, subsampling=0
        )
        print(FOLDER / f"{name}.jpg")
        if name == "fireworks":
            print(render_job(Job(sandbox.load(name), FOLDER / f"{name}.webp", **MOVING)).summary)
        elif name == "playground":
            job = Job(showcase.run(), FOLDER / f"{name}.webp", fps=15, size=(720, 405))
            print(render_job(job).summary)


if __name__ == "__main__":
    main()
