"""Drawing from the GPU's own buffers. The reference is the same state, drawn by the CPU."""

from dataclasses import replace

import moderngl
import numpy as np
import pytest
from PIL import Image

from sandbox.compute.buffers import Buffer
from sandbox.compute.gpu import buffers
from sandbox.compute.gpu.buffers import GpuBuffers
from sandbox.compute.gpu.device import device_of
from sandbox.render import quality
from sandbox.render.offscreen import render_thread
from sandbox.render.resident import drawer, splats
from sandbox.world import instant_of
from tests.worlds import GRAVITY, run, thorough, world_of

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("gpu")]

SIZE = 160, 90
CAMERA = {"position": [1, 2, 9], "target": [0, 0, 0], "fov": 50}
DISC, PUFF = ({"type": "sprite", "shape": shape} for shape in ("disc", "puff"))
BALL, RIBBON = {"type": "sphere"}, {"type": "ribbon", "points": 5, "seconds": 0.3}
SPRAY = {
    "rate": 600,
    "shape": {"type": "box", "size": [8, 4, 4]},
    "spread": 180,
    "speed": [1, 4],
    "lifetime": [0.2, 1],
    "size": [0.2, 0.8],
    "palette": ["red", "lime", "blue", "white"],
    "size_over_life": [[0, 0.5], [1, 1]],
}
DUST = SPRAY | {"rate": 8000, "size": [0.02, 0.3], "blend": "add", "opacity": 0.5}
WALL = {"wall": {"type": "sphere", "radius": 2}}


def played(tables=(), device="cpu", **emitters):
    """At a moment between two steps."""
    tables = {"camera": CAMERA, "forces": GRAVITY} | dict(tables)
    world = world_of(30, device=device, emitters=emitters, **tables)
    run(world, 0.4)
    world.advance(1.4 / 30)
    return world


def uploaded(points):
    """With a bound that is well over the count, as it may be."""
    if isinstance(points.storage, GpuBuffers):
        return points
    pool = GpuBuffers(device_of(None), points.storage)
    pool.make_room(700, most=10**6)
    return replace(points, storage=pool)


def picture(world, on_host=(), transparent=False):
    """With all emitters on the GPU, but for those named."""
    instant, traffic = instant_of(world), device_of(None).traffic
    items = {
        name: [item.on_host() if name in on_host else uploaded(item) for item in each]
        for name, each in instant.items.items()
    }
    waits = traffic.waits
    pixels = render_thread().render(instant._replace(items=items), SIZE, None, transparent)
    assert (render_thread()._pipeline.message, traffic.waits) == ("", waits)
    return pixels.astype(int)


def assert_alike(world, on_host=(), levels=2, outliers=0.002, **options):
    """A pixel on an edge may fall either way."""
    found, expected = picture(world, on_host, **options), picture(world, world.emitters, **options)
    assert expected[..., :3].std() > 8
    assert (abs(found - expected).max(axis=2) > levels).mean() <= outliers


@pytest.mark.parametrize(
    "look",
    [
        {},
        {"blend": "add", "opacity": 0.4, "twinkle": 0.8},
        {"draw": {"type": "streak", "exposure": 0.2}},
        {"draw": {"type": "sprite", "shape": "flame"}, "spin": [-90, 90], "blend": "add"},
        {"draw": BALL},
        {"draw": BALL, "opacity": 0.5},
        {"draw": {"type": "bird"}},
        {"draw": {"type": "liquid"}, "size": 0.7},
        {"draw": {"type": "sand"}},
        {"draw": RIBBON},
        {"draw": "mesh", "spin": [90, 400], "also_draw": [{"draw": RIBBON | {"head": 1}}]},
        {"draw": PUFF | {"align": "velocity", "erode": 1}, "opacity_over_life": [[0, 1], [1, 0]]},
        {"draw": RIBBON, "blend": "add", "min_opacity": 0.1},
    ],
    ids=str,
)
def test_each_way_to_draw_looks_as_it_does_from_the_cpu(look):
    assert_alike(played(a=SPRAY | look))


@pytest.mark.parametrize("on_host", ["", "sand"])
def test_liquid_and_sand_have_the_same_shadows_and_foam(on_host):
    water, sand = {"draw": {"type": "liquid"}, "size": 0.9}, {"draw": {"type": "sand"}}
    tables = {"sun": {}, "sky": {}, "ground": {"height": -4}, "colliders": WALL}
    world = played(tables, water=SPRAY | water, sand=SPRAY | sand, sparks=DUST | {"rate": 500})
    (drops,) = instant_of(world).items["water"]
    drops.buffers.declare([*drops.buffers.declared.values(), Buffer("foam")])
    drops.buffers["foam"][:] = np.linspace(0, 1, drops.count)
    assert_alike(world, on_host, outliers=0.01)


@pytest.mark.long_on_gpu
def test_meshes_and_decals_lie_and_cast_shadows_alike():
    floor = {"floor": {"type": "plane", "position": [0, -2, 0], "visible": False}}
    tables = {"sun": {}, "ground": {"height": -2}, "colliders": floor}
    stuck = SPRAY | {"on_hit": "stick", "rate": 3000}
    leaf, decal = {"type": "mesh", "shape": "leaf"}, DISC | {"align": "decal"}
    assert_alike(played(tables, a=stuck | {"draw": leaf}, b=stuck | {"draw": decal}), outliers=0.01)


@pytest.mark.parametrize("on_host", ["", thorough("balls")])
def test_shadows_reflections_and_occlusion_are_alike(on_host):
    lake = {"height": -3, "reflection": 0.4, "ripples": 0.2, "color": "grey"}
    tables = {"sun": {}, "sky": {}, "ground": lake, "render": {"occlusion": 1}}
    drawings = {"smoke": PUFF, "balls": BALL | {"metal": 1}, "trails": RIBBON, "blades": "strand"}
    shadowed = SPRAY | {"rate": 150, "shadows": True}
    # Sorted among slices of depth, ribbons and sprites may swap, so one of them is out of sight.
    emitters = {name: shadowed | {"draw": draw} for name, draw in drawings.items()}
    emitters["trails"] |= {"position": [4, 14, 0]}
    assert_alike(played(tables, "gpu", **emitters), on_host, outliers=0.02)


def test_liquid_dims_the_splats_that_are_behind_it(monkeypatch):
    water = {"draw": {"type": "liquid"}, "size": 3, "color": "blue", "palette": [], "rate": 100}
    world = played(water=SPRAY | water, dust=DUST | {"size": 0.1})
    expected = light(picture(world))
    monkeypatch.setattr(splats, "LEAST", 100)
    assert light(picture(world)) == pytest.approx(expected, abs=0.02)


def test_strands_are_bent_by_a_field_that_the_gpu_works_out(gpu, monkeypatch):
    monkeypatch.setattr(buffers, "SCRATCH_BYTES", gpu.allocator.block_size // 512)
    world = played(device="gpu", a=SPRAY | {"draw": {"type": "strand"}, "rate": 3000})
    assert_alike(world)


def test_a_flipbook_shows_the_same_frames(tmp_path):
    frames = np.random.default_rng(0).integers(256, size=(2, 4, 3), dtype=np.uint8)
    Image.fromarray(frames).save(file := tmp_path / "frames.png")
    draw = {"type": "image", "file": str(file), "frames": [4, 2], "fps": 20}
    assert_alike(played(a=SPRAY | {"draw": draw}), transparent=True)


@pytest.mark.parametrize("on_host", ["", "b"])
def test_smoke_shadows_itself_and_other_smoke(on_host):
    smoke = SPRAY | {"draw": PUFF, "lit": True, "size": 1.5, "position": [3000, 0, 0]}
    camera = {"position": [3001, 2, 9], "target": [3000, 0, 0]}
    assert_alike(played({"sun": {}, "camera": camera}, a=smoke, b=smoke), on_host, levels=3)


@pytest.mark.parametrize("on_host", ["", "a"])
def test_the_brightest_particles_light_the_ground(on_host):
    lamps = SPRAY | {"light": 3, "intensity": 4, "size": 0.05, "blend": "add"}
    fading = {"opacity": [0.5, 1], "rate": 6000, "opacity_over_life": [[0, 1], [1, 0]]}
    few = {"rate": 9, "lifetime": 5}
    assert_alike(played({"ground": {"height": -4}}, a=lamps | few, b=lamps | fading), on_host)


@pytest.mark.parametrize("on_host", ["", "a", "b", "ac"])
def test_a_few_balls_and_ribbons_are_exactly_in_order_among_sprites(on_host):
    few = SPRAY | {"rate": 12, "lifetime": 5, "size": 2, "opacity": 0.9}
    world = played(a=SPRAY | {"draw": DISC}, b=few | {"draw": BALL}, c=few | {"draw": RIBBON})
    assert_alike(world, on_host)


def test_many_balls_among_many_sprites_are_nearly_in_order():
    crowd = SPRAY | {"opacity": 0.9}
    assert_alike(played(a=crowd | {"draw": DISC}, b=crowd | {"draw": BALL}), outliers=0.03)


def test_in_a_flat_scene_the_newer_is_in_front():
    flat = SPRAY | {"shape": {"type": "box", "size": [8, 4, 0]}, "spread": 0, "draw": DISC}
    assert_alike(played({"camera": {"position": [0, 0, 9], "target": [0, 0, 0]}}, a=flat))


@pytest.mark.parametrize("look", [{"draw": DISC}, DUST], ids=["sorted", "splatted"])
def test_pages_and_parts_leave_no_trace(gpu, monkeypatch, look):
    monkeypatch.setattr(splats, "LEAST", 100)
    world = played(a=SPRAY | look | {"rate": 12_000})
    whole = picture(world)
    monkeypatch.setattr(buffers, "SCRATCH_BYTES", gpu.allocator.block_size // 1024)
    monkeypatch.setattr(drawer, "MOST_TEXELS", 1000)
    assert (picture(world) == whole).all()


def test_an_emitter_whose_particles_have_all_died_draws_nothing():
    brief = {"bursts": [{"count": 50}], "lifetime": 0.42, "size": 3, "light": 1}
    world = played({"sun": {}}, a=brief | {"lit": True}, b=brief | {"draw": RIBBON})
    assert (picture(world)[..., :3] == 0).all()


def light(pixels, block=10):
    """Linear, in blocks."""
    value = pixels[..., :3] / 255
    linear = np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
    return linear.reshape(SIZE[1] // block, block, -1, block, 3).mean(axis=(1, 3))


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize(
    "tables", [{}, {"colliders": WALL, "ground": {"height": -1}, "fog": {"distance": 9}}], ids=len
)
def test_splats_give_the_light_that_quads_do(monkeypatch, tables, level):
    monkeypatch.setattr(splats, "LEAST", 100)
    monkeypatch.setattr(quality, "HIGH", quality.LEVELS[level])
    world = played(tables, a=DUST)
    found, expected = picture(world), picture(world, "a")
    assert (found != expected).any()
    assert (picture(world) == found).all()
    assert light(found).sum() == pytest.approx(light(expected).sum(), rel=0.01)
    assert abs(light(found) - light(expected)).max() < 0.06 * light(expected).max()


def test_splats_neither_wrap_around_nor_lose_faint_light(monkeypatch):
    monkeypatch.setattr(splats, "LEAST", 100)
    # A pixel is 0.2 m. The light of a soft sprite is a third of its disc's.
    camera = {"position": [0, 0, 9], "target": [0, 0, 0], "fov": 90}
    dot = {"speed": 0, "blend": "add", "size": 0.4}
    faint = dot | {"position": [-5, 0, 0], "opacity": 1.25e-5}
    emitters = {"faint": faint, "blinding": dot | {"position": [5, 0, 0], "intensity": 1000}}
    world = world_of(camera=camera, emitters=emitters, render={"exposure": 4}, device="cpu")
    world.burst("faint", 20_000)
    world.burst("blinding", 20_000)
    pixels = picture(world)
    assert light(pixels, 1)[:, :80, 0].sum() == pytest.approx(np.pi / 3, rel=0.05)
    assert (pixels[43:47, 103:107] == 255).all()


@pytest.mark.parametrize("failing", ["memory", "compute shader", "program"])
def test_after_a_failure_it_reads_back(gpu, monkeypatch, failing):
    def refuse(*_, **__):
        raise moderngl.Error("0:1(1): error: no")

    world = played({"colliders": WALL}, a=SPRAY | {"draw": RIBBON})
    expected, pipeline, instant = picture(world, "a"), render_thread()._pipeline, instant_of(world)
    instant = instant._replace(items={"a": [uploaded(instant.items["a"][0])]})
    with monkeypatch.context() as broken:
        broken.setattr(pipeline._passes._particles, "_resident", None)
        if failing == "memory":
            broken.setattr(gpu.allocator, "budget", 0)
        elif failing == "compute shader":
            broken.setattr(gpu, "_programs", {})
            broken.setattr(gpu.context, "compute_shader", refuse)
        else:
            broken.setattr(gpu.context, "program", refuse)
        assert (render_thread().render(instant, SIZE, None, False) == expected).all()
    assert "read back" in pipeline.message
    assert_alike(played(a=SPRAY))
