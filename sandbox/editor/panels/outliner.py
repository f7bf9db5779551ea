"""The tree of the scene's objects."""

from imgui_bundle import imgui

from sandbox.editor import guides, hierarchy, theme
from sandbox.editor.hierarchy import Row, Selection
from sandbox.editor.state import EditorState
from sandbox.editor.widgets import inputs
from sandbox.scene.edits import Set
from sandbox.schema import paths
from sandbox.schema.declarations import Kind

_INDENT, _DEEPEST = 12, 6  # points for each level, and the levels that are indented
_ARROW, _ICON, _SOLO = 14, 20, 20  # points


class Outliner:
    def __init__(self, editor: EditorState) -> None:
        self._editor = editor
        self._flipped: set[Selection] = set()  # Parents start open, and effects folded.
        self._last: Selection | None = None

    def show(self, most: float) -> None:
        """`most` is how many rows show at once, or 0 for all."""
        editor, scene = self._editor, self._editor.posed
        is_new, self._last = editor.selection != self._last, editor.selection
        if is_new and editor.selection:
            self._flipped.difference_update(hierarchy.ancestors(scene, editor.selection))
        rows = [*hierarchy.rows_of(scene, self._is_open)]
        imgui.push_style_var(imgui.StyleVar_.item_spacing.value, (4, 1))
        imgui.push_style_var(imgui.StyleVar_.frame_padding.value, (2, 2))
        if most:
            imgui.begin_child(
                "outliner", (0, min(most, len(rows)) * (imgui.get_frame_height() + 1))
            )
        for row in rows:
            self._row(row)
            if most and is_new and row.key == editor.selection:
                imgui.set_scroll_here_y(0.3)
        if most:
            imgui.end_child()
        imgui.pop_style_var(2)
        imgui.spacing()

    def _is_open(self, row: Row) -> bool:
        return (row.section == "effects") == (row.key in self._flipped)

    def _row(self, row: Row) -> None:
        editor, left = self._editor, imgui.get_cursor_pos_x()
        right = left + imgui.get_content_region_avail().x - _SOLO
        imgui.push_id(paths.text(row.key))
        side = imgui.get_frame_height()
        if row.effect:
            imgui.dummy((side, side))
        elif imgui.checkbox("##enabled", row.value.enabled)[0]:
            editor.playback.submit(Set(paths.text((*row.key, "enabled")), not row.value.enabled))
        start = left + side + 2 + _INDENT * min(row.depth, _DEEPEST)
        if row.can_fold:
            imgui.same_line(start)
            arrow = theme.UNFOLDED if self._is_open(row) else theme.FOLDED
            if theme.flat_button(f"{arrow}###fold {row.name}", size=(_ARROW, 0)):
                self._flipped ^= {row.key}
        imgui.same_line(start + _ARROW + 2)
        imgui.align_text_to_frame_padding()
        color = theme.tint(guides.SECTION_COLORS.get(row.section, "#d0a0f0"))
        imgui.text_colored(color, theme.SECTION_ICONS[row.section])
        imgui.same_line(start := start + _ARROW + 2 + _ICON)
        if row.key == editor.selection and editor.is_renaming:
            self._rename(row.name, right - start - 4)
        else:
            self._name(row, start, right - start - 6)
        imgui.same_line(right)
        is_solo = editor.solo == row.key
        imgui.push_style_var(imgui.StyleVar_.alpha.value, 1.0 if is_solo else 0.45)
        is_pressed = theme.flat_button(f"S###solo {row.name}", "", is_solo, (_SOLO, 0))
        imgui.pop_style_var()
        imgui.set_item_tooltip("Solo")
        if is_pressed:
            editor.toggle_solo(row.key)
        imgui.pop_id()

    def _name(self, row: Row, start: float, room: float) -> None:
        editor, value = self._editor, row.value
        is_selected, label = row.key == editor.selection, theme.fitted(row.name, room)
        ink = imgui.Col_.text_disabled if row.effect else imgui.Col_.text
        imgui.push_style_color(imgui.Col_.text.value, imgui.get_color_u32(ink.value))
        if imgui.selectable(f"{label}###name", is_selected, size=(room, 0))[0]:
            editor.select(("effects", row.effect) if row.effect else row.key)
        imgui.pop_style_color()
        if row.effect:
            imgui.set_item_tooltip(f"{row.key[1]}\nTo edit it, open its effect's file.")
        elif label != row.name:
            imgui.set_item_tooltip(row.name)
        if imgui.is_item_hovered() and imgui.is_mouse_double_clicked(0) and is_selected:
            editor.is_renaming = True
        kind = value.type if isinstance(value, Kind) else ""
        kind = value.file.path.stem if row.section == "effects" else kind
        width = imgui.calc_text_size(kind).x
        if kind not in row.name and imgui.calc_text_size(label).x + width + 12 < room:
            imgui.same_line(start + room - width - 2)
            imgui.text_disabled(kind)

    def _rename(self, name: str, room: float) -> None:
        if not imgui.is_any_item_active() and not imgui.get_io().want_text_input:
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(room)
        self._editor.rename(inputs.text(name).strip())
        self._editor.is_renaming = not imgui.is_item_deactivated()
