import numpy as np
from scipy.spatial import Delaunay

from sandbox.geometry.flipping import flipped
from sandbox.geometry.mesh import Mesh, pair_keys


def squashed():
    """Good triangles, in the XY plane, that have become slivers."""
    plan = np.random.default_rng(0).random((200, 2))
    return Mesh(np.c_[plan * [1, 0.1], np.zeros(200)], Delaunay(plan).simplices.astype(np.int64))


def test_a_flat_mesh_comes_near_delaunays_and_covers_the_same_ground():
    before = squashed()
    after = flipped(before, np.zeros(0, np.int64))
    best = Mesh(before.vertices, Delaunay(before.vertices[:, :2]).simplices.astype(np.int64))
    shares = [
        np.isin(*(pair_keys(m.edges()[0]) for m in (each, best))).mean() for each in (before, after)
    ]
    assert shares[0] < 0.6 < 0.9 < shares[1]
    assert after.area_vectors()[:, 2].min() > 0
    assert np.isclose(after.area_vectors().sum(), before.area_vectors().sum())


def test_edges_that_are_kept_stay():
    kept = pair_keys(squashed().edges()[0])[::2]
    assert np.isin(kept, pair_keys(flipped(squashed(), kept).edges()[0])).all()
