"""A world's measures, kept in step with its scene."""

import math
from collections.abc import Iterator, Mapping

from sandbox.errors import SandboxError
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Rename
from sandbox.scene.measures.measure import Measure
from sandbox.scene.measures.rules import section_of
from sandbox.schema import paths
from sandbox.world.measures.readers import Read, Readers
from sandbox.world.measures.series import Series, SeriesState
from sandbox.world.runtime import Runtime

SamplerState = Mapping[str, SeriesState]


class Sampler:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.series = {name: Series(each) for name, each in runtime.scene.measures.items()}
        self._readers = Readers(runtime)
        self._reads: list[tuple[Series, Read]] = []
        self._is_stale = True

    def before_step(self) -> None:
        if self._is_stale:
            readers = self._readers = Readers(self._runtime)
            running = (each for each in self.series.values() if each.measure.enabled)
            self._reads = [(each, readers.add(each.measure)) for each in running]
            self._is_stale = False
        self._readers.before_step()

    def after_step(self) -> None:
        time = self._runtime.shared.clock.time
        self._readers.forget()
        for series, read in self._reads:
            try:
                values, series.problem = read(), ""
            except SandboxError as error:
                values, series.problem = [math.nan] * series.measure.width, str(error)
            series.append(time, values)

    def edited(self, edit: Edit, before: Scene) -> None:
        """A measure starts again if it now reads something else."""
        scene, known, self._is_stale = self._runtime.scene, self.series, True
        if scene.measures is before.measures:
            return
        is_rename = isinstance(edit, Rename)
        if isinstance(edit, Rename) and (keys := paths.parse(edit.path))[0] == "measures":
            known[edit.name] = known.pop(str(keys[1]))
        self.series = {}
        for name, measure in scene.measures.items():
            old = known.get(name)
            if old and (is_rename or _reading(old.measure, before) == _reading(measure, scene)):
                self.series[name], old.measure = old, measure
            else:
                self.series[name] = Series(measure)

    def save(self) -> SamplerState:
        return {name: each.save() for name, each in self.series.items()}

    def restore(self, state: SamplerState) -> None:
        """After the runtime has been."""
        known, self.series, self._is_stale = self.series, {}, True
        for name, measure in self._runtime.scene.measures.items():
            series = self.series[name] = known.get(name) or Series(measure)
            series.restore(measure, state[name])

    def messages(self) -> Iterator[str]:
        for name, each in self.series.items():
            if each.problem and each.measure.enabled:
                yield f'The measure "{name}" has no value: {each.problem}'


def _reading(measure: Measure, scene: Scene) -> tuple[object, ...]:
    """All that decides what its samples mean."""
    subject = section_of(scene, measure), measure.of, measure.part
    return (
        subject,
        measure.quantity,
        measure.component,
        measure.bins and (measure.bins, measure.range),
    )
