"""Curve and gradient editors. Click adds a control point, drag moves it, right-click removes it."""

from bisect import bisect
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.widgets.colors import color
from sandbox.editor.widgets.field import Field, Widget, side_by_side, stored_int
from sandbox.editor.widgets.numbers import number
from sandbox.maths import colors
from sandbox.schema.declarations import NOT_NEGATIVE, Param
from sandbox.schema.values import ValueType

Points = tuple[tuple[float, Any], ...]
_INSET, _GRAB_RADIUS = 6, 9  # UI points


class _Canvas:
    """The editing area: x runs from 0 to `end`, and y from 0 at the bottom to 1 at the top."""

    def __init__(self, points: Points, field: Field, height: float) -> None:
        assert isinstance(field.about.form, ValueType)
        self.is_life, width = field.about.form.name.startswith("life"), imgui.calc_item_width()
        left, top = imgui.get_cursor_screen_pos()
        imgui.invisible_button(
            "##points",
            (width, height),
            imgui.ButtonFlags_.mouse_button_left | imgui.ButtonFlags_.mouse_button_right,
        )
        imgui.set_item_tooltip(
            "Click to add a point, drag to move it, and right-click to remove it"
        )
        self.end = (
            1.0 if self.is_life else _frozen_while_dragging("end", 1.2 * points[-1][0] or 1.0)
        )
        self.draw = imgui.get_window_draw_list()
        self.draw.add_rect_filled(
            (left, top),
            (left + width, top + height),
            imgui.get_color_u32(imgui.Col_.frame_bg.value),
            3,
        )
        self._origin = np.array([left + _INSET, top + height - _INSET])
        self._scale = np.array([(width - 2 * _INSET) / self.end, 2 * _INSET - height])

    def to_screen(self, x: float, y: float) -> Any:
        return (self._origin + self._scale * (x, y)).tolist()

    def edit(
        self,
        points: Points,
        y_of: Callable[[Any], float],
        value_at: Callable[[float, float, Any], Any],
    ) -> Points:
        """Apply the mouse. `value_at` takes x, y, and the point's current value or None."""
        mouse = np.array(tuple(imgui.get_io().mouse_pos))
        x, y = ((mouse - self._origin) / self._scale).tolist()
        x, new = float(f"{min(max(x, 0), self.end):.3g}"), list(points)
        offsets = [
            float(np.hypot(*(mouse - self.to_screen(at, y_of(value))))) for at, value in points
        ]
        nearest = offsets.index(min(offsets)) if min(offsets) < _GRAB_RADIUS else None
        if imgui.is_item_clicked(1) and nearest is not None and len(points) > 1:
            del new[nearest]
        elif imgui.is_item_clicked(0):
            if nearest is None:
                nearest = bisect([at for at, _ in points], x)
                new.insert(nearest, (x, value_at(x, y, None)))
            stored_int("selected", nearest)
        elif imgui.is_item_active() and imgui.is_mouse_dragging(0, 2):
            selected = _selected(points)
            new[selected] = (
                _between_neighbours(points, selected, x),
                value_at(x, y, points[selected][1]),
            )
        return tuple(new)

    def details(self, points: Points, widget: Widget) -> Points:
        """Show fields for the selected point's x and value."""
        selected = _selected(points)
        along = Field(Param(0.0, "", limits=(0, 1) if self.is_life else NOT_NEGATIVE))
        parts = [
            (points[selected][0], lambda at, _: number(at, along, "at {}")),
            (points[selected][1], widget),
        ]
        imgui.set_next_item_width(-1)
        x, value = side_by_side(
            parts,
            lambda part, field: part[1](part[0], field),
            Field(Param(0.0, "", limits=NOT_NEGATIVE)),
        )
        return (
            *points[:selected],
            (_between_neighbours(points, selected, x), value),
            *points[selected + 1 :],
        )


def curve(points: Points, field: Field) -> Points:
    canvas = _Canvas(points, field, 64)
    top = _frozen_while_dragging("top", max(1.0, *(value for _, value in points)))
    points = canvas.edit(
        points, lambda value: value / top, lambda _, y, __: round(min(max(y, 0), 2) * top, 2)
    )
    corners = [canvas.to_screen(at, min(value / top, 1.05)) for at, value in points]
    ends = (
        [canvas.to_screen(0, 0)[0], corners[0][1]],
        [canvas.to_screen(canvas.end, 0)[0], corners[-1][1]],
    )
    accent = imgui.get_color_u32(theme.ACCENT)
    canvas.draw.add_line(
        canvas.to_screen(0, 1 / top), canvas.to_screen(canvas.end, 1 / top), 0x28FFFFFF
    )
    for start, end in pairwise([ends[0], *corners, ends[1]]):
        canvas.draw.add_line(start, end, accent, 1.5)
    for index, corner in enumerate(corners):
        canvas.draw.add_circle_filled(
            corner, 4, 0xFFFFFFFF if index == _selected(points) else accent
        )
    return canvas.details(points, lambda value, about: number(value, about, "× {}"))


def gradient(points: Points, field: Field) -> Points:
    canvas = _Canvas(points, field, 28)
    xs, channels = [at for at, _ in points], np.array([colors.srgb(value) for _, value in points]).T

    def mixed(x: float) -> str:
        return colors.to_hex([np.interp(x, xs, channel) for channel in channels])

    new = canvas.edit(points, lambda _: 0.5, lambda x, _, value: value or mixed(x))
    for (start, first), (end, last) in pairwise(
        [(0, points[0][1]), *points, (canvas.end, points[-1][1])]
    ):
        a, b = _packed(first), _packed(last)
        canvas.draw.add_rect_filled_multi_color(
            canvas.to_screen(start, 1.2), canvas.to_screen(end, -0.2), a, b, b, a
        )
    for index, (at, value) in enumerate(new):
        rim = 0xFFFFFFFF if index == _selected(new) else 0xFF808080
        for radius, fill in ((7, 0xFF000000), (6, rim), (4, _packed(value))):
            canvas.draw.add_circle_filled(canvas.to_screen(at, 0.5), radius, fill)
    return canvas.details(new, color)


def _selected(points: Points) -> int:
    return min(stored_int("selected"), len(points) - 1)


def _between_neighbours(points: Points, index: int, x: float) -> float:
    low = points[index - 1][0] if index else x
    return min(max(x, low), points[index + 1][0] if index + 1 < len(points) else max(x, low))


def _frozen_while_dragging(name: str, extent: float) -> float:
    """Hold an axis's extent during a drag, or the point would run away from the mouse."""
    storage, key = imgui.get_state_storage(), imgui.get_id(name)
    if not imgui.is_item_active():
        storage.set_float(key, extent)
    return storage.get_float(key, extent)


def _packed(value: str) -> int:
    return imgui.get_color_u32(imgui.ImVec4(*colors.srgb(value), 1))
