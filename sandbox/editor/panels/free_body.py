"""The picked thing's free-body diagram: an arrow for its velocity and for each force, labelled."""

import numpy as np
from imgui_bundle import imgui

from sandbox.compute.arrays import Array
from sandbox.editor import guides, theme
from sandbox.editor.pointer import Viewport
from sandbox.editor.state import EditorState
from sandbox.world import instant_of

_FORCE_LENGTH, _VELOCITY_LENGTH, _LONGEST, _HEAD = 120, 80, 260, 11  # points
_HALF_LIFE = 10.0  # s, in which a peak is half forgotten
_SUDDEN = ("contacts", "normal", "friction", "particles")  # An impact would dwarf all else.


class FreeBody:
    """Lengths go by the largest value lately, so an arrow grows and shrinks with its force."""

    def __init__(self, editor: EditorState) -> None:
        self._editor = editor
        self._of: object = None
        self._peaks, self._time = np.zeros(2), 0.0  # m/s and N; s

    def show(self, viewport: Viewport) -> None:
        editor = self._editor
        if not (editor.picked and (reading := editor.reading)):
            return
        sizes = {label: float(np.linalg.norm(force)) for label, force in reading.forces.items()}
        steady = [size for label, size in sizes.items() if not label.startswith(_SUDDEN)]
        speed, time = float(np.linalg.norm(reading.velocity)), editor.world.time
        kept = 0.5 ** (abs(time - self._time) / _HALF_LIFE) * (editor.picked is self._of)
        strongest = max(steady, default=0) or max(sizes.values(), default=0)
        self._peaks = np.maximum(self._peaks * kept, (speed, strongest))
        self._of, self._time = editor.picked, time
        start = reading.position - reading.velocity * instant_of(editor.world).when.lag
        arrows = [
            (
                f"{label} = {sizes[label]:.3g} N",
                force * (_FORCE_LENGTH / (self._peaks[1] or 1)),
                color,
            )
            for (label, force), color in zip(
                reading.forces.items(), guides.force_colors(), strict=False
            )
        ]
        if speed > 1e-3:
            velocity = reading.velocity * (_VELOCITY_LENGTH / self._peaks[0])
            arrows.append((f"velocity = {speed:.3g} m/s", velocity, guides.VELOCITY_COLOR))
        tail, taken = viewport.project(start)[0][0], list[Array]()
        for label, vector, color in arrows:
            seen = viewport.axes[:2] @ vector * (1, -1)
            if 2 < (length := float(np.linalg.norm(seen))) < np.inf:
                tip, tint = tail + seen * min(_LONGEST / length, 1), theme.tint(color)
                _arrow(tail, tip, imgui.get_color_u32(tint))
                theme.tag(label, _label_place(label, tip, seen / length, taken), tint)


def _arrow(tail: Array, tip: Array, color: int) -> None:
    canvas, length = imgui.get_background_draw_list(), float(np.linalg.norm(tip - tail))
    back = (tail - tip) * (min(_HEAD, 0.6 * length) / length)
    side = 0.45 * np.array([back[1], -back[0]])
    for paint, thickness in ((0x90000000, 4.5), (color, 2.5)):
        canvas.add_line(tail.tolist(), (tip + back).tolist(), paint, thickness)
    canvas.add_convex_poly_filled(
        np.array([tip, tip + back - side, tip + back + side]).tolist(), color
    )


def _label_place(label: str, tip: Array, direction: Array, taken: list[Array]) -> Array:
    """Its centre: past the tip, and clear of the boxes that are `taken`, which it joins."""
    half = np.array(tuple(imgui.calc_text_size(label))) / 2 + (5, 3)
    centre: Array = tip + direction * (3 + (half / np.maximum(abs(direction), 1e-6)).min())
    while any((abs(centre - box[0]) < half + box[1]).all() for box in taken):
        centre[1] += 4 if direction[1] >= 0 else -4
    taken.append(np.array([centre, half]))
    return centre
