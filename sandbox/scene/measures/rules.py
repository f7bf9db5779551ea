"""What can be wrong between measures, the objects that they read, and their plots."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Protocol

from sandbox import limits
from sandbox.errors import InvalidValueError, suggest
from sandbox.maths import formulas
from sandbox.scene.measures.measure import Measure, Plot
from sandbox.schema.validation_errors import ValidationError
from sandbox.simulation.gauges import OF_ALL_SYSTEMS, Gauge, Part
from sandbox.systems.registry import gauge_for

OF_THE_WORLD = (*OF_ALL_SYSTEMS, "kinetic_energy", "momentum", "angular_momentum", "count")


class Measured(Protocol):
    """A scene. Its other sections are found by name."""

    @property
    def measures(self) -> Mapping[str, Measure]: ...
    @property
    def plots(self) -> Mapping[str, Plot]: ...


def section_of(scene: Measured, measure: Measure) -> str | None:
    """Where the object that it reads is. None for the whole world."""
    return next((each for each in measure.sections if measure.of in getattr(scene, each)), None)


def measure_errors(scene: Measured) -> Iterator[ValidationError]:
    """Names other than those in formulas are known to exist."""
    checks: dict[str, Any] = {"measures": _check_measure, "plots": _check_plot}
    for section, check in checks.items():
        if (count := len(objects := getattr(scene, section))) > limits.MEASURES:
            excess = f"there are {count:,}, and the limit is {limits.MEASURES:,}"
            yield ValidationError((section,), excess)
            continue
        for name, each in objects.items():
            try:
                check(scene, each)
            except InvalidValueError as error:
                yield ValidationError((section, name, *error.keys), str(error))


def _check_measure(scene: Measured, measure: Measure) -> None:
    if measure.of is None:
        for key in ("index", "spring", "bins", "section"):
            if getattr(measure, key) is not None:
                raise InvalidValueError((key,), "it needs `of`, to say of what")
        if measure.quantity not in OF_THE_WORLD:
            cause = f"the whole world has no {measure.quantity}: name an object with `of`"
            raise InvalidValueError(("quantity",), f"{cause}, or take {', '.join(OF_THE_WORLD)}")
        return
    if (section := section_of(scene, measure)) is None:
        advice = suggest(measure.of, getattr(scene, measure.sections[0]))
        raise InvalidValueError(("of",), f'no "{measure.of}" in {measure.section}: {advice}')
    try:
        _check_reading(getattr(scene, section)[measure.of], measure)
    except InvalidValueError as error:
        for other in measure.sections:
            with suppress(KeyError, InvalidValueError):
                _check_reading(getattr(scene, other)[measure.of], measure)
                error.args = (f'{error}. For the one in {other}, add section = "{other}"',)
                break
        raise


def _check_reading(settings: Any, measure: Measure) -> None:
    gauge, name, quantity = gauge_for(settings), f'"{measure.of}"', measure.quantity
    if measure.index is not None:
        noun = gauge.part_name or "part"
        _check_number("index", measure.index, gauge.part_count(settings), name, noun)
    if measure.spring is not None:
        _check_number("spring", measure.spring, gauge.spring_count(settings), name, "spring")
    if quantity not in (known := gauge.quantities(settings, measure.part)):
        cause = f"{_part_of(name, gauge, measure.part)} has no {quantity}"
        raise InvalidValueError(("quantity",), f"{cause}: it has {', '.join(known) or 'nothing'}")
    if measure.bins and quantity not in gauge.binned:
        others = ", ".join(each for each in gauge.binned if each in known)
        advice = f": there is of {others}" if others else ""
        raise InvalidValueError(("bins",), f"there is no histogram of {name}'s {quantity}{advice}")


def _check_number(key: str, number: int, count: float, name: str, noun: str) -> None:
    if number >= count:
        cause = f"{noun} {number}: they run from 0 to {count - 1}" if count else f"{noun}s"
        raise InvalidValueError((key,), f"{name} has no {cause}")


def _part_of(name: str, gauge: type[Gauge[Any]], part: Part) -> str:
    if part.spring is not None:
        return f"a spring of {name}"
    return name if part.number is None else f"one {gauge.part_name} of {name}"


def _check_plot(scene: Measured, plot: Plot) -> None:
    binned = {bool(scene.measures[name].bins) for name in plot.measures}
    if len(binned) > 1:
        raise InvalidValueError(("measures",), "a histogram shares a plot only with histograms")
    if plot.against is not None:
        if True in binned:
            raise InvalidValueError(("against",), "a histogram is drawn against its bins")
        if cause := _why_no_number(scene, plot.against):
            raise InvalidValueError(("against",), cause)
    known = ["t", "x", *formulas.CONSTANTS]
    for name, start, _ in plot.curve.variables if plot.curve else ():
        if name in scene.measures and not (True in binned and name in plot.measures):
            cause = _why_no_number(scene, name)
        elif name not in known and name not in scene.measures:
            advice = suggest(name, ["t", "x", "pi", "e", *map(formulas.written, scene.measures)])
            cause = f"{formulas.written(name)} is not known: {advice}"
        else:
            continue
        if cause:
            raise InvalidValueError(("formula",), str(formulas.error_at(start, cause)))


def _why_no_number(scene: Measured, name: str) -> str:
    if (measure := scene.measures[name]).bins:
        return f'"{name}" is a histogram, and not one number'
    return "" if measure.is_number else f'"{name}" is a vector: give that measure a component'
