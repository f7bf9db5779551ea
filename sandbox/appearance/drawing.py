"""The ways in which an emitter's particles can be drawn."""

from typing import Literal

from sandbox.geometry.particle_models import ParticleModelFile
from sandbox.schema.assets import PictureFile
from sandbox.schema.declarations import NOT_NEGATIVE, REQUIRED, SHARE, Kind, Kinds, declare, param
from sandbox.schema.materials import PbrKeys
from sandbox.schema.values import Direction, Integer, IntegerPair, Number, Switch


class Drawing(Kind):
    pass


@declare
class Quad(Drawing):
    align: Literal["camera", "flat", "upright", "normal", "decal", "velocity", "tumble"] = param(
        "camera", "How it is turned. A `decal` follows the normal, and shows only on a surface"
    )
    axis: Direction = param(
        (0.0, 1.0, 0.0),
        "What it lies `flat` across, or stands `upright` along",
        slider=(-1, 1),
        advanced=True,
    )
    erode: Number = param(0.0, "How much of its fading is by holes that grow", limits=SHARE)


@declare
class Sprite(Quad):
    """A flat shape."""

    type = "sprite"
    shape: Literal["soft", "disc", "square", "ring", "star", "puff", "flame"] = param(
        "soft", "Puffs differ from each other, and flames move"
    )


@declare
class Picture(Quad):
    """An image, or a flipbook of frames read left to right from the top."""

    type = "image"
    file: PictureFile = param(REQUIRED, "PNG, JPEG or any other that Pillow reads")
    frames: IntegerPair = param((1, 1), "Columns and rows", limits=(1, 64), slider=(1, 16))
    fps: Number | None = param(
        None,
        "Absent plays it once over life; 0 picks a frame at random",
        unit="1/s",
        limits=(0, 1000),
        slider=(0, 60),
    )


@declare
class Streak(Drawing):
    """Reeves' motion blur: stretched back along the velocity."""

    type = "streak"
    exposure: Number = param(
        1 / 30, "How long the shutter is open", unit="s", limits=NOT_NEGATIVE, slider=(0, 0.5)
    )


@declare
class Ribbon(Drawing):
    """A trail along the path just flown, which narrows and fades."""

    type = "ribbon"
    seconds: Number = param(0.5, "How far back", unit="s", limits=(1e-3, 1e4), slider=(0.05, 5))
    points: Integer = param(12, "More are smoother", limits=(2, 64), slider=(2, 32))
    taper: Number = param(0.7, "The share of its width that it loses by its end", limits=SHARE)
    image: PictureFile | None = param(None, "Stretched along it, with the head on the right")
    head: Number = param(
        0.0, "The size of a soft spot at its head, as a factor", limits=(0, 1000), slider=(0, 8)
    )
    linger: Switch = param(
        False, "It outlives its particle, and each part keeps the look that it was laid with"
    )


@declare
class MeshParticle(PbrKeys, Drawing):
    """A lit solid that casts a shadow. `size` is its longest side, and it turns at `spin`."""

    type = "mesh"
    shape: Literal["debris", "leaf", "coin"] = param("debris", "Unless there is a `file`")
    file: ParticleModelFile | None = param(None, "A model, with its colours and its texture")
    align: Literal["tumble", "velocity", "normal"] = param(
        "tumble", "It tumbles until it comes to lie on something, or points its +Y along this"
    )
    shine: Number = param(0.2, "From matt to glossy", limits=SHARE)


@declare
class Ball(PbrKeys, Drawing):
    """A lit sphere."""

    type = "sphere"
    shine: Number = param(0.5, "From matt to glossy", limits=SHARE)


@declare
class Strand(Drawing):
    """The whole trajectory at once, as a tapered blade. The particle itself stays at the root."""

    type = "strand"
    seconds: Number = param(0.3, "Of flight", unit="s", limits=(1e-3, 1e3), slider=(0.05, 3))


@declare
class Bird(Drawing):
    """A solid pair of wings that points along its velocity. `size` is their span."""

    type = "bird"
    beats: Number = param(
        5.0, "Of its wings; 0 makes a dart", unit="1/s", limits=(0, 1000), slider=(0, 15)
    )


@declare
class Liquid(Drawing):
    """Drops that merge into one clear surface. A `size` of twice their spacing closes it."""

    type = "liquid"
    clarity: Number = param(
        0.5,
        "How far one sees into it",
        unit="m",
        limits=(1e-4, 1e9),
        slider=(0.01, 20),
        logarithmic=True,
    )
    foam: Number = param(
        1.0,
        "A factor on the spray, foam and bubbles where a fluid churns",
        limits=(0, 100),
        slider=(0, 3),
    )


@declare
class Sand(Drawing):
    """Each is a cloud of fine grains. Heaped, they close into one matt surface."""

    type = "sand"
    grain: Number = param(
        0.001,
        "The size of the fine grains; none is drawn smaller than a pixel",
        unit="m",
        limits=(1e-6, 1e6),
        slider=(0.0002, 0.05),
        logarithmic=True,
    )
    glitter: Number = param(0.3, "How many of them glint in the sun", limits=SHARE)


DRAWINGS = Kinds(Sprite, Picture, Streak, Ribbon, Ball, MeshParticle, Strand, Bird, Liquid, Sand)


def alignment_of(drawing: Drawing) -> str:
    return drawing.align if isinstance(drawing, Quad | MeshParticle) else "camera"


def follows_normal(drawing: Drawing) -> bool:
    return alignment_of(drawing) in ("normal", "decal")


def needs_pose(drawing: Drawing) -> bool:
    """Whether its turn depends on what has happened to the particle."""
    return alignment_of(drawing) not in ("camera", "flat", "upright")
