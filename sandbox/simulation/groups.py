"""Particle groups: an emitter's particles or a body's nodes, as other systems see them.

Gravitation, flocks, grains and liquids act among particles of any origin, and heavy particles
join a body's contact solver. This is all that they know of each other.
"""

from abc import ABC, abstractmethod
from collections.abc import Container, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from sandbox.colliders.paths import ParticlePaths
from sandbox.compute.arrays import Array, Layout
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.buffers import Page
from sandbox.forces.force import Force, Matter
from sandbox.simulation.clock import Tick
from sandbox.simulation.collider_set import ColliderSet

_MOST_COPIES, _MOST_ON_PATHS = 16, 20_000  # Of points, for each particle and for all.


class GroupState(NamedTuple):
    """A group at one time."""

    position: Array  # (3, n), m
    velocity: Array  # (3, n), m/s
    matter: Matter
    colliders: ColliderSet

    def each(self, value: float | Array) -> Array:
        """A part of its matter, for each particle: (n,)."""
        return np.full(self.position.shape[1], value, float)


class GpuGroupState(NamedTuple):
    """The same, of a group on the GPU. Only its owner writes to its pages."""

    pages: Sequence[Page]  # Their tables begin with the position and the velocity.
    matter: Matter
    colliders: ColliderSet


class Sheet(NamedTuple):
    """A body's faces at one time."""

    position: Array  # (3, n), m
    velocity: Array  # (3, n), m/s
    faces: Array  # (m, 3)


class SolverInput(NamedTuple):
    """A group as a step begins, for the system that takes that step in place of its owner."""

    state: GroupState
    field: Array  # (4, n), half-way through the step; or (4, 1), the same for all
    is_free: Array  # (n,), bool. The others go on at their velocity.
    bounciness: float
    softest_hit: float  # m/s. Softer contacts are not reported.
    ids: Array  # (n,)
    slots: Array  # (n,), int32: those of its last output, or -1 for the newborn
    colors: Array  # (n,), as a pool has them


# A particle's hit on a collider, or its touch of a sticky one however soft.
CONTACT = np.dtype(
    [
        ("particle", "i8"),
        ("collider", "i8"),  # Its id.
        ("position", "f8", 3),  # m
        ("normal", "f8", 3),
        ("speed", "f8"),  # m/s into the surface
        ("delay", "f8"),  # s since the step began
    ]
)
Contacts = Annotated[Array, Layout(CONTACT, 1)]


class SolverOutput(NamedTuple):
    """Within `maths.bounds`, but for the contacts."""

    position: Array  # (3, n), m
    velocity: Array  # (3, n), m/s
    contacts: Sequence[Array]  # Of `CONTACT`, in the order of time.
    slots: Array  # (n,): where the solver keeps what it remembers of each
    foam: Array  # (n,): the air that each has trapped, from 0 to 1
    colors: Array | None  # If they have changed.


class GpuSolverInput(NamedTuple):
    """As `SolverInput`. The solver writes its results to the pages."""

    state: GpuGroupState
    fields: Sequence[GpuArray]  # For each page, packed: (4, n)
    bounciness: float
    slot_row: int
    foam_row: int


class GpuSolverOutput(NamedTuple):
    # Packed, (8, n). Each particle's hardest hit: its position and its speed, which is negative if
    # there was none; its normal and its delay.
    hits: GpuArray
    spans: Sequence[Any]  # For each page, where it is in those. See `gpu_groups.Span`.


class ParticleGroup(ABC):
    def own_forces(self) -> Sequence[Force]:
        """Those that act on it alone, and are not in the scene."""
        return ()

    def meets(self, name: str) -> bool:
        """Whether the particles of that emitter bounce off it, or that gas flows round it."""
        return False

    @property
    def needs_float64(self) -> bool:
        """Whether the rounding of a float32 force would upset its solver."""
        return False

    @property
    def temperature(self) -> float:
        """In K above the air. Hot particles light what they touch."""
        return 0.0

    @property
    def drop_radius(self) -> float:
        """In metres, if its particles put fire out. Otherwise 0."""
        return 0.0

    @abstractmethod
    def state(self) -> GroupState | None:
        """None if it has nothing that moves. From the GPU it is a read-back, which waits."""

    def sheet(self) -> Sheet | None:
        """None if it has no faces."""
        return None

    def gpu_state(self) -> GpuGroupState | None:
        """None unless the GPU steps it. Then, in `prepare`, it is given its accelerations."""
        return None

    def take_accelerations(self, pulls: Sequence[GpuArray]) -> None:
        """Those of mutual forces through this step. For each page, packed: (4, n), m/s²."""
        raise NotImplementedError

    @property
    def medium(self) -> str | None:
        """The name of the force, grains or a fluid, that takes its steps. The rest are for that."""
        return None

    def solver_input(self, tick: Tick) -> SolverInput | None:
        """None if it has nothing that moves."""
        raise NotImplementedError

    def take_output(self, output: SolverOutput, tick: Tick) -> None:
        raise NotImplementedError

    def gpu_solver_input(self, tick: Tick) -> GpuSolverInput | None:
        """Within a transaction. None unless it has a `gpu_state`."""
        return None

    def take_gpu_output(self, output: GpuSolverOutput) -> None:
        raise NotImplementedError


class EmittedGroup(ParticleGroup):
    """Many light particles. They fly first, and whatever they ran into turns them afterwards."""

    @abstractmethod
    def paths(self) -> ParticlePaths | None:
        """Where they went in this step. None if it has nothing that moves."""

    @property
    def solver_matter(self) -> Matter:
        """As it has it in a `medium`."""
        raise NotImplementedError

    def set_velocity(self, velocity: Array) -> None:
        """(3, n), m/s, in `prepare`. It is only for a group on the CPU."""
        raise NotImplementedError

    @abstractmethod
    def solid_colliders(self) -> ColliderSet: ...


class Groups:
    """By name, system after system, in the scene's order."""

    def __init__(self) -> None:
        self.solved: set[str] = set()  # Those that grains or a liquid have moved in this step.
        self.arrange({}, ())

    def arrange(self, groups: dict[str, ParticleGroup], of_effects: Container[str]) -> None:
        self.all = groups
        self.of_scene = {name: each for name, each in groups.items() if name not in of_effects}
        self.emitted = {n: each for n, each in groups.items() if isinstance(each, EmittedGroup)}
        self.of_nodes = {name: each for name, each in groups.items() if name not in self.emitted}


def joined(states: Sequence[GroupState]) -> tuple[Array, Array]:
    """All their positions and velocities, each (3, n)."""
    return np.hstack([s.position for s in states]), np.hstack([s.velocity for s in states])


def along_paths(state: GroupState, gap: float, step: float) -> tuple[Array, int]:
    """Points, (3, n × copies), about `gap` apart on the last step's paths, and those copies."""
    wanted = min(abs(state.velocity).max() * step / gap + 1, _MOST_COPIES)
    copies = max(min(int(wanted), _MOST_ON_PATHS // state.position.shape[1]), 1)
    ago = np.arange(copies) * (step / copies)
    return (state.position[..., None] - state.velocity[..., None] * ago).reshape(3, -1), copies


def split(values: Array, states: Sequence[GroupState]) -> list[Array]:
    """The last axis of `values`, by group."""
    return np.split(values, np.cumsum([s.position.shape[1] for s in states])[:-1], axis=-1)
