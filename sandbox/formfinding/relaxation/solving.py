"""Relaxing a net to the end, for scripts and the command."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.errors import InvalidValueError, SandboxError
from sandbox.formfinding import arguments
from sandbox.formfinding.anchors import Axis, Choice, select
from sandbox.formfinding.relaxation.balance import Balance
from sandbox.formfinding.relaxation.design import Design, EdgeGoal, Film, Slide
from sandbox.formfinding.relaxation.newton import MOST_ROUNDS, advanced, started
from sandbox.formfinding.relaxation.problem import Fabric, Loading, Problem
from sandbox.formfinding.relaxation.refining import refuse_false_film
from sandbox.formfinding.relaxation.result import Relaxed, result_of
from sandbox.geometry.drawings.net import Net, sides_of
from sandbox.schema import paths

T = TypeVar("T")


def relax(
    net: Net,
    anchors: Choice | Iterable[Choice] = (),
    q: ArrayLike = 1.0,
    loads: ArrayLike = (0, 0, 0),
    *,
    film: Film | None = None,
    slides: Iterable[Slide] = (),
    edge_goals: Iterable[EdgeGoal] = (),
    flat: float | None = None,
    fairness: float = 0.0,
    rest_lengths: ArrayLike = 0.0,
    up: Axis = "z",
) -> Relaxed:
    """The stable form of `net` with a film, slides, goals, or faces of at most `flat` warp.

    `q`, `loads` and `rest_lengths` are one for all, or one each. With a film, one `q` is for its
    free edges and for lines that are in no face. A film that cannot exist raises `SandboxError`. If
    a goal is out of reach, the nearest form is returned, and `converged` is false.
    """
    if not isinstance(net, Net):
        raise SandboxError("net: expected a drawing, as `read` returns one")
    if not isinstance(film, Film | None):
        raise SandboxError(f"film: expected a Film, such as Film(tension=1), got {film!r}")
    held, shape = select(net, anchors, up=up), (len(net.edges),)
    asked = _each("slides", slides, Slide), _each("edge_goals", edge_goals, EdgeGoal)  # type: ignore[type-abstract]
    design = Design(partial(select, net, up=up), "xyz".index(up), film, *asked, flat, fairness)
    try:
        design.check(net)
    except InvalidValueError as error:
        raise SandboxError(
            f"{paths.text(error.keys).replace('planarize', 'flat')}: {error}"
        ) from error
    each_q = arguments.one_or_each("q", q, shape)
    each_q = each_q if np.ndim(q) else each_q * design.members(net, held)
    rest = arguments.one_or_each("rest_lengths", rest_lengths, shape)
    loads = arguments.one_or_each("loads", loads, net.nodes.shape)
    return relaxed(net, design, held, each_q, rest, loads)


def relaxed(
    net: Net,
    design: Design,
    anchors: Array,
    q: Array,
    rest: Array,
    loads: Array,
    is_vault: bool = False,
    progress: Callable[[float], None] = lambda _: None,
) -> Relaxed:
    """For a `design` that has been checked. A vault hangs under the opposite loads."""
    if min(q.min(), rest.min()) < 0:
        raise SandboxError("with a film, slides or goals, q and rest lengths run from 0 up")
    sign, film = -1 if is_vault else 1, design.film
    skin = (film.tension, sign * film.pressure) if film else ()
    problem = Problem(net, design, Fabric(net.edges, q, rest, net.faces, *skin), anchors)
    held = np.union1d(anchors, np.flatnonzero(net.degree == 0))
    joins = np.r_[net.edges[(q > 0) | problem.has_goal], sides_of(net.faces if film else [])]
    supported = np.r_[held, np.flatnonzero(problem.is_sliding)]
    arguments.refuse_loose(arguments.loose_nodes(problem.count, joins, supported))
    loading, state = Loading(sign * loads, held, net.nodes[held]), started(problem)
    while not state.is_done:
        state = advanced(problem, loading, state)
        progress(state.rounds / MOST_ROUNDS)
    refuse_false_film(problem, loading, state.trial.nodes)
    shape = result_of(Balance(problem, loading, state.trial), anchors, state.flatness)
    return shape.turned_over() if is_vault else shape


def _each(name: str, given: Iterable[T], kind: type[T]) -> tuple[T, ...]:
    listed = tuple(given) if isinstance(given, Iterable) else (given,)
    for each in listed:
        if not isinstance(each, kind):
            kinds = ", ".join(each.__name__ for each in kind.__subclasses__())
            raise SandboxError(f"{name}: expected a list of {kinds}, but it has {each!r}")
    return listed
