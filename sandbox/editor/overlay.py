"""The user interface, drawn over the scene."""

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
from sandbox.editor.panels import bars, devices, export, networks, notices, palette, plots
from sandbox.editor.panels.dialogs import Dialogs
from sandbox.editor.panels.free_body import FreeBody
from sandbox.editor.panels.home import HomeScreen
from sandbox.editor.panels.measures import MeasurePlots
from sandbox.editor.panels.side import SidePanel
from sandbox.editor.panels.sides import Sides, show_labels
from sandbox.editor.panels.timeline import Timeline
from sandbox.editor.pointer import Viewport
from sandbox.editor.state import DRAWN, EditorState
from sandbox.editor.theme import BAR, MARGIN, PANEL, TOOLBAR
from sandbox.editor.thumbnails import Thumbnails
from sandbox.editor.time_keys import TimeKeys
from sandbox.render.pipeline import ViewportOptions
from sandbox.scene.view import View

_HOME_SHIFT = 0.35  # Of half the width: the scene makes way for the home screen's header.
_HOME_COMMANDS = "open", "new", "quit", "mute", "fullscreen", "help", "larger", "smaller"


class Overlay:
    def __init__(
        self,
        context: moderngl.Context,
        editor: EditorState,
        depth_at: Callable[[float, float], float],
    ) -> None:
        """`depth_at` is `Pipeline.depth_at`."""
        imgui.set_current_context(imgui.create_context())
        io = imgui.get_io()
        io.set_ini_filename("")
        io.set_log_filename("")
        theme.apply()
        self._editor, self._renderer = editor, ImGuiRenderer(context)
        self.mouse, self.plots = MouseInput(editor, depth_at), plots.Plots(editor)
        thumbnails = Thumbnails(self._renderer.upload)
        self._side, self._dialogs = SidePanel(editor), Dialogs(editor, thumbnails)
        self._home, self._free_body = HomeScreen(editor, thumbnails), FreeBody(editor)
        self._time_keys, self._is_rewind_held = TimeKeys(editor.playback), False
        self.timeline, self.measures = Timeline(editor), MeasurePlots(editor)

    def lay_out(self, points: tuple[float, float], pixels: tuple[int, ...], elapsed: float) -> None:
        """Run the widgets and the tools on the input so far."""
        io, editor = imgui.get_io(), self._editor
        io.display_size, io.delta_time = imgui.ImVec2(*points), max(elapsed, 1e-6)
        io.display_framebuffer_scale = imgui.ImVec2(pixels[0] / points[0], pixels[1] / points[1])
        had_popup = self._has_popup
        imgui.new_frame()
        im_guizmo.begin_frame()
        if editor.is_home:
            self._show_home(has_keys=not had_popup)
        elif editor.playback.world is None:
            notices.waiting(editor.playback.progress)
        else:
            editor.refresh(is_busy=imgui.is_any_mouse_down() or imgui.is_any_item_active())
            with editor.reporting_errors():
                self._handle_mouse(is_blocked=had_popup)
                has_keys = not (io.want_text_input or had_popup)
                self._time_keys.update(has_keys, self._is_rewind_held)
                if has_keys:
                    self._handle_keys()
            self._panels(*points)
            if had_popup and is_pressed("Esc"):
                imgui.internal.close_popups_except_modals()
        imgui.render()

    @property
    def view(self) -> View:
        """The playback's view, shifted and widened to fit the area that the panels leave free."""
        view = self._editor.playback.view
        shown = self._editor.shown
        width, height = imgui.get_io().display_size
        if self._editor.is_home:
            return replace(view, lens_shift=_HOME_SHIFT)
        if halves := self.sides:
            return halves.left_view(view)
        if "panels" not in shown:
            return view
        right = self._side_width
        fit = min(max((width - right) / (height * 16 / 9), 0.6), 0.85)
        if self._shows_frame:
            columns, rows = self._editor.exports.settings.size
            across = (width - right - TOOLBAR - 4 * MARGIN) / (height * columns / rows)
            fit = max(min(across, 1 - 2 * (2 * BAR + 3 * MARGIN) / height), 0.05)
        fov = 2 * math.atan(math.tan(view.fov / 2) / fit)
        return replace(view, fov=fov, lens_shift=-min(max(right - TOOLBAR, 0) / width, 0.5))

    @property
    def sides(self) -> Sides | None:
        """While two runs are compared. The export's frame shows the left one alone."""
        editor, (width, height) = self._editor, imgui.get_io().display_size
        if not editor.playback.comparison.twin or editor.is_home or self._shows_frame:
            return None
        left, right = (TOOLBAR, self._side_width) if "panels" in editor.shown else (0, 0)
        return Sides(left, max(width - right, left + 100), (width, height))

    def viewport_options(self) -> ViewportOptions:
        editor = self._editor
        if editor.is_home:
            return ViewportOptions()
        lines = list(guides(editor, self._viewport())) if "panels" in editor.shown else []
        is_drawn = editor.solo and editor.solo[0] in DRAWN
        return ViewportOptions(
            lines, editor.is_checkered, editor.solo[1] if editor.solo and is_drawn else None
        )

    @property
    def is_in_use(self) -> bool:
        io = imgui.get_io()
        return (io.want_capture_mouse and not im_guizmo.is_using()) or io.want_text_input

    def draw(self, target: moderngl.Framebuffer) -> None:
        self._renderer.draw(imgui.get_draw_data(), target)

    @property
    def _side_width(self) -> float:
        return self._panel_width + (self._measures_width and self._measures_width + MARGIN)

    @property
    def _measures_width(self) -> float:
        room = imgui.get_io().display_size.x - self._panel_width - TOOLBAR
        return 0 if "export" in self._editor.shown else self.measures.width(room)

    @property
    def _panel_width(self) -> float:
        return (PANEL + MARGIN) * bool(self._editor.shown & {"inspector", "export"})

    @property
    def _shows_frame(self) -> bool:
        editor = self._editor
        return bool(editor.shown & {"frame", "export"}) or editor.playback.recorder.is_recording

    @property
    def _has_popup(self) -> bool:
        return imgui.is_popup_open("", imgui.PopupFlags_.any_popup.value)

    def _viewport(self) -> Viewport:
        width, height = imgui.get_io().display_size
        return Viewport(self.view, (width, height))

    def _handle_mouse(self, is_blocked: bool) -> None:
        editor, viewport, tool = self._editor, self._viewport(), self.mouse.tool
        has_gizmo = tool.name == "select" and "panels" in editor.shown
        is_blocked |= has_gizmo and gizmo.manipulate(editor, viewport, tool.option == "rotate")
        is_free, sides = not (is_blocked or imgui.get_io().want_capture_mouse), self.sides
        self.mouse.update(viewport, is_free, not sides or imgui.get_mouse_pos().x < sides.middle)

    def _handle_keys(self) -> None:
        for command in COMMANDS.values():
            if command.is_pressed():
                command(self._editor)
        for name, tool in self.mouse.tools.items():
            if is_pressed(tool.key):
                self.mouse.select_tool(name)

    def _show_home(self, has_keys: bool) -> None:
        editor, (width, height) = self._editor, imgui.get_io().display_size
        self._time_keys.update(has_keys=False, is_button_held=False)
        self._home.show(has_keys)
        if editor.playback.world is None:
            notices.waiting(editor.playback.progress, (width - 200, 50))
            return
        editor.refresh(is_busy=False)
        for name in _HOME_COMMANDS if has_keys else ():
            if COMMANDS[name].is_pressed():
                COMMANDS[name](editor)
        if has_keys and is_pressed("Esc"):
            editor.leave_home()
        notices.notices(editor, (width - 2 * MARGIN, height - MARGIN))
        self._dialogs.show()

    def _panels(self, width: float, height: float) -> None:
        editor, shown = self._editor, self._editor.shown
        left, right, bottom = 2 * MARGIN + TOOLBAR, width - MARGIN, height - MARGIN
        self._is_rewind_held = False
        if "panels" in shown:
            right, bottom = right - self._side_width, bottom - BAR - MARGIN
            if self._shows_frame:
                export.frame(editor, self._viewport())
            bars.top_bar(editor)
            bars.toolbar(self.mouse)
            bars.tool_line(self.mouse, right - left - 10)
            self._is_rewind_held = bars.time_bar(editor)
            self._free_body.show(self._viewport())
            plots.probe_panel(editor, (left, 3 * MARGIN + 2 * BAR))
            if "export" in shown:
                export.panel(editor)
            elif "inspector" in shown and palette.is_wanted(editor):
                palette.panel(editor, self.mouse)
            elif "inspector" in shown:
                self._side.show()
            if across := self._measures_width:
                top = 2 * MARGIN + BAR
                self.measures.show((right + MARGIN + across, top), across, bottom - top)
            if "devices" in shown:
                devices.panel(editor, (right, 3 * MARGIN + 2 * BAR))
            if "timeline" in shown:
                bottom -= self.timeline.show((left, bottom), max(right - left, 420)) + MARGIN
            if "plots" in shown:
                self.plots.show((left, bottom), max(right - left, 200))
                bottom -= 200 + MARGIN
            networks.results(editor, (left, bottom))
        if sides := self.sides:
            show_labels(editor, sides, bottom)
        self._time_keys.show(((left + right) / 2, 4 * BAR))
        notices.notices(editor, (right, bottom))
        self._dialogs.show()
