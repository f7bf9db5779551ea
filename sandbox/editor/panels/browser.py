"""The scene browser."""

from functools import cached_property
from pathlib import Path

from imgui_bundle import imgui

from sandbox.editor import catalogue, theme
from sandbox.editor.catalogue import Listing
from sandbox.editor.state import EditorState
from sandbox.editor.thumbnails import Thumbnails
from sandbox.scene.effects import obstacles
from sandbox.scene.loading import load

_TILE = (144, 81)


class Browser:
    def __init__(self, editor: EditorState, thumbnails: Thumbnails) -> None:
        self._editor, self._thumbnails = editor, thumbnails
        self._playable: set[str] = set()  # They can be effects, and would lose no body or gas.

    @cached_property
    def _unread(self) -> list[str]:
        return [each.name for each in reversed(catalogue.listings()) if each.has_only_particles]

    def show(self) -> bool:
        """Returns whether it is done."""
        editor, (width, height) = self._editor, imgui.get_io().display_size
        columns = int(min(max((width - 80) // (_TILE[0] + 8), 1), 8))
        imgui.text_disabled(
            f"Click to open. {theme.WAND} plays it in this scene. {theme.ADD} copies its objects."
        )
        imgui.begin_child("categories", (columns * (_TILE[0] + 8) + 6, height - 150))
        is_done = self._user_scenes()
        if self._unread and not any(obstacles(load(name := self._unread.pop()))):  # One a frame.
            self._playable.add(name)
        for category, scenes in catalogue.categories().items():
            imgui.separator_text(category)
            for number, listing in enumerate(scenes):
                if number % columns:
                    imgui.same_line(0, 8)
                with editor.reporting_errors():
                    is_done |= self._tile(listing)
        imgui.end_child()
        return is_done

    def _user_scenes(self) -> bool:
        editor, is_done = self._editor, False
        edited = editor.documents.edited
        recent = [
            path
            for path in map(Path, editor.preferences.recent[:4])
            if all(d.path != path for d in edited)
        ]
        if edited or recent:
            imgui.separator_text("Yours")
        for number, document in enumerate(edited):
            if imgui.selectable(
                f"{theme.PEN}  {document.path or document.title}, with unsaved edits##{number}",
                False,
            )[0]:
                editor.documents.show(document)
                is_done = True
        for path in recent:
            if imgui.selectable(f"{theme.FILE}  {path}", False)[0]:
                is_done = True
                with editor.reporting_errors():
                    editor.documents.open(path)
        return is_done

    def _tile(self, listing: Listing) -> bool:
        name = listing.name
        imgui.begin_group()
        left, top = imgui.get_cursor_screen_pos()
        opens = imgui.invisible_button(f"scene {name}", _TILE)
        imgui.set_item_tooltip(listing.description)
        corners = ((left, top), (left + _TILE[0], top + _TILE[1]))
        canvas = imgui.get_window_draw_list()
        self._thumbnails.draw(listing, *corners, 4)
        if imgui.is_item_hovered() or name == self._editor.playback.document.name:
            canvas.add_rect(*corners, imgui.get_color_u32(theme.ACCENT), 4, thickness=2)
        imgui.align_text_to_frame_padding()
        can_play = name in self._playable
        imgui.text(theme.fitted(name.replace("-", " ").capitalize(), _TILE[0] - 24 - 24 * can_play))
        plays = False
        if can_play:
            imgui.same_line(_TILE[0] - 46)
            plays = theme.flat_button(f"{theme.WAND}###play {name}", "Play it here, as an effect")
        imgui.same_line(_TILE[0] - 22)
        adds = theme.flat_button(f"{theme.ADD}###add {name}", "Copy its objects into this scene")
        imgui.end_group()
        if opens or adds:
            (self._editor.documents.open if opens else self._editor.merge_scene)(name)
        elif plays:
            self._editor.add_effect(name)
        return opens or adds or plays
