"""A widget for each type of value. Each takes the value and returns it, changed or not."""

import json
import tomllib
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from imgui_bundle import imgui

from sandbox.core import colors
from sandbox.core.declarations import LARGEST, Param
from sandbox.core.values import ValueType, bounds
from sandbox.editor import theme


class Field(NamedTuple):
    about: Param
    names: Sequence[str] = ()  # What a name may be.


Widget = Callable[[Any, Field], Any]

_SHARE = Field(Param(0.0, "", limits=(0, 1)))
_ANY = Field(Param(0.0, "", limits=(0, LARGEST)))


def number(value: Any, field: Field, prefix: str = "") -> Any:
    about, is_whole = field.about, isinstance(value, int)
    low, high = about.slider or about.limits
    style = prefix + ("%.0f" if is_whole or 1e4 <= abs(value) < 1e7 else "%.4g")
    flags = imgui.SliderFlags_.logarithmic.value * about.logarithmic
    if high < LARGEST:
        changed, new = imgui.slider_float("##", value, low, high, style, flags)
    else:
        changed, new = imgui.drag_float("##", value, max(abs(value) / 200, 0.02), low, high, style)
    if not changed:
        return value
    new = min(max(float(f"{new:.6g}"), about.limits[0]), about.limits[1])
    return round(new) if is_whole else new


def _side_by_side(
    values: Sequence[Any], widget: Widget, field: Field, spare: float = 0
) -> tuple[Any, ...]:
    gap = imgui.get_style().item_inner_spacing.x
    width = (imgui.get_content_region_avail().x - spare - gap * (len(values) - 1)) / len(values)
    results = []
    for index, value in enumerate(values):
        if index:
            imgui.same_line(0, gap)
        imgui.push_id(index)
        imgui.set_next_item_width(width)
        results.append(widget(value, field))
        imgui.pop_id()
    return tuple(results)


def _numbers(value: Sequence[Any], field: Field) -> tuple[Any, ...]:
    return _side_by_side(value, number, field)


def _vector(value: Sequence[float], field: Field) -> tuple[Any, ...]:
    labelled = list(zip(value, "xyz", strict=True))
    return _side_by_side(labelled, lambda part, _: number(part[0], field, f"{part[1]}   "), field)


def _one_or_two(widget: Widget, value: Any, field: Field) -> Any:
    """A value or a range, with a button that turns one into the other."""
    is_range, side = isinstance(value, tuple), imgui.get_frame_height()
    new = _side_by_side(value if is_range else (value,), widget, field, spare=side + 4)
    imgui.same_line(0, 4)
    flipped = imgui.button("=" if is_range else "±", (side, side))
    imgui.set_item_tooltip("Make it one value" if is_range else "Make it a random range")
    return (new[0], new[-1]) if is_range != flipped else new[0]


def _range(value: Any, field: Field) -> Any:
    new = _one_or_two(number, value, field)
    if isinstance(new, tuple) and new[0] > new[1]:  # The end that is dragged pushes the other.
        return (new[0],) * 2 if new[0] != bounds(value)[0] else (new[1],) * 2
    return new


def _switch(value: bool, _: Field) -> bool:
    return imgui.checkbox("##", value)[1]


def _text(value: str, _: Field) -> str:
    """It is taken on Enter or on leaving the field, as half a word is seldom valid."""
    new = imgui.input_text("##", value)[1]
    return new if imgui.is_item_deactivated_after_edit() else value


def _written(value: Any, field: Field) -> Any:
    """A list, typed as in a scene file."""
    shown = json.dumps(value)
    if (typed := _text(shown, field)) == shown:
        return value
    try:
        return tomllib.loads(f"value = {typed}")["value"]
    except ValueError:
        return typed


def _file(value: Any, field: Field) -> Any:
    shown = str(value.path) if value else ""
    new = _text(shown, field)
    return value if new == shown else new.strip().strip('"')


def pick(value: str, choices: Sequence[str]) -> str:
    if imgui.begin_combo("##", value, imgui.ComboFlags_.height_largest.value):
        for choice in choices:
            if imgui.selectable(choice, choice == value)[0]:
                value = choice
        imgui.end_combo()
    return value


def _choice(value: str, field: Field) -> str:
    assert isinstance(field.about.form, ValueType)
    return pick(value, field.about.form.choices or field.names)


def _names(value: tuple[str, ...], field: Field) -> tuple[str, ...]:
    if imgui.begin_combo("##", ", ".join(value) or "nothing"):
        for name in field.names:
            if imgui.checkbox(name, name in value)[0]:
                value = tuple(n for n in value if n != name) if name in value else (*value, name)
        imgui.end_combo()
    return value


def _pins(value: Any, field: Field) -> Any:
    assert isinstance(field.about.form, ValueType)
    rule = value if isinstance(value, str) else "by number" if value else "none"
    chosen = pick(rule, ("none", *field.about.form.choices, "by number"))
    if chosen != rule:
        return {"none": (), "by number": (0,)}.get(chosen, chosen)
    if rule != "by number":
        return value
    imgui.push_id("numbers")
    imgui.set_next_item_width(-1)
    words = _text(", ".join(map(str, value)), field).replace(",", " ").split()
    imgui.pop_id()
    return tuple(int(word) if word.isdecimal() else word for word in words)


def _color(value: str, _: Field) -> str:
    swatch = imgui.ImVec4(*colors.srgb(value), 1)
    if imgui.color_button(
        "##", swatch, imgui.ColorEditFlags_.no_alpha.value, (imgui.calc_item_width(), 0)
    ):
        imgui.open_popup("picker")
    if imgui.begin_popup("picker"):
        changed, new = imgui.color_picker3("##", list(colors.srgb(value)))
        value = (
            colors.to_hex([min(max(part, 0), 1) for part in list(new)[:3]]) if changed else value
        )
        imgui.end_popup()
    return value


def _rows(
    items: tuple[Any, ...], widget: Callable[[Any], Any], fresh: Any, least: int
) -> tuple[Any, ...]:
    """A list with a row for each item, and buttons to remove and add."""
    kept = []
    for index, item in enumerate(items):
        imgui.push_id(index)
        imgui.begin_disabled(len(items) <= least)
        removed = imgui.button(theme.REMOVE)
        imgui.end_disabled()
        imgui.same_line(0, 4)
        imgui.set_next_item_width(-1)
        new = widget(item)
        kept += [] if removed else [new]
        imgui.pop_id()
    return (*kept, fresh) if imgui.button(theme.ADD, (-1, 0)) else tuple(kept)


def _palette(value: tuple[str, ...], field: Field) -> tuple[str, ...]:
    return _rows(value, lambda color: _color(color, field), value[-1] if value else "#ffffff", 0)


def _preview(keys: Sequence[tuple[float, Any]], end: float) -> None:
    """A strip of the gradient, or a plot of the curve."""
    places, values = zip(*keys, strict=True)
    where = np.linspace(0, end, 48)
    if not isinstance(values[0], str):
        curve = np.interp(where, places, values).astype(np.float32)
        imgui.plot_lines(
            "##plot", curve, scale_min=0, scale_max=max(*values, 1), graph_size=(-1, 32)
        )
        return
    (left, top), width = (
        imgui.get_cursor_screen_pos(),
        imgui.get_content_region_avail().x / len(where),
    )
    channels = [
        np.interp(where, places, channel) for channel in np.array(list(map(colors.srgb, values))).T
    ]
    for k, (red, green, blue) in enumerate(zip(*channels, strict=True)):
        corners = (round(left + k * width), top), (round(left + (k + 1) * width), top + 14)
        imgui.get_window_draw_list().add_rect_filled(
            *corners, imgui.get_color_u32(imgui.ImVec4(red, green, blue, 1))
        )
    imgui.dummy((0, 14))


def _keys(place: Field, widget: Widget) -> Widget:
    def edit_key(key: tuple[float, Any]) -> tuple[Any, ...]:
        parts = ((number, key[0], place), (widget, key[1], _ANY))
        return _side_by_side(parts, lambda part, _: part[0](*part[1:]), place)

    def edit(value: tuple[tuple[float, Any], ...], _: Field) -> tuple[Any, ...]:
        end = 1.0 if place is _SHARE else value[-1][0] or 1.0
        _preview(value, end)
        # A new key goes in the middle of the widest gap.
        (after, level), (before, _level) = max(
            pairwise([*value, (end, None)]), key=lambda p: p[1][0] - p[0][0]
        )
        keys = _rows(value, edit_key, ((after + before) / 2, level), 1)
        keys = tuple(sorted(keys, key=lambda key: key[0])) if len(keys) > len(value) else keys
        # A key stops at its neighbours, so that it keeps its row while it is dragged.
        return keys if all(a[0] <= b[0] for a, b in pairwise(keys)) else value

    return edit


# Each type's widget, and the value that an absent key of that type starts from.
WIDGETS: dict[str, tuple[Widget, Any]] = {
    "number": (number, 1.0),
    "integer": (number, 1),
    "vector": (_vector, None),
    "two numbers": (_numbers, None),
    "two integers": (_numbers, None),
    "range": (_range, None),
    "integer range": (_range, None),
    "switch": (_switch, None),
    "text": (_text, None),
    "file": (_file, None),
    "choice": (_choice, "xpbd"),
    "name": (_choice, None),
    "names": (_names, ()),
    "pins": (_pins, None),
    "three integers": (_numbers, None),
    "nodes": (_written, (0,)),
    "node pairs": (_written, None),
    "node triples": (_written, None),
    "vectors": (_written, ((0.0, 0.0, 0.0),)),
    "one or each": (lambda v, field: (_written if isinstance(v, tuple) else number)(v, field), 1.0),
    "color": (_color, "#ffffff"),
    "color range": (lambda value, field: _one_or_two(_color, value, field), None),
    "palette": (_palette, None),
    "curve": (_keys(_ANY, number), ((0.0, 1.0), (5.0, 1.0))),
    "life curve": (_keys(_SHARE, number), ((0.0, 1.0), (1.0, 0.0))),
    "gradient": (_keys(_ANY, _color), ((0.0, "#4080ff"), (10.0, "#ffffff"))),
    "life gradient": (_keys(_SHARE, _color), ((0.0, "#ffffff"), (1.0, "#ff6020"))),
}
