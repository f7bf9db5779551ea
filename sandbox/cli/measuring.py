"""The options of `simulate` that write measures, and sweep values."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from sandbox import limits
from sandbox.cli.options import assignment, flag, option
from sandbox.errors import SandboxError
from sandbox.export.progress import Progress
from sandbox.history.run import Run
from sandbox.scene.document import Scene
from sandbox.schema import paths

if TYPE_CHECKING:
    from sandbox.export.data.measures import Options

ParticlesOption = Annotated[
    bool, flag("--particles", "Write the particles and nodes to a CSV, in place of any measures.")
]
SweepOption = Annotated[
    list[str] | None,
    option(
        "PATH=FROM:TO:COUNT",
        "Run once for each value, or each of a list, and write a row of measures for each.",
        "--sweep",
    ),
]
AfterOption = Annotated[
    float | None, option("S", "Leave out the measures of the first S seconds.", "--after")
]

_EXPECTED = "expected PATH=FROM:TO:COUNT, such as seed=1:10:10, or a list, such as seed=[1,5]"


def write_measures(
    source: Scene | Run, sweeps: list[str], options: "Options", output: Path, progress: Progress
) -> str:
    """Returns the file's name."""
    from sandbox.export.data import measures, sweep

    swept: dict[str, list[Any]] = {}
    for text in sweeps:
        path, values = _sweep_from(text)
        if paths.parse(path) in map(paths.parse, swept):
            raise SandboxError(f"--sweep {text}: that value is swept already")
        swept[path] = values
    if not swept:
        measures.write(source, options, output, progress)
    elif isinstance(source, Run):
        raise SandboxError("--sweep is for a scene, and not for a .run")
    else:
        sweep.write(source, swept, options, output, progress)
    return str(output)


def _sweep_from(text: str) -> tuple[str, list[Any]]:
    try:
        path, value = assignment(text)
        if isinstance(value, list) and value:
            return path, value
        if words := re.fullmatch(r"\[([^][]+)\]", str(value)):  # The shell has removed its quotes.
            return path, [assignment(f"item={each}")[1] for each in words[1].split(",")]
        # From the text, as TOML takes 10:20:11 for a time of day.
        first, last, count = map(float, text.rpartition("=")[2].split(":"))
    except (SandboxError, ValueError):
        raise SandboxError(f"--sweep {text}: {_EXPECTED}") from None
    if not math.isfinite(last - first):
        raise SandboxError(f"--sweep {text}: its ends must be finite")
    if not (count.is_integer() and 2 <= count <= limits.SWEEP_VALUES):
        expected = f"COUNT is how many values there are, from 2 to {limits.SWEEP_VALUES:,}"
        raise SandboxError(f"--sweep {text}: {expected}")
    digits = 12 - math.floor(math.log10(abs(last - first) or 1))  # So that 0.3 is written as that.
    between = np.linspace(first, last, int(count))[1:-1].tolist()
    values = first, *(round(each, digits) for each in between), last
    return path, [int(each) if each.is_integer() and abs(each) < 2**53 else each for each in values]
