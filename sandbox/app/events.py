"""Passing pygame's events to Dear ImGui."""

import string

import pygame
from imgui_bundle import imgui

_BUTTONS = {1: 0, 3: 1, 2: 2, 6: 3, 7: 4}  # 4 and 5 are the wheel again.
_KEYS = {
    **{ord(letter): imgui.Key[letter] for letter in string.ascii_lowercase},
    **{ord(digit): imgui.Key[f"_{digit}"] for digit in string.digits},
    **{getattr(pygame, f"K_F{number}"): imgui.Key[f"f{number}"] for number in range(1, 13)},
    pygame.K_COMMA: imgui.Key.comma,
    pygame.K_MINUS: imgui.Key.minus,
    pygame.K_EQUALS: imgui.Key.equal,
    pygame.K_PLUS: imgui.Key.equal,
    pygame.K_TAB: imgui.Key.tab,
    pygame.K_LEFT: imgui.Key.left_arrow,
    pygame.K_RIGHT: imgui.Key.right_arrow,
    pygame.K_UP: imgui.Key.up_arrow,
    pygame.K_DOWN: imgui.Key.down_arrow,
    pygame.K_PAGEUP: imgui.Key.page_up,
    pygame.K_PAGEDOWN: imgui.Key.page_down,
    pygame.K_HOME: imgui.Key.home,
    pygame.K_END: imgui.Key.end,
    pygame.K_DELETE: imgui.Key.delete,
    pygame.K_BACKSPACE: imgui.Key.backspace,
    pygame.K_SPACE: imgui.Key.space,
    pygame.K_PERIOD: imgui.Key.period,
    pygame.K_RETURN: imgui.Key.enter,
    pygame.K_KP_ENTER: imgui.Key.keypad_enter,
    pygame.K_ESCAPE: imgui.Key.escape,
}
# By scancode, as some layouts have digits only with Shift.
_DIGITS = {getattr(pygame, f"KSCAN_{digit}"): imgui.Key[f"_{digit}"] for digit in string.digits}
_MODIFIERS = {
    pygame.KMOD_CTRL: imgui.Key.mod_ctrl,
    pygame.KMOD_SHIFT: imgui.Key.mod_shift,
    pygame.KMOD_ALT: imgui.Key.mod_alt,
    pygame.KMOD_GUI: imgui.Key.mod_super,
}


def share_clipboard() -> None:
    platform = imgui.get_platform_io()
    platform.platform_get_clipboard_text_fn = lambda _: pygame.scrap.get_text()
    platform.platform_set_clipboard_text_fn = lambda _, text: pygame.scrap.put_text(text)


def forward(event: pygame.Event, zoom: float) -> None:
    """`zoom` is window units per UI point."""
    io = imgui.get_io()
    match event.type:
        case pygame.MOUSEMOTION:
            io.add_mouse_pos_event(event.pos[0] / zoom, event.pos[1] / zoom)
        case pygame.MOUSEBUTTONDOWN | pygame.MOUSEBUTTONUP if event.button in _BUTTONS:
            io.add_mouse_pos_event(event.pos[0] / zoom, event.pos[1] / zoom)
            io.add_mouse_button_event(_BUTTONS[event.button], event.type == pygame.MOUSEBUTTONDOWN)
        case pygame.MOUSEWHEEL:
            io.add_mouse_wheel_event(-event.precise_x, event.precise_y)
        case pygame.KEYDOWN | pygame.KEYUP:
            for mask, modifier in _MODIFIERS.items():
                io.add_key_event(modifier, bool(event.mod & mask))
            if key := _KEYS.get(event.key) or _DIGITS.get(event.scancode):
                io.add_key_event(key, event.type == pygame.KEYDOWN)
        case pygame.TEXTINPUT:
            io.add_input_characters_utf8(event.text)
        case pygame.WINDOWFOCUSGAINED | pygame.WINDOWFOCUSLOST:
            io.add_focus_event(event.type == pygame.WINDOWFOCUSGAINED)
