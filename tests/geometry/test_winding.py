"""Faces that are wound either way give what the clean mesh does."""

import numpy as np
import pytest

from sandbox.geometry import primitives
from sandbox.geometry.mesh import Mesh, grid_triangles, sheet
from tests.worlds import air, body_of, run, spray, world_of

BALL = primitives.geodesic_sphere(0.5, 2)
CUBE = primitives.box((1, 1, 1)).welded()
HILL = sheet((2, 2), np.outer(np.hanning(7), np.hanning(7)) / 2)


def moved(mesh, by=0, scale=1):
    return mesh._replace(vertices=mesh.vertices * scale + by)


def joined(*meshes):
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    triangles = [mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)]
    return Mesh(np.vstack([mesh.vertices for mesh in meshes]), np.vstack(triangles))


def flipped(mesh, which=True):
    which = np.reshape(which, (-1, 1))
    return mesh._replace(triangles=np.where(which, mesh.triangles[:, ::-1], mesh.triangles))


def mixed(mesh, share):
    return flipped(mesh, np.random.default_rng(0).random(len(mesh.triangles)) < share)


def unwelded(mesh):
    corners = mesh.vertices[mesh.triangles.ravel()]
    return Mesh(corners, np.arange(len(corners)).reshape(-1, 3))


def looped(is_twisted):
    """A grid with opposite sides joined: a torus, or with a twist a Klein bottle."""
    row, column = np.divmod(grid_triangles(7, 7), 7)
    column = np.where(is_twisted & (row == 6), -column, column)
    u, v = np.indices((6, 6)).reshape(2, -1) * np.pi / 3
    ring = 2 + np.cos(v)
    places = np.stack([ring * np.cos(u), np.sin(v), ring * np.sin(u)], axis=1)
    return Mesh(places, row % 6 * 6 + column % 6)


def obj(mesh, path):
    rows = [f"v {x} {y} {z}" for x, y, z in mesh.vertices]
    path.write_text("\n".join(rows + [f"f {a} {b} {c}" for a, b, c in mesh.triangles + 1]))
    return str(path)


PAIR = joined(BALL, moved(BALL, [2, 0, 0], 0.8))
HOLLOW = joined(flipped(moved(BALL, scale=0.5)), BALL)
NESTED = joined(moved(BALL, scale=0.5), BALL)
TOUCHING = joined(CUBE, moved(CUBE, [1, 1, 0]))
RINGED = joined(
    flipped(looped(False)), moved(BALL, scale=0.5)
)  # Within its bounds, but not within it.
SHELLS = {
    "one side": (BALL, flipped(BALL, BALL.vertices[BALL.triangles].mean(axis=1)[:, 0] > 0)),
    "most": (BALL, mixed(BALL, 0.7)),
    "inside out": (BALL, flipped(BALL)),
    "one of two": (PAIR, flipped(PAIR, np.arange(640) < 320)),
    "hollow": (HOLLOW, mixed(HOLLOW, 0.3)),
    "hollow and inside out": (HOLLOW, flipped(HOLLOW)),
    "nested": (NESTED, mixed(NESTED, 0.7)),
    "sharing an edge": (TOUCHING, mixed(TOUCHING, 0.5)),
    "in a ring": (RINGED, flipped(RINGED, np.arange(392) >= 72)),
    "far away": (moved(BALL, 1e6), moved(mixed(BALL, 0.7), 1e6)),
}


@pytest.mark.parametrize("case", SHELLS)
def test_a_closed_mesh_inflates_as_the_clean_one(tmp_path, case):
    ends = []
    for mesh in SHELLS[case]:
        world, body = body_of("mesh", forces={}, file=obj(mesh, tmp_path / "a.obj"), pressure=50)
        assert np.array_equal(body.faces, SHELLS[case][0].welded().triangles)
        run(world, 0.2)
        ends.append(body.position)
    assert np.array_equal(*ends)


def test_a_surface_with_no_one_inside_still_opens_with_a_pressure(tmp_path):
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 0, 1], [0, 1, 0], [0, -1, 0]], float)
    sides = [[a, b, tip] for tip in (3, 4) for a, b in ((0, 1), (1, 2), (2, 0))]
    for mesh in (looped(True), Mesh(corners, np.array([*sides, [0, 1, 2]]))):
        file = obj(mesh, tmp_path / "a.obj")
        assert len(body_of("mesh", file=file)[1].faces) == len(mesh.triangles)
        world, body = body_of("mesh", file=file, pressure=1)
        world.step(5)
        assert np.isfinite(body.position).all()


@pytest.mark.parametrize("kind", ["mesh", "points"])
@pytest.mark.parametrize("clean", [BALL, HILL], ids=["closed", "open"])
def test_faces_are_lit_and_blown_as_the_clean_ones(picture_of, tmp_path, kind, clean):
    pictures = []
    for mesh in (clean, mixed(clean, 0.4)):
        listed = {"positions": mesh.vertices.tolist(), "faces": mesh.triangles.tolist()}
        keys = {"file": obj(mesh, tmp_path / "a.obj")} if kind == "mesh" else listed
        world = world_of(
            camera={"position": [0, 1.5, 2], "target": [0, 0, 0]},
            sun={},
            forces=air(wind=(0, 3, 0)),
            bodies={"a": {"type": kind, "draw": "surface", **keys}},
        )
        run(world, 0.1)
        pictures.append(picture_of(world))
    assert pictures[0].std() > 10
    assert np.array_equal(*pictures)


@pytest.mark.parametrize(
    ("mesh", "outward"),
    [
        (mixed(BALL, 0.7), lambda at: at),
        (unwelded(mixed(BALL, 0.7)), lambda at: at),
        (mixed(primitives.capsule(1, 0), 0.3), lambda at: at),
        (mixed(HOLLOW, 0.3), lambda at: at * (np.linalg.norm(at, axis=1)[:, None] - 0.37)),
        (mixed(HILL, 0.3), lambda at: [0, 1, 0]),
        (mixed(HILL, 0.7), lambda at: [0, -1, 0]),
    ],
    ids=["closed", "with seams", "with slivers", "hollow", "mostly up", "mostly down"],
)
def test_a_mesh_emits_from_one_side(tmp_path, mesh, outward):
    shape = {"type": "mesh", "file": obj(mesh, tmp_path / "a.obj")}
    _, particles = spray(count=500, shape=shape, eject="normal", spread=0)
    assert ((particles.velocity * outward(particles.position)).sum(axis=1) > 0).all()
