import numpy as np
import pytest

from sandbox.forces.attractor import Attractor
from sandbox.history.rewind import RewindHistory
from sandbox.scene.edits import Remove, Rename, Set
from sandbox.systems.bodies.actions import Cut, Pull
from sandbox.systems.emitters.actions import Burst, Scatter
from sandbox.world import bytes_of, watch
from sandbox.world.actions import Exert, LetGo
from tests.worlds import GRAVITY, bits, run, spray, world_of

CHANGES = {
    5: [Exert((Attractor(position=(1, 1, 0)),)), Pull("sheet", 20, (0, 1, 0))],
    12: [Set("emitters.a.rate", 900), Burst("a", 30, (0, 2, 0))],
    20: [LetGo(), Cut("sheet", (3, 4, 5)), Set("simulation.step_rate", 45)],
    27: [Rename("emitters.a", "b"), Scatter("b", 9, (0, 1, 0), (1, 1, 0))],
    33: [Remove("forces.gravity")],
}


def recorded(world, work=0.004, **budget):
    """`work` stands in for the time that a step takes, so that no test depends on the machine."""
    history = RewindHistory(world, **budget)
    watch(world, lambda _: history.stepped(work))
    return history


def played():
    emitter = {"rate": 300, "position": [0, 1, 0], "spread": 90, "lifetime": 0.5, "mass": 0.01}
    world = world_of(
        60,
        forces=GRAVITY,
        emitters={"a": emitter},
        bodies={"sheet": {"type": "cloth", "resolution": [6, 6], "pins": "corners"}},
    )
    history, seen = recorded(world), []
    for step in range(41):
        world.step(min(step, 1))
        for change in CHANGES.get(step, ()):
            history.apply(change)
        seen.append((bits(world), world.scene))
    return history, world, seen


def test_any_seek_gives_the_bits_that_were_first_seen():
    history, world, seen = played()
    for step in np.random.default_rng(0).permutation(41):
        assert history.seek(step)
        assert (bits(world), world.scene) == seen[step]


def test_playing_on_from_the_past_repeats_it_and_a_change_there_starts_a_new_future():
    history, world, seen = played()
    history.seek(2)
    world.step(38)
    assert (bits(world), world.scene) == seen[40]
    history.seek(8)
    history.apply(Set("seed", 1))
    assert history.end == 8
    world.step(32)
    new = bits(world)
    assert (world.scene.emitters["a"].rate, world.bodies["sheet"].position[20, 1] < 0.5) == (
        300,
        True,
    )
    history.seek(7)
    assert bits(world) == seen[7][0]
    history.seek(40)
    assert bits(world) == new


@pytest.mark.parametrize(
    ("copies", "work", "least", "most"),
    [(2000, 0.03, 119, 122), (12, 0.03, 59, 75), (3, 0.3, 0.5, 4), (0.5, 0.03, 0, 0)],
)
def test_it_thins_out_to_stay_in_its_budget(copies, work, least, most):
    world, _ = spray(10, count=2000)
    history = recorded(world, work, budget=copies * bytes_of(world) * 1.01)
    for _ in range(150):
        run(world, 1)
        assert history.size <= history.budget
    assert least <= history.end_time - history.start_time <= most
    assert history.seek(0)
    assert world.steps == history.start


def test_a_drag_that_starts_a_new_future_goes_on():
    history, world, _ = played()
    history.seek(2)
    history.apply(Pull("sheet", 20, (0, 1, 0)))
    world.step(30)
    assert world.bodies["sheet"].position[20] == pytest.approx([0, 1, 0], abs=1e-3)
