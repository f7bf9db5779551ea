"""The timeline: a ruler to go to any time, and a lane of keys for each track."""

import math
from typing import NamedTuple, get_args

import numpy as np
from imgui_bundle import imgui

from sandbox.editor import keying, theme
from sandbox.editor.key_menu import diamond
from sandbox.editor.state import EditorState
from sandbox.editor.widgets import inputs
from sandbox.scene.edits import Remove, Set
from sandbox.scene.tracks.binding import binding_of
from sandbox.scene.tracks.channel import Channel
from sandbox.scene.tracks.posing import last_key_time
from sandbox.scene.tracks.track import Easing, Track
from sandbox.schema import paths
from sandbox.schema.values import bounds

_MOST_ROWS = 5.5  # The half row hints at scrolling.
_NAME, _EASING, _HEAD = 150, 74, 318  # UI points: two widths, and all that is left of a lane.
_KEY_RADIUS, _GRAB_RADIUS, _SAMPLE_GAP, _LABEL_GAP = 6, 8, 4, 60  # UI points
_SHORTEST, _LONGEST = 0.05, 1e5  # s that the lanes show
_HELP = (
    "Click a key to go there, and drag it to move it.\n"
    "Double-click to add one, and right-click to remove it."
)


class _Axis(NamedTuple):
    """Time along the screen."""

    left: float
    width: float
    start: float  # s
    seconds: float

    def x_of(self, time: float) -> float:
        return self.left + self.width * (time - self.start) / self.seconds

    def time_at(self, x: float) -> float:
        return max(self.start + self.seconds * (x - self.left) / self.width, 0.0)


class Timeline:
    def __init__(self, editor: EditorState) -> None:
        self._editor = editor
        self._zoom: tuple[float, float] | None = None  # A start and a length, s. None fits all.
        self._fitted = 5.0  # s
        self._held: tuple[str, int] | None = None  # A track's name, and a key's number.
        self._is_dragged = False
        self.axis = _Axis(0.0, 1.0, 0.0, self._fitted)
        self.lanes: dict[str, float] = {}  # The height on screen of each one's middle.

    def show(self, corner: tuple[float, float], width: float) -> float:
        """`corner` is the bottom left. Returns its height."""
        tracks, row = self._editor.world.scene.tracks, imgui.get_frame_height_with_spacing()
        height = row * (1 + min(max(len(tracks), 1), _MOST_ROWS)) + 14
        theme.begin_panel("timeline", corner, (width, height), (0, 1))
        left = imgui.get_cursor_screen_pos().x + _HEAD
        self._set_axis(left, max(corner[0] + width - 30 - left, 40))
        self._header()
        imgui.begin_child("tracks")
        self.lanes = {}
        for name, track in tracks.items():
            imgui.push_id(name)
            self._controls(name, track)
            self._lane(name, track)
            imgui.pop_id()
        if not tracks:
            imgui.text_disabled("Click a value's label in the side panel to give it a key.")
        self._playhead()
        imgui.end_child()
        imgui.end()
        return height

    def _set_axis(self, left: float, width: float) -> None:
        world = self._editor.world
        if not imgui.is_any_item_active():  # Or else a key would run from the pointer.
            end = 1.1 * max(last_key_time(world.scene), world.time, 4.0)
            self._fitted = _round_up(end) if not end <= self._fitted < 4 * end else self._fitted
        self.axis = _Axis(left, width, *(self._zoom or (0.0, self._fitted)))

    def _header(self) -> None:
        editor, playback = self._editor, self._editor.playback
        if imgui.button("Key the view"):
            editor.edit_keys(*keying.camera_keys(editor.world, playback.view))
        imgui.set_item_tooltip("Give the camera keys that put it here at this time")
        imgui.same_line()
        playback.resimulates = imgui.checkbox("Edit from the start", playback.resimulates)[1]
        imgui.set_item_tooltip("After any edit while paused, simulate again up to now")
        imgui.same_line()
        if theme.flat_button("Fit", "Show all the keys", self._zoom is None):
            self._zoom = None
        self._ruler()

    def _strip(self, name: str) -> tuple[float, float]:
        """An item that spans the axis. Returns its top and its bottom."""
        imgui.same_line()
        top, height = imgui.get_cursor_screen_pos().y, imgui.get_frame_height()
        imgui.set_cursor_screen_pos((self.axis.left - _GRAB_RADIUS, top))
        imgui.invisible_button(name, (self.axis.width + 2 * _GRAB_RADIUS, height))
        return top, top + height

    def _ruler(self) -> None:
        axis, io, canvas = self.axis, imgui.get_io(), imgui.get_window_draw_list()
        top, bottom = self._strip("##ruler")
        imgui.set_item_tooltip("Drag to go to a time, even one not yet played. Scroll to zoom")
        if imgui.is_item_active():
            end = axis.start + axis.seconds
            self._editor.playback.go_to(min(axis.time_at(io.mouse_pos.x), end))
        elif imgui.is_item_hovered() and io.mouse_wheel:
            seconds = min(max(axis.seconds * 0.8**io.mouse_wheel, _SHORTEST), _LONGEST)
            under = axis.time_at(io.mouse_pos.x)
            self._zoom = max(under - (under - axis.start) * seconds / axis.seconds, 0.0), seconds
        gap = _round_up(axis.seconds * _LABEL_GAP / axis.width)
        grey = imgui.get_color_u32(imgui.Col_.text_disabled.value)
        first, last = math.ceil(axis.start / gap), int((axis.start + axis.seconds) / gap)
        for number in range(first, last + 1):
            x = axis.x_of(number * gap)
            canvas.add_line((x, top + 4), (x, bottom), 0x40FFFFFF)
            if x < axis.left + axis.width - 20:
                canvas.add_text((x + 4, top + 2), grey, f"{number * gap:g}")
        if (now := self._playhead_x()) is not None:
            corners = (now - 6, bottom - 8), (now + 6, bottom - 8), (now, bottom + 2)
            canvas.add_triangle_filled(*corners, imgui.get_color_u32(theme.ACCENT))

    def _playhead_x(self) -> float | None:
        x = self.axis.x_of(self._editor.playback.wanted_time)
        return x if 0 <= x - self.axis.left <= self.axis.width else None

    def _playhead(self) -> None:
        if (x := self._playhead_x()) is not None:
            top, accent = imgui.get_window_pos().y, imgui.get_color_u32(theme.ACCENT)
            bottom = top + imgui.get_window_height()
            imgui.get_window_draw_list().add_line((x, top), (x, bottom), accent & 0xB0FFFFFF)

    def _controls(self, name: str, track: Track) -> None:
        editor, place = self._editor, ("tracks", name)

        def edit(key: str, value: object) -> None:
            if value != getattr(track, key):
                editor.edit_keys(Set(paths.text((*place, key)), value))

        edit("enabled", imgui.checkbox("##enabled", track.enabled)[1])
        imgui.same_line()
        label = _shortened(name, _NAME)
        if imgui.selectable(f"{label}###name", editor.selection == place, size=(_NAME, 0))[0]:
            editor.select(place)
        imgui.set_item_tooltip(track.path)
        imgui.same_line()
        imgui.set_next_item_width(_EASING)
        edit("easing", inputs.combo(track.easing, get_args(Easing)))
        imgui.same_line(0, 2)
        edit("repeat", track.repeat ^ theme.flat_button(theme.REPEAT, "Repeat", track.repeat))
        imgui.same_line(0, 0)
        if theme.flat_button(theme.REMOVE, "Remove the track"):
            editor.edit_keys(Remove(paths.text(place)))

    def _lane(self, name: str, track: Track) -> None:
        axis, canvas = self.axis, imgui.get_window_draw_list()
        top, bottom = self._strip("##lane")
        self.lanes[name] = middle = (top + bottom) / 2
        if not (imgui.is_item_visible() or imgui.is_item_active()):
            return
        imgui.set_item_tooltip(_HELP)
        channel = binding_of(self._editor.world.scene, track).channel
        places = np.array([axis.x_of(time) for time, _ in track.keys])
        offsets = abs(places - imgui.get_io().mouse_pos.x)
        # Of keys at one time, the last can be dragged to the right and the first to the left.
        is_right = imgui.get_io().mouse_pos.x >= places[offsets.argmin()]
        nearest = int(np.flatnonzero(offsets == offsets.min())[-1 if is_right else 0])
        hovered = nearest if imgui.is_item_hovered() and offsets[nearest] < _GRAB_RADIUS else None
        self._handle_mouse(name, channel, hovered)
        canvas.push_clip_rect(imgui.get_item_rect_min(), imgui.get_item_rect_max(), True)
        background = imgui.get_color_u32(imgui.Col_.frame_bg.value)
        canvas.add_rect_filled((axis.left, top), (axis.left + axis.width, bottom), background, 3)
        _draw_values(channel, axis, top + 2, bottom - 2)
        color = imgui.get_color_u32(theme.ACCENT) if track.enabled else 0xFF808080
        is_shown = abs(places - axis.left - axis.width / 2) < axis.width / 2 + _KEY_RADIUS
        for number in np.flatnonzero(is_shown).tolist():
            is_lit = number == hovered or self._held == (name, number)
            diamond((places[number], middle), _KEY_RADIUS + 1.5, 0xFF101010, True)
            diamond((places[number], middle), _KEY_RADIUS, 0xFFFFFFFF if is_lit else color, True)
        canvas.pop_clip_rect()

    def _handle_mouse(self, name: str, channel: Channel, hovered: int | None) -> None:
        editor, scene = self._editor, self._editor.world.scene
        time, keys = self.axis.time_at(imgui.get_io().mouse_pos.x), scene.tracks[name].keys
        if imgui.is_item_clicked(1) and hovered is not None:
            editor.edit_keys(keying.without_key(scene, name, hovered))
        elif imgui.is_item_clicked(0):
            self._held, self._is_dragged = None if hovered is None else (name, hovered), False
            if hovered is None and imgui.is_mouse_double_clicked(0):
                editor.edit_keys(keying.with_key(scene, name, time, channel.at(time)))
        elif self._held and self._held[0] == name:
            number = min(self._held[1], len(keys) - 1)  # An undo may have come meanwhile.
            if imgui.is_item_active():
                self._is_dragged |= imgui.is_mouse_dragging(0, 3)
                move = keying.moved_key(scene, name, number, time)
                if self._is_dragged and move.value != keys[number][0]:
                    editor.edit_keys(move)
                return
            self._held = None
            if not self._is_dragged:
                self._go_to_key(name, keys[number][0])

    def _go_to_key(self, name: str, time: float) -> None:
        """With its object in the side panel, where the key's value can be edited."""
        editor = self._editor
        owner = binding_of(editor.world.scene, editor.world.scene.tracks[name]).owner
        editor.playback.go_to(time)
        if owner[1:]:
            editor.select(owner)
        else:
            editor.selection = None


def _draw_values(channel: Channel, axis: _Axis, top: float, bottom: float) -> None:
    """A band for a colour, and otherwise a curve for each part, scaled to fit."""
    canvas = imgui.get_window_draw_list()
    places = np.arange(axis.left, axis.left + axis.width, _SAMPLE_GAP).tolist()
    values = [channel.at(axis.time_at(x)) for x in places]
    if channel.form.startswith("color"):
        for x, value in zip(places, values, strict=True):
            color = imgui.get_color_u32(theme.tint(value if isinstance(value, str) else value[0]))
            canvas.add_rect_filled((x, top + 4), (x + _SAMPLE_GAP, bottom - 4), color)
        return
    parts = np.array(values if channel.form == "vector" else [*map(bounds, values)], float).T
    heights = bottom - (bottom - top) * (parts - parts.min()) / (np.ptp(parts) or 1.0)
    for each in np.unique(heights, axis=0).tolist():
        canvas.add_polyline([*zip(places, each, strict=True)], 0x90FFFFFF, flags=0, thickness=1.0)


def _round_up(number: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(number))
    return next(each * power for each in (1, 2, 5, 10) if each * power >= number)


def _shortened(text: str, width: float) -> str:
    share = width / max(imgui.calc_text_size(text).x, 1)
    return text if share >= 1 else "…" + text[-max(int(len(text) * share) - 2, 1) :]
