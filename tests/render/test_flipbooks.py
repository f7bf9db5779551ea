"""A flipbook that is exported at its own rate shows each frame once, in order."""

import numpy as np
import pytest
from PIL import Image

from sandbox.render.offscreen import OffscreenRenderer
from sandbox.world import instant_at
from tests.worlds import world_of


@pytest.mark.parametrize(
    ("step_rate", "fps", "grid", "first", "over_life"),
    [
        (120, 30, (15, 7), 0, False),
        (120, 30, (15, 7), 0, True),
        (60, 24, (8, 8), 40, False),
        (100, 60, (11, 3), 0, False),
        (120, 30, (8, 4), 900, False),  # By now the sum of steps is well off the clock.
        (240, 50, (8, 4), 3500, False),
    ],
)
def test_each_frame_shows_once(context, tmp_path, step_rate, fps, grid, first, over_life):
    count = grid[0] * grid[1]
    numbers = np.arange(count, dtype=np.uint8).reshape(grid[::-1])
    Image.fromarray(np.kron(40 + 2 * numbers, np.ones((8, 8), np.uint8))).save(tmp_path / "a.png")
    draw = {"type": "image", "file": str(tmp_path / "a.png"), "frames": list(grid)}
    timing = (
        {"lifetime": count / fps, "draw": draw}
        if over_life
        else {"lifetime": 1e3, "draw": draw | {"fps": fps}}
    )
    world = world_of(
        step_rate,
        camera={"position": [0, 0, 2], "target": [0, 0, 0]},
        emitters={"a": {"speed": 0, "size": 4, **timing}},
    )
    world.burst("a", 1)
    offscreen, frames = OffscreenRenderer(context, (16, 16)), range(first, first + count)
    greys = [offscreen.render(instant_at(world, frame / fps))[8, 8, 0] for frame in frames]
    context.simple_framebuffer((1, 1)).use()  # Or ModernGL would bind the released one again.
    offscreen.release()
    assert [round((grey - 40) / 2) for grey in map(int, greys)] == [f % count for f in frames]
