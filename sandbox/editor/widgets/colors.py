"""Widgets for colours, colour ranges and palettes."""

from typing import Any

from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.widgets.field import Field, one_or_two, side_by_side
from sandbox.maths import colors

_PER_ROW = 6


def color(value: str, _: Field | None = None) -> str:
    swatch, flags = imgui.ImVec4(*colors.srgb(value), 1), imgui.ColorEditFlags_
    if imgui.color_button(
        "##", swatch, flags.no_alpha | flags.no_drag_drop, (imgui.calc_item_width(), 0)
    ):
        imgui.open_popup("picker")
    if imgui.begin_popup("picker"):
        imgui.set_next_item_width(200)
        changed, new = imgui.color_picker3(
            "##", list(colors.srgb(value)), flags.no_side_preview | flags.display_hex
        )
        if changed:
            value = colors.to_hex([min(max(part, 0), 1) for part in list(new)[:3]])
        imgui.end_popup()
    return value


def color_or_range(value: Any, field: Field) -> Any:
    return one_or_two(
        value, field, color, lambda two, _: side_by_side(two, color, field), lambda one: (one, one)
    )


def palette(value: tuple[str, ...], _: Field) -> tuple[str, ...]:
    kept, side = [], imgui.get_frame_height()
    for index, each in enumerate(value):
        imgui.push_id(index)
        imgui.set_next_item_width(side)
        kept.append(color(each))
        imgui.pop_id()
        if (index + 1) % _PER_ROW:
            imgui.same_line(0, 2)
    if imgui.button(theme.ADD, (side, 0)):
        kept.append(kept[-1] if kept else "#ffffff")
    imgui.same_line(0, 2)
    if value and imgui.button(theme.LESS, (side, 0)):
        kept.pop()
    return tuple(kept)
