"""A second opinion on a coarse film. A few flat faces can balance where no smooth film does."""

from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.formfinding.relaxation.design import Design
from sandbox.formfinding.relaxation.newton import advanced, started
from sandbox.formfinding.relaxation.problem import Fabric, Loading, Problem
from sandbox.geometry.drawings.net import Net
from sandbox.geometry.mesh import Mesh, pair_keys

_COARSE = 30.0  # Degrees between two faces.
_MOST_TRIANGLES = 2000  # With more, a sharp bend is a detail, and the trial would be slow.
_MOST_ROUNDS = 100


def refuse_false_film(problem: Problem, loading: Loading, nodes: Array) -> None:
    """Raises `NoFormError` if a film of four times the faces collapses on the same outline."""
    film = problem.film
    if not film or problem.bubbles or len(film.triangles) > _MOST_TRIANGLES:
        return
    is_crease = np.isin(pair_keys(problem.edges), film.crease_keys)
    points = np.setdiff1d(loading.held, problem.edges[is_crease])  # They pierce any fine film.
    if film.is_in[points].any() or film.bend(nodes) < _COARSE:
        return
    finer, held, to_finer = _finer(problem, loading)
    places, loads = to_finer @ nodes, to_finer @ loading.loads * (problem.count / finer.count)
    loading, progress = Loading(loads, held, places[held]), started(finer, places)
    while not progress.is_done and progress.rounds < _MOST_ROUNDS:
        progress = advanced(finer, loading, progress)


def _finer(problem: Problem, loading: Loading) -> tuple[Problem, Array, Any]:
    """The film alone, with each side halved; its outline's nodes; a sparse map onto its nodes."""
    from scipy.sparse import eye_array, vstack

    film = problem.film
    assert film
    coarse = Mesh(film.to_points @ problem.drawn, film.triangles)
    (sides, side_of), count = coarse.edges(), len(coarse.vertices)
    same = eye_array(count, format="csr")
    to_finer = vstack([same, (same[sides[:, 0]] + same[sides[:, 1]]) / 2]) @ film.to_points
    (a, b, c), (bc, ca, ab) = film.triangles.T, count + side_of.T
    triangles = np.c_[a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca].reshape(-1, 3)

    is_free = np.isin(np.arange(problem.count), problem.in_sheet) & ~problem.is_sliding
    creases = count + np.flatnonzero(np.isin(pair_keys(sides), film.crease_keys))
    held = np.union1d(np.r_[np.flatnonzero(~is_free), creases], loading.held)

    drawn, faces = to_finer @ problem.drawn, [tuple(each) for each in triangles.tolist()]
    edges = Mesh(drawn, triangles).edges()[0]
    net, slack = Net(drawn, edges, faces, held, {}, np.full(len(edges), "")), np.zeros(len(edges))
    design = Design(problem.design.select, problem.design.up, problem.design.film)
    fabric = Fabric(edges, slack, slack, faces, problem.tension, problem.pressure)
    return Problem(net, design, fabric, held), held, to_finer
