"""A body's nodes in the guise of an emitter's particles, so that the same drawers serve."""

from functools import lru_cache

import numpy as np

from sandbox.appearance import drawing
from sandbox.compute.scheduler import Scheduler
from sandbox.maths import colors
from sandbox.systems.bodies.drawing import Dots
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.emitter import Emitter

_DRAWINGS = {
    "glow": drawing.Sprite(),
    "sphere": drawing.Ball(),
    "bird": drawing.Bird(),
    "liquid": drawing.Liquid(),
}
_ALONE = Scheduler(1)


def as_particles(body: SoftBody) -> EmitterActor | None:
    look, state = body.body.draw, body.state
    if not (isinstance(look, Dots) and body.is_running):
        return None
    system = EmitterActor(_ALONE)
    system.emitter, pool = _emitter(look), system.state.pool
    pool.extend(count := body.body.node_count)
    pool["position"][:] = state.position
    pool["previous"][:] = state.previous
    pool["velocity"][:] = state.velocity
    pool["id"][0].view(np.uint32)[:] = np.arange(count)
    pool["color"][:] = int(colors.to_hex(colors.srgb(body.body.color))[1:], 16)
    pool["age"][:] = state.age + 1
    pool["lifetime"][:] = 1e9
    pool["size"][:] = look.size
    pool["opacity"][:] = 1
    return system


@lru_cache(maxsize=64)
def _emitter(look: Dots) -> Emitter:
    return Emitter(
        draw=_DRAWINGS[look.style],
        blend="add" if look.style == "glow" else "alpha",
        intensity=look.intensity,
        color_by_speed=look.color_by_speed,
    )
