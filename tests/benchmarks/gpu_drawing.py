"""Whole frames on the GPU: a step at 60 Hz, and a picture of 1920×1080 from the same buffers."""

import sandbox
from sandbox.compute.gpu.device import device_of
from sandbox.render import quality
from sandbox.render.camera import matrices_of
from sandbox.render.frame import RenderRequest
from sandbox.render.pipeline import Pipeline
from sandbox.world import instant_of
from tests.benchmarks.gpu_frames import timed_frame
from tests.benchmarks.stepping import MILLION, ROOM

SIZE = 1920, 1080
SCENE = f"""{ROOM}
size = 0.015
opacity = 0.3
[forces.eddies]
type = "turbulence"
[simulation]
step_rate = 60
[camera]
position = [0, 0, 20]
target = [0, 0, 0]
"""


def gpu_frame():
    for count, blend, look in ((10, "add", "additive"), (2, "alpha", "sorted alpha")):
        world = sandbox.World(sandbox.loads(SCENE), device="gpu")
        world.set("emitters.cloud.blend", blend)
        world.burst("cloud", count * MILLION)
        work = f"{count} million {look} in turbulence in a box, stepped and drawn"
        yield device_of(None).gl.call(lambda work=work, world=world: frames_of(work, world))


def frames_of(work, world, allowed=16):
    context = device_of(None).context
    output, pipeline = context.simple_framebuffer(SIZE), Pipeline(context)
    matrices = matrices_of(world.scene.camera, SIZE)

    def frame():
        world.step()
        pipeline.draw(RenderRequest(instant_of(world), matrices, SIZE, quality.HIGH), output)

    result = timed_frame(work, world, frame, allowed=allowed)
    assert not pipeline.message, pipeline.message
    pipeline.release()
    output.release()
    return result
