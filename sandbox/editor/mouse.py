"""Routing the mouse in the scene: to the camera, or to the tool in use."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np
from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.pointer import Lens, Pointer
from sandbox.editor.state import EditorState
from sandbox.editor.tools import TOOLS
from sandbox.editor.tools.tool import Tool

_CLICK = 5  # points that a click may wander


class MouseInput:
    def __init__(self, bench: EditorState, depth_at: Callable[[float, float], float]) -> None:
        self._bench, self._depth_at = bench, depth_at
        self.tools = {tool.name: tool(bench) for tool in TOOLS}
        self._dragging: Tool | None = None
        self._steering, self._travel = "", 0.0
        self._at = np.zeros(2)

    @property
    def tool(self) -> Tool:
        return self.tools[self._bench.tool]

    def take(self, name: str) -> None:
        """Take up a tool, or if it is in hand already, its next option."""
        tool = self.tools[name]
        if tool is self.tool and (options := tool.options()):
            tool.chosen = options[(options.index(tool.option) + 1) % len(options)]
        self._bench.tool = name

    def follow(self, lens: Lens, is_free: bool) -> None:
        """`is_free` is whether the pointer is over the scene, and no panel or gizmo wants it."""
        io, player = imgui.get_io(), self._bench.player
        at = np.array(tuple(io.mouse_pos)) if imgui.is_mouse_pos_valid() else self._at
        pointer, self._at = Pointer(lens, at, self._at, io.delta_time, self._depth_at), at
        pressed = next((button for button in range(3) if imgui.is_mouse_clicked(button)), None)
        if is_free and pressed is not None and not (self._dragging or self._steering):
            pointer.before = at  # A press may come with the move that brought the pointer there.
            self._begin(pointer, pressed)
        if self._dragging:
            self._dragging.drag(pointer)
        elif self._steering:
            self._steer(pointer)
        if not imgui.is_any_mouse_down():
            self._end(pointer)
        if is_free and io.mouse_wheel:
            player.view = player.view.zoomed(io.mouse_wheel)
        if (
            (is_free or self._dragging)
            and imgui.is_mouse_pos_valid()
            and "panels" in self._bench.shown
        ):
            _draw_cursor(self._dragging or self.tool, pointer)

    def _begin(self, pointer: Pointer, button: int) -> None:
        io, self._travel = imgui.get_io(), 0.0
        if button == 2 or io.key_shift:
            self._steering = "pan"
        elif button == 1 or io.key_alt:
            self._steering = "orbit"
        elif self.tool.press(pointer):
            self._dragging = self.tool
        else:
            self._steering = "click or orbit"

    def _steer(self, pointer: Pointer) -> None:
        player, moved = self._bench.player, pointer.at - pointer.before
        self._travel += float(abs(moved).sum())
        across, down = (moved / pointer.lens.size[1]).tolist()
        if self._steering == "pan":
            player.view = replace(player.view, target=pointer.lens.view.panned(across, down).target)
        elif self._travel > _CLICK:
            player.view = player.view.orbited(across, down)

    def _end(self, pointer: Pointer) -> None:
        dragging, steering = self._dragging, self._steering
        self._dragging, self._steering = None, ""
        if dragging:
            dragging.release(pointer)
        elif steering == "click or orbit" and self._travel <= _CLICK:
            self.tool.click(pointer)


def _draw_cursor(tool: Tool, pointer: Pointer) -> None:
    canvas, (rings, path) = imgui.get_background_draw_list(), tool.cursor(pointer)
    for color, thickness in ((0x70000000, 3.5), (imgui.get_color_u32(theme.ACCENT), 1.5)):
        for centre, radius in rings:
            canvas.add_circle(centre.tolist(), radius, color, thickness=thickness)
        for start, end in pairwise(path):
            canvas.add_line(start.tolist(), end.tolist(), color, thickness)
    if tool.name != "select":
        canvas.add_text((pointer.at + np.array([16, 14])).tolist(), 0xE0FFFFFF, tool.icon)
