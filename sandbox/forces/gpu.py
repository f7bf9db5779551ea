"""A net force as shaders take it. Each new make-up of forces compiles a shader; values do not."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import single
from sandbox.compute.gpu.device import Device
from sandbox.compute.gpu.glsl.arguments import Resident, Single
from sandbox.forces.force import Force, Interval
from sandbox.forces.magnetic import Magnetic, deflection, gyration
from sandbox.forces.net_force import NetForce
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import PerParticleForce
from sandbox.maths.vec import ZERO, cast

MOST_VARYING = 32  # All are inlined in one shader.
_LARGE = 4096  # bytes. A larger table is read from a file, and stays the same.


class Term(NamedTuple):
    """One force. With no region, the last two are None."""

    function: Any
    params: Any
    weight: Any
    region: Any


def why_not_on_gpu(net: NetForce) -> str:
    """Of its forces in a field. Those between particles are for the caller to judge."""
    for force in net.varying:
        if not isinstance(force, PerParticleForce | Magnetic):
            return f"the force {force.type} is written in NumPy"
    return f"it feels over {MOST_VARYING} forces" if len(net.varying) > MOST_VARYING else ""


def varying_terms(gpu: Device, net: NetForce, time: float, during: Interval) -> Single:
    """The argument for `with_terms`: the forces that vary, at `time`, in the step `during`."""
    return Single(terms_of(gpu, net.varying, time, during))


def terms_of(
    gpu: Device, forces: Iterable[Force], time: float, during: Interval
) -> tuple[Term, ...]:
    """All but the magnetic ones."""
    terms = []
    for force in forces:
        if isinstance(force, Magnetic):
            continue
        assert isinstance(force, PerParticleForce)
        if (params := force.parameters_on(gpu, time, during)) is not None:
            terms.append(term_of(force, force.function, params, time))
    return tuple(terms)


def magnetic_terms(net: NetForce, time: float) -> tuple[Term, ...] | None:
    """The argument for `deflected`, if there is need of it."""
    return tuple(term_of(f, gyration, f.gyration_at(time), time) for f in net.magnetic) or None


def term_of(force: Force, function: Any, params: Any, time: float) -> Term:
    """A function, confined to the region of a force."""
    values, region = type(params)._make(map(_for_upload, params)), force.region
    confined = (region.function, region.parameters(time)) if region else (None, None)
    return Term(function, values, *confined)


def _for_upload(value: Any) -> Any:
    is_large = isinstance(value, np.ndarray) and value.dtype == single and value.nbytes > _LARGE
    return Resident(value) if is_large else value


def with_terms(field: FieldValue, terms: tuple[Term, ...], particle: Particle) -> FieldValue:
    """In a shader, in float32: `field` plus the terms."""
    for term in terms:
        pull, rate = term.function(term.params, particle, single)
        weight = 1.0 if term.weight is None else term.weight(term.region, particle.position, single)
        field = FieldValue(
            field.acceleration + pull * weight, field.drag_rate + single(rate) * weight
        )
    return field


def deflected(
    field: FieldValue, terms: tuple[Term, ...], particle: Particle, span: float
) -> FieldValue:
    """In a shader: as `NetForce.deflect`."""
    turning = with_terms(FieldValue(cast(ZERO, single), single(0)), terms, particle).acceleration
    magnetic = deflection(field, particle.velocity, turning, span, single)
    return FieldValue(field.acceleration + magnetic, field.drag_rate)
