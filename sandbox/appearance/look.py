"""What particles look like. Starting values are drawn at birth; the rest apply to all, live."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator

from sandbox import limits
from sandbox.appearance.drawing import DRAWINGS, Drawing, Ribbon, Sprite, Strand
from sandbox.compute.arrays import Array
from sandbox.schema.declarations import NOT_NEGATIVE, SHARE, declare, param, params
from sandbox.schema.values import (
    ColorRange,
    Gradient,
    LifeCurve,
    LifeGradient,
    Number,
    Palette,
    Range,
    Switch,
)


def _not_a_strand(drawing: Drawing) -> Drawing:
    if isinstance(drawing, Strand):
        raise ValueError("a strand roots its particles, so it can only be the emitter's own `draw`")
    return drawing


@declare
class ExtraDrawing:
    """Another way to draw the same particles. It has the emitter's look, but for these keys."""

    draw: Annotated[Drawing, DRAWINGS, AfterValidator(_not_a_strand)] = param(
        Sprite(), "The way to draw it"
    )
    size: Number = param(1.0, "A factor", limits=(0, 1000), slider=(0, 10))
    opacity: Number = param(1.0, "A factor", limits=SHARE)
    intensity: Number | None = param(
        None, "In place of the emitter's", limits=(0, 1e4), slider=(0, 50), logarithmic=True
    )
    blend: Literal["alpha", "add"] | None = param(None, "In place of the emitter's")
    color_over_life: LifeGradient | None = param(None, "In place of the emitter's")
    opacity_over_life: LifeCurve | None = param(
        None, "In place of the emitter's", limits=NOT_NEGATIVE
    )


def _few(extras: tuple[ExtraDrawing, ...]) -> tuple[ExtraDrawing, ...]:
    if len(extras) > limits.EXTRA_DRAWINGS:
        raise ValueError(f"there are {len(extras)}, and the limit is {limits.EXTRA_DRAWINGS}")
    return extras


@declare
class Look:
    """Look"""

    size: Range = param(
        0.05,
        "The drawn diameter",
        unit="m",
        limits=NOT_NEGATIVE,
        slider=(0.005, 20),
        logarithmic=True,
    )
    color: ColorRange = param("#ffffff", "At birth")
    opacity: Range = param(1.0, "At birth", limits=SHARE)
    intensity: Number = param(
        1.0,
        "A factor on its light; above 1 it glows",
        limits=(0, 1e4),
        slider=(0, 50),
        logarithmic=True,
    )
    blend: Literal["alpha", "add"] = param("alpha", "Cover what is behind, or add light to it")
    draw: Annotated[Drawing, DRAWINGS] = param(Sprite(), "The way to draw it")
    also_draw: Annotated[tuple[ExtraDrawing, ...], AfterValidator(_few)] = param(
        (), "More ways to draw the same particles", advanced=True
    )
    palette: Palette = param((), "Pick one of these in place of `color`", advanced=True)
    color_over_life: LifeGradient | None = param(None, "Multiplies the colour")
    size_over_life: LifeCurve | None = param(None, "Multiplies the size", limits=NOT_NEGATIVE)
    opacity_over_life: LifeCurve | None = param(None, "Multiplies the opacity", limits=NOT_NEGATIVE)
    color_by_speed: Gradient | None = param(
        None, "Keys of [m/s, colour] that multiply the colour", limits=NOT_NEGATIVE, advanced=True
    )
    angle: Range = param(0.0, "At birth", unit="°", slider=(-180, 180), advanced=True)
    spin: Range = param(0.0, "Anticlockwise", unit="°/s", slider=(-360, 360), advanced=True)
    twinkle: Number = param(0.0, "How deeply it flickers", limits=SHARE, advanced=True)
    twinkle_rate: Number = param(
        12.0, "How fast it flickers", unit="1/s", limits=(0, 1000), slider=(0, 40), advanced=True
    )
    twinkle_after: Number = param(
        0.0, "The share of life at which that begins", limits=SHARE, advanced=True
    )
    lit: Switch = param(False, "Shade sprites by the scene's lights, like smoke", advanced=True)
    shadows: Switch = param(False, "Cast shadows in the sun, and take those of other things")
    light: Number = param(
        0.0,
        "Each lights its surroundings, this brightly at 1 m",
        limits=NOT_NEGATIVE,
        slider=(0, 10_000),
        logarithmic=True,
        advanced=True,
    )
    min_opacity: Number = param(
        0.0, "It dies once it has faded below this for good", limits=SHARE, advanced=True
    )

    @property
    def looks(self) -> tuple["Look", ...]:
        """One for each way in which it is drawn: itself, `also_draw`, and the heads of ribbons."""
        return (self, *self._other_looks)

    @cached_property
    def _other_looks(self) -> tuple["Look", ...]:
        looks = [self, *map(self._drawn_as, self.also_draw)]
        heads = [
            look._drawn_as(ExtraDrawing(size=look.draw.head))
            for look in looks
            if isinstance(look.draw, Ribbon) and look.draw.head
        ]
        return (*looks[1:], *heads)

    @cached_property
    def longest_ribbon(self) -> Ribbon | None:
        """It decides which past positions are kept. All its ribbons go through those."""
        drawings = (self.draw, *(each.draw for each in self.also_draw))
        ribbons = (each for each in drawings if isinstance(each, Ribbon))
        return max(ribbons, key=lambda ribbon: ribbon.seconds, default=None)

    @cached_property
    def linger_seconds(self) -> float:
        """For how long anything is drawn of a particle that has died."""
        drawings = (self.draw, *(each.draw for each in self.also_draw))
        return max(
            each.seconds * each.linger if isinstance(each, Ribbon) else 0 for each in drawings
        )

    def _drawn_as(self, extra: ExtraDrawing) -> "Look":
        keys: dict[str, Any] = {key: getattr(self, key) for key in params(Look)}
        for key in ("draw", "intensity", "blend", "color_over_life", "opacity_over_life"):
            if (value := getattr(extra, key)) is not None:
                keys[key] = value
        for key, factor in (("size_over_life", extra.size), ("opacity_over_life", extra.opacity)):
            if factor != 1:
                keys[key] = tuple((at, value * factor) for at, value in keys[key] or ((0.0, 1.0),))
        look = object.__new__(Look)  # Not validated, as a product may be past a key's limit.
        vars(look).update(keys, also_draw=(), light=0.0)
        return look

    @property
    def opacity_stops(self) -> Array:
        """(2, k): shares of life from 0 to 1, and the factor on opacity at each."""
        stops = self.opacity_over_life or ((0.0, 1.0),)
        return np.array([(0.0, stops[0][1]), *stops, (1.0, stops[-1][1])]).T

    def visible_share(self, opacity: Array) -> Array:
        """For each starting opacity, the share of life after which it stays below `min_opacity`."""
        shares, factors = self.opacity_stops
        needed = self.min_opacity / np.maximum(opacity, 1e-30)
        brightest_ahead = np.maximum.accumulate(factors[::-1])
        # The last stop that is bright enough; the curve sinks through the limit just after it.
        last = len(factors) - 1 - np.searchsorted(brightest_ahead, needed)
        before, after = last.clip(0), (last + 1).clip(max=len(factors) - 1)
        fall = np.maximum(factors[before] - factors[after], 1e-30)
        part = ((factors[before] - needed) / fall).clip(0, 1)
        share: Array = shares[before] + part * (shares[after] - shares[before])
        return share
