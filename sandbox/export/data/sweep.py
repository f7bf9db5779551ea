"""Running a scene once for each of many values, on all cores, into one table of its measures."""

import json
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from sandbox import limits
from sandbox.compute.pool import MOST_PROCESSES, map_in_processes
from sandbox.compute.scheduler import usable_cores
from sandbox.errors import SandboxError
from sandbox.export.data import measures
from sandbox.export.data.measures import TIME, Column, Options
from sandbox.export.data.span import unlogged
from sandbox.export.data.summary import summary, summary_columns
from sandbox.export.progress import Progress, no_progress
from sandbox.files.access import replacing, writable
from sandbox.files.spreadsheets import encoding_for
from sandbox.scene import relations
from sandbox.scene.document import Scene, stored_footprint
from sandbox.scene.edits import with_values

_PROCESS_BYTES = 400 * limits.MEGABYTE  # With its libraries and kernels, and no scene.
_MOST_WARNINGS = 10
_MESSAGE = Column("message", "")


class Case(NamedTuple):
    """One run of a sweep."""

    values: list[tuple[str, Any]]  # By path.
    rows: Path  # The file that it writes its numbers to.

    def __str__(self) -> str:
        return ", ".join(f"{path}={_written(value)}" for path, value in self.values)


class Sweep(NamedTuple):
    scene: Scene
    options: Options
    columns: list[Column]

    def run(self, case: Case, threads: int | None, progress: Progress = no_progress) -> list[str]:
        """Returns the world's messages, such as of a body that stopped."""
        every = self.options.every
        with _naming(case), unlogged(), case.rows.open("w", encoding="utf-8", newline="") as file:
            span = self.options.span(with_values(self.scene, case.values), threads)
            tables = measures.batches(span, self.columns, every or 1, progress)
            rows = tables if every else [summary(tables, self.columns)[None]]
            measures.write_rows(file, rows)
        return list(span.world.messages)

    def bytes_for(self, case: Case) -> float:
        """Of a process that runs it. Raises if its scene is invalid."""
        with _naming(case):
            scene = with_values(self.scene, case.values)
            if measures.columns_in(scene) != self.columns:
                raise SandboxError("its measures differ, and one table cannot hold them all")
        return stored_footprint(scene).nbytes + _PROCESS_BYTES


def write(
    scene: Scene,
    swept: Mapping[str, Sequence[Any]],
    options: Options,
    output: Path,
    progress: Progress = no_progress,
    cores: int | None = None,
) -> None:
    """Runs every combination of the values, by path. No number depends on the `cores`."""
    writable(output, (".csv",))
    if (count := math.prod(map(len, swept.values()))) > limits.SWEEP_VALUES:
        most = limits.SWEEP_VALUES
        raise SandboxError(f"--sweep: that is {count:,} runs, and the limit is {most:,}")
    sweep = Sweep(scene, options, measures.columns_in(scene))
    own = [TIME, *sweep.columns] if options.every else summary_columns(sweep.columns)
    with replacing(output) as draft, TemporaryDirectory(".parts", ".", draft.parent) as folder:
        cases = [
            Case(list(zip(swept, values, strict=True)), Path(folder, str(number)))
            for number, values in enumerate(product(*swept.values()))
        ]
        said = _run_all(sweep, cases, cores or usable_cores(), progress)
        first = with_values(scene, cases[0].values)
        header = [*(Column(path, _unit_of(first, path)) for path in swept), *own]
        _join(draft, header, cases, said)
    messages = [
        f"with {case}: {line}" for case, lines in zip(cases, said, strict=True) for line in lines
    ]
    if (more := len(messages) - _MOST_WARNINGS) > 0:
        messages[_MOST_WARNINGS:] = [f"and {more:,} more of the kind"]
    for message in messages:
        warnings.warn(message, stacklevel=1)


def _join(path: Path, columns: list[Column], cases: list[Case], said: list[list[str]]) -> None:
    """If any run has a message, a last column holds it, so that its numbers are not believed."""
    has_messages = any(said)
    header = ",".join(each.cell for each in columns + [_MESSAGE] * has_messages) + "\n"
    starts = ["".join(f"{_cell(value)}," for _, value in case.values) for case in cases]
    ends = [f",{measures.quoted(' '.join(lines))}" * has_messages + "\n" for lines in said]
    with path.open("w", encoding=encoding_for([header, *starts, *ends]), newline="") as file:
        file.write(header)
        for case, start, end in zip(cases, starts, ends, strict=True):
            with case.rows.open(encoding="utf-8") as rows:
                file.writelines(start + row[:-1] + end for row in rows)
            case.rows.unlink()


def _run_all(sweep: Sweep, cases: list[Case], cores: int, progress: Progress) -> list[list[str]]:
    """In processes, as most of a small scene's step holds the GIL. All are validated first."""
    affordable = int(limits.total_memory() / 2 / max(map(sweep.bytes_for, cases)))
    count = min(cores, len(cases), affordable, MOST_PROCESSES)
    # This checks the options, and leaves the kernels compiled for every process.
    sweep.options.span(with_values(sweep.scene, cases[0].values)).world.step()

    def report(done: int, stage: str = "Simulating", fraction: float = 0.0) -> None:
        progress(stage, (done + fraction) / len(cases))

    if count < 2 or sweep.options.device not in (None, "cpu"):
        found = [sweep.run(case, None, partial(report, done)) for done, case in enumerate(cases)]
    else:
        found = map_in_processes(partial(sweep.run, threads=cores // count), cases, count, report)
    return list(found)


@contextmanager
def _naming(case: Case) -> Iterator[None]:
    try:
        yield
    except SandboxError as error:
        raise SandboxError(f"with {case}: {error}") from None


def _unit_of(scene: Scene, path: str) -> str:
    node = relations.controlled(scene, path)
    return node.about.unit if node and node.about else ""


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _cell(value: Any) -> str:
    return _written(value) if isinstance(value, int | float) else measures.quoted(_written(value))
