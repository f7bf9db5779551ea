"""What holds a body's nodes to each other. Each is derived from an energy, and serves any solver.

For the energy k C² / 2, a node of inverse mass w has the acceleration -w k C ∇C. XPBD (Macklin et
al., 2016) takes one implicit Euler step of length h along that gradient instead:

    Δx = -h² w ∇C · k C / (1 + k h² Σ w |∇C|²)

With h = 0 in the denominator that is the acceleration again, so one kernel does both: given a
substep it moves the nodes, and given 0 it adds to their accelerations.

It returns the energy of the force f that it applied, f² / 2k. With h = 0 that is k C² / 2. Where a
substep is too long for a constraint, C is mostly the solver's error, which stores nothing like it.
"""

from collections.abc import Callable

from sandbox.compute.arrays import Table64
from sandbox.compute.jit import inline
from sandbox.maths.vec import Vec, load, store
from sandbox.xpbd.node_buffer import ACCELERATION, INVERSE_MASS, POSITION

Constraint = Callable[[float], float]  # From the substep in s, to the energy in J.


@inline
def push(nodes: Table64, slot: int, force: Vec, h: float) -> None:
    row, scale = (POSITION, h * h) if h > 0.0 else (ACCELERATION, 1.0)
    store(nodes, row, slot, load(nodes, row, slot) + force * (nodes[INVERSE_MASS, slot] * scale))
