"""Walking a scene by its declarations.

A node may be a validated object or the raw table that it is made from, so the same walks serve a
good scene, a half-edited one, and a file that is full of mistakes.
"""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from sandbox.schema.forms import (
    Form,
    Kind,
    Kinds,
    ListOf,
    Named,
    Param,
    Table,
    implied_defaults,
    params,
)
from sandbox.schema.frozen_map import FrozenMap
from sandbox.schema.paths import Keys
from sandbox.schema.values import ValueType

T = TypeVar("T")


class Node(NamedTuple):
    keys: Keys
    value: Any
    form: Form
    about: Param | None  # None for an item of a list or a section.


def declaration_of(form: Form, value: Any) -> type | None:
    """The class that declares a table's keys, if `value` is a table and its type is known."""
    if dataclasses.is_dataclass(value) and isinstance(form, Table | Kinds):
        return type(value)
    if isinstance(form, Table) and isinstance(value, Mapping):
        return form.declaration
    if isinstance(form, Kinds):
        name = value.get("type") if isinstance(value, Mapping) else value
        return form.get(name) if isinstance(name, str) else None
    return None


def values_of(table: object) -> dict[str, Any]:
    """A validated table's values by key, without what it has cached."""
    state = vars(table)
    return {key: state[key] for key in params(type(table))}


def table_of(declaration: type[T], values: dict[str, Any]) -> T:
    """From the values of all its keys, which are known to be valid. It keeps the dict."""
    table = object.__new__(declaration)
    object.__setattr__(table, "__dict__", values)
    return table


def altered(table: T, /, **values: Any) -> T:
    """As `dataclasses.replace`, for values that are known to be valid."""
    return table_of(type(table), values_of(table) | values)


def opened(value: Any) -> Any:
    """One level of a value as a dict or a list that can be changed."""
    if isinstance(value, Kind):
        return {"type": value.type} | values_of(value)
    if dataclasses.is_dataclass(value) and params(type(value)):
        return values_of(value)
    if isinstance(value, FrozenMap):
        return value.copy()
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, list | tuple) else value


def children(node: Node) -> Iterator[Node]:
    """The tables, list items and declared values directly under a node."""
    keys, value, form, _ = node
    if isinstance(form, Named) and isinstance(value, Mapping):
        yield from (Node((*keys, name), value[name], form.item, None) for name in value)
    elif isinstance(form, ListOf) and isinstance(value, list | tuple):
        yield from (Node((*keys, i), item, form.item, None) for i, item in enumerate(value))
    elif (declaration := declaration_of(form, value)) and not isinstance(value, str):
        table = value if isinstance(value, Mapping) else vars(value)
        for key, about in _params_of(declaration, value).items():
            if key in table:
                yield Node((*keys, key), table[key], about.form, about)


def child_at(node: Node, key: str | int) -> Node | None:
    """The one of a node's `children` that has this key."""
    keys, value, form, _ = node
    if isinstance(form, Named) and isinstance(value, Mapping):
        if key in value:
            return Node((*keys, key), value[key], form.item, None)
    elif isinstance(form, ListOf) and isinstance(value, list | tuple):
        if isinstance(key, int) and 0 <= key < len(value):
            return Node((*keys, key), value[key], form.item, None)
    elif (declaration := declaration_of(form, value)) and not isinstance(value, str):
        table = value if isinstance(value, Mapping) else vars(value)
        declared = _params_of(declaration, value)
        if isinstance(key, str) and key in table and (about := declared.get(key)):
            return Node((*keys, key), table[key], about.form, about)
    return None


def _params_of(declaration: type, table: Any) -> Mapping[str, Param]:
    """With the defaults that this table has."""
    declared, implied = params(declaration), implied_defaults(table)
    own = {key: dataclasses.replace(declared[key], default=implied[key]) for key in implied}
    return {**declared, **own} if own else declared


def root(scene: object) -> Node:
    return Node((), scene, Table(type(scene)), None)


def walk(node: Node) -> Iterator[Node]:
    """A node and everything under it, parents first."""
    yield node
    for child in children(node):
        yield from walk(child)


def descend(node: Node, keys: Keys) -> Node:
    """The deepest node along `keys` that exists and is declared."""
    for key in keys:
        deeper = child_at(node, key)
        if deeper is None:
            break
        node = deeper
    return node


def plain(value: Any) -> Any:
    """A deep copy in lists and dicts, with any NumPy values as Python's own."""
    if type(value) in (float, int, str, bool):
        return value
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def respelled(form: Form, value: Any) -> Any:
    """Raw data with `colour` read as `color`, and choices in lower case."""
    if isinstance(value, str) and isinstance(form, ValueType) and value.lower() in form.choices:
        return value.lower()
    if isinstance(value, list | tuple):
        return [respelled(form.item if isinstance(form, ListOf) else form, item) for item in value]
    if not isinstance(value, Mapping):
        return value
    if isinstance(form, Named):
        return {name: respelled(form.item, item) for name, item in value.items()}
    declaration = declaration_of(form, value)
    declared = params(declaration) if declaration else {}
    table = {}
    for written, item in value.items():
        key = spelling(written, declared)
        if key != written and key in value:
            key = written  # Both spellings at once: leave this one to be reported.
        table[key] = respelled(declared[key].form, item) if key in declared else item
    return table


def spelling(key: Any, declared: Mapping[str, Param]) -> Any:
    american = key.replace("colour", "color") if isinstance(key, str) else key
    return american if american in declared else key
