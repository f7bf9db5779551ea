"""The scene browser."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
from imgui_bundle import imgui
from PIL import Image

from sandbox.compute.arrays import Array
from sandbox.editor import theme
from sandbox.editor.state import EditorState
from sandbox.files.access import bundled_folder
from sandbox.scene.document import Scene
from sandbox.scene.loading import bundled, load

_TILE = (144, 81)


class Browser:
    def __init__(self, bench: EditorState, upload: Callable[[Array], int]) -> None:
        self._bench, self._upload = bench, upload

    @cached_property
    def _shelves(self) -> dict[str, list[tuple[str, Scene, int]]]:
        shelves: dict[str, list[tuple[str, Scene, int]]] = {"Effects": [], "Nature": []}
        for name in bundled():
            with Image.open(bundled_folder("assets") / "thumbnails" / f"{name}.jpg") as image:
                texture = self._upload(np.asarray(image.convert("RGBA")))
            shelves.setdefault((scene := load(name)).category, []).append((name, scene, texture))
        return shelves

    def show(self) -> bool:
        """Returns whether it is done."""
        bench, (width, height) = self._bench, imgui.get_io().display_size
        across = int(min(max((width - 80) // (_TILE[0] + 8), 1), 8))
        imgui.text_disabled(
            f"Click to open. {theme.ADD} adds the effect to this scene, where it shares the wind."
        )
        imgui.begin_child("shelves", (across * (_TILE[0] + 8) + 6, height - 150))
        is_done = self._own_scenes()
        for category, scenes in self._shelves.items():
            imgui.separator_text(category)
            for number, (name, scene, texture) in enumerate(scenes):
                if number % across:
                    imgui.same_line(0, 8)
                with bench.reporting():
                    is_done |= self._tile(name, scene, texture)
        imgui.end_child()
        return is_done

    def _own_scenes(self) -> bool:
        bench, is_done = self._bench, False
        edited = bench.shelf.edited
        recent = [
            path
            for path in map(Path, bench.preferences.recent[:4])
            if all(d.path != path for d in edited)
        ]
        if edited or recent:
            imgui.separator_text("Yours")
        for number, document in enumerate(edited):
            if imgui.selectable(
                f"{theme.PEN}  {document.path or document.title}, with unsaved edits##{number}",
                False,
            )[0]:
                bench.shelf.show(document)
                is_done = True
        for path in recent:
            if imgui.selectable(f"{theme.FILE}  {path}", False)[0]:
                is_done = True
                with bench.reporting():
                    bench.shelf.open(path)
        return is_done

    def _tile(self, name: str, scene: Scene, texture: int) -> bool:
        imgui.begin_group()
        left, top = imgui.get_cursor_screen_pos()
        opens = imgui.invisible_button(f"scene {name}", _TILE)
        imgui.set_item_tooltip(scene.description)
        corners = ((left, top), (left + _TILE[0], top + _TILE[1]))
        canvas = imgui.get_window_draw_list()
        canvas.add_image_rounded(
            imgui.ImTextureRef(texture), *corners, (0, 0), (1, 1), 0xFFFFFFFF, 4
        )
        if imgui.is_item_hovered() or name == self._bench.player.document.name:
            canvas.add_rect(*corners, imgui.get_color_u32(theme.ACCENT), 4, thickness=2)
        imgui.align_text_to_frame_padding()
        imgui.text(name.replace("-", " ").capitalize())
        imgui.same_line(_TILE[0] - 22)
        adds = theme.flat_button(f"{theme.ADD}###add {name}", "Add it to this scene")
        imgui.end_group()
        if opens or adds:
            (self._bench.shelf.open if opens else self._bench.mix_in)(name)
        return opens or adds
