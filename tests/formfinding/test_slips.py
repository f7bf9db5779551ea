"""A slip of units, or a goal that costs the form, is said in plain words."""

import codecs
from pathlib import Path

import ezdxf
import numpy as np
import pytest

from sandbox import formfinding

FILM = "--anchors corners --tension 2 --force boundary=25"


def draw(name, side=8, z=0, count=4):
    steps, row = np.linspace(0, side, count + 1), count + 1
    lines = [f"v {x} {y} {z}" for y in steps for x in steps]
    firsts = (1 + i + j * row for j in range(count) for i in range(count))
    lines += ["g câble", *(f"f {a} {a + 1} {a + row + 1} {a + row}" for a in firsts)]
    Path(name).write_text("\n".join(lines), encoding="utf-8")


@pytest.fixture
def formfind(command):
    draw("grid.obj")
    return lambda options: "".join(command("formfind", *options.split())[1:])


@pytest.mark.parametrize(("ea", "is_doubted"), [(9, True), (9000, False)])
def test_a_cutting_list_warns_of_a_strain_that_no_cable_bears(formfind, ea, is_doubted):
    said = formfind(f"grid.obj {FILM} -o a.obj --cutting-list a.csv --ea {ea}")
    assert ("278%" in said, "NOT" in said) == (is_doubted, is_doubted)
    assert Path("a.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"member,")


def test_a_cutting_list_with_no_members_says_so(formfind):
    said = formfind("grid.obj --anchors boundary --tension 2 -o a.obj --cutting-list a.csv")
    assert "EMPTY" in said
    assert Path("a.csv").read_bytes().startswith(b"member,")


@pytest.mark.parametrize(("warp", "is_lost"), [(0.005, True), (0.5, False)])
def test_a_vault_that_flat_panels_sink_is_said_to_be_lost(formfind, warp, is_lost):
    options = f"--anchors boundary --weight 0.3 --vault --planarize {warp} --balanced"
    assert ("form was LOST" in formfind(f"grid.obj {options} -o a.obj")) == is_lost


def test_a_collapse_sets_the_cables_radius_beside_their_span(formfind):
    draw("mm.obj", 8000)
    assert "force / tension = 12.5, and must span 8000" in formfind(f"mm.obj {FILM} -o a.obj")


def test_a_guide_is_converted_and_a_net_with_no_load_has_no_forces(formfind):
    draw("mm.obj", 12_000, z=2000)
    formfind("mm.obj --as-drawn --units mm -o guide.dxf")
    options = "grid.obj --slide all=mesh:guide.dxf --length all=1.7 -o a.dxf"
    assert "a guide lies 2000 from the drawing, which is 8 across" in formfind(options)
    said = formfind(f"{options} --units m")
    assert "guide.dxf was converted from mm to m" in said
    assert formfinding.read("a.dxf").nodes[:, 2] == pytest.approx(2)
    assert "forces from 0 to 0 " in said
    assert not ezdxf.readfile("a.dxf").modelspace().query("POLYLINE")


def test_other_units_than_the_drawings_own_are_noted(formfind):
    assert "NO" not in formfind("grid.obj --as-drawn --units mm -o a.dxf")
    assert "NO" not in formfind("a.dxf --as-drawn --units mm -o b.dxf")
    assert "is in mm, and the files say m:" in formfind("a.dxf --as-drawn --units m -o b.dxf")
