"""Why a net has no form, in words that say what to change."""

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.formfinding.relaxation.problem import Loading, Problem
from sandbox.formfinding.shape import norms
from sandbox.geometry.graphs import component_labels

_FAR = 10  # Times the drawing's size.


def far_guide(problem: Problem) -> str:
    """Empty unless some guide is nowhere near the nodes that slide on it."""
    for nodes, guide in problem.guides:
        drawn = problem.drawn[nodes]
        if (gap := norms(guide.nearest(drawn) - drawn).min()) > _FAR * problem.size:
            return (
                f"a guide lies {gap:.4g} from the drawing, which is {problem.size:.4g} across: "
                "draw both with the same origin and units"
            )
    return ""


def why_it_collapsed(problem: Problem, loading: Loading) -> str:
    also = ", or use less pressure" * bool(problem.pressure)
    radii, spans = _cables(problem, loading.held)
    if (radii < spans).any():
        worst = (spans / radii).argmax()
        return (
            f"a cable curves with the radius force / tension = {radii[worst]:.4g}, and must span "
            f"{spans[worst]:.4g}, both in the drawing's units. "
            f"Raise its force, or lower the tension{also}"
        )
    return f"none can span these supports. Bring them nearer, or tighten its cables{also}"


def why_it_ran_away(loading: Loading) -> str:
    if loading.loads.any():
        return "its loads are more than its forces or guides hold"
    return "its guides do not hold it: anchor some nodes, or check the lengths that are asked for"


def _cables(problem: Problem, held: Array) -> tuple[Array, Array]:
    """The radius and the span of each run of edges of a set force, from anchor to anchor."""
    is_held = np.isin(problem.edges, held)
    chosen = (problem.set_force > 0) & ~is_held.all(axis=1)
    edges, is_held = problem.edges[chosen], is_held[chosen]
    free_ends = np.where(is_held[:, 0], edges[:, 1], edges[:, 0])
    runs = component_labels(problem.count, edges[~is_held.any(axis=1)])[free_ends]
    _, first, run = np.unique(runs, return_index=True, return_inverse=True)
    low, high = np.full((len(first), 3), np.inf), np.full((len(first), 3), -np.inf)
    np.minimum.at(low, run, problem.drawn[edges].min(axis=1))
    np.maximum.at(high, run, problem.drawn[edges].max(axis=1))
    return problem.set_force[chosen][first] / problem.tension, norms(high - low)
