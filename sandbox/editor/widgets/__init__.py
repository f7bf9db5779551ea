"""A widget for each type of value. Each takes the value and returns it, changed or not."""

from typing import Any

from sandbox.editor.widgets import colors, curves, inputs, numbers
from sandbox.editor.widgets.field import Widget

# Each type's widget, and the value that an absent key of that type starts from.
WIDGETS: dict[str, tuple[Widget, Any]] = {
    "number": (numbers.number, 1.0),
    "integer": (numbers.number, 1),
    "vector": (numbers.vector, (0.0, 0.0, 0.0)),
    "two numbers": (numbers.several, (0.0, 1.0)),
    "two integers": (numbers.several, None),
    "three integers": (numbers.resolution, None),
    "range": (numbers.number_or_range, None),
    "integer range": (numbers.number_or_range, None),
    "one or each": (numbers.one_or_each, 1.0),
    "switch": (inputs.switch, None),
    "text": (inputs.text, ""),
    "file": (inputs.file, None),
    "choice": (inputs.choice, None),
    "name": (inputs.choice, None),
    "names": (inputs.names, ()),
    "one or two names": (inputs.one_or_two_names, None),
    "pieces": (inputs.toml_value, None),
    "node choices": (inputs.node_choices, (0,)),
    "pins": (inputs.pins, None),
    "nodes": (inputs.toml_value, (0,)),
    "node pairs": (inputs.toml_value, None),
    "node triples": (inputs.toml_value, None),
    "vectors": (inputs.toml_value, None),
    "keyframes": (inputs.toml_value, None),
    "color": (colors.color, "#ffffff"),
    "color range": (colors.color_or_range, None),
    "palette": (colors.palette, None),
    "curve": (curves.curve, ((0.0, 1.0), (5.0, 1.0))),
    "life curve": (curves.curve, ((0.0, 1.0), (1.0, 0.0))),
    "gradient": (curves.gradient, ((0.0, "#4080ff"), (10.0, "#ffffff"))),
    "life gradient": (curves.gradient, ((0.0, "#ffffff"), (1.0, "#ff6020"))),
}
# These get a line of their own, under their label.
WIDE = ("curve", "life curve", "gradient", "life gradient", "node pairs", "vectors", "keyframes")
