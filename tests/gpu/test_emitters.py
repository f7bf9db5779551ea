"""Emitters on the GPU, against the same on the CPU."""

import pickle

import numpy as np
import pytest

import sandbox
from sandbox.compute.gpu import buffers
from sandbox.compute.gpu.buffers import SCRATCH_BYTES
from sandbox.compute.gpu.device import Device
from sandbox.compute.gpu.pending import Fences
from sandbox.errors import GpuError
from sandbox.files.access import bundled_folder
from sandbox.forces import FORCES
from sandbox.simulation.devices import DeviceChoice
from sandbox.systems.emitters import placement
from sandbox.systems.emitters.gpu import moving
from sandbox.world import runtime_of
from tests.worlds import GRAVITY, bits, run, scene_of, thorough, world_of

pytestmark = pytest.mark.gpu

SPRAY = {"rate": 300, "spread": 180, "speed": [0, 3], "lifetime": [0.3, 2], "radius": 0.01}
FLOOR = {"floor": {"type": "plane", "position": [0, -1, 0], "friction": 0.2}}
FAMILY = {
    "shell": SPRAY
    | {
        "palette": ["red", "gold"],
        "children": [
            {"emitter": "star", "count": [0, 9], "inherit_color": True},
            {"emitter": "star", "on": "collision", "min_speed": 1, "inherit_normal": True},
            {"emitter": "dust", "on": "path", "rate": 80, "probability": 0.5},
            {"emitter": "dust", "on": "birth", "count": [1, 2]},
        ],
    },
    "star": {
        "spread": 60,
        "tumble": 30,
        "lifetime": [0.01, 0.5],
        "inherit_velocity": 0.5,
        "max_particles": 100,
        "children": [
            {"emitter": "dust", "exclusive": True, "probability": 0.3},
            {"emitter": "dust", "exclusive": True, "probability": 0.3, "count": 2},
        ],
    },
    "dust": {
        "spread": 180,
        "opacity": [0.2, 1],
        "opacity_over_life": [[0, 1], [0.5, 0.4], [1, 0]],
        "min_opacity": 0.3,
        "lifetime": 0.4,
        "draw": {"type": "ribbon", "points": 3},
    },
}


def pair(seconds=1, **tables):
    worlds = [world_of(30, device=device, **tables) for device in ("cpu", "gpu")]
    for world in worlds:
        run(world, seconds)
    return worlds


def assert_alike(cpu, other, device="gpu"):
    for name, expected in cpu.emitters.items():
        found = other.emitters[name]
        assert device in (None, found.device)
        assert expected.born > 0
        assert (found.born, found.dropped) == (expected.born, expected.dropped)
        for key in ("id", "color", "lifetime"):
            assert getattr(found, key).tolist() == getattr(expected, key).tolist()
        np.testing.assert_allclose(found.position, expected.position, atol=1e-4)
        for kind in ("births", "deaths", "hits"):
            ours, theirs = getattr(found, kind), getattr(expected, kind)
            assert ours.id.tolist() == theirs.id.tolist()
            for key in ("time", "position", "velocity", "normal", "speed"):
                np.testing.assert_allclose(getattr(ours, key), getattr(theirs, key), atol=2e-4)


def placements(world):
    return {name: actor.placement for name, actor in runtime_of(world).actors("emitters").items()}


def test_every_force_gives_the_same_flight(tmp_path):
    np.save(tmp_path / "flow.npy", np.random.default_rng(0).normal(size=(8, 8, 8, 3)))
    flows = [{"type": kind} for kind in ("uniform", "shear", "sphere")]
    flows.append({"type": "grid", "file": str(tmp_path / "flow.npy")})
    forces = [
        *({"type": kind} for kind in ("gravity", "turbulence", "gusts", "buoyancy", "wall")),
        *({"type": "stokes", "viscosity": 2, "flow": flow} for flow in flows),
        {"type": "drag", "rate": 0.5, "wind": [1, 0, 0], "region": {"type": "box", "falloff": 1}},
        {"type": "vortex", "lift": 2, "region": {"type": "sphere", "radius": 1, "falloff": 2}},
        {"type": "attractor", "position": [5, 0, 0]},
        {"type": "quadratic_drag", "rate": 0.2},
        {"type": "gather", "rate": 1, "from_age": 0.2, "rotation": [10, 20, 30]},
        {"type": "electric", "frequency": 1},
        {"type": "blast", "time": 0.5, "position": [0, -2, 0], "strength": 2},
    ]
    assert {each["type"] for each in forces} == {
        name for name, kind in FORCES.items() if hasattr(kind, "parameters")
    }
    assert_alike(
        *pair(emitters={"spray": SPRAY}, forces={f"f{k}": f for k, f in enumerate(forces)})
    )


@pytest.mark.parametrize(
    "shape",
    [
        {"type": "box", "surface": True, "rotation": [10, 20, 30]},
        {"type": "hemisphere"},
        {"type": "ring", "growth": 2, "spokes": 7, "width": 0.3},
        {"type": "cone"},
        thorough({"type": "image", "file": str(bundled_folder("assets") / "thumbnails/box.jpg")}),
        {"type": "collider", "name": "ball"},
    ],
    ids=lambda shape: shape["type"],
)
def test_every_shape_gives_the_same_births(shape):
    drift = {"type": "linear", "velocity": [1, 2, 0]}
    ball = {"type": "sphere", "motion": drift, "targets": []}
    spray = SPRAY | {"shape": shape, "eject": "normal", "spread": 20, "motion": drift}
    assert_alike(*pair(0.5, emitters={"spray": spray}, colliders={"ball": ball}))


@pytest.mark.parametrize("page_size", [None, 512], ids=["whole", "in pages"])
def test_a_family_has_the_same_children(gpu, monkeypatch, page_size):
    if page_size:
        monkeypatch.setattr(gpu.allocator, "block_size", 2 * page_size * SCRATCH_BYTES)
    cpu, other = pair(emitters=FAMILY, forces=GRAVITY, colliders=FLOOR)
    assert cpu.emitters["star"].dropped > 0
    assert len(cpu.emitters["dust"]) > 1024
    assert_alike(cpu, other)
    for world in (cpu, other):
        world.burst("dust", 3000)
        world.step()
    assert_alike(cpu, other)


def test_the_same_bits_again_and_after_a_rewind():
    first, second = (world_of(30, emitters=FAMILY, forces=GRAVITY, colliders=FLOOR) for _ in "ab")
    first.step(20)
    mark, then = first.snapshot(), bits(first)
    first.step(6)
    for _ in range(26):  # Reading tightens the bounds on counts, which must change nothing.
        second.step()
        len(second.emitters["dust"])
    assert bits(second) == (now := bits(first))
    first.restore(mark)
    assert bits(first) == then
    first.step(6)
    assert bits(first) == now


def test_a_snapshot_opens_on_the_cpu_and_pickles():
    world = world_of(30, emitters={"spray": SPRAY}, forces=GRAVITY, colliders=FLOOR)
    world.step(25)
    for mark in (world.snapshot(), pickle.loads(pickle.dumps(world.snapshot()))):
        other = sandbox.World(world.scene)
        other.restore(mark)
        assert other.emitters["spray"].device == "cpu"
        assert bits(other) == bits(world)


def test_a_step_waits_for_nothing_and_positions_are_read_once(gpu):
    shell = FAMILY["shell"] | {"children": FAMILY["shell"]["children"][:3]}
    world = world_of(30, emitters=FAMILY | {"shell": shell}, forces=GRAVITY, colliders=FLOOR)
    before = gpu.traffic.waits
    world.step(15)
    world.snapshot()
    assert gpu.traffic.waits == before
    assert len(world.emitters["dust"].position)
    before = gpu.traffic.waits
    assert len(world.emitters["dust"].velocity)
    assert gpu.traffic.waits == before


def test_edits_reach_particles_on_the_gpu():
    worlds = pair(0.3, emitters={"spray": SPRAY}, forces=GRAVITY, colliders=FLOOR)
    edits = [
        ("emitters.spray.rate", 500),
        ("emitters.spray.position", [1, 0, 0]),
        ("emitters.spray.min_opacity", 0.5),
        ("emitters.spray.opacity_over_life", [[0, 1], [1, 0]]),
        ("colliders.floor.on_hit", "stick"),
        ("colliders.floor.position", [0, -0.9, 0]),
        ("colliders.floor.on_hit", "kill"),
        ("emitters.spray.max_particles", 50),
        ("seed", 3),
    ]
    for path, value in edits:
        for world in worlds:
            world.set(path, value)
            world.step(3)
        assert_alike(*worlds)


def test_ids_go_on_past_32_bits():
    worlds = pair(0, emitters={"spray": SPRAY | {"shape": {"type": "ring", "spokes": 7}}})
    for world in worlds:
        runtime_of(world).actors("emitters")["spray"].record["born"] = 2**32 - 50
        world.step(10)
    assert worlds[1].emitters["spray"].id.max() > 2**32
    assert_alike(*worlds)


def test_what_cannot_run_there_stays_on_the_cpu_thing_by_thing(monkeypatch):
    monkeypatch.setattr(FORCES, "_kinds", dict(FORCES))

    @sandbox.force
    def sideways(particles):
        return [1, 0, 0]

    forces = GRAVITY | {"own": {"type": "sideways", "targets": ["star"]}}
    cpu, other = pair(emitters=FAMILY, forces=forces, colliders=FLOOR)
    assert {name: each[:2] for name, each in placements(other).items()} == {
        "shell": ("cpu", "its descendant star is on the CPU"),
        "star": ("cpu", "the force sideways is written in NumPy"),
        "dust": ("gpu", ""),
    }
    assert_alike(cpu, other, device=None)
    for world in (cpu, other):
        world.remove("forces.own")
        world.step(3)
    assert_alike(cpu, other)


def test_auto_moves_an_emitter_once_it_is_large(gpu, monkeypatch):
    monkeypatch.setattr(placement, "WORTHWHILE", 400)
    scene = scene_of(30, emitters={"spray": SPRAY | {"lifetime": 9}})
    cpu, auto = sandbox.World(scene), sandbox.World(scene, device=DeviceChoice("auto", gpu))
    for device in ("cpu", "gpu"):
        run(cpu, 1), run(auto, 1)
        assert_alike(cpu, auto, device)


def refuse(*_):
    raise GpuError("the driver refused the shader")


@pytest.mark.parametrize("cause", ["out of video memory", "the driver refused"])
@pytest.mark.parametrize("when", ["step", thorough("burst")])
def test_when_the_gpu_fails_the_cpu_takes_over_and_nothing_is_lost(gpu, monkeypatch, cause, when):
    scene = scene_of(30, emitters=FAMILY, forces=GRAVITY, colliders=FLOOR)
    cpu, other = worlds = sandbox.World(scene), sandbox.World(scene, device="gpu")
    for world in worlds:
        world.step(15)
        world.set("emitters.shell.rate", 4000)
    mark = other.snapshot()
    if cause == "out of video memory":
        monkeypatch.setattr(gpu.allocator, "budget", 0)
        monkeypatch.setattr(gpu.allocator, "_free", type(gpu.allocator._free)(list))
    else:
        monkeypatch.setattr(Device, "run_file", refuse)
    for world in worlds:
        world.burst("shell", 100 * (when == "burst"))
        world.step(3)
    assert_alike(cpu, other, "cpu")
    assert cause in other.messages[0]
    other.restore(mark)
    other.burst("shell", 100 * (when == "burst"))
    other.step(3)
    assert_alike(cpu, other, "cpu")


@pytest.mark.parametrize("wait", ["for an id", "for a card that is far behind"])
def test_a_failure_after_a_wait_within_the_step_loses_nothing(gpu, monkeypatch, wait):
    count = [1, 2] if wait == "for an id" else 1
    shell = SPRAY | {"children": [{"emitter": "dust", "on": "birth", "count": count}]}
    scene = scene_of(30, emitters={"shell": shell, "dust": {"spread": 180}}, forces=GRAVITY)
    cpu, other = worlds = sandbox.World(scene), sandbox.World(scene, device="gpu")
    monkeypatch.setattr(buffers, "_MOST_LATE", 2)
    monkeypatch.setattr(Fences, "_has_passed", lambda *_: False)
    for world in worlds:
        world.step(3)
    moves, move = iter([False]), moving.move
    monkeypatch.setattr(moving, "move", lambda *a: (refuse if next(moves, True) else move)(*a))
    for world in worlds:
        world.step(2)
    assert_alike(cpu, other, "cpu")
