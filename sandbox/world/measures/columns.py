"""What a measure's numbers are called, in a legend or a file's header."""

from itertools import pairwise

from sandbox.scene.measures.measure import Measure
from sandbox.simulation.gauges import AXES
from sandbox.world.measures.series import edges_of


def titles_of(name: str, measure: Measure) -> list[str]:
    """One for each number of a sample, with no unit."""
    if measure.bins:
        return [f"{name} {low:.9g} to {high:.9g}" for low, high in pairwise(edges_of(measure))]
    return [name] if measure.is_number else [f"{name} {axis}" for axis in AXES[: measure.width]]


def with_unit(title: str, unit: str) -> str:
    return f"{title} ({unit})".lstrip() if unit else title


def per(unit: str) -> str:
    """That of a histogram's values."""
    return unit and f"per {unit}"
