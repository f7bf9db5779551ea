"""Widgets for any table of a scene, generated from its declaration."""

from itertools import groupby
from typing import Any

from imgui_bundle import imgui

from sandbox.editor import additions, gas_presets, key_groups, key_menu, keying, theme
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

_LABEL_WIDTH, _LONGEST_LABEL = 118, 190  # points. A longer one gets a line of its own.
_OPEN = imgui.TreeNodeFlags_.default_open.value
_NONE, _NEW_CHILD = "none", "a new emitter"


class Inspector:
    def __init__(self, editor: EditorState) -> None:
        self._editor, self.query = editor, ""
        # Kinds that were chosen, but cannot be created until a file is given.
        self._awaiting_file: dict[Keys, str] = {}
        self._revealed: Keys = ()  # The source that was last scrolled to, when it was clicked.

    def search_box(self) -> None:
        imgui.set_next_item_width(-imgui.get_frame_height() - 4 if self.query else -1)
        hint = f"{theme.SEARCH}  Find a key"
        self.query = imgui.input_text_with_hint("##find", hint, self.query)[1]
        if self.query:
            imgui.same_line(0, 3)
            if imgui.button(theme.CLEAR, (imgui.get_frame_height(), 0)):
                self.query = ""

    def show_found(self, node: tree.Node, skip: tuple[str, ...]) -> None:
        """Show the keys that the search box asks for, or the whole table if it is empty."""
        if not self.query.strip():
            self.show(node, skip)
            return
        found = key_groups.matching(node, skip, self.query)
        if not found:
            imgui.text_disabled("No key here has that name.")
        found.sort(key=lambda row: len(row.keys) > len(node.keys) + 1)
        for within, rows in groupby(found, lambda row: row.keys[len(node.keys) : -1]):
            imgui.push_id(title := paths.text(within))
            if within:
                imgui.separator_text(title)
            for row in rows:
                self.row(row)
            imgui.pop_id()

    def show(self, node: tree.Node, skip: tuple[str, ...] = ()) -> None:
        """Show a table's common keys, with the advanced ones folded away."""
        for heading, rows in key_groups.by_heading(node, skip).items():
            if heading and not imgui.collapsing_header(heading, _OPEN):
                continue
            folded = [row for row in rows if row.about and row.about.advanced]
            # A heading is fold enough.
            folded = [] if heading and len(folded) == len(rows) else folded
            for row in rows:
                if not any(row is each for each in folded):
                    self.row(row)
            if folded and _more(folded):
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
        if isinstance(form, ValueType):
            node = node._replace(value=keying.value_now(self._editor.world, node))
        is_wide = isinstance(form, ValueType) and form.name in WIDE and part is None
        is_wide = is_wide and node.value is not None
        is_vector = isinstance(form, ValueType) and form.name == "vector" and part is None
        is_wide |= is_vector and about.optional and node.value is not None
        unit = f" ({about.unit})" if about.unit and (is_wide or is_vector) else ""
        self._label(node, about, (label or key.replace("_", " ")) + unit, part)
        label_end = imgui.get_item_rect_max().x - imgui.get_window_pos().x
        if not is_wide and label_end < _LONGEST_LABEL:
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
        if isinstance(node.form, ValueType):
            key_menu.mark(self._editor, node)
        if imgui.is_item_hovered(imgui.HoveredFlags_.for_tooltip.value):
            unit = f" ({about.unit})" if about.unit else ""
            imgui.set_tooltip(
                f"{about.help}{unit}\n{path}\nClick for its menu. Ctrl-click a slider to type."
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
            if imgui.menu_item("Compare side by side", "", False, can_be_control)[0]:
                self._editor.compare(path, node.value if part is None else node.value[part])
            key_menu.items(self._editor, node)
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
        elif (file := params(kinds[name]).get("file")) and not file.optional:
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
            title, flags = _title(entry), _OPEN * (len(node.value) < 3)
            if entry.keys == self._editor.part != self._revealed:
                self._revealed = entry.keys
                imgui.set_next_item_open(True)
                imgui.set_scroll_here_y(0)
            imgui.push_style_color(imgui.Col_.header.value, theme.ITEM_HEADER)
            is_open, stays = imgui.collapsing_header(f"{title}###item", True, flags)
            imgui.pop_style_color()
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


def _more(folded: list[tree.Node]) -> bool:
    """Whether it is open. It names the keys in it that are set, so that they are not missed."""
    changed = (row for row in folded if row.about and row.value != row.about.default)
    names = ", ".join(str(row.keys[-1]).replace("_", " ") for row in changed)
    label = theme.fitted(f"more: {names}", imgui.get_content_region_avail().x - 30)
    flags = imgui.TreeNodeFlags_.span_avail_width | imgui.TreeNodeFlags_.no_tree_push_on_open
    return imgui.tree_node_ex(f"{label if names else 'more'}###more {folded[0].keys[-1]}", flags)


def _title(entry: tree.Node) -> str:
    """Of an item of a list: its first word and what it must name, such as "death: spark"."""
    first = next(iter(tree.opened(entry.value).values()))
    named = (
        row.value for row in tree.children(entry) if row.about and row.about.default is REQUIRED
    )
    words = dict.fromkeys(each for each in (first, *named) if isinstance(each, str))
    return ": ".join(words) or paths.text(entry.keys[-2:])
