from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq

from sandbox.errors import SandboxError
from sandbox.formfinding import CurveSlide, Film, PlaneSlide, SetForce, SetLength, relax
from sandbox.formfinding.shape import norms
from tests.formfinding.meshes import ball, disc, net_of, square, tube
from tests.worlds import thorough

NECK, AREA = 0.8483, 5.9918  # Of the catenoid between rings of radius 1, which are 1 apart.
SOAP, STYLES = Film(tension=3), ["quads", "triangles", "irregular"]


def radii(points):
    """From the centre of the circle or sphere that fits them best."""
    fit = np.linalg.lstsq(np.c_[2 * points, np.ones(len(points))], norms(points) ** 2)[0]
    return norms(points - fit[:-1])


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("size", [(24, 9), thorough((96, 33))], ids=str)
def test_two_rings_hold_a_catenoid_on_any_mesh(style, size):
    net = tube(*size, style=style)
    shape = relax(net, "boundary", film=SOAP)
    assert shape.converged
    assert (norms(shape.nodes[:, :2]).min(), shape.area) == pytest.approx((NECK, AREA), rel=0.01)
    upward = shape.reactions[net.nodes[shape.anchors, 2] > 0, 2].sum()
    assert upward == pytest.approx(2 * np.pi * NECK * 3, rel=0.015)
    drawn = norms(np.subtract(*net.nodes[net.edges.T]))
    assert 0.75 < (shape.lengths / drawn).min() < (shape.lengths / drawn).max() < 1.25


@pytest.mark.parametrize("size", [(24, 25), thorough((32, 33))], ids=str)
def test_slivers_across_the_curvature_do_not_crinkle_it(size):
    shape = relax(tube(*size, style="irregular"), "boundary", film=SOAP)
    assert (norms(shape.nodes[:, :2]).min(), shape.area) == pytest.approx((NECK, AREA), rel=0.01)


def test_rings_of_few_sides_hold_the_least_area_that_their_polygons_can():
    """With n flat sides, it is the apothem, r cos(π / n), that follows a catenary."""
    apothem = np.cos(np.pi / 12)
    neck = brentq(lambda c: c * np.cosh(0.5 / c) - apothem, 0.5, 1) / apothem
    shape = relax(tube(12, 33), "boundary", film=SOAP)
    assert norms(shape.nodes[:, :2]).min() == pytest.approx(neck, rel=2e-4)


def test_a_catenoid_far_from_the_origin_and_in_millimetres():
    net, site = tube(24, 9), np.array([4e8, 5e9, 0])
    shape = relax(replace(net, nodes=net.nodes * 1000 + site), "boundary", film=Film(tension=1e-3))
    assert shape.converged
    assert norms(shape.nodes[:, :2] - site[:2]).min() == pytest.approx(1000 * NECK, rel=0.01)


@pytest.mark.parametrize("style", ["quads", thorough("triangles"), thorough("irregular")])
def test_none_exists_beyond_1_3255_apart(style):
    assert relax(tube(32, 13, 1.315, style), "boundary", film=SOAP).converged
    with pytest.raises(SandboxError, match="the film collapsed: none can span"):
        relax(tube(32, 13, 1.335, style), "boundary", film=SOAP)


@pytest.mark.parametrize(("size", "style"), [((24, 4), "quads"), ((12, 3), "irregular")], ids=str)
def test_nor_on_a_few_faces_that_could_balance_by_folding(size, style):
    assert relax(tube(*size, 1.2, style), "boundary", film=SOAP).converged
    with pytest.raises(SandboxError, match="the film collapsed: none can span"):
        relax(tube(*size, 1.4, style), "boundary", film=SOAP)


@pytest.mark.parametrize("pressure", [2, 5.4, -2])
def test_pressure_makes_a_spherical_cap_whichever_way_faces_are_wound(pressure):
    net = disc(7)
    net = replace(net, faces=[face[:: 1 if k % 4 == 0 else -1] for k, face in enumerate(net.faces)])
    shape = relax(net, "boundary", film=Film(tension=3, pressure=pressure))
    assert radii(shape.nodes) == pytest.approx(2 * 3 / abs(pressure), rel=0.005)
    assert np.sign(shape.nodes[0, 2]) == np.sign(pressure)


def test_too_much_pressure_bursts_it():
    with pytest.raises(SandboxError, match="collapsed: it burst"):
        relax(disc(4), "boundary", film=Film(tension=3, pressure=7))


def test_a_closed_film_is_a_bubble():
    nodes, faces = ball(400)
    net = net_of(nodes * [1, 1.2, 0.8], faces)
    assert radii(relax(net, 0, film=Film(pressure=400)).nodes) == pytest.approx(0.5, rel=0.01)
    with pytest.raises(SandboxError, match="needs pressure"):
        relax(net, 0, film=SOAP)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("force", [4.8, 15])
def test_an_edge_cable_is_an_arc(style, force):
    net, cables = square(11, style), SetForce(edges="boundary", force=force)
    shape = relax(net, "corners", film=SOAP, edge_goals=[cables])
    assert radii(shape.nodes[net.nodes[:, 1] == -1, :2]) == pytest.approx(force / 3, rel=0.005)
    assert (shape.forces == force * net.on_boundary).all()


@pytest.mark.parametrize("goals", [[], [SetLength(edges="boundary", length=0.205)]])
def test_a_cable_with_a_q_or_a_length_finds_its_force(goals):
    net = square(11)
    shape = relax(net, "corners", q=40, film=SOAP, edge_goals=goals)
    radius = radii(shape.nodes[net.nodes[:, 1] == -1, :2]).mean()
    assert shape.converged
    assert shape.forces[net.on_boundary] == pytest.approx(3 * radius, rel=0.005)


def test_cables_that_would_cross_collapse_it():
    """Arcs on the sides of a square touch at its corners when their radius is side / √2."""
    with pytest.raises(SandboxError, match="collapsed"):
        relax(square(9), "corners", film=SOAP, edge_goals=[SetForce(edges="boundary", force=3.6)])


def test_a_film_meets_a_wall_squarely():
    net = tube(32, 7, 0.5)
    low, high = (np.flatnonzero(net.nodes[:, 2] == z).tolist() for z in (-0.25, 0.25))
    shape = relax(net, low, film=SOAP, slides=[PlaneSlide(nodes=high)])
    assert norms(shape.nodes[high, :2]) == pytest.approx(NECK, rel=0.005)


def test_it_may_slide_round_its_rings():
    shape = relax(tube(32, 9, 1, "irregular"), film=SOAP, slides=[CurveSlide(nodes="boundary")])
    assert (shape.converged, shape.area) == (True, pytest.approx(AREA, rel=0.01))


def test_three_sheets_meet_at_120_degrees():
    """Plateau's law, for walls between two plates that run from three posts to one line."""
    posts, middle = np.array([[2, 0], [-1, 1.2], [-1.3, -1.5]]), np.array([0.3, 0.2])
    plan = middle + np.linspace(0, 1, 4)[:, None, None] * (posts - middle)
    faces = [[(plan[k + a, p], z + b) for a, b in ((0, 0), (1, 0), (1, 1), (0, 1))]
             for p in range(3) for k in range(3) for z in (0, 1)]  # fmt: skip
    corners = np.array([[*xy, z] for face in faces for xy, z in face])
    net = net_of(corners, np.arange(len(corners)).reshape(-1, 4))
    at_posts = np.flatnonzero(np.isin(net.nodes[:, 0].round(6), posts[:, 0])).tolist()
    plates = PlaneSlide(nodes=np.flatnonzero(net.nodes[:, 2] != 1).tolist())
    shape = relax(net, at_posts, film=SOAP, slides=[plates])
    arms = posts - shape.nodes[0, :2]
    assert (arms / norms(arms)[:, None]).sum(axis=0) == pytest.approx([0, 0], abs=1e-5)
