"""The JSON Schema of a scene file, written from the declarations."""

import dataclasses
import json
from pathlib import Path

import pydantic

from sandbox.scene.document import Scene
from sandbox.scene.saving import as_data
from sandbox.schema import tree
from sandbox.schema.declarations import REQUIRED, Kinds, ListOf, Named, Table, params
from sandbox.schema.values import ALL

FILE = Path(__file__).parents[1] / "docs" / "scene.schema.json"


def text():
    definitions = {}
    scene = table(Scene, definitions)
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "A scene"}
    # A line for each class keeps the file small, and its changes readable.
    lines = (f" {json.dumps(name)}: {compact(each)}" for name, each in sorted(definitions.items()))
    return compact(head | scene)[:-1] + ',\n"$defs": {\n' + ",\n".join(lines) + "\n}}\n"


def compact(value):
    return json.dumps(value, ensure_ascii=False)


def table(declaration, definitions):
    hints = {field.name: field.type for field in dataclasses.fields(declaration)}
    keys, required = (
        {},
        [k for k, about in params(declaration).items() if about.default is REQUIRED],
    )
    for key, about in params(declaration).items():
        if isinstance(about.form, Table | Kinds | ListOf | Named):
            keys[key] = nested(about.form, definitions)
        else:
            keys[key] = value(hints[key], about)
            if about.default not in (REQUIRED, None):
                keys[key]["default"] = as_data(
                    tree.Node((), about.default, about.form, about), None
                )
        keys[key]["description"] = about.help + f" ({about.unit})" * bool(about.unit)
    keys |= {key.replace("color", "colour"): each for key, each in keys.items()}
    if hasattr(declaration, "type"):
        keys["type"] = {"const": declaration.type}
    schema = {"type": "object", "properties": keys, "additionalProperties": False}
    return schema | ({"required": required} if required else {})


def nested(form, definitions):
    match form:
        case ListOf(item):
            return {"type": "array", "items": nested(item, definitions)}
        case Named(item):
            return {"type": "object", "additionalProperties": nested(item, definitions)}
        case Table(declaration):
            if declaration.__name__ not in definitions:
                definitions[declaration.__name__] = table(declaration, definitions)
            return {"$ref": f"#/$defs/{declaration.__name__}"}
    tables = [nested(Table(kind), definitions) for kind in form.values()]
    # A table that has only a type can be written as that word.
    return {"anyOf": [{"enum": list(form)}, {"required": ["type"], "anyOf": tables}]}


def value(hint, about):
    if about.form.name == "file":
        return {"type": "string"}
    if about.optional and about.default is not None:
        return {"anyOf": [{"const": ALL}, {"type": "array", "items": {"type": "string"}}]}
    return limited(pydantic.TypeAdapter(hint).json_schema(), about.limits)


def limited(schema, limits):
    """With the limits on every number in it. TOML has no null."""
    if isinstance(schema, list):
        return [limited(each, limits) for each in schema if each != {"type": "null"}]
    if not isinstance(schema, dict):
        return schema
    schema = {key: limited(each, limits) for key, each in schema.items()}
    if len(schema.get("anyOf", ())) == 1:
        return schema["anyOf"][0]
    is_number = schema.get("type") in ("number", "integer")
    return ({"minimum": limits[0], "maximum": limits[1]} if is_number else {}) | schema
