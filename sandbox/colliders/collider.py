"""What every kind of collider declares."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from sandbox.colliders.features import Features, Gaps
from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import Mesh
from sandbox.maths import rotations
from sandbox.schema.declarations import SHARE, Kind, declare, param
from sandbox.schema.materials import PbrKeys, Windows
from sandbox.schema.motion import Placed
from sandbox.schema.objects import Effector
from sandbox.schema.values import Color, Number, Switch, Vector


class Floor(NamedTuple):
    """A flat face in a collider's own frame, across one of its axes."""

    axis: int
    facing: float  # 1 or -1
    offset: float  # m along the axis
    endless: bool


@declare
class Collider(Kind, PbrKeys, Placed, Effector, ABC):
    """A kind's `kernels` begin with its two callbacks: `flag`, then `impact`."""

    is_thin: ClassVar[bool] = False  # A shell, which things must never be put through.
    # (3, 3). In a world it keeps the collider from jumping when its spin is edited.
    phase: ClassVar[Array] = np.eye(3)

    restitution: Number = param(0.5, "The share of speed kept through a bounce", limits=SHARE)
    friction: Number = param(0.0, "Coulomb's coefficient", limits=(0, 1000), slider=(0, 2))
    on_hit: Literal["bounce", "stick", "kill"] = param("bounce", "What emitted particles do")
    spin: Vector = param(
        (0.0, 0.0, 0.0),
        "About the world's axes, through its position",
        unit="°/s",
        limits=(-36_000, 36_000),
        slider=(-360, 360),
    )
    surface_velocity: Vector = param(
        (0.0, 0.0, 0.0),
        "As on a conveyor: the surface slides, and the shape stays",
        unit="m/s",
        slider=(-10, 10),
        advanced=True,
    )
    visible: Switch = param(True, "Draw it", advanced=True)
    color: Color = param("#8a909c", "Of its surface or outline", advanced=True)
    mottle: Number = param(0.0, "How patchy it is, like rock or turf", limits=SHARE, advanced=True)
    windows: Windows | None = param(None, "Lit windows on its walls", advanced=True)

    @property
    def vertex_count(self) -> int:
        """Of its mesh, if that can be large enough to count toward a scene's memory."""
        return 0

    @property
    def is_container(self) -> bool:
        """Whether it keeps things in, rather than out."""
        return bool(getattr(self, "inside", False))

    @property
    def is_bounded(self) -> bool:
        """Whether all that is solid lies within `half` of its origin, along its own axes."""
        return not self.is_container

    def turn(self) -> Array:
        """The (3, 3) rotation from its own frame to the world's."""
        return np.eye(3)

    def spun(self, time: float) -> Array:
        """The (3, 3) rotation that its spin has added to `turn` by a time, in seconds."""
        if not any(self.spin):
            return self.phase
        return rotations.from_vector(np.radians(self.spin) * time) @ self.phase

    def with_phase(self, phase: Array) -> Self:
        object.__setattr__(twin := copy.copy(self), "phase", phase)
        return twin

    def is_round_about(self, axis: Array) -> bool:
        """Whether a spin about a unit vector of its own frame leaves its shape where it is."""
        return False

    @abstractmethod
    def fields(self) -> dict[str, Any]:
        """Its geometry, as fields of `protocol.COLLIDER_DATA`."""

    def tables(self) -> dict[str, Array]:
        """Those whose addresses are among its `fields`."""
        return {}

    @abstractmethod
    def near_test(self, data: Any) -> tuple[Callable[..., bool], Any]:
        """The `is_near` and the `shape` that its `flag` gives to `flag_where`, for the GPU."""

    @abstractmethod
    def mesh(self) -> Mesh:
        """Its surface in its own frame."""

    def features(self, gaps: Gaps) -> Features | None:
        """What a body's faces and edges have to meet, as its nodes could miss it."""
        return None

    def outline(self) -> Array | None:
        """Line segments (n, 2, 3) to draw instead of a surface that would hide the contents."""
        return None

    def floor(self, pull: Array) -> Floor | None:
        """The face that particles come to lie on under `pull`, which is in its own frame."""
        return None
