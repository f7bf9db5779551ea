"""Drawing the items that are not particles: surfaces, instances, rods, slices, lines and text."""

from collections.abc import Iterable

import moderngl
import numpy as np

from sandbox.appearance.items import Instances, Lines, Posts, RenderItem, Rods, Surface, Text
from sandbox.appearance.skinned import Skinned
from sandbox.appearance.volumes import Slice
from sandbox.compute.arrays import Array
from sandbox.render.gpu import ResourceOwner
from sandbox.render.instances import InstanceRenderer
from sandbox.render.lines import LineRenderer
from sandbox.render.rods import RodRenderer
from sandbox.render.skinned import SkinnedRenderer
from sandbox.render.slices import SliceRenderer
from sandbox.render.surfaces import SurfaceRenderer
from sandbox.render.text import TextRenderer
from sandbox.scene.settings import Ground


class SolidRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._surfaces = self.own(SurfaceRenderer(context))
        self._instances = self.own(InstanceRenderer(context))
        self._skinned = self.own(SkinnedRenderer(context))
        self._rods = self.own(RodRenderer(context))
        self._slices = self.own(SliceRenderer(context))
        self._lines = self.own(LineRenderer(context))
        self._text = self.own(TextRenderer(context))

    def prepare(self, items: Iterable[RenderItem], ground: Ground | None) -> None:
        surfaces, instances, rods, slices, lines, text = [], [], [], [], [], []
        skinned = []
        for item in items:
            match item:
                case Surface():
                    surfaces.append(item)
                case Instances():
                    instances.append(item)
                case Skinned():
                    skinned.append(item)
                case Rods():
                    rods.append(item)
                case Posts() if ground:
                    rods += item.rods(ground.height)
                case Slice():
                    slices.append(item)
                case Lines():
                    lines.append(item)
                case Text():
                    text.append(item)
        self._surfaces.prepare(surfaces)
        self._instances.prepare(instances)
        self._skinned.prepare(skinned)
        self._rods.prepare(rods)
        self._slices.prepare(slices)
        self._lines.prepare(lines)
        self._text.prepare(text)

    @property
    def has_surfaces(self) -> bool:
        casters = self._surfaces.has_any or self._instances.bounds or self._rods.bounds
        return bool(casters or self._skinned.bounds or self._slices.pictures)

    def bounds(self) -> Array | None:
        """The low and high corner, (2, 3), of all that casts shadows."""
        corners = self._surfaces.bounds + self._instances.bounds + self._rods.bounds
        corners += self._skinned.bounds
        return np.array([np.min(corners, (0, 1)), np.max(corners, (0, 1))]) if corners else None

    def draw_surfaces(self, shadow_pass: bool) -> None:
        self._surfaces.draw(shadow_pass)
        self._instances.draw(shadow_pass)
        self._skinned.draw(shadow_pass)
        self._rods.draw(shadow_pass)
        if not shadow_pass:
            self._slices.draw_opaque()

    def draw_lines(self, veil: tuple[str, ...]) -> None:
        """Over the translucent parts of slices."""
        self._slices.draw_translucent(veil)
        self._lines.draw(veil)

    def draw_text(self) -> None:
        self._text.draw()
