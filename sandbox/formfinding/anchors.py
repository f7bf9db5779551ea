"""Choosing a net's nodes: by rule, by layer, by number or by place."""

import numbers
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError, suggest
from sandbox.formfinding import arguments
from sandbox.formfinding.shape import incidence, norms
from sandbox.geometry.drawings.net import Net

Axis = Literal["y", "z"]
Choice = str | int | Sequence[float]
_CORNER_ANGLE = np.radians(40)  # The smallest turn of the boundary that is a corner.
_HEIGHT_TOLERANCE = 1e-3  # Of the net's height.


def select(
    net: Net, choices: Choice | Iterable[Choice], tolerance: float = 0.01, up: Axis = "z"
) -> Array:
    """The sorted nodes that a choice, or any of a list of them, means.

    A choice is a rule's name, "layer:NAME", a node's number, or [x, y, z] within `tolerance` of a
    node. One that matches nothing is an error.
    """
    if up not in ("y", "z"):
        raise SandboxError(f'up: expected "y" or "z", got {up!r}')
    listed = (
        choices if isinstance(choices, Iterable) and not isinstance(choices, str) else [choices]
    )
    chosen, indices = [], []
    for choice in listed:
        if isinstance(choice, str):
            chosen.append(_by_word(net, choice, up))
        elif isinstance(choice, numbers.Real):
            indices.append(choice)
        else:
            chosen.append(_at(net, arguments.points("anchors", np.array([choice]))[0], tolerance))
    chosen.append(arguments.node_numbers("anchors", np.array(indices), len(net.nodes)))
    return np.unique(np.concatenate(chosen))


def likely_rule(net: Net, up: Axis) -> str:
    """The first rule that selects some anchors."""
    joined = net.degree > 0
    fits = (rule for rule, find in RULES.items() if len(at := find(net, up)) and joined[at].all())
    return next(fits)


def _by_word(net: Net, word: str, up: Axis) -> Array:
    kind, colon, name = word.strip().partition(":")
    if colon and kind.lower() == "layer":
        found = net.layers[net.layer_named(name.strip())]
    elif rule := RULES.get(word.strip().lower()):
        found = rule(net, up)
    else:
        raise SandboxError(f'there is no rule "{word}": {suggest(word, [*RULES, "layer:NAME"])}')
    if not len(found):
        raise SandboxError(f'"{word}" matches no node of this drawing: try {likely_rule(net, up)}')
    for stray in found[net.degree[found] == 0]:  # A point that was drawn beside its node.
        _at(net, net.nodes[stray], 0.0)
    return found


def _at(net: Net, place: Array, tolerance: float) -> Array:
    distances = np.where(net.degree > 0, norms(net.nodes - place), np.inf)
    nearest = int(distances.argmin())
    if not distances[nearest] <= tolerance:
        raise SandboxError(
            f"no node is at {_format_point(place)}: the nearest is node {nearest}, "
            f"at {_format_point(net.nodes[nearest])}, which is {distances[nearest]:.3g} away"
        )
    return np.array([nearest])


def _format_point(point: Array) -> str:
    return f"({', '.join(f'{part:.10g}' for part in point)})"


def _leaves(net: Net, _: Axis) -> Array:
    return np.flatnonzero(net.degree == 1)


def _boundary(net: Net, up: Axis) -> Array:
    """The boundary's nodes. Where lines overshoot the outline, their free ends instead."""
    outline = np.unique(net.edges[net.on_boundary])
    if net.faces:
        return outline
    dangling = net.edges[(net.degree[net.edges] == 1).any(axis=1)]
    return np.union1d(np.setdiff1d(outline, dangling), _leaves(net, up))


def _corners(net: Net, _: Axis) -> Array:
    edges = net.edges[net.on_boundary]
    along = incidence(len(net.nodes), edges)
    lines = along @ net.nodes
    # Two unit vectors that meet at a turn of θ leave 2 sin(θ / 2).
    kink = norms(along.T @ (lines / norms(lines)[:, None]))
    is_tip = (net.degree == 2) & (kink > 0.1) & bool(net.faces)
    return np.flatnonzero((kink > 2 * np.sin(_CORNER_ANGLE / 2)) | is_tip)


def _lowest(net: Net, up: Axis) -> Array:
    joined = np.flatnonzero(net.degree)
    height = net.nodes[joined, "xyz".index(up)]
    lowest: Array = joined[height <= height.min() + _HEIGHT_TOLERANCE * np.ptp(height) + 1e-9]
    return lowest


RULES: dict[str, Callable[[Net, Axis], Array]] = {
    "marked": lambda net, _: net.marked,
    "leaves": _leaves,
    "corners": _corners,
    "boundary": _boundary,
    "lowest": _lowest,
}
