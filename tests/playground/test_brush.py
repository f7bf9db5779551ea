"""Pouring, building and erasing, in the playground and in other scenes."""

import math

import numpy as np
import pytest
from scipy.spatial import KDTree

import sandbox
from sandbox.errors import SandboxError
from sandbox.maths.vec import Vec
from sandbox.playground.copies import copies_in
from sandbox.playground.erasing import cleared
from sandbox.playground.ghosts import ghost_of
from sandbox.playground.library import bundled_materials
from sandbox.playground.strokes import Stroke
from sandbox.scene.edits import Set
from sandbox.scene.view import View
from sandbox.systems.emitters.pouring import Pour
from tests.playground.playing import apply, brush_of, build, erase, pour
from tests.worlds import GRAVITY, run, thorough, world_of

CAMERA = {"position": [0, 4, 8], "target": [0, 0.8, 0]}
FLOOR = {"floor": {"type": "plane", "friction": 0.7}}
MATERIALS = bundled_materials()
BUILT = [n for n, each in MATERIALS.items() if each.material.use not in ("pour", "erase")]


def yard(**tables):
    return world_of(60, camera=CAMERA, forces=GRAVITY, colliders=FLOOR, ground={}, **tables)


def use(world, name, point, seconds=0.0):
    how = MATERIALS[name].material.use
    if how == "pour":
        pour(world, name, point, seconds)
    elif how == "erase":
        erase(world, point)
    else:
        build(world, name, point)


@pytest.mark.both_devices
@pytest.mark.long_on_gpu
@pytest.mark.parametrize("size", [1, 2])
def test_a_stream_flows_at_its_rate_times_the_nozzles_area(size):
    world = yard()
    pour(world, "snow", (0, 0, 0), 0.25, size)
    rate = MATERIALS["snow"].emitters["snow"].rate
    assert len(world.emitters["snow#0"]) == pytest.approx(rate * size**2 * 14 / 60 + 1, abs=1)


def test_poured_drops_fill_their_nozzle_and_keep_apart():
    world = world_of(emitters={"a": {"speed": 2, "direction": [1, 0, 0]}})
    radius, seconds, spacing = 0.5, 0.5, 0.1
    count = round(math.pi * radius**2 * 2 * seconds / spacing**3)
    world.apply(Pour("a", count, (0, 1, 0), (0, 1, 0), radius, seconds))
    places = world.emitters["a"].position - (0, 1, 0)
    off_axis = np.hypot(places[:, 1], places[:, 2])
    assert np.ptp(places[:, 0]) == pytest.approx(2 * seconds, rel=0.01)
    assert (off_axis.max(), off_axis.mean()) == pytest.approx((radius, 2 / 3 * radius), rel=0.02)
    # At random, 41% would have a neighbour within half a spacing: 1 - exp(-π/6).
    assert (KDTree(places).query(places, 2)[0][:, 1] < spacing / 2).mean() < 0.1


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"count": 10**6}, "limit is 100,000"),
        ({"radius": math.nan}, "radius"),
        ({"emitter": "b"}, "no emitter"),
    ],
)
def test_a_bad_pour_is_refused(values, cause):
    given = {
        "emitter": "a",
        "count": 1,
        "start": (0, 0, 0),
        "end": (0, 0, 0),
        "radius": 1,
        "seconds": 0,
    }
    with pytest.raises(SandboxError, match=cause):
        world_of(emitters={"a": {}}).apply(Pour(**given | values))


@pytest.mark.both_devices
@pytest.mark.long_on_gpu
def test_past_its_budget_the_oldest_particles_go_and_a_note_says_so():
    world = yard()
    assert pour(world, "snow", (0, 0, 0), 0.05).note == ""
    world.set('emitters."snow#0".max_particles', 50)
    assert "the oldest goes" in pour(world, "snow", (0, 0, 0), 0.2).note
    snow = world.emitters["snow#0"]
    assert (len(snow), snow.dropped) == (50, 0)
    assert snow.id.max() == snow.born - 1
    assert snow.age.max() <= (50 / MATERIALS["snow"].emitters["snow"].rate) + 2.01 / 60


def test_past_its_budget_the_oldest_copy_goes_with_all_its_parts():
    world, most = yard(), MATERIALS["ramp"].material.most
    notes = [build(world, "ramp", (k, 0, 0)).note for k in range(most + 2)]
    assert [bool(note) for note in notes] == [False] * most + [True] * 2
    assert [copy.number for copy in copies_in(world.scene)] == [*range(3, most + 3)]
    assert len(world.scene.colliders) == 1 + most * len(MATERIALS["ramp"].material.objects)


def test_a_drag_up_builds_a_tower_that_stands():
    world, pitch = yard(), MATERIALS["crate"].material.size
    build(world, "crate", (1, 0, 0), (1 + pitch, 5 * pitch, 0))
    run(world, 1)
    places = world.bodies["crate#1"].position
    np.testing.assert_allclose(places[:, 1], (np.arange(10) // 2 + 0.5) * pitch, atol=0.01)
    np.testing.assert_allclose(places[:, 0], 1 + np.arange(10) % 2 * pitch, atol=0.02)


def test_dominoes_follow_a_curve_and_face_along_it():
    world, angles = yard(), np.linspace(0, math.pi, 60)
    build(world, "domino", *np.column_stack([2 * np.cos(angles), 0 * angles, 2 * np.sin(angles)]))
    row = world.bodies["domino#1"]
    assert len(row) == 2 * math.pi // MATERIALS["domino"].material.size + 1
    x, _, z = row.position.T
    np.testing.assert_allclose(np.hypot(x, z), 2, atol=0.01)
    headings = np.radians(world.scene.bodies["domino#1"].piece_starts[:, 4])
    assert abs(np.cos(headings) * x - np.sin(headings) * z).max() < 0.2


def test_a_span_reaches_from_the_press_to_the_release():
    world, ends = yard(), np.array([(1.0, 0, -1), (-1, 0, 2)])
    build(world, "rope", *ends)
    rope = world.bodies["rope#1"]
    np.testing.assert_allclose(rope.position[rope.pinned][:, ::2], ends[:, ::2], atol=1e-3)


@pytest.mark.parametrize("name", BUILT)
def test_the_ghost_is_where_the_thing_lands(name):
    world, points = yard(), (Vec(1, 0, -1), Vec(-1, 1, 0.5))
    ghost = [p.reshape(-1, 3) for p in ghost_of(brush_of(world, name, 1.5), Stroke(points))]
    build(world, name, *points, size=1.5)
    low, high = np.vstack(ghost).min(axis=0) - 0.05, np.vstack(ghost).max(axis=0) + 0.05
    places = [each.position for each in world.bodies.values()]
    places += ([e.position] for n, e in world.scene.colliders.items() if "#1" in n and e.visible)
    places += ([e.position] for n, e in world.scene.emitters.items() if "#1" in n and e.emits)
    assert ((low <= np.vstack(places)) & (np.vstack(places) <= high)).all()
    assert np.linalg.norm(high - low) < np.linalg.norm(np.ptp(np.vstack(places), axis=0)) + 6


def test_the_eraser_takes_one_piece_and_leaves_the_others_as_they_lie():
    world = yard()
    build(world, "domino", (0, 1, 0), (3, 1, 0))
    run(world, 0.3)
    before = world.bodies["domino#1"].position.copy()
    erase(world, before[4] * (1, 0, 1), size=0.5)
    np.testing.assert_array_equal(world.bodies["domino#1"].position, np.delete(before, 4, axis=0))
    run(world, 0.1)
    assert (world.bodies["domino#1"].position[:, 1] < before[0, 1] - 0.1).all()


def test_the_eraser_takes_a_whole_copy_but_not_the_set():
    world = yard()
    world.add("colliders.table", {"type": "box", "position": [0, 0.5, 0]})
    before = world.scene
    build(world, "ramp", (0, 0, 0))
    erase(world, (5, 0, 0))
    assert copies_in(world.scene)
    erase(world, (0, 0.5, 0))
    assert world.scene == before


@pytest.mark.both_devices
@pytest.mark.long_on_gpu
def test_erased_particles_and_smoke_go_without_a_trace():
    shell = {"shape": {"type": "line", "length": 4}, "bursts": [{"count": 400}], "speed": 0}
    world = world_of(
        camera=CAMERA,
        emitters={"a": shell | {"children": [{"emitter": "b"}]}, "b": {}},
        gases={
            "air": {
                "resolution": [16, 4, 16],
                "size": [4, 1, 4],
                "position": [0, 0.5, 0],
                "sources": [{"radius": 9, "smoke": 1}],
            }
        },
    )
    world.step()
    radius, xs = MATERIALS["eraser"].material.size * 2, world.emitters["a"].position[:, 0].copy()
    erase(world, (1, 0, 0), size=2)
    x, z = np.meshgrid(*[np.arange(16) / 4 - 1.875] * 2, indexing="ij")
    np.testing.assert_array_equal(
        world.gases["air"].smoke.sum(axis=1) == 0, np.hypot(x - 1, z) < radius
    )
    world.step()
    assert sorted(world.emitters["a"].position[:, 0]) == sorted(xs[abs(xs - 1) >= radius])
    assert world.emitters["b"].born == 0


def test_clearing_gives_the_scene_back():
    world = sandbox.World(scene := sandbox.load("playground"))
    for name in MATERIALS:
        brush, point = brush_of(world, name), Vec(0, 0, 2)
        if brush.material.use == "pour":
            apply(world, brush.begin_pouring(world, point))
        elif name in BUILT:
            build(world, name, point)
    assert len(world.scene.gases) == 1
    assert cleared(world.scene) == scene


def test_in_empty_space_a_material_brings_gravity_and_a_floor_for_itself_alone():
    world = world_of(60, camera=CAMERA, ground={"height": -1}, emitters={"a": {"speed": 0}})
    world.burst("a", 1, position=(-3, 0, 0))
    build(world, "crate", (0, 0, 0)), build(world, "crate", (1, 0, 0))
    run(world, 1.5)
    for name in ("crate#1", "crate#2"):
        assert world.bodies[name].position[0, 1] == pytest.approx(-0.8, abs=0.01)
    assert world.emitters["a"].position[0, 1] == 0


def test_smoke_brings_air_which_fire_shares_and_which_follows_the_brush():
    world = yard()
    pour(world, "smoke", (0, 0, 0), 0.1), pour(world, "fire", (7, 0, 0), 0.1)
    ((name, gas),) = world.scene.gases.items()
    assert gas.position[0] == 7
    assert world.gases[name].temperature.max() > 0


def test_a_material_is_as_large_as_the_camera_needs():
    world = yard()
    world.apply(Set("camera.position", [0, 32.8, 80]))
    build(world, "crate", (0, 0, 0))
    assert world.scene.bodies["crate#1"].shape.size == pytest.approx([4, 4, 4])


QUICK = ("fountain", "solar-system")


@pytest.mark.parametrize(
    "host", [*QUICK, *(thorough(name) for name in sandbox.bundled() if name not in QUICK)]
)
def test_every_material_works_in_any_scene(host):
    scene = sandbox.load(host)
    world, view = sandbox.World(scene), View.of(scene.camera)
    start = world.snapshot()
    for number, name in enumerate(MATERIALS):
        across = np.array(view.axes()[0]) * view.half_height * (number / 12 - 1)
        world.restore(start)
        use(world, name, across + view.target)
        world.step()
        assert name == "eraser" or world.scene != scene
        for each in (*world.emitters.values(), *world.bodies.values()):
            assert np.isfinite(each.position).all(), name
        assert not [message for message in world.messages if "#" in message]
