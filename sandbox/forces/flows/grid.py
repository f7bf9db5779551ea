from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, Layout
from sandbox.compute.jit import inline
from sandbox.forces.flows.flow import Flow, stokes_drag
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import force_kernel
from sandbox.maths.vec import Vec
from sandbox.schema.assets import Asset, read_with
from sandbox.schema.declarations import LARGEST, POSITIVE, REQUIRED, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import ValueType, Vector

VelocityGrid = Annotated[Array, Layout(np.float32, 4)]


class GridFlowParams(NamedTuple):
    friction: float  # Pa·s
    samples: VelocityGrid  # (nx, ny, nz, 3), m/s
    low: Vec  # m: the corner of the box at the first sample
    size: Vec  # m


@inline
def grid_flow_drag(params: GridFlowParams, particle: Particle, real: Any) -> FieldValue:
    """Trilinear interpolation between the eight samples around the particle."""
    grid, offset = params.samples, particle.position - params.low
    x0, x1, tx = _bracket(offset.x / params.size.x, grid.shape[0], real)
    y0, y1, ty = _bracket(offset.y / params.size.y, grid.shape[1], real)
    z0, z1, tz = _bracket(offset.z / params.size.z, grid.shape[2], real)
    flow = _lerp(
        _lerp(
            _lerp(_fetch(grid, x0, y0, z0, real), _fetch(grid, x0, y0, z1, real), tz),
            _lerp(_fetch(grid, x0, y1, z0, real), _fetch(grid, x0, y1, z1, real), tz),
            ty,
        ),
        _lerp(
            _lerp(_fetch(grid, x1, y0, z0, real), _fetch(grid, x1, y0, z1, real), tz),
            _lerp(_fetch(grid, x1, y1, z0, real), _fetch(grid, x1, y1, z1, real), tz),
            ty,
        ),
        tx,
    )
    return stokes_drag(params.friction, flow, particle, real)


@inline
def _bracket(fraction: float, count: int, real: Any) -> tuple[int, int, float]:
    """The samples on either side of a `fraction` of the way along an axis, and how far between."""
    last = count - 1
    # Written so that NaN, too, gives an index inside the grid.
    place = (min(fraction, real(1)) if fraction > real(0) else real(0)) * real(last)
    below = min(int(place), last)
    return below, min(below + 1, last), place - real(below)


@inline
def _fetch(grid: VelocityGrid, x: int, y: int, z: int, real: Any) -> Vec:
    return Vec(real(grid[x, y, z, 0]), real(grid[x, y, z, 1]), real(grid[x, y, z, 2]))


@inline
def _lerp(a: Vec, b: Vec, t: float) -> Vec:
    return a + (b - a) * t


def _read_samples(path: Path) -> Array:
    with path.open("rb") as file:
        try:
            samples = np.lib.format.read_array(file, allow_pickle=False)
        except Exception as error:  # A damaged header can fail anywhere in Python's parser.
            raise ValueError("it is not a whole .npy file of numbers") from error
    if samples.ndim != 4 or samples.shape[3] != 3 or not samples.size:
        raise ValueError(f"expected an array of shape (nx, ny, nz, 3), got {samples.shape}")
    if samples.dtype.kind not in "fiu" or not (abs(samples.astype(float)) <= LARGEST).all():
        raise ValueError(f"expected real, finite speeds of at most {LARGEST:g} m/s")
    return np.array(samples, np.float32, order="C")


FlowFile = Annotated[Asset[Array], read_with(_read_samples), ValueType("file", "a .npy file")]


@declare
class GridFlow(Flow, Placed):
    """Velocities sampled on a grid that spans a box. Beyond it, those of the nearest face hold."""

    type = "grid"
    function = staticmethod(grid_flow_drag)
    kernels = (force_kernel(grid_flow_drag),)
    file: FlowFile = param(REQUIRED, "A NumPy array of shape (nx, ny, nz, 3)", unit="m/s")
    size: Vector = param(
        (10.0, 10.0, 10.0), "Of the box", unit="m", limits=POSITIVE, slider=(0.1, 50)
    )

    def parameters(self, friction: float, time: float) -> GridFlowParams:
        size = Vec(*self.size)
        return GridFlowParams(friction, self.file.content, self.centre(time) - size * 0.5, size)
