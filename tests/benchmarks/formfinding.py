"""Force density against compas_fd, and reading a large drawing."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from sandbox import formfinding
from sandbox.geometry.mesh import Mesh
from tests.benchmarks.timing import Result, race
from tests.drawings import grid, grid_edges


def density():
    from compas_fd.solvers import fd_numpy

    nodes, index = grid(300)
    edges, anchors = grid_edges(index), np.setdiff1d(index, index[1:-1, 1:-1])
    q, loads = np.ones(len(edges)), np.tile([0, 0, -1e-4], (len(nodes), 1))
    # It gets lists where it asks for them, made beforehand. It has no way to keep a factorisation.
    listed = {"fixed": anchors.tolist(), "edges": edges.tolist()}
    again = formfinding.ForceDensity(edges, anchors, q)

    def theirs():
        return fd_numpy(vertices=nodes.copy(), forcedensities=q, loads=loads, **listed)

    def first():
        return formfinding.force_density(nodes, edges, anchors, q, loads)

    def moved():
        nodes[anchors[0]] += 0.01
        return again.solve(nodes, loads)

    def all_moved():
        nodes[anchors] += 0.01
        return again.solve(nodes, loads)

    all_moved()
    np.testing.assert_allclose(moved().nodes, theirs().vertices, atol=1e-9)
    peer, ours, later, anew = race([theirs, first, moved, all_moved], rounds=7, calls=1)
    work = "A 300×300 net, against compas_fd"
    yield Result(work, f"{ours:.0f} ms; {peer:.0f} ms", peer / ours, "× as fast", at_least=4)
    work = "The same, as an anchor is dragged"
    yield Result(work, f"{later:.0f} ms; {peer:.0f} ms", peer / later, "× as fast", at_least=20)
    work = "The same, after all anchors move"
    yield Result(work, f"{anew:.0f} ms; {peer:.0f} ms", peer / anew, "× as fast")


def irregular():
    """A Delaunay mesh of scattered points, with a q of its own in each edge."""
    from compas_fd.solvers import fd_numpy
    from scipy.spatial import Delaunay

    random, (nodes, index) = np.random.default_rng(0), grid(300)
    inner = index[1:-1, 1:-1].ravel()
    nodes[inner, :2] += random.uniform(-0.45, 0.45, (len(inner), 2)) / 150
    edges = Mesh(nodes, Delaunay(nodes[:, :2]).simplices.astype(np.int64)).edges()[0]
    anchors, q = np.setdiff1d(index, inner), random.uniform(0.1, 10, len(edges))
    loads = np.tile([0, 0, -1e-4], (len(nodes), 1))
    listed = {"fixed": anchors.tolist(), "edges": edges.tolist()}

    def theirs():
        return fd_numpy(vertices=nodes.copy(), forcedensities=q, loads=loads, **listed)

    ours = partial(formfinding.force_density, nodes, edges, anchors, q, loads)
    np.testing.assert_allclose(ours().nodes, theirs().vertices, atol=1e-9)
    peer, taken = race([theirs, ours], rounds=5, calls=1)
    work = "90,000 nodes in irregular triangles, against compas_fd"
    yield Result(work, f"{taken:.0f} ms; {peer:.0f} ms", peer / taken, "× as fast", at_least=4)


def reading():
    """Each line has ends of its own, a little off, as a CAD program leaves them."""
    from ezdxf.filemanagement import new

    nodes, index = grid(225)
    ends = nodes[grid_edges(index)[:100_000]] * 100
    ends += np.random.default_rng(0).uniform(-2e-4, 2e-4, ends.shape)
    with tempfile.TemporaryDirectory() as folder:
        obj, dxf, csv = (Path(folder, f"net.{suffix}") for suffix in ("obj", "dxf", "csv"))
        rows = (
            f"v {a} {b} {c}\nv {d} {e} {f}\nl -2 -1\n" for a, b, c, d, e, f in ends.reshape(-1, 6)
        )
        obj.write_text("".join(rows))
        np.savetxt(csv, ends.reshape(-1, 6), delimiter=",")
        document = new()
        for start, end in ends:
            document.modelspace().add_line(start, end)
        document.saveas(dxf)
        for path in (obj, dxf, csv):
            net = formfinding.read(path)
            assert (len(net.nodes), len(net.edges)) == (225**2, 100_000)
            [taken] = race([partial(formfinding.read, path)], rounds=3, calls=1)
            work = f"Reading and welding 100,000 lines of {path.suffix[1:].upper()}"
            yield Result(work, f"{path.stat().st_size / 1e6:.0f} MB", taken / 1000, " s", at_most=2)
