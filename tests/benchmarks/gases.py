"""Gases. Each rival has the same grid, step, hot source and ball, and is timed from the start."""

import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path
from time import perf_counter

import sandbox
from sandbox.compute.gpu.device import device_of
from tests.benchmarks.gpu_drawing import frames_of
from tests.benchmarks.timing import Result
from tests.gases.boxes import cell_of, divergence, top_speed
from tests.worlds import world_of

PLUME, RATE = (64, 96, 64), 30


def plume_of(resolution=PLUME, size=(4, 6, 4), device=None):
    source = {"position": [0, 0.5, 0], "radius": 0.35, "smoke": 3, "heat": 600}
    gas = {"position": [0, 3, 0], "size": size, "resolution": resolution, "vorticity": 2}
    ball = {"type": "sphere", "position": [0, 2.2, 0], "radius": 0.6}
    colliders = {"floor": {"type": "plane"}, "ball": ball}
    tables = {"gases": {"air": gas | {"sources": [source]}}, "colliders": colliders}
    return world_of(RATE, device=device, sun={}, ground={}, **tables)


def step_cost(world, steps):
    """The mean seconds of a step, after a first one that loads kernels and allocates."""
    world.step()
    start = perf_counter()
    world.step(steps)
    return (perf_counter() - start) / steps


def in_real_time(work, world, seconds):
    rate = world.scene.simulation.step_rate
    cost, air = step_cost(world, round(seconds * rate)), world.gases["air"]
    measured = f"{1000 * cost:.1f} ms at {rate:g} Hz"
    yield Result(work, measured, 1 / (cost * rate), "× real time", at_least=1)
    leak = abs(divergence(world)[air.pressure != 0]).max() * cell_of(world).min() / top_speed(air)
    yield Result("Its divergence across a cell", "", 100 * leak, "% of the top speed", at_most=0.1)


def plume():
    yield from in_real_time("A plume of 64×96×64 round a ball", plume_of(), 6)


def flat_flow():
    dye = {"position": [-3, 0, 0], "radius": 0.1, "smoke": 3}
    gas = {"position": [0, 0, 0], "size": [8, 4, 0.1], "resolution": [512, 256, 1]}
    gas |= {"wind": [1.5, 0, 0], "viscosity": 0.003, "sources": [dye]}
    rod = {"type": "capsule", "position": [-2, 0.01, 0], "radius": 0.25, "rotation": [90, 0, 0]}
    world = world_of(60, gases={"air": gas}, colliders={"rod": rod})
    yield from in_real_time("A viscous flow of 512×256 past a cylinder", world, 8)


def against(name, command, steps, at_least):
    given = map(str, (*PLUME, RATE, steps))
    printed = subprocess.run([*command, *given], capture_output=True, text=True, check=True).stdout
    theirs, ours = float(printed.partition("COST")[2].split()[0]), step_cost(plume_of(), steps)
    measured = f"{1000 * ours:.1f} ms; {name} {1000 * theirs:.0f} ms"
    return Result(f"That plume, against {name}", measured, theirs / ours, "× faster", at_least)


def phiflow():
    script = Path(__file__).with_name("phiflow_plume.py")
    yield against("PhiFlow", [sys.executable, script], 45, at_least=20)


def mantaflow():
    if blender := shutil.which("blender"):
        script = Path(__file__).with_name("blender_plume.py")
        command = [blender, "--background", "--python-exit-code", "1", "--python", script, "--"]
        yield against("Mantaflow", command, 60, at_least=5)
    else:
        print("Mantaflow is part of Blender: sudo apt install blender")


def cells():
    def measured(resolution):
        tracemalloc.start()
        (world := plume_of(resolution)).step()
        memory = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return step_cost(world, 60), memory / 2**20

    plume_of((8, 8, 8)).step()
    (quick, small), (slow, large) = measured(PLUME), measured([2 * side for side in PLUME])
    work, times = "Eight times the cells", f"{1000 * slow:.0f} ms; {1000 * quick:.1f} ms"
    yield Result(work, times, slow / quick, "× the time", at_most=10)
    yield Result(
        "The same", f"{large:.0f} MB; {small:.0f} MB", large / small, "× the memory", None, 8
    )


def gpu_plume():
    side = 64 if device_of(None).is_software else 256
    scene = plume_of([side] * 3, (6, 6, 6)).scene
    world = sandbox.World(scene, device="gpu")
    world.step(RATE)
    assert world.gases["air"].device == "gpu"
    work = f"A plume of {side}³, stepped and drawn"
    yield device_of(None).gl.call(lambda: frames_of(work, world, allowed=1000 / RATE))
