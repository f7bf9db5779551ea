"""Forces, a file for each kind. They act on emitted particles and on bodies alike."""

from sandbox.forces.attractor import Attractor
from sandbox.forces.blast import Blast
from sandbox.forces.buoyancy import Buoyancy
from sandbox.forces.drag import Drag
from sandbox.forces.electric import Electric
from sandbox.forces.gather import Gather
from sandbox.forces.gravity import Gravity
from sandbox.forces.gusts import Gusts
from sandbox.forces.magnetic import Magnetic
from sandbox.forces.quadratic_drag import QuadraticDrag
from sandbox.forces.stokes import Stokes
from sandbox.forces.turbulence import Turbulence
from sandbox.forces.vortex import Vortex
from sandbox.forces.wall import Wall
from sandbox.schema.declarations import Kinds

FORCES = Kinds(
    Gravity,
    Drag,
    Attractor,
    Vortex,
    Turbulence,
    Gusts,
    Buoyancy,
    QuadraticDrag,
    Stokes,
    Wall,
    Blast,
    Gather,
    Electric,
    Magnetic,
)
