"""The export panel, and the export's frame over the scene."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import imgui

from sandbox import limits
from sandbox.editor import theme
from sandbox.editor.commands import COMMANDS
from sandbox.editor.exports import SHEET, STILL, SUFFIXES, Order
from sandbox.editor.panels.bars import command_button
from sandbox.editor.pointer import Lens
from sandbox.editor.state import EditorState
from sandbox.editor.theme import BAR, MARGIN, PANEL
from sandbox.editor.widgets import words

_LABEL = 88  # points
_SOURCES = ("The scene, from this view", "The run, as it was played")


def panel(bench: EditorState) -> None:
    (width, height), top = imgui.get_io().display_size, 2 * MARGIN + BAR
    order, player = bench.exports.order, bench.player
    theme.begin_panel("export", (width - MARGIN - PANEL, top), (PANEL, 0))
    imgui.align_text_to_frame_padding()
    imgui.text_colored(theme.ACCENT, "Export")
    imgui.same_line(PANEL - 82)
    command_button(bench, "export", f"{theme.PREVIOUS}  Scene")
    imgui.new_line()
    imgui.set_next_window_size_constraints((0, 0), (PANEL, max(height - 2 * top - 80, 40)))
    imgui.begin_child("order", child_flags=imgui.ChildFlags_.auto_resize_y.value)
    _settings(order)
    imgui.spacing()
    if order.can_be_transparent:
        order.transparent = imgui.checkbox("Transparent", order.transparent)[1]
    if order.can_loop:
        order.loop = imgui.checkbox("Seamless loop", order.loop)[1]
    if not order.is_run and imgui.checkbox("Orthographic", player.view.is_orthographic)[0]:
        COMMANDS["orthographic"](bench)
    imgui.end_child()
    half = (PANEL - 26) / 2, 0
    if order.is_run:
        bench.dialog = "run" if imgui.button("Save the run…###save run", half) else bench.dialog
    elif imgui.button("Fit the view###fit", half):
        bench.exports.fit_view()
    imgui.same_line()
    bench.dialog = "picture" if imgui.button("Export…###start export", half) else bench.dialog
    imgui.end()


def frame(bench: EditorState, lens: Lens) -> None:
    """Dim all that an export of this view would leave out."""
    (columns, rows), view = bench.exports.order.size, bench.player.view
    half = lens.focal * math.tan(view.fov / 2)
    (x, y), (width, height) = lens.project(view.target)[0][0].tolist(), lens.size.tolist()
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


def _settings(order: Order) -> None:
    with _row("Of", "A run has your edits, strokes and camera, since the scene last started"):
        order.is_run = words.pick(_SOURCES[order.is_run], _SOURCES) == _SOURCES[1]
    with _row("As", "The format"):
        order.kind = words.pick(order.kind, tuple(SUFFIXES))
    if order.kind == SHEET:
        order.cell = _pair("Cell", "Width and height in pixels", order.cell, limits.PICTURE_SIDE)
        order.grid = _pair("Grid", "Columns and rows", order.grid, 256)
        with _row("Padding", "Pixels around each cell"):
            order.padding = min(max(imgui.input_int("##", order.padding, 0)[1], 0), 256)
    else:
        order.picture = _pair("Size", "In pixels", order.picture, limits.PICTURE_SIDE)
    order.start = _number(
        "Start", order.start, "%.2f s", "now" if order.kind == STILL else "automatic"
    )
    if order.kind != STILL:
        order.seconds = _number("Length", order.seconds, "%.2f s", "automatic")
    if order.kind not in (STILL, SHEET):
        order.fps = _number("Frame rate", order.fps, "%.0f /s", "automatic", speed=0.2)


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
