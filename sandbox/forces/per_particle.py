"""Forces that are written for one particle, and the loop that runs any of them over a block."""

import inspect
from abc import abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from sandbox.compute.arrays import Row, Row64, Table
from sandbox.compute.gpu.device import Device
from sandbox.compute.jit import Kernel, inline
from sandbox.compute.packing import packed, unpacked
from sandbox.compute.vectorize import use_widest_vectors
from sandbox.forces.force import PULL, RATE, Force, Interval, Matter, Sample
from sandbox.forces.particle import ForceFunction, Ids, Particle
from sandbox.forces.specialize import specialize
from sandbox.maths.precision import cast_record
from sandbox.maths.vec import ZERO, load


class PerParticleForce(Force):
    """A force function, and the parameters to call it with.

    Unless it is `uniform`, its `kernels` hold `force_kernel(function)`.
    """

    @property
    @abstractmethod
    def function(self) -> ForceFunction:
        """The force on one particle."""

    @abstractmethod
    def parameters(self, time: float, during: Interval) -> tuple[Any, ...] | None:
        """The function's `params` at `time`, in the step `during`. None while it does nothing."""

    def parameters_on(self, gpu: Device, time: float, during: Interval) -> tuple[Any, ...] | None:
        """The same, for a shader."""
        return self.parameters(time, during)

    @property
    def reads_id(self) -> bool:
        return "id" in names_in(self.function)

    @property
    def kernel(self) -> Kernel[..., None]:
        """Its loop over a block, unless it is `uniform`. A faster one has the same signature."""
        return force_kernel(self.function)

    def add_to(self, field: Table, sample: Sample) -> None:
        params = self.parameters(sample.time, sample.during)
        if params is None:
            return
        if self.uniform:
            _add_uniform(field, self.function, params, sample.matter)
        else:
            add_varying(field, self.function, params, sample, self.kernel)


@cache
def force_kernel(function: ForceFunction) -> Kernel[..., None]:
    """The loop over a block, with `function` inlined so that it vectorises."""
    record_class = inspect.get_annotations(function)["params"]

    def add(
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
        use_widest_vectors()
        real = field.dtype.type
        params = cast_record(unpacked(packed_params, record_class), real)
        for i in range(len(age)):
            particle = Particle(
                load(position, 0, i),
                load(velocity, 0, i),
                age[i],
                _broadcast(mass, i),
                real(radius),
                _broadcast(charge, i),
                int(ids[i]),
            )
            acceleration, drag_rate = function(params, particle, real)
            # Row by row, so that the compiler can drop those to which the force adds zero.
            field[PULL, i] += acceleration.x
            field[PULL + 1, i] += acceleration.y
            field[PULL + 2, i] += acceleration.z
            field[RATE, i] += real(drag_rate)

    return specialize(add, function)


def add_varying(
    field: Table,
    function: ForceFunction,
    params: Any,
    sample: Sample,
    kernel: Kernel[..., None] | None = None,
) -> None:
    """Add `function` of each sampled particle to `field`, (4, n). `kernel` may be a faster one."""
    position, age, (mass, radius, charge) = sample.position, sample.age, sample.matter
    # Some inputs need a copy. Where the function never reads one, any array of its type will do.
    reads = names_in(function)
    (kernel or force_kernel(function))(
        field,
        position,
        np.ascontiguousarray(sample.velocity) if "velocity" in reads else position,
        age,
        np.array(mass, field.dtype, ndmin=1) if "mass" in reads else age,
        radius,
        np.array(charge, field.dtype, ndmin=1) if "charge" in reads else age,
        sample.all_ids() if "id" in reads else age.view(np.uint32),
        np.array(packed(params), np.float64),
    )


def _add_uniform(field: Table, function: ForceFunction, params: Any, matter: Matter) -> None:
    """Call `function` once as plain Python. NumPy broadcasts it over any array of masses."""
    acceleration, drag_rate = function(params, Particle._make((ZERO, ZERO, 0.0, *matter, 0)), float)
    for row, value in enumerate((*acceleration, drag_rate)):
        if isinstance(value, np.ndarray):
            field[row] += value
        elif value:
            field[row] += float(value)


@inline
def _broadcast(values: Row, i: int) -> float:
    """Element `i` of a row that has one value for each particle, or one for all."""
    value: float = values[i] if len(values) > 1 else values[0]
    return value


@cache
def names_in(function: Callable[..., Any]) -> frozenset[str]:
    """The attributes and globals that `function` mentions, and that the functions it calls do."""
    names = frozenset(function.__code__.co_names)
    called = filter(inspect.isfunction, map(function.__globals__.get, names))
    return names.union(*(names_in(other) for other in called if other is not function))
