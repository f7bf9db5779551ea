import ctypes
import multiprocessing
from itertools import product

import moderngl
import numpy as np
import pytest
from pyglm import glm

import sandbox
from sandbox import kinds
from sandbox.compute.gpu.context import headless_context
from sandbox.compute.gpu.device import device_of
from sandbox.compute.gpu.moderngl_internals import function_address
from sandbox.errors import MachineError
from sandbox.render.gpu import CLIP_DISTANCE
from tests.worlds import run, world_of

# Ten pixels a metre at z = 0, in a picture of 80 by 80.
LOOKING = glm.lookAt((0, 0, 4), (0, 0, 0), (0, 1, 0))
PERSPECTIVE = glm.perspective(np.pi / 2, 1, 0.5, 50) * LOOKING
FLAT = glm.ortho(-4, 4, -4, 4, 0.5, 50) * LOOKING
DISC = {"type": "sprite", "shape": "disc"}

FIRE = {"position": [0, 1, 0], "radius": 0.6, "smoke": 1, "heat": 4000}


def dot(**overrides):
    world = world_of(emitters={"a": {"speed": 0, "size": 2, "draw": DISC, **overrides}}, sky={})
    world.burst("a", 1)
    return world


@pytest.fixture(scope="module")
def renderer(shared_context):
    renderer = sandbox.Renderer(shared_context)
    yield renderer
    renderer.release()


@pytest.fixture
def canvas(context):
    target = context.framebuffer([context.texture((80, 80), 4)], context.depth_texture((80, 80)))
    target.use()
    target.clear(0.2, 0.4, 0.6, 1)
    return target


def pixels(target):
    return np.frombuffer(target.read(), np.uint8).reshape(80, 80, 3)[::-1].astype(int)


def spot(target):
    """The middle of all that is red, and its area, in pixels."""
    red = (pixels(target)[..., 0] - 51) / 204
    rows, columns = np.indices(red.shape) + 0.5
    return (columns * red).sum() / red.sum(), (rows * red).sum() / red.sum(), red.sum()


@pytest.mark.parametrize("draw", [DISC, {"type": "sphere"}])
@pytest.mark.parametrize(
    ("camera", "expected"),
    [
        (PERSPECTIVE, (50, 35, 5)),
        (np.array(PERSPECTIVE) * 7, (50, 35, 5)),
        (FLAT, (60, 30, 10)),
        (glm.ortho(-4, 4, 4, -4, -9, 9), (60, 50, 10)),
        (glm.frustum(0, 1, -0.5, 0.5, 0.5, 50) * LOOKING, (10, 35, 5)),
        (
            kinds.Camera(position=(0, 0, 4), target=(0, 0, 0), fov=90, projection="orthographic"),
            (60, 30, 10),
        ),
    ],
    ids=["perspective", "scaled", "orthographic", "y down", "off centre", "a Camera"],
)
def test_the_callers_camera_places_it(renderer, canvas, camera, expected, draw):
    renderer.draw(dot(position=[2, 1, -4], color="red", intensity=99, draw=draw), camera)
    x, y, area = spot(canvas)
    assert (x, y, (area / np.pi) ** 0.5) == pytest.approx(expected, abs=0.6)
    assert pixels(canvas)[0, 0].tolist() == [51, 102, 153]


def test_it_covers_or_lights_the_callers_picture(renderer, canvas):
    renderer.draw(dot(position=[-2, 0, 0], color="black", opacity=0.5), FLAT)
    renderer.draw(dot(position=[2, 0, 0], color="#400000", blend="add"), FLAT)
    assert pixels(canvas)[40, [20, 60]] == pytest.approx(
        np.array([[26, 51, 77], [115, 102, 153]]), abs=1
    )


def test_it_keeps_to_the_viewport(renderer, canvas):
    canvas.viewport = 40, 40, 40, 40
    renderer.draw(dot(color="red"), FLAT)
    assert spot(canvas)[:2] == pytest.approx((60, 20), abs=0.2)


@pytest.mark.parametrize("camera", [PERSPECTIVE, FLAT])
@pytest.mark.parametrize(("z", "is_seen"), [(-1.5, False), (1.5, True)])
def test_the_callers_depth_hides_what_is_behind(renderer, canvas, camera, z, is_seen):
    wall = camera * glm.vec4(0, 0, 0, 1)
    canvas.clear(0.2, 0.4, 0.6, 1, depth=0.5 + 0.5 * wall.z / wall.w)
    renderer.draw(dot(position=[0, 0, z], color="red"), camera, depth=canvas.depth_attachment)
    assert pixels(canvas)[40, 40].tolist() == ([255, 0, 0] if is_seen else [51, 102, 153])


def gl_state(context):
    """Every state that OpenGL will name, rather than a list like the product's own."""

    def function(name, *types):
        return ctypes.CFUNCTYPE(None, *types)(function_address(context, name))

    get = function("glGetDoublev", ctypes.c_uint, ctypes.c_void_p)
    activate, found = function("glActiveTexture", ctypes.c_uint), {}

    def read(name):
        get(name, values := (ctypes.c_double * 1024)())
        return values[:4]

    timestamp = 0x8E28
    found = {hex(n): read(n) for n in {*range(0xB00, 0xE00), *range(0x8000, 0x9200)} - {timestamp}}
    for unit in range(32):
        activate(0x84C0 + unit)
        found[unit] = [read(name) for name in (0x8069, 0x8C1D, 0x806A, 0x8919)]
    activate(int(found["0x84e0"][0]))
    if context.version_code >= 430:
        get_at = function("glGetIntegeri_v", ctypes.c_uint, ctypes.c_uint, ctypes.c_void_p)
        for name, index in product(range(0x8A00, 0x9200), range(8)):
            get_at(name, index, values := (ctypes.c_int * 16)())
            found[name, index] = values[0]
    _ = context.error
    return found


def test_a_callers_odd_state_neither_spoils_the_picture_nor_is_changed(context, canvas):
    world, renderer = sandbox.World(sandbox.load("campfire")), sandbox.Renderer(context)
    world.add("bodies.flag", {"type": "cloth", "resolution": [3, 3], "position": [0, 1, 0]})
    world.add("gases.air", {"resolution": [8, 8, 8], "sources": [FIRE]})
    run(world, 0.3)
    (clean := sandbox.Renderer(context)).draw(world)
    expected, other = pixels(canvas), context.simple_framebuffer((8, 8))
    canvas.clear(0.2, 0.4, 0.6, 1)
    texture, sampler = context.texture((2, 2), 4), context.sampler(compare_func="<")
    block = context.buffer(reserve=1024)
    other.use()
    context.enable_only(moderngl.CULL_FACE | moderngl.DEPTH_TEST | moderngl.RASTERIZER_DISCARD)
    context.blend_func, context.blend_equation = (moderngl.DST_COLOR, moderngl.ZERO), moderngl.MAX
    context.depth_func, context.front_face, context.cull_face = ">", "cw", "front"
    context.wireframe, context.provoking_vertex = True, moderngl.FIRST_VERTEX_CONVENTION
    block.bind_to_uniform_block(0, 256, 256)
    for unit in range(10):
        texture.use(unit), sampler.use(unit)
    before = gl_state(context)
    try:
        renderer.draw(world, target=canvas)
        assert context.error == "GL_NO_ERROR"
        assert gl_state(context) == before
        assert (context.fbo, context.front_face) == (other, "cw")
    finally:
        context.enable_only(moderngl.NOTHING)
        context.blend_equation, context.wireframe = moderngl.FUNC_ADD, False
        context.depth_func, context.front_face, context.cull_face = "<", "ccw", "back"
        context.provoking_vertex = moderngl.LAST_VERTEX_CONVENTION
        sampler.release(), renderer.release(), clean.release()
    assert expected.std() > 20
    assert (pixels(canvas) == expected).all()


def test_a_mirroring_backdrop_leaves_the_callers_clipping_as_it_was(context, renderer, canvas):
    lake, ball = {"height": -1, "reflection": 0.5}, {"a": {"type": "sphere"}}
    world = world_of(ground=lake, colliders=ball, sky={}, render={"occlusion": 1})
    context.enable_direct(CLIP_DISTANCE)
    try:
        before = gl_state(context)
        renderer.draw(world, PERSPECTIVE, backdrop=True)
        assert gl_state(context) == before
    finally:
        context.disable_direct(CLIP_DISTANCE)


def spray_on(device):
    spray = {"rate": 300, "spread": 180, "speed": 4, "size": 0.5, "draw": DISC, "color": "red"}
    return world_of(30, device=device, emitters={"a": spray})


@pytest.mark.gpu
def test_a_world_on_the_callers_gpu_is_drawn_with_no_copy_and_no_trace(context, renderer, canvas):
    run(reference := spray_on("cpu"), 0.5)
    renderer.draw(reference, FLAT)
    expected = pixels(canvas)
    canvas.clear(0.2, 0.4, 0.6, 1)
    own, commands = context.buffer(reserve=1024), context.buffer(np.ones(4, np.int32))
    idle = context.compute_shader("#version 430\nlayout(local_size_x = 1) in; void main() {}")
    for index in range(8):
        own.bind_to_storage_buffer(index, 256, 256 + 16 * index)
        own.bind_to_uniform_block(index)
        context.texture((2, 2), 4).bind_to_image(index, write=False)
    context.copy_buffer(own, commands)
    idle.run_indirect(commands)
    before = gl_state(context)

    run(world := spray_on(context), 0.5)
    assert gl_state(context) == before
    traffic = device_of(context).traffic
    waits = traffic.waits
    renderer.draw(world, FLAT)
    assert (context.error, traffic.waits) == ("GL_NO_ERROR", waits)
    assert gl_state(context) == before
    assert (abs(pixels(canvas) - expected) > 2).mean() < 0.002 < expected[..., 0].std()


@pytest.mark.gpu
def test_a_world_whose_context_is_not_current_says_so(context):
    world = spray_on(context)
    world.step(9)
    other = headless_context()
    with pytest.raises(MachineError, match="must be current"):
        world.step()
    other.release()
    context.__enter__()
    assert (world.steps, len(next(iter(world.emitters.values()))) > 0) == (9, True)


@pytest.mark.gpu
def test_a_world_in_another_context_is_read_back(context, renderer, canvas):
    theirs, ours = spray_on(context), spray_on("gpu")
    run(theirs, 0.5), run(ours, 0.5)
    image = sandbox.render_image(theirs, (80, 80), camera=FLAT)[..., :3]
    renderer.draw(ours, FLAT, backdrop=True)
    assert (abs(pixels(canvas) - image) > 2).mean() < 0.002 < image.std()


@pytest.mark.parametrize(
    ("camera", "cause"),
    [(np.array(PERSPECTIVE).T, "transpose"), (np.zeros((4, 4)), "inverse"), ("front", "4×4")],
)
def test_a_bad_camera_is_named(renderer, canvas, camera, cause):
    with pytest.raises(sandbox.SandboxError, match=cause):
        renderer.draw(dot(), camera)


def test_it_leaves_nothing_for_a_callers_collector(context, canvas):
    context.gc(), setattr(context, "gc_mode", "context_gc")
    try:
        (renderer := sandbox.Renderer(context)).draw(dot())
        renderer.release()
        assert not [each for each in context.objects if not hasattr(each, "release")]
    finally:
        context.gc_mode = None


def test_an_image_does_not_disturb_the_callers_context(canvas):
    image = sandbox.render_image(dot(position=[0, 2, 0]), (80, 40), camera=FLAT, transparent=True)
    assert (image.shape, image.dtype, image.flags.c_contiguous) == ((40, 80, 4), np.uint8, True)
    assert image[[10, 30], 40].tolist() == [[255] * 4, [0] * 4]
    assert pixels(canvas)[0, 0].tolist() == [51, 102, 153]


@pytest.mark.usefixtures("shared_context")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_a_fork_it_says_what_to_do_rather_than_hang():
    sandbox.render_image(dot(), (8, 8))
    with (
        multiprocessing.get_context("fork").Pool(1) as pool,
        pytest.raises(Exception, match="spawn"),
    ):
        pool.apply_async(image_of_a_dot).get(60)


def image_of_a_dot():
    return sandbox.render_image(dot(), (8, 8))


@pytest.mark.parametrize("post", [{}, {"bloom": 0.6, "tone_map": "filmic"}])
def test_a_transparent_glow_over_black_is_the_opaque_picture(picture_of, post):
    glow = {"rate": 300, "spread": 180, "size": 1.5, "blend": "add", "color": "#ff6020"}
    world = world_of(emitters={"a": glow | {"opacity": 0.1, "position": [0, 2, 0]}}, render=post)
    run(world, 1)
    clear, opaque = picture_of(world, transparent=True), picture_of(world)
    assert ((clear[..., 3] > 20) & (clear[..., 3] < 230)).mean() > 0.01
    assert abs(clear[..., :3] * clear[..., 3:] / 255 - opaque[..., :3]).max() < 2
