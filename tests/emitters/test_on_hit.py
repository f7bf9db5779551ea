"""Dying or sticking as an emitter's own choice, and what a hit does to a pose and to a trail."""

import math

import numpy as np
import pytest

import sandbox
from sandbox.world import instant_of
from tests.worlds import GRAVITY, G, run, steps, thorough, thrown, world_of

FLOOR = {"floor": {"type": "plane", "restitution": 0.5}}
DROP = {"position": [0, 1, 0], "speed": 0, "bursts": [{"count": 1}], "lifetime": 9}
LINGERING = {"type": "ribbon", "seconds": 0.5, "linger": True}


@pytest.mark.both_devices
def test_each_emitter_has_its_own_answer_to_one_floor(step_rate):
    slanting = DROP | {"direction": [3, -4, 0], "speed": 5}
    emitters = {name: slanting | {"on_hit": name} for name in ("bounce", "stick", "kill")}
    world = world_of(step_rate, emitters=emitters, colliders=FLOOR)
    deaths = [world.emitters["kill"].deaths.position for _ in steps(world, 0.5)]
    assert np.vstack(deaths) == pytest.approx(np.array([[0.75, 0, 0]]), abs=1e-4)
    assert world.emitters["stick"].position[0] == pytest.approx([0.75, 0, 0], abs=1e-4)
    assert world.emitters["bounce"].position[0] == pytest.approx([1.5, 0.5, 0], abs=1e-4)


@pytest.mark.parametrize(("own", "floors"), [("stick", "kill"), ("kill", "stick")])
def test_the_harsher_choice_holds(own, floors):
    colliders = {"floor": {"type": "plane", "on_hit": floors}}
    world, ball = thrown(30, [0, 1, 0], [0, -4, 0], colliders=colliders, on_hit=own)
    run(world, 0.5)
    assert len(ball) == 0


def test_the_stuck_fall_when_their_emitter_bounces_again():
    lid = {"lid": {"type": "plane", "position": [0, 1, 0], "normal": [0, -1, 0]}}
    world, ball = thrown(30, [0, 0, 0], [0, 9, 0], forces=GRAVITY, colliders=lid, on_hit="stick")
    run(world, 1)
    world.set("emitters.spray.on_hit", "bounce")
    run(world, 1)
    assert ball.position[0, 1] == pytest.approx(1 - G / 2, abs=1e-3)


@pytest.mark.parametrize(
    "tables",
    [
        {"bodies": {"it": {"type": "cloth", "resolution": [3, 3]}}},
        {"bodies": {"it": {"type": "rigid"}}},
        thorough({"colliders": FLOOR, "forces": {"water": {"type": "fluid"}}}),
    ],
    ids=["cloth", "rigid", "fluid"],
)
def test_they_die_on_bodies_and_as_a_liquid(tables):
    rain = DROP | {"position": [0.1, 1, 0.1], "direction": [0, -1, 0], "speed": 4, "mass": 1e-6}
    world = world_of(30, emitters={"rain": rain | {"on_hit": "kill"}}, **tables)
    assert sum(len(world.emitters["rain"].deaths.id) for _ in steps(world, 0.5)) == 1


@pytest.mark.both_devices
def test_a_mesh_tumbles_until_it_lands_and_then_lies_on_the_slope(step_rate):
    slope = {"type": "plane", "normal": [-0.6, 0.8, 0], "restitution": 0, "friction": 5}
    emitters = {"chip": DROP | {"draw": "mesh"}}
    world = world_of(step_rate, emitters=emitters, forces=GRAVITY, colliders={"it": slope})
    run(world, 0.8)
    pose = instant_of(world).items["chip"][0].buffers["pose"][:, 0]
    assert pose[:4] == pytest.approx([-0.6, 0.8, 0, 1], abs=1e-6)
    assert pose[7] == pytest.approx(math.sqrt(2 / G), abs=1 / step_rate)


def test_with_no_weight_it_tumbles_for_ever():
    world = world_of(30, emitters={"chip": DROP | {"draw": "mesh"}})
    run(world, 1)
    assert instant_of(world).items["chip"][0].buffers["pose"][7, 0] == pytest.approx(1)


def test_no_way_to_draw_changes_the_motion():
    spray = DROP | {"rate": 200, "spread": 180, "speed": 3, "lifetime": 0.7}
    extras = [{"draw": LINGERING}, {"draw": {"type": "sprite", "align": "decal"}}]
    paths = []
    for look in ({}, {"draw": "mesh", "also_draw": extras}):
        world = world_of(30, emitters={"a": spray | look}, forces=GRAVITY, colliders=FLOOR)
        run(world, 1)
        paths.append(world.emitters["a"].position)
    assert paths[1] == pytest.approx(paths[0], abs=1e-6)


def test_a_trail_lingers_for_its_seconds_and_rewinds():
    world = world_of(30, emitters={"a": DROP | {"speed": 1, "lifetime": 0.29, "draw": LINGERING}})

    def remains():
        return instant_of(world).items["a"][1].buffers

    run(world, 0.4)
    snapshot = world.snapshot()
    run(world, 0.3)
    later = remains().copy()
    assert len(world.emitters["a"]) == 0
    assert later["position"][:, 0] == pytest.approx([0, 1.29, 0], abs=1e-5)
    run(world, 0.2)
    assert remains().count == 0
    world.restore(snapshot)
    run(world, 0.3)
    assert all(np.array_equal(remains()[name], later[name]) for name in later.declared)


@pytest.mark.gpu
def test_lingering_trails_keep_an_emitter_on_the_cpu():
    world = world_of(30, emitters={"a": DROP | {"draw": LINGERING}})
    world.step()
    assert world.emitters["a"].device == "cpu"


@pytest.mark.parametrize(
    ("extras", "cause"),
    [
        ('[{ draw = "strand" }]', r"also_draw\[0\].draw: a strand"),
        (f"[{'{},' * 9}]", "also_draw: there are 9, and the limit is 8"),
    ],
)
def test_extra_drawings_that_cannot_be_are_refused(extras, cause):
    with pytest.raises(sandbox.SceneError, match=cause):
        sandbox.loads(f"emitters.a.also_draw = {extras}")
