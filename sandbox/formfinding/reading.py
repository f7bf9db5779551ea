"""Reading a drawing as a net."""

import math
import numbers
import os

from sandbox.errors import SandboxError
from sandbox.files.access import as_typed
from sandbox.geometry.drawings import read_sketch
from sandbox.geometry.drawings.net import Net
from sandbox.geometry.drawings.welding import welded


def read(path: str | os.PathLike[str], weld: float = 1e-3) -> Net:
    """An OBJ, DXF or CSV drawing. Points within `weld`, in its units, become one node."""
    if not isinstance(weld, numbers.Real) or not 0 <= weld < math.inf:
        raise SandboxError(f"weld: expected a distance from 0 up, got {weld!r}")
    try:
        return welded.__wrapped__(read_sketch(as_typed(path)), float(weld))
    except OSError as error:
        raise SandboxError(f"{path}: cannot be read: {error.strerror or error}") from error
    except ValueError as error:
        raise SandboxError(f"{path}: {error}") from error
