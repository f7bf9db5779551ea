"""The palette of materials, in the side panel's place."""

import math

from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.mouse import MouseInput
from sandbox.editor.panels.bars import command_button
from sandbox.editor.state import EditorState
from sandbox.editor.theme import BAR, MARGIN, PANEL
from sandbox.editor.widgets import numbers
from sandbox.playground.brush import SIZES
from sandbox.playground.library import material_of
from sandbox.scene.document import Scene

_COLUMNS, _GAP = 4, 4
_HEIGHTS = (44, 72)  # points: of a tile


def is_wanted(editor: EditorState) -> bool:
    """A scene that opens with the brush keeps it while the other toys are in hand."""
    is_playing = editor.world.scene.play.tool == "brush" and editor.tool != "select"
    return (editor.tool == "brush" or is_playing) and not editor.selection


def panel(editor: EditorState, mouse: MouseInput) -> None:
    (width, height), palette, top = imgui.get_io().display_size, editor.palette, 2 * MARGIN + BAR
    tool, materials = mouse.tools["brush"], palette.materials
    groups: dict[str, list[str]] = {}
    for name, material in materials.items():
        groups.setdefault(material.category or "Yours", []).append(name)
    theme.begin_panel("palette", (width - MARGIN - PANEL, top), (PANEL, height - 2 * top))
    imgui.begin_child("materials", (0, -imgui.get_frame_height_with_spacing()))
    room = imgui.get_content_region_avail()
    rows = sum(math.ceil(len(names) / _COLUMNS) for names in groups.values())
    tall = (room.y - len(groups) * (imgui.get_font_size() + _GAP)) // rows - _GAP
    size = (room.x + _GAP) // _COLUMNS - _GAP, min(max(tall, _HEIGHTS[0]), _HEIGHTS[1])
    for title, names in groups.items():
        imgui.text_disabled(theme.fitted(title, room.x))
        for number, name in enumerate(names):
            if number % _COLUMNS:
                imgui.same_line(0, _GAP)
            if _tile(name, materials[name], size, tool is mouse.tool and name == tool.option):
                editor.tool, tool.chosen = tool.name, name
    imgui.end_child()
    imgui.set_next_item_width(130)
    flags = imgui.SliderFlags_.logarithmic | imgui.SliderFlags_.always_clamp
    palette.size = numbers.slider("##size", palette.size, SIZES, "Size %.2f×", flags)[1]
    imgui.set_item_tooltip("The wheel sets it too. Ctrl and the wheel zoom.")
    imgui.same_line()
    command_button(editor, "clear", f"{theme.REMOVE}  Clear")
    if theme.flat_button(f"{theme.GEAR}  Scene", "Its objects and its settings (1)"):
        editor.tool = "select"
    imgui.end()


def _tile(name: str, scene: Scene, size: tuple[float, float], is_on: bool) -> bool:
    material, title = material_of(scene), scene.title or name
    imgui.push_id(name)
    is_pressed = imgui.invisible_button(name, size)
    imgui.pop_id()
    (left, top), corner = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    canvas, tint = imgui.get_window_draw_list(), theme.tint(material.color)
    strength = 0.36 if is_on else 0.24 if imgui.is_item_hovered() else 0.1
    backing = imgui.get_color_u32(imgui.ImVec4(tint.x, tint.y, tint.z, strength))
    canvas.add_rect_filled((left, top), corner, backing, 8)
    if is_on:
        canvas.add_rect(
            (left + 1, top + 1),
            (corner.x - 1, corner.y - 1),
            imgui.get_color_u32(tint),
            8,
            thickness=2,
        )
    label = theme.fitted(title, size[0] - 4)
    lines = (
        (material.icon[:2], 0.52 * size[1], tint, 0.37),
        (label, 14, imgui.ImVec4(1, 1, 1, 0.9), 0.83),
    )
    for text, font_size, color, down in lines:
        imgui.push_font(None, font_size)
        extent = imgui.calc_text_size(text)
        place = left + (size[0] - extent.x) / 2, top + down * size[1] - extent.y / 2
        canvas.add_text(place, imgui.get_color_u32(color), text)
        imgui.pop_font()
    imgui.set_item_tooltip(scene.description or title)
    return is_pressed
