"""Widgets for any table of a scene, generated from its declaration."""

from collections.abc import Callable
from typing import Any

from imgui_bundle import imgui

from sandbox.core.declarations import REQUIRED, Kinds, ListOf, Param, Table, params
from sandbox.core.values import ValueType
from sandbox.editor import additions, theme, widgets
from sandbox.scene import paths, tree
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Remove, Set
from sandbox.scene.paths import Keys

_LABEL_WIDTH = 126
_NONE = "none"


class Inspector:
    def __init__(self, submit: Callable[[Edit], None]) -> None:
        self._submit = submit
        self._scene = Scene()
        # Kinds that were chosen, but cannot be made until a file is named.
        self._awaiting_file: dict[Keys, str] = {}
        self._typed_path = ""

    def show(self, scene: Scene, node: tree.Node, skip: tuple[str, ...] = ()) -> None:
        """A table's common keys, then the rest folded away."""
        self._scene = scene
        rows = [child for child in tree.children(node) if child.keys[-1] not in skip]
        advanced = [row for row in rows if row.about and row.about.advanced]
        for row in rows:
            if row.about and not row.about.advanced:
                self.row(row, row.about)
        if advanced and imgui.tree_node_ex("more", imgui.TreeNodeFlags_.span_avail_width.value):
            for row in advanced:
                assert row.about
                self.row(row, row.about)
            imgui.tree_pop()

    def row(self, node: tree.Node, about: Param) -> None:
        key = str(node.keys[-1])
        imgui.push_id(key)
        imgui.align_text_to_frame_padding()
        imgui.text_disabled(key.replace("_", " "))
        if imgui.is_item_hovered(imgui.HoveredFlags_.for_tooltip.value):
            unit = f" ({about.unit})" if about.unit else ""
            imgui.set_tooltip(f"{about.help}{unit}\n{paths.text(node.keys)}")
        # Three sliders need the whole width to be set with any care.
        if not (isinstance(node.form, ValueType) and node.form.name == "vector"):
            label_end = imgui.get_item_rect_max().x - imgui.get_window_pos().x
            imgui.same_line(max(_LABEL_WIDTH, label_end + 6))
        imgui.set_next_item_width(-1)
        if isinstance(node.form, ValueType):
            self._value(node, about, node.form)
        elif isinstance(node.form, Kinds):
            self._kind(node, about, node.form)
        elif isinstance(node.form, ListOf):
            self._list(node, node.form)
        imgui.pop_id()

    def _set(self, keys: Keys, value: Any) -> None:
        self._submit(Set(paths.text(keys), value))

    def _names(self, about: Param) -> list[str]:
        return [name for section in about.refers_to for name in getattr(self._scene, section)]

    def _value(self, node: tree.Node, about: Param, form: ValueType) -> None:
        (widget, start), value = widgets.WIDGETS[form.name], node.value
        imgui.begin_group()
        if about.optional and start is not None:
            if imgui.checkbox("##present", value is not None)[0]:
                self._set(
                    node.keys, (tuple(self._names(about)) or start) if value is None else None
                )
            if value is not None:
                imgui.same_line(0, 4)
        if value is not None or start is None:
            imgui.begin_group()
            imgui.set_next_item_width(-1)
            new = widget(value, widgets.Field(about, self._names(about)))
            imgui.end_group()
            if new != value:
                self._set(node.keys, None if new == "" and about.optional else new)
        imgui.end_group()

    def _kind(self, node: tree.Node, about: Param, kinds: Kinds) -> None:
        current = node.value.type if node.value else _NONE
        if self._awaiting_file.get(node.keys) == current:
            del self._awaiting_file[node.keys]
        shown = self._awaiting_file.get(node.keys, current)
        chosen = widgets.pick(shown, [_NONE] * about.optional + list(kinds))
        if chosen != shown:
            self._choose(node, kinds, chosen)
        imgui.indent()
        if shown != current:
            self._ask_for_file(node.keys, shown)
        elif node.value:
            self.show(self._scene, node)
        imgui.unindent()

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

    def _ask_for_file(self, keys: Keys, kind: str) -> None:
        imgui.set_next_item_width(-1)
        hint = "Type a file's path, then Enter"
        self._typed_path = path = imgui.input_text_with_hint("##file", hint, self._typed_path)[1]
        if imgui.is_item_deactivated_after_edit():
            self._set(keys, {"type": kind, "file": path.strip().strip('"')})

    def _list(self, node: tree.Node, form: ListOf) -> None:
        if not isinstance(form.item, Table):
            return
        declaration, add = form.item.declaration, f"{theme.ADD} add"
        item = additions.usable_defaults(declaration)
        if required := self._required(declaration, node.keys):
            [(key, names)] = required.items()
            if (name := widgets.pick(add, names)) != add:
                self._set(node.keys, [*node.value, {**item, key: name}])
        elif imgui.button(add, (-1, 0)):
            self._set(node.keys, [*node.value, item])
        for number, entry in enumerate(tree.children(node)):
            imgui.push_id(number)
            is_open, stays = imgui.collapsing_header(
                f"{node.keys[-1]}[{number}]", True, imgui.TreeNodeFlags_.default_open.value
            )
            if not stays:
                self._submit(Remove(paths.text(entry.keys)))
            if is_open:
                imgui.indent()
                self.show(self._scene, entry)
                imgui.unindent()
            imgui.pop_id()

    def _required(self, declaration: type, keys: Keys) -> dict[str, list[str]]:
        """For each name that has no default, what it could be, but for the thing being edited."""
        return {
            key: [name for name in self._names(about) if name != keys[1]]
            for key, about in params(declaration).items()
            if about.default is REQUIRED
        }
