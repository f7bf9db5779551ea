"""The side panel: the main controls, the outliner, and the inspector."""

from imgui_bundle import imgui

from sandbox.editor import additions, gas_presets, guides, theme
from sandbox.editor.inspector import Inspector
from sandbox.editor.panels.bars import command_button
from sandbox.editor.state import EditorState, Selection
from sandbox.editor.theme import BAR, MARGIN, PANEL
from sandbox.editor.widgets import inputs
from sandbox.scene.edits import Set
from sandbox.schema import paths, tree
from sandbox.schema.declarations import Kind, params

_ORDER = ("emitters", "effects", "bodies", "gases", "joints", "forces", "colliders", "marks")
_ROWS = 6.5  # Outliner rows while something is selected. The half row hints at scrolling.


class SidePanel:
    def __init__(self, editor: EditorState) -> None:
        self._editor, self.inspector = editor, Inspector(editor)
        self._last: Selection | None = None

    def show(self) -> None:
        editor, (width, height) = self._editor, imgui.get_io().display_size
        scene, top = editor.world.scene, 2 * MARGIN + BAR
        theme.begin_panel(
            "side",
            (width - MARGIN - PANEL, top),
            (PANEL, (height - 2 * top) * bool(editor.selection)),
        )
        if not editor.selection:
            imgui.set_next_window_size_constraints((0, 0), (PANEL, height - 2 * top - 14))
            imgui.begin_child("scene", child_flags=imgui.ChildFlags_.auto_resize_y.value)
            self._overview()
            self._outliner(0)
            if imgui.collapsing_header(f"{theme.GEAR}  Scene settings"):
                self.inspector.show(tree.root(scene), skip=(*_ORDER, "format"))
        else:
            self._outliner(_ROWS if height > 500 else 2.5)
            imgui.begin_child(paths.text(editor.selection))
            self.inspector.show(tree.descend(tree.root(scene), editor.selection), skip=("enabled",))
        imgui.end_child()
        imgui.end()
        self._last = editor.selection

    def _overview(self) -> None:
        scene = self._editor.world.scene
        imgui.push_text_wrap_pos(0)
        imgui.text_disabled(scene.description or "Add something below, or place it with P.")
        imgui.pop_text_wrap_pos()
        imgui.spacing()
        for control in scene.play.controls:
            self.inspector.control(control)
        imgui.separator()

    def _outliner(self, rows: float) -> None:
        """`rows` is how many show at once, or 0 for all."""
        editor, scene = self._editor, self._editor.world.scene
        if imgui.button(f"{theme.ADD}  Add"):
            imgui.open_popup("add")
        self._add_menu()
        imgui.same_line()
        for name, icon in (
            ("duplicate", theme.COPY),
            ("rename", theme.PEN),
            ("delete", theme.REMOVE),
        ):
            command_button(editor, name, icon, bool(editor.selection))
        if editor.selection:
            imgui.same_line(PANEL - 82)
            command_button(editor, "deselect", f"{theme.PREVIOUS}  Scene")
        imgui.new_line()
        objects = [(section, name) for section in _ORDER for name in getattr(scene, section)]
        if rows:
            imgui.begin_child(
                "outliner", (0, min(rows, len(objects)) * (imgui.get_frame_height() + 1))
            )
        imgui.push_style_var(imgui.StyleVar_.item_spacing.value, (4, 1))
        for obj in objects:
            self._object_row(obj, scrolls=bool(rows))
        imgui.pop_style_var()
        if rows:
            imgui.end_child()
        imgui.spacing()

    def _object_row(self, obj: Selection, scrolls: bool) -> None:
        editor, (section, name) = self._editor, obj
        value, is_selected = getattr(editor.world.scene, section)[name], obj == editor.selection
        imgui.push_id(paths.text(obj))
        if imgui.checkbox("##enabled", value.enabled)[0]:
            editor.playback.submit(Set(paths.text((*obj, "enabled")), not value.enabled))
        imgui.same_line()
        start = imgui.get_cursor_pos_x()
        imgui.text_colored(
            theme.tint(guides.SECTION_COLORS.get(section, "#d0a0f0")), theme.SECTION_ICONS[section]
        )
        imgui.same_line(start + 20)
        room = imgui.get_content_region_avail().x - 28
        if is_selected and editor.is_renaming:
            self._rename(name, room)
        else:
            if imgui.selectable(f"{name}###name", is_selected, size=(room, 0))[0]:
                editor.select(obj)
            if imgui.is_item_hovered() and imgui.is_mouse_double_clicked(0) and is_selected:
                editor.is_renaming = True
            if isinstance(value, Kind) and value.type not in name:
                imgui.same_line(start + 16 + room - imgui.calc_text_size(value.type).x)
                imgui.text_disabled(value.type)
        imgui.same_line(start + 24 + room)
        imgui.push_style_var(imgui.StyleVar_.alpha.value, 1.0 if editor.solo == obj else 0.45)
        is_pressed = theme.flat_button(f"S###solo {name}", "", editor.solo == obj, (20, 0))
        imgui.pop_style_var()
        imgui.set_item_tooltip("Solo")
        if is_pressed:
            editor.toggle_solo(obj)
        if is_selected and scrolls and obj != self._last:
            imgui.set_scroll_here_y(0.5)
        imgui.pop_id()

    def _rename(self, name: str, room: float) -> None:
        if not imgui.is_any_item_active() and not imgui.get_io().want_text_input:
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(room)
        self._editor.rename(inputs.text(name).strip())
        self._editor.is_renaming = not imgui.is_item_deactivated()

    def _add_menu(self) -> None:
        editor, scene, view = self._editor, self._editor.world.scene, self._editor.playback.view
        if not imgui.begin_popup("add"):
            return
        if imgui.menu_item("Emitter", "", False)[0]:
            editor.add(additions.new_object(scene, view, "emitters", "emitter"))
        if imgui.menu_item("Gas", "", False)[0]:
            editor.add(gas_presets.new_gas(scene, view))
        imgui.set_item_tooltip("A box of moving air, with a source of smoke")
        for section, kinds in additions.KINDS.items():
            is_possible = section != "joints" or bool(additions.rigid_names(scene))
            if not imgui.begin_menu(section.capitalize(), is_possible):
                continue
            for name, kind in kinds.items():
                if "file" in params(kind):
                    imgui.set_next_item_width(220)
                    imgui.push_id(name)
                    path = imgui.input_text_with_hint("##", f"{name}: type a file's path", "")[1]
                    if imgui.is_item_deactivated_after_edit():
                        editor.add(
                            additions.new_object(
                                scene, view, section, name, file=path.strip().strip('"')
                            )
                        )
                    imgui.pop_id()
                elif imgui.menu_item(name.replace("_", " "), "", False)[0]:
                    editor.add(additions.new_object(scene, view, section, name))
                imgui.set_item_tooltip(
                    (kind.__doc__ or name).partition(f"{kind.__name__}(")[0] or name
                )
            imgui.end_menu()
        if imgui.menu_item("An effect from another scene…", "", False)[0]:
            editor.dialog = "browser"
        imgui.end_popup()
