"""The lines that the editor adds to the scene: outlines, and arrows for forces and velocities."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from sandbox.appearance.items import Lines
from sandbox.compute.arrays import Array
from sandbox.editor import placement, probe
from sandbox.editor.pointer import Viewport
from sandbox.editor.state import EditorState
from sandbox.geometry import outlines
from sandbox.maths import colors
from sandbox.world import instant_of

SECTION_COLORS = {
    "emitters": "#ffb050",
    "effects": "#f090d8",
    "gases": "#78e0e0",
    "forces": "#58b8ff",
    "colliders": "#78e090",
    "joints": "#ffe060",
}
FORCE_COLORS = ("#58b8ff", "#ff6a58", "#78e090", "#d890ff", "#ffe060", "#50e0e0")
VELOCITY_COLOR = "#ffffff"
_FIELD_SPACING = 56  # points


def guides(editor: EditorState, viewport: Viewport) -> Iterator[Lines]:
    world, shown = editor.world, editor.shown
    unit = viewport.view.distance / viewport.focal  # m per UI point

    def arrows(
        starts: Array, vectors: Array, longest: float, color: str, opacity: float = 0.9
    ) -> Lines:
        segments = outlines.arrows(starts, vectors * (unit / (longest or 1)), viewport.axes[2])
        return Lines(segments, colors.linear(color), opacity)

    for section, color in SECTION_COLORS.items():
        source = instant_of(world) if section == "colliders" else editor.posed
        for name, obj in getattr(source, section).items():
            is_selected = editor.selection == (section, name)
            if is_selected or ("outlines" in shown and obj.enabled and getattr(obj, "emits", True)):
                segments = (
                    placement.effect_outline(world, name, 70 * unit)
                    if section == "effects"
                    else placement.outline(obj, world.time, 70 * unit)
                )
                yield Lines(segments, colors.linear(color), 0.9 if is_selected else 0.35)
    if "field" in shown:
        grid = np.meshgrid(
            *(np.arange(_FIELD_SPACING / 2, side, _FIELD_SPACING) for side in viewport.size)
        )
        points = viewport.unproject(np.stack(grid, axis=-1).reshape(-1, 2), viewport.view.distance)
        field = probe.field(world, points, *(editor.selected and editor.selection) or ("", ""))
        yield arrows(
            points,
            _evened(field),
            1 / (0.8 * _FIELD_SPACING),
            FORCE_COLORS[0],
            0.6,
        )
    if "velocities" in shown:
        position, velocity = probe.motion(world, editor.late_reads)
        yield arrows(position, velocity, unit / 0.12, VELOCITY_COLOR, 0.55)
        for name in (name for name, gas in world.scene.gases.items() if gas.enabled):
            position, velocity, spacing = probe.flow(world, name, viewport.axes[2])
            yield arrows(position, _evened(velocity), unit / spacing, VELOCITY_COLOR, 0.55)


def force_colors() -> Iterator[str]:
    """For a reading's forces, in their order."""
    return cycle(FORCE_COLORS)


def _evened(vectors: Array) -> Array:
    """At most 1 long. The longest tenth are cut short, so that a peak does not dwarf the rest."""
    sizes = np.linalg.norm(vectors, axis=1, keepdims=True)
    evened: Array = vectors / np.maximum(sizes, np.percentile(sizes, 90) or sizes.max() or 1.0)
    return evened
