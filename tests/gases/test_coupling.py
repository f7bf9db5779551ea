"""Gases with colliders, bodies, particles and forces."""

import numpy as np
import pytest

import sandbox
from sandbox.files.access import bundled_folder
from sandbox.forces.attractor import Attractor
from sandbox.world.actions import Exert
from tests.gases.boxes import CARRIED, centres, centroid, gas_of, puff, top_speed, total
from tests.worlds import GRAVITY, run, steps

BOX = {"type": "box", "size": [0.5, 0.5, 0.5]}


@pytest.mark.both_devices
@pytest.mark.long_on_gpu
def test_smoke_and_particles_go_round_a_box():
    dust = {"position": [-0.8, 0, 0], "shape": {"type": "sphere", "radius": 0.15}, "speed": 0}
    tables = {"colliders": {"box": BOX}, "forces": CARRIED, "emitters": {"dust": dust}}
    source = {"position": [-0.8, 0, 0], "radius": 0.15, "smoke": 5}
    world, air = gas_of(resolution=[24] * 3, wind=[2, 0, 0], sources=[source], tables=tables)
    world.burst("dust", 300)
    points, dust = centres(world), world.emitters["dust"]
    for _ in steps(world, 2):
        assert not air.smoke[abs(points).max(axis=-1) < 0.25].any()
        assert abs(dust.position).max(axis=1).min() >= 0.25
    assert (dust.position[:, 0] > 0.25).mean() > 0.9
    assert air.smoke[points[..., 0] > 0.25].sum() > 0.2 * air.smoke.sum()


WALLS = {
    "between centres": {"type": "box", "size": [0.125, 9, 9]},
    "on centres": {"type": "box", "size": [0.125, 9, 9], "position": [0.0625, 0, 0]},
    "a slanted foil": {"type": "box", "size": [0.001, 9, 9], "rotation": [0, 0, 30]},
}


@pytest.mark.both_devices
@pytest.mark.parametrize("wall", WALLS)
def test_none_crosses_a_thin_wall_however_hard_it_is_blown(wall):
    jet = {"position": [-0.5, 0, 0], "velocity": [15, 3, 0], "smoke": 10, "heat": 100}
    world, air = gas_of(sources=[jet], tables={"colliders": {"wall": WALLS[wall]}})
    run(world, 0.4)
    angle = np.radians(WALLS[wall].get("rotation", [0] * 3)[2])
    is_behind = centres(world) @ (np.cos(angle), np.sin(angle), 0) > 0
    assert air.smoke[~is_behind].max() > 0.1
    assert not air.smoke[is_behind].any()


@pytest.mark.parametrize("speed", [2, 6])
def test_a_thin_wall_that_sweeps_through_smoke_leaves_none_behind(speed):
    wall = WALLS["between centres"] | {"position": [-0.8, 0, 0]}
    wall |= {"motion": {"type": "linear", "velocity": [speed, 0, 0]}}
    world, air = gas_of(sources=[puff((-0.2, 0, 0), smoke=1)], tables={"colliders": {"it": wall}})
    run(world, 1 / speed)
    is_behind = centres(world)[..., 0] < -0.8 + speed * world.time
    assert air.smoke[is_behind].sum() < 0.01 * air.smoke.sum()


def test_a_source_on_particles_stays_on_their_side_of_a_wall_and_within_a_flat_box():
    def smoke_from(position, **gas):
        tables = {"emitters": {"it": {"bursts": [{"count": 1}], "speed": 0, "position": position}}}
        tables["colliders"] = {"wall": WALLS["on centres"]}
        world, air = gas_of(
            sources=[{"on": "it", "radius": 0.4, "smoke": 30}], tables=tables, **gas
        )
        world.step(2)
        return air.smoke

    assert smoke_from([-0.1, 0, 0])[:8].any()
    assert not smoke_from([-0.1, 0, 0])[8:].any()
    flat = {"resolution": [16, 16, 1], "size": [2, 2, 0.1]}
    assert smoke_from([-0.5, 0, 0], **flat).sum() / 64 == pytest.approx(np.pi * 0.4**2)
    assert not smoke_from([-0.5, 0, 30], **flat).any()


def test_one_that_is_turned_off_blows_on_nothing():
    world, _ = gas_of(wind=[1, 0, 0], tables={"forces": CARRIED, "emitters": {"dust": {}}})
    world.burst("dust", 1)
    for is_on in (True, False, True):
        world.set("gases.air.enabled", is_on)
        world.step(3)
        assert world.emitters["dust"].velocity[0, 0] == pytest.approx(float(is_on), abs=1e-3)


def test_cloth_and_a_models_shell_are_walls_too():
    cloth = {"type": "cloth", "size": [6, 6], "resolution": [3, 3], "pins": [*range(9)]}
    hot = {"position": [0, -0.5, 0], "smoke": 5, "heat": 2000}
    world, air = gas_of(sources=[hot], tables={"bodies": {"roof": cloth}})
    assert not np.ptp(world.bodies["roof"].position[:, 1])
    run(world, 1)
    assert air.smoke[:, 6].max() > 0.05
    assert not air.smoke[:, 8:].any()
    world.set("bodies.roof.touches", [])
    run(world, 0.5)
    assert air.smoke[:, 9:].max() > 0.05

    file = str(bundled_folder("assets") / "models" / "plate.glb")
    plate = {"type": "mesh", "file": file, "position": [0, 0, 0]}
    world, air = gas_of(wind=[0, 1, 0], tables={"colliders": {"plate": plate}})
    world.set(
        "colliders.plate.scale",
        0.6 / np.ptp(world.scene.colliders["plate"].mesh().vertices[:, 0]) * 2,
    )
    run(world, 0.5)
    assert abs(air.velocity_at((0, 0.2, 0))[1]) < 0.3
    assert world.colliders["plate"].force[1] > 0


def test_a_falling_crate_leaves_a_wake_and_the_wind_can_carry_one():
    crate = {"type": "rigid", "shape": BOX, "position": [0, 0.6, 0], "velocity": [0, -2, 0]}
    world, air = gas_of(tables={"bodies": {"crate": crate}})
    run(world, 0.4)
    assert air.velocity_at((0, 0.25, 0))[1] < -0.5

    forces = {"drag": {"type": "drag", "rate": 2, "wind_from": "air"}}
    crate = {"type": "rigid", "shape": BOX, "position": [-0.5, 0, 0]}
    world, _ = gas_of(wind=[1, 0, 0], tables={"bodies": {"crate": crate}, "forces": forces})
    run(world, 0.5)
    assert world.bodies["crate"].velocity[0, 0] == pytest.approx(1 - np.exp(-1), rel=0.15)


def test_a_flag_streams_in_it_as_in_a_plain_wind():
    def flown(**wind):
        flag = {"type": "cloth", "size": [1, 0.6], "resolution": [12, 8], "pins": "left-edge"}
        flag |= {"rotation": [90, 10, 0]}
        forces = GRAVITY | {"drag": {"type": "drag", "rate": 1, **wind}}
        tables = {"bodies": {"flag": flag}, "forces": forces}
        world, _ = gas_of(
            60, wind=[8, 0, 0], size=[3, 2, 2], resolution=[24, 16, 16], tables=tables
        )
        run(world, 0.5)
        return np.mean(
            [world.bodies["flag"].position.mean(axis=0) for _ in steps(world, 1)], axis=0
        )

    plain, limp = flown(wind=[8, 0, 0]), flown()
    assert np.linalg.norm(flown(wind_from="air") - plain) < 0.3 * np.linalg.norm(limp - plain)


@pytest.mark.both_devices
@pytest.mark.parametrize("kind", ["drag", "quadratic_drag"])
def test_wind_from_a_uniform_gas_is_that_wind(kind):
    def flown(**wind):
        forces = {"air": {"type": kind, "rate": 3, **wind}, "follower": {"type": "drag", "rate": 1}}
        forces["follower"] |= {"wind_from": "lead"}
        forces["lead"] = {"type": "drag", **wind}
        tables = {"forces": forces, "emitters": {"dust": {"speed": 2, "spread": 180}}}
        world, _ = gas_of(wind=[1, -2, 3], resolution=[8, 1, 8], tables=tables)
        world.burst("dust", 20)
        run(world, 0.3)
        return world.emitters["dust"].position

    np.testing.assert_allclose(flown(wind_from="air"), flown(wind=[1, -2, 3]), atol=1e-4)


@pytest.mark.both_devices
@pytest.mark.long_on_gpu
def test_which_forces_stir_it():
    def stirred(force):
        world, air = gas_of(tables={"forces": {"force": force}})
        world.step(2)
        return air

    assert not top_speed(stirred({"type": "gravity"}))
    assert not top_speed(stirred({"type": "drag", "rate": 5, "wind": [1, 0, 0]}))
    assert not top_speed(stirred({"type": "vortex", "targets": []}))
    assert top_speed(stirred({"type": "vortex"})) > 0.05
    region = {"type": "sphere", "radius": 0.4}
    fan = stirred({"type": "drag", "rate": 1e6, "wind": [2, 0, 0], "region": region})
    assert 1 < fan.velocity_at((0, 0, 0))[0] < 2.05


@pytest.mark.both_devices
def test_the_pointer_draws_smoke_toward_it():
    world, air = gas_of(sources=[puff((-0.4, 0, 0), smoke=1)])
    world.apply(Exert((Attractor(position=(0.5, 0, 0), strength=10, softening=0.3),)))
    run(world, 0.3)
    assert centroid(world, air.smoke)[0] > -0.3


@pytest.mark.both_devices
@pytest.mark.parametrize(
    ("tables", "volume"),
    [
        ({"emitters": {"it": {"bursts": [{"count": 7}], "speed": 0}}}, 7 * 4 / 3 * np.pi * 0.1**3),
        ({"colliders": {"it": {"type": "sphere", "radius": 0.4}}}, 4 * np.pi * 0.4**2 * 0.1),
        ({"bodies": {"it": {"type": "rigid", "shape": BOX, "touches": []}}}, 1.5 * 0.1),
        ({"bodies": {"it": {"type": "cloth", "size": [1, 0.5], "resolution": [4, 4]}}}, 0.5 * 0.1),
    ],
    ids=["particles", "collider", "rigid", "cloth"],
)
@pytest.mark.long_on_gpu
def test_a_source_on_something_gives_its_rate_times_that_volume(tables, volume):
    source = {"on": "it", "radius": 0.1, "smoke": 4, "start": 0.1}
    world, air = gas_of(sources=[source], tables=tables)
    run(world, 0.2)
    assert total(world, air.smoke) == pytest.approx(4 * 0.1 * volume, rel=0.02)


def test_names_follow_a_rename_and_a_force_may_share_the_gas_s():
    forces = {"air": {"type": "drag", "rate": 50, "wind_from": "air"}}
    tables = {"forces": forces, "emitters": {"dust": {"speed": 0}}}
    world, air = gas_of(wind=[1, 0, 0], sources=[{"on": "dust"}], tables=tables)
    world.rename("forces.air", "drag")
    assert world.scene.forces["drag"].wind_from == "air"
    world.rename("gases.air", "breeze")
    world.burst("dust", 1)
    run(world, 0.3)
    assert world.emitters["dust"].velocity[0, 0] == pytest.approx(1, abs=1e-3)
    assert air.velocity_at((0, 0, 0))[0] == 1
    with pytest.raises(sandbox.SceneError, match="an emitter has this name"):
        world.rename("gases.breeze", "dust")
    world.remove("gases.breeze")
    run(world, 0.3)
    assert world.emitters["dust"].velocity[0, 0] == pytest.approx(0, abs=1e-3)
