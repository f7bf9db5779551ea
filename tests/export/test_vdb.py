"""What other programs find in a VDB."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tinyvdb
from pxr import Usd, UsdVol

import sandbox
from tests.export.scenes import written

SOURCE = {"position": [1.25, 1.25, -0.25], "radius": 0.4, "smoke": 3, "heat": 90, "color": "red"}
# Its cells are not cubes, and it is wider than a node of the tree.
GAS = {"position": [0, 1, 0], "size": [4, 3, 2], "resolution": [136, 10, 4], "sources": [SOURCE]}
CELL = np.divide(GAS["size"], GAS["resolution"])
FIRST_CENTRE = np.array([-2, -0.5, -1]) + CELL / 2
IN_OPENVDB = """import json, sys, numpy as np, pyopenvdb
found = {}
for grid in pyopenvdb.readAll(sys.argv[1])[0]:
    values = np.zeros((136, 10, 4, *np.shape(grid.background)), "f")
    grid.copyToArray(values)
    found[grid.name] = values.tolist(), grid.transform.indexToWorld((1, 1, 1))
print(json.dumps(found))"""


def air_after(steps):
    world = sandbox.World(sandbox.load("a.toml"))
    world.step(steps)
    return world.gases["air"]


def read(path, number):
    with tinyvdb.open(str(path)) as file:
        file.read_grids()
        grid, values = file.grid(number), np.zeros(GAS["resolution"])
        sparse = grid.to_sparse()
        cells = np.frombuffer(sparse["coords"], np.int32).reshape(-1, 3)
        values[*cells.T] = np.frombuffer(sparse["values"], np.float32)
        return grid.name, values, grid.transform


def test_each_frame_is_a_file_with_the_gas_in_its_place(command):
    arguments = "simulate", written(gases={"air": GAS}), "--seconds", 0.2, "--fps", 10
    assert "a-0000.vdb to a-0002.vdb" in command(*arguments, "-o", "out/a.vdb")[1]
    assert not read("out/a-0000.vdb", 0)[1].any()
    air = air_after(6)
    for number, expected in enumerate([("density", air.smoke), ("temperature", air.temperature)]):
        name, values, transform = read("out/a-0002.vdb", number)
        assert (name, values.max() > 0.1) == (expected[0], True)
        np.testing.assert_allclose(values, expected[1], atol=1e-6)
        assert transform["translation"] == pytest.approx(FIRST_CENTRE)
        assert transform["voxel_size"] == pytest.approx(CELL)


def test_several_gases_share_a_file(command):
    scene = written(gases={"air": GAS, "fog": GAS | {"position": [9, 0, 0]}})
    assert command("simulate", scene, "--seconds", 0, "-o", "a.vdb")[0] == 0
    assert [read("a.vdb", number)[0] for number in (0, 5)] == ["air.density", "fog.density"]


@pytest.mark.parametrize("suffix", [".vdb", ".glb"])
@pytest.mark.filterwarnings("ignore:a GLB leaves out")
def test_the_same_scene_gives_the_same_bytes(suffix, command):
    scene = written(gases={"air": GAS}, emitters={"a": {"rate": 50, "spread": 90}})
    for name in "ab":
        command("simulate", scene, "--seconds", 0.1, "-o", name + suffix)
    assert Path(f"a{suffix}").read_bytes() == Path(f"b{suffix}").read_bytes()


@pytest.mark.filterwarnings("default")
def test_a_usd_refers_to_its_volumes_and_a_glb_says_that_it_has_none(command):
    arguments = "simulate", written(gases={"air": GAS}), "--seconds", 0.1, "--fps", 10
    assert 'leaves out the gas "air"' in command(*arguments, "-o", "a.glb")[2]
    assert command(*arguments, "-o", "a.usdc")[::2] == (0, "")
    stage = Usd.Stage.Open(str(Path("a.usdc").resolve()))
    field = UsdVol.Volume.Get(stage, "/World/air").GetFieldPath("density")
    file = UsdVol.OpenVDBAsset.Get(stage, field).GetFilePathAttr().Get(1).resolvedPath
    np.testing.assert_allclose(read(file, 0)[1], air_after(3).smoke, atol=1e-6)


@pytest.mark.thorough
def test_openvdb_reads_every_grid(command):
    python = shutil.which("python3", path="/usr/bin")
    if not python or subprocess.call([python, "-c", "import numpy, pyopenvdb"]):
        pytest.skip("it needs the system's python3-openvdb and python3-numpy")
    command("simulate", written(gases={"air": GAS}), "--seconds", 0.2, "-o", "a.vdb")
    found = json.loads(subprocess.check_output([python, "-c", IN_OPENVDB, "a.vdb"]))
    air = air_after(6)
    own = {"density": air.smoke, "temperature": air.temperature, "fuel": air.fuel}
    for name, expected in (own | {"velocity": air.velocity}).items():
        np.testing.assert_allclose(found[name][0], expected, atol=1e-6)
        assert found[name][1] == pytest.approx(FIRST_CENTRE + CELL)
    tints = np.array(found["color"][0])[air.smoke > 0.01]
    np.testing.assert_allclose(tints, np.tile([1, 0, 0], (len(tints), 1)), atol=1e-3)
