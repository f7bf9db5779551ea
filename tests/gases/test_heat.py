"""What heat does to oil, snow, balloons and rigid bodies, and water to sparks."""

import numpy as np
import pytest

from tests.worlds import GRAVITY, G, bits, run, world_of

FLOOR = {"floor": {"type": "plane", "friction": 0.8}}


def still(position, count=1, **keys):
    return {"position": position, "bursts": [{"count": count}], "speed": 0, "lifetime": 1e6, **keys}


@pytest.mark.parametrize(("temperature", "melts"), [(300, True), (100, False)])
def test_a_hotter_particle_melts_only_what_it_touches(temperature, melts):
    snow = {"melts_above": 200}
    emitters = {"near": still([0.05, 0, 0], **snow), "far": still([0.5, 0, 0], **snow)}
    world = world_of(emitters=emitters | {"spark": still([0, 0, 0], temperature=temperature)})
    world.step(3)
    assert (len(world.emitters["near"]), len(world.emitters["far"])) == (not melts, 1)


@pytest.mark.parametrize(
    ("temperature", "wet", "left"), [(900, True, 0), (900, False, 1), (20, True, 1)]
)
def test_a_drop_quenches_what_is_above_boiling(temperature, wet, left):
    spark, drop = still([0, 0, 0], temperature=temperature), still([0.05, 0, 0], wet=wet)
    world = world_of(emitters={"spark": spark, "drop": drop})
    world.step(3)
    assert len(world.emitters["spark"]) == left


@pytest.mark.parametrize(("temperature", "left"), [(900, 1), (0, 0)])
def test_a_hot_liquid_quenches_nothing(temperature, left):
    spark = still([0, 0, 0], temperature=900)
    drop = still([0.05, 0, 0], temperature=temperature, radius=0.02)
    liquid = {"type": "fluid", "targets": ["drop"]}
    world = world_of(emitters={"spark": spark, "drop": drop}, forces={"liquid": liquid})
    world.step(3)
    assert len(world.emitters["spark"]) == left


@pytest.mark.parametrize("temperature", [0, 900])
def test_a_spark_pops_a_balloon(temperature):
    skin = {"type": "balloon", "resolution": 2, "flammable": {"spread": 0, "seconds": 100}}
    spark = still([0.55, 0, 0], temperature=temperature)
    world = world_of(60, bodies={"balloon": skin}, emitters={"spark": spark})
    whole = len(world.bodies["balloon"].springs)
    world.step(3)
    assert (len(world.bodies["balloon"].springs) < 0.9 * whole) == bool(temperature)


def crates(temperature=900, **emitters):
    """One of wood under one of stone. Two more of wood are well away, one in the same body."""
    crate = {"type": "rigid", "shape": {"type": "box", "size": [0.4] * 3}}
    wood = crate | {"flammable": {"seconds": 0.3, "spread": 1.5}}
    bodies = {
        "wood": wood
        | {
            "positions": [[-2, 0.2, 0], [0, 0.2, 0]],
            "children": [{"on": "tear", "emitter": "ash"}],
        },
        "stone": crate | {"position": [0, 0.6, 0]},
        "far": wood | {"position": [2, 0.2, 0]},
    }
    match = still([0.25, 0.1, 0], temperature=temperature, lifetime=0.1)
    emitters |= {"match": match, "ash": {"speed": 0, "size": 0.01, "mass": 1e-6}}
    forces = {"gravity": GRAVITY["gravity"] | {"targets": [*bodies]}}
    return world_of(30, bodies=bodies, emitters=emitters, forces=forces, colliders=FLOOR)


@pytest.mark.parametrize("is_lit", [True, False])
def test_a_crate_burns_away_and_drops_what_it_held(is_lit):
    world = crates(900 * is_lit)
    run(world, 1.5 + (0.8 / G) ** 0.5)
    assert world.bodies["wood"].burnt.tolist() == [0, is_lit]
    assert world.bodies["far"].burnt == [0]
    assert world.bodies["stone"].position[0, 1] == pytest.approx(0.2 if is_lit else 0.6, abs=0.01)
    assert bool(world.emitters["ash"].born) == is_lit


def test_particles_pass_where_a_crate_was_and_bounce_off_those_that_are_left():
    shot = {"direction": [-1, 0, 0], "speed": 4, "bursts": [{"count": 1, "time": 1.5}]}
    world = crates(shot=still([1, 0.2, 0], **shot))
    world.remove("bodies.stone")
    run(world, 2.4)
    shot = world.emitters["shot"]
    assert -1.8 < shot.position[0, 0] < -1.5
    assert shot.velocity[0, 0] > 0


def test_a_wet_crate_stops_burning():
    rain = still([0, 0.2, 0], wet=True, size=1, bursts=[{"count": 1, "time": 0.1}])
    world = crates(rain=rain | {"position": [0.21, 0.2, 0]})
    run(world, 1.5)
    assert 0 < world.bodies["wood"].burnt[1] < 0.3


def test_a_burnt_crate_comes_back_with_a_rewind():
    world = crates()
    run(world, 0.2)
    mark = world.snapshot()
    run(world, 1.6)
    first = bits(world)
    world.restore(mark)
    assert np.all(world.bodies["wood"].burnt < 1)
    run(world, 1.6)
    assert bits(world) == first
