"""Forces between particles, for emitted ones and body nodes alike. Importing this lists them."""

from sandbox.forces import FORCES
from sandbox.mutual.flocking import Flocking
from sandbox.mutual.fluid import Fluid
from sandbox.mutual.grains import Grains
from sandbox.mutual.inverse_square import Coulomb, Gravitation

__all__ = ["FORCES"]

for _kind in (Gravitation, Coulomb, Grains, Flocking, Fluid):
    FORCES.add(_kind)
