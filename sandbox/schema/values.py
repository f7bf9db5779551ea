"""The types of value that a scene is made of. Validation and widgets go by these alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, TypeVar

from PIL import ImageColor
from pydantic import AfterValidator, BeforeValidator, Field, Strict, WithJsonSchema

from sandbox.errors import suggest
from sandbox.maths import colors

T = TypeVar("T")
ALL = "all"  # How a file says None, for the one key of names whose default is not None.


@dataclass(frozen=True)
class ValueType:
    """A value that is edited as a whole. `expects` completes the sentence "expected ..."."""

    name: str
    expects: str
    choices: tuple[str, ...] = ()


def bounds(value: float | Sequence[float]) -> tuple[float, float]:
    """The two ends of a number or a range."""
    low, high = value if isinstance(value, Sequence) else (value, value)
    return float(low), float(high)


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _ordered(value: T) -> T:
    if isinstance(value, tuple) and value[0] > value[1]:
        raise ValueError(f"a range is [low, high]: did you mean [{value[1]:g}, {value[0]:g}]?")
    return value


def _not_zero(vector: tuple[float, ...]) -> tuple[float, ...]:
    if max(map(abs, vector)) < 1e-30:
        raise ValueError("a direction cannot be [0, 0, 0]")
    return vector


def _color(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) == 3 and not isinstance(value[0], str):
        are_channels = all(type(part) in (int, float) and 0 <= part <= 1 for part in value)
        if not are_channels:
            raise ValueError(f"three numbers of a colour run from 0 to 1, unlike {list(value)}")
        return colors.to_hex(value)
    if isinstance(value, str):
        try:
            colors.srgb(value)
        except ValueError:
            advice = suggest(value, ImageColor.colormap)
            hint = f": {advice}" if advice.endswith("?") else ""
            raise ValueError(f'expected {_A_COLOUR}, got "{value}"{hint}') from None
    return value


def _in_time_order(keys: tuple[tuple[float, T], ...]) -> tuple[tuple[float, T], ...]:
    for (earlier, _), (later, _) in pairwise(keys):
        if later < earlier:
            raise ValueError(f"keys go in rising order, but {later:g} comes after {earlier:g}")
    return keys


def _within_life(keys: tuple[tuple[float, T], ...]) -> tuple[tuple[float, T], ...]:
    for share, _ in keys:
        if not 0 <= share <= 1:
            raise ValueError(f"a key starts with a share of life from 0 to 1, not {share:g}")
    return keys


_Float = Annotated[float, Strict()]
_Int = Annotated[int, Strict(), BeforeValidator(_whole)]
_Str = Annotated[str, Strict()]
_CHANNELS = {"items": {"type": "number", "minimum": 0, "maximum": 1}, "minItems": 3, "maxItems": 3}
_Color = Annotated[
    str,
    Strict(),
    BeforeValidator(_color),
    WithJsonSchema({"type": ["string", "array"], **_CHANNELS}),
]
_Triple = tuple[_Float, _Float, _Float]
_Keys = Annotated[tuple[tuple[_Float, T], ...], Field(min_length=1), AfterValidator(_in_time_order)]
_A_COLOUR = 'a colour such as "#ff8800" or "orange"'

Number = Annotated[_Float, ValueType("number", "a number")]
Integer = Annotated[_Int, ValueType("integer", "a whole number")]
Switch = Annotated[bool, Strict(), ValueType("switch", "true or false")]
Text = Annotated[_Str, ValueType("text", "text in quotes")]
Name = Annotated[_Str, ValueType("name", "a name in quotes")]
Names = Annotated[tuple[_Str, ...], ValueType("names", 'a list of names such as ["spray"]')]
Pair = Annotated[tuple[_Float, _Float], ValueType("two numbers", "two numbers")]
IntegerPair = Annotated[tuple[_Int, _Int], ValueType("two integers", "two whole numbers")]
IntegerTriple = Annotated[
    tuple[_Int, _Int, _Int], ValueType("three integers", "three whole numbers")
]
NodeNumbers = Annotated[tuple[_Int, ...], ValueType("nodes", "a list of node numbers")]
NodePairs = Annotated[
    tuple[tuple[_Int, _Int], ...], ValueType("node pairs", "a list of pairs such as [[0, 1]]")
]
NodeTriples = Annotated[
    tuple[tuple[_Int, _Int, _Int], ...],
    ValueType("node triples", "a list of triples such as [[0, 1, 2]]"),
]
OneOrEach = Annotated[
    _Float | tuple[_Float, ...], ValueType("one or each", "a number, or a list with one for each")
]
Vectors = Annotated[
    tuple[_Triple, ...],
    Field(min_length=1),
    ValueType("vectors", "a list of one or more [x, y, z]"),
]
Vector = Annotated[_Triple, ValueType("vector", "three numbers, [x, y, z]")]
Direction = Annotated[Vector, AfterValidator(_not_zero)]
Range = Annotated[
    _Float | tuple[_Float, _Float],
    AfterValidator(_ordered),
    ValueType("range", "a number or a range, [low, high]"),
]
IntegerRange = Annotated[
    _Int | tuple[_Int, _Int],
    AfterValidator(_ordered),
    ValueType("integer range", "a whole number or a range, [low, high]"),
]
Color = Annotated[_Color, ValueType("color", _A_COLOUR)]
ColorRange = Annotated[
    _Color | tuple[_Color, _Color], ValueType("color range", f"{_A_COLOUR}, or a range of two")
]
Palette = Annotated[tuple[_Color, ...], ValueType("palette", f"a list, each {_A_COLOUR}")]
Curve = Annotated[_Keys[_Float], ValueType("curve", "a list of keys such as [[0, 1], [2, 0]]")]
Keyframes = Annotated[
    _Keys[Annotated[bool, Strict()] | _Float | _Str | tuple[_Float, ...] | tuple[_Str, _Str]],
    ValueType("keyframes", "a list of [seconds, value] such as [[0, 20], [2, 5]]"),
]
LifeCurve = Annotated[
    _Keys[_Float],
    AfterValidator(_within_life),
    ValueType("life curve", "a list of [share of life, factor] such as [[0, 1], [1, 0]]"),
]
Gradient = Annotated[
    _Keys[_Color], ValueType("gradient", 'a list of keys such as [[0, "blue"], [10, "red"]]')
]
LifeGradient = Annotated[
    _Keys[_Color],
    AfterValidator(_within_life),
    ValueType("life gradient", 'a list of [share of life, colour] such as [[0, "red"]]'),
]
