"""What leaves for other programs: the DXF's data, the cutting list and the flat panels."""

import csv
import re
import shutil
from itertools import combinations
from pathlib import Path

import ezdxf
import numpy as np
import pytest

from sandbox import formfinding
from sandbox.formfinding.shape import norms
from tests.drawings import FOLDER

MAST = "v -3 0 0\nv 3 0 0\nv 0 0 4\nv 0 0 0\ng =guys\nl 1 3 2\ng mast\nl 4 3\n"
SAIL = FOLDER / "sail.obj"


def audited(path):
    document = ezdxf.readfile(path)
    auditor = document.audit()
    assert (auditor.errors, auditor.fixes) == ([], [])
    return document


def data_of(entity):
    values = [tag.value for tag in entity.get_xdata("PARTICLE_SANDBOX")]
    return dict(zip(values[::2], values[1::2], strict=True))


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def formfind(command):
    Path("mast.obj").write_text(MAST)

    def formfind(drawing, options):
        status, *said = command("formfind", str(drawing), *options.split())
        return status, "".join(said)

    return formfind


def test_a_dxf_has_each_force_as_data_colour_and_layer(formfind):
    options = "--anchors leaves --layer-q mast=-1 --point-load 2=0,0,4 -o a.dxf"
    assert "written as metres" in formfind("mast.obj", options)[1]
    space = audited("a.dxf").modelspace()
    lines = [
        (e.dxf.layer, e.dxf.color, e.rgb[0] > e.rgb[2], data_of(e)) for e in space.query("LINE")
    ]
    assert lines == [
        ("_guys", 1, True, {"force": 5, "length": 5, "member": 1}),
        ("_guys", 1, True, {"force": 5, "length": 5, "member": 2}),
        ("mast", 5, False, {"force": -4, "length": 4, "member": 3}),
    ]
    copies = [(e.dxf.layer, data_of(e)["force"]) for e in space.query("POLYLINE")]
    assert copies == [("tension", 5), ("tension", 5), ("compression", -4)]
    assert [data_of(e)["rz"] for e in space.query("POINT")] == [-4, -4, 4]
    assert formfinding.read("a.dxf").edge_layers.tolist() == ["_guys", "_guys", "mast"]


@pytest.mark.parametrize(("option", "code"), [("", 6), ("--units MM", 4), ("--units none", 0)])
def test_a_dxf_has_units_and_hands_them_on(formfind, option, code):
    formfind("mast.obj", f"--as-drawn {option} -o a.dxf")
    formfind("a.dxf", "--as-drawn -o b.dxf")
    assert (audited("a.dxf").units, audited("b.dxf").units) == (code, code or 6)


def test_a_cutting_list_takes_off_the_stretch_and_keeps_names_as_text(formfind):
    options = "--anchors leaves --layer-q mast=-1 --point-load 2=0,0,4 -o a.obj --units ft"
    assert formfind("mast.obj", f"{options} --cutting-list a.csv --ea 20")[0] == 0
    rows = rows_of("a.csv")
    assert [row["layer"] for row in rows] == ["'=guys", "'=guys", "mast"]
    assert [float(row["length (ft)"]) for row in rows] == pytest.approx([5, 5, 4])
    assert [float(row["cut length (ft)"]) for row in rows] == pytest.approx([4, 4, 5])


def test_a_film_lists_only_its_cables(formfind):
    options = "--anchors corners --tension 2 --force boundary=20 -o a.obj --cutting-list a.csv"
    assert "film of area" in formfind(SAIL, options)[1]
    assert [float(row["force"]) for row in rows_of("a.csv")] == [20] * 56


def test_panels_keep_their_shape_and_side_and_lie_apart_with_their_numbers(formfind):
    faces = "f 1 4 3 2\nf 2 3 5\nf 4 3 7 8 6\n"  # Wound both ways.
    places = [(0, 0), (2, 0), (2, 1), (0, 1.5), (3, 0.2), (-0.5, 3), (2.2, 2), (1, 4)]
    Path("roof.obj").write_text("".join(f"v {x} {y} {x + y / 2}\n" for x, y in places) + faces)
    assert "3 panels laid flat" in formfind("roof.obj", "--as-drawn -o a.dxf --panels b.dxf")[1]
    net, space, boxes = formfinding.read("roof.obj"), audited("b.dxf").modelspace(), []
    labels = {e.dxf.text: e.dxf.align_point.vec2 for e in space.query("TEXT[layer=='numbers']")}
    for number, (face, cut) in enumerate(zip(net.faces, space.query("LWPOLYLINE"), strict=True), 1):
        flat, true = np.array(cut.get_points("xy")), net.nodes[list(face)]
        for i, j in combinations(range(len(face)), 2):
            assert np.hypot(*flat[i] - flat[j]) == pytest.approx(np.linalg.norm(true[i] - true[j]))
        turns = [np.linalg.det(each[1:3, :2] - each[0, :2]) for each in (flat, true)]
        assert (cut.closed, data_of(cut)["panel"], np.prod(turns) > 0) == (True, number, True)
        assert list(labels[str(number)]) == pytest.approx(flat.mean(axis=0))
        boxes.append((flat.min(axis=0), flat.max(axis=0)))
    assert all((a[0] > b[1]).any() or (b[0] > a[1]).any() for a, b in combinations(boxes, 2))
    assert [e.dxf.text for e in audited("a.dxf").modelspace().query("TEXT")] == ["1", "2", "3"]


def test_the_command_slides_nodes_and_turns_a_vault_over(formfind):
    options = "--slide all=line:0,0,1 --slide boundary=plane:0,0,1@0,0,0 --load 0,0,-0.01 --vault"
    assert "guides push" in formfind(SAIL, f"--anchors corners {options} -o a.csv")[1]
    drawn, nodes = formfinding.read(SAIL), np.loadtxt("a-nodes.csv", delimiter=",", skiprows=1)
    inner = abs(drawn.nodes[:, :2]).max(axis=1) < 2.5
    assert norms(nodes[inner, 1:3] - drawn.nodes[inner, :2]) == pytest.approx(0, abs=1e-9)
    assert (
        nodes[inner, 3].min() > 0,
        max(float(row["force"]) for row in rows_of("a.csv")) < 0,
    ) == (1, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--tension 1 --force boundary=1", "the film collapsed"),
        ("--tension 0", "--tension: expected a number from"),
        ("--tension 1 --pressure nan", "--pressure: "),
        ("--pressure 1", "give it a --tension"),
        ("--tension 1 --planarize 0.1", "add --balanced"),
        ("--tension 1 --planarize 0.1 --balanced", "cannot be made flat"),
        ("--planarize -1 --balanced", "--planarize: expected a number"),
        ("--slide all=cone", "then one of line:"),
        ("--slide all=plane:0,0,0", "cannot be [0, 0, 0]"),
        ("--slide all=mesh:mast.obj", "mast.obj has no faces"),
        ("--slide all=curve:gone.obj", "cannot read"),
        ("--slide all=curve:a.obj", "what nodes slide on"),
        ("--length boundary=-1", "--length boundary=-1: expected a number"),
        ("--equal-lengths layer:x", 'no layer "x"'),
        ("--units furlong", "no unit 'furlong'"),
        ("--panels a.svg", "ends in .dxf"),
        ("--vault --cutting-list a.csv --ea 1e-3", "less than the force in a strut"),
    ],
)
def test_a_failed_run_says_why_and_leaves_the_old_output(formfind, options, message):
    Path("a.obj").write_text(MAST)
    status, said = formfind(SAIL, f"--anchors corners {options} -o a.obj")
    assert (status, message in said) == (2, True), said
    assert (Path("a.obj").read_text(), Path("a.csv").exists()) == (MAST, False)


def test_no_file_is_written_twice(formfind):
    said = formfind(SAIL, "--as-drawn -o a.csv --cutting-list a-nodes.csv")[1]
    assert "would be written twice" in said


def test_the_architects_page_can_be_followed(command):
    for name in ("sail.obj", "vault.obj"):
        shutil.copy(FOLDER / name, name)
    page = (FOLDER.parents[1] / "docs/membranes.md").read_text(encoding="utf-8")
    for line in re.findall(r"```sh\n(.*?)\n```", page):
        status, said, _ = command(*line.split()[1:])
        assert (status, "NOT" in said) == (0, False), said
    for row in rows_of("cables.csv"):
        assert float(row["cut length (m)"]) * (1 + 15 / 8000) == pytest.approx(
            float(row["length (m)"])
        )
    assert max(float(row["force"]) for row in rows_of("bars.csv")) < 0
    assert len(audited("panes.dxf").modelspace().query("LWPOLYLINE")) == 18 * 18
    laths = [float(row["length (m)"]) for row in rows_of("laths.csv")]
    assert laths == pytest.approx([0.4] * 420, rel=1e-4)
