"""Velocity fields that carry particles along by Stokes drag, a file for each kind."""

from sandbox.forces.flows.grid import GridFlow
from sandbox.forces.flows.shear import ShearFlow
from sandbox.forces.flows.sphere import SphereFlow
from sandbox.forces.flows.uniform import UniformFlow
from sandbox.schema.declarations import Kinds

FLOWS = Kinds(UniformFlow, ShearFlow, SphereFlow, GridFlow)
