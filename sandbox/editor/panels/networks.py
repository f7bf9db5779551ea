"""A network's results: whether it has settled, a legend, and buttons to settle and export it."""

from collections.abc import Callable

import numpy as np
from imgui_bundle import imgui

from sandbox.compute.arrays import Array
from sandbox.editor import theme
from sandbox.editor.state import EditorState
from sandbox.formfinding.relaxation.result import LENGTH_TOLERANCE, Relaxed
from sandbox.formfinding.shape import norms
from sandbox.systems.bodies.actions import Settle
from sandbox.systems.bodies.drawing import Diagram
from sandbox.systems.bodies.networks.actor import NetworkBody
from sandbox.systems.bodies.networks.rendering import REACTION_COLOR, shows_panels, warp_colors
from sandbox.systems.bodies.networks.statics import Form
from sandbox.systems.bodies.rendering import tension_colors

_WIDTH, _BAR, _SWATCHES = 250, 9, 50


def results(editor: EditorState, corner: tuple[float, float]) -> None:
    """`corner` is the bottom left."""
    if not (actor := editor.network) or actor.state.failure:
        return
    body, form = actor.settings, actor.form()
    theme.begin_panel("results", corner, pivot=(0, 1))
    _status(actor, form)
    if isinstance(body.draw, Diagram) and len(forces := form.shape.forces):
        imgui.text(f"Forces from {forces.min():.4g} to {forces.max():.4g} N")
        full = body.draw.full_tension or abs(forces).max()
        _legend(
            lambda x: tension_colors(2 * x - 1), f"Compression {full:.3g}", f"Tension {full:.3g}"
        )
    if len(form.warp) and (body.planarize or body.panels == "warp"):
        is_missed = body.planarize and form.settled and form.warp.max() > body.planarize.tolerance
        imgui.text(f"Warp up to {form.warp.max():.2%}" + ": out of reach" * bool(is_missed))
    if isinstance(form.shape, Relaxed):
        _goals(form.shape, body.scale, form.settled)
    if body.panels == "warp" and shows_panels(actor):
        _legend(warp_colors, "Flat", f"{body.full_warp:.1%}")
    if body.reactions and len(form.shape.anchors):
        largest = norms(form.shape.reactions).max()
        imgui.text_colored(theme.tint(REACTION_COLOR), f"Reactions up to {largest:.4g} N")
    if imgui.button("Settle now###settle", (_WIDTH / 2 - 4, 0)):
        editor.playback.submit(Settle(actor.name))
    imgui.same_line(0, 8)
    if imgui.button("Export…###export", (_WIDTH / 2 - 4, 0)):
        editor.dialog = "form"
    if imgui.button("Cutting list…###members", (_WIDTH / 2 - 4, 0)):
        editor.dialog = "cutting_list"
    if form.net.faces:
        imgui.same_line(0, 8)
        if imgui.button("Flat panels…###panels", (_WIDTH / 2 - 4, 0)):
            editor.dialog = "panels"
    imgui.end()


def _status(actor: NetworkBody, form: Form) -> None:
    if len(form.loose):
        imgui.text_colored(theme.WARNING, f"{actor.name}: {len(form.loose)} nodes have no anchor")
        imgui.text_disabled("Press 7, and click a node.")
    elif form.settled:
        imgui.text_colored(theme.ACCENT, f"{actor.name} has settled")
    else:
        imgui.text(f"{actor.name} is moving")
    cause = ", with flat panels" if actor.state.flattening else ""
    imgui.text_disabled(f"Residual {form.shape.residual:.1e} N{cause}")


def _goals(shape: Relaxed, scale: float, is_settled: bool) -> None:
    if shape.area:
        imgui.text(f"Film of {shape.area * scale**2:.5g} m²")
    if shape.miss > LENGTH_TOLERANCE:
        imgui.text(f"Lengths off by up to {shape.miss:.2%}" + ": out of reach" * is_settled)


def _legend(colors_at: Callable[[Array], Array], low: str, high: str) -> None:
    (x, y), step = imgui.get_cursor_screen_pos(), _WIDTH / _SWATCHES
    for number, (r, g, b) in enumerate(colors_at(np.linspace(0, 1, _SWATCHES)) ** (1 / 2.2)):
        corners = (x + number * step, y), (x + (number + 1) * step, y + _BAR)
        packed = imgui.get_color_u32(imgui.ImVec4(r, g, b, 1.0))
        imgui.get_window_draw_list().add_rect_filled(*corners, packed)
    imgui.dummy((_WIDTH, _BAR - 4))
    start = imgui.get_cursor_pos_x()
    imgui.text_disabled(low)
    imgui.same_line(start + _WIDTH - imgui.calc_text_size(high).x)
    imgui.text_disabled(high)
