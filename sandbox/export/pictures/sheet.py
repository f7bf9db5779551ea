"""Sprite sheets, with their frames in TexturePacker's JSON, which most engines read."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sandbox import limits
from sandbox.errors import SandboxError
from sandbox.export.pictures.clip import Clip
from sandbox.export.pictures.png import save_png
from sandbox.files.access import read_text, replacing

_APP = "particle-sandbox"


class Grid(NamedTuple):
    columns: int
    rows: int
    padding: int = 0  # Pixels on every side of each cell, which repeat its edge.

    @property
    def cells(self) -> int:
        return self.columns * self.rows

    def size(self, cell: tuple[int, int]) -> tuple[int, int]:
        width, height = (side + 2 * self.padding for side in cell)
        return width * self.columns, height * self.rows

    def check(self, path: Path, cell: tuple[int, int]) -> None:
        width, height = self.size(cell)
        if path.suffix.lower() != ".png":
            raise SandboxError(f"{path}: a sprite sheet is a .png")
        if (index := path.with_suffix(".json")).is_file() and not _is_ours(index):
            raise SandboxError(f"{index}: it is not a sheet's, and would be lost: use another name")
        if min(self.columns, self.rows) < 1 or self.padding < 0:
            raise SandboxError("--sheet: expected at least 1x1, with a --padding from 0 up")
        if max(width, height) > limits.SHEET_SIDE or width * height > limits.IMAGE_PIXELS:
            raise SandboxError(
                f"the sheet would be {width}x{height}, and the limit is {limits.SHEET_SIDE} a side "
                f"and {limits.IMAGE_PIXELS:,} pixels. --size is one cell"
            )


def _is_ours(index: Path) -> bool:
    try:
        return bool(json.loads(read_text(index))["meta"]["app"] == _APP)
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return False


def write(path: Path, clip: Clip, grid: Grid, loops: bool) -> str:
    """Frames run left to right from the top. Returns a description of the files."""
    (width, height), edge = grid.size(clip.size), grid.padding
    sheet, frames = np.zeros((height, width, 4), np.uint8), dict[str, Any]()
    whole = {"w": clip.size[0], "h": clip.size[1]}
    for number, (frame, duration) in enumerate(zip(clip.frames, clip.durations(1000), strict=True)):
        cell = np.pad(frame, ((edge, edge), (edge, edge), (0, 0)), "edge")
        y, x = np.multiply(divmod(number, grid.columns), cell.shape[:2]).tolist()
        sheet[y : y + cell.shape[0], x : x + cell.shape[1]] = cell
        frames[f"{path.stem}-{number:04}"] = {
            "frame": {"x": x + edge, "y": y + edge, **whole},
            "rotated": False,
            "trimmed": False,
            "spriteSourceSize": {"x": 0, "y": 0, **whole},
            "sourceSize": whole,
            "duration": duration,
        }
    tag = {"name": path.stem, "from": 0, "to": grid.cells - 1, "direction": "forward"}
    meta = {
        "app": _APP,
        "image": path.name,
        "format": "RGBA8888",
        "size": {"w": width, "h": height},
        "scale": "1",
        "frameTags": [tag],
        "fps": clip.fps,
        "loop": loops,
        **grid._asdict(),
    }
    index = {"frames": frames, "animations": {path.stem: list(frames)}, "meta": meta}
    with replacing(beside := path.with_suffix(".json")) as draft:
        draft.write_text(json.dumps(index, indent=1), encoding="utf-8")
        save_png(sheet, path, clip.transparent)
    return f"{path} and {beside.name}"
