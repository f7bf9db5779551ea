"""Widgets for any table of a scene, generated from its declaration."""

import inspect
from itertools import groupby
from typing import Any

from imgui_bundle import imgui

from sandbox.editor import additions, gas_presets, theme
from sandbox.editor.state import EditorState
from sandbox.editor.widgets import WIDE, WIDGETS, inputs, numbers
from sandbox.editor.widgets.field import Field
from sandbox.scene import relations
from sandbox.scene.edits import Remove, Set
from sandbox.scene.play import Control
from sandbox.schema import paths, tree
from sandbox.schema.declarations import REQUIRED, Kinds, ListOf, Param, Table, params
from sandbox.schema.paths import Keys
from sandbox.schema.values import ValueType

_LABEL_WIDTH = 122
_NONE, _NEW_CHILD = "none", "a new emitter"


class Inspector:
    def __init__(self, editor: EditorState) -> None:
        self._editor = editor
        # Kinds that were chosen, but cannot be created until a file is given.
        self._awaiting_file: dict[Keys, str] = {}
        self._revealed: Keys = ()  # The source that was last scrolled to, when it was clicked.

    def show(self, node: tree.Node, skip: tuple[str, ...] = ()) -> None:
        """Show a table's common keys, with the advanced ones folded away."""
        rows = [child for child in tree.children(node) if child.keys[-1] not in skip]
        headings = _headings(type(node.value))
        for heading, group in groupby(rows, lambda row: headings.get(str(row.keys[-1]), "")):
            members = list(group)
            folded = [row for row in members if row.about and row.about.advanced]
            if (any(headings.values()) and members[0] is not rows[0]) or heading:
                imgui.separator_text(heading or "Place")
            for row in members:
                if not any(row is each for each in folded):
                    self.row(row)
            flags = (
                imgui.TreeNodeFlags_.span_avail_width | imgui.TreeNodeFlags_.no_tree_push_on_open
            )
            if folded and imgui.tree_node_ex(f"more##{members[0].keys[-1]}", flags):
                for row in folded:
                    self.row(row)

    def control(self, control: Control) -> None:
        node = relations.controlled(self._editor.world.scene, control.path)
        if node and node.about:
            part = paths.parse(control.path)[len(node.keys) :]
            imgui.push_id(control.path)
            self.row(node, control.label, int(part[0]) if part else None)
            imgui.pop_id()

    def row(self, node: tree.Node, label: str = "", part: int | None = None) -> None:
        """`part` shows one number of a vector."""
        key, about, form = str(node.keys[-1]), node.about, node.form
        assert about
        imgui.push_id(key)
        is_wide = isinstance(form, ValueType) and form.name in WIDE and part is None
        is_wide = is_wide and node.value is not None
        unit = (
            f" ({about.unit})" if about.unit and isinstance(node.value, tuple) and is_wide else ""
        )
        self._label(node, about, (label or key.replace("_", " ")) + unit, part)
        if not is_wide:
            label_end = imgui.get_item_rect_max().x - imgui.get_window_pos().x
            imgui.same_line(max(_LABEL_WIDTH, label_end + 6))
        imgui.set_next_item_width(-1)
        if part is not None:
            if (new := numbers.number(node.value[part], self._field(about))) != node.value[part]:
                self._set((*node.keys, part), new)
        elif isinstance(form, ValueType):
            self._value(node, about, form)
        elif isinstance(form, Kinds):
            self._kind(node, form, about.optional)
        elif isinstance(form, ListOf):
            self._list(node, form)
        else:
            self._table(node, about)
        imgui.pop_id()

    def _label(self, node: tree.Node, about: Param, label: str, part: int | None) -> None:
        """The label is bright unless the value is the default. A click opens its menu."""
        path = paths.text(node.keys if part is None else (*node.keys, part))
        is_default = node.value == about.default
        imgui.align_text_to_frame_padding()
        (imgui.text_disabled if is_default else imgui.text_unformatted)(label)
        if imgui.is_item_hovered(imgui.HoveredFlags_.for_tooltip.value):
            unit = f" ({about.unit})" if about.unit else ""
            imgui.set_tooltip(
                f"{about.help}{unit}\n{path}\nClick to reset it. Ctrl-click a slider to type."
            )
        if imgui.is_item_clicked(0) or imgui.is_item_clicked(1):
            imgui.open_popup("menu")
        if imgui.begin_popup("menu"):
            if imgui.menu_item(
                "Reset to default", "", False, not is_default and about.default is not REQUIRED
            )[0]:
                self._editor.playback.submit(Remove(paths.text(node.keys)))
            controls = self._editor.world.scene.play.controls
            others = [control for control in controls if control.path != path]
            is_control = len(others) < len(controls)
            can_be_control = isinstance(node.form, ValueType) and node.keys[0] != "play"
            if imgui.menu_item("A main control", "", is_control, can_be_control)[0]:
                name = " ".join(map(str, node.keys[-2:])).replace("_", " ").capitalize()
                self._set(
                    ("play", "controls"),
                    others if is_control else [*controls, {"path": path, "label": name}],
                )
            imgui.end_popup()

    def _set(self, keys: Keys, value: Any) -> None:
        self._editor.playback.submit(Set(paths.text(keys), value))

    def _field(self, about: Param) -> Field:
        names = [
            name
            for section in about.refers_to
            for name in getattr(self._editor.world.scene, section)
        ]
        return Field(about, list(dict.fromkeys(names)), self._editor.playback.view.distance)

    def _preset(self, keys: Keys) -> Any:
        """What an absent key or a new item starts from, where that depends on its object."""
        if keys[0] != "gases":
            return None
        return gas_presets.starting_value(self._editor.world.scene.gases[str(keys[1])], keys[2:])

    def _value(self, node: tree.Node, about: Param, form: ValueType) -> None:
        (widget, start), value, field = WIDGETS[form.name], node.value, self._field(about)
        imgui.begin_group()
        if about.optional and start is not None:
            if imgui.checkbox("##present", value is not None)[0]:
                if isinstance(start, float) and about.slider:
                    start = min(max(start, about.slider[0]), about.slider[1] / 2)
                start = self._preset(node.keys) or start
                self._set(node.keys, (tuple(field.names) or start) if value is None else None)
            if value is not None:
                imgui.same_line(0, 4)
        if value is not None or start is None:
            imgui.begin_group()
            imgui.set_next_item_width(-1)
            new = widget(value, field)
            imgui.end_group()
            if new is not value and new != value:
                self._set(node.keys, new)
        imgui.end_group()

    def _table(self, node: tree.Node, about: Param) -> None:
        if not about.optional:
            imgui.new_line()
        elif imgui.checkbox("##present", node.value is not None)[0]:
            self._set(node.keys, None if node.value else self._preset(node.keys) or {})
        self._nested(node)

    def _nested(self, node: tree.Node) -> None:
        if node.value:
            imgui.indent()
            self.show(node)
            imgui.unindent()

    def _kind(self, node: tree.Node, kinds: Kinds, is_optional: bool) -> None:
        current = node.value.type if node.value else _NONE
        if self._awaiting_file.get(node.keys) == current:
            del self._awaiting_file[node.keys]
        shown = self._awaiting_file.get(node.keys, current)
        chosen = inputs.combo(shown, [_NONE] * is_optional + list(kinds))
        if chosen != shown:
            self._choose(node, kinds, chosen)
        if shown == current:
            self._nested(node)
            return
        imgui.set_next_item_width(-1)
        imgui.push_id("file")
        if path := inputs.file(None, Field(params(kinds[shown])["file"])):
            self._set(node.keys, {"type": shown, "file": path})
        imgui.pop_id()

    def _choose(self, node: tree.Node, kinds: Kinds, name: str) -> None:
        self._awaiting_file.pop(node.keys, None)
        if name == _NONE:
            self._set(node.keys, None)
        elif "file" in params(kinds[name]):
            self._awaiting_file[node.keys] = name
        elif required := self._required(kinds[name], node.keys):
            self._set(
                node.keys,
                {"type": name} | {key: (*names, "")[0] for key, names in required.items()},
            )
        else:
            self._set((*node.keys, "type"), name)

    def _list(self, node: tree.Node, form: ListOf) -> None:
        if (item := self._new_item(node, form)) is not None:
            self._set(node.keys, [*node.value, item])
        self._revealed = self._editor.part and self._revealed
        for number, entry in enumerate(tree.children(node)):
            imgui.push_id(number)
            first = next(iter(tree.opened(entry.value).values()))
            title = first if isinstance(first, str) else f"{node.keys[-1]}[{number}]"
            flags = imgui.TreeNodeFlags_.default_open.value * (len(node.value) < 3)
            if entry.keys == self._editor.part != self._revealed:
                self._revealed = entry.keys
                imgui.set_next_item_open(True)
                imgui.set_scroll_here_y(0)
            is_open, stays = imgui.collapsing_header(f"{title}###item", True, flags)
            if not stays:
                self._editor.playback.submit(Remove(paths.text(entry.keys)))
            if is_open:
                self._nested(entry)
            imgui.pop_id()

    def _new_item(self, node: tree.Node, form: ListOf) -> Any:
        add, item = f"{theme.ADD} add", {}
        if isinstance(form.item, Table):
            item = additions.usable_defaults(params(form.item.declaration))
            choices = self._required(form.item.declaration, node.keys)
        else:
            assert isinstance(form.item, Kinds)
            choices = {"type": list(form.item)}
        if not choices:
            return (self._preset(node.keys) or item) if imgui.button(add, (-1, 0)) else None
        [(key, names)] = choices.items()
        if key == "path":
            imgui.text_disabled("click a label")
            return None
        name = inputs.combo(add, [*names, *[_NEW_CHILD] * (key == "emitter")])
        if name == _NEW_CHILD:
            scene, view = self._editor.world.scene, self._editor.playback.view
            child = additions.new_object(
                scene, view, "emitters", "emitter", rate=0, spread=180, speed=[0.5, 2], lifetime=0.6
            )
            name, item = self._editor.add(child, select=False), {"count": 5}
        return None if name == add else {**item, key: name}

    def _required(self, declaration: type, keys: Keys) -> dict[str, list[str]]:
        """The candidate names for each required key, excluding the object being edited."""
        return {
            key: [name for name in self._field(about).names if name != keys[1]]
            for key, about in params(declaration).items()
            if about.default is REQUIRED
        }


def _headings(declaration: type) -> dict[str, str]:
    """The heading of each key: its base class's docstring, if that is a bare title."""
    found: dict[str, str] = {}
    for base in declaration.__mro__:
        title = vars(base).get("__doc__") or "."
        is_title = not title.endswith((".", ")")) and "\n" not in title
        found = dict.fromkeys(inspect.get_annotations(base), title if is_title else "") | found
    return found
