"""Everything over the scene."""

import math
from collections.abc import Callable
from dataclasses import replace

import moderngl
from imgui_bundle import imgui

from sandbox.editor import gizmo, theme
from sandbox.editor.commands import COMMANDS, is_pressed
from sandbox.editor.gizmo import im_guizmo
from sandbox.editor.guides import guides
from sandbox.editor.imgui_renderer import ImGuiRenderer
from sandbox.editor.mouse import MouseInput
from sandbox.editor.panels import bars, export, networks, notices, plots
from sandbox.editor.panels.dialogs import Dialogs
from sandbox.editor.panels.side import SidePanel
from sandbox.editor.pointer import Lens
from sandbox.editor.state import EditorState
from sandbox.editor.theme import BAR, MARGIN, PANEL, TOOLBAR
from sandbox.render.pipeline import Aids
from sandbox.scene.view import View


class Overlay:
    def __init__(
        self,
        context: moderngl.Context,
        bench: EditorState,
        depth_at: Callable[[float, float], float],
    ) -> None:
        """`depth_at` is the pipeline's."""
        imgui.set_current_context(imgui.create_context())
        io = imgui.get_io()
        io.set_ini_filename("")
        io.set_log_filename("")
        theme.apply()
        self._bench, self._painter = bench, ImGuiRenderer(context)
        self.hand, self.plots = MouseInput(bench, depth_at), plots.Plots(bench)
        self._side, self._dialogs = SidePanel(bench), Dialogs(bench, self._painter.upload)

    def lay_out(self, points: tuple[float, float], pixels: tuple[int, ...], elapsed: float) -> None:
        """Run the widgets and the tools on the input so far."""
        io, bench = imgui.get_io(), self._bench
        io.display_size, io.delta_time = imgui.ImVec2(*points), max(elapsed, 1e-6)
        io.display_framebuffer_scale = imgui.ImVec2(pixels[0] / points[0], pixels[1] / points[1])
        had_popup = self._has_popup
        imgui.new_frame()
        im_guizmo.begin_frame()
        if bench.player.world is None:
            notices.waiting(bench.player.progress)
        else:
            bench.refresh(is_busy=imgui.is_any_mouse_down() or imgui.is_any_item_active())
            with bench.reporting():
                self._point(is_blocked=had_popup)
                if not (io.want_text_input or had_popup):
                    self._keys()
            self._panels(*points)
            if had_popup and is_pressed("Esc"):
                imgui.internal.close_popups_except_modals()
        imgui.render()

    @property
    def view(self) -> View:
        """The player's view, centred on what the panels leave free, and widened to fit it."""
        view = self._bench.player.view
        shown = self._bench.shown
        width, height = imgui.get_io().display_size
        if "panels" not in shown:
            return view
        right = self._side_width
        fit = min(max((width - right) / (height * 16 / 9), 0.6), 0.85)
        if self._shows_frame:
            columns, rows = self._bench.exports.order.size
            across = (width - right - TOOLBAR - 4 * MARGIN) / (height * columns / rows)
            fit = max(min(across, 1 - 2 * (2 * BAR + 3 * MARGIN) / height), 0.05)
        fov = 2 * math.atan(math.tan(view.fov / 2) / fit)
        return replace(view, fov=fov, lens_shift=-min(max(right - TOOLBAR, 0) / width, 0.5))

    def aids(self) -> Aids:
        bench = self._bench
        lines = list(guides(bench, self._lens())) if "panels" in bench.shown else []
        is_drawn = bench.solo and bench.solo[0] in ("emitters", "bodies")
        return Aids(lines, bench.is_checkered, bench.solo[1] if bench.solo and is_drawn else None)

    @property
    def is_in_use(self) -> bool:
        io = imgui.get_io()
        return (io.want_capture_mouse and not im_guizmo.is_using()) or io.want_text_input

    def draw(self, target: moderngl.Framebuffer) -> None:
        self._painter.paint(imgui.get_draw_data(), target)

    @property
    def _side_width(self) -> float:
        return (PANEL + MARGIN) * bool(self._bench.shown & {"inspector", "export"})

    @property
    def _shows_frame(self) -> bool:
        bench = self._bench
        return bool(bench.shown & {"frame", "export"}) or bench.player.recorder.is_recording

    @property
    def _has_popup(self) -> bool:
        return imgui.is_popup_open("", imgui.PopupFlags_.any_popup.value)

    def _lens(self) -> Lens:
        width, height = imgui.get_io().display_size
        return Lens(self.view, (width, height))

    def _point(self, is_blocked: bool) -> None:
        bench, lens, tool = self._bench, self._lens(), self.hand.tool
        has_gizmo = tool.name == "select" and "panels" in bench.shown
        is_blocked |= has_gizmo and gizmo.manipulate(bench, lens, tool.option == "rotate")
        self.hand.follow(lens, not (is_blocked or imgui.get_io().want_capture_mouse))

    def _keys(self) -> None:
        for command in COMMANDS.values():
            if command.is_pressed():
                command(self._bench)
        for name, tool in self.hand.tools.items():
            if is_pressed(tool.key):
                self.hand.take(name)

    def _panels(self, width: float, height: float) -> None:
        bench, shown = self._bench, self._bench.shown
        left, right, bottom = 2 * MARGIN + TOOLBAR, width - MARGIN, height - MARGIN
        if "panels" in shown:
            right, bottom = right - self._side_width, bottom - BAR - MARGIN
            if self._shows_frame:
                export.frame(bench, self._lens())
            bars.top_bar(bench)
            bars.toolbar(self.hand)
            bars.tool_line(self.hand, right - left - 10)
            bars.time_bar(bench)
            plots.reading(bench, (left, 3 * MARGIN + 2 * BAR))
            if "export" in shown:
                export.panel(bench)
            elif "inspector" in shown:
                self._side.show()
            if "plots" in shown:
                self.plots.show((left, bottom), max(right - left, 200))
                bottom -= 200 + MARGIN
            networks.results(bench, (left, bottom))
        notices.notices(bench, (right, bottom))
        self._dialogs.show()
