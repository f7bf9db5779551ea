"""Everything that a key or a menu does. The keys, the menus and the F1 list all come from here."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from imgui_bundle import imgui

from sandbox.editor.state import Dialog, EditorState
from sandbox.scene.edits import Replace
from sandbox.scene.view import View

_SLOW = 0.2
_KEY_NAMES = {
    "Ctrl": "mod_ctrl",
    "Shift": "mod_shift",
    ".": "period",
    ",": "comma",
    "=": "equal",
    "-": "minus",
    "Esc": "escape",
}


class Command(NamedTuple):
    label: str
    keys: str  # Such as "Ctrl+Z". Several are parted by " or ".
    run: Callable[[EditorState], Any]
    is_on: Callable[[EditorState], bool] = lambda _: False
    repeats: bool = False

    def __call__(self, bench: EditorState) -> None:
        with bench.reporting():
            self.run(bench)

    def is_pressed(self) -> bool:
        return any(is_pressed(chord, self.repeats) for chord in self.keys.split(" or ") if chord)


def is_pressed(chord: str, repeats: bool = False) -> bool:
    *held, key = (
        imgui.Key[_KEY_NAMES.get(part, f"_{part}" if part.isdigit() else part.lower())]
        for part in chord.split("+")
    )
    return imgui.is_key_pressed(key, repeats) and imgui.get_io().key_mods == sum(
        each.value for each in held
    )


def _switch(label: str, keys: str, name: str) -> Command:
    return Command(label, keys, lambda bench: bench.toggle(name), lambda bench: name in bench.shown)


def _opens(label: str, keys: str, dialog: Dialog) -> Command:
    return Command(label, keys, lambda bench: setattr(bench, "dialog", dialog))


def _flips(label: str, keys: str, owner: str, name: str) -> Command:
    def is_on(bench: EditorState) -> bool:
        return bool(getattr(getattr(bench, owner), name))

    return Command(
        label, keys, lambda bench: setattr(getattr(bench, owner), name, not is_on(bench)), is_on
    )


def _resize(bench: EditorState, by: float) -> None:
    bench.preferences.text_size = min(max(bench.preferences.text_size + by, 0.75), 2)


def _deselect(bench: EditorState) -> None:
    bench.selection, bench.picked, bench.player.error = None, None, ""
    bench.shelf.recovery.problems.clear()
    bench.shown.add("panels")


def _flatten(bench: EditorState) -> None:
    view = bench.player.view
    bench.player.view = replace(view, is_orthographic=not view.is_orthographic)


def _slow_down(bench: EditorState) -> None:
    bench.player.time_scale = _SLOW if bench.player.time_scale >= 1 else 1.0


MENUS: dict[str, dict[str, Command]] = {
    "File": {
        "browse": _opens("Browse scenes", "B", "browser"),
        "next": Command("Next scene", "N", lambda b: b.shelf.turn(1)),
        "previous": Command("Previous scene", "Shift+N", lambda b: b.shelf.turn(-1)),
        "new": Command("New scene", "Ctrl+N", lambda b: b.shelf.new()),
        "open": _opens("Open…", "Ctrl+O", "open"),
        "drawing": _opens("Open a drawing…", "", "drawing"),
        "save": Command("Save", "Ctrl+S", EditorState.save),
        "save as": _opens("Save as…", "Ctrl+Shift+S", "save"),
        "revert": Command(
            "Drop my edits", "", lambda b: b.player.submit(Replace(b.player.document.saved))
        ),
        "screenshot": Command("Screenshot", "F12", lambda b: b.requests.add("screenshot")),
        "record": Command(
            "Record",
            "F9",
            lambda b: b.exports.toggle_recording(),
            lambda b: b.player.recorder.is_recording,
        ),
        "export": _switch("Export…", "Ctrl+E", "export"),
        "save run": _opens("Save the run…", "", "run"),
        "quit": Command("Quit", "Ctrl+Q", EditorState.close),
    },
    "Edit": {
        "undo": Command("Undo", "Ctrl+Z", lambda b: b.player.submit("undo"), repeats=True),
        "redo": Command(
            "Redo", "Ctrl+Shift+Z or Ctrl+Y", lambda b: b.player.submit("redo"), repeats=True
        ),
        "duplicate": Command("Duplicate", "Ctrl+D", EditorState.duplicate),
        "rename": Command("Rename", "F2", lambda b: setattr(b, "is_renaming", bool(b.selection))),
        "delete": Command("Delete", "Delete or Backspace", EditorState.delete),
        "deselect": Command("Select nothing", "Esc", _deselect),
        "surprise": Command("Surprise me", "X", EditorState.surprise),
        "seed": Command("New seed", "D", EditorState.reseed),
        "camera": Command("Make this view the scene's camera", "", EditorState.keep_view),
    },
    "Play": {
        "pause": _flips("Pause", "Space", "player", "paused"),
        "step": Command("Step", ".", lambda b: b.player.step_once(), repeats=True),
        "back": Command("Step back", ",", lambda b: b.player.seek(b.world.steps - 1), repeats=True),
        "reset": Command("Start again", "R", lambda b: b.player.submit("reset")),
        "slow": Command("Slow motion", "S", _slow_down, lambda b: b.player.time_scale < 1),
        "replays": _flips("Replay when it is over", "", "player", "replays"),
        "mute": _flips("Mute", "M", "preferences", "is_muted"),
    },
    "View": {
        "frame": Command("Frame the selection", "F", EditorState.frame_selection),
        "home": Command(
            "The scene's camera",
            "Home",
            lambda b: setattr(b.player, "view", View.of(b.world.scene.camera)),
        ),
        "orthographic": Command(
            "Orthographic", "T", _flatten, lambda b: b.player.view.is_orthographic
        ),
        "export frame": _switch("The export's frame", "E", "frame"),
        "outlines": _switch("Outlines", "O", "outlines"),
        "field": _switch("Force arrows", "A", "field"),
        "velocities": _switch("Velocity arrows", "V", "velocities"),
        "plots": _switch("Plots", "G", "plots"),
        "checkerboard": _switch("Checkerboard", "C", "checkerboard"),
        "inspector": _switch("Side panel", "I", "inspector"),
        "panels": _switch("Overlay", "H", "panels"),
        "larger": Command("Larger text", "Ctrl+=", lambda b: _resize(b, 0.25)),
        "smaller": Command("Smaller text", "Ctrl+-", lambda b: _resize(b, -0.25)),
        "fullscreen": Command("Full screen", "F11", lambda b: b.requests.add("fullscreen")),
        "help": _opens("Controls", "F1", "help"),
    },
}
COMMANDS = {name: command for menu in MENUS.values() for name, command in menu.items()}
