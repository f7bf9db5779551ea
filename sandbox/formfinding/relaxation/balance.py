"""The forces in a net at one set of nodes, and how they change as those move.

At each node, space splits three ways. Directions are `blocked` by an anchor or a guide, `slack`
where only the mesh of a film decides, and `real` where forces have to balance.
"""

from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.formfinding.relaxation.blocks import applied, block_matrix, outer
from sandbox.formfinding.relaxation.problem import Loading, Problem
from sandbox.formfinding.shape import norms, units

_TOLERANCE = 1e-9  # Of the largest force.
_SIGNS = np.array([1, -1, -1, 1])[:, None, None]


class Trial(NamedTuple):
    nodes: Array  # (n, 3)
    gains: Array  # (m,): the logarithm of a factor on each q, which flat panels ask for
    penalty: float  # The stiffness of a goal for length, in usual stiffnesses.


class Balance:
    def __init__(self, problem: Problem, loading: Loading, trial: Trial) -> None:
        self.problem, self.nodes, self.held = problem, trial.nodes, loading.held
        self.usual = problem.usual_stiffness(loading.loads)
        self._members(trial)
        self.pulls = loading.loads - problem.along.T @ (self.directions * self.forces[:, None])
        if problem.film:
            self.pulls += problem.film.forces(self.nodes, problem.tension, problem.pressure)
        self._supports(loading)
        self.slack = self._slack()
        self.real = self.allowed - self.slack
        self.imbalance = applied(self.real, self.pulls)
        self.residual = float(norms(self.imbalance).max())
        # Laths that only keep their length may have no force at all to compare with.
        least = self.usual if problem.is_measured.any() else problem.tension
        self.largest = max(abs(self.forces).max(initial=0), least * problem.spacing)

    def is_within(self, tolerance: float = _TOLERANCE) -> bool:
        rounding, noise = self._rounding()
        is_placed = abs(self.gaps).max() <= tolerance * self.problem.size + rounding
        return bool(is_placed and self.residual <= tolerance * self.largest + noise)

    @property
    def is_unstressed(self) -> bool:
        """Whether its forces are only what rounding and the solver's tolerance leave."""
        return bool(abs(self.forces).max(initial=0) <= 1e-7 * self.largest + self._rounding()[1])

    def _rounding(self) -> tuple[float, float]:
        """In a place, and in a force."""
        rounding = 1e-15 * (abs(self.nodes).max() + self.problem.size)
        return rounding, 4 * rounding * max(self.axial.max(initial=0), self.usual)

    def _members(self, trial: Trial) -> None:
        problem = self.problem
        lines = problem.along @ self.nodes
        self.lengths, self.directions = norms(lines), units(lines)
        aims = problem.set_length.copy()
        for group in problem.equal:
            aims[group] = self.lengths[group].mean()
        errors = (self.lengths - aims) * problem.is_measured
        self.misses = errors / np.where(aims > 0, aims, 1)
        # A cable holds a film's whole width, and not just that of a face.
        self.penalty = trial.penalty * max(
            self.usual, problem.tension * problem.size / problem.spacing
        )
        q = problem.q * np.exp(trial.gains)
        self.axial = q + self.penalty * problem.is_measured
        self.forces = q * (self.lengths - problem.rest) + problem.set_force + self.penalty * errors

    def _supports(self, loading: Loading) -> None:
        count = self.problem.count
        self.allowed, self._curving = np.tile(np.eye(3), (count, 1, 1)), np.zeros((count, 3, 3))
        self.gaps = np.zeros((count, 3))  # From each node to its anchor or its guide.
        for nodes, guide in self.problem.guides:
            points = self.nodes[nodes]
            self.gaps[nodes] = guide.nearest(points) - points
            self.allowed[nodes], self._curving[nodes] = guide.freedom(points, self.pulls[nodes])
        self.gaps[loading.held] = loading.places - self.nodes[loading.held]
        self.allowed[loading.held] = 0

    def _slack(self) -> Array:
        problem, slack = self.problem, np.zeros_like(self.allowed)
        if problem.film:
            sheet, seam = problem.in_sheet, problem.in_seam
            across = self._within_reach(sheet, problem.film.normals(self.nodes)[sheet])
            slack[sheet] = self.allowed[sheet] - across
            before, after = (
                units(self.nodes[each] - self.nodes[seam]) for each in problem.beside.T
            )
            slack[seam] = self._within_reach(seam, units(after - before))
        return slack

    def _within_reach(self, nodes: Array, directions: Array) -> Array:
        """Projectors onto what those nodes' guides leave of `directions`, unless that is little."""
        left = applied(self.allowed[nodes], directions)
        kept = units(left) * (norms(left) > 0.3)[:, None]
        return outer(kept, kept)

    def tangent(self, forces: Array, damping: float) -> Any:
        """Sparse, (3n, 3n): a row for each equation. Edges resist turning as under `forces`.

        It leaves out that equal edges may change length together. See `together`.
        """
        from scipy.sparse import eye_array

        problem, each = self.problem, np.arange(self.problem.count)
        along = outer(self.directions, self.directions)
        sideways = forces / self.lengths.clip(1e-6 * problem.spacing)
        blocks = self.axial[:, None, None] * along + sideways[:, None, None] * (np.eye(3) - along)
        rows, columns = problem.edges[:, [0, 0, 1, 1]], problem.edges[:, [0, 1, 0, 1]]
        stiffness = block_matrix(len(each), rows, columns, blocks[:, None] * _SIGNS)
        stiffness += problem.viscosity * (damping * self.usual)
        own = self.real @ self._curving @ self.allowed + self.usual * (np.eye(3) - self.allowed)
        tangent = block_matrix(len(each), each, each, own)
        if problem.film:
            stiffness += problem.film.stiffness(self.nodes, problem.tension, problem.pressure)
            # The small diagonal holds a film that could turn as a whole on its guides.
            springs = problem.spacing_on_axes + eye_array(3 * len(each)) * (0.02 / len(each))
            tangent += block_matrix(len(each), each, each, self.slack * self.usual) @ springs
        return tangent + block_matrix(len(each), each, each, self.real) @ stiffness

    def together(self) -> Array:
        """(g, n, 3): v for each group of equal edges. Their true stiffness is less by v vᵀ."""
        problem = self.problem
        columns = np.zeros((len(problem.equal), problem.count, 3))
        for column, group in zip(columns, problem.equal, strict=True):
            column[:] = problem.along[group].T @ self.directions[group]
            column *= (self.penalty / len(group)) ** 0.5
        return columns

    def unevenness(self) -> Array:
        """(n, 3): the pull of a film's mesh toward its drawn proportions."""
        springs = self.problem.spacing_springs
        return applied(self.slack, springs @ (self.nodes[0] - self.nodes)) * self.usual
