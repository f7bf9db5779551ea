"""Drawing layers of which some or all particles are on the GPU."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.device import Device
from sandbox.maths.vec import Vec
from sandbox.render import records as host
from sandbox.render.frame import RenderRequest, sun_direction
from sandbox.render.gpu import ResourceOwner, Shader, veil_defines
from sandbox.render.layers import Batch, Layer
from sandbox.render.resident import records, self_shadow, sorting
from sandbox.render.resident.indirect import IndirectDrawer
from sandbox.render.resident.pools import Run, pool_on, runs_of
from sandbox.render.resident.records import GpuRecords
from sandbox.render.resident.scratch_textures import ScratchTextures
from sandbox.render.resident.splats import splat
from sandbox.render.targets import Targets

MOST_TEXELS = 3 << 21  # Packed at a time, where particles need not be together: 96 MB.


class ResidentDrawer(ResourceOwner):
    """It takes the layers that `StreamDrawer` does. The CPU's particles join the others."""

    def __init__(self, device: Device) -> None:
        super().__init__(device.context)
        self.device = device
        self._indirect = self.own(IndirectDrawer(device))
        self._textures = self.own(ScratchTextures(device))

    def aim(self, request: RenderRequest, targets: Targets) -> None:
        self._request, self._targets = request, targets

    def trim(self) -> None:
        """Between pictures."""
        self._textures.trim()

    def draw(self, layer: Layer) -> None:
        """In no particular order."""
        runs, uploaded = self._runs_in(layer), self._uploaded_in(layer)
        if layer.splats:
            when, has_solids = self._request.instant.when, layer.splats == "among solids"
            veil = veil_defines(*(name in layer.shader.defines for name in ("WET", "SMOKY")))
            runs = splat(self._indirect, runs, self._targets, when, has_solids, veil)
        for part in [runs] if layer.is_shaded else _in_parts(runs, MOST_TEXELS // layer.texels):
            if uploaded or part:
                packed = self._pack(layer, uploaded, part, "unsorted")
                self._in_slices(layer, packed, packed.ends)(0)
            uploaded = []

    def draw_sorted(self, layers: Sequence[Layer], purpose: str, forward: Vec) -> None:
        """Far to near along `forward`, and at one depth the oldest first."""
        device, found = self.device, []
        for number, layer in enumerate(layers):
            runs, uploaded, name = (
                self._runs_in(layer),
                self._uploaded_in(layer),
                f"{purpose} {number}",
            )
            if runs or uploaded:
                packed = self._pack(layer, uploaded, runs, name)
                found.append(
                    (layer, sorting.far_to_near(device, self._textures, name, packed, forward))
                )
        if len(found) < 2:
            for layer, packed in found:
                self._in_slices(layer, packed, packed.ends)(0)
            return
        ends = sorting.depth_slices(device, [packed for _, packed in found])
        draws = [self._in_slices(*each, ends[number]) for number, each in enumerate(found)]
        for number in range(sorting.SLICES):
            for draw in draws:
                draw(number)

    def batch(self, layer: Layer, purpose: str) -> Batch[GpuRecords] | None:
        """The next call with the same `purpose` reuses the memory."""
        runs, uploaded = self._runs_in(layer), self._uploaded_in(layer)
        if not (runs or uploaded):
            return None
        packed = self._pack(layer, uploaded, runs, purpose)

        def draw(shader: Shader, **uniforms: Any) -> None:
            own = layer._replace(shader=shader, uniforms=uniforms)
            self._indirect.in_slices(own, packed, packed.ends)(0)

        return Batch(packed, draw)

    def _runs_in(self, layer: Layer) -> list[Run]:
        resident = (styled for styled in layer.items if pool_on(self.device, styled[1]))
        return [run for styled in resident for run in runs_of(*styled)]

    def _uploaded_in(self, layer: Layer) -> list[host.StyledPoints]:
        return [styled for styled in layer.items if not pool_on(self.device, styled[1])]

    def _pack(
        self, layer: Layer, uploaded: list[host.StyledPoints], runs: list[Run], purpose: str
    ) -> GpuRecords:
        scene, when, _, scheduler, *_ = self._request.instant
        rows = host.gather(uploaded, when, scheduler, layer.texels)
        packed = records.pack(self.device, self._textures, purpose, rows, runs, when)
        if layer.is_shaded:
            self_shadow.shade(self.device, packed, sun_direction(scene))
        return packed

    def _in_slices(self, layer: Layer, packed: GpuRecords, ends: GpuArray) -> Callable[[int], None]:
        draw = self._indirect.in_slices(layer, packed, ends)

        def draw_slice(number: int) -> None:
            layer.use_target()
            draw(number)

        return draw_slice


def _in_parts(runs: list[Run], most: int) -> Iterator[list[Run]]:
    """The same particles in the same order, at most so many at a time. There is always a part."""
    part: list[Run] = []
    room = most
    for run in runs:
        for first in range(0, run.most, most):
            piece = run._replace(first=first, most=min(run.most - first, most))
            if piece.most > room:
                yield part
                part, room = [], most
            part.append(piece)
            room -= piece.most
    yield part
