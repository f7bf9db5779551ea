"""The overlay's font, icons and colours."""

from imgui_bundle import imgui

from sandbox.core.files import font_folder

PLAY, PAUSE, STEP, RESET, ADD, REMOVE = "\uf04b", "\uf04c", "\uf051", "\uf0e2", "\uf067", "\uf00d"
ACCENT = imgui.ImVec4(1.0, 0.66, 0.28, 1.0)
WARNING = imgui.ImVec4(1.0, 0.5, 0.42, 1.0)
FONT_SIZE = 15.0

_FONTS = font_folder()
_GREYS = {
    (0.075, 0.94): "window_bg",
    (0.1, 0.99): "popup_bg",
    (0.155, 1.0): "frame_bg header",
    (0.21, 1.0): "frame_bg_hovered header_hovered button separator border",
    (0.28, 1.0): "frame_bg_active header_active button_hovered scrollbar_grab",
    (0.36, 1.0): "button_active",
    (0.56, 1.0): "text_disabled",
    (0.88, 1.0): "text",
    (0.0, 0.0): "scrollbar_bg",
}


def apply() -> None:
    fonts, text, icons = (
        imgui.get_io().fonts,
        _FONTS / "Roboto/Roboto-Regular.ttf",
        _FONTS / "fontawesome-webfont.ttf",
    )
    fonts.add_font_from_file_ttf(str(text), FONT_SIZE)
    merged = imgui.ImFontConfig()
    merged.merge_mode = True
    fonts.add_font_from_file_ttf(str(icons), FONT_SIZE - 2, merged)

    style = imgui.get_style()
    style.window_rounding = style.popup_rounding = 6
    style.frame_rounding = style.grab_rounding = 3
    style.window_border_size, style.scrollbar_size, style.indent_spacing, style.grab_min_size = (
        0,
        10,
        8,
        6,
    )
    style.window_padding, style.item_spacing = imgui.ImVec2(10, 10), imgui.ImVec2(6, 4)
    for (grey, alpha), names in _GREYS.items():
        for name in names.split():
            style.set_color_(imgui.Col_[name], imgui.ImVec4(grey * 0.94, grey, grey * 1.12, alpha))
    for name, alpha in (
        ("slider_grab", 0.33),
        ("slider_grab_active", 0.7),
        ("check_mark", 1),
        ("plot_histogram", 1),
        ("plot_lines", 1),
    ):
        style.set_color_(imgui.Col_[name], imgui.ImVec4(ACCENT.x, ACCENT.y, ACCENT.z, alpha))
