"""Pydantic's errors, in words that name the key and say what it should have been."""

import json
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple

import pydantic
from pydantic_core import ErrorDetails

from sandbox.errors import InvalidValueError, Problem, SceneError, suggest
from sandbox.schema import paths, tree
from sandbox.schema.forms import Kinds, ListOf, params
from sandbox.schema.values import ValueType

_MOST_REPORTED = 100  # Each takes a search for what was meant.


class ValidationError(NamedTuple):
    """One thing that is wrong, and the path to it."""

    keys: paths.Keys
    message: str


def from_pydantic(error: pydantic.ValidationError, root: tree.Node) -> Iterable[ValidationError]:
    """`root` holds the table that was being validated."""
    return (_explain(detail, root) for detail in error.errors(include_input=False))


def raise_errors(errors: Iterable[ValidationError]) -> None:
    """Raise a `SceneError` with these, if there are any."""
    first: dict[paths.Keys, str] = {}
    for keys, message in islice(errors, _MOST_REPORTED):
        first.setdefault(keys, message)  # A value that fits no branch of a union fails for each.
    if first:
        raise SceneError(*(Problem(paths.text(keys), why) for keys, why in first.items())) from None


def unknown_key(key: object, declaration: type) -> str:
    declared = params(declaration)
    for name, about in declared.items():
        if name.endswith(f"_{key}"):
            return f"did you mean {name}?"
        if (
            name in ("draw", "shape")
            and isinstance(about.form, Kinds)
            and any(key in params(kind) for kind in about.form.values())
        ):
            return f"did you mean {name}.{key}?"
    advice = suggest(key, sorted(declared))
    return advice if advice.endswith("?") else f"unknown key: {advice}"


def _explain(detail: ErrorDetails, root: tree.Node) -> ValidationError:
    where, kind = detail["loc"], detail["type"]
    node = tree.descend(root, where)
    declaration = tree.declaration_of(node.form, node.value)
    if kind == "unknown_type":
        return ValidationError((*node.keys, "type"), detail["msg"])
    if declaration and kind in ("unexpected_keyword_argument", "invalid_key"):
        return ValidationError(
            (*node.keys, str(where[-1])), _unknown_or_doubled(where[-1], declaration)
        )
    if declaration and kind == "missing":
        return ValidationError(
            where, f"missing: expected {_expectation(params(declaration)[str(where[-1])].form)}"
        )
    if kind == "value_error":
        error = detail["ctx"]["error"]
        return ValidationError(
            node.keys + (error.keys if isinstance(error, InvalidValueError) else ()), str(error)
        )
    message = f"expected {_expectation(node.form)}, got {_shown(node.value)}"
    if isinstance(node.form, ValueType) and node.form.choices and isinstance(node.value, str):
        advice = suggest(node.value, node.form.choices)
        message += f": {advice}" if advice.endswith("?") else ""
    return ValidationError(node.keys, message)


def _unknown_or_doubled(key: object, declaration: type) -> str:
    same = tree.spelling(key, params(declaration))
    return unknown_key(key, declaration) if same == key else f"the same key as {same}: keep one"


def _expectation(form: object) -> str:
    if isinstance(form, ValueType):
        return form.expects
    return "a list of tables" if isinstance(form, ListOf) else "a table"


def _shown(value: Any) -> str:
    try:
        repr(value)
    except ValueError:  # Python will not print thousands of digits.
        return "a vast number"
    shown = (
        "a table"
        if isinstance(value, Mapping)
        else json.dumps(value, default=str, ensure_ascii=False)
    )
    return shown if len(shown) < 60 else f"{shown[:57]}..."
