"""Drag toward the wind of a gas, which a `Windy` force becomes if its `wind_from` names one.

A body is an obstacle to the gas, so the air beside it moves with it and would never push it. It
feels the wind at eight points around it instead. Those that it shelters count for little.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

from sandbox.compute.arrays import Array, Table, Table64
from sandbox.compute.gpu.device import Device
from sandbox.compute.jit import Kernel, inline, kernel
from sandbox.forces.drag import DragParams, drag
from sandbox.forces.force import RATE, Interval, Sample
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import PerParticleForce, add_varying, force_kernel
from sandbox.forces.quadratic_drag import QuadraticDrag, QuadraticDragParams, quadratic_drag
from sandbox.forces.wind import Windy
from sandbox.geometry.staggered import WindGrid, wind_at
from sandbox.maths.vec import Vec, length, load, store

_OF_SIZE, _CELLS = 0.25, 1.5  # How far those points are along each axis: the sum of these.


class WindSource(Protocol):
    def wind(self, gpu: Device | None = None) -> WindGrid:
        """As it is now, in main memory or on that GPU."""


class GasDragParams(NamedTuple):
    wind: WindGrid
    reach: float  # m, or 0 for what is too small to be an obstacle
    rate: float
    coefficient: float
    is_quadratic: bool


@inline
def gas_drag(params: GasDragParams, particle: Particle, real: Any) -> FieldValue:
    wind, total = particle.velocity * 0.0, real(0)
    for corner in range(8 if params.reach > real(0) else 1):
        way = Vec(real(2 * (corner & 1) - 1), real((corner & 2) - 1), real((corner >> 1 & 2) - 1))
        there = wind_at(params.wind, particle.position + way * params.reach, real)
        weight = (
            length(there - particle.velocity) + real(1e-6) if params.reach > real(0) else real(1)
        )
        wind, total = wind + there * weight, total + weight
    wind *= real(1) / total
    if params.is_quadratic:
        return quadratic_drag(
            QuadraticDragParams(wind, params.rate, params.coefficient), particle, real
        )
    return drag(DragParams(wind, params.rate, params.coefficient), particle, real)


class GasDrag(PerParticleForce):
    function = staticmethod(gas_drag)
    declared: Any
    source: WindSource
    size: float

    def __init__(self, declared: Windy, source: WindSource, size: float) -> None:
        """`size` is that of the body that feels it, in metres, or 0 for particles."""
        own = {"declared": declared, "source": source, "size": size, "type": declared.type}
        vars(self).update(own, enabled=declared.enabled, targets=declared.targets)
        vars(self).update(region=declared.region)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GasDrag) and vars(self) == vars(other)

    def parameters(self, time: float, during: Interval) -> GasDragParams:
        return self.parameters_on(None, time, during)

    def parameters_on(self, gpu: Device | None, time: float, during: Interval) -> GasDragParams:
        force, wind = self.declared, self.source.wind(gpu)
        reach = self.size and _OF_SIZE * self.size + _CELLS * max(wind.frame.cell)
        is_quadratic = isinstance(force, QuadraticDrag)
        return GasDragParams(wind, reach, force.rate, force.coefficient, is_quadratic)

    def add_to(self, field: Table, sample: Sample) -> None:
        if self.declared.rate or self.declared.coefficient:  # Or else it only blows on faces.
            super().add_to(field, sample)

    def wind_at(self, sample: Sample) -> Array:
        # At a drag rate of 1/s, the acceleration equals the wind.
        params = self.parameters(sample.time, sample.during)
        params = params._replace(rate=1.0, coefficient=0.0, is_quadratic=False)
        field = np.zeros((4, len(sample.age)), sample.position.dtype)
        add_varying(field, gas_drag, params, sample)
        return field[:RATE]


def winds_at(wind: WindGrid, points: Array) -> Array:
    """(3, n) in m/s, at points (3, n)."""
    winds = np.empty(points.shape)
    sample_winds(wind, np.ascontiguousarray(points), winds)
    return winds


@kernel
def sample_winds(wind: WindGrid, points: Table64, winds: Table64) -> None:
    for i in range(points.shape[1]):
        store(winds, 0, i, wind_at(wind, load(points, 0, i), np.float64))


KERNELS: tuple[Kernel[..., None], ...] = force_kernel(gas_drag), sample_winds
