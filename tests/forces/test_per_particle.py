"""Whatever runs a force over a block gives what its plain function gives for each particle."""

import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from sandbox.compute.jit import Kernel, inline
from sandbox.compute.scheduler import TILE
from sandbox.forces import FORCES
from sandbox.forces.flows import FLOWS
from sandbox.forces.force import RATE, Matter, Sample
from sandbox.forces.particle import FieldValue, Particle
from sandbox.forces.per_particle import PerParticleForce, add_varying, force_kernel
from sandbox.forces.regions import REGIONS
from sandbox.maths.vec import Vec, cross
from sandbox.schema.declarations import declare
from sandbox.systems.emitters import batch
from tests.worlds import scene_of, world_of

COUNT = TILE + 35  # More than one chunk of turbulence, and no whole number of SIMD lanes.
MOVING = {"position": [1, -2, 0.5], "motion": {"type": "linear"}}
AIR = {"rate": 0.3, "coefficient": 0.7, "wind": [1, 2, -3]}
SETTINGS = {
    "gravity": {"acceleration": [1, -9, 2]},
    "drag": AIR,
    "quadratic_drag": AIR,
    "attractor": MOVING,
    "vortex": MOVING | {"suction": 3, "lift": 2, "flare": 0.4, "axis": [1, 2, 3]},
    "turbulence": {"octaves": 2, "drift": [1, 0, 2], "seed": 5},
    "gusts": {"direction": [1, 0.2, -1]},
    "wall": MOVING | {"normal": [1, 2, 3], "reach": 3},
    "gather": MOVING
    | {"rotation": [10, 20, 30], "shape": {"type": "text", "size": [4, 3, 1]}, "until_age": 4},
    "electric": {"field": [1, 2, -3], "frequency": 0.3, "phase": 20},
    "blast": MOVING | {"time": 1.5},
}
FLOW_SETTINGS = {
    "uniform": {"velocity": [1, 2, -3]},
    "shear": {"gradient": [1, 0.5, -2]},
    "sphere": MOVING | {"velocity": [1, 2, -3], "radius": 2},
    "grid": MOVING | {"size": [6, 5, 4], "file": "flow.npy"},
}
TABLES = {
    name: {"type": name, **SETTINGS.get(name, {})}
    for name, kind in FORCES.items()
    if issubclass(kind, PerParticleForce) and name != "stokes"
} | {
    f"stokes-{name}": {
        "type": "stokes",
        "viscosity": 1,
        "flow": {"type": name, **FLOW_SETTINGS[name]},
    }
    for name in FLOWS
}
both_precisions = pytest.mark.parametrize("real", [np.float32, np.float64])


def force_of(table):
    return scene_of(forces={"f": table}).forces["f"]


@pytest.fixture(params=TABLES)
def force(request, tmp_path):
    table = TABLES[request.param]
    if "file" in table.get("flow", {}):
        np.save(tmp_path / "flow.npy", np.random.default_rng(0).normal(size=(4, 1, 5, 3)))
        table = table | {"flow": table["flow"] | {"file": str(tmp_path / "flow.npy")}}
    return force_of(table)


def random_sample(real, shared=False):
    """With `shared`, one mass and charge for all, as in an emitter. The velocity is strided."""
    random = np.random.default_rng(1)
    position = random.uniform(-5, 5, (3, COUNT)).astype(real)
    velocity = random.normal(0, 3, (3, COUNT + 9)).astype(real)[:, :COUNT]
    age = random.uniform(0, 5, COUNT).astype(real)
    mass, charge = (0.8, -1.5) if shared else random.uniform(0.5, 2, (2, COUNT))
    return Sample(1.51, (1.5, 1.52), position, velocity, age, Matter(mass, 0.1, charge))


def one_by_one(function, params, sample):
    """The field, (4, n), from plain Python in float64."""
    scalars = np.column_stack(np.broadcast_arrays(sample.age, *sample.matter)).tolist()
    particles = (
        Particle(Vec.of(position), Vec.of(velocity), *rest, number)
        for number, (position, velocity, rest) in enumerate(
            zip(sample.position.T, sample.velocity.T, scalars, strict=True)
        )
    )
    values = (function(params, particle, float) for particle in particles)
    return np.transpose([(*value.acceleration, value.drag_rate) for value in values])


def assert_equal_to_rounding(found, expected):
    tolerance = 100 * np.finfo(found.dtype).eps * abs(expected).max()
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)


@both_precisions
@pytest.mark.parametrize("shared", [True, False])
def test_a_block_gets_the_plain_function_added_to_its_field(force, real, shared):
    sample = random_sample(real, shared)
    expected = one_by_one(force.function, force.parameters(sample.time, sample.during), sample)
    field = np.ones((4, COUNT), real)
    force.add_to(field, sample)
    assert expected.any()
    assert_equal_to_rounding(field, 1 + expected)


@both_precisions
@pytest.mark.parametrize("name", ["gravity", "drag", "stokes-uniform", "turbulence"])
def test_a_function_that_bypasses_the_generic_loop_compiles_in_it_too(name, real):
    force, sample = force_of(TABLES[name]), random_sample(real)
    bypassed, generic = np.zeros((2, 4, COUNT), real)
    force.add_to(bypassed, sample)
    add_varying(generic, force.function, force.parameters(sample.time, sample.during), sample)
    assert_equal_to_rounding(generic, bypassed)


def test_a_force_that_is_fused_into_the_tiles_moves_particles_as_it_does_in_blocks(
    force, monkeypatch
):
    def stepped():
        cloud = {"shape": {"type": "sphere", "radius": 4}, "speed": 3, "spread": 180, "radius": 0.1}
        world = world_of(
            device="cpu", emitters={"a": cloud, "b": cloud}, forces={"g": {"type": "gusts"}}
        )
        world.step(179)
        world.add("forces.f", force)
        world.burst("a", 2 * TILE + 5)
        world.burst("b", 21)
        world.step(4)
        return np.vstack([each.velocity for each in world.emitters.values()])

    fused = stepped()
    monkeypatch.setattr(batch, "fuse", lambda *_: None)
    assert_equal_to_rounding(fused, stepped())


def test_a_force_lists_the_kernels_that_it_runs_and_a_uniform_one_runs_none(force, monkeypatch):
    called, sample = set(), random_sample(np.float64)
    monkeypatch.setattr(Kernel, "__call__", lambda kernel, *_: called.add(kernel))
    force.add_to(np.zeros((4, COUNT)), sample)
    force.wind_at(sample)
    assert called == set(getattr(force, "flow", force).kernels)
    assert len(called) == (0 if force.uniform else 1)


@both_precisions
@pytest.mark.parametrize("kind", list(REGIONS))
def test_a_region_weights_every_row_by_its_plain_function(kind, real):
    region = force_of({"type": "gravity", "region": {"type": kind, "falloff": 2, **MOVING}}).region
    sample = random_sample(real)
    params = region.parameters(sample.time)
    weights = [region.function(params, Vec.of(point), float) for point in sample.position.T]
    field, part = np.random.default_rng(2).normal(size=(2, 4, COUNT)).astype(real)
    expected = field + part * weights
    region.confine(field, part, sample.position, sample.time)
    assert {0, 1} < set(weights)
    assert_equal_to_rounding(field, expected)


def test_the_wind_of_stokes_drag_is_its_flow_whatever_the_viscosity():
    force = force_of(TABLES["stokes-shear"] | {"viscosity": 0})
    sample = random_sample(np.float64)
    assert_equal_to_rounding(force.wind_at(sample), np.outer([1, 0.5, -2], sample.position[1]))


class LorentzParams(NamedTuple):
    flux_density: Vec


@inline
def specific_charge(particle):
    return particle.charge / particle.mass


@inline
def lorentz(params: LorentzParams, particle, real):
    return FieldValue(
        cross(particle.velocity, params.flux_density) * specific_charge(particle), 0.0
    )


@declare
class Lorentz(PerParticleForce):
    type = "lorentz"
    function = staticmethod(lorentz)
    kernels = (force_kernel(lorentz),)

    def parameters(self, time, during):
        return LorentzParams(Vec(0.0, 2.0, time))


@both_precisions
@pytest.mark.parametrize("shared", [True, False])
def test_a_new_force_needs_no_loop_of_its_own(real, shared):
    sample, field = random_sample(real, shared), np.zeros((4, COUNT), real)
    Lorentz().add_to(field, sample)
    mass, _, charge = sample.matter
    expected = np.cross(sample.velocity.T, [0, 2, sample.time]).T * charge / mass
    assert_equal_to_rounding(field[:RATE], expected)
    assert not field[RATE].any()


def test_another_process_loads_a_specialized_kernel_from_disk():
    FORCES["wall"].kernels[0].load()
    script = (
        "from numba.core.event import install_recorder\n"
        "from sandbox.forces.wall import Wall\n"
        "with install_recorder('numba:compile') as compilations:\n"
        "    Wall.kernels[0].load()\n"
        "print(len(compilations.buffer))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "0"
