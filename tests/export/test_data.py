import csv
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import sandbox
from sandbox import formfinding
from sandbox.geometry.obj import read_surface
from tests.export.scenes import DOT, written
from tests.worlds import GRAVITY, G

CLOTH = {"type": "cloth", "resolution": [4, 3]}
ROPE = {"type": "rope", "links": 5, "position": [0, 9, 0]}
SOURCE = {"position": [1.25, 1.25, -0.25], "radius": 0.4, "smoke": 3, "color": "#ff8000"}
GAS = {"size": [4, 3, 2], "resolution": [8, 6, 4], "wind": [0.1, 0, 0], "streaks": {}}
NAMES = ["=1+1", "@a,b", '-"q"', "../up %s", "two\nlines", "étoile"]


def falling(**more):
    dots = DOT | {"bursts": [{"count": 3}], "position": [0, 50, 0], "size_over_life": [[0, 2]]}
    return written(emitters={"dot": dots}, bodies={"sheet": CLOTH, **more}, forces=GRAVITY)


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def points_of(path):
    header, _, body = Path(path).read_bytes().partition(b"end_header\n")
    types = {"float": "<f4", "uchar": "u1", "int": "<i4"}
    lines = [line.split() for line in header.decode().splitlines()]
    points = np.frombuffer(body, [(w[2], types[w[1]]) for w in lines if w[0] == "property"])
    assert ["element", "vertex", str(len(points))] in lines
    return points


def test_npz_has_the_last_state(command):
    assert command("simulate", falling(), "--seconds", 1, "-o", "a.npz")[0] == 0
    data = np.load("a.npz")
    assert data["time"] == 1
    assert data["dot.position"] == pytest.approx(np.tile([5, 50 - G / 2, 0], (3, 1)), abs=1e-3)
    assert data["sheet.velocity"][:, 1] == pytest.approx(np.full(12, -G), rel=1e-3)
    assert data["sheet.faces"].shape == (12, 3)


def test_every_n_steps_has_the_first_and_the_last(command):
    for output in ("a.npz", "a.csv"):
        command("simulate", falling(), "--seconds", 1, "--every", 12, "-o", output)
    data = np.load("a.npz")
    assert data["time"] == pytest.approx([0, 0.4, 0.8, 1])
    assert data["dot.frame"].tolist() == [1, 1, 1, 2, 2, 2, 3, 3, 3]
    assert data["dot.position"][:, 0] == pytest.approx(
        5 * data["time"][data["dot.frame"]], abs=1e-4
    )
    assert data["sheet.position"].shape == (4, 12, 3)
    for name, kind in (("dot", np.float32), ("sheet", float)):
        places = [[row[k] for k in "xyz"] for row in rows_of("a.csv") if row["name"] == name]
        assert (np.array(places, kind) == data[f"{name}.position"].reshape(-1, 3)).all()


def test_a_gas_is_grids_in_an_npz_rows_in_a_csv_and_smoky_points_in_a_ply(command):
    scene = written(gases={"air": GAS | {"sources": [SOURCE]}}, bodies={"rope": ROPE})
    for arguments in ("a.npz", "a.csv", "a.ply", "b.npz --every 3"):
        assert command("simulate", scene, "--seconds", 0.2, "-o", *arguments.split())[0] == 0
    (world := sandbox.World(sandbox.load(scene))).step(6)
    air, last, series, rows = (
        world.gases["air"],
        np.load("a.npz"),
        np.load("b.npz"),
        rows_of("a.csv"),
    )
    assert all(None not in row.values() for row in rows)
    cells = [row for row in rows if row["name"] == "air"]
    for key in ("smoke", "temperature", "fuel", "pressure", "velocity"):
        grid, columns = getattr(air, key), ["vx", "vy", "vz"] if key == "velocity" else [key]
        assert np.array_equal(last[f"air.{key}"], grid)
        assert np.array_equal(series[f"air.{key}"][2], grid)
        listed = np.array([[row[column] for column in columns] for row in cells], grid.dtype)
        assert np.array_equal(listed.reshape(grid.shape), grid)
    for data in (last, series):
        assert data["air.bounds"].tolist() == [[-2, 0.5, -1], [2, 3.5, 1]]
    assert [float(cells[air.smoke.argmax()][axis]) for axis in "xyz"] == SOURCE["position"]
    smoke = (points := points_of("a.ply"))[points["source"] == 1]
    assert 0 < len(smoke) < len(cells) / 2
    thickest = smoke[smoke["alpha"].argmax()][["x", "y", "z", "red", "green", "blue"]]
    assert thickest.tolist() == (*SOURCE["position"], 255, 128, 0)
    assert "192 cells" in command("check", scene)[1]


@pytest.mark.parametrize(
    ("output", "bodies", "status"), [("a.ply", {}, 0), ("a.obj", {}, 2), ("a.obj", {"r": ROPE}, 0)]
)
@pytest.mark.filterwarnings("default")
def test_a_gas_is_never_left_out_in_silence(command, output, bodies, status):
    scene = written(gases={"air": GAS}, bodies=bodies)
    ended, _, said = command("simulate", scene, "--seconds", 0.1, "-o", output)
    assert (ended, "write a .npz" in said) == (status, True)


def test_ply_has_each_point_as_it_looks_now(command):
    command("simulate", falling(), "--seconds", 1, "-o", "a.ply")
    points = points_of("a.ply")
    assert points["source"].tolist() == [0] * 3 + [1] * 12
    wanted = ["x", "red", "green", "blue", "radius"]
    assert points[wanted][0].tolist() == pytest.approx((5, 255, 128, 0, 1.5), abs=1e-4)


def test_obj_has_faces_and_lines_and_is_numbered(command):
    command("simulate", falling(rope=ROPE), "--seconds", 1, "--every", 15, "-o", "f/a.obj")
    assert sorted(file.name for file in Path("f").iterdir()) == [f"a-000{k}.obj" for k in range(3)]
    mesh = read_surface(Path("f/a-0002.obj"))
    assert np.linalg.norm(mesh.area_vectors(), axis=1).sum() == pytest.approx(4, rel=1e-6)
    assert len(formfinding.read("f/a-0002.obj").edges) == 23 + 5


@pytest.mark.skipif(not shutil.which("blender"), reason="Blender is not installed")
def test_blender_opens_both(command):
    for output in ("a.obj", "a.ply"):
        command("simulate", falling(rope=ROPE), "--seconds", 0.5, "-o", output)
    script = """import bpy
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.wm.obj_import(filepath="a.obj")
(bpy.ops.wm.ply_import if bpy.app.version >= (4,) else bpy.ops.import_mesh.ply)(filepath="a.ply")
print(sorted((o.name, len(o.data.vertices), len(o.data.polygons)) for o in bpy.data.objects))"""
    said = subprocess.check_output(["blender", "-b", "--python-expr", script], text=True)
    assert "[('a', 21, 0), ('rope', 6, 0), ('sheet', 12, 12)]" in said


def test_names_stay_text(command):
    scene = written(bodies=dict.fromkeys(NAMES, ROPE | {"links": 1, "touches": []}))
    for output in ("a.csv", "a.npz", "a.obj", "a.ply"):
        assert command("simulate", scene, "--seconds", 0, "-o", output)[0] == 0
    assert [row["name"] for row in rows_of("a.csv")[::2]] == [f"'{n}" for n in NAMES[:3]] + NAMES[
        3:
    ]
    assert not any("/" in name for name in zipfile.ZipFile("a.npz").namelist())
    assert np.load("a.npz")["étoile.position"].shape == (2, 3)
    assert {line[0] for line in Path("a.obj").read_text("utf-8").splitlines()} == set("osvl")


def test_a_layer_stays_text_in_a_found_form_and_reads_back(command):
    Path("a.obj").write_text("v 0 0 0\nv 1 0 0\nv 2 0 0\ng =cmd\nl 1 2 3")
    command("formfind", "a.obj", "--anchors", "0,2", "-o", "b.csv")
    assert rows_of("b.csv")[0]["layer"] == "'=cmd"
    assert set(formfinding.read("b.csv").edge_layers) == {"=cmd"}


@pytest.mark.usefixtures("command")
def test_it_needs_no_opengl():
    """ModernGL loads the system's libraries only through glcontext."""
    script = """import sys
sys.modules.update(dict.fromkeys(["glcontext", "pygame", "imgui_bundle"]))
from sandbox.cli import main; main("simulate box --seconds 0.1 -o a.ply".split())"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert Path("a.ply").stat().st_size > 1000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--seconds 1 -o a.txt", ".npz, .csv"),
        ("--seconds 1 -o a.obj", "write a .ply"),
        ("--seconds nan -o a.npz", "from 0 up"),
        ("--seconds inf -o a.npz", "limit"),
        ("--seconds 1 --every 0 -o a.npz", "from 1 up"),
    ],
)
def test_bad_input(command, arguments, cause):
    status, _, said = command("simulate", "box", *arguments.split())
    assert (status, cause in said, list(Path().iterdir())) == (2, True, [])
