"""Fuel in the air, and things that burn."""

import numpy as np
import pytest

from tests.gases.boxes import divergence, gas_of, puff, total
from tests.worlds import GRAVITY, bits, run, world_of

STILL = {"buoyancy": 0, "radiation": 0, "expansion": 0}


@pytest.mark.both_devices
@pytest.mark.parametrize("amounts", [{"heat": 900}, {"fuel": 1, "heat": 290}])
@pytest.mark.long_on_gpu
def test_nothing_burns_without_fuel_or_below_ignition(amounts):
    world, air = gas_of(sources=[puff(**amounts)], **STILL)
    world.step()
    before = air.fuel, air.temperature
    world.step(10)
    np.testing.assert_allclose((air.fuel, air.temperature), before, rtol=1e-5)
    assert not air.smoke.any()


@pytest.mark.both_devices
def test_heat_and_soot_agree_with_the_fuel_that_has_burnt():
    fire = {"fuel_heat": 1200, "soot": 0.7, "burn_rate": 3}
    sources = [puff(fuel=0.8), puff(radius=0.6, heat=400)]
    world, air = gas_of(sources=sources, wind=[0.3, 0.2, 0], **STILL, **fire)
    world.step()
    fuel, heat, smoke = (total(world, each) for each in (air.fuel, air.temperature, air.smoke))
    run(world, 0.3)
    burnt = fuel - total(world, air.fuel)
    assert burnt == pytest.approx(fuel * (1 - np.exp(-3 * 0.3)), rel=1e-3)
    assert total(world, air.temperature) - heat == pytest.approx(1200 * burnt, rel=1e-3)
    assert total(world, air.smoke) - smoke == pytest.approx(0.7 * burnt, rel=1e-3)


def test_what_is_hotter_stays_hotter_as_it_radiates():
    def cooled(heat):
        world, air = gas_of(sources=[puff(heat=heat)], buoyancy=0)
        world.step()
        return air.temperature.max()

    assert np.all(np.diff([cooled(heat) for heat in (1e3, 3e3, 1e4, 1e5)]) > 0)


def test_a_burner_that_stays_cold_or_is_outside_says_so():
    world, _ = gas_of(sources=[{"fuel": 2, "heat": 50}], resolution=[8] * 3)
    run(world, 1)
    assert not world.messages
    run(world, 1.1)
    assert "does not light" in world.messages[0]
    world.set("gases.air.sources[0].position", [0, 2, 0])
    assert "sources[0], which is outside" in world.messages[0]


def test_they_agree_as_it_expands_too():
    world, air = gas_of(
        sources=[puff(fuel=0.8, heat=600)], resolution=[32] * 3, buoyancy=0, radiation=0
    )
    world.step()
    fuel, heat = air.fuel.sum(), air.temperature.sum()
    run(world, 1)
    assert air.temperature.sum() - heat == pytest.approx(2500 * (fuel - air.fuel.sum()), rel=0.1)


@pytest.mark.both_devices
def test_burning_fuel_adds_its_expansion_to_the_air():
    sources = [puff(fuel=1), puff(radius=0.6, heat=400)]
    world, _ = gas_of(sources=sources, burn_rate=6, **STILL | {"expansion": 2})
    world.step()
    burnt = 4 / 3 * np.pi * 0.3**3 * (1 - np.exp(-6 / 30))
    assert total(world, divergence(world)) / 30 == pytest.approx(2 * burnt, rel=0.06)


@pytest.mark.both_devices
@pytest.mark.long_on_gpu
def test_heat_and_smoke_fade_at_their_rates():
    world, air = gas_of(sources=[puff(heat=100, smoke=1)], cooling=2, dissipation=1, **STILL)
    run(world, 0.3)
    assert air.temperature.max() == pytest.approx(100 * np.exp(-0.6), rel=1e-4)
    assert air.smoke.max() == pytest.approx(np.exp(-0.3), rel=1e-4)


def test_a_hot_spark_lights_a_cloud_of_fuel_and_a_warm_one_does_not():
    def fuel_left(temperature):
        spark = {"bursts": [{"count": 1}], "speed": 0, "temperature": temperature}
        world, air = gas_of(sources=[puff(fuel=1)], tables={"emitters": {"spark": spark}})
        run(world, 0.8)
        return total(world, air.fuel) / (4 / 3 * np.pi * 0.3**3)

    assert fuel_left(1000) < 0.6 < 0.95 < fuel_left(200)


@pytest.mark.parametrize(
    ("keys", "forces"),
    [({"wet": True}, {}), ({}, {"water": {"type": "fluid"}})],
    ids=["wet", "fluid"],
)
def test_liquid_puts_a_fire_out_and_makes_steam(keys, forces):
    def doused(keys, forces):
        drops = {"shape": {"type": "box", "size": [0.9] * 3, "spacing": 0.1}, "speed": 0} | keys
        drops |= {"bursts": [{"count": 729, "time": 0.1}], "size": 0.1}
        tables = {"emitters": {"drops": drops}, "forces": forces}
        world, air = gas_of(sources=[puff(fuel=1, heat=900)], soot=0, tables=tables, **STILL)
        run(world, 0.3)
        return air

    wet, dry = doused(keys, forces), doused({}, {})
    assert wet.temperature.max() < 100 < 1000 < dry.temperature.max()
    assert wet.smoke.max() > 1
    assert not dry.smoke.any()


def fuse(step_rate=30, emitters=(), **flammable):
    """A rope along X, 2 m long, with a spark at its end."""
    rope = {"type": "rope", "start": [0, 0, 0], "end": [2, 0, 0], "links": 40, "pins": []}
    rope |= {"flammable": flammable, "children": [{"emitter": "ember", "on": "burn"}]}
    spark = {"bursts": [{"count": 1}], "speed": 0, "temperature": 1000, "lifetime": 0.2}
    emitters = {"spark": spark, "ember": {"speed": 0, "lifetime": 99}, **dict(emitters)}
    world = world_of(step_rate, bodies={"fuse": rope | {"touches": []}}, emitters=emitters)
    return world, world.bodies["fuse"]


def test_fire_creeps_along_a_rope_which_sheds_embers_and_falls_apart():
    world, rope = fuse(120, spread=0.5, seconds=1)
    run(world, 2)
    front = rope.position[rope.burnt > 0, 0].max()
    assert front == pytest.approx(0.05 + 0.5 * 2, rel=0.15)
    assert world.emitters["ember"].born == np.count_nonzero(rope.burnt)
    assert rope.position[rope.springs.ravel(), 0].min() == pytest.approx(
        front - 0.85 * 0.5 - 0.05, abs=0.15
    )


def test_water_stops_it_and_a_spark_below_its_ignition_starts_none():
    drop = {"position": [0.6, 0, 0], "bursts": [{"count": 1}], "speed": 0, "lifetime": 0.2}
    world, rope = fuse(emitters={"drop": drop | {"wet": True}}, spread=1, seconds=0.3)
    run(world, 2)
    assert rope.position[rope.burnt > 0, 0].max() == pytest.approx(0.5, abs=0.06)
    world, rope = fuse(ignition=1100)
    run(world, 0.5)
    assert not rope.burnt.any()


def curtain(device=None, threads=None, **flammable):
    cloth = {"type": "cloth", "size": [1, 1], "resolution": [14, 14], "pins": "top-edge"}
    cloth |= {"rotation": [90, 0, 0], "flammable": {"seconds": 0.6} | flammable}
    match = {"position": [0, -0.55, 0], "heat": 20_000, "duration": 0.4}
    tables = {"bodies": {"curtain": cloth}, "forces": GRAVITY}
    return gas_of(device=device, threads=threads, sources=[match], tables=tables)


def test_cloth_catches_from_hot_gas_and_feeds_the_fire():
    world, air = curtain(spread=0, fuel=1)
    cloth = world.bodies["curtain"]
    faces = len(cloth.faces)
    run(world, 1)
    assert air.temperature.max() > 600  # Long after the match has gone.
    assert air.smoke.max() > 0.05
    run(world, 1)
    assert len(cloth.faces) < 0.8 * faces


def test_a_burning_cloth_rewinds_to_the_same_bits_on_any_threads():
    world, _ = curtain(threads=2)
    run(world, 0.6)
    mark = world.snapshot()
    run(world, 0.6)
    other, _ = curtain(threads=1)
    run(other, 1.2)
    expected = bits(world)
    world.restore(mark)
    run(world, 0.6)
    assert bits(world) == expected == bits(other)
    assert world.bodies["curtain"].burnt.max() == 1


def test_grass_is_left_as_stubble_gives_its_fuel_and_other_particles_burn_away():
    patch = {"shape": {"type": "box", "size": [0.5, 0, 0.5]}, "bursts": [{"count": 200}]}
    patch |= {"lifetime": 99, "size": 0.02, "flammable": {"seconds": 0.2, "spread": 2, "fuel": 0.5}}
    emitters = {
        "grass": patch | {"speed": 1, "draw": {"type": "strand", "seconds": 0.2}},
        "leaves": patch | {"speed": 0, "flammable": patch["flammable"] | {"fuel": 0}},
        "spark": {"bursts": [{"count": 1}], "speed": 0, "temperature": 1000},
    }
    world, air = gas_of(burn_rate=0, tables={"emitters": emitters}, **STILL)
    run(world, 1)
    assert (world.emitters["grass"].burnt == 1).sum() == 200
    assert not len(world.emitters["leaves"])
    assert total(world, air.fuel) == pytest.approx(200 * 0.02 * 0.2 * 0.5, rel=0.17)
