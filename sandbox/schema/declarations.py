"""Declare once: a kind of thing is a frozen dataclass whose fields describe themselves.

Validation, error messages, saving and the overlay's widgets all read these declarations.
"""

import dataclasses
import functools
import inspect
import types
import typing
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal, TypeVar

import pydantic
from pydantic_core import PydanticCustomError, core_schema

from sandbox.compute.jit import Kernel
from sandbox.errors import MisfitError, Problem, SceneError, suggest
from sandbox.schema.values import ValueType

T = TypeVar("T")
REQUIRED: Any = dataclasses.MISSING

# Wide enough for any real scene, and narrow enough that products stay finite in float32.
LARGEST = 1e9
POSITIVE = (1e-9, LARGEST)
NOT_NEGATIVE = (0.0, LARGEST)
SHARE = (0.0, 1.0)


@dataclasses.dataclass(frozen=True)
class Table:
    """A table with the keys of one declaration."""

    declaration: type


@dataclasses.dataclass(frozen=True)
class ListOf:
    item: "Form"


@dataclasses.dataclass(frozen=True)
class Named:
    """Things by name, such as a scene's emitters."""

    item: "Form"


class Kind:
    """A declaration that is chosen by its `type` key."""

    type: ClassVar[str]
    kernels: ClassVar[tuple[Kernel[..., Any], ...]] = ()  # What it needs compiled before it runs.


class Kinds(Mapping[str, type]):
    """The kinds that may stand in one place, such as all the forces, by their `type`."""

    def __init__(self, *kinds: type[Kind]) -> None:
        self._kinds = {kind.type: kind for kind in kinds}
        self._ever = kinds  # Scenes may still hold a kind that has since been replaced.

    def __getitem__(self, name: str) -> type[Kind]:
        return self._kinds[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kinds)

    def __len__(self) -> int:
        return len(self._kinds)

    def __hash__(self) -> int:
        return id(self)

    def add(self, kind: type[Kind]) -> None:
        self._kinds[kind.type] = kind
        self._ever += (kind,)

    def __get_pydantic_core_schema__(self, *_: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(self._validate)

    def _validate(self, value: Any) -> Any:
        if isinstance(value, self._ever):
            return value
        if dataclasses.is_dataclass(value):
            classes = ", ".join(kind.__name__ for kind in self._kinds.values())
            raise ValueError(f"expected one of {classes}, got {type(value).__name__}")
        keys = {"type": value} if isinstance(value, str) else value
        if not isinstance(keys, Mapping) or "type" not in keys:
            raise ValueError(f"expected a table with a type, one of {', '.join(self)}")
        name = keys["type"]
        if not isinstance(name, str) or name not in self:
            advice = f'unknown type "{name}": {suggest(name, self)}'
            raise PydanticCustomError("unknown_type", "{advice}", {"advice": advice})
        return validate(self[name], {key: keys[key] for key in keys if key != "type"})


Form = ValueType | Table | Kinds | ListOf | Named


@dataclasses.dataclass(frozen=True)
class Param:
    """All that is known about one key."""

    default: Any
    help: str
    unit: str = ""
    limits: tuple[float, float] = (-LARGEST, LARGEST)
    slider: tuple[float, float] | None = None
    logarithmic: bool = False
    advanced: bool = False
    refers_to: tuple[str, ...] = ()  # The sections that its names come from.
    form: Form = ValueType("", "")
    optional: bool = False


def param(
    default: Any,
    help: str,
    *,
    unit: str = "",
    limits: tuple[float, float] = (-LARGEST, LARGEST),
    slider: tuple[float, float] | None = None,
    logarithmic: bool = False,
    advanced: bool = False,
    refers_to: tuple[str, ...] = (),
) -> Any:
    """Declare a key. `limits` are enforced; `slider` is the range that a widget offers."""
    about = Param(default, help, unit, limits, slider, logarithmic, advanced, refers_to)
    return dataclasses.field(default=default, metadata={Param: about})


@typing.dataclass_transform(frozen_default=True, kw_only_default=True)
def declare(cls: type[T]) -> type[T]:
    """Make `cls` a frozen, validated dataclass of the keys that it declares with `param`."""
    hints = dict(inspect.get_annotations(cls))
    for name, hint in hints.items():
        field = vars(cls).get(name)
        if isinstance(field, dataclasses.Field) and Param in field.metadata:
            check = functools.partial(_within, field.metadata[Param].limits)
            hints[name] = Annotated[hint, pydantic.AfterValidator(check)]
    cls.__annotations__ = hints
    config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    made = pydantic.dataclasses.dataclass(cls, frozen=True, kw_only=True, config=config)
    made.__init__ = _build_by_hand  # type: ignore[method-assign]
    return typing.cast(type[T], made)


def _build_by_hand(self: Any, *values: Any, **keys: Any) -> None:
    """A call of the class takes what a file would, and is refused in the same words."""
    from sandbox.schema import tree, validation_errors  # They import this module.

    form, name = Table(type(self)), type(self).__name__
    if values:
        raise SceneError(Problem(name, "expected each value with its key, as in rate=500"))
    keys = tree.respelled(form, tree.plain(keys))
    try:
        vars(self).update(vars(validate(type(self), keys)))
    except pydantic.ValidationError as error:
        found = validation_errors.explained(error, tree.Node((), keys, form, None))
        validation_errors.refuse(fault._replace(keys=(name, *fault.keys)) for fault in found)
    if hasattr(self, "_built_by_hand"):
        self._built_by_hand()


def validate(declaration: Any, keys: Any) -> Any:
    """Build a declaration from a table. Raises `pydantic.ValidationError`."""
    return _adapter(declaration).validate_python(keys)


def params(declaration: type) -> Mapping[str, Param]:
    """A declaration's keys: its own first, then those that it inherits."""
    return _params(declaration)


@functools.cache
def _params(declaration: type) -> Mapping[str, Param]:
    fields = {f.name: f for f in dataclasses.fields(declaration) if Param in f.metadata}
    names = [name for cls in declaration.__mro__ for name in inspect.get_annotations(cls)]
    return {name: _describe(fields[name]) for name in names if name in fields}


@functools.cache
def _adapter(declaration: type) -> pydantic.TypeAdapter[Any]:
    return pydantic.TypeAdapter(declaration)


def _describe(field: dataclasses.Field[Any]) -> Param:
    hint = typing.get_args(field.type)[0]
    optional = types.NoneType in typing.get_args(hint)
    about: Param = field.metadata[Param]
    return dataclasses.replace(about, form=_form(field.type), optional=optional)


def _form(hint: Any) -> Form:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        marks = [mark for mark in arguments[1:] if isinstance(mark, ValueType | Kinds)]
        return marks[-1] if marks else _form(arguments[0])
    if origin is Literal:
        return ValueType("choice", f"one of {', '.join(arguments)}", arguments)
    if origin in (typing.Union, types.UnionType):
        return _form(arguments[0])
    if origin is tuple:
        return ListOf(_form(arguments[0]))
    if origin is Mapping:
        return Named(_form(arguments[1]))
    return Table(hint)


def _within(limits: tuple[float, float], value: T, place: tuple[int, ...] = ()) -> T:
    if isinstance(value, tuple):
        for index, part in enumerate(value):
            _within(limits, part, (*place, index))
    elif isinstance(value, int | float) and not limits[0] <= value <= limits[1]:
        expected = f"expected a number from {limits[0]:g} to {limits[1]:g}, got {value}"
        raise MisfitError(place, expected)
    return value
