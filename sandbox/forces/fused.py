"""Varying forces as a list of calls, which a kernel makes for each tile while it is in cache."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, Layout, Row, Row64, Table
from sandbox.compute.jit import inline, kernel_by_address
from sandbox.compute.packing import packed
from sandbox.forces.force import Force, Matter
from sandbox.forces.particle import Ids
from sandbox.forces.per_particle import PerParticleForce, names_in

_MOST_NUMBERS = 32
_CALL = np.dtype(
    [
        ("address", "i8"),
        ("mass", "f4", (1,)),  # kg
        ("charge", "f4", (1,)),  # C
        ("radius", "f8"),  # m
        ("params", "f8", _MOST_NUMBERS),
    ]
)
ForceCalls = Annotated[Array, Layout(_CALL, 1)]
NO_CALLS = np.zeros(0, _CALL)


class FusedForces(NamedTuple):
    calls: ForceCalls
    reads_velocity: bool
    reads_age: bool
    params: Sequence[object]  # Keeps alive the arrays that the calls point to.


def fuse(forces: Sequence[Force], matter: Matter, time: float, span: float) -> FusedForces | None:
    """Half-way through the `span` seconds from `time`, for particles of one mass and charge.

    None if a force needs Python, or has a region.
    """
    calls, all_params, reads = [], [], set[str]()
    for force in forces:
        if not isinstance(force, PerParticleForce) or force.uniform or force.region is not None:
            return None
        reads |= names_in(force.function)
        if (params := force.parameters(time + span / 2, (time, time + span))) is None:
            continue
        numbers = packed(params)
        if len(numbers) > _MOST_NUMBERS:
            return None
        numbers += [0.0] * (_MOST_NUMBERS - len(numbers))
        calls.append((force.kernel.address, matter.mass, matter.charge, matter.radius, numbers))
        all_params.append(params)
    return FusedForces(np.array(calls, _CALL), "velocity" in reads, "age" in reads, all_params)


def _prototype(
    field: Table,
    position: Table,
    velocity: Table,
    age: Row,
    mass: Row,
    radius: float,
    charge: Row,
    ids: Ids,
    packed_params: Row64,
) -> None:
    """The signature of every `PerParticleForce.kernel`."""


_call = kernel_by_address(_prototype)


@inline
def add_fused(
    calls: ForceCalls, field: Table, position: Table, velocity: Table, age: Row, ids: Ids
) -> None:
    """Add the forces to the first `len(age)` columns of `field`, in float32."""
    for call in calls:
        mass, charge, params = call.mass[:], call.charge[:], call.params[:]
        _call(call.address, field, position, velocity, age, mass, call.radius, charge, ids, params)
