"""Drawings from CAD programs: a reader for each format, and welding what they hold into a net."""

from pathlib import Path

from sandbox.files.access import check_size
from sandbox.geometry.drawings.csv_file import read_csv
from sandbox.geometry.drawings.dxf_file import read_dxf
from sandbox.geometry.drawings.obj_file import read_obj
from sandbox.geometry.drawings.sketch import Sketch

READERS = {".obj": read_obj, ".dxf": read_dxf, ".csv": read_csv}


def read_sketch(path: Path) -> Sketch:
    """Raises OSError, or ValueError with the line of a broken file."""
    if path.suffix.lower() not in READERS:
        raise ValueError(f"expected a name that ends in {', '.join(READERS)}")
    check_size(path)
    sketch = READERS[path.suffix.lower()](path)
    if not (sketch.lines or sketch.faces):
        skipped = "; ".join(sketch.notes())
        raise ValueError("it has no lines or faces" + f" ({skipped})" * bool(skipped))
    return sketch
