"""Newton's method with viscous damping, which fades as it nears balance.

A step never goes against the forces, so it finds a form that is stable, and follows a film that has
none to its collapse. Goals for length are springs, which stiffen each time that it is in balance.
"""

import math
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.formfinding.relaxation.balance import Balance, Trial
from sandbox.formfinding.relaxation.blocks import applied
from sandbox.formfinding.relaxation.failures import far_guide, why_it_collapsed, why_it_ran_away
from sandbox.formfinding.relaxation.flat import Flatness, flatter
from sandbox.formfinding.relaxation.problem import Loading, Problem
from sandbox.formfinding.shape import factorised, norms

_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 0.25, 1e-7, 1e4
_FIRST_PENALTY, _FIRM_PENALTY, _LAST_PENALTY = 10.0, 1e3, 1e7
_ROUGHLY = 1e-4  # Balance that will do while goals are still tightening.
_MET = 2e-6  # Of a length that is a goal.
_MOST_STRAIN = 0.4  # Of an edge, in a round.
_MOST_MOVE = 0.25  # Of the net's size, likewise.
_MESH_ROUNDS = 60  # After these, a film's mesh is even enough, and is left alone.
_PATIENCE = 80  # Rounds to find balance again, once goals are tighter.
_CRUSHED = 0.1  # Of an edge's length before they were.
_RUNAWAY = 50  # Times its size.
MOST_ROUNDS = 500


class NoFormError(SandboxError):
    """Nothing is in balance: a film has collapsed or burst, or a net has run away."""


class Foothold(NamedTuple):
    """The last form that was in balance, to go back to if tighter goals do harm."""

    trial: Trial
    forces: Array
    round: int
    first_lengths: Array  # Before any goal was tightened.


class Progress(NamedTuple):
    trial: Trial
    forces: (
        Array  # (m,), as the last step foresaw them. A stiff edge's own are far off till the end.
    )
    step: Array  # (n, 3), the last
    damping: float = _FIRST_DAMPING
    miss: float = math.inf  # Of the goals for length, under the last penalty.
    flatness: Flatness = Flatness()
    foothold: Foothold | None = None
    may_tighten: bool = True
    rounds: int = 0
    is_done: bool = False

    def resumed(self, problem: Problem) -> "Progress":
        """After a change to the problem or its loading."""
        nodes, gains, penalty = self.trial
        if len(gains) != len(problem.edges):
            return started(problem, nodes)
        gains = gains * (problem.design.flat is not None) * ~problem.has_goal
        trial = Trial(nodes, gains, _FIRM_PENALTY if problem.film else min(penalty, _FIRM_PENALTY))
        return Progress(trial, self.forces, 0 * nodes, min(max(self.damping, 1e-2), 1.0))


def started(problem: Problem, nodes: Array | None = None) -> Progress:
    """From `nodes`, or else from the drawing."""
    if nodes is None:
        nodes = problem.drawn.copy()
        for sliding, guide in problem.guides:
            nodes[sliding] = guide.draped(nodes[sliding])
    nothing = np.zeros(len(problem.edges))
    penalty = _FIRM_PENALTY if problem.film else _FIRST_PENALTY  # A film collapses on soft cables.
    return Progress(Trial(nodes, nothing, penalty), nothing, 0 * nodes)


def advanced(
    problem: Problem, loading: Loading, progress: Progress, reach: float = math.inf
) -> Progress:
    """After one more round, in which no node moves further than `reach`. Raises `NoFormError`."""
    progress = progress._replace(trial=_with_bubbles_sized(problem, loading, progress.trial))
    balance = Balance(problem, loading, progress.trial)
    if (last := progress.foothold) and _has_done_harm(balance, last, progress.rounds):
        progress = progress._replace(trial=last.trial, forces=last.forces, damping=1e-2)
        return progress._replace(foothold=None, may_tighten=False)
    if balance.is_within(_ROUGHLY):
        if progress.may_tighten and (tighter := _tightened(balance, progress)):
            first = last.first_lengths if last else balance.lengths
            here = Foothold(progress.trial, balance.forces, progress.rounds, first)
            progress = tighter._replace(foothold=here)
            balance = Balance(problem, loading, tighter.trial)
        elif balance.is_within():
            return progress._replace(is_done=True)
    progress = _stepped(balance, progress, reach)
    _refuse_failure(problem, loading, progress.trial.nodes)
    return progress._replace(rounds=progress.rounds + 1, is_done=progress.rounds >= MOST_ROUNDS)


def _has_done_harm(balance: Balance, last: Foothold, rounds: int) -> bool:
    """Whether it cannot find its balance again, or is meeting its goals by crushing other edges."""
    is_crushed = (balance.lengths < _CRUSHED * last.first_lengths) & ~balance.problem.has_goal
    is_late = rounds - last.round > _PATIENCE and not balance.is_within(_ROUGHLY)
    return is_late or bool(is_crushed.any() and balance.is_within(_ROUGHLY))


def _tightened(balance: Balance, progress: Progress) -> Progress | None:
    """With goals that ask for more, unless they are met or out of reach."""
    trial, miss = progress.trial, float(np.linalg.norm(balance.misses))
    is_stuck = trial.penalty >= _FIRM_PENALTY and miss > 0.7 * progress.miss
    is_met = abs(balance.misses).max(initial=0) <= _MET
    if trial.penalty < _LAST_PENALTY and not (is_met or is_stuck):
        return progress._replace(trial=trial._replace(penalty=10 * trial.penalty), miss=miss)
    if changed := flatter(balance, trial.gains, progress.flatness):
        return progress._replace(trial=trial._replace(gains=changed[0]), flatness=changed[1])
    return None


def _stepped(balance: Balance, progress: Progress, reach: float) -> Progress:
    problem, damping = balance.problem, progress.damping
    foreseen = np.where(problem.is_measured | (problem.rest > 0), progress.forces, balance.forces)
    # Compression softens an edge sideways. Until the end, leaving that out keeps steps downhill.
    turning = foreseen if balance.is_within(1e-2) else foreseen.clip(0)
    placing = balance.gaps * balance.usual
    if problem.film and not problem.bubbles and progress.rounds < _MESH_ROUNDS:
        placing += balance.unevenness()
    while True:
        forced, placed = _solved(balance, turning, damping, placing)
        # A bubble at a set pressure is unstable. It is the air in it that holds it.
        if np.vdot(forced, balance.imbalance) >= 0 or problem.bubbles or damping > _MOST_DAMPING:
            break
        damping = max(4 * damping, 1e-2)
    step = forced + placed
    safe = _safe_fraction(balance, step)
    fraction = min(safe, reach / max(norms(step).max(), 1e-300))
    nodes = balance.nodes + fraction * step
    for sliding, guide in problem.guides:
        left = (1 - fraction) * balance.gaps[sliding]
        nodes[sliding] = guide.nearest(nodes[sliding] + left) - left
    nodes[balance.held] = (balance.nodes + fraction * balance.gaps)[balance.held]

    growth = (balance.directions * (problem.along @ step)).sum(axis=1)
    change = balance.axial * growth
    for group in problem.equal:
        change[group] -= balance.penalty * growth[group].mean()
    forces = foreseen + fraction * (balance.forces + change - foreseen)
    swings = np.vdot(step, progress.step) < -0.5 * np.vdot(progress.step, progress.step)
    damping = max(4 * damping, 1e-2) if swings else damping * (0.25 if safe == 1 else 1.5)
    return progress._replace(
        trial=progress.trial._replace(nodes=nodes),
        forces=forces,
        step=fraction * step,
        damping=min(max(damping, _LEAST_DAMPING), _MOST_DAMPING if swings else max(damping / 2, 4)),
    )


def _solved(balance: Balance, forces: Array, damping: float, placing: Array) -> Array:
    """(2, n, 3): the moves that answer the imbalance, and those that answer `placing`."""
    together = balance.together()
    sides = np.array([balance.imbalance, placing, *(applied(balance.real, v) for v in together)])
    try:
        factors = factorised(balance.tangent(forces, damping))
        moves = factors.solve(sides.reshape(len(sides), -1).T)
        # Woodbury's identity, as each group's common length would fill the matrix.
        shared = together.reshape(len(together), len(moves)) @ moves
        extra = np.linalg.solve(np.eye(len(together)) - shared[:, 2:], shared[:, :2])
    except (RuntimeError, np.linalg.LinAlgError) as error:
        raise NoFormError("its stiffnesses are too far apart to be solved together") from error
    both: Array = (moves[:, :2] + moves[:, 2:] @ extra).T.reshape(2, -1, 3)
    return both


def _safe_fraction(balance: Balance, step: Array) -> float:
    """How much of `step` strains no edge too far, and folds no face of a film."""
    problem = balance.problem
    lengths = np.maximum(balance.lengths, problem.drawn_lengths * (0.01 if problem.film else 0.2))
    strain = (norms(problem.along @ step) / lengths).max(initial=0) / _MOST_STRAIN
    size = max(problem.size, np.ptp(balance.nodes + balance.gaps, axis=0).max())
    fraction = float(1 / max(strain, norms(step).max() / (_MOST_MOVE * size), 1))
    if problem.film:
        before = problem.film.area_vectors(balance.nodes)
        for _ in range(20):
            after = problem.film.area_vectors(balance.nodes + fraction * step)
            if ((after - 0.25 * before) * before).sum(axis=1).min() > 0:
                break
            fraction /= 2
    return fraction


def _with_bubbles_sized(problem: Problem, loading: Loading, trial: Trial) -> Trial:
    """Each near enough to its size for Newton's method, which pressure alone would not bring it."""
    nodes = trial.nodes.copy()
    for bubble in problem.bubbles:
        assert problem.film
        if problem.pressure <= 0:
            raise NoFormError("the film collapsed: a closed one needs pressure inside it")
        factor = problem.film.curvature(nodes, bubble) * problem.tension / problem.pressure
        held = np.intersect1d(bubble, loading.held)
        if abs(factor - 1) > 0.02 and len(held) == 1:
            nodes[bubble] = nodes[held] + factor * (nodes[bubble] - nodes[held])
    return trial._replace(nodes=nodes)


def _refuse_failure(problem: Problem, loading: Loading, nodes: Array) -> None:
    supports = np.ptp(np.r_[loading.places, problem.drawn], axis=0).max()
    growth = np.ptp(nodes, axis=0).max() / supports
    has_fled = abs(nodes - problem.drawn).max() > _RUNAWAY * supports and not problem.bubbles
    if has_fled and (cause := far_guide(problem)):
        raise NoFormError(cause)
    if problem.film and (has_fled or problem.film.has_vanished(nodes)):
        if problem.pressure and growth > 1.5:
            cause = "it burst, as its tension cannot hold that pressure over that span"
        else:
            cause = why_it_collapsed(problem, loading)
        raise NoFormError(f"the film collapsed: {cause}")
    if has_fled or not np.isfinite(nodes).all():
        raise NoFormError(f"the net runs away, as {why_it_ran_away(loading)}")
