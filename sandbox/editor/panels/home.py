"""The home screen: shelves of pictures, over whatever scene is playing."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from sandbox.editor import catalogue, theme
from sandbox.editor.catalogue import Listing
from sandbox.editor.commands import COMMANDS
from sandbox.editor.document import Document
from sandbox.editor.state import EditorState
from sandbox.editor.thumbnails import Point, Thumbnails

_CARD, _GAP, _CAPTION = 180.0, 14.0, 30.0  # points: a card's least width, and the room round it
_HERO = 400.0  # points: the first scene's width
_GROWTH, _EASING = 0.05, 14.0  # Of a card under the pointer, and the rate of that in 1/s.
_MOST_RECENT = 4
_BOLD = 20  # points. Text from this size up is a heading.
_HINTS = {"rewind": "hold to rewind", "slow": "hold for slow motion", "clip": "save a clip"}
_WHITE, _GREY, _NIGHT = (1.0, 1.0, 1.0), (0.74, 0.77, 0.84), (0.015, 0.018, 0.035)
_ACCENT = theme.ACCENT.x, theme.ACCENT.y, theme.ACCENT.z
_FLAGS = (
    imgui.WindowFlags_.no_title_bar
    | imgui.WindowFlags_.no_resize
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_background
    | imgui.WindowFlags_.no_bring_to_front_on_focus
)
_ARROWS = {
    imgui.Key.left_arrow: (0, -1),
    imgui.Key.right_arrow: (0, 1),
    imgui.Key.up_arrow: (-1, 0),
    imgui.Key.down_arrow: (1, 0),
}


class HomeScreen:
    def __init__(self, editor: EditorState, thumbnails: Thumbnails) -> None:
        self._editor, self._thumbnails = editor, thumbnails
        self._focus = (0, 0)  # A row of cards, and a place in it.
        self._follows_focus = False
        self._lifts: dict[str, float] = {}  # From 0 to 1: how far each card has grown.

    def show(self, has_keys: bool) -> None:
        width, height = imgui.get_io().display_size
        margin = min(0.05 * width, 90)
        columns = max(int((width - 2 * margin + _GAP) // (_CARD + _GAP)), 1)
        card = (width - 2 * margin + _GAP) / columns - _GAP
        rows = _rows(columns)
        self._follows_focus = False
        if has_keys:
            self._handle_keys([cards for _, cards in rows])
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size((width, height))
        imgui.begin("home", flags=_FLAGS)
        scroll = imgui.get_scroll_y()
        top = self._header(margin, 0.06 * height - scroll, rows[0][1][0])
        shelves = top = self._yours(margin, max(top, 0.62 * height - scroll), width - margin)
        for row, (heading, cards) in enumerate(rows[1:], start=1):
            if heading:
                _text(heading, (margin, top + 8), 21, _WHITE)
                top += 44
            for place, listing in enumerate(cards):
                left = margin + place * (card + _GAP)
                self._card(listing, (row, place), (left, top), card)
                _text(listing.title, (left + 2, top + card * 9 / 16 + 7), 15, _GREY, card - 4)
            top += card * 9 / 16 + _CAPTION + _GAP / 2
        imgui.set_cursor_screen_pos((0, top))
        imgui.dummy((1, 40))
        imgui.end()
        _shade(shelves, dims_all=self._editor.has_left_home)

    def _handle_keys(self, rows: list[list[Listing]]) -> None:
        row, place = self._focus
        for key, (down, across) in _ARROWS.items():
            if imgui.is_key_pressed(key):
                row, place, self._follows_focus = row + down, place + across, True
        row = min(max(row, 0), len(rows) - 1)
        self._focus = row, place = row, min(max(place, 0), len(rows[row]) - 1)
        if any(imgui.is_key_pressed(k, False) for k in (imgui.Key.enter, imgui.Key.keypad_enter)):
            self._open(rows[row][place].name)

    def _header(self, left: float, top: float, first: Listing) -> float:
        """The name, and the first scene with its button. Returns where it ends."""
        editor, (width, height) = self._editor, imgui.get_io().display_size
        size = round(min(0.075 * height, width / 11, 72))
        after = _text("PARTICLE ", (left, top), size, _WHITE)
        _text("SANDBOX", (after, top), size, _ACCENT)
        _text("Pour it. Build it. Blow it up. Rewind.", (left + 2, top + size + 4), 19, _GREY)
        top += size + 50
        hero = min(_HERO, 0.42 * width, 0.6 * height)
        self._card(first, (0, 0), (left, top), hero)
        x, bottom = left + hero + 28, top + hero * 9 / 16
        room = min(width - x - left, 300)
        _text(first.title, (x, top + 2), 34, _WHITE, room)
        if bottom - top > 170:
            _text(first.description, (x, top + 48), 16, _GREY, room, wraps=True)
        imgui.set_cursor_screen_pos((x, bottom - 48))
        if _button(f"{theme.PLAY}   Play###play first", (150, 48), 21, is_main=True):
            self._open(first.name)
        if editor.playback.world and editor.has_left_home:
            imgui.same_line(0, 10)
            title = _name_of(editor.playback.document)
            if _button(f"Back to {title}###go back", (0, 48), 17):
                editor.leave_home()
        return _hints(left, bottom + 20, width - left)

    def _yours(self, left: float, top: float, right: float) -> float:
        """A line of buttons for the user's own scenes. Returns where it ends."""
        editor, documents = self._editor, self._editor.documents
        if not editor.playback.world:
            return top
        choices: dict[str, Callable[[], None]] = {
            f"{theme.ADD}  New scene###new scene": documents.new,
            f"{theme.FOLDER}  Open…###open file": lambda: setattr(editor, "dialog", "open"),
        }
        for number, document in enumerate(edited := documents.edited):
            label = f"{theme.PEN}  {_name_of(document)}, unsaved###edited {number}"
            choices[label] = partial(documents.show, document)
        for number, path in enumerate(map(Path, editor.preferences.recent[:_MOST_RECENT])):
            if all(document.path != path for document in edited):
                label = f"{theme.FILE}  {path.stem[:24]}###recent {number}"
                choices[label] = partial(documents.open, path)
        x = left
        for label, choose in choices.items():
            if x + (wide := imgui.calc_text_size(label.rpartition("###")[0]).x + 32) > right:
                x, top = left, top + 40
            imgui.set_cursor_screen_pos((x, top))
            if _button(label, (wide, 32), theme.FONT_SIZE):
                with editor.reporting_errors():
                    choose()
            x += wide + 8
        return top + 40

    def _card(self, listing: Listing, at: tuple[int, int], corner: Point, width: float) -> None:
        io, (left, top), height = imgui.get_io(), corner, width * 9 / 16
        imgui.set_cursor_screen_pos(corner)
        if imgui.invisible_button(f"home {listing.name}", (width, height)):
            self._open(listing.name)
        if at != (0, 0):
            imgui.set_item_tooltip(listing.description)
        if imgui.is_item_hovered() and (io.mouse_delta.x or io.mouse_delta.y):
            self._focus = at
        is_focused, lift = at == self._focus, self._lifts.get(listing.name, 0.0)
        if is_focused and self._follows_focus:
            imgui.set_scroll_here_y(0.75)
        lift = self._lifts[listing.name] = lift + (is_focused - lift) * min(
            _EASING * io.delta_time, 1
        )
        across = _GROWTH * _CARD * lift
        down = across * 9 / 16
        low, high = (left - across, top - down), (left + width + across, top + height + down)
        self._thumbnails.draw(listing, low, high, 9)
        canvas = imgui.get_window_draw_list()
        canvas.add_rect(low, high, theme.packed(_WHITE, 0.14), 9)
        canvas.add_rect(low, high, theme.packed(_ACCENT, lift), 9, thickness=3)

    def _open(self, name: str) -> None:
        editor, playback = self._editor, self._editor.playback
        is_playing = (
            playback.world and not playback.document.path and playback.document.name == name
        )
        if is_playing and not playback.is_opening:
            editor.leave_home()
            return
        with editor.reporting_errors():
            editor.documents.open(name)


def _rows(columns: int) -> list[tuple[str, list[Listing]]]:
    """The first scene alone, and then each category's rows. Only its first has a heading."""
    first = catalogue.listings()[0]
    rows = [("", [first])]
    for category, group in catalogue.categories().items():
        rest = [each for each in group if each is not first]
        rows += [(category * (not n), rest[n : n + columns]) for n in range(0, len(rest), columns)]
    return rows


def _hints(left: float, top: float, right: float) -> float:
    """A line of keys, as many as fit. Returns where it ends."""
    canvas = imgui.get_window_draw_list()
    for name, words in _HINTS.items():
        key = COMMANDS[name].keys.partition(" or ")[0]
        end = left + imgui.calc_text_size(key).x + 16
        if end + 8 + imgui.calc_text_size(words).x > right:
            break
        canvas.add_rect_filled((left, top), (end, top + 24), theme.packed(_WHITE, 0.16), 5)
        _text(key, (left + 8, top + 4), theme.FONT_SIZE, _WHITE)
        left = _text(words, (end + 8, top + 4), theme.FONT_SIZE, _GREY) + 22
    return top + 44


def _shade(shelves: float, dims_all: bool) -> None:
    """Darken the scene behind the header's text, and from the height of the shelves down."""
    canvas, (width, height) = imgui.get_background_draw_list(), imgui.get_io().display_size
    clear, dim, dark = (theme.packed(_NIGHT, alpha) for alpha in (0, 0.72, 0.86))
    canvas.add_rect_filled_multi_color((0, 0), (0.75 * width, height), dim, clear, clear, dim)
    if dims_all:  # The scene that was left may be in daylight.
        canvas.add_rect_filled((0, 0), (width, height), theme.packed(_NIGHT, 0.5))
    edge = shelves + 60
    canvas.add_rect_filled_multi_color((0, edge - 180), (width, edge), clear, clear, dark, dark)
    canvas.add_rect_filled((0, edge), (width, max(height, edge)), dark)


def _text(
    text: str,
    place: Point,
    size: float,
    color: tuple[float, float, float],
    room: float = 1e4,
    wraps: bool = False,
) -> float:
    """Returns where it ends on the right."""
    imgui.push_font(theme.bold_font() if size >= _BOLD else None, size)
    text = text if wraps else theme.fitted(text, room)
    font, canvas = imgui.get_font(), imgui.get_window_draw_list()
    shadow = place[0] + 1, place[1] + 1.5  # Or a firework behind it would swallow it.
    for at, ink in ((shadow, _NIGHT), (place, color)):
        canvas.add_text(font, size, at, theme.packed(ink), text, wrap_width=room * wraps)
    right = place[0] + imgui.calc_text_size(text).x
    imgui.pop_font()
    return right


def _button(label: str, size: Point, text_size: float, is_main: bool = False) -> bool:
    fill, ink = (_ACCENT, _NIGHT) if is_main else (_WHITE, _WHITE)
    alphas = (0.92, 1.0, 0.8) if is_main else (0.1, 0.24, 0.32)
    for name, alpha in zip(("button", "button_hovered", "button_active"), alphas, strict=True):
        imgui.push_style_color(imgui.Col_[name].value, theme.packed(fill, alpha))
    imgui.push_style_color(imgui.Col_.text.value, theme.packed(ink))
    imgui.push_style_var(imgui.StyleVar_.frame_rounding.value, size[1] / 2)
    imgui.push_style_var(imgui.StyleVar_.frame_padding.value, (16, 0))
    imgui.push_font(None, text_size)
    is_pressed = imgui.button(label, size)
    imgui.pop_font()
    imgui.pop_style_var(2)
    imgui.pop_style_color(4)
    return is_pressed


def _name_of(document: Document) -> str:
    """A saved copy of a bundled scene keeps that one's title, so its file tells them apart."""
    return (document.path.stem if document.path else document.title)[:24]
