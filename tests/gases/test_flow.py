"""The flow against closed forms and published figures."""

import numpy as np
import pytest

from sandbox.systems.gases import cells
from sandbox.systems.gases.passes import cpu
from tests.gases.boxes import (
    cell_of,
    centres,
    centroid,
    divergence,
    gas_of,
    puff,
    top_speed,
    total,
)
from tests.worlds import run, steps, thorough

pytestmark = pytest.mark.both_devices

BALL = {"type": "sphere", "radius": 0.3, "position": [0.1, 0.2, 0]}
FLAT = [(1, 24, 18), (21, 1, 16), (19, 24, 1)]


@pytest.mark.parametrize("resolution", [(16, 16, 16), (21, 9, 13), FLAT[1], thorough((40, 7, 2))])
@pytest.mark.long_on_gpu
def test_no_air_is_made_or_lost_after_any_step(resolution):
    sources = [{"position": [0, -0.6, 0], "heat": 900}, {"velocity": [3, 0, 1], "size": [0, 1, 1]}]
    ball = BALL | {
        "position": [0.5, 0, 0],
        "motion": {"type": "oscillate", "amplitude": [0, 0, 0.4]},
    }
    tables = {"colliders": {"ball": ball}, "forces": {"eddies": {"type": "turbulence"}}}
    world, air = gas_of(
        resolution=resolution, wind=[1, 0, 0.5], vorticity=3, sources=sources, tables=tables
    )
    for _ in steps(world, 0.3):
        is_air = air.pressure != 0
        assert is_air.mean() > 0.8
        assert abs(divergence(world)[is_air]).max() * cell_of(world).min() < 1e-3 * top_speed(air)


@pytest.mark.parametrize("resolution", [(24, 20, 16), FLAT[0], *map(thorough, FLAT[1:])])
def test_a_uniform_wind_stays_so_and_carries_a_puff_whole(resolution, step_rate):
    wind = np.array([1.3, 0.7, -0.9]) * (np.array(resolution) > 1)
    sources = [puff(-0.25 * wind, smoke=2)]
    world, air = gas_of(step_rate, resolution=resolution, wind=wind.tolist(), sources=sources)
    world.step()
    start, amount, peak = centroid(world, air.smoke), air.smoke.sum(), air.smoke.max()
    run(world, 0.4)
    np.testing.assert_allclose(air.velocity, np.broadcast_to(wind, air.velocity.shape), atol=1e-5)
    np.testing.assert_allclose(centroid(world, air.smoke), start + 0.4 * wind, atol=0.01)
    assert air.smoke.sum() == pytest.approx(amount, rel=0.002)
    assert 0 <= air.smoke.min() < air.smoke.max() <= peak * (1 + 1e-6)


@pytest.mark.long_on_gpu
def test_advection_is_of_second_order_or_better():
    """A wide, soft pattern that only shifts. Its source leaves the same one on any grid."""

    def error(count):
        world, air = gas_of(count / 2, resolution=[count, 8, 1], wind=[0.37, 0, 0])
        x = centres(world)[:, 0, 0, 0]
        bump = lambda at: np.exp(-(((x - at) / 0.2) ** 2))  # noqa: E731
        ribs = zip(x.tolist(), bump(-0.2).tolist(), strict=True)
        rib = {"radius": 1e-6, "size": [2 / count, 9, 0]}
        world.set("gases.air.sources", [puff((at, 0, 0), smoke=s) | rib for at, s in ribs])
        world.step()
        before = air.smoke[:, 4, 0]
        run(world, 1)
        shifted = np.fft.irfft(
            np.fft.rfft(before) * np.exp(-2j * np.pi * np.fft.rfftfreq(count, 2 / count) * 0.37)
        )
        return abs(air.smoke[:, 4, 0] - shifted).sum() / before.sum()

    assert error(128) < error(64) / 4


@pytest.mark.long_on_gpu
def test_a_sealed_room_keeps_its_smoke_as_that_rises_and_spreads(step_rate):
    room = {"room": {"type": "box", "inside": True, "size": [1.8] * 3}}
    sources = [puff((0, -0.4, 0), heat=100, smoke=1)]
    world, air = gas_of(step_rate, resolution=[24] * 3, sources=sources, tables={"colliders": room})
    world.step()
    amount = air.smoke.sum()
    run(world, 2)
    assert centroid(world, air.smoke)[1] > 0.2
    assert air.smoke.sum() == pytest.approx(amount, rel=0.1)


@pytest.mark.cpu
@pytest.mark.parametrize("resolution", [(64, 9, 9), (45, 45, 45), (70, 5, 1)])
def test_no_pass_reads_beyond_its_tables(resolution, monkeypatch):
    def fenced(size, dtype):
        return np.full(size + 2**15, np.nan, dtype)[2**14 : -(2**14)]

    for module in (cpu, cells):
        monkeypatch.setattr(module, "aligned_empty", fenced)
    wind, sources = [0, -9, -9], [{"velocity": [3, 0, 0], "smoke": 1, "radius": 0.5}]
    world, air = gas_of(resolution=resolution, wind=wind, sources=sources, vorticity=1)
    world.step(2)
    assert air.velocity[..., 0].max() > 0.5
    assert np.isfinite(air.velocity_at([(9, 9, 9), (-9, -9, -9)])).all()
    assert np.isfinite(air.fuel).all()


def test_a_sealed_room_in_a_wind_is_still_from_the_first_step():
    room = {"room": {"type": "box", "inside": True, "size": [1.5] * 3}}
    world, air = gas_of(wind=[3, 0, 0], sources=[{"heat": 300}], tables={"colliders": room})
    world.step()
    inside = (slice(2, -2),) * 3
    assert abs(divergence(world)[inside]).max() / 8 < 1e-3 * top_speed(air) < 1e-3


GHIA_HEIGHTS = 0.1016, 0.2813, 0.4531, 0.6172, 0.8516, 0.9531
GHIA = {
    100: (-0.0643, -0.1566, -0.2109, -0.1364, 0.2315, 0.6872),
    400: (-0.1461, -0.3273, -0.1712, 0.0214, 0.2909, 0.5589),
}


@pytest.mark.long_on_gpu
@pytest.mark.parametrize(("reynolds", "seconds"), [(100, 10), (400, 25)])
def test_the_lid_driven_cavity_of_ghia_ghia_and_shin(reynolds, seconds, step_rate):
    def wall(position, normal, **keys):
        return {"type": "plane", "position": position, "normal": normal, **keys}

    colliders = {
        "lid": wall([0, 0.5, 0], [0, -1, 0], surface_velocity=[1, 0, 0]),
        "floor": wall([0, -0.5, 0], [0, 1, 0]),
        "left": wall([-0.5, 0, 0], [1, 0, 0]),
        "right": wall([0.5, 0, 0], [-1, 0, 0]),
    }
    gas = {"size": [1, 1, 0.1], "resolution": [128, 128, 1], "viscosity": 1 / reynolds}
    world, air = gas_of(step_rate, tables={"colliders": colliders}, **gas)
    run(world, seconds)
    found = air.velocity_at([(0, height - 0.5, 0) for height in GHIA_HEIGHTS])[:, 0]
    np.testing.assert_allclose(found, GHIA[reynolds], atol=0.02)


def wake_of_cylinder(reynolds, seconds):
    """Its diameter and the wind are 1. Returns the world, and the speed across its wake."""
    rod = {"type": "capsule", "radius": 0.5, "rotation": [90, 0, 0]}
    nudge = {"position": [1.5, 0, 0], "radius": 0.5, "velocity": [0, 0.5, 0], "duration": 1}
    gas = {"position": [4, 0, 0], "size": [20, 14, 1], "resolution": [200, 140, 1]}
    gas |= {"wind": [1, 0, 0], "viscosity": 1 / reynolds, "sources": [nudge]}
    world, air = gas_of(10, tables={"colliders": {"rod": rod}}, **gas)
    return world, np.array([air.velocity_at((3, 0, 0))[1] for _ in steps(world, seconds)])


@pytest.mark.long_on_gpu
def test_a_cylinder_sheds_vortices_at_williamsons_strouhal_number():
    across = wake_of_cylinder(100, 80)[1][400:]
    upward = np.flatnonzero((across[:-1] < 0) & (across[1:] >= 0))
    assert across.std() > 0.2
    assert 10 / np.diff(upward).mean() == pytest.approx(0.164, rel=0.1)


@pytest.mark.cpu
def test_at_a_reynolds_number_of_30_it_sheds_none_and_has_its_drag():
    world, across = wake_of_cylinder(30, 70)
    swings = abs(across).reshape(-1, 100).max(axis=1)
    assert (np.diff(swings) < 0).all()
    assert swings[-1] < 0.02 * swings[0]
    sucker_and_brauer = 1.18 + 6.8 / 30**0.89 + 1.96 / 30**0.5 - 0.0004 * 30
    coefficient = world.colliders["rod"].force / (1.2 / 2)
    np.testing.assert_allclose(coefficient, [sucker_and_brauer, 0, 0], rtol=0.1, atol=0.01)


@pytest.mark.parametrize(
    "resolution", [(16, 16, 16), (15, 23, 15), (33, 32, 1), thorough((48,) * 3)]
)
@pytest.mark.long_on_gpu
def test_a_hot_blob_rises_and_is_mirror_symmetric(resolution):
    world, air = gas_of(resolution=resolution, sources=[puff((0, -0.4, 0), heat=100, smoke=1)])
    run(world, 0.5)
    assert centroid(world, air.temperature)[1] > -0.3
    for axis in (0, 2):
        np.testing.assert_allclose(air.temperature, np.flip(air.temperature, axis), atol=1)


def test_a_warm_ball_starts_to_rise_at_two_thirds_of_its_buoyancy():
    """A sphere drags half its own volume along."""
    world, air = gas_of(resolution=[32] * 3, sources=[puff(heat=30)], buoyancy=0.01)
    world.step()
    assert air.velocity_at((0, 0, 0))[1] == pytest.approx(2 / 3 * 0.3 / 30, rel=0.03)


@pytest.mark.parametrize("viscosity", [0.02, 0.3])
@pytest.mark.long_on_gpu
def test_a_sliding_floor_drags_the_air_as_in_stokes_first_problem(viscosity):
    from scipy.special import erfc

    floor = {"type": "plane", "position": [0, -1, 0], "surface_velocity": [1, 0, 0]}
    gas = {"size": [40, 2, 1], "resolution": [40, 48, 1], "viscosity": viscosity}
    world, air = gas_of(tables={"colliders": {"floor": floor}}, **gas)
    run(world, 0.5)
    height = centres(world)[20, :, 0, 1] + 1
    expected = erfc(height / (2 * np.sqrt(viscosity * 0.5)))
    np.testing.assert_allclose(air.velocity[20, :, 0, 0], expected, atol=0.02)


@pytest.mark.long_on_gpu
def test_a_ball_that_starts_to_move_stirs_a_potential_flow():
    ball = {"type": "sphere", "radius": 0.25, "motion": {"type": "linear", "velocity": [1, 0, 0]}}
    world, air = gas_of(1000, resolution=[40] * 3, tables={"colliders": {"ball": ball}})
    world.step()
    ahead, beside = air.velocity_at([(0.4, 0, 0), (0, 0.4, 0)])[:, 0]
    dipole = (0.25 / 0.4) ** 3
    assert ahead == pytest.approx(dipole, rel=0.3)
    assert beside == pytest.approx(-dipole / 2, rel=0.3)


@pytest.mark.long_on_gpu
def test_a_source_gives_its_rate_times_its_volume_however_small():
    for radius in (0.5, 0.02):
        source = {"position": [0.03, 0, 0], "radius": radius, "smoke": 3, "start": 0.05}
        world, air = gas_of(sources=[source | {"duration": 0.01, "interval": 0.1}])
        run(world, 0.3)
        expected = 3 * 0.03 * 4 / 3 * np.pi * radius**3
        assert total(world, air.smoke) == pytest.approx(expected, rel=0.05 if radius > 0.1 else 0.5)


@pytest.mark.long_on_gpu
def test_confinement_keeps_eddies_alive():
    def energy(vorticity):
        jet = {"velocity": [0, 2, 0], "duration": 0.1, "position": [0, -0.5, 0]}
        world, air = gas_of(resolution=[32, 32, 1], sources=[jet], vorticity=vorticity)
        run(world, 1)
        return (air.velocity**2).sum()

    assert energy(3) > 1.5 * energy(0)


@pytest.mark.thorough
def test_eddies_leave_by_the_outlet_without_clogging_it():
    post = {"type": "sphere", "radius": 0.3, "position": [-1.5, 0.01, 0]}
    flat = {"size": [6, 3, 1], "resolution": [120, 60, 1], "wind": [2, 0, 0]}
    world, air = gas_of(**flat, tables={"colliders": {"post": post}})
    run(world, 20)
    outlet = air.velocity[-1, :, 0, 0]
    assert outlet.min() > 0
    assert outlet.mean() == pytest.approx(2, rel=0.2)
