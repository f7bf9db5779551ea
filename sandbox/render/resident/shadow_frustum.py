"""Fitting the shadow map to particles on the GPU, as `render.shadow_frustum` does on the CPU."""

from collections.abc import Sequence

import numpy as np
from pyglm import glm

from sandbox.compute.arrays import Array
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.device import Device
from sandbox.maths.vec import Vec
from sandbox.render import shadow_frustum as host
from sandbox.render.resident.records import GpuRecords

_FIT = np.dtype(
    [
        ("shadow_projection", "f4", (4, 4)),
        ("low", "f4", 3),
        ("shadow_texel", "f4"),
        ("high", "f4", 4),
    ]
)


def fitted(
    device: Device,
    toward_sun: Vec,
    bounds: Array | None,
    layers: Sequence[tuple[GpuRecords, host.Reach]],
    size: int,
) -> GpuArray:
    """A record with fields of the frame's block. `bounds`, (2, 3), holds all else that casts."""
    start = np.zeros((), _FIT)
    start["low"], start["high"][:3] = (1e30, -1e30) if bounds is None else bounds
    fit = device.upload(start)
    values = {
        "sun_axes": tuple(np.ravel(glm.mat3(host.sun_view(toward_sun)).to_list())),
        "samples": host.SAMPLES,
        "rounds": host.ROUNDS,
        "stray": host.STRAY,
        "margin": host.MARGIN,
        "growth": host.GROWTH,
        "side": size,
    }
    for records, reach in layers:
        records.run_over(device, "shadow_frustum.comp", "FIT", fit, groups=1, reach=reach, **values)
    return fit
