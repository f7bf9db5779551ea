"""Noticing that the picture has stopped changing, so that it can be drawn once at full quality."""

import dataclasses
from typing import Literal

import numpy as np

_PATIENCE = 0.3  # s. A slow, sharp frame must not interrupt a drag that only hesitates.

Redraw = Literal["as usual", "sharp", "not at all"]


class StillPicture:
    def __init__(self) -> None:
        self._contents: object = None
        self._since, self._is_sharp = 0.0, False

    def redraw(self, contents: object | None, now: float) -> Redraw:
        """`contents` is all that a paused picture depends on, or None while things move."""
        if contents is None or not _is_same(contents, self._contents):
            self._contents, self._since, self._is_sharp = contents, now, False
        if self._is_sharp:
            return "not at all"
        self._is_sharp = now - self._since > _PATIENCE
        return "sharp" if self._is_sharp else "as usual"


def _is_same(one: object, other: object) -> bool:
    """By value, looking into sequences, arrays and dataclasses."""
    if one is other or type(one) is not type(other):
        return one is other
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other)  # type: ignore[arg-type]
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_is_same, one, other))
    if dataclasses.is_dataclass(one):
        names = (field.name for field in dataclasses.fields(one))
        return all(_is_same(getattr(one, name), getattr(other, name)) for name in names)
    return one == other
