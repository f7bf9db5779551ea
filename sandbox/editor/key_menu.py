"""Keyframes in the inspector: the mark beside a label, and the items in its menu."""

from imgui_bundle import imgui

from sandbox.editor import keying, theme
from sandbox.editor.state import EditorState
from sandbox.scene.edits import Remove
from sandbox.scene.tracks.binding import can_have_track
from sandbox.schema import paths, tree

_SIDE = 4.0  # UI points from a mark's centre to its corners


def diamond(centre: tuple[float, float], radius: float, color: int, is_filled: bool) -> None:
    (x, y), canvas = centre, imgui.get_window_draw_list()
    draw = canvas.add_quad_filled if is_filled else canvas.add_quad
    draw((x - radius, y), (x, y - radius), (x + radius, y), (x, y + radius), color)


def mark(editor: EditorState, node: tree.Node) -> None:
    """Left of the last item: filled on a key, and hollow between keys."""
    if keying.tracks_on(editor.world.scene, node.keys):
        (left, top), height = imgui.get_item_rect_min(), imgui.get_item_rect_size().y
        canvas, accent = imgui.get_window_draw_list(), imgui.get_color_u32(theme.ACCENT)
        low, high = canvas.get_clip_rect_min(), canvas.get_clip_rect_max()
        canvas.push_clip_rect((low.x - 3 * _SIDE, low.y), high)  # It is in the panel's margin.
        is_on_key = bool(_keys_now(editor, node))
        diamond((left - _SIDE - 1.5, top + height / 2), _SIDE, accent, is_on_key)
        canvas.pop_clip_rect()


def items(editor: EditorState, node: tree.Node) -> None:
    """`node` has the value that is shown."""
    world, scene = editor.world, editor.world.scene
    if not can_have_track(scene, node.keys):
        return
    imgui.separator()
    if imgui.menu_item(f"Set a key at {world.time:.2f} s###key", "", False)[0]:
        editor.edit_keys(*keying.set_key(world, node.keys, node.value))
    tracks, keys = keying.tracks_on(scene, node.keys), _keys_now(editor, node)
    if imgui.menu_item("Remove this key", "", False, bool(keys))[0]:
        editor.edit_keys(*(keying.without_key(scene, *each) for each in keys.items()))
    if imgui.menu_item("Remove its track", "", False, bool(tracks))[0]:
        editor.edit_keys(*(Remove(paths.text(("tracks", name))) for name in tracks))


def _keys_now(editor: EditorState, node: tree.Node) -> dict[str, int]:
    """The number of the key at the time on screen, by the name of its track."""
    scene, time = editor.world.scene, editor.world.time
    return {
        name: number
        for name, track in keying.tracks_on(scene, node.keys).items()
        if (number := keying.key_near(scene, track, keying.time_in(track, time))) is not None
    }
