"""The export panel, and the export's frame over the scene."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import imgui

from sandbox import limits
from sandbox.editor import theme
from sandbox.editor.commands import COMMANDS
from sandbox.editor.exports import SHEET, STILL, SUFFIXES, ExportSettings
from sandbox.editor.panels.bars import command_button
from sandbox.editor.pointer import Viewport
from sandbox.editor.state import EditorState
from sandbox.editor.theme import BAR, MARGIN, PANEL
from sandbox.editor.widgets import inputs

_LABEL = 88  # points
_SOURCES = ("The scene, from this view", "The run, as it was played")


def panel(editor: EditorState) -> None:
    (width, height), top = imgui.get_io().display_size, 2 * MARGIN + BAR
    settings, playback = editor.exports.settings, editor.playback
    theme.begin_panel("export", (width - MARGIN - PANEL, top), (PANEL, 0))
    imgui.align_text_to_frame_padding()
    imgui.text_colored(theme.ACCENT, "Export")
    imgui.same_line(PANEL - 82)
    command_button(editor, "export", f"{theme.PREVIOUS}  Scene")
    imgui.new_line()
    imgui.set_next_window_size_constraints((0, 0), (PANEL, max(height - 2 * top - 80, 40)))
    imgui.begin_child("settings", child_flags=imgui.ChildFlags_.auto_resize_y.value)
    _setting_rows(settings)
    imgui.spacing()
    if settings.can_be_transparent:
        settings.transparent = imgui.checkbox("Transparent", settings.transparent)[1]
    if settings.can_loop:
        settings.loop = imgui.checkbox("Seamless loop", settings.loop)[1]
    if not settings.is_run and imgui.checkbox("Orthographic", playback.view.is_orthographic)[0]:
        COMMANDS["orthographic"](editor)
    imgui.end_child()
    half = (PANEL - 26) / 2, 0
    if settings.is_run:
        editor.dialog = "run" if imgui.button("Save the run…###save run", half) else editor.dialog
    elif imgui.button("Fit the view###fit", half):
        editor.exports.fit_view()
    imgui.same_line()
    editor.dialog = "picture" if imgui.button("Export…###start export", half) else editor.dialog
    imgui.end()


def frame(editor: EditorState, viewport: Viewport) -> None:
    """Dim the area outside the export's frame."""
    (columns, rows), view = editor.exports.settings.size, editor.playback.view
    half = viewport.focal * math.tan(view.fov / 2)
    (x, y), (width, height) = viewport.project(view.target)[0][0].tolist(), viewport.size.tolist()
    left, right = x - half * columns / rows, x + half * columns / rows
    canvas = imgui.get_background_draw_list()
    for low, high in (
        ((0, 0), (width, y - half)),
        ((0, y + half), (width, height)),
        ((0, y - half), (left, y + half)),
        ((right, y - half), (width, y + half)),
    ):
        canvas.add_rect_filled(low, high, 0x90000000)
    canvas.add_rect((left, y - half), (right, y + half), imgui.get_color_u32(theme.ACCENT))
    canvas.add_text((left + 6, y + half - 20), 0xC0FFFFFF, f"{columns} × {rows}")


def _setting_rows(settings: ExportSettings) -> None:
    with _row("Of", "A run has your edits, strokes and camera, since the scene last started"):
        settings.is_run = inputs.combo(_SOURCES[settings.is_run], _SOURCES) == _SOURCES[1]
    with _row("As", "The format"):
        settings.kind = inputs.combo(settings.kind, tuple(SUFFIXES))
    if settings.kind == SHEET:
        settings.cell = _pair(
            "Cell", "Width and height in pixels", settings.cell, limits.PICTURE_SIDE
        )
        settings.grid = _pair("Grid", "Columns and rows", settings.grid, 256)
        with _row("Padding", "Pixels around each cell"):
            settings.padding = min(max(imgui.input_int("##", settings.padding, 0)[1], 0), 256)
    else:
        settings.picture = _pair("Size", "In pixels", settings.picture, limits.PICTURE_SIDE)
    settings.start = _number(
        "Start", settings.start, "%.2f s", "now" if settings.kind == STILL else "automatic"
    )
    if settings.kind != STILL:
        settings.seconds = _number("Length", settings.seconds, "%.2f s", "automatic")
    if settings.kind not in (STILL, SHEET):
        settings.fps = _number("Frame rate", settings.fps, "%.0f /s", "automatic", speed=0.2)


@contextmanager
def _row(label: str, tip: str) -> Iterator[None]:
    imgui.push_id(label)
    imgui.align_text_to_frame_padding()
    imgui.text(label)
    imgui.set_item_tooltip(tip)
    imgui.same_line(_LABEL)
    imgui.set_next_item_width(-1)
    yield
    imgui.pop_id()


def _pair(text: str, tip: str, pair: tuple[int, int], most: int) -> tuple[int, int]:
    with _row(text, tip):
        first, second = (min(max(n, 1), most) for n in imgui.input_int2("##", list(pair))[1])
    return first, second


def _number(text: str, value: float, form: str, zero: str, speed: float = 0.02) -> float:
    with _row(text, "Drag, or double-click to type"):
        flags = imgui.SliderFlags_.always_clamp.value
        return round(
            imgui.drag_float("##", value, speed, 0, 1e5, form if value else zero, flags)[1], 3
        )
