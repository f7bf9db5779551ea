"""The overlay's font, icons, colours and sizes."""

from collections.abc import Iterable

from imgui_bundle import imgui

from sandbox.files.access import font_folder
from sandbox.maths import colors

# Font Awesome's code points.
PLAY, PAUSE, STEP, BACK, RESET = "\uf04b", "\uf04c", "\uf051", "\uf048", "\uf2ea"
ADD, LESS, REMOVE, COPY, PEN = "\uf067", "\uf068", "\uf1f8", "\uf24d", "\uf304"
PREVIOUS, NEXT, GRID, DICE, WAND = "\uf053", "\uf054", "\uf009", "\uf522", "\ue2ca"
UNDO, REDO, LOUD, MUTED, HELP = "\uf3e5", "\uf064", "\uf028", "\uf6a9", "\uf059"
FOLDER, FILE, GEAR = "\uf07b", "\uf15b", "\uf013"
FOLDED, UNFOLDED, SEARCH, CLEAR = "\uf0da", "\uf0d7", "\uf002", "\uf00d"
RECORD, STOP, EXPORT, REPEAT = "\uf03d", "\uf04d", "\uf56e", "\uf363"
REWIND, SLOW, CLIP, HOME = "\uf04a", "\uf252", "\ue131", "\uf015"
SECTION_ICONS = {
    "emitters": "\uf06d",
    "bodies": "\uf024",
    "gases": "\uf75f",
    "effects": WAND,
    "joints": "\uf0c1",
    "forces": "\uf72e",
    "colliders": "\uf1b2",
    "marks": "\uf031",
    "measures": "\uf625",
    "plots": "\uf201",
}

ACCENT = imgui.ImVec4(1.0, 0.66, 0.28, 1.0)
WARNING = imgui.ImVec4(1.0, 0.5, 0.42, 1.0)
ITEM_HEADER = imgui.ImVec4(0.125, 0.133, 0.15, 1.0)  # Darker than a heading.
FONT_SIZE = 15.0
MARGIN, BAR, PANEL = 8, 36, 340  # points: around panels, a bar's height, the side panel's width
TOOLBAR = 46

_GREYS = {
    (0.075, 0.93): "window_bg title_bg title_bg_active",
    (0.1, 0.99): "popup_bg",
    (0.155, 1.0): "frame_bg",
    (0.21, 1.0): "frame_bg_hovered header button separator border",
    (0.28, 1.0): "frame_bg_active header_hovered header_active button_hovered scrollbar_grab",
    (0.36, 1.0): "button_active",
    (0.58, 1.0): "text_disabled",
    (0.9, 1.0): "text",
    (0.0, 0.0): "scrollbar_bg",
    (0.0, 0.45): "modal_window_dim_bg",
}
_ACCENTED = {
    "slider_grab": 0.4,
    "slider_grab_active": 0.75,
    "check_mark": 1,
    "plot_histogram": 1,
    "text_selected_bg": 0.3,
}
_FIXED = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_focus_on_appearing
)


def apply() -> None:
    fonts, merged = imgui.get_io().fonts, imgui.ImFontConfig()
    fonts.add_font_from_file_ttf(str(font_folder() / "Roboto" / "Roboto-Regular.ttf"), FONT_SIZE)
    merged.merge_mode = True
    fonts.add_font_from_file_ttf(
        str(font_folder() / "Font_Awesome_6_Free-Solid-900.otf"), FONT_SIZE - 2, merged
    )
    fonts.add_font_from_file_ttf(str(font_folder() / "Roboto" / "Roboto-Bold.ttf"), FONT_SIZE)

    style = imgui.get_style()
    style.window_rounding = style.popup_rounding = 6
    style.frame_rounding = style.grab_rounding = 3
    style.window_border_size = 0
    style.scrollbar_size, style.indent_spacing, style.grab_min_size = 10, 8, 6
    style.separator_text_border_size, style.separator_text_padding = 1, imgui.ImVec2(0, 4)
    style.window_padding, style.item_spacing = imgui.ImVec2(10, 7), imgui.ImVec2(6, 4)
    for (grey, alpha), names in _GREYS.items():
        for name in names.split():
            style.set_color_(imgui.Col_[name], imgui.ImVec4(grey * 0.94, grey, grey * 1.12, alpha))
    for name, alpha in _ACCENTED.items():
        style.set_color_(imgui.Col_[name], imgui.ImVec4(ACCENT.x, ACCENT.y, ACCENT.z, alpha))


def bold_font() -> imgui.ImFont:
    """It has no icons."""
    return imgui.get_io().fonts.fonts[1]


def tint(color: str) -> imgui.ImVec4:
    return imgui.ImVec4(*colors.srgb(color), 1)


def packed(color: tuple[float, float, float], alpha: float = 1.0) -> int:
    """For a draw list."""
    return imgui.color_convert_float4_to_u32((*color, alpha))


def fitted(text: str, width: float) -> str:
    """With its middle left out, if it is wider than so many points."""
    shown, kept = text, min(len(text), int(width))
    while kept > 1 and imgui.calc_text_size(shown).x > width:
        kept -= 1
        shown = f"{text[: kept // 2]}…{text[-(kept - kept // 2) :]}"
    return shown


def tag(text: str, centre: Iterable[float], color: imgui.ImVec4 = ACCENT) -> None:
    """Words on a dark plate, over the scene and under the panels."""
    canvas, (x, y), (width, height) = (
        imgui.get_background_draw_list(),
        centre,
        imgui.calc_text_size(text),
    )
    left, top = round(x - width / 2), round(y - height / 2)
    canvas.add_rect_filled((left - 5, top - 2), (left + width + 5, top + height + 2), 0xC0141210, 4)
    canvas.add_text((left, top), imgui.get_color_u32(color), text)


def begin_panel(
    name: str,
    place: tuple[float, float],
    size: tuple[float, float] = (0, 0),
    pivot: tuple[float, float] = (0, 0),
    takes_input: bool = True,
) -> None:
    """Begin a fixed window. A side of 0 fits its contents."""
    imgui.set_next_window_pos(place, pivot=pivot)
    imgui.set_next_window_size(size)
    imgui.begin(name, flags=_FIXED | imgui.WindowFlags_.no_inputs.value * (not takes_input))


def flat_button(
    label: str, tip: str = "", is_on: bool = False, size: tuple[float, float] = (0, 0)
) -> bool:
    """A button with no background unless it is hovered or on."""
    imgui.push_style_color(
        imgui.Col_.button.value, imgui.ImVec4(ACCENT.x, ACCENT.y, ACCENT.z, 0.3 * is_on)
    )
    is_pressed = imgui.button(label, size)
    imgui.pop_style_color()
    if tip:
        imgui.set_item_tooltip(tip)
    return is_pressed
