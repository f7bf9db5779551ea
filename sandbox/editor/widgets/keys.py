"""Curves and gradients. Click to add a key, drag one to move it, and right-click to remove it."""

from bisect import bisect
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.widgets.colors import color
from sandbox.editor.widgets.field import Field, Widget, remembered, side_by_side
from sandbox.editor.widgets.numbers import number
from sandbox.maths import colors
from sandbox.schema.declarations import NOT_NEGATIVE, Param
from sandbox.schema.values import ValueType

Keys = tuple[tuple[float, Any], ...]
_INSET, _GRASP = 6, 9  # points


class _Canvas:
    """A box whose x is a key's place, from 0 to `end`, and whose y is a share of its height."""

    def __init__(self, keys: Keys, field: Field, height: float) -> None:
        assert isinstance(field.about.form, ValueType)
        self.is_life, width = field.about.form.name.startswith("life"), imgui.calc_item_width()
        left, top = imgui.get_cursor_screen_pos()
        imgui.invisible_button(
            "##keys",
            (width, height),
            imgui.ButtonFlags_.mouse_button_left | imgui.ButtonFlags_.mouse_button_right,
        )
        imgui.set_item_tooltip("Click to add a key, drag to move it, and right-click to remove it")
        self.end = 1.0 if self.is_life else _held("end", 1.2 * keys[-1][0] or 1.0)
        self.draw = imgui.get_window_draw_list()
        self.draw.add_rect_filled(
            (left, top),
            (left + width, top + height),
            imgui.get_color_u32(imgui.Col_.frame_bg.value),
            3,
        )
        self._origin = np.array([left + _INSET, top + height - _INSET])
        self._scale = np.array([(width - 2 * _INSET) / self.end, 2 * _INSET - height])

    def point(self, place: float, share: float) -> Any:
        return (self._origin + self._scale * (place, share)).tolist()

    def edit(
        self,
        keys: Keys,
        share_of: Callable[[Any], float],
        value_at: Callable[[float, float, Any], Any],
    ) -> Keys:
        """`value_at` takes a place, a share, and the key's value so far or None."""
        mouse = np.array(tuple(imgui.get_io().mouse_pos))
        place, share = ((mouse - self._origin) / self._scale).tolist()
        place, new = float(f"{min(max(place, 0), self.end):.3g}"), list(keys)
        offsets = [
            float(np.hypot(*(mouse - self.point(at, share_of(value))))) for at, value in keys
        ]
        nearest = offsets.index(min(offsets)) if min(offsets) < _GRASP else None
        if imgui.is_item_clicked(1) and nearest is not None and len(keys) > 1:
            del new[nearest]
        elif imgui.is_item_clicked(0):
            if nearest is None:
                nearest = bisect([at for at, _ in keys], place)
                new.insert(nearest, (place, value_at(place, share, None)))
            remembered("chosen", nearest)
        elif imgui.is_item_active() and imgui.is_mouse_dragging(0, 2):
            chosen = _chosen(keys)
            new[chosen] = (
                _between_neighbours(keys, chosen, place),
                value_at(place, share, keys[chosen][1]),
            )
        return tuple(new)

    def details(self, keys: Keys, widget: Widget) -> Keys:
        """The chosen key's exact place and value."""
        chosen = _chosen(keys)
        along = Field(Param(0.0, "", limits=(0, 1) if self.is_life else NOT_NEGATIVE))
        parts = [
            (keys[chosen][0], lambda at, _: number(at, along, "at {}")),
            (keys[chosen][1], widget),
        ]
        imgui.set_next_item_width(-1)
        place, value = side_by_side(
            parts,
            lambda part, field: part[1](part[0], field),
            Field(Param(0.0, "", limits=NOT_NEGATIVE)),
        )
        return (
            *keys[:chosen],
            (_between_neighbours(keys, chosen, place), value),
            *keys[chosen + 1 :],
        )


def curve(keys: Keys, field: Field) -> Keys:
    canvas = _Canvas(keys, field, 64)
    top = _held("top", max(1.0, *(value for _, value in keys)))
    keys = canvas.edit(
        keys, lambda value: value / top, lambda _, share, __: round(min(max(share, 0), 2) * top, 2)
    )
    corners = [canvas.point(at, min(value / top, 1.05)) for at, value in keys]
    ends = [canvas.point(0, 0)[0], corners[0][1]], [canvas.point(canvas.end, 0)[0], corners[-1][1]]
    accent = imgui.get_color_u32(theme.ACCENT)
    canvas.draw.add_line(canvas.point(0, 1 / top), canvas.point(canvas.end, 1 / top), 0x28FFFFFF)
    for start, end in pairwise([ends[0], *corners, ends[1]]):
        canvas.draw.add_line(start, end, accent, 1.5)
    for index, corner in enumerate(corners):
        canvas.draw.add_circle_filled(corner, 4, 0xFFFFFFFF if index == _chosen(keys) else accent)
    return canvas.details(keys, lambda value, about: number(value, about, "× {}"))


def gradient(keys: Keys, field: Field) -> Keys:
    canvas = _Canvas(keys, field, 28)
    places, channels = [at for at, _ in keys], np.array([colors.srgb(value) for _, value in keys]).T

    def mixed(place: float) -> str:
        return colors.to_hex([np.interp(place, places, channel) for channel in channels])

    new = canvas.edit(keys, lambda _: 0.5, lambda place, _, value: value or mixed(place))
    for (start, first), (end, last) in pairwise(
        [(0, keys[0][1]), *keys, (canvas.end, keys[-1][1])]
    ):
        a, b = _packed(first), _packed(last)
        canvas.draw.add_rect_filled_multi_color(
            canvas.point(start, 1.2), canvas.point(end, -0.2), a, b, b, a
        )
    for index, (at, value) in enumerate(new):
        rim = 0xFFFFFFFF if index == _chosen(new) else 0xFF808080
        for radius, paint in ((7, 0xFF000000), (6, rim), (4, _packed(value))):
            canvas.draw.add_circle_filled(canvas.point(at, 0.5), radius, paint)
    return canvas.details(new, color)


def _chosen(keys: Keys) -> int:
    return min(remembered("chosen"), len(keys) - 1)


def _between_neighbours(keys: Keys, index: int, place: float) -> float:
    low = keys[index - 1][0] if index else place
    return min(max(place, low), keys[index + 1][0] if index + 1 < len(keys) else max(place, low))


def _held(name: str, extent: float) -> float:
    """An axis stays as it was while a key is dragged, or it would run from the pointer."""
    storage, key = imgui.get_state_storage(), imgui.get_id(name)
    if not imgui.is_item_active():
        storage.set_float(key, extent)
    return storage.get_float(key, extent)


def _packed(value: str) -> int:
    return imgui.get_color_u32(imgui.ImVec4(*colors.srgb(value), 1))
