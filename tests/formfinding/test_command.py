import numpy as np
import pytest

from sandbox import formfinding
from sandbox.cli import main
from tests.drawings import FOLDER

CHAIN = "v 0 0 7\nv 1 0 7\nv 2 0 7\nv 3 0 7\nv 4 0 7\ng cable\nl 1 2 3 4 5\n"


@pytest.fixture
def formfind(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "chain.obj").write_text(CHAIN)

    def formfind(options, drawing="chain.obj"):
        with pytest.raises(SystemExit) as ended:
            main(["formfind", str(drawing), *options.split()])
        return ended.value.code, "".join(capsys.readouterr())

    return formfind


@pytest.mark.parametrize(
    ("options", "sinks"),
    [
        ("--anchors leaves --q 2 --load 0,0,-1", [0, 0.75, 1, 0.75, 0]),
        ("--anchors 0 --anchors at:4,0,7 --weight 1", [0, 1.5, 2, 1.5, 0]),
        ("--anchors 0,4 --layer-q cable=4 --point-load 2=0,0,-8", [0, 1, 2, 1, 0]),
        ("--anchors leaves --load 0,0,-1 --vault", [0, -1.5, -2, -1.5, 0]),
    ],
)
def test_a_table_of_nodes_and_one_of_edges(formfind, options, sinks):
    status, said = formfind(f"{options} -o out.csv")
    assert (status, said.split("\n")[0]) == (0, "5 nodes, 4 edges, 0 faces, 2 anchors")
    nodes, edges = (
        np.genfromtxt(name, delimiter=",", names=True) for name in ("out-nodes.csv", "out.csv")
    )
    assert 7 - nodes["z"] == pytest.approx(sinks)
    assert nodes["anchor"].tolist() == [1, 0, 0, 0, 1]
    assert (nodes["rz"][[0, 4]] > 0).all()
    assert edges["length"] == pytest.approx(np.hypot(1, np.diff(sinks)))
    assert ((edges["force"] < 0) == ("vault" in options)).all()


@pytest.mark.parametrize("suffix", ["obj", "DXF", "csv"])
def test_what_is_written_reads_back(formfind, suffix):
    options = f"--anchors marked --load 0,0,0.1 -o out.{suffix}"
    assert formfind(options, FOLDER / "vault.obj")[0] == 0
    net, back = formfinding.read(FOLDER / "vault.obj"), formfinding.read(f"out.{suffix}")
    shape = formfinding.force_density(net.nodes, net.edges, net.marked, 1, [0, 0, 0.1])

    def middles(nodes, items):
        return sorted(nodes[np.array(items)].mean(axis=1).tolist())

    assert middles(back.nodes, back.edges) == middles(shape.nodes, net.edges)
    assert (len(back.faces), len(back.marked)) == ((0, 0) if suffix == "csv" else (324, 4))


def test_planarising_a_surface_as_drawn(formfind):
    assert formfind("--as-drawn --planarize 0.01 -o out.obj", FOLDER / "panels.obj")[0] == 0
    back = formfinding.read("out.obj")
    assert (formfinding.planarize(back.nodes, back.faces, 0.01).nodes == back.nodes).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--anchors is missing"),
        ("--anchors at:4,0,0", "nearest is node 4"),
        ("--anchors corners", "try leaves"),
        ("--anchors leaves --load 0,-1", "three numbers"),
        ("--anchors leaves --q 0", "loose nodes: 1, 2, 3"),
        ("--anchors leaves --q nan", "finite"),
        ("--anchors leaves --up x", "up: expected"),
        ("--anchors leaves --planarize 0.01", "no faces"),
        ("--anchors leaves", "cannot be written"),
    ],
)
def test_a_failed_run_leaves_the_old_output(formfind, tmp_path, options, message):
    (tmp_path / "out.csv").write_text("precious")
    (tmp_path / "out-nodes.csv").mkdir()
    status, said = formfind(f"{options} -o out.csv")
    assert (status, message in said) == (2, True), said
    assert (tmp_path / "out.csv").read_text() == "precious"
    assert len(list(tmp_path.iterdir())) == 3


def test_the_table_of_nodes_does_not_replace_the_drawing(formfind, tmp_path):
    (drawing := tmp_path / "net-nodes.csv").write_text(text := "0,0,0,1,0,0\n1,0,0,2,0,0\n")
    status, said = formfind("--anchors leaves -o net.csv", drawing)
    assert (status != 0, drawing.read_text()) == (True, text)
    assert "the drawing itself" in said


def test_it_says_when_no_node_is_free(formfind):
    assert "NO node is free" in formfind("--anchors 0,1,2,3,4 -o out.obj")[1]
    assert "NO node is free" not in formfind("--anchors leaves -o out.obj")[1]


@pytest.mark.parametrize("header", ["", "x1,y1,z1,x2,y2,z2\n"])
def test_a_row_shifted_by_decimal_commas_is_refused(formfind, tmp_path, header):
    (tmp_path / "net.csv").write_text(f"{header}0,0,0,1,0,0\n1,0,0,2,5,0,0\n")
    assert "expected six numbers" in formfind("--anchors leaves -o out.obj", "net.csv")[1]
