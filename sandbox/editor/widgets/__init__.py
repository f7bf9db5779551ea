"""A widget for each type of value. Each takes the value and returns it, changed or not."""

from typing import Any

from sandbox.editor.widgets import colors, keys, numbers, words
from sandbox.editor.widgets.field import Widget

# Each type's widget, and the value that an absent key of that type starts from.
WIDGETS: dict[str, tuple[Widget, Any]] = {
    "number": (numbers.number, 1.0),
    "integer": (numbers.number, 1),
    "vector": (numbers.vector, None),
    "two numbers": (numbers.several, None),
    "two integers": (numbers.several, None),
    "three integers": (numbers.several, None),
    "range": (numbers.number_or_range, None),
    "integer range": (numbers.number_or_range, None),
    "one or each": (numbers.one_or_each, 1.0),
    "switch": (words.switch, None),
    "text": (words.text, None),
    "file": (words.file, None),
    "choice": (words.choice, None),
    "name": (words.choice, None),
    "names": (words.names, ()),
    "node choices": (words.node_choices, (0,)),
    "pins": (words.pins, None),
    "nodes": (words.written, (0,)),
    "node pairs": (words.written, None),
    "node triples": (words.written, None),
    "vectors": (words.written, None),
    "color": (colors.color, "#ffffff"),
    "color range": (colors.color_or_range, None),
    "palette": (colors.palette, None),
    "curve": (keys.curve, ((0.0, 1.0), (5.0, 1.0))),
    "life curve": (keys.curve, ((0.0, 1.0), (1.0, 0.0))),
    "gradient": (keys.gradient, ((0.0, "#4080ff"), (10.0, "#ffffff"))),
    "life gradient": (keys.gradient, ((0.0, "#ffffff"), (1.0, "#ff6020"))),
}
# These get a line of their own, under their label.
WIDE = ("vector", "curve", "life curve", "gradient", "life gradient", "node pairs", "vectors")
