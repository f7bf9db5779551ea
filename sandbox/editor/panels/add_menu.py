"""The Add menu: presets, and each kind of object."""

from imgui_bundle import imgui

from sandbox.editor import additions, gas_presets, presets
from sandbox.editor.state import EditorState
from sandbox.schema.declarations import params


def add_menu(editor: EditorState) -> None:
    """The contents of its popup."""
    scene, view = editor.world.scene, editor.playback.view
    imgui.separator_text("Presets")
    for preset in presets.presets().values():
        if _item(preset.title, preset.description):
            editor.add_preset(preset)
    imgui.separator_text("Objects")
    if _item("Emitter", "A source of particles"):
        editor.add_object("emitters", "emitter")
    if _item("Gas", "A box of moving air, with a source of smoke"):
        editor.add(gas_presets.new_gas(scene, view))
    for section, kinds in additions.KINDS.items():
        is_possible = section != "joints" or bool(additions.rigid_names(scene))
        if imgui.begin_menu(section.capitalize(), is_possible):
            for name, kind in kinds.items():
                _kind(editor, section, name, kind)
            imgui.end_menu()
    imgui.separator_text("Another scene")
    if _item("From the browser…", "Play a bundled scene here as an effect, or copy its objects"):
        editor.dialog = "browser"
    if _item("An effect from a file…", "Play a scene of yours here. It stays in its own file"):
        editor.dialog = "effect"


def _item(label: str, tip: str) -> bool:
    is_chosen = imgui.menu_item(label, "", False)[0]
    imgui.set_item_tooltip(tip)
    return is_chosen


def _kind(editor: EditorState, section: str, name: str, kind: type) -> None:
    tip = (kind.__doc__ or name).partition(f"{kind.__name__}(")[0] or name
    if "file" not in params(kind):
        if _item(name.replace("_", " "), tip):
            editor.add_object(section, name)
        return
    imgui.set_next_item_width(220)
    imgui.push_id(name)
    path = imgui.input_text_with_hint("##", f"{name}: type a file's path", "")[1]
    if imgui.is_item_deactivated_after_edit():
        scene, view, file = editor.world.scene, editor.playback.view, path.strip().strip('"')
        editor.add(additions.new_object(scene, view, section, name, file=file))
    imgui.pop_id()
    imgui.set_item_tooltip(tip)
