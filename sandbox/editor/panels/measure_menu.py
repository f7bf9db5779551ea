"""The menu that adds a measure of what is selected or picked."""

from imgui_bundle import imgui

from sandbox.editor import measuring
from sandbox.editor.state import EditorState
from sandbox.simulation.gauges import QUANTITIES

_COMPONENTS = {"all": None, "x": "x", "y": "y", "z": "z", "length": "length"}


def measure_button(editor: EditorState, label: str) -> None:
    if imgui.button(f"{label}###measure"):
        imgui.open_popup("measure")
    imgui.set_item_tooltip("Measure and plot what is selected or picked")
    if imgui.begin_popup("measure"):
        for offer in measuring.offers(editor.world, editor.selection, editor.picked):
            if offer.quantities and imgui.begin_menu(offer.title):
                for quantity in offer.quantities:
                    with editor.reporting_errors():
                        _quantity(editor, offer, quantity)
                imgui.end_menu()
        imgui.end_popup()


def _quantity(editor: EditorState, offer: measuring.Offer, quantity: str) -> None:
    label, (unit, width, _), chosen = quantity.replace("_", " "), QUANTITIES[quantity], []
    if width != 3:
        chosen = [_COMPONENTS["all"]] * imgui.menu_item(label, unit, False)[0]
    elif imgui.begin_menu(label):
        for title, component in _COMPONENTS.items():
            if (component or "bins" not in offer.table) and imgui.menu_item(title, unit, False)[0]:
                chosen = [component]
        imgui.end_menu()
    for component in chosen:
        editor.playback.submit(measuring.addition(editor.world, offer, quantity, component))
