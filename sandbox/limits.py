"""How much the sandbox takes on. Each limit is checked before anything is allocated for it."""

import functools
import numbers
from collections.abc import Iterable, Sized
from typing import Any

from sandbox.errors import SandboxError

MEGABYTE = 2**20

SCENE_BYTES = 16 * MEGABYTE
FILE_BYTES = 256 * MEGABYTE  # Of a drawing, a mesh, an image, a font, a flow grid or a run.
DRAWING_ENTITIES = 2_000_000  # In a DXF, once its blocks are expanded.
DRAWING_POINTS = 30_000_000  # That a DXF's blocks make, at all their levels.
TRIANGLES = 4_000_000  # Of a model, with every instance of its parts.
PARTICLE_TRIANGLES = 10_000  # Of a model that each particle is drawn as.
EXTRA_DRAWINGS = 8  # Of one emitter.
CHARACTERS = 1000  # Of the text of a shape.
NESTING = 16  # Of lists and tables in a scene file.
OBJECTS = 1000  # In one section of a scene.
EFFECT_EMITTERS = 20_000  # In all the effects that play at once.
KEYS = 10_000  # Of one track, and the points of one spline.
MEASURES = 100  # In a scene, and likewise plots.
MEASURE_BYTES = 8 * MEGABYTE  # Of the samples that one measure keeps.
BINS = 200  # Of a histogram.
FORMULA_CHARACTERS = 500
FORMULA_NESTING = 32
SWEEP_VALUES = 10_000
PARTICLES = 200_000_000  # Alive at once, in all.
NODES = 10_000_000  # In all.
PIECES = 100_000  # Of one rigid body.
CELLS = 512**3  # Of one gas.
MATERIALS = 500  # In the user's folder.
POURED = 100_000  # Particles, in one frame of a stream.
STEP_RATE = 1_000_000  # 1/s
PREWARM_STEPS = 1_000_000
STEPS = 100_000_000  # In one export.
FRAMES = 1_000_000  # In one export.
SOUND_HOURS = 6  # Of a clip that has sound.
PICTURE_SIDE = 8192  # pixels, of what is drawn
IMAGE_PIXELS = 8192**2  # Of what is read, and of a sprite sheet.
SHEET_SIDE = 16384  # pixels

_SURELY_THERE = 1024 * MEGABYTE


def picture_size(size: Any) -> tuple[int, int]:
    """A width and a height in pixels, if they can be drawn."""
    is_pair = isinstance(size, Sized) and isinstance(size, Iterable) and len(size) == 2
    if not (is_pair and all(isinstance(side, numbers.Integral) for side in size)):
        raise SandboxError(f"size: expected a width and a height in pixels, got {size!r}")
    width, height = map(int, size)
    if not 1 <= min(width, height) <= max(width, height) <= PICTURE_SIDE:
        raise SandboxError(
            f"a picture's sides must be from 1 to {PICTURE_SIDE}, not {width}x{height}"
        )
    return width, height


def memory_shortfall(needed: float) -> str:
    """Words that follow "it needs", if this machine has less than that many bytes."""
    if needed <= _SURELY_THERE:
        return ""
    total = total_memory()
    shortfall = f"about {in_words(needed)} of memory, and this machine has {in_words(total)}"
    return shortfall if needed > total else ""


@functools.cache
def total_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().total)


def in_words(size: float) -> str:
    """A number of bytes."""
    megabytes = size / MEGABYTE
    return f"{megabytes / 1024:,.1f} GB" if megabytes >= 1024 else f"{max(megabytes, 1):.0f} MB"
