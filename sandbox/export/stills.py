"""Single pictures, with no window."""

from pathlib import Path

import moderngl
import numpy as np
from PIL import Image

from sandbox.core.arrays import Array
from sandbox.core.errors import SandboxError
from sandbox.core.files import replacing
from sandbox.render import quality
from sandbox.render.camera import View
from sandbox.render.gpu import Owner
from sandbox.render.renderer import Renderer
from sandbox.world import World

LONGEST_SIDE = 8192


class Studio(Owner):
    """Takes pictures of one size. It can borrow a renderer, and spare compiling another."""

    def __init__(
        self, context: moderngl.Context, size: tuple[int, int], renderer: Renderer | None = None
    ) -> None:
        super().__init__(context)
        longest = min(LONGEST_SIDE, context.info["GL_MAX_TEXTURE_SIZE"])
        if not 1 <= min(size) <= max(size) <= longest:
            raise SandboxError(
                f"a picture's sides must be from 1 to {longest}, not {size[0]}x{size[1]}"
            )
        self._renderer = renderer or self.own(Renderer(context))
        self._output = self.own(context.framebuffer([self.own(context.renderbuffer(size))]))

    def shoot(self, world: World, transparent: bool = False, view: View | None = None) -> Array:
        """(height, width, 4) bytes of sRGB with straight alpha, top row first."""
        scene, (width, height) = world.scene, self._output.size
        view, fineness = view or View.of(scene.camera), quality.fixed(scene.render.quality)
        self._renderer.draw(world, view, self._output, fineness, transparent)
        pixels = np.frombuffer(self._output.read(components=4), np.uint8)
        return pixels.reshape(height, width, 4)[::-1]


def save_png(pixels: Array, path: Path) -> None:
    image = Image.fromarray(pixels if pixels[..., 3].min() < 255 else pixels[..., :3])
    with replacing(path) as draft:
        image.save(draft, "PNG")
