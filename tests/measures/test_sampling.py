"""What measures read, against closed forms, and how they follow rewinds and edits."""

import gc
import math
import pickle
import weakref
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sandbox
from sandbox import limits
from sandbox.editor import measuring
from sandbox.editor.pointer import Pick
from sandbox.scene.edits import with_values
from sandbox.scene.measures.measure import MEASURED, Measure
from sandbox.simulation.gauges import QUANTITIES
from sandbox.world import devices_of, instances, runtime_of
from sandbox.world.measures.series import Series

G = 9.81
CUBE = 'type = "rigid", shape = { type = "box", size = [1, 1, 1] }'
THROWN = {
    "points": 'bodies.ball = { type = "points", positions = [[0, 0, 0]], '
    "velocity = [3, 4, 0], mass = 2 }",
    "rigid": f"bodies.ball = {{ {CUBE}, velocity = [3, 4, 0], density = 2 }}",
    "emitter": "emitters.ball = { rate = 0, bursts = [{ count = 1 }], speed = 5, "
    "direction = [3, 4, 0], spread = 0, mass = 2, lifetime = 9 }",
}


def measured(text, **measures):
    """Each measure is a table, or a quantity of "ball"."""
    tables = {
        name: {"of": "ball", "quantity": each} if isinstance(each, str) else each
        for name, each in measures.items()
    }
    return with_values(sandbox.loads(text), [("measures", tables)])


def thrown(kind="points", **measures):
    return measured(
        f"forces.down = {{ type = 'gravity', acceleration = [0, -{G}, 0] }}\n{THROWN[kind]}",
        **measures,
    )


@pytest.mark.parametrize("kind", THROWN)
def test_a_projectile_follows_its_parabola_at_the_stated_times(kind):
    names = "position velocity speed acceleration momentum force energy kinetic_energy count"
    names += " potential_energy angular_momentum torque distance angle"
    world = sandbox.World(thrown(kind, **{name: name for name in names.split()}))
    world.step(60)
    t = world.measures["position"].time
    assert_allclose(t, np.arange(1, 61) / world.scene.simulation.step_rate)
    x, y, v, none = 3 * t, 4 * t - G * t**2 / 2, 4 - G * t, 0 * t
    expected = {
        "position": [x, y, none],
        "velocity": [none + 3, v, none],
        "speed": np.hypot(3, v),
        "acceleration": [none, none - G, none],
        "momentum": [none + 6, 2 * v, none],
        "force": [none, none - 2 * G, none],
        "energy": none + 25,
        "kinetic_energy": 9 + v**2,
        "potential_energy": 2 * G * y,
        "count": none + 1,
        "angular_momentum": [none, none, 2 * (x * v - 3 * y)],
        "torque": [none, none, -2 * G * 3 * (t - t[0] / 2)],  # The mean through each step.
        "distance": np.hypot(x, y),
        "angle": np.degrees(np.arctan2(x, -y)),
    }
    for name, values in expected.items():  # A particle is born within the first step.
        found = world.measures[name].values
        assert_allclose(found[1:], np.transpose(values)[1:], rtol=1e-3, atol=1e-3, err_msg=name)


def test_a_rewind_gives_the_same_bits_and_leaves_later_snapshots_alone():
    world = sandbox.World(thrown(p="position", f="force"))
    samples = world.measures["p"]
    world.step(10)
    early = world.snapshot()
    world.step(20)
    late, first = world.snapshot(), (samples.time, samples.values, world.measures["f"].values)
    world.restore(pickle.loads(pickle.dumps(early)))
    assert len(samples) == 10
    world.step(20)
    assert_array_equal(samples.values, first[1])
    world.restore(early)
    world.set("forces.down.acceleration", [0, 5, 0])
    world.step(30)
    world.restore(late)
    now = samples.time, samples.values, world.measures["f"].values
    assert [each.tobytes() for each in now] == [each.tobytes() for each in first]


def test_memory_is_bounded_and_the_latest_samples_are_kept():
    series = Series(Measure(of="a", quantity="speed", bins=limits.BINS))
    for step in range(6000):
        series.append(step, [step] * limits.BINS)
    rows = series.rows()
    assert 0.97 * limits.MEASURE_BYTES < rows.nbytes <= limits.MEASURE_BYTES
    assert_array_equal(rows[:, 1], np.arange(6000 - len(rows), 6000))
    assert_array_equal(series.rows(5900)[:, 0], np.arange(5900, 6000))


def test_a_sum_over_the_world_counts_effects_and_lets_go_of_those_that_end(monkeypatch):
    monkeypatch.setattr(instances, "_SPARE", 0)
    world, emitters = sandbox.World(measured("", alive={"quantity": "count"})), []
    puff = sandbox.loads("emitters.a = { rate = 0, bursts = [{ count = 7 }], lifetime = 0.1 }")
    for _ in range(2):
        world.spawn(puff)
        world.step(2)
        emitters += map(weakref.ref, runtime_of(world).actors("emitters").values())
        world.step(2 * instances.CHECK_EVERY)
    gc.collect()
    assert world.measures["alive"].values[[1, -1]].tolist() == [7, 0]
    assert emitters[0]() is None


def test_samples_outlive_renames_and_go_with_their_object():
    scene = thrown(
        y={"of": "ball", "quantity": "position", "component": "y"}, all={"quantity": "energy"}
    )
    plots = {"a": {"measures": ["y"]}, "b": {"measures": ["y", "all"], "formula": "2*y + t"}}
    world = sandbox.World(with_values(scene, [("plots", plots)]))
    samples = world.measures["y"]
    world.step(2)
    world.rename("bodies.ball", "stone")
    world.rename("measures.y", "my height")
    world.step(2)
    assert (len(samples), world.scene.measures["my height"].of) == (4, "stone")
    assert world.scene.plots["b"].formula == '2*"my height" + t'
    mark = world.snapshot()
    world.remove("bodies.stone")
    world.step()
    assert (list(world.measures), list(world.scene.plots)) == (["all"], ["b"])
    assert (world.scene.plots["b"].measures, world.scene.plots["b"].formula) == (("all",), "")
    with pytest.raises(sandbox.SandboxError, match="no longer"):
        len(samples)
    world.restore(mark)
    assert len(samples) == 4
    world.set('measures."my height".quantity', "velocity")
    world.step()
    assert samples.values == pytest.approx([4 - G * world.time])


def test_a_rename_never_turns_a_measure_to_another_object():
    text = THROWN["points"] + "\ncolliders.wall = { type = 'plane', position = [0, -5, 0] }"
    world = sandbox.World(measured(text, p={"of": "wall", "quantity": "position"}))
    world.rename("bodies.ball", "wall")
    world.step()
    world.remove("bodies.wall")
    assert world.measures["p"].values.tolist() == [[0, -5, 0]]


HANGING = """forces.down = "gravity"
[bodies.ball]
type = "points"
positions = [[0, 0, 0], [1, 0, 0], [0, -1.0981, 0], [1, -1.1962, 0]]
pins = [0, 1]
mass = 1
solver = "rk4"
ties = [
    { nodes = [0, 2], length = 1, stiffness = 100 },
    { nodes = [1, 3], length = 1, stiffness = 50 },
]
"""


def test_a_spring_keeps_its_number_when_another_is_cut():
    one = {
        name: {"of": "ball", "quantity": name, "spring": 1}
        for name in ("tension", "length", "strain")
    }
    cut = {"of": "ball", "quantity": "length", "spring": 0}
    node = {"of": "ball", "quantity": "position", "index": 3}
    world = sandbox.World(measured(HANGING, **one, cut=cut, node=node, most="strain"))
    world.step()
    world.cut("ball", [0])
    world.step()
    for name, value in {
        "tension": G,
        "length": 1 + G / 50,
        "strain": G / 50,
        "most": G / 50,
    }.items():
        assert_allclose(world.measures[name].values, value, rtol=1e-3)
    assert_allclose(world.measures["cut"].values, [1 + G / 100, math.nan], rtol=1e-3)
    assert_allclose(world.measures["node"].values[-1], [1, -1 - G / 50, 0], atol=1e-3)


def test_a_floor_and_a_joint_carry_their_weights():
    text = f"""forces.down = "gravity"
        colliders.floor = "plane"
        bodies.box = {{ {CUBE}, position = [0, 0.5, 0], density = 3 }}
        bodies.sign = {{ {CUBE}, position = [5, 3, 0], density = 2 }}
        joints.sign = {{ type = "hinge", bodies = ["sign"], position = [5, 4, 0] }}"""
    joint = {"of": "sign", "section": "joints"}
    world = sandbox.World(
        measured(
            text,
            load={"of": "floor", "quantity": "force", "component": "y"},
            pull=joint | {"quantity": "force", "component": "length"},
            lean=joint | {"quantity": "angle"},
            all={"quantity": "count"},
        )
    )
    world.step(30)
    latest = [each.values[-1] for each in world.measures.values()]
    assert latest == pytest.approx([-3 * G, 2 * G, 0, 2], rel=0.01, abs=1e-3)


def test_a_spinning_piece_has_the_energy_and_momentum_of_its_spin():
    text = """[bodies.ball]
        type = "rigid"
        shape = { type = "box", size = [1, 1, 1] }
        density = 6
        positions = [[0, 0, 0], [0, 3, 0]]
        spin = [0, 90, 0]"""
    one = {
        name: {"of": "ball", "quantity": name, "index": 1}
        for name in ("orientation", "kinetic_energy")
    }
    world = sandbox.World(measured(text, **one, spin="spin", turning="angular_momentum"))
    world.step(6)
    latest, half = (
        {name: each.values[-1] for name, each in world.measures.items()},
        math.pi / 4 * world.time,
    )
    assert_allclose(latest["orientation"], [0, math.sin(half), 0, math.cos(half)], atol=1e-4)
    assert_allclose(latest["kinetic_energy"], (math.pi / 2) ** 2 / 2, rtol=1e-4)  # I = m a² / 6
    assert_allclose([latest["spin"], latest["turning"]], [[0, 90, 0], [0, math.pi, 0]], atol=1e-3)


@pytest.mark.both_devices
def test_a_histogram_is_a_density_and_a_particle_is_followed_by_its_id():
    text = """[emitters.ball]
        rate = 0
        bursts = [{ count = 4000 }]
        speed = [1, 5]
        mass = 2
        lifetime = [0.05, 0.1]"""
    speeds = {"of": "ball", "quantity": "speed", "bins": 6, "range": [0, 3]}
    one = {"of": "ball", "quantity": "speed", "index": 3999}
    world = sandbox.World(
        measured(text, speeds=speeds, one=one, mean="speed", heat="kinetic_energy", n="count")
    )
    world.step(round(0.12 * world.scene.simulation.step_rate))
    found = {name: each.values for name, each in world.measures.items()}
    assert_allclose(found["speeds"][0], [0, 0, 0.25, 0.25, 0.25, 0.25], atol=0.03)
    assert_array_equal(world.measures["speeds"].edges, np.arange(7) / 2)
    assert (found["mean"][0], found["heat"][0]) == pytest.approx((3, 4000 * 31 / 3), rel=0.03)
    assert len(set(found["one"][~np.isnan(found["one"])])) == 1
    assert_array_equal(
        [found[name][-1] for name in ("one", "mean", "heat", "n")], [np.nan, np.nan, 0, 0]
    )


@pytest.mark.both_devices
def test_a_gas_is_read_at_a_point():
    text = """[gases.ball]
        position = [0, 0, 0]
        size = [2, 2, 2]
        resolution = [8, 8, 8]
        wind = [1, 0, 0]
        sources = [{ position = [0.4, -0.4, 0.1], radius = 0.3, smoke = 5, heat = 0 }]"""
    point = {"of": "ball", "position": [0.4, -0.4, 0.1]}
    outside = {"of": "ball", "quantity": "smoke", "position": [9, 0, 0]}
    at = {name: point | {"quantity": name} for name in ("velocity", "smoke", "pressure")}
    world = sandbox.World(measured(text, **at, outside=outside, mean="smoke"))
    world.step(3)
    latest, air = (
        {name: each.values[-1] for name, each in world.measures.items()},
        world.gases["ball"],
    )
    assert_allclose(latest["velocity"], [1, 0, 0], atol=0.02)
    assert latest["smoke"] == air.smoke[5, 2, 4] > 0 == latest["outside"]
    assert latest["pressure"] == pytest.approx(air.pressure[5, 2, 4])
    assert latest["mean"] == pytest.approx(air.smoke.mean())


@pytest.mark.parametrize(
    ("table", "error"),
    [
        (
            'measures.m = { of = "bal", quantity = "speed" }',
            'measures.m.of: no "bal" .* did you mean ball',
        ),
        (
            'measures.m = { of = "ball", quantity = "sped" }',
            "measures.m.quantity: .*did you mean speed",
        ),
        (
            'measures.m = { of = "ball", quantity = "smoke" }',
            'quantity: "ball" has no smoke: it has position',
        ),
        (
            'measures.m = { of = "ball", quantity = "speed", index = 1 }',
            "index: .* no node 1: they run from 0 to 0",
        ),
        (
            'measures.m = { of = "ball", quantity = "length", spring = 0 }',
            "m.spring: .* has no springs",
        ),
        (
            'measures.m = { of = "ball", quantity = "speed", component = "x" }',
            "component: speed is not a vector",
        ),
        (
            'measures.m = { of = "ball", quantity = "energy", bins = 4 }',
            "m.bins: there is no histogram",
        ),
        (
            'measures.m = { of = "ball", quantity = "force", section = "joints" }',
            'm.of: no "ball" in joints',
        ),
        ('measures.m = { quantity = "speed" }', "m.quantity: the whole world has no speed"),
        ('plots.a = { measures = ["q"] }', 'plots.a.measures: no "q"'),
        ('plots.a = { measures = ["p"], against = "p" }', 'plots.a.against: "p" is a vector'),
        (
            'plots.a = { measures = ["p"], formula = "1+2t" }',
            r"plots.a.formula: at character 4: .*2\*t",
        ),
        (
            'plots.a = { measures = ["p"], formula = "t*g" }',
            "plots.a.formula: at character 3: g is not known",
        ),
    ],
)
def test_an_error_names_its_place(table, error):
    position = 'measures.p = { of = "ball", quantity = "position" }'
    with pytest.raises(sandbox.SceneError, match=f"line 3: .*{error}"):
        sandbox.loads("\n".join([THROWN["points"], position, table]))


@pytest.mark.both_devices
def test_sums_and_histograms_of_many_particles_agree_with_numpy():
    text = """[emitters.ball]
        rate = 0
        bursts = [{ count = 70_000 }]
        position = [1, 2, 3]
        speed = [1, 5]
        mass = 0.5"""
    binned = {"of": "ball", "bins": 8, "range": [-1, 3], "position": [1, 2, 3]}
    world = sandbox.World(
        measured(
            text,
            centre="position",
            turning={"of": "ball", "quantity": "angular_momentum", "position": [0, 0, 1]},
            one={"of": "ball", "quantity": "velocity", "index": 69_999},
            total={"quantity": "momentum"},
            vy=binned | {"quantity": "velocity", "component": "y"},
            heat=binned | {"quantity": "kinetic_energy"},
            far=binned | {"quantity": "distance", "range": [0, 0.04]},
        )
    )
    world.step()
    gpu = devices_of(world).gpu
    read_back = gpu and gpu.traffic.downloaded
    world.step()
    assert not gpu or gpu.traffic.downloaded - read_back < 70_000 * 12  # Not even their places.
    latest, ball = (
        {name: each.values[-1] for name, each in world.measures.items()},
        world.emitters["ball"],
    )
    x, v = ball.position.astype(float), ball.velocity.astype(float)
    assert_array_equal(latest["one"], v[ball.id == 69_999][0])
    assert_allclose(latest["centre"], x.mean(axis=0), rtol=1e-6)
    assert_allclose(latest["total"], 0.5 * v.sum(axis=0), atol=0.1)
    assert_allclose(latest["turning"], 0.5 * np.cross(x - (0, 0, 1), v).sum(axis=0), atol=0.1)
    each = {
        "vy": v[:, 1],
        "heat": np.vecdot(v, v) / 4,
        "far": np.linalg.norm(x - (1, 2, 3), axis=1),
    }
    for name, values in each.items():
        counts, edges = np.histogram(values, world.measures[name].edges)
        assert_allclose(latest[name] * np.diff(edges) * len(x), counts, atol=2, err_msg=name)


@pytest.mark.both_devices
def test_measuring_changes_no_motion():
    text = """forces.down = "gravity"
        colliders.floor = "plane"
        emitters.spray = { rate = 900, position = [0, 0.01, 0], spread = 180 }
        bodies.ball = { type = "cloth", resolution = [4, 4], position = [0, 3, 0], touches = [] }"""
    load, flow = {"of": "floor", "quantity": "force"}, {"of": "spray", "quantity": "force"}
    every = measured(
        text, a="tension", b="acceleration", c={"quantity": "energy"}, d=flow, load=load
    )
    worlds = [sandbox.World(scene) for scene in (every, measured(text))]
    for world in worlds:
        world.step(4)
    assert_array_equal(*(world.emitters["spray"].position for world in worlds))
    assert_array_equal(*(world.bodies["ball"].position for world in worlds))
    is_known = worlds[0].emitters["spray"].device == "cpu"  # The GPU sums no loads.
    assert np.isfinite(worlds[0].measures["load"].values[-1]).all() == is_known
    assert any('"load" has no value' in each for each in worlds[0].messages) != is_known


@pytest.mark.thorough
def test_every_quantity_of_every_kind_can_be_read():
    scene = sandbox.load(Path(__file__).parents[1] / "scene" / "format-1-additions.toml")
    world = sandbox.World(with_values(scene, [("measures", {}), ("plots", {})]))
    world.step()
    start = world.snapshot()
    for section in MEASURED:
        for name in getattr(scene, section):
            pick = None if section in ("joints", "colliders") else Pick(name, 0, np.zeros(3))
            for offer in [*measuring.offers(world, (section, name), pick)][:-1]:
                axis = "x" if "bins" in offer.table else None
                tables = {
                    each: offer.table
                    | {"quantity": each, "component": axis if QUANTITIES[each].width > 1 else None}
                    for each in offer.quantities
                }
                world.set("measures", tables)
                world.step()
                assert [len(each) for each in world.measures.values()] == [1] * len(tables)
                if section == "bodies" and "index" in offer.table:
                    found = world.measures["position"].values[0]
                    assert_array_equal(found, world.bodies[name].position[0])
                world.restore(start)
