"""Regions that confine a force, a file for each kind."""

from sandbox.forces.regions.box import BoxRegion
from sandbox.forces.regions.sphere import SphereRegion
from sandbox.schema.declarations import Kinds

REGIONS = Kinds(SphereRegion, BoxRegion)
