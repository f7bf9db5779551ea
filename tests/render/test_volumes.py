"""Volumes against closed forms: Beer's law, Wien's law and the inverse square."""

from dataclasses import replace

import numpy as np
import pytest

from sandbox.appearance.drawing import Liquid, Sprite
from sandbox.appearance.items import Points, Surface
from sandbox.appearance.look import Look
from sandbox.appearance.materials import Matte
from sandbox.appearance.volumes import HostVoxels
from sandbox.export import blending, framing
from sandbox.export.frame_times import Moment
from sandbox.maths.colors import BYTE_TO_LINEAR
from sandbox.render import quality
from sandbox.render.offscreen import OffscreenRenderer, render_thread
from sandbox.scene.view import View
from sandbox.world import instant_of
from tests.render.gases import gas
from tests.worlds import world_of

SIDE, MIDDLE = 64, (32, 32)
# At z = 0 the picture is 8 m wide, and has 8 pixels to a metre.
FRONT = {"position": [0, 0, 4], "target": [0, 0, 0], "fov": 90}
ABOVE = {"position": [0, 3, 0.001], "target": [0, -1, 0], "fov": 90}
WHITE = {"background": "#ffffff"}
FLOOR = {"height": -1, "color": "#ffffff", "grid": 0, "mottle": 0}
NIGHT = {"zenith": "#000000", "horizon": "#000000"}
SQUARE = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
FACES = np.array([[0, 1, 2], [0, 2, 3]])


def showing(*items, camera=FRONT, time=0.0, lag=0.0, **tables):
    instant = instant_of(world_of(camera=camera, **tables))
    return instant._replace(items={"a": items}, when=instant.when._replace(time=time, lag=lag))


@pytest.fixture(scope="module")
def renderer(shared_context, offscreen):
    return OffscreenRenderer(shared_context, (SIDE, SIDE), offscreen._pipeline)


@pytest.fixture
def light_of(context, renderer):
    """(64, 64, 3), linear."""

    def render(*items, view=None, **options):
        return BYTE_TO_LINEAR[renderer.render(showing(*items, **options), view)[..., :3]]

    return render


def ball(x, y, z):
    return x * x + y * y + z * z < 0.25


@pytest.mark.parametrize(
    "level", [*quality.LEVELS, quality.HIGH._replace(ray_steps=1)], ids=lambda q: q.ray_steps
)
def test_even_smoke_obeys_beers_law_at_any_number_of_steps(light_of, monkeypatch, level):
    monkeypatch.setattr(quality, "fixed", lambda _: level)
    for extinction in (0.1, 0.5, 1.5):
        light = light_of(gas(extinction / 4, density=4, cells=(4, 4, 150)), render=WHITE)
        assert light[MIDDLE] == pytest.approx(np.exp(-2 * extinction), rel=0.02, abs=0.002)
        assert light[2, 2] == pytest.approx(1)


def test_a_slanting_ray_goes_through_more_smoke_unless_the_view_is_orthographic(light_of):
    slab = gas(0.5, bounds=[(-9, -9, -1), (9, 9, 1)], cells=(18, 18, 2))
    flat = replace(View.of(showing().scene.camera), is_orthographic=True)
    slant = np.hypot(1, 24.5 / 32)
    assert light_of(slab, render=WHITE)[32, 56] == pytest.approx(np.exp(-slant), rel=0.02)
    assert light_of(slab, render=WHITE, view=flat)[32, 56] == pytest.approx(np.exp(-1), rel=0.02)


def test_from_inside_only_the_smoke_ahead_counts(light_of):
    room = gas(0.2, bounds=[(-5, -5, -1), (5, 5, 9)])
    assert light_of(room, render=WHITE)[MIDDLE] == pytest.approx(np.exp(-1), rel=0.03)


def test_volumes_multiply_and_the_nearer_hides_the_further(light_of):
    near, far = gas(0.25), gas(0.5, bounds=[(-1, -1, -4), (1, 1, -2)])
    assert light_of(near, far, render=WHITE)[MIDDLE] == pytest.approx(np.exp(-1.5), rel=0.02)
    fire = gas(0, heat=700, bounds=far.bounds, flame_intensity=0.2)
    assert light_of(near, fire)[MIDDLE][0] == pytest.approx(
        np.exp(-0.5) * light_of(fire)[MIDDLE][0], rel=0.03
    )


@pytest.mark.parametrize("cells", [(16, 16, 1), (5000, 32, 1)], ids=["small", "past any texture"])
def test_a_flat_gas_is_a_slab_that_does_not_fade_across_its_thickness(light_of, cells):
    sheet = gas(10, bounds=[(-2, -2, -0.05), (2, 2, 0.05)], cells=cells, edge_fade=0.1)
    assert light_of(sheet, render=WHITE)[MIDDLE] == pytest.approx(np.exp(-1), rel=0.02)


def test_a_hidden_volume_is_not_drawn(light_of):
    assert light_of(gas(5, visible=False), render=WHITE).min() == 1


def test_smoke_fades_out_at_every_face_but_the_one_on_the_ground(light_of):
    box = gas(10, bounds=[(-2, -2, -0.05), (2, 2, 0.05)], cells=(32, 32, 1), edge_fade=0.25)
    floating = light_of(box, render=WHITE)[..., 0]
    assert floating[[16, 32, 32], [32, 16, 47]].min() > 0.98
    standing = light_of(box, render=WHITE, ground=FLOOR | {"height": -2})[..., 0]
    assert floating[47, 32] > 0.8
    assert standing[46, 32] == pytest.approx(np.exp(-np.hypot(1, 14.5 / 32)), rel=0.05)


@pytest.mark.parametrize("setting", ["high", "low"])
@pytest.mark.parametrize(("z", "depth"), [(2, 0), (0, 1), (-2, 2)])
def test_solids_and_particles_are_dimmed_by_the_smoke_in_front(light_of, setting, z, depth):
    look = Look(size=0.8, draw=Sprite(shape="disc"))
    place, render = np.array([[0.0, 0, z]]), {"quality": setting}
    for item in (
        Surface(SQUARE, FACES, Matte((1, 1, 1)), offset=(0, 0, z)),
        Points.at(place, look),
        Points.at(place, replace(look, blend="add")),
    ):
        clear, dimmed = (light_of(item, *more, render=render)[MIDDLE] for more in ((), [gas(0.2)]))
        assert dimmed / clear == pytest.approx(np.exp(-0.2 * depth), rel=0.04)


def test_a_thin_solid_in_front_stays_sharp_at_a_coarse_quality(light_of, monkeypatch):
    monkeypatch.setattr(quality, "fixed", lambda _: quality.LEVELS[1])
    pole = Surface(SQUARE * (1 / 32, 2, 1), FACES, Matte((1, 1, 1)), offset=(1 / 32, 0, 2))
    row = light_of(pole, gas(20))[32, :, 0]
    assert row[32] == pytest.approx(light_of(pole)[32, 32, 0], rel=0.02)
    assert row[[31, 33]].max() < 0.01


def test_liquid_hides_the_flames_behind_it_and_not_those_in_front(light_of):
    fire, ink = gas(0, heat=700), Look(size=1.5, color="black", draw=Liquid(clarity=0.001))
    alone = light_of(fire)[MIDDLE][0]
    front, behind = (light_of(fire, Points.at(np.array([[0, 0, z]]), ink)) for z in (2.0, -3.0))
    assert front[MIDDLE][0] < 0.1 * alone
    assert behind[MIDDLE][0] == pytest.approx(alone, rel=0.05)


def test_fog_hides_smoke_by_its_distance(light_of):
    light = light_of(gas(200), fog={"distance": 3, "color": "#ffffff"})
    assert light[MIDDLE] == pytest.approx(1 - np.exp(-1), rel=0.06)


def test_smoke_shades_the_ground_by_beers_law_and_not_what_is_above_it(light_of):
    # The shadow falls 2 m to the left of the slab.
    slab = gas(1, bounds=[(1, 0.75, -1), (3, 1.25, 1)], cells=(8, 2, 8))
    scene = {"camera": ABOVE, "ground": FLOOR, "sky": NIGHT}
    scene["sun"] = {"direction": [1, 1, 0], "color": "#ffffff", "intensity": 1}
    ratio = light_of(slab, **scene)[MIDDLE] / light_of(**scene)[MIDDLE]
    assert ratio == pytest.approx(np.exp(-0.5 * np.sqrt(2)), rel=0.03)
    lid = Surface(SQUARE[:, [0, 2, 1]], FACES, offset=(1.5, 1.5, 0))
    assert light_of(slab, lid, **scene)[32, 60] == pytest.approx(
        light_of(lid, **scene)[32, 60], rel=0.02
    )


def test_smoke_is_shaded_by_itself_and_by_solids(light_of):
    cloud = gas(4, color=(1, 1, 1), cells=(16, 16, 16))
    scene = {"sun": {"direction": [1, 0, 0]}, "sky": NIGHT}
    row = light_of(cloud, **scene)[32, :, 0]
    assert row[40] > 2 * row[32] > 3 * row[24] > 0
    wall = Surface(2 * SQUARE[:, ::-1], FACES, offset=(3, 0, 0))
    assert light_of(cloud, wall, **scene)[32, 36, 0] < 0.1 * row[36]


def test_smoke_has_its_colour_and_is_brightest_against_the_sun(light_of):
    mist, sky = gas(0.1, color=(1, 0.5, 0)), NIGHT | {"stars": 1e-6}
    behind, against = (
        light_of(mist, sun={"direction": [0, 0.3, z], "color": "#ffffff"}, sky=sky)[MIDDLE]
        for z in (1, -1)
    )
    assert behind / behind[0] == pytest.approx((1, 0.5, 0), abs=0.03)
    assert against[0] > 2 * behind[0]


def test_warm_smoke_does_not_glow(light_of):
    assert not light_of(gas(3, heat=300), sky=NIGHT, ground=FLOOR).any()


# Green over red on the Planckian locus, in linear sRGB.
@pytest.mark.parametrize(("kelvins", "green"), [(1600, 0.17), (2000, 0.26), (2500, 0.37)])
def test_a_flame_has_the_colour_of_a_black_body(light_of, kelvins, green):
    fire = gas(0, heat=kelvins - 943, flame_density=100, flame_intensity=(1500 / kelvins) ** 7)
    red, found, blue = light_of(fire)[MIDDLE]
    assert found / red == pytest.approx(green, abs=0.03)
    assert blue < 0.2 * found


def test_flames_light_the_ground_as_a_lamp_does_and_light_their_smoke(light_of):
    fire = gas(0, heat=lambda *at: 900 * ball(*at), cells=(16, 16, 16), light=3)
    row = light_of(fire, camera=ABOVE, ground=FLOOR, sky=NIGHT)[32]
    near, far = (np.hypot(1, (column + 0.5 - 32) / 8) for column in (48, 60))
    assert row[48, 0] / row[60, 0] == pytest.approx((far / near) ** 3, rel=0.15)
    assert row[48, 0] > row[48, 1] > row[48, 2]
    smoke = gas(2, color=(1, 1, 1), bounds=[(1.5, -1, -1), (2.5, 1, 1)])
    assert light_of(smoke, fire, sky=NIGHT)[32, 50, 0] > 0.01
    assert not light_of(smoke, sky=NIGHT).any()


@pytest.mark.parametrize("setting", ["high", "low"])
def test_only_hot_air_bends_the_view(light_of, setting):
    def seen(heat):
        ground, render = FLOOR | {"grid": 2, "color": "#808080"}, {"quality": setting}
        return light_of(gas(0, heat=heat, haze=4), camera=ABOVE, ground=ground, render=render)

    still, bent = seen(0), seen(250)
    assert still.min() > 0.2
    assert abs(bent - still)[20:44, 20:44].max() > 0.01
    assert abs(bent - still)[:10].max() < 0.005
    assert bent.mean() == pytest.approx(still.mean(), rel=0.02)


def test_between_steps_smoke_is_where_its_velocity_puts_it(light_of):
    puff = gas(ball, velocity=(7.5, 0, 0), cells=(16, 16, 16))
    for lag in (0, 1 / 30):
        hidden = 1 - light_of(puff, lag=lag, render=WHITE)[..., 0]
        centre = hidden.sum(axis=0) @ (np.arange(SIDE) - 31.5) / hidden.sum() / 8
        assert centre == pytest.approx(-7.5 * lag, abs=0.02)


def test_detail_follows_from_the_time_and_leaves_calm_smoke_alone(light_of):
    calm = gas(ball, cells=(16, 16, 16), detail=1)
    smoke, flow = calm.voxels.layers
    sheared = flow.copy()
    sheared[..., 1] = np.linspace(-9, 9, 16)
    rough = replace(calm, voxels=HostVoxels((smoke, sheared)))
    first, soon, later, again = (light_of(rough, time=t, render=WHITE) for t in (1, 1.002, 1.1, 1))
    assert np.array_equal(first, again)
    assert abs(soon - first).max() < 0.2 * abs(later - first).max()
    assert np.array_equal(*(light_of(calm, time=t, render=WHITE) for t in (1, 1.1)))


def test_a_transparent_picture_has_the_smokes_alpha_and_the_flames_light(context, renderer):
    assert renderer.render(showing(gas(0.5)), transparent=True)[MIDDLE][3] == pytest.approx(
        255 * (1 - np.exp(-1)), abs=2
    )
    instant = showing(gas(0, heat=lambda *at: 1500 * ball(*at), flame_density=1))
    clear = renderer.render(instant, transparent=True).astype(float)
    over_black = clear[..., :3] * clear[..., 3:] / 255
    assert abs(over_black - renderer.render(instant)[..., :3]).max() < 3
    assert clear[MIDDLE][3] > 100
    assert not clear[:16].any()


def test_the_same_voxels_are_uploaded_once(light_of, monkeypatch):
    reads, layer = [], HostVoxels.layer
    monkeypatch.setattr(HostVoxels, "layer", lambda *given: reads.append(1) or layer(*given))
    thin = gas(0.5)
    thick = replace(thin, look=replace(thin.look, density=2))
    seen = [light_of(each, render=WHITE)[MIDDLE][0] for each in (thin, thick)]
    assert seen == pytest.approx(np.exp([-1, -2]), rel=0.02)
    assert len(reads) == 2


@pytest.mark.gpu
def test_voxels_on_the_gpu_are_not_read_back(gpu):
    fire = gas(ball, heat=lambda *at: 900 * ball(*at))

    class Resident:
        resolution, layers = fire.voxels.resolution, gpu.upload(np.array(fire.voxels.layers))

        def layer_on_gpu(self, number):
            return self.layers[number]

    Resident.gpu, waits = gpu, gpu.traffic.waits
    pictures = [
        render_thread().render(showing(each, sun={}, ground=FLOOR), (SIDE, SIDE), None, False)
        for each in (fire, replace(fire, voxels=Resident()))
    ]
    assert np.array_equal(*pictures)
    assert gpu.traffic.waits == waits


@pytest.mark.parametrize("amounts", [(1, 0), (0, 900)], ids=["smoke", "flame"])
def test_framing_finds_what_is_seen_and_not_the_box(amounts):
    smoke, heat = (lambda x, y, z, a=a: a * ball(x - 3, y + 2, z) for a in amounts)
    instant = showing(gas(smoke, heat, bounds=[(-4, -4, -1), (4, 4, 1)], cells=(32, 32, 8)))
    view = View.of(instant.scene.camera)
    fitted = framing.bounding_view(view, 1.0, [Moment(instant, view)])
    assert fitted.target == pytest.approx((3, -2, 0), abs=1e-6)
    assert fitted.distance < 1.5


def test_a_loop_turns_one_gas_into_the_other():
    own, other = [gas(1, heat=600)], [gas(3, heat=800)]
    for share, expected in ((0, (1, 600)), (0.5, (2, 1000 / np.sqrt(2))), (1, (3, 800))):
        (first,), (second,) = blending.morph(own, other, share)
        assert first is second
        assert [each[0, 0, 0, 3] for each in first.voxels.layers] == pytest.approx(expected)
