"""What OpenGL 3.3 forbids or leaves undefined, though llvmpipe forgives it."""

import ctypes
from pathlib import Path

import moderngl
import pytest

import sandbox
from sandbox.compute.buffers import Buffer
from sandbox.compute.gpu.context import is_software
from sandbox.files.access import bundled_folder
from sandbox.render.camera import matrices_of
from sandbox.render.frame import RenderRequest
from sandbox.render.gl_state import GlState
from sandbox.render.gpu import UNITS, ResourceOwner
from sandbox.render.pipeline import Pipeline, ViewportOptions
from sandbox.render.quality import LEVELS
from sandbox.world import instant_of
from tests.render.gases import gas
from tests.worlds import world_of

SIZE = 64, 36
TEXTURE, TEXTURE0, ACTIVE_TEXTURE, DRAW_FRAMEBUFFER = 0x1702, 0x84C0, 0x84E0, 0x8CA9
ATTACHMENTS = 0x8CE0, 0x8D00  # COLOR_ATTACHMENT0 and DEPTH_ATTACHMENT
OBJECT_TYPE, OBJECT_NAME = 0x8CD0, 0x8CD1
BINDING_2D, BINDINGS = 0x8069, {0x8DC1: 0x8C1D, 0x8B5F: 0x806A}  # For 2D arrays and for 3D.


class SamplerAudit:
    """Asks the driver, before each draw, what the program's samplers are bound to."""

    def __init__(self, context):
        self._gl, self.seen, self.problems = GlState(context), set(), set()

    def check(self, program):
        attached, active = self._attached_textures(), self._get("glGetIntegerv", ACTIVE_TEXTURE)
        names = UNITS.keys() & set(program)
        if len({UNITS[name] for name in names}) < len(names):
            self.problems.add(f"two of {sorted(names)} share a unit")
        for name in names:
            sampler = program[name]
            self._gl._call("glActiveTexture", ctypes.c_int(TEXTURE0 + sampler.value))
            texture = self._get("glGetIntegerv", BINDINGS.get(sampler.gl_type, BINDING_2D))
            self.seen.add(name)
            if not texture or texture in attached:
                problem = "is bound to the target" if texture else "has no texture"
                self.problems.add(f"{name} {problem}, in the program with {sorted(program)}")
        self._gl._call("glActiveTexture", ctypes.c_int(active))

    def _attached_textures(self):
        def ask(*names):
            return self._get("glGetFramebufferAttachmentParameteriv", DRAW_FRAMEBUFFER, *names)

        return {ask(each, OBJECT_NAME) for each in ATTACHMENTS if ask(each, OBJECT_TYPE) == TEXTURE}

    def _get(self, function, *names):
        value = ctypes.c_int()
        self._gl._call(function, *map(ctypes.c_int, names), ctypes.pointer(value))
        return value.value


@pytest.fixture
def audit(context, monkeypatch):
    audit, render = SamplerAudit(context), moderngl.VertexArray.render

    def checked(array, *arguments, **options):
        audit.check(array.program)
        render(array, *arguments, **options)

    monkeypatch.setattr(moderngl.VertexArray, "render", checked)
    return audit


@pytest.fixture(scope="module")
def owner(shared_context):
    owner = ResourceOwner(shared_context)
    yield owner
    shared_context.simple_framebuffer((1, 1)).use()  # ModernGL would bind a released one again.
    owner.release()


@pytest.fixture(scope="module")
def pipeline(owner):
    return owner.own(Pipeline(owner.context))


@pytest.fixture(scope="module")
def worlds():
    """Every way to draw, and a cloth with no image, with and without bloom and shadows."""
    everything = sandbox.World(sandbox.load(Path(__file__).parents[1] / "scene/format-1.toml"))
    for name in everything.emitters:
        everything.burst(name, 3)
    burst = {"bursts": [{"count": 3}]}
    wet = {name: burst | {"draw": name} for name in ("sand", "liquid", "sprite")}
    wet["sprite"] = wet["sprite"] | {"shadows": True}
    wet["chip"] = burst | {"draw": "mesh"}
    wet["stain"] = burst | {"draw": {"type": "sprite", "align": "decal"}}
    lake, dim = {"reflection": 0.1, "ripples": 0.5}, {"occlusion": 1}
    beach = world_of(emitters=wet, sun={}, sky={"clouds": 0.5}, ground=lake, render=dim)
    beach.step()
    (drops,) = instant_of(beach).items["liquid"]
    drops.buffers.declare([*drops.buffers.declared.values(), Buffer("foam")])
    cloth = {"a": {"type": "cloth", "resolution": [3, 3]}}
    return [
        everything,
        beach,
        world_of(bodies=cloth, render={"bloom": 0}),
        world_of(bodies=cloth, render={"bloom": 0.5}, sun={}, sky={}, ground={}),
    ]


def test_the_tests_draw_with_plain_3_3(context):
    if not is_software(context):
        pytest.skip("only llvmpipe is sure to be held to a version")
    assert context.version_code == 330
    assert "GL_ARB_ES2_compatibility" not in context.extensions


def test_shaders_are_ascii():
    shaders = list(bundled_folder("shaders").iterdir())
    assert shaders
    assert [file.name for file in shaders if not file.read_bytes().isascii()] == []


@pytest.mark.parametrize("level", range(len(LEVELS)))
def test_every_sampler_has_a_texture_that_is_not_being_drawn_to(
    level, audit, owner, pipeline, worlds
):
    color, depth = owner.context.texture(SIZE, 4), owner.context.depth_texture(SIZE)
    output = owner.own(owner.context.framebuffer([owner.own(color)], owner.own(depth)))
    instants = [instant_of(world) for world in worlds]
    instants.append(instants[1]._replace(items={**instants[1].items, "gas": [gas(1, heat=900)]}))
    for instant in instants:
        camera = matrices_of(instant.scene.camera, SIZE)
        request = RenderRequest(instant, camera, SIZE, LEVELS[level])
        clear = request._replace(transparent=True)
        for _ in range(2):  # A picture finds the textures bound as the last one left them.
            pipeline.draw(request, output)
        pipeline.draw(clear, output, ViewportOptions(checkerboard=True))
        pipeline.draw_over(clear, output, depth)
    assert audit.problems == set()
    # Only compute shaders fill the order, and a coarse reflection is blurred evenly.
    unused = {"order", "leverage_map"} if LEVELS[level].reflection_taps == 1 else {"order"}
    assert audit.seen == UNITS.keys() - unused
