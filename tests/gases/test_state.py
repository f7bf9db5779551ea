"""Limits, edits, snapshots and what scripts see."""

import pickle

import numpy as np
import pytest

import sandbox
from sandbox import limits
from sandbox.appearance.items import Lines
from sandbox.appearance.volumes import FLOW, SMOKE, Slice, Volume
from sandbox.history.rewind import RewindHistory
from sandbox.schema.declarations import params
from sandbox.systems.gases.gas import Gas, GasSource
from sandbox.world import instant_of, watch
from tests.gases.boxes import CARRIED, gas_of, puff, top_speed
from tests.worlds import bits, run, scene_of, thorough


def busy(device=None, threads=None, resolution=(20, 24, 18)):
    fire = {"position": [0, -0.6, 0], "fuel": 5, "heat": 6000, "flicker": 1, "smoke": 1}
    ball = {"type": "sphere", "radius": 0.25, "motion": {"type": "orbit", "radius": 0.3}}
    tables = {
        "colliders": {"ball": ball, "floor": {"type": "plane", "position": [0, -1, 0]}},
        "forces": CARRIED | {"eddies": {"type": "turbulence", "targets": ["air"]}},
        "emitters": {"dust": {"rate": 100, "position": [0, -0.6, 0], "spread": 90}},
    }
    gas = {"sources": [fire], "vorticity": 2, "viscosity": 0.01, "wind": [0.3, 0, 0]}
    return gas_of(30, device, threads, tables, resolution=resolution, **gas)


@pytest.mark.both_devices
def test_a_snapshot_and_its_pickle_go_on_to_the_same_bits():
    world, _ = busy()
    world.step(4)
    mark = world.snapshot()

    def ending():
        world.step(2)
        world.set("gases.air.wind", [0, 0, 1])
        world.step(2)
        return bits(world)

    expected = ending()
    world.set("gases.air.resolution", [8, 8, 8])
    for each in (mark, pickle.loads(pickle.dumps(mark))):
        world.step()
        world.restore(each)
        assert ending() == expected


def test_threads_change_nothing():
    worlds = [busy(threads=threads, resolution=(40, 40, 30))[0] for threads in (1, 2, 3)]
    for world in worlds:
        world.step(5)
    assert bits(worlds[0]) == bits(worlds[1]) == bits(worlds[2])


@pytest.mark.gpu
def test_both_devices_agree_and_a_step_reads_nothing_back(gpu):
    (cpu, theirs), (card, ours) = busy("cpu"), busy("gpu")
    card.step()
    waits = gpu.traffic.waits
    card.step(5)
    assert gpu.traffic.waits == waits
    cpu.step(6)
    assert (ours.device, card.emitters["dust"].device) == ("gpu", "gpu")
    for key in ("velocity", "smoke", "temperature", "fuel"):
        expected = getattr(theirs, key)
        np.testing.assert_allclose(getattr(ours, key), expected, atol=0.01 * abs(expected).max())
    np.testing.assert_allclose(
        card.emitters["dust"].position, cpu.emitters["dust"].position, atol=2e-3
    )


@pytest.mark.gpu
def test_the_cpu_takes_over_whole_when_the_card_is_full(gpu, monkeypatch):
    world = sandbox.World(busy("cpu")[0].scene, device="gpu")
    world.step(3)
    before = world.gases["air"].fuel.sum()
    monkeypatch.setattr(gpu.allocator, "block_size", gpu.allocator.block_size)
    monkeypatch.setattr(gpu.allocator, "_free", type(gpu.allocator._free)(list))
    monkeypatch.setattr(gpu.allocator, "budget", 0)
    world.step()
    assert world.gases["air"].device == "cpu"
    assert "taken over" in world.messages[-1]
    assert world.gases["air"].fuel.sum() > before


def on_sliders(declaration, keys, random):
    """Half are at an end of their range."""
    values = {}
    for key in keys:
        about = params(declaration)[key]
        shape = (3,) if key in ("wind", "velocity", "size") else ()
        share = (2 * random.random(shape) - 0.5).clip(0, 1)
        low, high = about.slider or about.limits
        values[key] = (low + (high - low) * share).tolist()
    return values


@pytest.mark.parametrize("seed", [*range(12), *map(thorough, range(12, 300))])
def test_no_setting_on_a_slider_blows_up(seed):
    random = np.random.default_rng(seed)
    numbers = [key for key, about in params(Gas).items() if about.slider]
    gas = on_sliders(Gas, [key for key in numbers if key not in ("position", "resolution")], random)
    source = on_sliders(
        GasSource, ("radius", "smoke", "heat", "fuel", "velocity", "flicker"), random
    )
    resolution = random.integers(2, 20, 3)
    resolution[random.integers(3)] **= random.integers(2)
    size, step_rate = np.array(gas["size"]), int(random.choice([10, 30, 120]))
    colliders = [
        {},
        {"room": {"type": "box", "inside": True, "size": (0.9 * size).tolist()}},
        {"paddle": {"type": "box", "size": (size * (0.6, 0.1, 0.4)).tolist(), "spin": [0, 9, 200]}},
    ][seed % 3]
    world, air = gas_of(
        step_rate,
        resolution=resolution.tolist(),
        sources=[source],
        tables={"colliders": colliders},
        **gas,
    )
    speeds = []
    for _ in range(8):
        world.step(15)
        speeds.append(top_speed(air))
    for values in (air.smoke, air.fuel, air.temperature + 293):
        assert 0 <= values.min() <= values.max() < 1e5
    # What its wind, its jet, a free rise or fall through the box, and its burning could give.
    lift = gas["buoyancy"] * 1e4 + gas["weight"] * air.smoke.max()
    growth = gas["expansion"] * min(gas["burn_rate"], source["fuel"] + 1) + 4
    assert max(speeds) < 3 * (40 + np.sqrt(2 * lift * size[1]) + growth * size.max()), speeds


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"resolution": [2000, 2000, 2000]}, "8,000,000,000 cells, and the limit is"),
        ({"resolution": [64, 1, 1]}, "only one axis"),
        ({"resolution": [0, 4, 4]}, "from 1 to"),
        ({"sources": [{}] * 257}, "the limit is 256"),
        ({"sources": [{"on": "nobody"}]}, 'no "nobody" in emitters or bodies or colliders'),
    ],
)
def test_what_cannot_be_is_refused(keys, words):
    with pytest.raises(sandbox.SceneError, match=words):
        scene_of(gases={"air": keys})


def test_a_grid_too_large_for_memory_is_refused_before_it_is_allocated(monkeypatch):
    monkeypatch.setattr(limits, "total_memory", lambda: 2**32)
    world, air = gas_of()
    with pytest.raises(sandbox.SceneError, match=r"gases\.air.* of memory, and this machine has 4"):
        world.set("gases.air.resolution", [400, 400, 400])
    assert air.smoke.shape == (16, 16, 16)


def test_rewinding_keeps_to_its_budget():
    world, _ = busy()
    budget = 5 * 2**20
    history = RewindHistory(world, budget)
    watch(world, lambda _: history.stepped(1.0))
    for _ in range(30):
        world.step()
        held = [len(pickle.dumps(each.snapshot.state)) for each in history._checkpoints]
        assert sum(held) <= budget
    expected = bits(world)
    assert history.seek(history.start + 1)
    assert history.seek(30)
    assert bits(world) == expected


@pytest.mark.both_devices
@pytest.mark.parametrize("resolution", [(9, 8, 7), (1, 8, 7), (9, 1, 7)])
def test_voxels_have_the_scripts_arrays_and_the_smokes_colours(resolution):
    red, blue = (
        puff((0, y, y), smoke=1, heat=50) | {"color": c} for y, c in ((0.4, "red"), (-0.3, "blue"))
    )
    world, air = gas_of(resolution=resolution, sources=[red, blue], wind=[0.1, 0.2, 0.3])
    world.step(2)
    (volume,) = instant_of(world).items["air"]
    assert isinstance(volume, Volume)
    smoke, flow = (volume.voxels.layer(number).transpose(2, 1, 0, 3) for number in (SMOKE, FLOW))
    np.testing.assert_allclose(flow[..., :3], air.velocity, atol=1e-6)
    np.testing.assert_array_equal([smoke[..., 3], flow[..., 3]], [air.smoke, air.temperature])
    np.testing.assert_allclose(smoke[..., 0] + smoke[..., 2], air.smoke, atol=0.02)
    assert smoke[..., 4:, 0].sum() > 10 * smoke[..., 4:, 2].sum()


def test_streak_lines_follow_the_wind_and_a_slice_shows_a_spinning_core():
    streaks = {"first": [-0.9, -0.5, 0], "last": [-0.9, 0.5, 0], "count": 3, "seconds": 9}
    world, _ = gas_of(wind=[1, 0.25, 0], streaks=streaks)
    run(world, 1)
    (lines,) = (each for each in instant_of(world).items["air"] if isinstance(each, Lines))
    x, y, _ = lines.ends.reshape(-1, 3).T
    assert x.max() == pytest.approx(0.1)
    assert set((y - 0.25 * (x + 0.9)).round(6)) == {-0.5, 0, 0.5}

    drum = {"type": "sphere", "radius": 0.9, "inside": True, "spin": [0, 0, np.degrees(1)]}
    section = {"show": "vorticity", "range": 2}
    gas = {"resolution": [32, 32, 1], "viscosity": 1, "slice": section}
    world, _ = gas_of(tables={"colliders": {"drum": drum}}, **gas)
    run(world, 1)
    (picture,) = (each for each in instant_of(world).items["air"] if isinstance(each, Slice))
    assert picture.image[0, 0, 3] == 0
    np.testing.assert_allclose(picture.image[16, 16], [255, 240, 194, 255], atol=12)


def test_velocity_at_says_what_is_wrong_with_its_points():
    _, air = gas_of(wind=[1, 2, 3])
    np.testing.assert_array_equal(air.velocity_at([[1e30, 0, 0]]), [[1, 2, 3]])
    assert air.velocity_at(np.zeros((0, 3))).shape == (0, 3)
    for points, words in (([1, 2], "shape"), ("here", "numbers"), ([0, np.nan, 0], "not a number")):
        with pytest.raises(sandbox.SandboxError, match=words):
            air.velocity_at(points)
