"""Semi-Lagrangian advection of third order in space and second in time, stable at any speed.

Each cell is traced back by the midpoint rule, and takes the value there by linear interpolation.
That blurs by a known amount: a fraction f of a cell has the variance f (1 - f) and the third moment
f (1 - f) (1 - 2 f). Fluxes between neighbours then take both back, as in Boris and Book's
flux-corrected transport. They move nothing through a wall, and need no second trace.
"""

from typing import Any, NamedTuple

from sandbox.compute.arrays import Table32, single
from sandbox.compute.jit import inline
from sandbox.geometry.staggered import GHOSTS, Grid, scaled, stride_of
from sandbox.maths.packed import any_lane
from sandbox.maths.stencils import (
    at,
    clamp,
    displaced,
    each,
    each_vec,
    floor,
    magnitude,
    pair_at,
    put,
    put_vec,
    vec_at,
)
from sandbox.maths.vec import Vec, length
from sandbox.systems.gases.layout import (
    COLOR,
    CONTENTS,
    FUEL,
    GAS,
    HEAT,
    PRESSURE,
    SMOKE,
    SOLID,
    VELOCITY,
    WALL_VELOCITY,
    WAS_SOLID,
    Tables,
    is_free,
)
from sandbox.systems.gases.passes.calls import Cell
from sandbox.systems.gases.passes.cpu import grid_pass

# Rows of `work`.
DEPARTURE = 0  # Where each cell's air was a step ago, in cells from its centre.
CENTRED = CARRIED = 3  # The velocity at the centres; later, whatever has been interpolated.
_DEPARTING = 6  # The velocity as it leaves.

FURTHEST = 32.0  # Cells that anything goes in a step.
# Half of the last step's pressure acts as the air leaves, and the rest as it arrives. Otherwise the
# projection would slow a vortex in each step. A little less than half damps an oscillation.
_EARLY = 0.45
_SPONGE, _DAMPING = 0.1, 4.0  # Of the box; and twice the e-folds that an eddy loses in it.


class _Stencil(NamedTuple):
    column: Any  # Of the lowest of eight corners.
    past: Vec  # How far past it the place is.


class _Antidiffusion(NamedTuple):
    """A flux through a face, for each unit of the difference before it, across it and after it."""

    before: Any
    across: Any
    after: Any


@inline
def _stencil(grid: Grid, cell: Cell, offset: Vec) -> _Stencil:
    low, (x, y, z) = single(-GHOSTS), cell.place
    within = Vec(
        clamp(offset.x, low - x, single(grid.nx + 1) - x),
        clamp(offset.y, low - y, single(grid.ny + 1) - y),
        clamp(offset.z, low - z, single(grid.nz + 1) - z),
    )
    below = Vec(floor(within.x), floor(within.y), floor(within.z))
    column = displaced(cell.i, below.x, below.y, below.z, grid.y_stride, grid.z_stride)
    return _Stencil(column, within - below)


@inline
def _interpolated(table: Table32, row: int, grid: Grid, stencil: _Stencil) -> Any:
    near = _in_plane(table, row, grid, stencil, 0)
    if grid.z_stride:
        near += (_in_plane(table, row, grid, stencil, grid.z_stride) - near) * stencil.past.z
    return near


@inline
def _interpolated_vec(table: Table32, row: int, grid: Grid, stencil: _Stencil) -> Vec:
    return Vec(
        _interpolated(table, row, grid, stencil),
        _interpolated(table, row + 1, grid, stencil),
        _interpolated(table, row + 2, grid, stencil),
    )


@inline
def _in_plane(table: Table32, row: int, grid: Grid, stencil: _Stencil, shift: int) -> Any:
    a, b = pair_at(table, row, stencil.column, shift)
    c, d = pair_at(table, row, stencil.column, shift + grid.y_stride)
    low, high = a + (b - a) * stencil.past.x, c + (d - c) * stencil.past.x
    return low + (high - low) * stencil.past.y


@grid_pass()
def centre_velocity(cell: Cell, this: Tables) -> None:
    for axis in range(3):
        low = at(this.state, VELOCITY + axis, cell.i)
        high = at(this.state, VELOCITY + axis, cell.i + stride_of(this.grid, axis))
        put(this.work, CENTRED + axis, cell.i, 0.5 * (low + high))


@grid_pass()
def trace_back(cell: Cell, this: Tables, wind: Vec, backward: Vec) -> None:
    """`backward` is minus the step over the cell's sides, in s/m."""
    grid, work, outside, back = this.grid, this.work, each_vec(wind), each_vec(backward)
    middle = _stencil(grid, cell, scaled(vec_at(work, CENTRED, cell.i) + outside, back) * 0.5)
    velocity = _interpolated_vec(work, CENTRED, grid, middle)
    way = scaled(velocity + outside, back)
    put_vec(work, DEPARTURE, cell.i, way * _clear_share(this, cell, way))


@inline
def _clear_share(this: Tables, cell: Cell, way: Vec) -> Any:
    """How much of a way is in the open, by strides that no wall fits between."""
    cells = max(max(magnitude(way.x), magnitude(way.y)), max(magnitude(way.z), 1e-6))
    stride, end = 1.0 / cells, min(FURTHEST / cells, 1.0)
    share = end * (cells <= 0.5)  # It stays within its own cell.
    goes_on = end > share
    while any_lane(goes_on):
        ahead = min(share + stride, end)
        nearest = _stencil(this.grid, cell, way * ahead + each_vec(Vec(0.5, 0.5, 0.5))).column
        moves = each(goes_on) * (1.0 - pair_at(this.state, WAS_SOLID, nearest, 0)[0])
        share = max(share, ahead * moves)
        goes_on = (end - share) * moves > 0.0
    return share


@inline
def _antidiffusion(departure: Any, is_open: Any) -> _Antidiffusion:
    fraction = departure - floor(departure)
    half_variance = 0.5 * fraction * (1.0 - fraction) * is_open
    skew = half_variance * (2.0 * fraction - 1.0) * (1 / 3)
    return _Antidiffusion(max(skew, 0.0), half_variance - magnitude(skew), max(0.0 - skew, 0.0))


@inline
def _on_low_face(this: Tables, axis: int, i: int) -> _Antidiffusion:
    j = i - stride_of(this.grid, axis)
    departure = 0.5 * (at(this.work, DEPARTURE + axis, i) + at(this.work, DEPARTURE + axis, j))
    return _antidiffusion(departure, is_free(this, axis, i))


@inline
def _drift(this: Tables, axis: int, i: int) -> Any:
    """Where the blur varies, fluxes that undo it also shift things. This shift is the opposite."""
    low, high = (
        _on_low_face(this, axis, i),
        _on_low_face(this, axis, i + stride_of(this.grid, axis)),
    )
    return (high.before + high.across + high.after) - (low.before + low.across + low.after)


@grid_pass()
def carry_contents(cell: Cell, this: Tables) -> None:
    """Solid cells hold nothing, and their share goes to the others."""
    drift = Vec(_drift(this, 0, cell.i), _drift(this, 1, cell.i), _drift(this, 2, cell.i))
    stencil = _stencil(this.grid, cell, vec_at(this.work, DEPARTURE, cell.i) + drift)
    smoke = _interpolated(this.state, SMOKE, this.grid, stencil)
    heat = _interpolated(this.state, HEAT, this.grid, stencil)
    fuel = _interpolated(this.state, FUEL, this.grid, stencil)
    scale, color = each(0.0), each_vec(Vec(0.0, 0.0, 0.0))
    if any_lane(smoke + magnitude(heat) + fuel > 0.0):  # Most of a box is clean air.
        is_open = 1.0 - _interpolated(this.state, WAS_SOLID, this.grid, stencil)
        scale = at(this.walls, GAS, cell.i) / max(is_open, 1e-3)
        color = _interpolated_vec(this.state, COLOR, this.grid, stencil)
    put(this.work, CARRIED, cell.i, smoke * scale)
    put_vec(this.work, CARRIED + COLOR - SMOKE, cell.i, color * scale)
    put(this.work, CARRIED + HEAT - SMOKE, cell.i, heat * scale)
    put(this.work, CARRIED + FUEL - SMOKE, cell.i, fuel * scale)


@inline
def _flux(face: _Antidiffusion, before: Any, across: Any, after: Any, is_limited: bool) -> Any:
    """A limited one makes no new peak or trough, even along with those of the other axes."""
    flux = face.before * before + face.across * across + face.after * after
    if is_limited:
        low = min(max(max(before, after), across) * (1 / 3), 0.0)
        return clamp(flux, low, max(min(min(before, after), across) * (1 / 3), 0.0))
    return flux


@inline
def _outflow(
    table: Table32,
    row: int,
    i: int,
    stride: int,
    faces: tuple[_Antidiffusion, _Antidiffusion],
    is_limited: bool,
) -> Any:
    """Through a cell's two faces along an axis."""
    below, own, above = at(table, row, i - stride), at(table, row, i), at(table, row, i + stride)
    first, last = below - at(table, row, i - 2 * stride), at(table, row, i + 2 * stride) - above
    high = _flux(faces[1], own - below, above - own, last, is_limited)
    return high - _flux(faces[0], first, own - below, above - own, is_limited)


@grid_pass()
def sharpen_contents(cell: Cell, this: Tables) -> None:
    i, work, y_stride, z_stride = cell.i, this.work, this.grid.y_stride, this.grid.z_stride
    put(this.state, WAS_SOLID, i, at(this.walls, SOLID, i))
    x_faces = _on_low_face(this, 0, i), _on_low_face(this, 0, i + 1)
    y_faces = _on_low_face(this, 1, i), _on_low_face(this, 1, i + y_stride)
    z_faces = _on_low_face(this, 2, i), _on_low_face(this, 2, i + z_stride)
    for row in range(CARRIED, CARRIED + CONTENTS):
        value = at(work, row, i)
        if any_lane(magnitude(value) > 0.0):  # Most of a box is clean air.
            value -= _outflow(work, row, i, 1, x_faces, True)
            value -= _outflow(work, row, i, y_stride, y_faces, True)
            value -= _outflow(work, row, i, z_stride, z_faces, True)
        put(this.state, SMOKE + row - CARRIED, i, value * at(this.walls, GAS, i))


@grid_pass()
def press_early(cell: Cell, this: Tables, gradient: Vec, pace: float) -> None:
    """`pace` is the speed of one cell a step. `gradient` is the shortest side over each."""
    i, state = cell.i, this.state
    # The pressure of a blow, or in a pocket that has just opened, is not that of this step.
    most = 0.5 * pace * length(vec_at(this.work, DEPARTURE, i))
    for axis in range(3):
        rise = at(state, PRESSURE, i) - at(state, PRESSURE, i - stride_of(this.grid, axis))
        push = clamp(rise * (_EARLY * gradient[axis]), 0.0 - most, most) * is_free(this, axis, i)
        put(this.work, _DEPARTING + axis, i, at(state, VELOCITY + axis, i) - push)


@inline
def _departure_of_face(this: Tables, axis: int, i: int) -> Vec:
    below = vec_at(this.work, DEPARTURE, i - stride_of(this.grid, axis))
    return (vec_at(this.work, DEPARTURE, i) + below) * 0.5


@inline
def _sponge(place: Any, cells: int, drift: float) -> Any:
    """Eddies are damped as they near the outlet. Its even pressure would stall a strong wake."""
    width = _SPONGE * single(cells)
    from_outlet = single(cells - 1) - place if drift > 0.0 else place
    return max(1.0 - from_outlet * (1.0 / width), 0.0) * (_DAMPING * abs(drift) / width)


@grid_pass()
def carry_velocity(cell: Cell, this: Tables, drift: Vec) -> None:
    """`drift` is the cells that the wind goes in a step."""
    x, y, z = cell.place
    damping = _sponge(x, this.grid.nx, drift.x) + _sponge(y, this.grid.ny, drift.y)
    kept = 1.0 / (1.0 + damping + _sponge(z, this.grid.nz, drift.z))
    for axis in range(3):
        stencil = _stencil(this.grid, cell, _departure_of_face(this, axis, cell.i))
        carried = _interpolated(this.work, _DEPARTING + axis, this.grid, stencil) * kept
        held = at(this.walls, WALL_VELOCITY + axis, cell.i)
        put(
            this.work, CARRIED + axis, cell.i, held + (carried - held) * is_free(this, axis, cell.i)
        )


@grid_pass()
def sharpen_velocity(cell: Cell, this: Tables) -> None:
    """It also gives back the early push, as the whole of the pressure is applied later."""
    i, work = cell.i, this.work
    for axis in range(3):
        departure, row = _departure_of_face(this, axis, i), CARRIED + axis
        change = at(this.state, VELOCITY + axis, i) - at(work, _DEPARTING + axis, i)
        change -= _unlimited_outflow(work, row, i, 1, departure.x)
        change -= _unlimited_outflow(work, row, i, this.grid.y_stride, departure.y)
        change -= _unlimited_outflow(work, row, i, this.grid.z_stride, departure.z)
        put(this.state, VELOCITY + axis, i, at(work, row, i) + change * is_free(this, axis, i))


@inline
def _unlimited_outflow(table: Table32, row: int, i: int, stride: int, departure: Any) -> Any:
    face = _antidiffusion(departure, 1.0)
    return _outflow(table, row, i, stride, (face, face), False)
