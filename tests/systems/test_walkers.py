"""Walkers, against closed forms and what is known of real crowds."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import sandbox
from sandbox.editor import additions
from sandbox.history.rewind import RewindHistory
from sandbox.maths.vec import Vec
from sandbox.scene.edits import Set
from sandbox.scene.view import View
from sandbox.systems.walkers.steering import repulsion
from sandbox.world import watch
from tests.worlds import GRAVITY, air, bits, run, steps, thorough, world_of

RADIUS = 0.22


def group(start, goal, count=1, size=(0, 0), **rest):
    places = {"position": [start[0], 0, start[1]], "goals": [[goal[0], 0, goal[1]]]}
    return {"type": "walkers", "count": count, "size": list(size), **places, **rest}


def wall(x, z, width, depth, **rest):
    return {"type": "box", "position": [x, 1, z], "size": [width, 2, depth], **rest}


def door(width):
    """In a wall along Z, at x = 0."""
    return {f"side{side}": wall(0, side * (30 + width / 2), 0.4, 60) for side in (-1, 1)}


def clearance(places, box):
    beyond = abs(places - box["position"]) - np.divide(box["size"], 2)
    return np.hypot(*beyond[:, ::2].clip(0).T).min()


@pytest.mark.parametrize("rate", [4, 120])
def test_one_alone_relaxes_to_its_free_speed(rate):
    one = group((0, 0), (9, 0), speed=1.34, relaxation=0.5)
    world = world_of(rate, bodies={"a": one}, forces=GRAVITY, colliders={"floor": "plane"})
    for time in steps(world, 2):
        spent = 1 - math.exp(-time / 0.5)
        assert world.bodies["a"].velocity[0] == pytest.approx([1.34 * spent, 0, 0])
        assert world.bodies["a"].position[0] == pytest.approx([1.34 * (time - 0.5 * spent), 0, 0])


def test_a_head_wind_slows_it():
    world = world_of(30, bodies={"a": group((0, 0), (9, 0), speed=1.5)}, forces=air(1, (-2, 0, 0)))
    run(world, 4)
    assert world.bodies["a"].velocity[0, 0] == pytest.approx((1.5 / 0.5 - 2) / (1 / 0.5 + 1), 1e-4)


def test_the_repulsion_is_the_gradient_of_the_power_law():
    closing, offset = np.array([2.0, 0, 0.3]), np.array([3.0, 0, 0.2])

    def energy(offset):
        time = np.roots([closing @ closing, -2 * offset @ closing, offset @ offset - 0.25]).min()
        return 1.5 * math.exp(-time / 3) / time**2

    slope = [(energy(offset + nudge) - energy(offset - nudge)) / 2e-6 for nudge in np.eye(3) * 1e-6]
    assert repulsion(Vec(*offset), Vec(*closing), 0.5, 3.0) == pytest.approx(slope, 1e-5)


def test_two_that_meet_exactly_head_on_pass_without_touching():
    pair = {"a": group((-4, 0), (6, 0), speed=1.3), "b": group((4, 0), (-6, 0), speed=1.3)}
    world = world_of(30, bodies=pair)
    a, b = world.bodies.values()
    assert min(math.dist(*a.position, *b.position) for _ in steps(world, 8)) > 2 * RADIUS
    assert a.visited.all()
    assert b.visited.all()


def test_it_takes_about_the_shortest_way_out_of_a_dead_end():
    trap = {"end": wall(2, 0, 0.02, 6), "l": wall(0, 3, 4, 0.02), "r": wall(0, -3, 4, 0.02)}
    one = group((0, 0), (6, 0), speed=2, relaxation=0.1, goal_size=[0, 0])
    world = world_of(30, bodies={"a": one}, colliders=trap)
    shortest = math.hypot(2, 3) + 4 + math.hypot(4, 3)
    arrival = next(time for time in steps(world, 10) if world.bodies["a"].visited[0])
    assert shortest < 2 * arrival < 1.2 * shortest


@pytest.mark.parametrize(("width", "least"), [(1.2, 1.2), thorough(2.0, 1.2), thorough(0.9, 1.1)])
def test_all_get_through_a_door_at_a_real_rate_with_no_overlaps(width, least):
    crowd = group((-3.5, 0), (7, 0), 40, (5, 6), goal_size=[9, 9])
    world = world_of(30, bodies={"a": crowd}, colliders=door(width))
    people, through = world.bodies["a"], []
    for time in steps(world, 60):
        assert pdist(people.position).min() > 0.98 * 2 * RADIUS
        assert min(clearance(people.position, box) for box in door(width).values()) > RADIUS - 1e-4
        through += [time] * (np.count_nonzero(people.position[:, 0] > 0) - len(through))
        if people.visited.all():
            break
    assert people.visited.all()
    # Real doors pass about 1.2 to 2 people a second for each metre. Single file falls short.
    assert least < 30 / (through[35] - through[5]) / width < 2.1


@pytest.mark.parametrize("seed", [0, thorough(1), thorough(2)])
def test_counterflow_forms_lanes(seed):
    sides = {"l": wall(0, 2.7, 200, 0.4), "r": wall(0, -2.7, 200, 0.4)}
    both = {
        name: group((-way * 13, 0), (way * 45, 0), 60, (24, 4.6), goal_size=[1, 6])
        for name, way in (("a", 1), ("b", -1))
    }
    world = world_of(30, seed=seed, bodies=both, colliders=sides)

    def order():
        """The mean of ((same - other) / (same + other))² among those in line with each."""
        z = np.concatenate([each.position[:, 2] for each in world.bodies.values()])
        in_line = abs(z - z[:, None]) < RADIUS
        return np.mean((in_line @ np.repeat([1, -1], 60) / in_line.sum(axis=1)) ** 2)

    assert order() < 0.15
    run(world, 14)
    assert order() > 0.5
    assert world.bodies["a"].velocity[:, 0].mean() > 0.9


def test_no_force_puts_one_through_a_thin_wall_and_it_says_that_there_is_no_way():
    shove = {"g": {"type": "gravity", "acceleration": [1e9, 0, 0]}}
    crowd = group((-2, 0), (3, 0), 20, (3, 3))
    world = world_of(30, bodies={"a": crowd}, colliders={"w": wall(0, 0, 1e-3, 1e3)}, forces=shove)
    assert max(world.bodies["a"].position[:, 0].max() for _ in steps(world, 1)) < -0.99 * RADIUS
    assert "20 of a have no way to their goal" in str(world.messages)


def test_a_moving_wall_pushes_them():
    plough = wall(-1, 0, 0.2, 9, motion={"type": "linear", "velocity": [1, 0, 0]})
    world = world_of(30, bodies={"a": group((0, 0), (0, 0), speed=0)}, colliders={"w": plough})
    run(world, 2)
    assert world.bodies["a"].position[0, 0] >= 1.1 + RADIUS - 1e-4


@pytest.mark.parametrize(("repeat", "visits"), [(True, 4), (False, 2)])
def test_goals_are_visited_in_turn(repeat, visits):
    goals = {"goals": [[2, 0, 0], [-2, 0, 0]], "goal_size": [0, 0], "repeat": repeat}
    world = world_of(30, bodies={"a": group((0, 0), (0, 0), speed=2, relaxation=0.05) | goals})
    run(world, 7.5)
    assert world.bodies["a"].visited[0] == visits


def test_they_rewind_through_edits():
    crowd = {"a": group((-2, 0), (3, 0), 12, (3, 3))}
    world = world_of(30, bodies=crowd, colliders=door(1))
    history, states = RewindHistory(world), []
    watch(world, history.stepped)
    edits = {10: Set("colliders.side1.position[2]", 31), 20: Set("bodies.a.count", 7)}
    for step in range(30):
        if step in edits:
            history.apply(edits[step])
        world.step()
        states.append(bits(world))
    for step in (5, 25, 15, 30):
        history.seek(step)
        assert bits(world) == states[step - 1]


def test_a_figure_is_as_tall_as_it_says_and_faces_its_way(picture_of):
    view = {"position": [0, 1, 9], "target": [0, 1, 0], "projection": "orthographic", "fov": 14}

    def outline(goal):
        one = group((0, 0), goal, height=1.8, palette=["white"])
        seen = picture_of(world_of(bodies={"a": one}, camera=view))[..., :3].any(axis=2)
        metres = 18 * math.tan(math.radians(7)) / len(seen)
        return seen.any(axis=1).sum() * metres, seen.any(axis=0).sum() * metres

    (height, shoulders), (_, profile) = outline((0, 9)), outline((9, 0))
    assert height == pytest.approx(1.8, abs=0.05)
    assert shoulders > 1.5 * profile


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"goals": [[0, 0, 0]] * 33}, "bodies.a.goals: there are 33, and the limit is 32"),
        ({"motion": "orbit"}, "bodies.a.motion: walkers cannot follow a path"),
        ({"sounds": [{}]}, "bodies.a.sounds: walkers have no hits"),
    ],
)
def test_what_cannot_work_is_refused(keys, cause):
    with pytest.raises(sandbox.SceneError, match=cause):
        world_of(bodies={"a": {"type": "walkers", **keys}})


@pytest.mark.parametrize("kind", ["walkers", "trees"])
def test_the_editor_adds_them_on_the_ground(kind):
    world = world_of(ground={"height": -2})
    for edit in additions.new_object(world.scene, View.of(world.scene.camera), "bodies", kind):
        world.apply(edit)
    assert world.scene.bodies[kind].position[1] == -2


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_no_one_in_the_bundled_crowd_starts_inside_a_wall(seed):
    world = sandbox.World(Set("seed", seed).applied_to(sandbox.load("crowd")))
    world.step(3)
    assert world.messages == ()
