"""The unit of length that a file declares. Only a guide's numbers are ever converted."""

import math

from sandbox.errors import SandboxError, suggest

# DXF's $INSUNITS for each, and its length in metres.
UNITS = {"m": (6, 1.0), "cm": (5, 0.01), "mm": (4, 0.001), "in": (1, 0.0254), "ft": (2, 0.3048)}
_NONE = "none"


def unit_code(name: str | None, drawn: int) -> int:
    """Of the unit with that name, or else the drawing's own, or else of metres."""
    if name is None:
        return drawn or UNITS["m"][0]
    if (word := str(name).lower()) not in (*UNITS, _NONE):
        raise SandboxError(f"units: there is no unit {name!r}: {suggest(name, [*UNITS, _NONE])}")
    return UNITS[word][0] if word in UNITS else 0


def code_of_scale(metres: float) -> int:
    """Of the unit that is that long, or 0."""
    return next((code for code, size in UNITS.values() if math.isclose(size, metres)), 0)


def conversion(source: int, target: int) -> float:
    """What takes lengths from one unit to the other. It is 1 unless both are known."""
    metres = dict(UNITS.values())
    return metres[source] / metres[target] if source in metres and target in metres else 1.0


def unit_name(code: int) -> str:
    """Empty if it is none of ours."""
    return next((name for name, (own, _) in UNITS.items() if own == code), "")
