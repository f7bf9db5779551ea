"""The editor's commands. Shortcuts, menus and the F1 list are all generated from them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from imgui_bundle import imgui

from sandbox.editor.state import Dialog, EditorState
from sandbox.errors import SandboxError
from sandbox.playground.erasing import cleared
from sandbox.scene.edits import Remove, Replace, Set
from sandbox.scene.settings import Stroboscope
from sandbox.world import devices_of

_SLOW_MOTION = 0.2
_KEY_NAMES = {
    "Ctrl": "mod_ctrl",
    "Shift": "mod_shift",
    ".": "period",
    ",": "comma",
    "=": "equal",
    "-": "minus",
    "Esc": "escape",
    "Left": "left_arrow",
}


class Command(NamedTuple):
    label: str
    keys: str  # Such as "Ctrl+Z". Alternatives are separated by " or ".
    run: Callable[[EditorState], Any]
    is_on: Callable[[EditorState], bool] = lambda _: False
    repeats: bool = False

    def __call__(self, editor: EditorState) -> None:
        with editor.reporting_errors():
            self.run(editor)

    def is_pressed(self) -> bool:
        return any(is_pressed(chord, self.repeats) for chord in self.keys.split(" or ") if chord)

    def is_down(self) -> bool:
        """Whether its key is held, with or without modifiers."""
        return any(imgui.is_key_down(_keys_of(chord)[-1]) for chord in self.keys.split(" or "))


def _keys_of(chord: str) -> list[imgui.Key]:
    return [
        imgui.Key[_KEY_NAMES.get(part, f"_{part}" if part.isdigit() else part.lower())]
        for part in chord.split("+")
    ]


def is_pressed(chord: str, repeats: bool = False) -> bool:
    *modifiers, key = _keys_of(chord)
    return imgui.is_key_pressed(key, repeats) and imgui.get_io().key_mods == sum(
        each.value for each in modifiers
    )


def _panel_toggle(label: str, keys: str, name: str) -> Command:
    return Command(
        label, keys, lambda editor: editor.toggle(name), lambda editor: name in editor.shown
    )


def _dialog_opener(label: str, keys: str, dialog: Dialog) -> Command:
    return Command(label, keys, lambda editor: setattr(editor, "dialog", dialog))


def _attribute_toggle(label: str, keys: str, owner: str, name: str) -> Command:
    def is_on(editor: EditorState) -> bool:
        return bool(getattr(getattr(editor, owner), name))

    return Command(
        label, keys, lambda editor: setattr(getattr(editor, owner), name, not is_on(editor)), is_on
    )


def _resize_text(editor: EditorState, by: float) -> None:
    editor.preferences.text_size = min(max(editor.preferences.text_size + by, 0.75), 2)


def _deselect(editor: EditorState) -> None:
    """With nothing to put away, it goes back to the home screen, if the user came from there."""
    is_clear = not (editor.selection or editor.picked or editor.playback.error)
    is_clear &= not editor.documents.recovery.problems and "panels" in editor.shown
    if is_clear and editor.has_left_home and editor.dismissed == devices_of(editor.world).message:
        editor.go_home()
    editor.selection, editor.picked, editor.playback.error = None, None, ""
    editor.documents.recovery.problems.clear()
    editor.dismissed = devices_of(editor.world).message
    editor.shown.add("panels")


def _clear(editor: EditorState) -> None:
    editor.playback.submit(Replace(cleared(editor.world.scene)))
    editor.notify("Cleared. Rewind to bring it back.")


def _save_material(editor: EditorState) -> None:
    if not editor.selection:
        raise SandboxError("Select what to save first: press 1, and click it.")
    path = editor.palette.add(editor.world.scene, editor.selection)
    editor.notify(f"Saved {path}. It is in the palette (W).")


def _toggle_orthographic(editor: EditorState) -> None:
    view = editor.playback.view
    editor.playback.view = replace(view, is_orthographic=not view.is_orthographic)


def _toggle_keeping_state(editor: EditorState) -> None:
    document = editor.playback.document
    document.keeps_state = document.has_unsaved_state = not document.keeps_state


def _explain_rewinding(editor: EditorState) -> None:
    """`TimeKeys` does the rewinding. A menu's item cannot be held."""
    if not editor.playback.rewinding:
        editor.notify("Hold Z to rewind.")


def _end_comparison(editor: EditorState) -> None:
    if not editor.playback.comparison.values:
        editor.notify(
            'Click the name of a value in the side panel, and then "Compare side by side".'
        )
    editor.playback.comparison.end()


def _toggle_stroboscope(editor: EditorState) -> None:
    """It comes back as the file has it."""
    wanted = editor.playback.document.saved.stroboscope or Stroboscope()
    is_on = editor.world.scene.stroboscope
    editor.playback.submit(Remove("stroboscope") if is_on else Set("stroboscope", wanted))


def _toggle_slow_motion(editor: EditorState) -> None:
    editor.playback.time_scale = _SLOW_MOTION if editor.playback.time_scale >= 1 else 1.0


MENUS: dict[str, dict[str, Command]] = {
    "File": {
        "home screen": Command("Home screen", "Shift+H", EditorState.go_home),
        "browse": _dialog_opener("Browse scenes", "B", "browser"),
        "next": Command("Next scene", "N", lambda e: e.documents.open_bundled(1)),
        "previous": Command("Previous scene", "Shift+N", lambda e: e.documents.open_bundled(-1)),
        "new": Command("New scene", "Ctrl+N", lambda e: e.documents.new()),
        "open": _dialog_opener("Open…", "Ctrl+O", "open"),
        "drawing": _dialog_opener("Open a drawing…", "", "drawing"),
        "save": Command("Save", "Ctrl+S", EditorState.save),
        "save as": _dialog_opener("Save as…", "Ctrl+Shift+S", "save"),
        "keeps state": Command(
            "Save things as they stand",
            "",
            _toggle_keeping_state,
            lambda e: e.playback.document.keeps_state,
        ),
        "revert": Command(
            "Drop my edits", "", lambda e: e.playback.submit(Replace(e.playback.document.saved))
        ),
        "screenshot": Command("Screenshot", "F12", lambda e: e.requests.add("screenshot")),
        "clip": Command("Save the last ten seconds", "F8", lambda e: e.exports.save_clip()),
        "record": Command(
            "Record",
            "F9",
            lambda e: e.exports.toggle_recording(),
            lambda e: e.playback.recorder.is_recording,
        ),
        "export": _panel_toggle("Export…", "Ctrl+E", "export"),
        "save run": _dialog_opener("Save the run…", "", "run"),
        "quit": Command("Quit", "Ctrl+Q", EditorState.close),
    },
    "Edit": {
        "undo": Command("Undo", "Ctrl+Z", lambda e: e.playback.submit("undo"), repeats=True),
        "redo": Command(
            "Redo", "Ctrl+Shift+Z or Ctrl+Y", lambda e: e.playback.submit("redo"), repeats=True
        ),
        "duplicate": Command("Duplicate", "Ctrl+D", EditorState.duplicate),
        "rename": Command("Rename", "F2", lambda e: setattr(e, "is_renaming", bool(e.selection))),
        "delete": Command("Delete", "Delete or Backspace", EditorState.delete),
        "clear": Command("Clear what was poured and built", "", _clear),
        "material": Command("Save the selection as a material", "Ctrl+M", _save_material),
        "deselect": Command("Select nothing", "Esc", _deselect),
        "surprise": Command("Surprise me", "X", EditorState.surprise),
        "seed": Command("New seed", "D", EditorState.reseed),
        "resimulates": _attribute_toggle(
            "While paused, edit from the start", "L", "playback", "resimulates"
        ),
        "camera": Command("Make this view the scene's camera", "", EditorState.save_view_as_camera),
    },
    "Play": {
        "pause": _attribute_toggle("Pause", "Space", "playback", "paused"),
        "step": Command("Step", ".", lambda e: e.playback.step_once(), repeats=True),
        "back": Command(
            "Step back", ",", lambda e: e.playback.seek(e.world.steps - 1), repeats=True
        ),
        "rewind": Command("Rewind, while held", "Z or Left", _explain_rewinding),
        "reset": Command("Start again", "R", lambda e: e.playback.submit("reset")),
        "slow": Command(
            "Slow motion: hold, or tap",
            "S",
            _toggle_slow_motion,
            lambda e: e.playback.time_scale < 1,
        ),
        "compare": Command(
            "Side by side", "Y", _end_comparison, lambda e: bool(e.playback.comparison.values)
        ),
        "replays": _attribute_toggle("Replay when it is over", "", "playback", "replays"),
        "mute": _attribute_toggle("Mute", "M", "preferences", "is_muted"),
    },
    "View": {
        "frame": Command("Frame the selection", "F", EditorState.frame_selection),
        "home": Command("The scene's camera", "Home", lambda e: e.playback.show_scene_camera()),
        "orthographic": Command(
            "Orthographic", "T", _toggle_orthographic, lambda e: e.playback.view.is_orthographic
        ),
        "export frame": _panel_toggle("The export's frame", "E", "frame"),
        "outlines": _panel_toggle("Outlines", "O", "outlines"),
        "field": _panel_toggle("Force arrows", "A", "field"),
        "velocities": _panel_toggle("Velocity arrows", "V", "velocities"),
        "stroboscope": Command(
            "Stroboscope", "J", _toggle_stroboscope, lambda e: bool(e.world.scene.stroboscope)
        ),
        "timeline": _panel_toggle("Timeline", "K", "timeline"),
        "plots": _panel_toggle("Plots", "G", "plots"),
        "devices": _panel_toggle("What runs where", "U", "devices"),
        "checkerboard": _panel_toggle("Checkerboard", "C", "checkerboard"),
        "inspector": _panel_toggle("Side panel", "I", "inspector"),
        "panels": _panel_toggle("Overlay", "H", "panels"),
        "larger": Command("Larger text", "Ctrl+=", lambda e: _resize_text(e, 0.25)),
        "smaller": Command("Smaller text", "Ctrl+-", lambda e: _resize_text(e, -0.25)),
        "fullscreen": Command("Full screen", "F11", lambda e: e.requests.add("fullscreen")),
        "help": _dialog_opener("Controls", "F1", "help"),
    },
}
COMMANDS = {name: command for menu in MENUS.values() for name, command in menu.items()}
