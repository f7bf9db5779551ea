"""Electric and magnetic forces, against closed forms, on everything that can have a charge."""

import math

import numpy as np
import pytest

from sandbox.forces.magnetic import loop_field
from sandbox.maths.vec import Vec
from tests.worlds import run, steps, thorough, world_of

pytestmark = pytest.mark.both_devices
MASS, CHARGE = 2.0, 3.0
ALONG_Z = {"type": "magnetic", "field": [0, 0, 4]}
TURNING = CHARGE * 4 / MASS  # rad/s
CARRIERS = ["particle", "verlet", "xpbd", thorough("rk4"), thorough("heun"), thorough("piece")]


def launched(carrier, forces, velocity, step_rate=120, charge=CHARGE, position=(0, 0, 0), **tables):
    """A world with one charge in it, and that charge."""
    start, speed = {"position": list(position), "charge": charge}, float(np.linalg.norm(velocity))
    if carrier == "particle":
        aim = {"speed": speed, "direction": velocity if speed else [0, 1, 0]}
        emitter = {"mass": MASS, "lifetime": 1e6, **start, **aim}
        world = world_of(step_rate, forces=forces, emitters={"it": emitter}, **tables)
        world.burst("it", 1)
        return world, world.emitters["it"]
    cube = {"type": "rigid", "shape": {"type": "box", "size": [1, 1, 1]}, "density": MASS}
    body = cube if carrier == "piece" else {"type": "points", "mass": MASS, "solver": carrier}
    if carrier == "xpbd":  # It is of first order, so it needs short substeps for a true place.
        body["substep_rate"] = 12_000
    bodies = {"it": body | start | {"velocity": velocity}}
    world = world_of(step_rate, forces=forces, bodies=bodies, **tables)
    return world, world.bodies["it"]


def speed_of(it):
    return np.linalg.norm(it.velocity[0])


@pytest.mark.parametrize("carrier", [*CARRIERS, thorough("adaptive")])
def test_a_charge_circles_with_the_radius_and_the_period_of_a_cyclotron(carrier):
    world, it = launched(carrier, {"b": ALONG_Z}, [3, 0, 0])
    radius = 3 / TURNING
    for time in steps(world, math.tau / TURNING):
        angle = TURNING * time  # Clockwise about the field, for a positive charge.
        expected = radius * np.array([math.sin(angle), math.cos(angle) - 1, 0])
        assert it.position[0] == pytest.approx(expected, abs=2e-3 * radius)


def test_a_long_step_turns_it_by_boriss_angle():
    world, it = launched("particle", {"b": ALONG_Z}, [3, 0, 0], step_rate=6)
    world.step()
    angle = 2 * math.atan(TURNING / 6 / 2)  # Short of the true one by a share θ² / 12.
    assert it.velocity[0] == pytest.approx([3 * math.cos(angle), -3 * math.sin(angle), 0], abs=1e-5)


@pytest.mark.parametrize("step_rate", [2, thorough(120)])
@pytest.mark.parametrize("carrier", ["particle", "verlet", thorough("euler"), thorough("rk4")])
def test_after_100_turns_the_speed_is_the_same_however_long_the_step(carrier, step_rate):
    world, it = launched(carrier, {"b": ALONG_Z}, [3, 0, 0], step_rate)
    run(world, 100 * math.tau / TURNING)
    assert speed_of(it) == pytest.approx(3, rel=1e-4)
    if carrier != "euler":
        centre = [0, -3 / TURNING, 0]
        assert math.dist(it.position[0], centre) == pytest.approx(3 / TURNING, rel=1e-3)


@pytest.mark.parametrize("carrier", CARRIERS)
def test_several_fields_in_regions_do_no_work_together(carrier):
    region = {"type": "sphere", "radius": 0.2, "falloff": 1}
    forces = {
        "b": ALONG_Z,
        "patch": {"type": "magnetic", "field": [30, 5, 0], "region": region},
        "coil": {"type": "magnetic", "field": [0, 20, 3], "radius": 1, "position": [0, 0.5, 0]},
    }
    world, it = launched(carrier, forces, [3, 1, 0.1], step_rate=20)
    run(world, 2)
    assert speed_of(it) == pytest.approx(math.hypot(3, 1, 0.1), rel=1e-5)


@pytest.mark.parametrize("carrier", ["particle", "verlet"])
def test_it_does_no_work_through_bounces(carrier):
    box = {"type": "box", "inside": True, "size": [0.7, 0.7, 0.7], "restitution": 1}
    world, it = launched(carrier, {"b": ALONG_Z}, [3, 1, 0], 30, colliders={"box": box})
    run(world, 3)
    assert speed_of(it) == pytest.approx(math.hypot(3, 1), rel=1e-4)


@pytest.mark.cpu
@pytest.mark.parametrize("carrier", ["xpbd", thorough("piece")])
def test_it_does_no_work_on_a_charge_that_is_whirled_on_a_rod(carrier):
    if carrier == "piece":
        rod = {"type": "distance", "bodies": ["it"], "position": [0, 1, 0]}
        world, _ = launched(carrier, {"b": ALONG_Z}, [1, 0, 0], joints={"rod": rod})
    else:
        ends = {"positions": [[0, 0, 0], [0, 1, 0]], "velocities": [[1, 0, 0], [0, 0, 0]]}
        rod = {"springs": [[0, 1]], "pins": [1], "stiffness": 1e6, "substep_rate": 6000}
        body = {"type": "points", "mass": MASS, "charge": CHARGE, **ends, **rod}
        world = world_of(forces={"b": ALONG_Z}, bodies={"it": body})
    run(world, 2)
    assert speed_of(world.bodies["it"]) == pytest.approx(1, rel=2e-3)


def test_particles_that_are_born_within_a_step_keep_their_speed_too():
    emitter = {"rate": 97, "speed": 3, "direction": [1, 0, 0], "mass": MASS, "charge": CHARGE}
    world = world_of(10, forces={"b": ALONG_Z}, emitters={"it": emitter})
    run(world, 1)
    speeds = np.linalg.norm(world.emitters["it"].velocity, axis=1)
    assert len(speeds) > 90
    assert speeds == pytest.approx(3, rel=1e-5)


@pytest.mark.parametrize(("charge", "step_rate"), [(CHARGE, 120), (-40, 5)])
@pytest.mark.parametrize("carrier", CARRIERS)
def test_crossed_fields_drift_at_e_cross_b_whatever_the_charge(carrier, charge, step_rate):
    """What is launched at that velocity goes straight on, as in a velocity selector."""
    electric, magnetic = np.array([0, 2, 0]), np.array(ALONG_Z["field"])
    drift = np.cross(electric, magnetic) / (magnetic @ magnetic)
    forces = {"b": ALONG_Z, "e": {"type": "electric", "field": electric.tolist()}}
    world, it = launched(carrier, forces, drift.tolist(), step_rate, charge)
    run(world, 1)
    assert it.position[0] == pytest.approx(drift, abs=1e-5)


def test_from_rest_crossed_fields_make_a_cycloid_and_keep_the_energy():
    forces = {"b": ALONG_Z, "e": {"type": "electric", "field": [0, 2, 0]}}
    world, it = launched("particle", forces, [0, 0, 0])
    for time in steps(world, 1.5):
        angle = TURNING * time
        cycloid = 0.5 / TURNING * np.array([angle - math.sin(angle), 1 - math.cos(angle), 0])
        assert it.position[0] == pytest.approx(cycloid, abs=2e-4)
        assert world.energy().total == pytest.approx(0, abs=1e-5)


def test_with_drag_crossed_fields_settle_at_the_hall_angle():
    forces = {"b": ALONG_Z, "e": {"type": "electric"}, "air": {"type": "drag", "rate": 8}}
    world, it = launched("particle", forces, [0, 0, 0], step_rate=10)
    run(world, 4)
    expected = CHARGE / MASS * np.array([8, -TURNING, 0]) / (8**2 + TURNING**2)
    assert it.velocity[0] == pytest.approx(expected, abs=1e-5)


def test_an_alternating_field_shakes_a_charge_by_its_closed_form():
    field = {"type": "electric", "field": [0, 5, 0], "frequency": 0.5, "phase": 90}
    world, it = launched("particle", {"e": field}, [0, 0, 0])
    for time in steps(world, 1):
        expected = 5 * CHARGE / MASS / math.pi * (math.cos(math.pi * time) - 1)
        assert it.velocity[0, 1] == pytest.approx(expected, abs=1e-3)


def test_what_has_no_charge_feels_neither_and_a_new_charge_does():
    forces = {"b": ALONG_Z, "e": {"type": "electric"}}
    world, it = launched("particle", forces, [0, 0, 1], charge=0)
    run(world, 0.1)
    assert it.velocity[0] == pytest.approx([0, 0, 1])
    world.set("emitters.it.charge", 1)
    run(world, 0.1)
    assert it.velocity[0, 0] > 0 > it.velocity[0, 1]


@pytest.mark.parametrize(
    "point", [(0, 0, 0), (0, 2, 0), (1e-6, 0.5, 0), (0.5, 0.3, -0.4), (0.9, 0.2, 0), (3, -4, 5)]
)
def test_a_loop_has_the_field_of_biot_and_savart(point):
    angles = np.linspace(0, math.tau, 2000, endpoint=False)
    wire = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    apart = np.array(point) - wire
    parts = np.cross(np.cross([0, 1, 0], wire), apart) / np.linalg.norm(apart, axis=1)[:, None] ** 3
    found = loop_field(Vec.of(point), Vec(0.0, 1.0, 0.0), float)
    assert found == pytest.approx(parts.mean(axis=0), rel=1e-4, abs=1e-12)


@pytest.mark.parametrize("position", [(1, 0, 0), (1e9, 0, 0)])
def test_a_loop_is_finite_on_its_wire_and_far_away(position):
    forces = {"coil": {"type": "magnetic", "field": [0, 1e6, 0], "radius": 1}}
    world, it = launched("particle", forces, [0, 0, 1e-3], position=position)
    world.step(3)
    assert speed_of(it) == pytest.approx(1e-3, rel=1e-3)


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
def test_a_charged_cloth_turns_on_the_gpu_as_on_the_cpu():
    cloth = {"type": "cloth", "resolution": [4, 4], "total_mass": 16 * MASS, "charge": CHARGE}
    bodies = {"it": cloth | {"velocity": [3, 0, 0], "pins": [], "substep_rate": 480}}
    worlds = [world_of(device=on, forces={"b": ALONG_Z}, bodies=bodies) for on in ("cpu", "gpu")]
    for world in worlds:
        run(world, 0.25)
    on_cpu, on_gpu = (world.bodies["it"] for world in worlds)
    assert on_gpu.device == "gpu"
    assert on_cpu.velocity[:, 1].mean() < -2
    assert on_gpu.position == pytest.approx(on_cpu.position, abs=2e-3)
