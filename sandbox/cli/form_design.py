"""Reading the values of `formfind`'s options, and saying what became of its goals."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import InvalidValueError, SandboxError, SceneError
from sandbox.formfinding.anchors import Choice
from sandbox.formfinding.relaxation.design import (
    SLIDES,
    Design,
    EdgeGoal,
    EqualLengths,
    Film,
    SetForce,
    SetLength,
    Slide,
)
from sandbox.formfinding.relaxation.result import LENGTH_TOLERANCE, Relaxed
from sandbox.formfinding.units import conversion, unit_name
from sandbox.geometry.drawings.net import Net

GUIDES = "line:X,Y,Z, plane:X,Y,Z (each may end in @X,Y,Z), curve, curve:FILE, mesh or mesh:FILE"
_SLIDE = re.compile(r"(.+?)=\s*(line|plane|curve|mesh)(?::(.*))?", re.IGNORECASE | re.DOTALL)
_KEPT = 0.75  # Of its rise. With less, it is another form.
_DIRECTIONS = {"line": "direction", "plane": "normal"}
_OPTIONS = {"film": "--tension", "slides": "--slide", "planarize": "--planarize"}
_OPTIONS |= {"fairness": "--fairness", "edge_goals": "--equal-lengths, --length or --force"}


def film_from(tension: float | None, pressure: float | None) -> Film | None:
    if tension is None:
        if pressure is not None:
            raise SandboxError("--pressure acts on a film: give it a --tension")
        return None
    try:
        return Film(tension=tension, pressure=pressure or 0.0)
    except SceneError as error:
        [first, *_] = error.problems
        raise SandboxError(f"--{first.path.rpartition('.')[2]}: {first.message}") from error


def slide_from(text: str) -> Slide:
    if not (match := _SLIDE.fullmatch(text.strip())):
        raise SandboxError(f"--slide {text}: expected all or a rule, then =, then one of {GUIDES}")
    rule, kind, detail = match[1].strip(), match[2].lower(), match[3] or ""
    keys: dict[str, Any] = {} if rule.lower() == "all" else {"nodes": choices_from(rule)}
    if kind in _DIRECTIONS:
        direction, at, point = detail.partition("@")
        keys[_DIRECTIONS[kind]] = numbers_from(f"--slide {rule}={kind}:", direction, 3)
        keys |= {"point": numbers_from(f"--slide {rule}={kind}: @", point, 3)} if at else {}
    elif detail:
        keys["file"] = detail
    with _naming(f"--slide {text}"):
        slide: Slide = SLIDES[kind](**keys)  # type: ignore[assignment]
    return slide


def goals_from(
    equal: list[str] | None, lengths: list[str] | None, forces: list[str] | None
) -> tuple[EdgeGoal, ...]:
    goals: list[EdgeGoal] = [EqualLengths(edges=edges) for edges in equal or ()]
    kinds: dict[str, Callable[..., EdgeGoal]] = {"length": SetLength, "force": SetForce}
    for (key, kind), texts in zip(kinds.items(), (lengths, forces), strict=True):
        for edges, (value,) in assignments_from(f"--{key}", texts, 1):
            with _naming(f"--{key} {edges}={value:g}"):
                goals.append(kind(edges=edges, **{key: value}))
    return tuple(goals)


def check(design: Design, net: Net) -> None:
    try:
        design.check(net)
    except InvalidValueError as error:
        raise SandboxError(f"{_OPTIONS[str(error.keys[0])]}: {error}") from error


def outcome(design: Design, shape: Relaxed) -> list[str]:
    """What became of each thing that was asked for."""
    said = []
    if design.film:
        said.append(f"film of area {shape.area:.6g}; up to {shape.shear:.3g} along it at a node")
    if design.slides:
        said.append(
            f"guides push with up to {np.linalg.norm(shape.guide_forces, axis=1).max():.6g}"
        )
    if any(not isinstance(goal, SetForce) for goal in design.edge_goals):
        missed = ": NOT met, so those edges' forces mean little" * (shape.miss > LENGTH_TOLERANCE)
        said.append(f"lengths within {100 * shape.miss:.3g}% of their goals{missed}")
    if design.flat is not None:
        missed = f", NOT within {design.flat:g}" * bool(shape.warp.max() > max(design.flat, 1e-9))
        moved = f"no node moved more than {shape.shift:.3g}"
        said.append(f"warp at most {shape.warp.max():.3g}{missed}; {moved}")
        said += lost_form(shape.unflattened, shape.nodes)
    return said


def lost_form(before: Array, after: Array) -> list[str]:
    """A line, if making the faces flat took much of the form's depth across its mean plane."""
    arms = before - before.mean(axis=0)
    normal = np.linalg.eigh(arms.T @ arms)[1][:, 0]
    was, left = np.ptp(arms @ normal), np.ptp((after - after[0]) @ normal)
    if left >= _KEPT * was or was < 1e-6 * np.ptp(arms):
        return []
    return [
        f"the form was LOST: making its faces flat took its rise from {was:.3g} to {left:.3g}. "
        "Allow more warp, hold less of its boundary, or draw triangles"
    ]


def conversions(design: Design, net: Net) -> list[str]:
    """A line for each guide that is drawn in other units than `net`."""
    files = [file for slide in design.slides if (file := getattr(slide, "file", None))]
    return [
        f"{file.path.name} was converted from {unit_name(code)} to {unit_name(net.unit_code)}"
        for file in files
        if conversion(code := file.content.unit_code, net.unit_code) != 1
    ]


@contextmanager
def _naming(option: str) -> Iterator[None]:
    try:
        yield
    except SceneError as error:
        raise SandboxError(f"{option}: {error.problems[0].message}") from error


def choices_from(text: str) -> list[Choice]:
    if text.lower().startswith("at:"):
        return [numbers_from("at", text[3:], 3)]
    if text.lower().startswith("layer:"):
        return [text]
    return [int(word) if re.fullmatch(r"-?\d+", word) else word for word in _words(text)]


def assignments_from(
    option: str, texts: list[str] | None, count: int
) -> list[tuple[str, list[float]]]:
    parts = [text.rpartition("=") for text in texts or ()]
    for name, _, value in parts:
        if not name:
            raise SandboxError(f"{option} {value}: expected a name, then =, then its value")
    return [(name, numbers_from(option, value, count)) for name, _, value in parts]


def numbers_from(option: str, text: str, count: int) -> list[float]:
    try:
        numbers = [float(word) for word in _words(text)]
    except ValueError:
        numbers = []
    if len(numbers) != count or not np.isfinite(numbers).all():
        expected = "a number" if count == 1 else "three numbers, such as 0,0,-1"
        raise SandboxError(f"{option} {text}: expected {expected}")
    return numbers


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,()\[\]]+", text)
