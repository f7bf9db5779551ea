"""Render items: what a system hands over to be drawn, framed and exported.

An item is plain data in world space, in metres, with colours in linear RGB. It may share arrays
with the simulation, so nothing writes to it, and it is valid only until the world next changes.

    yield Points.at(position, Look(size=0.1, color="gold", draw=Ball()))
    yield Rods(position[edges], radius=0.02)
    yield Surface(position, faces)
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Protocol, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from sandbox.appearance.look import Look
from sandbox.appearance.materials import GREY, RGB, WHITE, Material, Matte
from sandbox.appearance.skinned import Skinned
from sandbox.appearance.volumes import Slice, Volume
from sandbox.compute import particles
from sandbox.compute.arrays import Array
from sandbox.compute.buffers import Buffers
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.buffers import GpuBuffers
from sandbox.compute.gpu.device import Device
from sandbox.geometry.rounded import ShadedMesh
from sandbox.maths import colors
from sandbox.schema.materials import Pbr
from sandbox.schema.values import bounds

RodShape = Literal["tube", "coil", "ball"]

_Given = Array | float | RGB | Callable[[], Array]

_DEFAULT_LOOK = Look()
_FOREVER = 1e9  # s
_ARROWHEAD_ANGLES = np.linspace(0, 2 * np.pi, 10, endpoint=False)


class FrameTime(NamedTuple):
    """When a picture is taken: between a world's last two steps."""

    time: float  # s: the time shown
    lag: float  # s by which that is behind the world's time, from 0 to `step`
    step: float  # s: the length of a step
    steps: int  # How many the world has taken.

    def interpolate(self, previous: Array, current: Array) -> Array:
        """A quantity at the time shown, from its values before and after the last step."""
        shown: Array = current + (previous - current) * (self.lag / self.step)
        return shown


class Trails(NamedTuple):
    """How to read the buffer `trail`: a ring of past positions, at even intervals."""

    length: int  # Positions in the ring.
    latest: int  # The one that was written last.
    newest: float  # s by which that is before the time shown
    interval: float  # s

    def unrolled(self, buffers: Buffers) -> Array:
        """(length, 3, n), newest first."""
        ring = buffers["trail"].reshape(self.length, 3, buffers.count)
        return ring[(self.latest - np.arange(self.length)) % self.length]


class Field(NamedTuple):
    """The acceleration and the drag rate at each particle, worked out when they are asked for."""

    on_host: Callable[[], Array]  # (4, n)
    on_gpu: Callable[[], list[GpuArray]] | None = None  # The same for each page, packed.

    @classmethod
    def of(cls, values: Array) -> Self:
        return cls(lambda: values)


@dataclass(frozen=True, eq=False)
class Points:
    """Particles at the world's time. The renderer takes them back by the lag, toward `previous`."""

    storage: Buffers | GpuBuffers  # It begins with `compute.particles.BUFFERS`.
    look: Look = _DEFAULT_LOOK
    trails: Trails | None = None  # A `Ribbon` is drawn only with these.
    field: Field | None = None  # What bends a `Strand`.
    radius: float = 0.0  # m by which colliders keep their centres off a surface
    is_extra: bool = False  # It draws another item's particles again, or what they have left.
    seed: int | None = (
        None  # Added to ids, for their variations. None means its place in a picture.
    )

    @classmethod
    def at(
        cls,
        position: Array,
        look: Look = _DEFAULT_LOOK,
        *,
        velocity: Array | None = None,
        previous: Array | None = None,
        age: float = 1.0,
    ) -> Self:
        """Undying particles from (n, 3) arrays. Each has the low end of the look's ranges."""
        buffers = Buffers(particles.BUFFERS)
        buffers.extend(len(position))
        color = look.color if isinstance(look.color, str) else look.color[0]
        buffers["position"][:] = position.T
        buffers["previous"][:] = (position if previous is None else previous).T
        buffers["velocity"][:] = 0 if velocity is None else velocity.T
        buffers["id"][:] = np.arange(len(position))
        buffers["color"][:] = colors.packed(color)
        buffers["age"][:] = age
        buffers["lifetime"][:] = _FOREVER
        buffers["size"][:] = bounds(look.size)[0]
        buffers["opacity"][:] = bounds(look.opacity)[0]
        return cls(buffers, look)

    @property
    def buffers(self) -> Buffers:
        """In NumPy. If they are on the GPU, this and `count` wait for a read-back."""
        return self.storage if isinstance(self.storage, Buffers) else self.storage.on_host()

    @property
    def count(self) -> int:
        return self.buffers.count

    def on_host(self) -> Self:
        """The same, with no more need of a GPU."""
        if isinstance(self.storage, Buffers):
            return self
        field = self.field and Field.of(self.field.on_host())
        return replace(self, storage=self.buffers, field=field)


class OnDemand:
    """A field that is read as an array, and may be given as a function that makes one.

    That spares a read-back from the GPU, unless something asks for the values.
    """

    def __init__(self, default: _Given | None = None) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, item: object, value: _Given) -> None:
        vars(item)[self._name] = value

    def __get__(self, item: object, owner: type) -> Array:
        value = self._default if item is None else vars(item)[self._name]
        if value is None:  # It tells `dataclass` that there is no default.
            raise AttributeError(self._name)
        return cast(Array, value() if callable(value) and item is not None else value)


class GpuVertices(Protocol):
    """A surface's n vertices, in video memory."""

    @property
    def gpu(self) -> Device: ...

    @property
    def bounds(self) -> Array:
        """(2, 3): the low and high corners of a box that should hold them."""

    def __len__(self) -> int: ...

    def __call__(self) -> Array:
        """(n, 3), by a read-back."""

    def write_to(self, vertices: GpuArray) -> None:
        """(n, 2, 3) float32: each one's position and unit normal."""


@dataclass(frozen=True, eq=False)
class Surface:
    """A triangle mesh with smooth normals. It is lit from both sides, and casts shadows."""

    vertices: OnDemand = OnDemand()  # (n, 3), or `GpuVertices`
    # (m, 3) vertex indices. To change them, give another array.
    faces: Array = field(default_factory=lambda: np.zeros((0, 3), int))
    material: Material = field(default_factory=Matte)
    # GPU buffers, texture coordinates and the image are kept for as long as this is the same
    # object. By default it is `faces`.
    topology: object = None
    is_rigid: bool = False  # A promise not to change `vertices` in place. It is uploaded once.
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)
    turn: Array = field(default_factory=lambda: np.eye(3))  # (3, 3), before the offset
    normals: Array | None = None  # (n, 3), of unit length. By default they follow from its faces.
    burn: Array | None = None  # (n, 2), if it is flammable. See `compute.particles.BURN`.
    casts_shadow: bool = True
    is_one_sided: bool = False  # Unseen from behind, though it casts its shadow from either side.

    @property
    def gpu_vertices(self) -> GpuVertices | None:
        given = vars(self)["vertices"]
        return given if callable(given) else None


@dataclass(frozen=True, eq=False)
class Instances:
    """One mesh in n poses. They are lit, and cast shadows."""

    mesh: ShadedMesh  # It stays on the GPU for as long as this is the same object.
    position: Array  # (n, 3)
    orientation: Array  # (n, 4): unit quaternions, as x, y, z, w
    color: RGB | Array = GREY  # For all, or (n, 3).
    second_color: RGB | None = None  # Of four of the eight octants of its own frame.
    mottle: float = 0.0  # How patchy it is, from 0 to 1.
    shine: float = 0.0  # From 0, matt, to 1, glossy.
    pbr: Pbr | None = None  # In place of `shine`.


@dataclass(frozen=True, eq=False)
class Rods:
    """Instanced tubes, coils or balls. They are lit, and cast shadows."""

    ends: Array  # (n, 2, 3). A ball has both at its centre.
    radius: float = 0.02
    color: RGB | Array = GREY  # For all, or (n, 3).
    shine: float = 0.3  # From 0, matt, to 1, glossy.
    shape: RodShape = "tube"
    burn: Array | None = None  # (n, 2), as for a `Surface`.
    pbr: Pbr | None = None  # In place of `shine`.

    @classmethod
    def balls(
        cls, centres: Array, radius: float = 0.05, color: RGB | Array = GREY, shine: float = 0.3
    ) -> Self:
        """`centres` is (n, 3)."""
        return cls(np.stack([centres, centres], axis=1), radius, color, shine, "ball")

    @classmethod
    def arrows(
        cls,
        tails: Array,
        vectors: Array,
        radius: float = 0.01,
        color: RGB = GREY,
        shine: float = 0.3,
        head: float = 0.1,
    ) -> Self:
        """`tails` and `vectors` are (n, 3). A head is `head` long, or at most half its arrow."""
        length = np.linalg.norm(vectors, axis=1, keepdims=True)
        tips, along = tails + vectors, vectors / np.maximum(length, 1e-30)
        side = np.cross(along, np.eye(3)[abs(along).argmin(axis=1)])
        side /= np.maximum(np.linalg.norm(side, axis=1, keepdims=True), 1e-30)
        around = np.multiply.outer(np.cos(_ARROWHEAD_ANGLES), side)
        around += np.multiply.outer(np.sin(_ARROWHEAD_ANGLES), np.cross(along, side))
        barbs = tips + (0.3 * around - along) * np.minimum(length / 2, head)
        starts = np.concatenate([tails[None], barbs])
        ends = np.stack(np.broadcast_arrays(starts, tips), axis=2).reshape(-1, 2, 3)
        return cls(ends, radius, color, shine)


@dataclass(frozen=True, eq=False)
class Posts:
    """Round-topped poles down to the scene's ground. Without a ground, none is drawn."""

    tops: Array  # (n, 3)
    radius: float = 0.02
    color: RGB = GREY

    def rods(self, ground_height: float) -> tuple[Rods, Rods]:
        tops = self.tops[self.tops[:, 1] > ground_height]
        ends = np.stack([tops, tops], axis=1)
        ends[:, 0, 1] = ground_height
        return Rods(ends, self.radius, self.color), Rods.balls(tops, 1.3 * self.radius, self.color)


@dataclass(frozen=True, eq=False)
class Lines:
    """Unlit line segments, as thin at any distance."""

    ends: Array  # (n, 2, 3)
    color: RGB | Array = WHITE  # For all, or (n, 3).
    opacity: float | Array = 0.8  # For all, or (n,).


@dataclass(frozen=True, eq=False)
class Text:
    """A label that faces the camera, and is drawn over all else."""

    text: str
    position: ArrayLike  # (3,)
    size: float = 0.25  # The height of a line.
    anchor: float = 0.5  # Which part is at `position`: 0 for its left end, 1 for its right.
    color: RGB = WHITE


@dataclass(frozen=True, eq=False)
class Light:
    """Point lights. Only the brightest few in a picture are used.

    `Points` whose look has a `light` shine without one of these.
    """

    position: Array  # (n, 3)
    color: RGB | Array = WHITE  # For all, or (n, 3).
    intensity: float | Array = 1.0  # At 1 m. For all, or (n,).
    radius: float | Array = 0.05  # It grows little brighter within this. For all, or (n,).


@dataclass(frozen=True, eq=False)
class Geometry:
    """The simulated nodes, at the world's time, of an actor that draws something else.

    It is never drawn. Exports and framing use it in place of the actor's other items.
    """

    position: OnDemand = OnDemand()  # (n, 3)
    velocity: OnDemand = OnDemand(0.0)  # (n, 3), m/s, or one number for all
    faces: OnDemand = OnDemand(lambda: np.zeros((0, 3), int))  # (m, 3) node indices
    edges: Array = field(default_factory=lambda: np.zeros((0, 2), int))  # (k, 2), in no face
    color: OnDemand = OnDemand(GREY)  # For all, or (n, 3).
    size: float = 0.05  # A node's diameter.
    age: float = 0.0  # s
    # (k, 2): all that holds the nodes together. A loop morphs between two states with the same.
    links: Array = field(default_factory=lambda: np.zeros((0, 2), int))
    is_framed: bool = True  # Whether `--fit` makes room for it.


RenderItem = (
    Points
    | Surface
    | Instances
    | Skinned
    | Rods
    | Posts
    | Lines
    | Text
    | Light
    | Geometry
    | Volume
    | Slice
)
