"""Forces between particles, for emitted ones and body nodes alike. Importing this lists them."""

from sandbox.forces import FORCES
from sandbox.systems.mutual.flocking import Flocking
from sandbox.systems.mutual.fluid import Fluid
from sandbox.systems.mutual.grains import Grains
from sandbox.systems.mutual.inverse_square import Coulomb, Gravitation

__all__ = ["FORCES"]

for _kind in (Gravitation, Coulomb, Grains, Flocking, Fluid):
    FORCES.add(_kind)
