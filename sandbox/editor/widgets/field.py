"""A widget's context, and layout helpers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from imgui_bundle import imgui

from sandbox.schema.declarations import Param


class Field(NamedTuple):
    about: Param
    names: Sequence[str] = ()  # The names that the value may refer to.
    scale: float = 10.0  # m, roughly the size of the view


Widget = Callable[[Any, Field], Any]


def side_by_side(values: Sequence[Any], widget: Widget, field: Field) -> tuple[Any, ...]:
    """Show one widget for each value, sharing the next item's width."""
    gap = imgui.get_style().item_inner_spacing.x
    width = (imgui.calc_item_width() - gap * (len(values) - 1)) / len(values)
    results = []
    for index, value in enumerate(values):
        if index:
            imgui.same_line(0, gap)
        imgui.push_id(index)
        imgui.set_next_item_width(width)
        results.append(widget(value, field))
        imgui.pop_id()
    return tuple(results)


def one_or_two(
    value: Any, field: Field, one: Widget, two: Widget, widened: Callable[[Any], Any]
) -> Any:
    """A value or a range, with a button that turns one into the other."""
    is_range, side = isinstance(value, tuple), imgui.get_frame_height()
    imgui.set_next_item_width(-side - 4)
    new = (two if is_range else one)(value, field)
    imgui.same_line(0, 3)
    is_flipped = imgui.button("=" if is_range else "±", (side, side))
    imgui.set_item_tooltip("Make it one value" if is_range else "Make it a random range")
    return (new[0] if is_range else widened(new)) if is_flipped else new


def stored_int(name: str, value: int | None = None) -> int:
    """Get or set an integer in ImGui's state storage for this widget. It starts at 0."""
    storage, key = imgui.get_state_storage(), imgui.get_id(name)
    if value is not None:
        storage.set_int(key, value)
    return storage.get_int(key, 0)
