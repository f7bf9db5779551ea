"""The column of the scene's plots."""

from typing import Any

from imgui_bundle import imgui, implot

from sandbox.editor import measuring, theme
from sandbox.editor.figures import Figure, Line, beside, figure_of
from sandbox.editor.state import EditorState
from sandbox.editor.widgets import inputs
from sandbox.errors import SceneError
from sandbox.scene.measures.measure import Plot

_COLORS = ("#58b8ff", "#ff6a58", "#78e090", "#d890ff", "#ffe060", "#50e0e0")
_LEAST_HEIGHT = 190  # points, of a plot with its two rows of widgets
_TIME = "(time)"
_FLAGS = (
    implot.Flags_.no_menus
    | implot.Flags_.no_box_select
    | implot.Flags_.no_frame
    | implot.Flags_.no_title
)
_HELP = """A curve to lay over it, such as 2*exp(-t/5)*cos(pi*t).
t is the time, x is along the axis, and a measure's name is its value.
Angles are in radians."""


class MeasurePlots:
    def __init__(self, editor: EditorState) -> None:
        self._editor = editor
        self._of: object = None
        self._plots: dict[str, Plot] = {}
        self._newest: str | None = None  # To be scrolled to.
        self._refused: dict[str, tuple[str, str]] = {}  # By plot: a typed formula, and its error.

    @property
    def plots(self) -> dict[str, Plot]:
        """Those that are on."""
        world = self._editor.playback.world
        if world and world.scene is not self._of:
            self._of, plots = world.scene, measuring.plots_of(world.scene)
            on = {name: each for name, each in plots.items() if each.enabled}
            self._refused = self._refused if on == self._plots else {}
            new = [name for name in on if name not in self._plots]
            self._plots, self._newest = on, new[0] if new else None
        return self._plots

    def width(self, room: float) -> float:
        """In points, of so many that it shares with the view. It is 0 with no plots."""
        return min(max(round(0.42 * room), 200), 640) if self.plots else 0

    def show(self, corner: tuple[float, float], width: float, most: float) -> None:
        """`corner` is the top right, and `most` the greatest height."""
        plots, gap = self.plots, 2 * imgui.get_style().item_spacing.y + 1
        room = most - 2 * imgui.get_style().window_padding.y
        each = max(min((room + gap) / len(plots) - gap, width), _LEAST_HEIGHT)
        theme.begin_panel("measures", corner, (width, 0), (1, 0))
        imgui.begin_child("column", (0, min(len(plots) * (each + gap) - gap, room) + 1))
        for number, (name, plot) in enumerate(plots.items()):
            if number:
                imgui.separator()
            if imgui.begin_child(f"plot {name}", (0, int(each))):
                self._plot(name, plot)
            imgui.end_child()
            if name == self._newest:
                imgui.set_scroll_here_y(1)
        self._newest = None
        imgui.end_child()
        imgui.end()

    def _plot(self, name: str, plot: Plot) -> None:
        figure, twin = figure_of(self._editor.world, plot), self._editor.playback.comparison.twin
        if twin and twin.world.scene.measures.keys() == self._editor.world.scene.measures.keys():
            figure = beside(figure, figure_of(twin.world, plot), plot)
        self._heading(name, plot, figure)
        typed, error = self._refused.get(name, (plot.formula, ""))
        below = imgui.get_frame_height_with_spacing()
        if error:
            below += (
                imgui.calc_text_size(error, wrap_width=imgui.get_content_region_avail().x).y + 4
            )
        imgui.push_font(None, theme.FONT_SIZE - 2)
        _draw(figure, imgui.get_content_region_avail().y - below)
        imgui.pop_font()
        self._formula(name, typed)
        if not any(line.bar_width for line in figure.lines):
            self._axis(name, plot)
        if error:
            imgui.push_text_wrap_pos(0)
            imgui.text_colored(theme.WARNING, error)
            imgui.pop_text_wrap_pos()

    def _heading(self, name: str, plot: Plot, figure: Figure) -> None:
        editor, side, room = self._editor, imgui.get_frame_height(), imgui.get_window_width()
        latest = [
            f"{line.y[-1]:.4g}" for line in figure.lines if len(line.y) and not line.bar_width
        ]
        title, free = plot.title or name, room - 2 * side - 8
        # The title comes first. By a width that is fixed, or the numbers would flicker.
        has_room = len(latest) <= 3 and imgui.calc_text_size(title).x + 62 * len(latest) <= free
        reading = ", ".join(latest) * has_room
        imgui.align_text_to_frame_padding()
        imgui.text_unformatted(shown := theme.fitted(title, free))
        if shown != title:
            imgui.set_item_tooltip(title)
        imgui.same_line(room - 2 * side - 10 - imgui.calc_text_size(reading).x)
        imgui.text_disabled(reading)
        imgui.same_line(room - 2 * side - 2)
        if theme.flat_button(f"{theme.GEAR}###settings", "Its settings", size=(side, 0)):
            if not editor.world.scene.plots:
                self._set(name, "enabled", True)
            editor.pending_selection = "plots", name
            editor.shown.add("inspector")
        imgui.same_line(0, 2)
        tip = "Turn it off. The scene's list turns it on again."
        if theme.flat_button(f"{theme.CLEAR}###close", tip, size=(side, 0)):
            self._set(name, "enabled", False)

    def _formula(self, name: str, shown: str) -> None:
        """One that is refused stays in its box, to be mended."""
        scene = self._editor.world.scene
        imgui.align_text_to_frame_padding()
        imgui.text_colored(theme.ACCENT, "y =")
        imgui.same_line()
        is_binned = any(scene.measures[each].bins for each in self.plots[name].measures)
        imgui.set_next_item_width(-1 if is_binned else -0.36 * imgui.get_window_width())
        typed = imgui.input_text_with_hint("##formula", "a formula", shown)[1]
        imgui.set_item_tooltip(_HELP)
        if not imgui.is_item_deactivated_after_edit():
            return
        self._refused.pop(name, None)
        try:
            measuring.plot_edit(scene, name, "formula", typed).applied_to(scene)
        except SceneError as error:
            self._refused[name] = typed, error.problems[0].message
        else:
            self._set(name, "formula", typed)

    def _axis(self, name: str, plot: Plot) -> None:
        numbers = [key for key, each in self._editor.world.scene.measures.items() if each.is_number]
        imgui.same_line()
        imgui.text_disabled("x =")
        imgui.same_line()
        imgui.set_next_item_width(-1)
        shown = _TIME if plot.against is None else plot.against
        if (chosen := inputs.combo(shown, [_TIME, *numbers])) != shown:
            self._set(name, "against", None if chosen == _TIME else chosen)

    def _set(self, name: str, key: str, value: Any) -> None:
        self._editor.playback.submit(
            measuring.plot_edit(self._editor.world.scene, name, key, value)
        )


def _draw(figure: Figure, height: float) -> None:
    flags = _FLAGS | implot.Flags_.no_legend.value * (len(figure.lines) < 2)
    if not implot.begin_plot("##figure", (-1, max(height, 60)), flags):
        return
    implot.setup_axes(figure.x_label, figure.y_label)
    implot.setup_axes_limits(*figure.x_range, *figure.y_range, implot.Cond_.always.value)
    for number, line in enumerate(figure.lines):
        _line(line, theme.tint(_COLORS[number % len(_COLORS)]), 3.5 if figure.curve else 1.8)
    if curve := figure.curve:
        style = implot.Spec(line_color=theme.ACCENT, line_weight=1.5)
        implot.plot_line("##formula", curve.x, curve.y, style)
    implot.end_plot()


def _line(line: Line, color: imgui.ImVec4, weight: float) -> None:
    """`weight` is in points. Under a formula that fits, only a wider line would show."""
    if line.bar_width:
        style = implot.Spec(line_color=color, fill_color=color, fill_alpha=0.45)
        implot.plot_bars(line.label, line.x, line.y, line.bar_width, style)
    elif len(line.x):
        style = implot.Spec(line_color=color, line_weight=weight + 2 * line.is_under)
        implot.plot_line(line.label, line.x, line.y, style)
        style = implot.Spec(line_color=color, marker_fill_color=color, marker_size=3.5)
        implot.plot_scatter(line.label, line.x[-1:], line.y[-1:], style)
