"""Tracks in a running world."""

import pickle

import numpy as np
import pytest

from sandbox.history.rewind import RewindHistory
from sandbox.scene.edits import Move, Rename, Set
from sandbox.schema import forms, paths, tree
from sandbox.world import instant_at, instant_of, runtime_of, watch
from tests.worlds import GRAVITY, bits, run, steps, thorough, world_of

STILL = {"speed": 0, "lifetime": 1e6}
ROPE = {"type": "rope", "links": 4, "pins": [0]}


def track(path, *keys, **rest):
    return {"path": path, "keys": list(keys), **rest}


def value_at(time, keys, path="render.exposure", **rest):
    world = world_of(4, sun={}, tracks={"t": track(path, *keys, **rest)})
    table, key = path.split(".")
    return getattr(getattr(instant_at(world, time).scene, table), key)


@pytest.mark.parametrize(
    ("time", "rest", "expected"),
    [
        (0.5, {}, 2),
        (1.3, {}, 2 + 8 * 0.15),  # Between two steps.
        (9, {}, 10),
        (1.5, {"easing": "smooth"}, 2 + 8 * (3 / 16 - 2 / 64)),
        (2.9, {"easing": "step"}, 2),
        (3, {"easing": "step"}, 10),
        (8, {"repeat": True}, 6),
        (2, {"enabled": False}, 1),
    ],
)
def test_a_value_follows_its_keys(time, rest, expected):
    assert value_at(time, [[1, 2], [3, 10]], **rest) == pytest.approx(expected)


def test_colours_mix_as_light_and_a_direction_is_never_zero():
    assert value_at(1, [[0, "black"], [2, [1, 1, 1]]], "sun.color") == "#bcbcbc"
    assert any(value_at(1, [[0, [1, 0, 0]], [2, [-1, 0, 0]]], "sun.direction"))


@pytest.mark.both_devices
def test_births_are_the_area_under_a_rate_and_nothing_is_logged_or_validated(monkeypatch):
    ramp = track("emitters.a.rate", [0, 0], [0.5, 2400], [1, 0])
    world = world_of(emitters={"a": STILL}, tracks={"t": ramp})
    scene = world.scene
    world.step()
    monkeypatch.delattr(forms, "_adapter"), monkeypatch.delattr(forms, "_key_adapter")
    run(world, 1.1)
    assert world.emitters["a"].born == pytest.approx(1200, abs=1)
    assert (world.scene, world.log) == (scene, ())
    assert world.scene.emitters["a"].rate == 0


@pytest.mark.both_devices
def test_a_switch_changes_in_the_step_that_begins_at_its_key():
    on = track("forces.gravity.enabled", [0, False], [0.1, True], [0.3, False])
    world = world_of(emitters={"a": STILL}, forces=GRAVITY, tracks={"t": on})
    world.burst("a", 1)
    run(world, 0.5)
    assert world.emitters["a"].velocity[0, 1] == pytest.approx(-9.81 * 0.2, rel=1e-5)


@pytest.mark.both_devices
def test_an_emitter_travels_and_leaves_an_even_line():
    emitter = STILL | {"rate": 1200, "inherit_velocity": 1}
    world = world_of(
        emitters={"a": emitter}, tracks={"t": track("emitters.a.position[0]", [0, 0], [1, 6])}
    )
    run(world, 0.25)
    particles = world.emitters["a"]
    assert np.allclose(particles.velocity, (6, 0, 0), atol=1e-4)
    assert np.allclose(particles.position, (1.5, 0, 0), atol=1e-4)  # All keep pace with it.


@pytest.mark.both_devices
@pytest.mark.parametrize(
    ("rest", "speed"), [({}, 4), ({"easing": "step"}, 0), ({"repeat": True}, 4)]
)
def test_a_collider_bats_a_particle_unless_it_jumps(rest, speed):
    rising = track("colliders.bat.position", [0, [0, -0.2, 0]], [0.2, [0, 0.2, 0]], **rest)
    bat = {"type": "plane", "restitution": 1}
    world = world_of(emitters={"a": STILL}, colliders={"bat": bat}, tracks={"t": rising})
    world.burst("a", 1)
    run(world, 0.3)
    assert world.emitters["a"].velocity[0, 1] == pytest.approx(speed, abs=1e-3)


def test_a_collider_is_drawn_between_its_steps_and_turns_by_the_area_under_its_spin():
    tracks = {
        "place": track("colliders.c.position[0]", [0, 0], [2, 2]),
        "spin": track("colliders.c.spin[1]", [0, 0], [0.5, 360], [1, 0]),
    }
    world = world_of(colliders={"c": "sphere"}, tracks=tracks)
    collider = instant_at(world, 1.004).colliders["c"]
    assert collider.position == pytest.approx((1.004, 0, 0))
    assert np.allclose(collider.spun(1.004), np.diag([-1, 1, -1]), atol=1e-9)


def test_the_cameras_spin_adds_up():
    spin = track("camera.spin", [0, 0], [2, 90], easing="smooth", repeat=True)
    instant = instant_at(world_of(4, tracks={"t": spin}), 5)
    assert instant.scene.camera.spin * 5 == pytest.approx(2 * 90 + 2 * 90 * (1 / 8 - 1 / 32))


@pytest.mark.parametrize("key", ["position", "start"])
def test_pins_travel(key):
    path = track(f"bodies.r.{key}", [0, [0, 0, 0]], [1, [0, 0, 3]])
    colour = track("bodies.r.color", [0, "red"], [1, "blue"])
    world = world_of(bodies={"r": ROPE}, forces=GRAVITY, tracks={"t": path, "u": colour})
    run(world, 0.25)
    rope = world.bodies["r"]
    assert rope.velocity[0] == pytest.approx((0, 0, 3), abs=1e-4)
    assert rope.position[0, 2] == pytest.approx(0.75, abs=1e-5)
    assert rope.velocity[-1, 1] < -1  # It has not started again.


SHOW = {
    "emitters.a.rate": (300, 900),
    "emitters.a.speed": (1, [2, 5]),
    "emitters.a.lifetime": (0.1, 0.2),
    "emitters.a.size": (0.1, 0.3),
    "emitters.a.opacity": (1, 0.2),
    "emitters.a.spread": (0, 90),
    "emitters.a.direction": ([0, -1, 0], [1, -1, 0]),
    "emitters.a.color": ("red", ["blue", "white"]),
    "emitters.a.intensity": (1, 2),
    "emitters.b.position": ([0, 0, 0], [1, 1, 0]),
    "emitters.b.inherit_velocity": (0, 1),
    "emitters.b.tumble": (0, 40),
    "emitters.c.bursts[0].count": (1, 40),
    "emitters.c.shape.radius": (0.1, 1),
}
AROUND = {
    "forces.gravity.acceleration": ([0, -9, 0], [3, -20, 0]),
    "colliders.floor.position": ([0, -0.3, 0], [0, -0.1, 0]),
    "colliders.floor.restitution": (0, 1),
}


def show(tracked, **tables):
    emitters = {
        "a": {"rate": 300},
        "b": {"rate": 200},
        "c": {"bursts": [{"interval": 0.05}], "shape": "disc"},
    }
    tracks = {path: track(path, [0, a], [0.3, b]) for path, (a, b) in tracked.items()}
    given = {"forces": GRAVITY, "colliders": {"floor": {"type": "plane", "position": [0, -1, 0]}}}
    return world_of(emitters=emitters, tracks=tracks, **given | tables)


@pytest.mark.both_devices
@pytest.mark.parametrize("tracked", [SHOW, SHOW | AROUND], ids=["emitters", "all"])
def test_tracks_do_what_a_script_that_sets_each_value_would(tracked):
    world, scripted = show(tracked), show({})
    for _ in range(35):
        before = instant_of(world).scene
        world.step()
        for path in tracked:
            if is_place := path.endswith("position"):
                scripted.set(path, value_in(before, path), jump=True)
            scripted.set(path, value_in(instant_of(world).scene if is_place else before, path))
        scripted.step()
    assert bits(world) == bits(scripted)
    assert all(np.array_equal(*(w.emitters[n].size for w in (world, scripted))) for n in "abc")


def value_in(scene, path):
    return tree.descend(tree.root(scene), paths.parse(path)).value


@pytest.mark.both_devices
@pytest.mark.parametrize(
    "more",
    [
        {},
        {"simulation": {"scale_down": True, "budget": 500}},
        thorough({"bodies": {"r": ROPE}}),
    ],
    ids=["plain", "scaled down", "with pins"],
)
def test_they_rewind_bit_for_bit_through_edits(more):
    pins = {"bodies.r.position": ([0, 1, 0], [1, 2, 0])} if "bodies" in more else {}
    world = show(SHOW | AROUND | pins | {"colliders.floor.spin[1]": (0, 90)}, **more)
    history, seen, marks = RewindHistory(world), {}, {}
    watch(world, history.stepped)
    edits = {
        10: Set('tracks."emitters.a.rate".keys[1][1]', 2000),
        20: Rename("emitters.b", "d"),
        25: Move("emitters.d.position", [5, 5, 5]),
    }
    for _ in steps(world, 0.35):
        if world.steps in edits:
            history.apply(edits[world.steps])
        seen[world.steps], marks[world.steps] = bits(world), world.snapshot()
    for step in (30, 3, 22, 11, 41):
        history.seek(step)
        assert bits(world) == seen[step]
    for step in (12, 27, 5):
        world.restore(marks[step])
        world.step(4)
        assert bits(world) == seen[step + 4]
    assert pickle.loads(pickle.dumps(world.scene)) == world.scene


def test_without_its_track_a_value_is_the_scenes_again():
    world = world_of(emitters={"a": {"rate": 7}}, tracks={"t": track("emitters.a.rate", [0, 50])})
    actor = runtime_of(world).actors("emitters")["a"]
    world.set("emitters.a.rate", 9)
    assert actor.settings.rate == 50
    world.remove("tracks.t")
    assert actor.settings.rate == 9
