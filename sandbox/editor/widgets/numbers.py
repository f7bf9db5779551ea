"""Sliders. Ctrl-click or double-click types a value, which may be beyond a slider's ends."""

import math
from collections.abc import Sequence
from typing import Any

from imgui_bundle import imgui

from sandbox.editor.widgets import inputs
from sandbox.editor.widgets.field import Field, one_or_two, side_by_side, stored_int
from sandbox.schema.declarations import LARGEST, Param


def number(value: Any, field: Field, style: str = "{} {unit}") -> Any:
    about = field.about
    low, high = about.slider or about.limits
    text = style.format(_number_format(value), unit=_unit(about)).strip()
    if about.unit == "m" and low < 0:  # A coordinate has no natural range.
        changed, new = imgui.drag_float("##", value, field.scale / 400, format=text)
    elif high < LARGEST:
        flags = imgui.SliderFlags_.logarithmic.value * about.logarithmic
        changed, new = slider("##", value, (low, high), text, flags)
    else:
        changed, new = imgui.drag_float("##", value, max(abs(value) / 200, 0.02), low, high, text)
    # A slider is float32, so even an untouched value would come back with other digits.
    is_typed = imgui.get_io().want_text_input
    return _sanitized(new, value, about, 7 if is_typed else 4) if changed else value


def slider(
    label: str, value: float, ends: tuple[float, float], text: str, flags: int = 0
) -> tuple[bool, float]:
    """ImGui's, with a bar below the number in place of a grab that would cover it."""
    for grab in (imgui.Col_.slider_grab, imgui.Col_.slider_grab_active):
        imgui.push_style_color(grab.value, 0)
    result = imgui.slider_float(label, value, *ends, text, flags)
    imgui.pop_style_color(2)
    if not (imgui.is_item_active() and imgui.get_io().want_text_input):
        is_logarithmic = bool(flags & imgui.SliderFlags_.logarithmic.value) and ends[0] >= 0
        if is_logarithmic:  # ImGui's scale starts no lower than the format's last decimal.
            ends = max(ends[0], 0.1 ** int(text.partition("%.")[2][0])), ends[1]
        _bar(*sorted(_to_fraction(each, ends, is_logarithmic) for each in (0, value)))
    return result


def _bar(first: float, last: float) -> None:
    """Along the foot of the last item, between two shares of its width."""
    (left, top), (right, bottom) = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    start, end = left + first * (right - left - 3), left + last * (right - left - 3) + 3
    canvas, color = imgui.get_window_draw_list(), imgui.Col_.check_mark.value
    is_lit = imgui.is_item_hovered() or imgui.is_item_active()
    canvas.add_rect_filled((start, top), (end, bottom - 2), imgui.get_color_u32(color, 0.08))
    canvas.add_rect_filled(
        (start, bottom - 2), (end, bottom), imgui.get_color_u32(color, 1 if is_lit else 0.65)
    )


def several(value: Sequence[Any], field: Field) -> tuple[Any, ...]:
    return side_by_side(value, lambda part, _: number(part, field, "{}"), field)


def resolution(value: Sequence[int], field: Field) -> tuple[Any, ...]:
    """Commits when a slider is let go, as each value on the way would build its object anew."""
    return side_by_side(value, _on_release, field)


def _on_release(value: int, field: Field) -> int:
    held = number(stored_int("held") or value, field, "{}")
    stored_int("held", held * imgui.is_item_active())
    return int(held) if imgui.is_item_deactivated_after_edit() else value


def vector(value: Sequence[float], field: Field) -> tuple[Any, ...]:
    labelled = list(zip(value, "xyz", strict=True))
    return side_by_side(labelled, lambda part, _: number(part[0], field, f"{part[1]} {{}}"), field)


def one_or_each(value: Any, field: Field) -> Any:
    if not isinstance(value, tuple):
        imgui.set_next_item_width(-imgui.get_frame_height() - 4)
        value = number(value, field)
        imgui.same_line(0, 3)
        if imgui.button("[ ]", (imgui.get_frame_height(), 0)):
            imgui.open_popup("each")
        imgui.set_item_tooltip("Type a list, with one for each")
        if imgui.begin_popup("each"):
            imgui.set_next_item_width(260)
            value = inputs.toml_value(value, field)
            imgui.end_popup()
        return value
    return inputs.toml_value(value, field)


def number_or_range(value: Any, field: Field) -> Any:
    def widened(middle: Any) -> Any:
        return tuple(
            sorted(_sanitized(middle * factor, middle, field.about) for factor in (0.8, 1.2))
        )

    return one_or_two(value, field, number, _range, widened)


def _range(value: tuple[Any, Any], field: Field) -> tuple[Any, Any]:
    """One bar with two ends. The end that is dragged pushes the other."""
    about, io, canvas = field.about, imgui.get_io(), imgui.get_window_draw_list()
    left, top = imgui.get_cursor_screen_pos()
    width = imgui.calc_item_width()
    height = imgui.get_frame_height()
    imgui.invisible_button("##range", (width, height))
    span = about.slider or about.limits
    shares = [_to_fraction(end, span, about.logarithmic) for end in value]
    ends = [left + 3 + share * (width - 6) for share in shares]
    new = list(value)
    if imgui.is_item_activated():
        stored_int("end", int(io.mouse_pos.x > sum(ends) / 2))
        if io.key_ctrl or imgui.is_mouse_double_clicked(0):
            imgui.open_popup("typed")
    elif imgui.is_item_active() and imgui.is_mouse_dragging(0, 2):
        end = stored_int("end")
        new[end] = _sanitized(
            _from_fraction((io.mouse_pos.x - left - 3) / (width - 6), about), value[0], about, 3
        )
    color = imgui.get_color_u32
    back = imgui.Col_.frame_bg_hovered if imgui.is_item_hovered() else imgui.Col_.frame_bg
    canvas.add_rect_filled((left, top), (left + width, top + height), color(back.value), 3)
    _bar(*shares)
    text = " to ".join(_number_format(end) % end for end in value) + f" {_unit(about)}"
    size = imgui.calc_text_size(text)
    canvas.add_text(
        (left + (width - size.x) / 2, top + (height - size.y) / 2),
        color(imgui.Col_.text.value),
        text,
    )
    if imgui.begin_popup("typed"):
        for end, label in enumerate(("from", "to")):
            if imgui.is_window_appearing() and not end:
                imgui.set_keyboard_focus_here()
            typed = imgui.input_double(label, value[end], format="%g")[1]
            if imgui.is_item_deactivated_after_edit():
                new[end] = _sanitized(typed, value[0], about, 12)
        imgui.end_popup()
    if new[0] > new[1]:
        return (new[0], new[0]) if new[0] != value[0] else (new[1], new[1])
    return new[0], new[1]


def _span(ends: tuple[float, float], is_logarithmic: bool) -> tuple[float, float]:
    low, high = ends
    return (math.log(low or high / 1e5), math.log(high)) if is_logarithmic else ends


def _to_fraction(value: float, ends: tuple[float, float], is_logarithmic: bool) -> float:
    low, high = _span(ends, is_logarithmic)
    along = math.log(max(value, 1e-300)) if is_logarithmic else value
    return min(max((along - low) / (high - low or 1), 0), 1)


def _from_fraction(fraction: float, about: Param) -> float:
    low, high = _span(about.slider or about.limits, about.logarithmic)
    value = low + min(max(fraction, 0), 1) * (high - low)
    return math.exp(value) if about.logarithmic else value


def _unit(about: Param) -> str:
    return about.unit.removeprefix("1")


def _number_format(value: float) -> str:
    return "%.0f" if isinstance(value, int) or 1e4 <= abs(value) < 1e7 else "%.4g"


def _sanitized(new: float, like: Any, about: Param, digits: int = 4) -> Any:
    if not math.isfinite(new):
        return like
    new = min(max(float(f"{new:.{digits}g}"), about.limits[0]), about.limits[1])
    return round(new) if isinstance(like, int) else new
