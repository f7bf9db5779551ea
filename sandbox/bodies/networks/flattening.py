"""Live planarising. The springs go on finding a surface, and the nodes stand a little off it."""

from dataclasses import replace

import numpy as np

from sandbox.bodies.networks.rigging import Rigging
from sandbox.bodies.state import BodyState, Flattening
from sandbox.core.arrays import Array
from sandbox.formfinding import planar

_TRACKING = 300.0  # The most weight at which the panels can still follow a change.
_STILL = 1e-6  # Of the net's size.
_FADING = 0.85  # What a round leaves of the offsets, once it is turned off.


def is_at_work(state: BodyState, rigging: Rigging) -> bool:
    flattening = state.flattening
    if flattening is None:
        return rigging.body.planarize is not None
    return not flattening.is_done or flattening.settings != rigging.body


def flattened(state: BodyState, surface: Array, rigging: Rigging) -> BodyState:
    """`state` on a new `surface`, (3, n), after one more round."""
    body, last = rigging.body, state.flattening
    if not (last or body.planarize):
        return replace(state, position=surface)
    offset, least = state.position - state.surface, _STILL * np.ptp(surface, axis=1).max()
    if not (body.planarize and len(rigging.panels.quads)):
        fading = Flattening(surface, surface, body, planar.FIRST_WEIGHT, False)
        if abs(offset).max() > least:
            return replace(state, position=surface + offset * _FADING, flattening=fading)
        done = fading._replace(is_done=True) if body.planarize else None
        return replace(state, position=surface, flattening=done)
    last = last or Flattening(surface, surface, body, planar.FIRST_WEIGHT, False)
    quads, tolerance = rigging.panels.quads, body.planarize.tolerance
    if last.settings != body or abs(surface - last.aimed_at).max() > 100 * least:
        last = Flattening(surface, surface, body, min(last.weight, _TRACKING), False)
    is_flat = last.is_done and planar.is_flat((surface + offset).T, quads, tolerance)
    if is_flat or (last.is_done and last.weight == planar.LAST_WEIGHT):
        return replace(state, position=surface + offset, flattening=last._replace(surface=surface))
    is_free = rigging.may_flatten.copy()
    is_free[[state.grip.node] if state.grip else []] = False
    better, weight = planar.flatten_once(
        surface.T, offset.T, last.weight, quads, is_free, tolerance
    )
    # The weight stops growing once the panels are flat, or at its cap.
    is_done = weight == last.weight and (
        weight == planar.LAST_WEIGHT or bool(abs(better.T - offset).max() <= 100 * least)
    )
    now = last._replace(surface=surface, weight=weight, is_done=is_done)
    return replace(state, position=np.ascontiguousarray(surface + better.T), flattening=now)
