"""A body's forces and winds as terms for a shader."""

from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.gpu.device import Device
from sandbox.forces.force import Force, Interval, Sample
from sandbox.forces.gpu import magnetic_terms, term_of, terms_of
from sandbox.forces.gravity import GravityParams, gravity
from sandbox.forces.net_force import NetForce
from sandbox.forces.stokes import Stokes
from sandbox.maths.vec import Vec

_NOWHERE = np.zeros((3, 0))


class RoundForces(NamedTuple):
    """Halfway through a round."""

    terms: Any  # Uniform ones too, as they depend on a node's mass.
    magnetic: Any  # Terms, or None.
    winds: Any  # Terms whose accelerations, at unit mass and radius, are velocities. Or None.
    age: float  # s
    radius: float  # m
    charge: float  # C


def forces_in(
    gpu: Device, net: NetForce, during: Interval, age: float, feels_air: bool
) -> RoundForces:
    """For the round `during`, whose middle the body reaches at an `age`."""
    time, (_, radius, charge) = (during[0] + during[1]) / 2, net.matter
    sample = Sample(time, during, _NOWHERE, _NOWHERE, _NOWHERE[0], net.matter)
    blowing = (_wind_of(force, sample) for force in net.forces if feels_air)
    winds, terms = tuple(filter(None, blowing)), terms_of(gpu, net.forces, time, during)
    magnetic = magnetic_terms(net, time)
    return RoundForces(terms, magnetic, winds or None, age, float(radius), float(charge))


def _wind_of(force: Force, sample: Sample) -> Any:
    if isinstance(force, Stokes):  # At a drag rate of 1/s, the acceleration is the flow's velocity.
        return term_of(force, force.function, force.flow.parameters(1.0, sample.time), sample.time)
    if (wind := force.wind_at(sample)) is None:
        return None
    return term_of(force, gravity, GravityParams(Vec.of(np.ravel(wind))), sample.time)
