"""The side panel: the main controls, the outliner, and the inspector."""

from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.hierarchy import ORDER
from sandbox.editor.inspector import Inspector
from sandbox.editor.panels.add_menu import add_menu
from sandbox.editor.panels.bars import command_button
from sandbox.editor.panels.measure_menu import measure_button
from sandbox.editor.panels.outliner import Outliner
from sandbox.editor.state import EditorState
from sandbox.editor.theme import BAR, MARGIN, PANEL
from sandbox.schema import paths, tree

_ROWS = 6.5  # Outliner rows while something is selected. The half row hints at scrolling.


class SidePanel:
    def __init__(self, editor: EditorState) -> None:
        self._editor, self.inspector = editor, Inspector(editor)
        self._tree = Outliner(editor)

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
                self.inspector.search_box()
                self.inspector.show_found(tree.root(scene), skip=(*ORDER, "tracks", "format"))
        else:
            self._outliner(_ROWS if height > 500 else 2.5)
            self.inspector.search_box()
            imgui.begin_child(paths.text(editor.selection))
            node = tree.descend(tree.root(scene), editor.selection)
            self.inspector.show_found(node, skip=("enabled",))
        imgui.end_child()
        imgui.end()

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
        editor = self._editor
        if imgui.button(f"{theme.ADD}  Add"):
            imgui.open_popup("add")
        if imgui.begin_popup("add"):
            with editor.reporting_errors():
                add_menu(editor)
            imgui.end_popup()
        imgui.same_line()
        measure_button(editor, f"{theme.SECTION_ICONS['plots']}  Measure")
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
        self._tree.show(rows)
