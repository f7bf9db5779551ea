import numpy as np
import pytest
from scipy.sparse import block_diag, csgraph, diags_array
from scipy.sparse.linalg import spsolve

from sandbox import formfinding
from sandbox.formfinding.cholesky.factors import cholesky
from sandbox.geometry.graphs import adjacency
from tests.drawings import grid, grid_edges
from tests.formfinding.meshes import disc

RANDOM = np.random.default_rng(0)
SHEET, RIM = grid_edges(grid(23, 31)[1]), np.arange(1, 200)
GRAPHS = {
    "one edge": np.array([[0, 1]]),
    "chain": np.c_[np.arange(300), np.arange(1, 301)],
    "shuffled sheet": RANDOM.permutation(23 * 31)[SHEET],
    "triangles": disc(12).edges,
    "wheel": np.r_[np.c_[0 * RIM, RIM], np.c_[RIM, np.roll(RIM, 1)]],
    "complete": np.transpose(np.triu_indices(40, 1)),
    "tangle": RANDOM.integers(300, size=(400, 2)),
    "tree": np.c_[np.arange(200) // 2, np.arange(1, 201)],
}


def matrix_of(edges):
    random, count = np.random.default_rng(1), edges.max() + 1
    links = adjacency(count, edges, random.uniform(0.1, 10, len(edges)))
    return (csgraph.laplacian(links + links.T) + diags_array(random.random(count) / 9)).tocsr()


@pytest.mark.parametrize("names", [*([name] for name in GRAPHS), [*GRAPHS]], ids=str)
def test_it_agrees_with_superlu(names):
    matrix = block_diag([matrix_of(GRAPHS[name]) for name in names], "csr")
    sides, factors = np.random.default_rng(2).normal(size=(matrix.shape[0], 3)), cholesky(matrix)
    expected = spsolve(matrix, sides)
    np.testing.assert_allclose(factors.solve(sides), expected, atol=1e-9)
    np.testing.assert_allclose(factors.solve(sides[:, 0]), expected[:, 0], atol=1e-9)


def test_it_declines_what_is_indefinite_or_has_no_short_cuts():
    assert cholesky((matrix_of(SHEET) - diags_array(np.ones(23 * 31))).tocsr()) is None
    assert cholesky(matrix_of(np.c_[np.arange(20_000) // 3, np.arange(1, 20_001)])) is None


@pytest.mark.parametrize("q", [2, -2])
def test_a_large_net_hangs_as_a_paraboloid(q):
    nodes, index = grid(151)
    nodes[:, 2] = nodes[:, 0] ** 2 + nodes[:, 1] ** 2
    anchors, load = np.setdiff1d(index, index[1:-1, 1:-1]), [0, 0, -4 * q / 75**2]
    net = formfinding.ForceDensity(grid_edges(index), anchors, q)
    np.testing.assert_allclose(net.solve(nodes, load).nodes, nodes, atol=1e-11)
    nodes[anchors[70], 2] += 1
    assert net.solve(nodes, load).residual < 1e-12
