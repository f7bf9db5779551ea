"""The lines that the editor adds to the scene: outlines, and arrows for forces and velocities."""

from collections.abc import Iterator

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.editor import layout, probe
from sandbox.editor.pointer import Lens
from sandbox.editor.state import EditorState
from sandbox.geometry import outlines
from sandbox.maths import colors
from sandbox.render.pipeline import Guide

SECTION_COLORS = {"emitters": "#ffb050", "forces": "#58b8ff", "colliders": "#78e090"}
FORCE_COLORS = ("#58b8ff", "#ff6a58", "#78e090", "#d890ff", "#ffe060", "#50e0e0")
VELOCITY_COLOR = "#ffffff"
_FIELD_SPACING = 56  # points


def guides(bench: EditorState, lens: Lens) -> Iterator[Guide]:
    world, shown, unit = bench.world, bench.shown, lens.view.distance / lens.focal  # m in a point

    def arrows(
        starts: Array, vectors: Array, longest: float, color: str, opacity: float = 0.9
    ) -> Guide:
        segments = outlines.arrows(starts, vectors * (unit / (longest or 1)), lens.axes[2])
        return Guide(segments, colors.linear(color), opacity)

    for section, color in SECTION_COLORS.items():
        for name, thing in getattr(world.scene, section).items():
            is_selected = bench.selection == (section, name)
            if is_selected or (
                "outlines" in shown and thing.enabled and getattr(thing, "emits", True)
            ):
                segments = layout.outline(thing, world.time, 70 * unit)
                yield Guide(segments, colors.linear(color), 0.9 if is_selected else 0.35)
    if "field" in shown:
        grid = np.meshgrid(
            *(np.arange(_FIELD_SPACING / 2, side, _FIELD_SPACING) for side in lens.size)
        )
        points = lens.unproject(np.stack(grid, axis=-1).reshape(-1, 2), lens.view.distance)
        field = probe.field(world, points, *(bench.selected and bench.selection) or ("", ""))
        sizes = np.linalg.norm(field, axis=1, keepdims=True)
        usual = np.percentile(sizes, 90) or sizes.max() or 1.0
        yield arrows(
            points,
            field / np.maximum(sizes, usual),
            1 / (0.8 * _FIELD_SPACING),
            FORCE_COLORS[0],
            0.6,
        )
    if "velocities" in shown:
        position, velocity = probe.motion(world)
        yield arrows(position, velocity, unit / 0.12, VELOCITY_COLOR, 0.55)
    if seen := bench.reading:
        start = seen.position[None]
        yield arrows(
            start, seen.velocity[None], float(np.linalg.norm(seen.velocity)) / 70, VELOCITY_COLOR
        )
        strongest = max((float(np.linalg.norm(force)) for force in seen.forces.values()), default=0)
        for number, force in enumerate(seen.forces.values()):
            yield arrows(
                start, force[None], strongest / 110, FORCE_COLORS[number % len(FORCE_COLORS)]
            )
