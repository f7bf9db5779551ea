"""What persists: nodes joined by springs."""

from sandbox.bodies.cloth import Cloth
from sandbox.core.declarations import Kinds

BODIES = Kinds(Cloth)
