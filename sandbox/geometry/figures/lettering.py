"""Reading fonts, and setting text in them."""

import io
import math
import unicodedata
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sandbox import limits
from sandbox.compute.arrays import Array
from sandbox.errors import InvalidValueError
from sandbox.files.access import font_folder
from sandbox.schema.assets import Asset, read_with
from sandbox.schema.values import ValueType

_TRIAL_SIZE, _LARGEST_SIZE = 32, 512  # pixels to the em
_AREA = 2**18  # pixels, about, of the whole text
_IN_NO_FONT = "\uffff"
_UNSEEN = ("Cc", "Cf", "Zs")  # Unicode's controls, format marks and spaces.
_FIRST_COMBINING = "\u0300"  # Letters before it need no shaping.


def _read_font(path: Path) -> bytes:
    data = path.read_bytes()
    try:
        ImageFont.truetype(io.BytesIO(data), _TRIAL_SIZE)
    except OSError as error:
        raise ValueError("it is not a TrueType or OpenType font, or is damaged") from error
    return data


FontFile = Annotated[Asset[bytes], read_with(_read_font), ValueType("file", "a font")]


@cache
def _default_font() -> bytes:
    return (font_folder() / "Roboto" / "Roboto-Bold.ttf").read_bytes()


def coverage_of(text: str, file: Asset[bytes] | None) -> Array:
    """(rows, columns) bytes, cropped to the ink, with lines centred.

    Raises `InvalidValueError` for the key `text` or `font`.
    """
    if len(text) > limits.CHARACTERS:
        limit = f"it has {len(text):,} characters, and the limit is {limits.CHARACTERS:,}"
        raise InvalidValueError(("text",), limit)
    text = "\n".join(text.expandtabs(4).splitlines())
    # Pillow shapes text only where it finds a system library, so simple text never asks it to.
    layout = ImageFont.Layout.BASIC if max(text, default="") < _FIRST_COMBINING else None
    data = io.BytesIO(file.content if file else _default_font())
    try:
        font = ImageFont.truetype(data, _TRIAL_SIZE, layout_engine=layout)
        missing = _first_missing(text, font)
        image = None if missing else _typeset(text, font)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        cause = f"cannot read {file.path}" if file else "cannot set it"
        raise InvalidValueError(("font" if file else "text",), f"{cause}: {error}") from error
    if missing:
        name = file.path.name if file else "the default font"
        advice = f'{name} has no "{missing}" (U+{ord(missing):04X}): name a `font` that has it'
        raise InvalidValueError(("text",), advice)
    if not (image and (ink := image.getbbox())):
        raise InvalidValueError(("text",), "expected something to show, not only spaces")
    return np.asarray(image.crop(ink))


def _first_missing(text: str, font: ImageFont.FreeTypeFont) -> str:
    """A font draws all that it lacks alike."""

    def drawn(character: str) -> tuple[object, ...]:
        return font.getbbox(character), bytes(font.getmask(character))

    absent = drawn(_IN_NO_FONT)
    shown = (each for each in dict.fromkeys(text) if unicodedata.category(each) not in _UNSEEN)
    return next((each for each in shown if drawn(each) == absent), "")


def _typeset(text: str, trial: ImageFont.FreeTypeFont) -> Image.Image:
    def box(font: ImageFont.FreeTypeFont) -> tuple[float, float, float, float]:
        nowhere = ImageDraw.Draw(Image.new("L", (1, 1)))
        return nowhere.multiline_textbbox((0, 0), text, font, spacing=font.size / 5, align="center")

    left, top, right, bottom = box(trial)
    growth = math.sqrt(_AREA / max((right - left) * (bottom - top), 1))
    font = trial.font_variant(size=max(min(round(_TRIAL_SIZE * growth), _LARGEST_SIZE), 1))
    left, top, right, bottom = box(font)
    image = Image.new("L", (math.ceil(right - left) + 1, math.ceil(bottom - top) + 1))
    ImageDraw.Draw(image).multiline_text(
        (-left, -top), text, 255, font, spacing=font.size / 5, align="center"
    )
    return image
