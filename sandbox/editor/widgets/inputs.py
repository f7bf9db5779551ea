"""Widgets for text, names, choices and lists that are typed."""

import json
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from imgui_bundle import imgui

from sandbox.editor.widgets.field import Field, stored_int
from sandbox.scene.effects import bundled_name
from sandbox.schema.values import ValueType

_ABSENT, _WORLD = "(absent)", "(the world)"


def switch(value: bool | None, field: Field) -> bool | None:
    if not field.about.optional:
        return imgui.checkbox("##", bool(value))[1]
    choices = {"auto": None, "on": True, "off": False}
    return choices[combo(next(word for word in choices if choices[word] is value), [*choices])]


def text(value: str, _: Field | None = None) -> str:
    """Commits on Enter or on losing focus, as half a word is seldom valid."""
    shown = value.replace("\n", "\\n")
    new = imgui.input_text("##", shown, imgui.InputTextFlags_.auto_select_all.value)[1]
    is_done = imgui.is_item_deactivated_after_edit() and new != shown
    return new.replace("\\n", "\n") if is_done else value


def file(value: Any, _: Field) -> Any:
    shown = (bundled_name(value) or str(value.path)) if value else ""
    # Only the start of a long path would fit, so until it is edited the name stands for it.
    (left, top), size = (
        imgui.get_cursor_screen_pos(),
        (imgui.calc_item_width(), imgui.get_frame_height()),
    )
    is_hovered = imgui.is_mouse_hovering_rect((left, top), (left + size[0], top + size[1]))
    is_edited = stored_int("is edited") or (is_hovered and imgui.is_mouse_clicked(0))
    new = imgui.input_text_with_hint(
        "##", "A file's path", shown if is_edited else Path(shown).name
    )[1]
    stored_int("is edited", imgui.is_item_active())
    if value:
        imgui.set_item_tooltip(str(value.path))
    if not imgui.is_item_deactivated_after_edit() or new in (shown, Path(shown).name):
        return value
    return new.strip().strip('"') or None


def toml_value(value: Any, field: Field) -> Any:
    """A text field that takes a value in TOML syntax."""
    shown = "" if value is None else json.dumps(value)
    if (typed := text(shown, field)) == shown:
        return value
    try:
        return tomllib.loads(f"value = {typed}")["value"] if typed.strip() else None
    except (ValueError, RecursionError):
        return typed  # Validation will report what was expected.


def combo(value: str, choices: Sequence[str]) -> str:
    if imgui.begin_combo("##", value, imgui.ComboFlags_.height_largest.value):
        for option in choices:
            if imgui.selectable(option, option == value)[0]:
                value = option
        imgui.end_combo()
    return value


def choice(value: str | None, field: Field) -> str | None:
    assert isinstance(field.about.form, ValueType)
    choices = [*[_ABSENT] * field.about.optional, *(field.about.form.choices or field.names)]
    chosen = combo(_ABSENT if value is None else value, choices)
    return None if chosen == _ABSENT else chosen


def names(value: tuple[str, ...], field: Field) -> tuple[str, ...]:
    if imgui.begin_combo("##", ", ".join(value) or "nothing"):
        for name in field.names:
            if imgui.checkbox(name, name in value)[0]:
                value = tuple(n for n in value if n != name) if name in value else (*value, name)
        imgui.end_combo()
    return value


def one_or_two_names(value: tuple[str, ...], field: Field) -> tuple[str, ...]:
    first = combo(value[0], field.names)
    imgui.push_id("second")
    imgui.set_next_item_width(-1)
    second = combo((*value, _WORLD)[1], [_WORLD, *field.names])
    imgui.pop_id()
    return (first,) if second == _WORLD else (first, second)


def pins(value: Any, field: Field) -> Any:
    assert isinstance(field.about.form, ValueType)
    rule = value if isinstance(value, str) else "by number" if value else "none"
    chosen = combo(rule, ("none", *field.about.form.choices, "by number"))
    if chosen != rule:
        return {"none": (), "by number": (0,)}.get(chosen, chosen)
    if rule != "by number":
        return value
    imgui.push_id("numbers")
    imgui.set_next_item_width(-1)
    value = toml_value(value, field)
    imgui.pop_id()
    return value or ()


def node_choices(value: Any, field: Field) -> Any:
    """A combo of rules, or any other value in TOML syntax."""
    assert isinstance(field.about.form, ValueType)
    rules = field.about.form.choices
    rule = value if value in rules else "as written"
    if (chosen := combo(rule, (*rules, "as written"))) != rule:
        return chosen if chosen in rules else (value,)
    if rule in rules:
        return value
    imgui.push_id("written")
    imgui.set_next_item_width(-1)
    value = toml_value(value, field)
    imgui.pop_id()
    return () if value is None else (value,) if isinstance(value, int) else value
