"""The ways in which a body can be drawn."""

from typing import Literal

from sandbox.appearance.materials import Pattern
from sandbox.schema.assets import PictureFile
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, SHARE, Kind, Kinds, declare, param
from sandbox.schema.materials import PbrKeys
from sandbox.schema.values import Color, Gradient, Number, Switch, Vector


class BodyDrawing(Kind):
    def usual_size(self) -> float:
        """How wide a node looks, in metres."""
        return 0.05


@declare
class Surface(PbrKeys, BodyDrawing):
    """Its faces, smooth and lit from both sides. Springs that are in no face show as threads."""

    type = "surface"
    pattern: Pattern = param("gingham", "Segments go around its Y axis, as on a beach ball")
    repeats: Number = param(8.0, "Of the pattern, across it", limits=(0, 1e4), slider=(1, 30))
    second_color: Color = param("#e9e2d4", "Of the pattern")
    image: PictureFile | None = param(None, "In place of the pattern, or of a model's texture")
    shine: Number = param(0.0, "From matt to glossy", limits=SHARE)
    texture: Switch | None = param(
        None,
        "Draw a model's own; absent means on, unless a colour or a pattern is chosen",
        advanced=True,
    )
    uv: Switch = param(
        True,
        "Lay `image` by a model's UVs, if it has any; otherwise it is cast along the thinnest axis",
        advanced=True,
    )
    holes: Switch | None = param(
        None,
        "Cut them where a picture is clear; absent means on, unless a glTF calls it opaque",
        advanced=True,
    )

    @property
    def has_usual_pattern(self) -> bool:
        keys = "pattern", "repeats", "second_color"
        return all(getattr(self, key) == getattr(Surface, key) for key in keys)


@declare
class Tubes(PbrKeys, BodyDrawing):
    """A round tube along each spring."""

    type = "tubes"
    thickness: Number = param(
        0.03, "Their diameter", unit="m", limits=NOT_NEGATIVE, slider=(0.002, 0.5), logarithmic=True
    )
    shine: Number = param(0.3, "From matt to glossy", limits=SHARE)


@declare
class Diagram(BodyDrawing):
    """Nodes as balls, and springs coloured red in tension and blue in compression."""

    type = "springs"
    thickness: Number = param(
        0.03, "Of springs", unit="m", limits=NOT_NEGATIVE, slider=(0.002, 0.5), logarithmic=True
    )
    node_size: Number | None = param(
        None,
        "The balls' diameter; absent follows `radius` or `thickness`",
        unit="m",
        limits=NOT_NEGATIVE,
        slider=(0.005, 2),
        logarithmic=True,
    )
    coils: Switch = param(False, "Draw springs as coils")
    full_tension: Number | None = param(
        None,
        "What has the full colour; absent means the largest",
        unit="N",
        limits=POSITIVE,
        slider=(0.01, 1e5),
        logarithmic=True,
    )


@declare
class Dots(BodyDrawing):
    """Only its nodes, drawn as particles are. It suits many thousands."""

    type = "dots"
    style: Literal["glow", "sphere", "bird", "liquid", "sand"] = param(
        "glow", "Glow adds light; the others are lit"
    )
    size: Number = param(
        0.05, "Their diameter", unit="m", limits=NOT_NEGATIVE, slider=(0.005, 5), logarithmic=True
    )
    intensity: Number = param(
        1.0, "A factor on their light", limits=(0, 1e4), slider=(0, 50), logarithmic=True
    )
    color_by_speed: Gradient | None = param(
        None, "Keys of [m/s, colour] that multiply the colour", limits=NOT_NEGATIVE
    )
    clarity: Number = param(
        0.5,
        "How far one sees into a liquid",
        unit="m",
        limits=(1e-4, 1e9),
        slider=(0.01, 20),
        logarithmic=True,
    )

    def usual_size(self) -> float:
        return self.size


BODY_DRAWINGS = Kinds(Surface, Tubes, Diagram, Dots)


@declare
class Trail:
    """A line behind each node that is free or follows a motion."""

    seconds: Number = param(2.0, "How far back", unit="s", limits=(1e-3, 1e9), slider=(0.1, 60))
    drift: Vector = param(
        (0.0, 0.0, 0.0), "Carries it off, like chart paper", unit="m/s", slider=(-3, 3)
    )
    color: Color | None = param(None, "Absent means the body's")
