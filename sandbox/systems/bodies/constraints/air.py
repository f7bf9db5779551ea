"""Lift and drag on faces.

A patch of area A and normal n that moves at u through air of density d feels

    drag = -d A C_d |u·n| u / 2        lift = -d A C_l (u·n) (|u| n - (u·n) u / |u|) / 2

Where the two coefficients are equal, the sum is along the normal.
"""

import math
from typing import NamedTuple

from sandbox.compute.arrays import Array, Table64
from sandbox.compute.jit import inline, kernel
from sandbox.geometry.normals import vertex_areas
from sandbox.maths import simd
from sandbox.maths.simd import read, read_vec, write, write_vec
from sandbox.maths.vec import Vec, dot
from sandbox.simulation.gases import AIR_DENSITY
from sandbox.systems.bodies.structure import Structure
from sandbox.xpbd.node_buffer import (
    ACCELERATION,
    EPSILON,
    INVERSE_MASS,
    POSITION,
    PREVIOUS,
    VELOCITY,
    NodeBuffer,
)

_AREA, _WIND = 0, 3


class Air(NamedTuple):
    table: Table64  # (6, slots): each node's area vector in m², and the wind there in m/s
    drag: float  # kg/m³: each coefficient, with the density
    lift: float


def air_on(
    buffer: NodeBuffer, structure: Structure, position: Array, wind: Array, drag: float, lift: float
) -> Air:
    """For faces that are turned as in `position`, (3, n). It acts before `predict`."""
    table = simd.zeros(6, buffer.nodes.shape[1])
    table[:_WIND, buffer.slot] = vertex_areas(position, structure.faces)
    table[_WIND:, buffer.slot] = wind
    return Air(table, *with_density(structure, drag, lift))


def with_density(structure: Structure, drag: float, lift: float) -> tuple[float, float]:
    # Of a closed body's faces, only those on one side meet the wind.
    scale = AIR_DENSITY / (4 if structure.is_closed else 2)
    return drag * scale, lift * scale


@inline
def air_slowing(
    through: Vec,
    area_vector: Vec,
    inverse_mass: float,
    drag: float,
    lift: float,
    h: float,
    epsilon: float,
) -> Vec:
    """The deceleration in m/s² of a node whose velocity in the air is `through`."""
    speed = math.sqrt(dot(through, through) + epsilon)
    area = math.sqrt(dot(area_vector, area_vector) + epsilon)
    normal = area_vector * (1.0 / area)
    facing, scale = dot(through, normal), area * inverse_mass
    # No substep takes more than half of a node's speed through the air, however light it is.
    scale = scale / max(scale * speed * (2.0 * h * max(drag, lift)), 1.0)
    along = drag * max(facing, 0.0 - facing) - lift * facing * facing / speed
    return (through * along + normal * (lift * facing * speed)) * scale


@kernel
def apply_air(nodes: Table64, air: Air, h: float) -> None:
    blow_on(nodes, 0, nodes.shape[1], air, h)


@inline
def blow_on(nodes: Table64, first: int, end: int, air: Air, h: float) -> None:
    table, drag, lift = air
    for i in range(first, end, simd.WIDTH):
        through = read_vec(read, nodes, VELOCITY, i)
        if h > 0.0:
            through = (read_vec(read, nodes, POSITION, i) - through) * (1.0 / h)
        through -= read_vec(read, table, _WIND, i)
        area, inverse_mass = read_vec(read, table, _AREA, i), read(nodes, INVERSE_MASS, i)
        slowing = air_slowing(through, area, inverse_mass, drag, lift, h, EPSILON)
        row, factor = (PREVIOUS, h * h) if h > 0.0 else (ACCELERATION, -1.0)
        write_vec(write, nodes, row, i, read_vec(read, nodes, row, i) + slowing * factor)
