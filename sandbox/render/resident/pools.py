"""Handing emitters' pools to `pool.glsl`."""

from typing import Any, NamedTuple

from sandbox.appearance.items import FrameTime, Points
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.buffers import GpuBuffers, Page
from sandbox.compute.gpu.device import Device
from sandbox.compute.gpu.glsl.program import COUNT
from sandbox.compute.gpu.scan import IndexSet
from sandbox.render.gpu import UNITS
from sandbox.render.records import seed_of


class Run(NamedTuple):
    """Some consecutive particles of a page, or consecutive `members` of it."""

    style: int
    points: Points
    page: Page
    first: int
    most: int  # Only the GPU knows how many of these there are.
    members: IndexSet | None = None

    @property
    def pool(self) -> GpuBuffers:
        assert isinstance(self.points.storage, GpuBuffers)
        return self.points.storage

    @property
    def buffers(self) -> tuple[GpuArray, GpuArray]:
        return self.page.table, self.page.alive

    def uniforms(self, when: FrameTime) -> dict[str, Any]:
        return {
            "capacity": self.page.table.shape[1],
            "alive_at": count_at(self.page.alive),
            "style": self.style,
            "salt": seed_of(self.style, self.points),
            "styles": UNITS["styles"],
            "lag": when.lag,
            "step_length": when.step,
        }


def pool_on(device: Device | None, points: Points) -> GpuBuffers | None:
    """Its storage, if that is on this device."""
    pool = points.storage
    return pool if isinstance(pool, GpuBuffers) and pool.device is device else None


def runs_of(style: int, points: Points) -> list[Run]:
    """One for each page of an item that is on the GPU."""
    assert isinstance(points.storage, GpuBuffers)
    return [Run(style, points, page, 0, page.bound) for page in points.storage.pages()]


def count_at(count: GpuArray) -> int:
    """The word of its allocation that holds a count, as `Device.run` takes them."""
    return count.offset // 4 + COUNT
