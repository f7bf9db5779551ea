"""Driving a world from a game: moving things, holding on to them, and adding them late."""

import numpy as np
import pytest

import sandbox
from sandbox.history.run import Run, Take
from sandbox.history.run_file import load_run, save_run
from sandbox.scene.edits import Add, Remove, Replace
from sandbox.world.actions import Start
from tests.editor.headless import editor_of, run_frame
from tests.worlds import GRAVITY, bits, body_of, run, scene_of, spray, world_of

TRAIL = {"rate_per_metre": 100, "speed": 0}
BURST = {"bursts": [{"count": 30}]}


def drive(world, path, end, frames, take=sandbox.World.step):
    for frame in range(1, frames + 1):
        world.set(path, np.multiply(end, frame / frames))
        take(world)


def test_an_emitter_that_is_moved_lays_an_even_trail(step_rate):
    world, trail = spray(step_rate, **TRAIL)
    drive(world, "emitters.spray.position", (6, 0, 0), step_rate)
    run(world, 0.2)
    np.testing.assert_allclose(np.sort(trail.position[:, 0]), np.arange(600) / 100, atol=1e-5)


@pytest.mark.parametrize("frame_rate", [10, 30, 120])
def test_a_move_is_spread_over_the_steps_of_a_frame(frame_rate):
    world, trail = spray(120, inherit_velocity=1, **TRAIL)
    drive(
        world, "emitters.spray.position", (6, 0, 0), frame_rate, lambda w: w.advance(1 / frame_rate)
    )
    assert len(trail) == 600
    np.testing.assert_allclose(trail.velocity, [[6, 0, 0]] * 600, rtol=1e-5)


def test_moves_between_two_steps_add_up_and_one_number_is_a_move_too():
    world, trail = spray(**TRAIL)
    world.set("emitters.spray.position[0]", 1)
    world.rename("emitters.spray", "comet")
    world.set("emitters.comet.position", [3, 4, 0])
    world.step()
    assert len(trail) == 500


def test_a_jump_leaves_no_trail():
    world, trail = spray(**TRAIL)
    world.set("emitters.spray.position", [1, 0, 0])
    world.set("emitters.spray.position", [6, 0, 0], jump=True)
    world.step(2)
    assert not trail.born


@pytest.mark.parametrize("kind", ["box", "plane", "sphere"])
def test_a_collider_that_is_moved_strikes_with_its_speed(step_rate, kind):
    bat = {"type": kind, "restitution": 0.5} | ({"normal": [1, 0, 0]} if kind == "plane" else {})
    world, ball = spray(step_rate, 1, colliders={"bat": bat}, position=[1.5, 0, 0], speed=0)
    world.add("bodies.b", {"type": "points", "position": [1.5, 0, 0], "solver": "xpbd"})
    world.add("bodies.c", {"type": "points", "position": [1.5, 0, 0]})
    drive(world, "colliders.bat.position", (4, 0, 0), step_rate // 2)
    for struck in (ball, *world.bodies.values()):
        np.testing.assert_allclose(struck.velocity, [[12, 0, 0]], atol=0.01)


def test_a_floor_is_still_again_after_a_move_and_what_is_stuck_rides_along():
    colliders = {"floor": {"type": "plane", "on_hit": "stick"}}
    world, drop = spray(120, 1, GRAVITY, colliders, position=[0, 0.1, 0], speed=0)
    run(world, 0.5)
    drive(world, "colliders.floor.position", (2, 1, 0), 10)
    run(world, 0.5)
    np.testing.assert_allclose(
        [drop.position[0], drop.velocity[0]], [[2, 1, 0], [0] * 3], atol=1e-4
    )


@pytest.mark.parametrize("solver", ["xpbd", "rk4"])
def test_a_pin_follows_its_body_with_the_paths_velocity(step_rate, solver):
    rope = {"links": 4, "pins": "start", "stiffness": 20, "solver": solver, "substeps": 4}
    world, rope = body_of("rope", step_rate, **rope)
    run(world, 0.2)
    for frame in range(1, 11):
        tip = rope.position[-1]
        world.set("bodies.body.position", [0, 0, 2 * frame / step_rate])
        np.testing.assert_array_equal(rope.position[-1], tip)  # It was not built anew.
        world.step()
        np.testing.assert_allclose(rope.position[0], [-1, 0, 2 * frame / step_rate], atol=1e-12)
        np.testing.assert_allclose(rope.velocity[0], [0, 0, 2], atol=1e-9)
    world.step()
    assert not rope.velocity[0].any()


def test_pins_follow_a_turn_and_a_listed_place():
    world, rope = body_of("rope", 60, pins="ends")
    bob = {"type": "points", "positions": [[0, 5, 0], [0, 4, 0]], "springs": [[0, 1]], "pins": [0]}
    world.add("bodies.bob", bob | {"rest_length": 1})
    world.step()
    world.set("bodies.body.rotation", [0, 90, 0])
    world.set("bodies.bob.positions[0]", [0.1, 5, 0])
    world.step()
    np.testing.assert_allclose(rope.velocity[0], [60, 0, 60])
    np.testing.assert_allclose(world.bodies["bob"].velocity[0], [6, 0, 0])


@pytest.mark.parametrize(
    ("pins", "steps", "jump"), [([], 9, False), ([0], 0, False), ([0], 9, True)]
)
def test_otherwise_a_body_is_built_anew_at_its_place(pins, steps, jump):
    world, rope = body_of("rope", pins=pins)
    built = rope.position
    world.step(steps)
    world.set("bodies.body.position", [0, 0, 5], jump=jump)
    np.testing.assert_allclose(rope.position, np.add(built, [0, 0, 5]))


def test_moves_repeat_from_the_log_a_snapshot_and_a_saved_run(tmp_path):
    scene = scene_of(
        emitters={"a": TRAIL | {"inherit_velocity": 0.5}},
        colliders={"c": {"type": "sphere", "position": [3, 0, 0]}},
        bodies={"b": {"type": "rope", "pins": "start", "links": 4}},
    )
    world, random = sandbox.World(scene), np.random.default_rng(0)
    for _ in range(12):
        for thing in ("emitters.a", "colliders.c", "bodies.b"):
            world.set(f"{thing}.position", random.uniform(-1, 1, 3))
        world.advance(random.uniform(0, 0.04), budget=random.choice([0, 9]))
    mark = world.snapshot()
    world.step(5)
    expected = bits(world)
    world.restore(mark)
    world.step(5)
    assert bits(world) == expected
    save_run(Run((Take(scene, world.log, (), 0.0, world.time),)), tmp_path / "a.run")
    again = load_run(tmp_path / "a.run").takes[0].world()
    again.step(world.steps)
    assert bits(again) == expected


def test_a_handle_follows_its_name():
    world, particles = spray(count=50)
    world.add("bodies.b", {"type": "points", "velocity": [1, 0, 0]})
    emitters, body = world.emitters, world.bodies["b"]
    world.burst("spray", 50)
    mark = world.snapshot()
    world.step(12)
    world.remove("emitters.spray")
    world.remove("bodies.b")
    assert "spray" not in emitters
    for handle in (particles, body):
        with pytest.raises(sandbox.SandboxError, match="is no longer in the world"):
            len(handle)
    world.restore(mark)
    world.burst("spray", 1)
    assert (len(particles), body.position[0, 0]) == (101, 0)


def test_a_handle_follows_a_rename_there_and_back():
    world, particles = spray(count=5)
    mark = world.snapshot()
    world.rename("emitters.spray", "mist")
    world.add("emitters.spray", {})
    world.burst("mist", 2)
    assert len(particles) == 7
    world.restore(mark)
    assert len(particles) == 5


@pytest.mark.parametrize(
    ("path", "table", "key"),
    [
        ("emitters.late", BURST, "start"),
        ("emitters.late", BURST | {"rate": 5}, "start"),
        ("emitters.late", {"rate": 50, "duration": 0.5}, "start"),
        ("emitters.late", {"rate": 50, "rate_over_time": [[0, 1], [0.5, 0]]}, "start"),
        ("forces.late", {"type": "blast"}, "time"),
    ],
)
def test_what_is_added_after_its_time_leaves_a_message(path, table, key):
    world = world_of()
    run(world, 1)
    world.add(path, table)
    world.step()
    [message] = world.messages
    assert '"late"' in message
    assert f"`{key}`" in message
    world.set(f"{path}.{key}", world.time)
    world.step()
    assert not world.messages
    assert all(particles.born for particles in world.emitters.values())


def test_what_has_played_or_is_yet_to_leaves_no_message():
    world = world_of(emitters={"a": BURST})
    run(world, 1)
    world.set("emitters.a.speed", 3)
    world.rename("emitters.a", "b")
    world.add("emitters.repeats", {"bursts": [{"interval": 2}]})
    world.add("emitters.later", BURST | {"start": 2})
    world.add("emitters.child", {})
    assert not world.messages


def test_in_the_window_it_plays_at_once_and_is_rewound():
    editor = editor_of("smoke")
    run_frame(editor, 0.25)
    playback, scene = editor.playback, editor.world.scene
    playback.submit(Add("emitters.late", BURST | {"prewarm": 1}))
    run_frame(editor, 0.05)
    assert (len(editor.world.emitters["late"]), editor.world.messages) == (30, ())
    assert editor.world.scene.emitters["late"].start == 0
    expected, end = bits(editor.world), editor.world.steps
    playback.history.seek(0)
    playback.history.seek(end)
    assert bits(editor.world) == expected
    with_it = editor.world.scene
    playback.submit(Remove("emitters.late"), Replace(scene), Replace(with_it))
    run_frame(editor, 0.05)
    assert len(editor.world.emitters["late"]) == 30


@pytest.mark.parametrize("steps", [0, 60])
def test_a_one_shot_that_is_placed_goes_off_where_it_was_put(steps):
    shot = {"bursts": [{"count": 10}], "speed": 0, "inherit_velocity": 1, "lifetime": 0.1}
    world = world_of(emitters={"shot": shot})
    world.step(steps)
    world.set("emitters.shot.position", [30, 0, 0])
    world.set("emitters.shot.start", world.time)
    world.step(5)
    assert world.emitters["shot"].position.tolist() == [[30, 0, 0]] * 10


def test_what_is_born_on_a_moved_collider_is_laid_along_its_path():
    skin = {"shape": {"type": "collider", "name": "ball"}, "rate": 12_000, "speed": 0}
    ball = {"type": "sphere", "radius": 1e-3, "targets": []}
    world = world_of(emitters={"skin": skin | {"inherit_velocity": 1e-3}}, colliders={"ball": ball})
    world.set("colliders.ball.position", [1, 0, 0])
    world.step()
    assert world.emitters["skin"].position[:, 0] == pytest.approx(np.arange(100) / 100, abs=3e-3)
    assert world.emitters["skin"].velocity[:, 0] == pytest.approx(0.12)


@pytest.mark.parametrize(
    ("body", "key"),
    [
        (
            {"type": "points", "positions": [[0, 0, 0], [0, -1, 0]], "springs": [[0, 1]]},
            "positions[0]",
        ),
        ({"type": "rope", "start": [0, 0, 0], "end": [0, -1, 0], "links": 4}, "start"),
    ],
)
def test_dragging_a_pin_leaves_springs_their_length(body, key):
    world = world_of(
        bodies={"b": body | {"pins": [0]}}, forces={"air": {"type": "drag", "rate": 3}}
    )
    world.step()
    for step in range(1, 61):
        world.set(f"bodies.b.{key}", [step / 20, 0, 0])
        world.step()
    nodes = world.bodies["b"]
    assert nodes.velocity[0] == pytest.approx([6, 0, 0])
    world.step(600)
    assert np.linalg.norm(np.diff(nodes.position, axis=0), axis=1).sum() == pytest.approx(
        1, rel=0.01
    )


def test_a_new_start_is_in_the_worlds_time_after_a_late_one():
    world = world_of(emitters={})
    world.step(120)
    world.add("emitters.shot", {"bursts": [{"count": 10}]})
    world.apply(Start("emitters.shot"))
    world.step(120)
    world.set("emitters.shot.start", world.time)
    world.step()
    assert world.emitters["shot"].born == 20
