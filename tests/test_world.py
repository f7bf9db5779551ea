import gc
import pickle
import sys
import tracemalloc
import weakref
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import sandbox
from sandbox.world import instant_of
from tests.worlds import GRAVITY, bits, run, scene_of, spray, world_of


def busy_scene():
    """Several blocks of particles, with fields, hits, children and a cloth."""
    return scene_of(
        60,
        forces=GRAVITY | {"eddies": {"type": "turbulence", "targets": ["mist", "sheet"]}},
        colliders={"room": {"type": "box", "size": [4, 4, 4], "inside": True, "friction": 0.2}},
        emitters={
            "spray": {
                "rate": 60_000,
                "bursts": [{"count": 120_000}],
                "spread": 180,
                "speed": [1, 9],
                "lifetime": [0.2, 1],
                "children": [
                    {"emitter": "mist"},
                    {"emitter": "mist", "on": "collision", "probability": 0.3},
                ],
            },
            "mist": {"spread": 180, "lifetime": 0.4},
        },
        bodies={
            "sheet": {
                "type": "cloth",
                "resolution": [8, 8],
                "size": [0.5, 0.5],
                "position": [0, 1, 0],
            }
        },
    )


def test_the_same_bits_with_any_threads_and_at_any_frame_rate():
    results = []
    for threads, fps in ((1, 60), (4, 10), (3, 250)):
        world = sandbox.World(busy_scene(), threads)
        for _ in range(fps * 3 // 5):
            world.advance(1 / fps)
        assert len(world.emitters["mist"]) > 60_000
        results.append(bits(world))
    stepped = sandbox.World(busy_scene(), 2)
    stepped.step(36)
    assert all(result == bits(stepped) for result in results)


def test_a_snapshot_restores_many_times_with_its_scene():
    world = sandbox.World(busy_scene())
    world.step(15)
    mark, scene = world.snapshot(), world.scene
    world.step(10)
    expected = bits(world)
    for _ in range(2):
        world.set("bodies.sheet.resolution", [5, 5])
        world.remove("emitters.mist")
        world.set("simulation.step_rate", 45)
        world.step(3)
        world.restore(mark)
        assert (world.scene, world.log) == (scene, ())
        world.step(10)
        assert bits(world) == expected


def test_the_log_repeats_a_run():
    played = sandbox.World(sandbox.load("fountain"))
    wind = [3, 0, 0]
    for change in (
        lambda: played.set("forces.air.wind", wind),
        lambda: played.burst("crown", 50),
        lambda: played.add("forces.swirl", {"type": "vortex"}),
        lambda: played.rename("emitters.crown", "tiara"),
        lambda: played.remove("forces.gravity"),
    ):
        played.advance(0.07)
        change()
        wind[0] += 1  # The log must hold its own copy.
    played.step(5)
    again = sandbox.World(sandbox.load("fountain"))
    for step, change in played.log:
        again.step(step - again.steps)
        again.apply(change)
    again.step(5)
    assert bits(again) == bits(played)


def test_a_frame_of_a_minute_brings_no_flood(step_rate):
    world, particles = spray(step_rate, rate=100)
    world.advance(60)
    assert 0 < world.time <= 0.25
    world.advance(1 / step_rate)
    assert particles.born <= 30


def test_a_spent_budget_lets_the_remaining_steps_go():
    world, _ = spray(rate=100)
    assert world.advance(0.25, budget=0) == 1
    assert world.advance(0) == 0


def test_one_step_a_second_still_advances():
    world, _ = spray(1)
    assert sum(world.advance(1 / 60) for _ in range(180)) == 3


def test_pictures_move_evenly_between_steps():
    world, _ = spray(10)
    world.advance(0.1)
    shown = [(world.advance(0.013), instant_of(world).time)[1] for _ in range(40)]
    np.testing.assert_allclose(np.diff(shown), 0.013)


def test_changing_the_step_rate_keeps_the_time():
    world, _ = spray(60)
    run(world, 1)
    world.set("simulation.step_rate", 7.5)
    assert world.time == 1
    world.step(15)
    assert world.time == 3


def test_renaming_keeps_the_particles_and_the_uses_of_the_name():
    world = sandbox.World(busy_scene())
    world.step(20)
    before = world.emitters["mist"].position
    world.rename("emitters.mist", "fine mist")
    np.testing.assert_array_equal(world.emitters["fine mist"].position, before)
    assert world.scene.forces["eddies"].targets == ("fine mist", "sheet")
    assert {child.emitter for child in world.scene.emitters["spray"].children} == {"fine mist"}


def test_adding_an_emitter_does_not_change_another():
    settings = {"rate": 500, "spread": 180}
    alone, beside = (
        world_of(emitters={"b": settings}),
        world_of(emitters={"a": settings, "b": settings}),
    )
    run(alone, 0.2), run(beside, 0.2)
    assert bits(alone)["b"] == bits(beside)["b"]


def test_arrays_are_copies():
    world = sandbox.World(busy_scene())
    world.step()
    before = bits(world)
    world.emitters["spray"].position[:] = 9
    world.bodies["sheet"].position[:] = 9
    assert bits(world) == before


@pytest.mark.parametrize(
    "mistake",
    [
        lambda world: world.set("emitters.spray.rate", -1),
        lambda world: world.set("emitters.sprey.rate", 1),
        lambda world: world.set("emitters.new", {}),
        lambda world: world.add("emitters.spray", {}),
        lambda world: world.add("bodies.spray", {"type": "cloth"}),
        lambda world: world.rename("emitters.spray", ""),
        lambda world: world.remove("forces.none"),
        lambda world: world.burst("nobody", 1),
        lambda world: world.burst("spray", -1),
        lambda world: world.step(1.5),
        lambda world: world.advance(float("nan")),
        lambda world: world.restore(None),
        lambda world: sandbox.World(world.scene, threads=0),
        lambda world: sandbox.World("fountain"),
    ],
)
def test_bad_input_changes_nothing(mistake):
    world, _ = spray(count=5)
    before = bits(world), world.scene, world.log
    with pytest.raises(sandbox.SandboxError):
        mistake(world)
    assert (bits(world), world.scene, world.log) == before


def test_scenes_and_their_errors_cross_processes():
    scene = sandbox.load("fireworks")
    assert pickle.loads(pickle.dumps(scene)) == scene
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(sandbox.load, "fireworks").result() == scene
        with pytest.raises(sandbox.SceneError, match="did you mean seed"):
            pool.submit(sandbox.loads, "sead = 1").result()


@pytest.mark.thorough
def test_memory_is_flat_through_ten_simulated_minutes():
    sparks = {
        "rate": 40,
        "lifetime": 2,
        "draw": "ribbon",
        "children": [{"emitter": "b", "count": 3}],
    }
    pendulum = {"type": "points", "trail": {}, "velocities": [[1, 0, 0]]}
    world = world_of(3, emitters={"a": sparks, "b": {}}, bodies={"c": pendulum})
    world.step(30)
    clear_caches = getattr(sys, "_clear_internal_caches", sys._clear_type_cache)
    tracemalloc.start()
    sizes = []
    for _ in range(3):
        run(world, 200)
        clear_caches()  # The interpreter's hold a few thousand names, and fill slowly.
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[2] - sizes[0] < 12_000  # Ten bytes a step would show.


def test_a_snapshot_can_be_pickled():
    world, other = sandbox.World(sandbox.load("fireworks")), sandbox.World(sandbox.Scene())
    world.step(200)
    other.restore(pickle.loads(pickle.dumps(world.snapshot())))
    for name, particles in world.emitters.items():
        assert other.emitters[name].births.position.tolist() == particles.births.position.tolist()
    assert sum(len(particles.births) for particles in other.emitters.values())
    world.step(30), other.step(30)
    assert bits(other) == bits(world)


def test_a_second_world_of_a_prewarmed_scene_is_the_same_and_nothing_outlives_the_scene():
    scene = sandbox.load("fountain")
    first = sandbox.World(scene)
    first.step(20)
    second, kept = sandbox.World(scene), weakref.ref(scene)
    second.step(20)
    assert bits(second) == bits(first)
    del first, second, scene
    gc.collect()
    assert kept() is None
