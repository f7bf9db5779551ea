"""A gas in a closed surface. By Boyle's law p V is constant, so its energy is -p V ln(V / V₀)."""

import math
from functools import partial

import numpy as np

from sandbox.compute.arrays import Array, IndexTable, Table64
from sandbox.compute.jit import kernel
from sandbox.maths.vec import ZERO, cross, dot, load, store
from sandbox.systems.bodies.constraints import Constraint, push
from sandbox.xpbd.node_buffer import INVERSE_MASS, POSITION, NodeBuffer

_FLATTEST = 0.05  # Of the volume as built. Below it the pressure rises no further.


def gas_in(buffer: NodeBuffer, faces: Array, built: Array, pressure: float) -> Constraint:
    """Faces may be wound either way: the sign of the volume as built says which."""
    a, b, c = (built.T - built.mean(axis=1))[faces.T]
    volume = float((a * np.cross(b, c)).sum() / 6) or 1e-30
    slopes = np.zeros((3, buffer.nodes.shape[1]))
    return partial(inflate, buffer.nodes, buffer.slot[faces], slopes, volume, pressure)


@kernel
def inflate(
    nodes: Table64, faces: IndexTable, slopes: Table64, built: float, pressure: float, h: float
) -> float:
    """`slopes` must be zeros, and is left so. In between it holds the gradient of V / V₀."""
    origin, ratio, mobility = load(nodes, POSITION, faces[0, 0]), 0.0, 0.0
    for k in range(len(faces)):
        a = load(nodes, POSITION, faces[k, 0])
        b, c = load(nodes, POSITION, faces[k, 1]), load(nodes, POSITION, faces[k, 2])
        slope = cross(b - a, c - a) * (1.0 / (6.0 * built))
        ratio += dot(a - origin, slope)
        for corner in range(3):
            store(slopes, 0, faces[k, corner], load(slopes, 0, faces[k, corner]) + slope)
    for slot in range(slopes.shape[1]):
        mobility += nodes[INVERSE_MASS, slot] * dot(load(slopes, 0, slot), load(slopes, 0, slot))
    work, held = pressure * abs(built), max(ratio, _FLATTEST)
    expanded = held + h * h * mobility * work / held
    load_now = work / expanded
    for slot in range(slopes.shape[1]):
        push(nodes, slot, load(slopes, 0, slot) * load_now, h)
        store(slopes, 0, slot, ZERO)
    return -work * (math.log(expanded) + (ratio - held) / held)
