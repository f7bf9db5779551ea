"""Live plots, and the reading of the picked particle or point in a gas."""

from collections import defaultdict, deque

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.editor import guides, theme
from sandbox.editor.state import EditorState

_SAMPLES = 900  # frames
_FLAGS = (
    implot.Flags_.no_menus
    | implot.Flags_.no_inputs
    | implot.Flags_.no_frame
    | implot.Flags_.no_mouse_text
)


class Plots:
    """Plots are sampled each frame, and only while they are shown."""

    def __init__(self, editor: EditorState) -> None:
        implot.set_current_context(implot.create_context())
        implot.get_style().plot_padding = implot.get_style().legend_padding = imgui.ImVec2(4, 4)
        implot.get_style().fit_padding = imgui.ImVec2(0, 0.15)
        self._editor, self._frames = editor, 0
        # By plot and line: the world's time, x and y.
        self.series: defaultdict[tuple[str, str], deque[tuple[float, float, float]]]
        self.series = defaultdict(lambda: deque(maxlen=_SAMPLES))

    def show(self, corner: tuple[float, float], width: float) -> None:
        """`corner` is the bottom left."""
        self._sample()
        theme.begin_panel("plots", corner, (width, 200), (0, 1))
        titles = list(dict.fromkeys(title for title, _ in self.series))
        for title in titles:
            if implot.begin_plot(title, ((width - 20) / len(titles) - 6, -1), _FLAGS):
                fit = implot.AxisFlags_.auto_fit.value
                implot.setup_axes(
                    "",
                    "",
                    fit | implot.AxisFlags_.no_tick_labels.value * title.startswith("Frame"),
                    fit,
                )
                lines = {
                    line: np.array(rows).T
                    for (plot, line), rows in self.series.items()
                    if plot == title and rows
                }
                for line, (_, x, y) in lines.items():
                    implot.plot_line(line if len(lines) > 1 else "##only", x.copy(), y.copy())
                implot.end_plot()
            imgui.same_line()
        imgui.end()

    def _sample(self) -> None:
        editor, world, profiler = self._editor, self._editor.world, self._editor.playback.profiler
        now, values = world.time, dict[tuple[str, str], tuple[float, float]]()
        for name in world.bodies:
            values["Energy (J)", name] = now, world.energy(name).total
        if editor.reading and editor.reading.air:
            for axis, part in zip("xyz", editor.reading.velocity, strict=True):
                values["The air's velocity (m/s)", axis] = now, part
        elif editor.reading:
            values["Phase: vy against y", str(editor.picked and editor.picked[:2])] = (
                editor.reading.position[1],
                editor.reading.velocity[1],
            )
        if world.emitters or world.scene.effects:
            values["Particles", ""] = now, editor.particle_count
        for key in self.series.keys() - values.keys():
            if not key[0].startswith("Frame"):
                del self.series[key]
        for key, (x, y) in values.items():
            rows = self.series[key]
            while rows and rows[-1][0] >= now:  # Paused or rewound.
                rows.pop()
            rows.append((now, x, y))
        self._frames += 1
        for part, seconds in profiler.last_frame.items():
            self.series["Frame (ms)", part].append((0, self._frames, 1000 * seconds))


def probe_panel(editor: EditorState, corner: tuple[float, float]) -> None:
    if not (editor.picked and (reading := editor.reading)):
        return
    theme.begin_panel("reading", corner, takes_input=False)
    imgui.text(editor.picked.name + f" {editor.picked.number}" * (not reading.air))
    rows = [
        ("position", reading.position, "m", "#9098a8"),
        ("velocity", reading.velocity, "m/s", guides.VELOCITY_COLOR),
    ]
    rows += [
        (key, np.array([value]), unit, "#9098a8") for key, (value, unit) in reading.air.items()
    ]
    for (name, force), color in zip(reading.forces.items(), guides.force_colors(), strict=False):
        rows.append((name, force, "N", color))
    if len(reading.forces) > 1:
        rows.append(("net force", reading.net, "N", "#9098a8"))
    strongest = max((abs(force).max() for force in reading.forces.values()), default=0)
    for label, exact, unit, color in rows:
        rounding = 1e-4 * (strongest if unit == "N" else abs(exact).max())
        vector = np.where(abs(exact) < rounding, 0, exact)
        imgui.text_colored(theme.tint(color), theme.fitted(label, 122))
        for column, text in enumerate([*(f"{part + 0.0:.3g}" for part in vector), unit]):
            imgui.same_line(136 + 66 * column)
            imgui.text(text)
    imgui.end()
