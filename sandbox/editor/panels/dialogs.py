"""Modal dialogs."""

from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from sandbox.editor import networks, theme
from sandbox.editor.commands import MENUS, is_pressed
from sandbox.editor.document import Document
from sandbox.editor.dropped_models import USES, model_in_gas
from sandbox.editor.exports import SUFFIXES
from sandbox.editor.panels.browser import Browser
from sandbox.editor.panels.files import FileChooser
from sandbox.editor.preferences import user_folder
from sandbox.editor.state import EditorState
from sandbox.editor.thumbnails import Thumbnails
from sandbox.editor.tools import TOOLS
from sandbox.files.access import bundled_folder
from sandbox.files.escaping import as_file_name
from sandbox.geometry.drawings import READERS
from sandbox.history import run

_TITLES = {
    "browser": "Scenes",
    "help": "Controls",
    "open": "Open",
    "drawing": "Open an OBJ, DXF or CSV drawing",
    "model": "Add a model as",
    "effect": "Play a scene in this one",
    "form": "Export as OBJ, DXF or CSV",
    "cutting_list": "Export a cutting list",
    "panels": "Export the panels, laid flat",
    "picture": "Export",
    "run": "Save the run",
    "save": "Save as",
    "close": "Unsaved edits",
}
_MOUSE = {
    "Use the tool": "Click or drag",
    "Orbit": "Right-drag, Alt-drag",
    "Pan": "Shift-drag, middle-drag",
    "Zoom": "Scroll, or with the brush Ctrl+scroll",
    "Type a value": "Ctrl-click a slider",
    "Reset a value": "Click its label",
}


class Dialogs:
    def __init__(self, editor: EditorState, thumbnails: Thumbnails) -> None:
        self._editor, self._browser = editor, Browser(editor, thumbnails)
        self._chooser: FileChooser | None = None
        self._showing: str | None = None

    def show(self) -> None:
        editor, dialog = self._editor, self._editor.dialog
        if dialog != self._showing:
            self._showing, self._chooser = dialog, None
        if dialog is None:
            return
        title = f"{_TITLES[dialog]}###dialog"
        if not imgui.is_popup_open(title):
            imgui.open_popup(title)
        imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), pivot=(0.5, 0.5))
        is_open, stays = imgui.begin_popup_modal(
            title, True, imgui.WindowFlags_.always_auto_resize.value
        )
        is_done = not stays
        if is_open:
            contents = {"browser": self._browser.show, "help": _help, "close": self._close}
            contents["model"] = self._model
            is_done |= contents.get(dialog, self._file)() or is_pressed("Esc")
            if is_done:
                imgui.close_current_popup()
            imgui.end_popup()
        if is_done:
            editor.dialog = self._showing = None

    def _model(self) -> bool:
        editor, model = self._editor, self._editor.dropped_model
        assert model
        imgui.text_disabled(f"{model.path.name}: {model.triangles:,} triangles")
        size = max(imgui.get_item_rect_size().x, 240), 0
        scene, view = editor.world.scene, editor.playback.view
        if (old := model_in_gas(scene, view)) and imgui.button(f"In place of {old}###swap", size):
            editor.playback.submit(*model.replacing(old, scene, view))
            return True
        for use, label in USES.items():
            if imgui.button(f"{label}###as {use}", size):
                editor.add(model.edits(use, scene, view))
                return True
        if model.path.suffix.lower() in READERS and imgui.button("A net, in a new scene", size):
            with editor.reporting_errors():
                editor.open_drawing(model.path)
            return True
        return False

    def _file(self) -> bool:
        self._chooser = self._chooser or self._new_chooser()
        return self._chooser.show()

    def _new_chooser(self) -> FileChooser:
        editor, document, exports = (
            self._editor,
            self._editor.playback.document,
            self._editor.exports,
        )
        folder, stem = self._folder(document), as_file_name(document.name)
        match editor.dialog:
            case "open":
                return FileChooser(folder, "", "Open", editor.documents.open)
            case "effect":
                return FileChooser(folder, "", "Add", editor.add_effect)
            case "drawing":
                return FileChooser(folder, "", "Open", editor.open_drawing, tuple(READERS))
            case "form" | "cutting_list" | "panels" as what:
                return self._form_saver(what)
            case "picture":
                suffix = SUFFIXES[exports.settings.kind]
                return FileChooser(folder, stem + suffix, "Save", exports.export, (suffix,))
            case "run":
                return FileChooser(
                    folder, stem + run.SUFFIX, "Save", exports.save_run, (run.SUFFIX,)
                )
        return self._saver(document)

    def _form_saver(self, what: str) -> FileChooser:
        editor, actor = self._editor, self._editor.network
        assert actor
        source = actor.settings.file.path
        is_bundled = source.is_relative_to(bundled_folder("assets").resolve())
        ending = {"cutting_list": "-members.csv", "panels": "-panels.dxf"}.get(what)
        return FileChooser(
            self._folder(editor.playback.document) if is_bundled else source.parent,
            source.stem + (ending or f"-found{source.suffix.lower()}"),
            "Save",
            lambda path: editor.notify(networks.export(actor, path, what)),
            (Path(ending).suffix,) if ending else tuple(READERS),
        )

    def _saver(self, document: Document) -> FileChooser:
        return FileChooser(
            self._folder(document),
            f"{document.name}.toml",
            "Save",
            partial(self._editor.documents.save, document),
        )

    def _folder(self, document: Document) -> Path:
        files = [
            path.parent
            for path in (document.path, *map(Path, self._editor.preferences.recent))
            if path
        ]
        return next((f for f in (*files, user_folder("documents")) if f.is_dir()), Path.cwd())

    def _close(self) -> bool:
        editor, edited = self._editor, self._editor.documents.edited
        if not edited:
            editor.requests.add("quit")
            return True
        if self._chooser:
            self._chooser = None if self._chooser.show() else self._chooser
            return False
        for number, document in enumerate(edited):
            if imgui.button(f"Save###save {number}"):
                self._chooser = self._saver(document)
                if document.path and document.can_overwrite:
                    with editor.reporting_errors():
                        editor.documents.save(document, document.path)
                        self._chooser = None
            imgui.same_line()
            imgui.text(str(document.path or document.title))
        imgui.separator()
        if imgui.button("Quit without saving###discard"):
            editor.requests.add("discard and quit")
        imgui.same_line()
        return imgui.button("Cancel")


def _help() -> bool:
    groups = {"Mouse": _MOUSE, "Tools": {tool.name.capitalize(): tool.key for tool in TOOLS}}
    groups |= {
        title: {c.label: c.keys.partition(" or ")[0] for c in menu.values() if c.keys}
        for title, menu in MENUS.items()
    }
    width, height = imgui.get_io().display_size
    imgui.begin_child("keys", (min(810, width - 60), min(460, height - 80)))
    if imgui.begin_table("columns", 3 if width > 760 else 2 if width > 560 else 1):
        for names in (("Mouse", "Tools"), ("Play", "View"), ("File", "Edit")):
            imgui.table_next_column()
            for name in names:
                imgui.separator_text(name)
                for label, keys in groups[name].items():
                    start = imgui.get_cursor_pos_x()
                    imgui.text(label)
                    imgui.same_line()
                    imgui.set_cursor_pos_x(start + 245 - imgui.calc_text_size(keys).x)
                    imgui.text_colored(theme.ACCENT, keys)
        imgui.end_table()
    imgui.end_child()
    return is_pressed("F1") and not imgui.is_window_appearing()
