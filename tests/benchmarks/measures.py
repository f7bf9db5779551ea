"""What 20 measures add to a step, and what a sweep gains from its cores."""

import tempfile
from pathlib import Path
from time import perf_counter

import sandbox
from sandbox.compute.scheduler import usable_cores
from sandbox.export.data import sweep as sweeping
from sandbox.export.data.measures import Options
from sandbox.scene.edits import with_values
from tests.benchmarks.timing import Result, race

SCENE = """forces.down = "gravity"
colliders.floor = "plane"
emitters.spray = { rate = 1000, lifetime = 1, spread = 20, position = [5, 1, 0] }
bodies.rope = { type = "rope", position = [-5, 3, 0], touches = [] }
bodies.crate = { type = "rigid", position = [0, 3, 0], touches = [] }
joints.hinge = { type = "hinge", bodies = ["crate"], position = [1, 3, 0], axis = [0, 0, 1] }
"""
MIXED = [
    *({"of": "rope", "quantity": each, "index": 5} for each in ("position", "velocity", "force")),
    *({"of": "rope", "quantity": each, "spring": 2} for each in ("tension", "length")),
    *({"of": "rope", "quantity": each} for each in ("position", "momentum", "kinetic_energy")),
    *({"of": "crate", "quantity": each} for each in ("position", "speed", "spin", "acceleration")),
    *({"of": "spray", "quantity": each} for each in ("count", "position", "speed")),
    {"of": "spray", "quantity": "speed", "bins": 30},
    *({"of": "hinge", "quantity": each} for each in ("angle", "force")),
    {"of": "floor", "quantity": "force"},
    {"of": "rope", "quantity": "energy"},
]
CASES = {
    "the places of 20 nodes": [
        {"of": "rope", "quantity": "position", "index": k} for k in range(20)
    ],
    "20 of a rope, a crate, a joint, a floor and 1,000 particles": MIXED,
    "those, with the whole world's energy for the rope's": [*MIXED[:-1], {"quantity": "energy"}],
}


def scene_with(measures):
    tables = {f"m{number}": each for number, each in enumerate(measures)}
    return with_values(sandbox.loads(SCENE), [("measures", tables)])


def measures():
    for work, tables in CASES.items():
        worlds = [sandbox.World(scene_with(each)) for each in (tables, [])]
        for world in worlds:
            world.step(130)
        with_them, plain = race([world.step for world in worlds], rounds=40, calls=20)
        measured = f"{with_them:.2f} ms a step, against {plain:.2f}"
        yield Result(f"Measures: {work}", measured, with_them - plain, " ms", at_most=0.2)


def sweep():
    seconds, cores, swept = [], usable_cores(), {"bodies.crate.density": range(100, 900, 100)}
    sandbox.World(scene := scene_with(MIXED)).step()
    with tempfile.TemporaryDirectory() as folder:
        for count in (cores, 1):
            began = perf_counter()
            sweeping.write(scene, swept, Options(20), Path(folder, "a.csv"), cores=count)
            seconds.append(perf_counter() - began)
    measured = f"{seconds[0]:.1f} s, against {seconds[1]:.1f}"
    work = f"Eight runs of 20 s on {cores} cores, against one core"
    yield Result(work, measured, seconds[1] / seconds[0], "× as fast")
