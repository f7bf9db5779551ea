"""Packing records with compute shaders.

They go into a texture, as on the CPU's path: OpenGL promises a vertex shader no storage blocks, and
a texture may be far larger than one.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import moderngl

from sandbox.appearance.items import FrameTime
from sandbox.compute.arrays import Array
from sandbox.compute.buffers import ABSENT
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.device import MOST_GROUPS, Device
from sandbox.compute.gpu.glsl.program import COUNT, GROUP
from sandbox.compute.gpu.scan import uploaded_count
from sandbox.errors import GpuError
from sandbox.render import ages
from sandbox.render.gpu import RECORDS_IMAGE
from sandbox.render.records import foam_row, is_flipbook, is_oriented, pose_rows
from sandbox.render.resident.pools import Run, count_at
from sandbox.render.resident.scratch_textures import ScratchTextures
from sandbox.render.stream import ROW_TEXELS


class GpuRecords(NamedTuple):
    texture: moderngl.Texture
    texels: int  # In each record.
    bound: int  # There are no more than this.
    size: GpuArray  # How many there are, as `Device.run` takes a count.
    order: moderngl.Texture | None = None  # Their indices from far to near, once sorted.
    depths: GpuArray | None = None  # (bound,), uint32: their sort keys, in that order

    @property
    def ends(self) -> GpuArray:
        """(1,), int32: where they end, as a single slice."""
        return self.size[COUNT:]

    def run_over(
        self,
        device: Device,
        name: str,
        stage: str,
        *buffers: GpuArray,
        groups: int | None = None,
        **values: Any,
    ) -> None:
        """Run a shader that includes `records.glsl`, by default with enough work groups for all."""
        self.texture.bind_to_image(RECORDS_IMAGE)
        values |= {"texels": self.texels, "count_at": count_at(self.size)}
        device.run_file(name, groups or self.size, (self.size, *buffers), values, (stage,))


def pack(
    device: Device,
    textures: ScratchTextures,
    purpose: str,
    uploaded: Array,
    runs: Sequence[Run],
    when: FrameTime,
) -> GpuRecords:
    """Records from the CPU, (n, 4 × texels), and after them, with no gaps, those of `runs`."""
    texels, bound = uploaded.shape[1] // 4, len(uploaded) + sum(run.most for run in runs)
    if bound > MOST_GROUPS * GROUP:
        raise GpuError(f"{bound:,} particles are too many to be sorted or shaded together")
    per_row = ROW_TEXELS // texels
    texture = textures.take(purpose, -(-bound // per_row), components=4)
    rows, rest = divmod(len(uploaded), per_row)
    if rows:
        texture.write(uploaded[: rows * per_row], viewport=(0, 0, per_row * texels, rows))
    if rest:
        texture.write(uploaded[rows * per_row :], viewport=(0, rows, rest * texels, 1))
    device.traffic.uploaded += uploaded.nbytes

    ends = uploaded_count(device, [len(uploaded)] * (len(runs) + 1))
    for number, run in enumerate(runs):
        defines, buffers, values = _options(run, when)
        values |= run.uniforms(when) | {"run": number, "first": run.first, "most": run.most}
        texture.bind_to_image(RECORDS_IMAGE)
        device.run_file(
            "pack_records.comp",
            -(-run.most // GROUP),
            (*run.buffers, ends, *buffers),
            values | {"texels": texels},
            defines,
        )
    return GpuRecords(texture, texels, bound, ends[-1])


def _options(
    run: Run, when: FrameTime
) -> tuple[tuple[str, ...], tuple[GpuArray, ...], dict[str, Any]]:
    """What `pack_records.comp` needs besides a page: defines, buffers and uniforms."""
    points, pool = run.points, run.pool
    if members := run.members:
        places = {"before_at": members.before.offset // 4, "words_at": members.words.offset // 4}
        sizes = {"total_at": count_at(members.total), "words": len(members.words)}
        return ("SELECTED",), (members.total,), places | sizes
    if points.trails:
        return ("TRAIL",), (), {"trail_row": pool.row("trail"), "latest": points.trails.latest}
    if points.field:
        assert points.field.on_gpu
        return ("FIELD",), (points.field.on_gpu()[run.page.first // pool.page_size],), {}
    if (row := foam_row(points)) != ABSENT:
        return ("FOAM",), (), {"foam_row": row}
    options: dict[str, dict[str, Any]] = {}
    if is_flipbook(points):
        powers, drifts = ages.knots(when.step)
        options["FLIPBOOK"] = {"first_knot": powers[0], "drifts": drifts.tolist()}
    if is_oriented(points):
        options["POSE"] = dict(zip(("pose_row", "normal_row"), pose_rows(points), strict=True))
    return tuple(options), (), {name: each[name] for each in options.values() for name in each}
