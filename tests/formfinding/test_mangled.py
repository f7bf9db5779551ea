"""Seeded damage to drawings, and to the other files that scenes name."""

import re
from itertools import pairwise
from pathlib import Path

import ezdxf
import numpy as np
import pytest

import sandbox
from sandbox import formfinding, kinds

SCRAPS = [
    b"",
    b"\n",
    b"\0",
    b"-",
    b"0",
    b"-1",
    b"1e999",
    b"nan",
    b"9" * 30,
    b",",
    b'"',
    b"\xff\xfe",
]
OBJ = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 1\nv 2 2 2\ng a\nf 1/1 2//1 3 -2\nl 3 5\np 1\n"
CSV = b"x1,y1,z1,x2,y2,z2,layer\n0,0,0,1,0,0,a\n1,0,0,1,1,0.5,b\n1,1,0.5,0,0,0,a\n"
SCENE_FILES = Path(__file__).parents[1] / "scene"


def dxf(folder, form):
    document = ezdxf.new()
    space, block = document.modelspace(), document.blocks.new("part")
    block.add_line((0, 0, 0), (1, 1, 1))
    space.add_line((0, 0, 0), (1, 0, 0))
    space.add_lwpolyline([(0, 0), (0, 1), (1, 1)])
    space.add_3dface([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    space.add_blockref("part", (1, 0, 0)).grid((2, 2), (1, 1))
    document.saveas(folder / "whole.dxf", fmt=form)
    return (folder / "whole.dxf").read_bytes()


def mangled(data, random):
    """A word is replaced, or a stretch is lost, doubled or scrambled: most often an entity's."""
    first = max(data.find(b"ENTITIES"), 0) * (random.random() < 0.8)
    words = [word.span() for word in re.finditer(rb"[\w.]+", data) if word.start() >= first][:300]
    start, end = words[random.integers(len(words))]
    far = start + random.integers(60)
    return [
        data[:start] + SCRAPS[random.integers(len(SCRAPS))] + data[end:],
        data[:start] + data[far:],
        data[:far] + data[start:],
        data[:start] + random.bytes(3) + data[start + 3 :],
        data[:start],
    ][random.choice(5, p=[0.6, 0.1, 0.1, 0.15, 0.05])]


def solved(path):
    net = formfinding.read(path)
    assert np.isfinite(formfinding.force_density(net.nodes, net.edges, [0], 1.0).nodes).all()


READERS = {
    "drawing.obj": (lambda _: OBJ, solved),
    "drawing.csv": (lambda _: CSV, solved),
    "text.dxf": (lambda folder: dxf(folder, "asc"), formfinding.read),
    "binary.dxf": (lambda folder: dxf(folder, "bin"), formfinding.read),
    "mesh.obj": (lambda _: OBJ, lambda path: kinds.MeshBody(file=path).build()),
    "graph.csv": (
        lambda _: b"source,target\na,b\nb,c\n",
        lambda path: kinds.Graph(file=path).build(),
    ),
    "a.png": (
        lambda _: (SCENE_FILES / "format-1.png").read_bytes(),
        lambda path: kinds.Picture(file=path),
    ),
    "a.npy": (
        lambda _: (SCENE_FILES / "format-1.npy").read_bytes(),
        lambda path: kinds.GridFlow(file=path),
    ),
}


@pytest.mark.filterwarnings("ignore:graph.csv")
@pytest.mark.parametrize("name", READERS)
def test_any_mangled_file_is_read_or_is_a_sandbox_error(tmp_path, name):
    (make, read), random, refused = READERS[name], np.random.default_rng(0), 0
    (path := tmp_path / name).write_bytes(whole := make(tmp_path))
    read(path)
    for _ in range(60):
        path.write_bytes(mangled(whole, random))
        try:
            read(path)
        except sandbox.SandboxError:
            refused += 1
    assert refused


@pytest.mark.parametrize("bomb", ["itself", "grid", "doubling"])
def test_blocks_that_would_never_end_are_refused(tmp_path, bomb):
    document = ezdxf.new()
    blocks = [document.blocks.new(f"b{level}") for level in range(15 if bomb == "doubling" else 1)]
    blocks[0].add_line((0, 0), (1, 1))
    for inner, outer in pairwise(blocks):
        for x in range(9):
            outer.add_blockref(inner.name, (x, 0))
    if bomb == "itself":
        blocks[0].add_blockref("b0", (1, 0))
    top = document.modelspace().add_blockref(blocks[-1].name, (0, 0))
    top.grid((30000, 30000) if bomb == "grid" else (1, 1), (1, 1))
    document.saveas(tmp_path / "a.dxf")
    with pytest.raises(sandbox.SandboxError, match="blocks"):
        formfinding.read(tmp_path / "a.dxf")
