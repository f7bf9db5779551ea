"""The keys that bend time while they are held, and what the picture shows of that."""

from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.commands import COMMANDS
from sandbox.editor.playback import Playback

_TAP = 0.3  # s. The key for slow motion toggles it if it is let go sooner.
_FADE = 0.15  # s
_EDGE = 0.2  # Of the window's height: how far the tint reaches in.
_REWIND_TINT, _SLOW_TINT = (0.35, 0.62, 1.0), (1.0, 0.72, 0.35)


class TimeKeys:
    def __init__(self, playback: Playback) -> None:
        self._playback = playback
        self._slowed_for = 0.0  # s for which the key for slow motion has been held
        self._usual_scale = 1.0
        self._label, self._tint, self._strength = "", _REWIND_TINT, 0.0

    def update(self, has_keys: bool, is_button_held: bool) -> None:
        """Call it each frame, before commands run. The time bar's button rewinds too."""
        playback, rewind, slow = self._playback, COMMANDS["rewind"], COMMANDS["slow"]
        is_starting = has_keys and rewind.is_pressed()
        if is_button_held or is_starting or (playback.rewinding and rewind.is_down()):
            playback.start_rewinding()
        else:
            playback.stop_rewinding()
        if has_keys and slow.is_pressed():
            self._usual_scale, self._slowed_for = playback.time_scale, 1e-6
        elif self._slowed_for and slow.is_down():
            self._slowed_for += imgui.get_io().delta_time
        else:
            if self._slowed_for > _TAP:
                playback.time_scale = self._usual_scale
            self._slowed_for = 0.0

    def show(self, centre: tuple[float, float]) -> None:
        """A tint round the picture's edges, and a label at `centre`."""
        playback, is_on = self._playback, True
        if rewinding := playback.rewinding:
            back = rewinding.began_at - playback.history.world.time
            words = "As far back as it goes" if rewinding.is_at_start else f"Rewind  {back:.1f} s"
            self._label, self._tint = f"{theme.REWIND}   {words}", _REWIND_TINT
        elif self._slowed_for and playback.time_scale < 1:
            self._label, self._tint = f"{theme.SLOW}   Slow motion", _SLOW_TINT
        else:
            is_on = False
        change = imgui.get_io().delta_time / _FADE
        self._strength = min(max(self._strength + (change if is_on else -change), 0.0), 1.0)
        if self._strength:
            self._draw_edges()
            self._draw_label(*centre)

    def _draw_edges(self) -> None:
        canvas, (width, height) = imgui.get_background_draw_list(), imgui.get_io().display_size
        on, off = (theme.packed(self._tint, alpha) for alpha in (0.38 * self._strength, 0))
        edge, fill = _EDGE * height, canvas.add_rect_filled_multi_color
        fill((0, 0), (width, edge), on, on, off, off)
        fill((0, height - edge), (width, height), off, off, on, on)
        fill((0, 0), (edge, height), on, off, off, on)
        fill((width - edge, 0), (width, height), off, on, on, off)

    def _draw_label(self, x: float, y: float) -> None:
        canvas = imgui.get_foreground_draw_list()
        imgui.push_font(None, 26)
        width, height = imgui.calc_text_size(self._label)
        left, top = x - width / 2, y - height / 2
        corners = (left - 22, top - 10), (left + width + 22, top + height + 10)
        canvas.add_rect_filled(*corners, theme.packed((0, 0, 0), 0.6 * self._strength), 24)
        canvas.add_text((left, top), theme.packed(self._tint, self._strength), self._label)
        imgui.pop_font()
