"""Tiny additive sprites, drawn by a compute shader.

A rasteriser sets up a few triangles a cycle, and shades pixels in fours, so millions of quads of a
pixel or two leave it idle and late. Here each adds its light to its pixel with integer atomics
(Schütz, Kerbl and Wimmer, 2021), and one pass adds the sums to the picture.
"""

import ctypes
from collections.abc import Sequence

import numpy as np

from sandbox.appearance.drawing import Sprite
from sandbox.appearance.items import FrameTime
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.device import Device
from sandbox.compute.gpu.glsl.program import GROUP
from sandbox.compute.gpu.scan import index_set, words_for
from sandbox.render.gpu import UNITS, Shader, assign
from sandbox.render.resident.indirect import IndirectDrawer
from sandbox.render.resident.pools import Run, count_at
from sandbox.render.targets import Targets

LEAST = 50_000  # In an emitter. Fewer are not worth a pass over the screen.
_RESOLVE = Shader("fullscreen.vert", "splat.frag")
_SAMPLERS = "solid_depth", "veil_light_map", "veil_depth_map", "gas_light_map", "gas_depth_map"
# Along an axis, in pixels²: of the smallest sprite, and of a splat to one pixel or to four.
_SPRITE_VARIANCE, _SPLAT_VARIANCE = 1.5**2 / 8, {False: 1 / 12, True: 1 / 6}
_STORAGE_BUFFER, _R32UI, _RED_INTEGER, _UNSIGNED_INT = 0x90D2, 0x8236, 0x8D94, 0x1405


def splat(
    drawer: IndirectDrawer,
    runs: Sequence[Run],
    targets: Targets,
    when: FrameTime,
    has_solids: bool,
    veil: tuple[str, ...],
) -> list[Run]:
    """Of whole pages of plain additive sprites, draw the tiny, and return what is left."""
    device, (width, height) = drawer.device, targets.size
    if 16 * width * height > device.allocator.block_size or not any(map(_is_worth_it, runs)):
        return list(runs)
    sums, is_smooth = device.empty((height, width, 4), np.uint32), targets.quality.smooth_splats
    _clear(device, sums)
    targets.depth.use(UNITS["solid_depth"])
    defines, left = ("SMOOTH",) * is_smooth + veil, []
    for run in runs:
        if _is_worth_it(run):
            marks = device.zeros(words_for(run.most), np.uint32)
            values = run.uniforms(when) | {
                "total_at": count_at(run.pool.counts.total),
                "least": LEAST,
            }
            values |= {"has_solids": has_solids} | {name: UNITS[name] for name in _SAMPLERS}
            buffers, groups = (*run.buffers, sums, marks), -(-run.most // GROUP)
            device.run_file("splat.comp", groups, buffers, values, defines)
            run = run._replace(members=index_set(device, marks))
        left.append(run)

    triangle = drawer.screen_triangle(_RESOLVE)
    assign(triangle.program, spill=(_SPRITE_VARIANCE - _SPLAT_VARIANCE[is_smooth]) / 2)
    sums.allocation.buffer.bind_to_storage_buffer(0)
    targets.without_depth.use()
    triangle.render(vertices=3)
    device.context.memory_barrier()  # Before a dispatch is given the same buffer.
    return left


def _is_worth_it(run: Run) -> bool:
    """The shader asks again of the true count, so that no picture depends on the bound."""
    return run.pool.bound >= LEAST and isinstance(run.points.look.draw, Sprite)


def _clear(device: Device, array: GpuArray) -> None:
    """Far faster than a shader, on some drivers."""
    array.allocation.buffer.bind_to_storage_buffer(0)
    layout = map(ctypes.c_uint, (_STORAGE_BUFFER, _R32UI, _RED_INTEGER, _UNSIGNED_INT))
    device.gl.raw("glClearBufferData", *layout, ctypes.c_void_p())
