import ezdxf
import numpy as np
import pytest

from sandbox import SandboxError, formfinding
from tests.drawings import grid, grid_edges, obj_text, quads
from tests.others import OTHERS_FILES, needs_others_files

NODES = [[0, 0, 0], [1.5, 0, 0], [1.5, 2, -0.25]]
OBJ = "# Façade\nv 0 0 0\nv 1.5 0 0\nv 1.5 2 -0.25\ng Träger\nl 1 2\nl 2 3\n"
CSV = "0,0,0,1.5,0,0,Träger\n1.5,0,0,1.5,2,-0.25,Träger\n"
DXF = (
    "0 SECTION 2 ENTITIES 0 LINE 8 Träger 10 0 20 0 30 0 11 1.5 21 0 31 0 "
    "0 LINE 8 Träger 10 1.5 20 0 30 0 11 1.5 21 2 31 -0.25 0 ENDSEC 0 EOF "
).replace(" ", "\n")


@pytest.fixture
def read(tmp_path):
    def read(name, text, encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return formfinding.read(tmp_path / name, **options)

    return read


@needs_others_files
@pytest.mark.parametrize(
    ("name", "nodes", "edges"),
    [
        ("compas/lines.obj", 32, 40),
        ("compas/saddle.obj", 32, 40),
        ("compas/faces.obj", 36, 60),
        ("compas/quadmesh.obj", 100, 180),
        ("compas/hypar.obj", 81, 144),
        ("compas/boxes.obj", 27, 54),
        ("compas/mesh.obj", 309, 872),
        ("jax_fdm/barrel.obj", 441, 840),
        ("assimp/testline.obj", 8, 12),
        ("assimp/multiple_spaces.obj", 3, 3),
        ("assimp/box_without_lineending.obj", 8, 12),
        ("assimp/box_UTF16BE.obj", 8, 12),
        ("trimesh/negative_indices.obj", 8, 12),
        ("trimesh/obj_wireframe.obj", 8, 12),
        ("trimesh/wallhole.obj", 35, 46),
        ("tinyobjloader/line-prim.obj", 8, 6),
        ("tinyobjloader/cube-vertexcol.obj", 8, 12),
        ("tinyobjloader/cube-vertex-w-component.obj", 8, 12),
        ("ezdxf/Leica_Disto_S910.dxf", 11, 10),
        ("ezdxf/cc_dxflib.dxf", 4, 4),
    ],
)
def test_files_from_other_programs(name, nodes, edges):
    net = formfinding.read(OTHERS_FILES / name)
    assert (len(net.nodes), len(net.edges)) == (nodes, edges)


@needs_others_files
def test_what_is_merged_or_skipped_is_reported():
    def read(name, **options):
        return formfinding.read(OTHERS_FILES / name, **options)

    assert len(read("compas/lines.obj", weld=0).nodes) == 36
    assert len(read("compas/saddle.obj").marked) == 16
    assert read("assimp/testline.obj").notes == ("doubled lines merged: 6",)
    assert "points welded: 165" in read("compas/boxes.obj").notes
    assert "CIRCLE entities skipped: 5" in read("ezdxf/forms.dxf").notes
    assert "arcs" in read("ezdxf/POLI-ALL210_12.DXF").notes[-1]


def test_welding_goes_by_distance_and_not_by_rounding(read):
    rows = "-1,0,0,0.00049,0,0\n0.00051,0,0,0.1234567891,1,0\n"
    net = read("a.csv", rows + "0.00049,0,0,-1,0,0\n5,5,5,5,5,5.0001\n")
    assert net.nodes.tolist() == [[-1, 0, 0], [0.00049, 0, 0], [0.1234567891, 1, 0]]
    assert net.edges.tolist() == [[0, 1], [1, 2]]
    assert {"doubled lines merged: 1", "lines of no length dropped: 1"} < set(net.notes)
    with pytest.raises(SandboxError, match="shorter distance"):
        read("a.csv", rows, weld=10)


@pytest.mark.parametrize("ending", [" \n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("name", "text"), [("A.OBJ", OBJ), ("A.Csv", CSV), ("A.DXF", DXF)])
def test_any_encoding_and_line_end(read, name, text, encoding, ending):
    net = read(name, text.replace("\n", ending), encoding)
    assert (net.nodes.tolist(), net.edges.tolist()) == (NODES, [[0, 1], [1, 2]])
    assert list(net.layers) == ["Träger"]


@pytest.mark.parametrize("encoding", ["cp932", "gbk", "cp1251"])
def test_a_comment_in_another_code_page_does_no_harm(read, encoding):
    text = "# Опоры\n" + OBJ.encode("ascii", "ignore").decode()
    assert read("a.obj", text, encoding).nodes.tolist() == NODES


@pytest.mark.parametrize(
    "text",
    [
        "Roof, stage 2\n\nx1;y1;z1;x2;y2;z2\n0;0;0;1,5;0;0\n;;;;;\n1,5;0;0;1,5;2;-0,25",
        "0\t0\t0\t1,5\t0\t0\n1,5\t0\t0\t1,5\t2\t-0,25\n",
        'a,b,c,d,e,f\n0,0,0,"1,5",0,0\n"1,5",0,0,"1,5",2,"-0,25"\n',
        "# x1 y1 z1 x2 y2 z2\n0 0 0  1.5 0 0\n1.5 0 0  1.5 2 -2.5e-1\n",
        "id,Start X,End X,Start Y,End Y,Start Z (m),End Z\n7,0,1.5,0,0,0,0\n8,1.5,1.5,0,2,0,-.25",
        "{0, 0, 0},{1.5, 0, 0}\n{1.5, 0, 0},{1.5, 2, -0.25}\n",
    ],
)
def test_tables_as_people_save_them(read, text):
    assert read("a.csv", text).nodes.tolist() == NODES


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.obj", OBJ + "l 3 4\n", "line 8: there is no vertex 4"),
        ("a.obj", OBJ + "f 0 1 2\n", "line 8: there is no vertex 0"),
        ("a.obj", OBJ + "p -4\n", "line 8: there is no vertex -4"),
        ("a.obj", OBJ[:-3], "line 7"),
        ("a.obj", OBJ + "v 1 2", "line 8"),
        ("a.obj", OBJ + "l 1 3 \\\n", "line 8.*cut short"),
        ("a.obj", OBJ + "deg 1\ncurv 0 1 1 3\nparm u 0", "line 9.*cut short"),
        ("a.obj", "v 0 0 0\nv 1 0 0\ndeg 3\ncurv 0 1 1 2\nend", "no lines.*degree 3"),
        ("a.csv", CSV + "1,2,3,4", "line 3"),
        ("a.csv", CSV + "1,2,3,4,nan,6", "line 3"),
        ("a.csv", "1,2,3\n" + CSV, "line 1"),
        ("a.csv", "1,0,0,0,1,1,1\n", "line 1.*header"),
        ("a.csv", CSV + "#REF!,0,0,1,1,1", "line 3"),
        ("a.csv", CSV + '"1,500",0,0,1,1,1', "line 3.*two ways"),
        ("a.csv", "", "line 1"),
        ("a.dxf", DXF[:-16], "line 36.*cut short"),
        ("a.dxf", DXF.replace("-0.25", "x"), "line 36: expected a number"),
        ("a.dxf", OBJ, "line 1: expected a DXF"),
        ("a.3dm", OBJ, r"\.obj, \.dxf, \.csv"),
    ],
)
def test_a_broken_file_is_named_with_its_line(read, name, text, message):
    with pytest.raises(SandboxError, match=f"{name}: .*{message}"):
        read(name, text)


@pytest.mark.parametrize("form", ["asc", "bin"])
def test_dxf_planes_blocks_faces_and_paper_space(tmp_path, form):
    document = ezdxf.new()
    space = document.modelspace()
    # By DXF's arbitrary axis rule, a plane that faces +X has its x along Y and its y along Z.
    upright = {"extrusion": (1, 0, 0), "elevation": 5, "layer": "wall"}
    space.add_lwpolyline([(0, 0), (2, 0), (2, 3)], close=True, dxfattribs=upright)
    document.blocks.new("strut").add_line((0, 0, 0), (0, 0, 1))
    space.add_blockref("strut", (9, 9, 0), {"zscale": 4, "layer": "struts"})
    space.add_3dface([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 1, 0)])
    space.add_point((5, 2, 3), {"layer": "Supports"})
    document.layout("Layout1").add_line((70, 0), (80, 0))
    document.saveas(tmp_path / "a.dxf", fmt=form)
    net = formfinding.read(tmp_path / "a.dxf")
    assert net.nodes[net.layers["wall"]].tolist() == [[5, 0, 0], [5, 2, 0], [5, 2, 3]]
    assert net.nodes[net.layers["struts"]].tolist() == [[9, 9, 0], [9, 9, 4]]
    assert formfinding.select(net, "layer:supports").tolist() == net.marked.tolist() == [2]
    assert (len(net.nodes), len(net.edges), net.faces) == (8, 7, [(5, 6, 7)])


@pytest.mark.parametrize(("keyword", "items"), [("f", quads), ("l", grid_edges)])
def test_anchors_by_rule_number_and_place(read, keyword, items):
    nodes, index = grid(5)
    nodes[:, 2] = 0.2 * nodes[:, 0]
    net = read("a.obj", obj_text(nodes, ("net", keyword, items(index))))
    for choice, expected in [
        ("corners", [0, 4, 20, 24]),
        ("boundary", np.setdiff1d(index, index[1:-1, 1:-1]).tolist()),
        ("lowest", index[:, 0].tolist()),
        ([3, [0.004, 0, 0], "corners"], [0, 3, 4, 12, 20, 24]),
    ]:
        assert formfinding.select(net, choice).tolist() == expected
    for choice, message in [
        ([[0.1, 0, 0]], r"nearest is node 12, at \(0, 0, 0\), which is 0.1 away"),
        ("leaves", "matches no node"),
        ("corner", "did you mean corners"),
        ("layer:nets", "did you mean net"),
        (25, "no node 25"),
    ]:
        with pytest.raises(SandboxError, match=message):
            formfinding.select(net, choice)


def test_a_mark_beside_its_node_is_an_error(read):
    with pytest.raises(SandboxError, match="nearest is node 1"):
        formfinding.select(read("a.obj", OBJ + "v 1.52 0 0\np 4\n"), "marked")
