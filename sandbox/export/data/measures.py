"""A scene's measures as one CSV table, with a row for each step."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.export.data.span import Span, span_of, take_of
from sandbox.export.progress import Progress, no_progress
from sandbox.files.access import replacing, writable
from sandbox.files.escaping import as_cell
from sandbox.files.spreadsheets import encoding_for
from sandbox.history.run import Run
from sandbox.scene.document import Scene
from sandbox.scene.measures.measure import Measure
from sandbox.simulation.actions import Action
from sandbox.simulation.devices import DeviceName
from sandbox.world import series_of
from sandbox.world.measures.columns import per, titles_of, with_unit

_BATCH = 512  # rows
_ASCII = str.maketrans({"²": "^2", "°": "deg"})  # So that most tables need no byte-order mark.


class Column(NamedTuple):
    title: str
    unit: str
    measure: str = ""
    is_bin: bool = False

    @property
    def cell(self) -> str:
        return quoted(with_unit(self.title, self.unit.translate(_ASCII)))


TIME = Column("time", "s")


class Options(NamedTuple):
    """As `simulate` has them."""

    seconds: float | None
    every: int | None = None
    device: DeviceName | None = None
    take: int | None = None
    after: float = 0.0  # s from the start, for which samples are left out.

    def span(self, source: Scene | Run, threads: int | None = None) -> Span:
        """Raises for what is out of range."""
        span = span_of(source, self.seconds, self.every, self.device, self.take, threads)
        if not (self.after == 0 or 0 < self.after < span.end - span.start):
            expected = f"expected seconds from 0 to under {span.end - span.start:g}"
            raise SandboxError(f"--after {self.after:g}: {expected}")
        return span._replace(start=span.start + self.after)


def write(
    source: Scene | Run, options: Options, output: Path, progress: Progress = no_progress
) -> None:
    writable(output, (".csv",))
    span, columns = options.span(source), columns_in(source, options.take)
    header = ",".join(each.cell for each in (TIME, *columns)) + "\n"
    encoding = encoding_for([header])
    with replacing(output) as draft, draft.open("w", encoding=encoding, newline="") as file:
        file.write(header)
        write_rows(file, batches(span, columns, options.every or 1, progress))
    span.warn()


def has_measures(source: Scene | Run, take: int | None = None) -> bool:
    """Whether any is ever on."""
    scenes = _scenes_of(source, take)
    return any(each.enabled for scene in scenes for each in scene.measures.values())


def columns_in(source: Scene | Run, take: int | None = None) -> list[Column]:
    """Of every measure that is ever on. A run may add some as it goes."""
    columns = dict[Column, None]()
    for scene in _scenes_of(source, take):
        for name, measure in scene.measures.items():
            columns |= dict.fromkeys(_columns_of(name, measure) * measure.enabled)
    if not columns:
        advice = 'add a table such as [measures.total] with quantity = "energy"'
        raise SandboxError(f"the scene has no measures to write: {advice}")
    return list(columns)


def batches(span: Span, columns: list[Column], every: int, progress: Progress) -> Iterator[Array]:
    """Each (n, 1 + columns), with the time first, and NaN where there is no value."""
    rows = _rows(span, columns, every, progress)
    while batch := list(islice(rows, _BATCH)):
        yield np.array(batch)


def write_rows(file: TextIO, tables: Iterable[Array]) -> None:
    """Numbers have all their digits. One that is not finite is an empty cell."""
    for table in tables:
        rows = np.where(np.isfinite(table), table, np.nan).tolist()
        file.writelines(",".join(map(repr, row)).replace("nan", "") + "\n" for row in rows)


def quoted(text: str) -> str:
    """A cell that stays text. It is always quoted, as a spreadsheet may split at semicolons too."""
    return '"' + as_cell(text).replace('"', '""') + '"'


def _scenes_of(source: Scene | Run, number: int | None) -> Iterator[Scene]:
    """The first, and each whose measures differ from the last's."""
    if isinstance(source, Scene):
        yield source
        return
    take = take_of(source, number)
    scene = take.scene
    yield scene
    for _, change in take.log:
        before, scene = scene, scene if isinstance(change, Action) else change.applied_to(scene)
        if scene.measures is not before.measures:
            yield scene


def _columns_of(name: str, measure: Measure) -> list[Column]:
    unit = per(measure.unit) if measure.bins else measure.unit
    return [Column(title, unit, name, bool(measure.bins)) for title in titles_of(name, measure)]


def _rows(span: Span, columns: list[Column], every: int, progress: Progress) -> Iterator[Array]:
    """They are taken as they come, so a measure's limit on memory loses none."""
    numbers = {column: number for number, column in enumerate(columns, 1)}
    measures, places = None, dict[str, Array]()
    for world in islice(span.states(every, progress), 1, None):
        if world.scene.measures is not measures:
            measures = world.scene.measures
            places = {
                name: np.array([numbers[column] for column in _columns_of(name, each)])
                for name, each in measures.items()
                if each.enabled
            }
        row = np.full(1 + len(columns), np.nan)
        row[0], series = world.time, series_of(world)
        for name, place in places.items():
            if (latest := series[name].latest()) is not None and latest[0] == row[0]:
                row[place] = latest[1:]
        yield row
