"""Routing the mouse in the scene: to the camera, or to the tool in use."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np
from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.pointer import Pointer, Viewport
from sandbox.editor.state import EditorState
from sandbox.editor.tools import TOOLS
from sandbox.editor.tools.tool import Cursor, Tool

_CLICK_TOLERANCE = 5  # UI points that the mouse may move during a click


class MouseInput:
    def __init__(self, editor: EditorState, depth_at: Callable[[float, float], float]) -> None:
        self._editor, self._depth_at = editor, depth_at
        self.tools = {tool.name: tool(editor) for tool in TOOLS}
        self._dragging: Tool | None = None
        self._camera_drag, self._travel = "", 0.0
        self._at = np.zeros(2)

    @property
    def tool(self) -> Tool:
        return self.tools[self._editor.tool]

    def select_tool(self, name: str) -> None:
        """Switch to a tool or, if it is already active, to its next option."""
        tool = self.tools[name]
        if tool is self.tool and (options := tool.options()):
            tool.chosen = options[(options.index(tool.option) + 1) % len(options)]
        self._editor.tool = name
        if name == "brush":  # Its palette takes the inspector's place.
            self._editor.selection = None
            self._editor.shown.add("inspector")

    def update(self, viewport: Viewport, is_free: bool, has_tools: bool = True) -> None:
        """Handle a frame's input. `is_free` means that no panel or gizmo has the mouse.

        Unless it `has_tools`, as on the right side of a comparison, it only moves the camera.
        """
        io, playback = imgui.get_io(), self._editor.playback
        at = np.array(tuple(io.mouse_pos)) if imgui.is_mouse_pos_valid() else self._at
        pointer, self._at = Pointer(viewport, at, self._at, io.delta_time, self._depth_at), at
        pressed = next((button for button in range(3) if imgui.is_mouse_clicked(button)), None)
        if is_free and pressed is not None and not (self._dragging or self._camera_drag):
            pointer.before = at  # Ignore any motion that arrived with the press.
            self._begin(pointer, pressed if has_tools else pressed or 1)
        if self._dragging:
            with self._editor.reporting_errors():  # The drag must still be able to end.
                self._dragging.drag(pointer)
        elif self._camera_drag:
            self._move_camera(pointer)
        if not imgui.is_any_mouse_down():
            self._end(pointer)
        if is_free and io.mouse_wheel:
            is_for_camera = io.key_ctrl or io.key_alt or self._camera_drag
            if is_for_camera or not self.tool.scroll(io.mouse_wheel):
                playback.view = playback.view.zoomed(io.mouse_wheel)
        if (
            ((is_free and has_tools) or self._dragging)
            and imgui.is_mouse_pos_valid()
            and "panels" in self._editor.shown
        ):
            _draw_cursor(self._dragging or self.tool, pointer)
        _draw(self.tool.lasting(viewport))

    def _begin(self, pointer: Pointer, button: int) -> None:
        io, self._travel = imgui.get_io(), 0.0
        if button == 2 or io.key_shift:
            self._camera_drag = "pan"
        elif button == 1 or io.key_alt:
            self._camera_drag = "orbit"
        elif self.tool.press(pointer):
            self._dragging = self.tool
        else:
            self._camera_drag = "click or orbit"

    def _move_camera(self, pointer: Pointer) -> None:
        playback, moved = self._editor.playback, pointer.at - pointer.before
        self._travel += float(abs(moved).sum())
        across, down = (moved / pointer.viewport.size[1]).tolist()
        if self._camera_drag == "pan":
            playback.view = replace(
                playback.view, target=pointer.viewport.view.panned(across, down).target
            )
        elif self._travel > _CLICK_TOLERANCE:
            playback.view = playback.view.orbited(across, down)

    def _end(self, pointer: Pointer) -> None:
        dragging, camera_drag = self._dragging, self._camera_drag
        self._dragging, self._camera_drag = None, ""
        if dragging:
            dragging.release(pointer)
        elif camera_drag == "click or orbit" and self._travel <= _CLICK_TOLERANCE:
            self.tool.click(pointer)


def _draw_cursor(tool: Tool, pointer: Pointer) -> None:
    _draw(cursor := tool.cursor(pointer))
    if tool.name != "select" and not cursor.color:
        place = (pointer.at + np.array([16, 14])).tolist()
        imgui.get_background_draw_list().add_text(place, 0xE0FFFFFF, tool.icon)


def _draw(cursor: Cursor) -> None:
    canvas, (rings, path, shapes, tint, words) = imgui.get_background_draw_list(), cursor
    accent = imgui.get_color_u32(theme.tint(tint) if tint else theme.ACCENT)
    for shape in shapes:
        corners = shape.tolist()
        canvas.add_convex_poly_filled(corners, accent & 0x50FFFFFF)
        canvas.add_polyline(
            corners, 0xC0FFFFFF, flags=imgui.ImDrawFlags_.closed.value, thickness=1.5
        )
    for color, thickness in ((0x70000000, 3.5), (accent, 1.5)):
        for centre, radius in rings:
            canvas.add_circle(centre.tolist(), radius, color, thickness=thickness)
        for start, end in pairwise(path):
            canvas.add_line(start.tolist(), end.tolist(), color, thickness)
    if words:
        theme.tag(words, np.mean(path, axis=0) - (0, 28))
