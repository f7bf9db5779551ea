"""Choosing a file. The system's own dialogs are missing on many Linux desktops."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.errors import SandboxError
from sandbox.files.access import as_typed

_WIDTH = 560


class FileChooser:
    def __init__(
        self,
        folder: Path,
        name: str,
        verb: str,
        on_choose: Callable[[Path], None],
        suffixes: tuple[str, ...] = (".toml",),
    ) -> None:
        """`on_choose` is called with the path, and may reject it with a `SandboxError`."""
        self._suffixes = suffixes  # The first is added to a name that has none of them.
        self._typed, self._verb, self._on_choose, self._problem = name, verb, on_choose, ""
        self._confirmed_overwrite: Path | None = None  # The file that the user was warned about.
        self._wants_focus = True
        self._enter(folder)

    def show(self) -> bool:
        """Returns whether it is done."""
        width, height = imgui.get_io().display_size
        width, is_chosen = min(_WIDTH, width - 60), False
        imgui.text_disabled(str(self._folder))
        imgui.begin_child(
            "listing", (width, min(260, height - 190)), imgui.ChildFlags_.frame_style.value
        )
        for path, is_folder in self._listing:
            name = ".." if path == self._folder.parent else path.name
            label = f"{theme.FOLDER if is_folder else theme.FILE}  {name}"
            if imgui.selectable(
                label, path.name == self._typed, imgui.SelectableFlags_.allow_double_click.value
            )[0]:
                if is_folder:
                    self._enter(path)
                else:
                    self._typed, is_chosen = path.name, imgui.is_mouse_double_clicked(0)
        imgui.end_child()
        if self._wants_focus:
            imgui.set_keyboard_focus_here()
        self._wants_focus, flags = False, imgui.InputTextFlags_
        imgui.set_next_item_width(width - 140)
        is_entered, self._typed = imgui.input_text_with_hint(
            "##path",
            "A name, or a whole path",
            self._typed,
            flags.enter_returns_true | flags.auto_select_all,
        )
        imgui.same_line()
        is_chosen |= imgui.button(f"{self._verb}###choose", (64, 0)) or is_entered
        imgui.same_line()
        is_cancelled = imgui.button("Cancel", (64, 0))
        if self._problem:
            imgui.push_text_wrap_pos(width)
            imgui.text_colored(theme.WARNING, self._problem)
            imgui.pop_text_wrap_pos()
        return is_cancelled or (is_chosen and self._choose())

    def _choose(self) -> bool:
        path, self._wants_focus = self._folder / as_typed(self._typed.strip().strip('"')), True
        try:
            if path.is_dir():
                self._typed = ""
                self._enter(path.resolve())
                return False
            if path.suffix.lower() not in self._suffixes and (
                self._verb == "Save" or not path.exists()
            ):
                path = path.with_name(path.name + self._suffixes[0])
            if self._verb == "Save" and path.exists() and path != self._confirmed_overwrite:
                self._problem, self._confirmed_overwrite = (
                    f"{path.name} exists. Save again to replace it.",
                    path,
                )
                return False
            self._on_choose(path)
        except (SandboxError, OSError, ValueError) as error:
            self._problem = str(error)
            return False
        return True

    def _enter(self, folder: Path) -> None:
        self._folder, self._listing, self._wants_focus = folder, [(folder.parent, True)], True
        with suppress(OSError):
            found = ((path, path.is_dir()) for path in folder.iterdir() if path.name[0] != ".")
            wanted = (each for each in found if each[1] or each[0].suffix.lower() in self._suffixes)
            self._listing += sorted(wanted, key=lambda each: (not each[1], each[0].name.lower()))
