"""The bars around the scene: menus at the top, tools at the left, and time at the bottom."""

from collections import Counter
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.commands import COMMANDS, MENUS
from sandbox.editor.mouse import MouseInput
from sandbox.editor.state import EditorState
from sandbox.editor.theme import BAR, MARGIN, TOOLBAR
from sandbox.editor.widgets import inputs, numbers
from sandbox.systems.rigid.body import Rigid
from sandbox.world import devices_of


def command_button(editor: EditorState, name: str, label: str, is_enabled: bool = True) -> None:
    command = COMMANDS[name]
    tip = command.label + f" ({command.keys})" * bool(command.keys)
    imgui.begin_disabled(not is_enabled)
    if theme.flat_button(f"{label}###{name}", tip, size=(28 * (len(label) == 1), 0)):
        command(editor)
    imgui.end_disabled()
    imgui.same_line(0, 2)


def top_bar(editor: EditorState) -> None:
    width = imgui.get_io().display_size.x
    document = editor.playback.document
    preferences = editor.preferences
    theme.begin_panel("top", (MARGIN, MARGIN), (width - 2 * MARGIN, BAR))
    command_button(editor, "home screen", theme.HOME + "  Home" * (width > 1000))
    for title in MENUS:
        _menu(editor, title)
    imgui.same_line(0, 14)
    command_button(editor, "previous", theme.PREVIOUS)
    command_button(editor, "next", theme.NEXT)
    command_button(
        editor, "browse", f"{theme.GRID}  {document.title[:28]}" + "  •" * document.is_edited
    )
    imgui.same_line(0, 14)
    command_button(editor, "surprise", theme.WAND + "  Surprise me" * (width > 800))
    command_button(editor, "seed", theme.DICE)
    command_button(editor, "undo", theme.UNDO, bool(document.undo.past))
    command_button(editor, "redo", theme.REDO, bool(document.undo.future))
    if width > 640:
        imgui.same_line(0, 14)
        command_button(editor, "clip", theme.CLIP + "  Clip" * (width > 900))
        _record_button(editor)
        command_button(editor, "export", theme.EXPORT + "  Export" * (width > 800))

    imgui.same_line(max(width - 2 * MARGIN - 150, imgui.get_cursor_pos_x()))
    command_button(editor, "mute", theme.MUTED if preferences.is_muted else theme.LOUD)
    imgui.set_next_item_width(74)
    flags = imgui.SliderFlags_.always_clamp.value
    preferences.volume = (
        numbers.slider("##volume", preferences.volume * 100, (0, 100), "%.0f%%", flags)[1] / 100
    )
    imgui.same_line()
    command_button(editor, "help", theme.HELP)
    imgui.end()


def _record_button(editor: EditorState) -> None:
    if not (recorder := editor.playback.recorder).is_recording:
        command_button(editor, "record", theme.RECORD)
        return
    imgui.push_style_color(imgui.Col_.text.value, theme.WARNING)
    command_button(editor, "record", f"{theme.STOP}  {recorder.seconds:.1f} s")
    imgui.pop_style_color()


def _menu(editor: EditorState, title: str) -> None:
    if theme.flat_button(title):
        imgui.open_popup(title)
    imgui.set_next_window_pos((imgui.get_item_rect_min().x, MARGIN + BAR))
    if imgui.begin_popup(title):
        for name, command in MENUS[title].items():
            if imgui.menu_item(
                command.label, command.keys.partition(" or ")[0], command.is_on(editor)
            )[0]:
                command(editor)
            if name == "open" and imgui.begin_menu("Open recent", bool(editor.preferences.recent)):
                for path in editor.preferences.recent:
                    if imgui.menu_item(path, "", False)[0]:
                        with editor.reporting_errors():
                            editor.documents.open(Path(path))
                imgui.end_menu()
        imgui.end_popup()
    imgui.same_line(0, 2)


def toolbar(mouse: MouseInput) -> None:
    room = imgui.get_io().display_size.y - 2 * BAR - 4 * MARGIN
    side = min(TOOLBAR - 10.0, (room - 10) / len(mouse.tools) - 2)
    imgui.push_style_var(imgui.StyleVar_.window_padding.value, (5, 5))
    imgui.push_style_var(imgui.StyleVar_.item_spacing.value, (2, 2))
    theme.begin_panel("tools", (MARGIN, 2 * MARGIN + BAR), (TOOLBAR, 0))
    for name, tool in mouse.tools.items():
        tip = f"{name.capitalize()} ({tool.key})\n{tool.help}"
        imgui.push_font(None, min(19, 0.6 * side))
        is_pressed = theme.flat_button(
            f"{tool.icon}###{name}", "", tool is mouse.tool, (TOOLBAR - 10, side)
        )
        imgui.pop_font()
        imgui.set_item_tooltip(tip)
        if is_pressed and tool is not mouse.tool:
            mouse.select_tool(name)
        right, bottom = imgui.get_item_rect_max()
        grey = imgui.get_color_u32(imgui.Col_.text_disabled.value)
        imgui.get_window_draw_list().add_text(
            imgui.get_font(), 11, (right - 7, bottom - 12), grey, tool.key
        )
    imgui.end()
    imgui.pop_style_var(2)


def tool_line(mouse: MouseInput, room: float) -> None:
    """The tool's options, and its line of help."""
    tool = mouse.tool
    theme.begin_panel("tool", (2 * MARGIN + TOOLBAR, 2 * MARGIN + BAR))
    imgui.align_text_to_frame_padding()
    imgui.text_colored(theme.ACCENT, tool.name.capitalize())
    options, now = tool.options(), tool.option
    if len(options) > 2:
        imgui.same_line()
        imgui.set_next_item_width(imgui.calc_text_size(now).x + 36)
        tool.chosen = chosen if (chosen := inputs.combo(now, options)) != now else tool.chosen
    for option in options if len(options) == 2 else ():
        imgui.same_line()
        tool.chosen = (
            option
            if theme.flat_button(option, f"Press {tool.key} to switch", option == now)
            else tool.chosen
        )
    imgui.same_line(0, 10)
    imgui.push_text_wrap_pos(max(room, 300))
    imgui.text_disabled(tool.hint)
    imgui.pop_text_wrap_pos()
    imgui.end()


def time_bar(editor: EditorState) -> bool:
    """Returns whether its button for rewinding is held."""
    (width, height), playback = imgui.get_io().display_size, editor.playback
    theme.begin_panel("time", (MARGIN, height - MARGIN - BAR), (width - 2 * MARGIN, BAR))
    command_button(editor, "reset", theme.RESET)
    label = theme.REWIND + "  Hold Z" * (width > 1000)
    theme.flat_button(f"{label}###hold to rewind", "Hold to rewind (Z)", bool(playback.rewinding))
    is_held = imgui.is_item_active()
    imgui.same_line(0, 2)
    command_button(editor, "back", theme.BACK)
    command_button(editor, "pause", theme.PLAY if playback.paused else theme.PAUSE)
    command_button(editor, "step", theme.STEP)
    imgui.set_next_item_width(70)
    flags = imgui.SliderFlags_.logarithmic | imgui.SliderFlags_.always_clamp
    playback.time_scale = round(
        numbers.slider("##speed", playback.time_scale, (0.01, 4), "%.2f×", flags)[1], 2
    )
    imgui.set_item_tooltip("Speed. Hold S for slow motion.")
    imgui.same_line(0, 12)
    _rewind_bar(editor, max(imgui.get_content_region_avail().x - 335 * (width > 800), 120))
    world, profiler = editor.world, playback.profiler
    particles = editor.particle_count
    totals = Counter(particle=particles)
    for body in world.scene.bodies.values():
        totals["piece" if isinstance(body, Rigid) else "node"] += body.node_count
    totals["cell"] = sum(gas.cells for gas in world.scene.gases.values() if gas.enabled)
    counts = [f"{n:,} {what}{'s' * (n != 1)}" for what, n in totals.items() if n] or ["0 particles"]
    imgui.same_line(0, 12)
    if width > 800 and theme.flat_button(
        f"{counts[0]}   step {profiler.step_ms:.1f} ms   {profiler.fps:.0f} fps###plots",
        ", ".join(counts) + f"\ndraw {profiler.draw_ms:.1f} ms\nClick for plots (G)",
    ):
        editor.toggle("plots")
    if width > 800:
        imgui.same_line(width - 2 * MARGIN - 46)
        command_button(editor, "devices", "GPU" if devices_of(world).busy_gpu else "CPU")
    imgui.end()
    return is_held


def _rewind_bar(editor: EditorState, width: float) -> None:
    playback, history, world = editor.playback, editor.playback.history, editor.world
    imgui.text_disabled(f"{history.start_time:.1f}")
    imgui.same_line()
    (left, top), height, width = imgui.get_cursor_screen_pos(), imgui.get_frame_height(), width - 96
    imgui.invisible_button("##rewind", (width, height))
    seconds = history.end_time - history.start_time
    kept = f"{seconds:.0f} s are kept, in {history.size / 2**20:.0f} MB"
    imgui.set_item_tooltip(f"Drag to rewind. A change in the past starts a new future.\n{kept}")
    start, span = history.start, max(history.end - history.start, 1)
    if imgui.is_item_active():
        playback.seek(start + round(span * (imgui.get_io().mouse_pos.x - left) / width))
    canvas = imgui.get_window_draw_list()
    middle = top + height / 2
    accent = imgui.get_color_u32(theme.ACCENT)
    now = left + width * min(max((world.steps - start) / span, 0), 1)
    canvas.add_line((left, middle), (left + width, middle), 0x40FFFFFF, 4)
    canvas.add_line((left, middle), (now, middle), accent & 0xA0FFFFFF, 4)
    for x in np.unique(
        (np.array(history.changed_steps()) - start) * width // span // 2 * 2
    ).tolist():
        canvas.add_line((left + x, top + 2), (left + x, middle - 4), 0xB0FFFFFF)
    canvas.add_circle_filled((now, middle), 6, accent)
    imgui.same_line(0, 12)
    imgui.text(f"{world.time:.2f} s")
    imgui.same_line(left - imgui.get_window_pos().x + width + 62)
    imgui.dummy((0, 0))
