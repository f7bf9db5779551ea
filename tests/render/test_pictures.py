import numpy as np
import pytest
from PIL import Image

import sandbox
from sandbox.render.offscreen import OffscreenRenderer
from sandbox.world import instant_of, runtime_of
from tests.worlds import run, world_of

# The picture is 180 pixels high and, at z = 0, 18 m: ten pixels a metre.
CAMERA = {"position": [0, 0, 9], "target": [0, 0, 0], "fov": 90}
DISC = {"type": "sprite", "shape": "disc"}


def still_particles(step_rate=60, tables=(), **emitters):
    """One still particle from each emitter, unless it says otherwise."""
    settings = {
        name: {"speed": 0, "lifetime": 1e6, "size": 4, **overrides}
        for name, overrides in emitters.items()
    }
    world = world_of(step_rate, emitters=settings, **({"camera": CAMERA} | dict(tables)))
    for name, overrides in emitters.items():
        world.burst(name, 0 if "rate" in overrides or "bursts" in overrides else 1)
    return world


def at(picture, x, y):
    return picture[int(90 - 10 * y), int(160 + 10 * x)]


def linear(picture):
    value = picture[..., :3] / 255
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def centroid(picture):
    light = linear(picture).sum(axis=2)
    rows, columns = np.indices(light.shape) + 0.5
    return (
        np.array(
            [(columns * light).sum() / light.sum() - 160, 90 - (rows * light).sum() / light.sum()]
        )
        / 10
    )


def test_an_empty_scene_is_its_background_exactly(picture_of):
    assert (picture_of(world_of(render={"background": "#123456"})) == [0x12, 0x34, 0x56, 255]).all()


def test_size_is_the_diameter_and_colour_is_as_written(picture_of):
    picture = picture_of(
        still_particles(a={"position": [5, 3, 0], "color": "#c86432", "draw": DISC})
    )
    assert at(picture, 5, 3).tolist() == [200, 100, 50, 255]
    assert linear(picture)[..., 0].sum() / linear(picture).max() == pytest.approx(
        np.pi * 20**2, rel=0.01
    )


@pytest.mark.parametrize("quality", ["high", "low"])
def test_half_transparent_white_has_no_dark_edge(picture_of, quality):
    world = still_particles(tables={"render": {"quality": quality}}, a={"opacity": 0.5, "size": 12})
    picture = picture_of(world, transparent=True)
    assert at(picture, 0, 0) == pytest.approx([255, 255, 255, 128], abs=1)
    assert picture[picture[..., 3] > 0, :3].min() >= 254
    assert picture[0, 0, 3] == 0


def test_blending_adds_light_or_covers_it(picture_of):
    back = {"color": "red", "draw": DISC, "position": [0, 0, -1]}
    front = {"color": "lime", "opacity": 0.25, "draw": DISC}
    covered, added = (
        picture_of(still_particles(back=back, front=front | {"blend": b})) for b in ("alpha", "add")
    )
    assert at(linear(covered), 0, 0) == pytest.approx([0.75, 0.25, 0], abs=0.01)
    assert at(linear(added), 0, 0) == pytest.approx([1, 0.25, 0], abs=0.01)


@pytest.mark.parametrize("depth", [0, 3], ids=["level", "deep"])
def test_the_order_of_storage_does_not_show(picture_of, depth):
    cloud = {
        "bursts": [{"count": 150}],
        "shape": {"type": "box", "size": [9, 6, depth]},
        "opacity": 0.6,
    }
    a, b = cloud | {"color": ["red", "blue"]}, cloud | {"color": ["lime", "white"], "draw": DISC}
    world, shuffled = still_particles(a=a, b=b), still_particles(b=b, a=a)
    world.step(), shuffled.step()
    for actor in runtime_of(shuffled).actors("emitters").values():
        table = actor.pool.table
        table[:, :150] = table[:, np.random.default_rng(0).permutation(150)]
    assert picture_of(world)[..., :3].mean() > 10
    np.testing.assert_array_equal(picture_of(world), picture_of(shuffled))


@pytest.mark.parametrize(("z", "winner"), [(1, [255, 0, 0]), (-1, [0, 0, 255])])
def test_the_nearer_wins_across_emitters(picture_of, z, winner):
    world = still_particles(
        a={"color": "red", "draw": DISC, "position": [0, 0, z]}, b={"color": "blue", "draw": DISC}
    )
    assert at(picture_of(world), 0, 0)[:3].tolist() == winner


@pytest.mark.parametrize("way", ["sphere", "ribbon"])
@pytest.mark.parametrize(("z", "red"), [(3, 0.5), (-3, 1)])
def test_other_ways_to_draw_are_sorted_among_sprites(picture_of, way, z, red):
    veil = {"position": [0, -0.9, z], "speed": 1, "color": "black", "opacity": 0.5}
    drawing = {"type": way, **({"seconds": 100, "points": 64} if way == "ribbon" else {})}
    world = still_particles(a={"color": "red", "draw": DISC}, veil=veil | {"draw": drawing})
    run(world, 1)
    assert at(linear(picture_of(world)), 0, 0)[0] == pytest.approx(red, abs=0.05)


def test_a_first_frame_has_its_curves_values(picture_of, step_rate):
    curves = {
        "opacity_over_life": [[0, 0], [1, 1]],
        "color_over_life": [[0, "red"], [0.5, "red"], [1, "blue"]],
    }
    world = still_particles(
        step_rate, a={"bursts": [{"count": 1}], "lifetime": 1, "draw": DISC, **curves}
    )
    world.step()
    assert at(linear(picture_of(world)), 0, 0) == pytest.approx([1 / step_rate, 0, 0], abs=1e-3)


def test_size_over_life_and_colour_by_speed(picture_of):
    overrides = {
        "size_over_life": [[0, 1], [1, 3]],
        "color_by_speed": [[0, "red"], [1, "lime"], [4, "blue"]],
    }
    world = still_particles(a={"lifetime": 2, "speed": 1, "draw": DISC, **overrides})
    run(world, 1)
    light = linear(picture_of(world))
    assert at(light, 0, 1) == pytest.approx([0, 1, 0], abs=0.02)
    assert (light[..., 1] > 0.5).sum() == pytest.approx(np.pi * 40**2, rel=0.01)


def test_slow_motion_is_smooth_between_steps_and_through_births(picture_of):
    world = still_particles(
        2, a={"bursts": [{"time": 0.2, "count": 1}], "speed": 4, "size": 1, "blend": "add"}
    )
    world.advance(0.5)
    world.advance(0.1)
    assert not picture_of(world)[..., :3].any()
    for shown in (0.25, 0.4, 0.55, 0.7):
        world.advance(0.15)
        assert centroid(picture_of(world)) == pytest.approx([0, 4 * (shown - 0.2)], abs=0.01)


def test_a_speck_keeps_its_light_as_it_crosses_pixels(picture_of):
    def total(size, x):
        world = still_particles(
            a={"size": size, "position": [x, 0.37 * x, 0], "blend": "add", "intensity": 20}
        )
        return linear(picture_of(world))[..., 0].sum()

    totals = [total(0.04, x) for x in np.linspace(0, 0.1, 7)]
    np.testing.assert_allclose(totals, 20 * np.pi * 0.2**2 / 3, rtol=0.08)
    assert total(0.02, 0) == pytest.approx(totals[0] / 4, rel=0.03)


def test_a_streak_reaches_back_by_its_exposure(picture_of):
    world = still_particles(
        a={
            "size": 0.4,
            "speed": 8,
            "direction": [1, 0, 0],
            "blend": "add",
            "draw": {"type": "streak", "exposure": 0.5},
        }
    )
    run(world, 1)
    lit = np.flatnonzero(picture_of(world)[90, :, 0])
    assert (lit[0], lit[-1]) == pytest.approx((200, 240), abs=3)


def test_a_ribbon_follows_the_path_and_never_joins_two_particles(picture_of, step_rate):
    settings = {
        "rate": 6,
        "lifetime": 0.5,
        "speed": 12,
        "size": 0.5,
        "blend": "add",
        "position": [-10, 0, 0],
    }
    motion = {"type": "linear", "velocity": [12, 0, 0]}
    world = still_particles(
        step_rate, a={**settings, "motion": motion, "draw": {"type": "ribbon", "seconds": 2}}
    )
    run(world, 1.6)
    picture = picture_of(world)
    assert at(picture, 4, 1)[0] > 100
    assert at(picture, 6, 1)[0] > 100
    assert all(not picture[:, 160 + 10 * x, :3].any() for x in range(-11, 13, 2))


def test_a_flipbook_plays_upright_over_life(picture_of, tmp_path):
    book = np.zeros((32, 64, 3), np.uint8)
    book[:16, :32, 0] = book[16:, :32, 2] = book[:, 32:, 1] = 255
    Image.fromarray(book).save(tmp_path / "book.png")
    world = still_particles(
        a={
            "lifetime": 1,
            "draw": {"type": "image", "file": str(tmp_path / "book.png"), "frames": [2, 1]},
        }
    )
    first = picture_of(world)
    run(world, 0.7)
    seen = [at(first, 0, 1), at(first, 0, -1), at(picture_of(world), 0, 1)]
    assert [pixel[:3].tolist() for pixel in seen] == [[255, 0, 0], [0, 0, 255], [0, 255, 0]]


def test_spin_turns_a_square(picture_of):
    world = still_particles(
        a={"size": 10, "spin": 45, "draw": {"type": "sprite", "shape": "square"}}
    )
    corners = [at(picture_of(world), 4.5, 4.5)[0], at(picture_of(world), 6.5, 0)[0]]
    run(world, 1)
    assert [*corners, at(picture_of(world), 4.5, 4.5)[0], at(picture_of(world), 6.5, 0)[0]] == [
        255,
        0,
        0,
        255,
    ]


def test_twinkling_goes_dark_and_bright(picture_of):
    world = still_particles(a={"twinkle": 1, "twinkle_rate": 3, "draw": DISC})
    seen = [(world.step(2), at(picture_of(world), 0, 0)[0])[1] for _ in range(20)]
    assert (min(seen), max(seen)) == (0, 255)


def test_a_strand_is_the_trajectory_and_the_wind_bends_it(picture_of):
    blade = {"size": 1, "speed": 6, "draw": {"type": "strand", "seconds": 1}}
    world = still_particles(
        a=blade, tables={"forces": {"wind": {"type": "gravity", "acceleration": [16, 0, 0]}}}
    )
    run(world, 3)
    assert at(picture_of(world), 2, 3)[0] > 50
    assert at(picture_of(world), 0, 3)[0] == 0
    world.set("forces.wind.enabled", False)
    assert at(picture_of(world), 0, 3)[0] > 50


def test_dense_red_goes_through_yellow_to_white(picture_of):
    def seen(intensity):
        spark = {"color": "#ff3010", "blend": "add", "intensity": intensity, "draw": DISC}
        return at(
            picture_of(still_particles(a=spark, tables={"render": {"tone_map": "filmic"}})), 0, 0
        )[:3]

    red, yellow, white = seen(0.7), seen(25), seen(1000)
    assert red[0] > 2.5 * red[1]
    assert yellow[1] > 220 > yellow[2]
    assert white.min() > 250


def test_bloom_spreads_light_only_when_asked(picture_of):
    spark = {"size": 1, "blend": "add", "intensity": 50}
    plain, glowing = (
        picture_of(still_particles(a=spark, tables={"render": {"bloom": b}})) for b in (0, 1)
    )
    assert at(plain, 2, 0)[0] == 0
    assert at(glowing, 2, 0)[0] > at(glowing, 4, 0)[0] > 0


@pytest.mark.parametrize("look", [{"draw": {"type": "sphere"}}, {"lit": True, "draw": DISC}])
def test_the_sun_lights_one_side(picture_of, look):
    picture = linear(
        picture_of(
            still_particles(a=look, tables={"sun": {"direction": [1, 0, 0], "intensity": 0.7}})
        )
    )
    assert at(picture, 1.6, 0)[0] > 2 * at(picture, -1.6, 0)[0]


@pytest.mark.parametrize("look", [{"blend": "add"}, {"draw": DISC}, {"draw": {"type": "sphere"}}])
@pytest.mark.parametrize("quality", ["low", "high"])
def test_solids_hide_what_is_behind_them(picture_of, look, quality):
    tables = {
        "colliders": {"wall": {"type": "box", "size": [9, 9, 1], "color": "blue"}},
        "render": {"quality": quality},
    }
    behind, before = (
        picture_of(still_particles(a={"position": [0, 0, z], **look}, tables=tables))
        for z in (-4, 4)
    )
    assert at(behind, 0, 0)[0] == 0
    assert at(before, 0, 0)[0] > 240


def test_smoke_fades_where_it_meets_the_ground(picture_of):
    tables = {"ground": {"color": "black", "grid": 0, "height": -0.3}}
    column = linear(picture_of(still_particles(a={"size": 8}, tables=tables)))[:, 160, 0]
    assert column.max() > 0.5
    assert abs(np.diff(column)).max() < 0.1


ABOVE = {"position": [0, 9, 0], "target": [0, 0, 0], "fov": 90}


def test_a_particle_lights_the_ground_by_the_inverse_square(picture_of):
    lamp = {"position": [0, 2, 0], "size": 0, "light": 2}
    picture = linear(
        picture_of(
            still_particles(
                a=lamp, tables={"camera": ABOVE, "ground": {"color": "white", "grid": 0}}
            )
        )
    )
    assert [at(picture, 0, 0)[0], at(picture, 2, 0)[0]] == pytest.approx(
        [0.5, 2 / 8 / 2**0.5], rel=0.05
    )


def test_cloth_is_two_sided_and_casts_a_shadow(picture_of):
    sheet = {"type": "cloth", "position": [0, 3, 0], "color": "red"}
    sun = {"direction": [-2, 1, 0], "intensity": 1}
    world = world_of(
        camera=ABOVE, bodies={"a": sheet}, sun=sun, ground={"color": "white", "grid": 0}
    )
    picture = linear(picture_of(world))
    assert at(picture, 6, 0)[0] < 0.3 * at(picture, -6, 0)[0]
    world.set("camera.position", [0, -1, 0])
    below = at(picture_of(world), 0, 0)
    assert below[0] > below[1] + 20


def test_fog_thins_by_distance(picture_of):
    world = still_particles(a={"draw": DISC}, tables={"fog": {"distance": 9, "color": "black"}})
    assert at(linear(picture_of(world)), 0, 0)[0] == pytest.approx(np.exp(-1), abs=0.01)


def test_more_particles_than_one_upload_holds(picture_of):
    world = still_particles(
        a={"bursts": [{"count": 1_100_000}], "position": [0, 0, 50], "blend": "add"},
        b={"blend": "add"},
    )
    world.step()
    assert at(picture_of(world), 0, 0)[0] == 255


def test_switching_scenes_leaks_no_objects(context, monkeypatch):
    made = []

    def recording(make):
        return lambda *args, **kwargs: (made.append(make(*args, **kwargs)), made[-1])[1]

    for kind in (
        "buffer",
        "texture",
        "texture_array",
        "depth_texture",
        "framebuffer",
        "vertex_array",
    ):
        monkeypatch.setattr(context, kind, recording(getattr(context, kind)))

    def alive():
        return sum(type(thing.mglo).__name__ != "InvalidObject" for thing in made)

    offscreen, counts = OffscreenRenderer(context, (64, 64)), []
    for _ in range(3):
        for name, quality in (("cloth", "low"), ("fountain", "high")):
            world = sandbox.World(sandbox.load(name))
            world.set("render.quality", quality)
            offscreen.render(instant_of(world))
        counts.append(alive())
    offscreen.release()
    assert counts[0] == counts[2] > alive() == 0


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_drops_merge_into_a_smooth_surface_that_solids_hide(picture_of, projection):
    def picture(style, **tables):
        shape = {"type": "box", "size": [10, 10, 0.5], "lattice": True}
        look = {"type": "dots", "style": style, "size": 1}
        cloud = {"type": "cloud", "count": 400, "shape": shape, "draw": look, "color": "blue"}
        camera = CAMERA | {"projection": projection}
        return picture_of(world_of(camera=camera, bodies={"a": cloud}, sun={}, **tables))

    beads, liquid = (picture(style)[60:120, 130:190, 2] for style in ("sphere", "liquid"))
    assert liquid.min() > 100
    assert liquid.std() < beads.std() / 4
    wall = {"type": "box", "position": [0, 0, 2], "size": [2, 2, 1], "color": "red"}
    assert at(picture("liquid", colliders={"wall": wall}), 0, 0)[:3].argmax() == 0
