"""Where each emitter, body, gas and mutual force runs, and why."""

from imgui_bundle import imgui

from sandbox import limits
from sandbox.editor import theme
from sandbox.editor.state import EditorState
from sandbox.simulation.devices import Devices
from sandbox.world import devices_of, runtime_of

_WIDTH, _MOST_ROWS = 520, 12
_DEVICE_COLUMN, _REMARK_COLUMN = 156, 196


def panel(editor: EditorState, corner: tuple[float, float]) -> None:
    """`corner` is the top right."""
    devices = devices_of(editor.world)
    theme.begin_panel("devices", corner, (_WIDTH, 0), (1, 0))
    imgui.push_text_wrap_pos(0)
    imgui.text(_summary(devices))
    imgui.pop_text_wrap_pos()
    systems = runtime_of(editor.world).systems
    actors = [(each.section, actor) for each in systems for actor in each.actors.values()]
    if devices.gpu and actors:
        imgui.separator()
        height = min(len(actors), _MOST_ROWS + 0.5) * imgui.get_text_line_height_with_spacing()
        imgui.begin_child("actors", (0, height))
        rows = imgui.ListClipper()  # Finding a reason takes time, so only those in view have one.
        rows.begin(len(actors))
        while rows.step():
            for section, actor in actors[rows.display_start : rows.display_end]:
                device, reason, seconds = actor.placement
                name = theme.fitted(actor.name, _DEVICE_COLUMN - 26)
                imgui.text(f"{theme.SECTION_ICONS[section]}  {name}")
                imgui.same_line(_DEVICE_COLUMN)
                if device == "gpu":
                    imgui.text_colored(theme.ACCENT, "GPU")
                else:
                    imgui.text("CPU")
                imgui.same_line(_REMARK_COLUMN)
                imgui.text_disabled(reason or f"{1000 * seconds:.2f} ms a step")
                imgui.set_item_tooltip(f"{actor.name}: {reason or 'as timed by the GPU'}")
        imgui.end_child()
    imgui.end()


def _summary(devices: Devices) -> str:
    if (gpu := devices.gpu) is None:
        return f"Everything runs on the CPU: {devices.why_not(0, 0)}."
    used, memory = map(limits.in_words, (gpu.allocator.bytes, gpu.memory))
    return f"{gpu.name}\n{1000 * devices.timer.seconds:.2f} ms a step, in {used} of {memory}"
