"""The step of a network with a film, slides or goals: one round of the command's solver.

It has no inertia. The solver works in the drawing's axes and units, and the nodes follow it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.formfinding.arguments import refuse_loose
from sandbox.formfinding.relaxation.balance import Balance
from sandbox.formfinding.relaxation.newton import NoFormError, Progress, advanced, started
from sandbox.formfinding.relaxation.problem import Loading
from sandbox.formfinding.relaxation.refining import refuse_false_film
from sandbox.formfinding.relaxation.result import Relaxed, result_of
from sandbox.simulation.clock import Tick
from sandbox.systems.bodies.networks.solver_data import network_data_of
from sandbox.systems.bodies.networks.statics import Form, hanging_loads
from sandbox.systems.bodies.soft_body import SoftBody

_SPEED = 0.6  # Of its size in a second, at most, so that a change can be seen.
_EASING = 0.06  # s in which a node that is dragged catches up.


class Forming(NamedTuple):
    progress: Progress
    loading: Loading
    inputs: object  # The `form_inputs` that it has been working on.
    shape: Relaxed
    has_stuck: bool  # Under the pointer, since it was last in balance.


def form_round(actor: SoftBody, tick: Tick) -> None:
    network, before = network_data_of(actor.solver_data), actor.state.position
    places = before.copy()
    actor.hold(places, np.zeros_like(places), tick.end, tick)
    forming = _current(actor, places)
    if not forming.progress.is_done:
        try:
            forming = _after_a_round(actor, forming, tick)
        except NoFormError as error:
            is_cut = network.problem.film and len(actor.state.torn)
            actor.fail("the film collapsed: it was cut" if is_cut else str(error))
            return
    position = network.body.from_drawing(forming.progress.trial.nodes).T.copy()
    actor.state = replace(actor.state, forming=forming, flattening=None, time=tick.end)
    actor.finish(tick, position, (position - before) / tick.length, None)


def _after_a_round(actor: SoftBody, forming: Forming, tick: Tick) -> Forming:
    """A film is not lost to the pointer: a node that is dragged too far only sticks."""
    problem, (progress, loading, *_) = network_data_of(actor.solver_data).problem, forming
    size = max(problem.size, np.ptp(progress.trial.nodes, axis=0).max())
    lag = abs(loading.places - progress.trial.nodes[loading.held]).max(initial=0)
    reach = max(_SPEED * size, lag / _EASING) * tick.length
    try:
        progress = advanced(problem, loading, progress, reach)
        if progress.is_done and not actor.state.grab:
            refuse_false_film(problem, loading, progress.trial.nodes)
    except NoFormError:
        if actor.state.grab:
            return forming._replace(has_stuck=True)
        if forming.has_stuck:
            return _forming(actor, loading, started(problem))
        raise
    return _forming(actor, loading, progress, forming.has_stuck and not progress.is_done)


def stored_energy(actor: SoftBody) -> float:
    """J in its film's area, its springs, and the weights that would keep its set forces."""
    network, shape = network_data_of(actor.solver_data), relaxed_form(actor).shape
    problem, forces = network.problem, shape.forces * (-1 if network.body.vault else 1)
    springs = forces * (shape.lengths - problem.rest) / 2 @ ~problem.has_goal
    area = shape.area if isinstance(shape, Relaxed) else 0.0
    work = problem.tension * area + problem.set_force @ shape.lengths + springs
    return float(work * network.body.scale)


def settle_form(actor: SoftBody) -> None:
    """Raises `SandboxError`, before any change, if it has no form."""
    network = network_data_of(actor.solver_data)
    refuse_loose(network.loose[network.body.net.degree[network.loose] > 0])
    progress, loading, *_ = _current(actor, actor.state.position, is_let_go=True)
    try:
        while not progress.is_done:
            progress = advanced(network.problem, loading, progress)
        refuse_false_film(network.problem, loading, progress.trial.nodes)
    except NoFormError as error:
        raise SandboxError(f'settle: "{actor.name}" has no form: {error}') from error
    position = network.body.from_drawing(progress.trial.nodes).T.copy()
    state = replace(actor.state.moved(position), flattening=None, grab=None, failure="")
    forming = _forming(actor, loading, progress)
    actor.state = replace(state.standing(np.zeros_like(position)), forming=forming)


def relaxed_form(actor: SoftBody) -> Form:
    """Its arrays are the state's own, and are not to be changed."""
    network, last = network_data_of(actor.solver_data), actor.state.forming
    body, places = network.body, actor.state.position.copy()
    if isinstance(last, Forming):  # Where a grab or a motor had them, until the next step.
        places[:, last.loading.held] = body.from_drawing(last.loading.places).T
    progress, _, _, shape, _ = _current(actor, places)
    loose = network.loose[body.net.degree[network.loose] > 0]
    is_settled = progress.is_done and shape.is_balanced and not len(loose)
    return Form(network.whole_net(), shape, shape.warp, loose, is_settled)


def _current(actor: SoftBody, places: Array, is_let_go: bool = False) -> Forming:
    """Its state, brought up to date with any edit. Nodes that are held go to `places`, (3, n)."""
    network, last = network_data_of(actor.solver_data), actor.state.forming
    body, places = network.body, places.copy()
    places[:, network.fixed] = network.places
    inverse_mass = actor.solver_data.inverse_mass if is_let_go else actor.inverse_mass
    held = np.union1d(np.flatnonzero(inverse_mass == 0), network.loose)
    loading = Loading(hanging_loads(actor) @ body.axes, held, body.to_drawing(places.T[held]))
    if not isinstance(last, Forming):
        nodes = body.to_drawing(actor.state.position.T) if actor.state.age else None
        return _forming(actor, loading, started(network.problem, nodes))
    if last.inputs == network.form_inputs and last.loading.is_like(loading):
        return last
    return _forming(actor, loading, last.progress.resumed(network.problem), last.has_stuck)


def _forming(
    actor: SoftBody, loading: Loading, progress: Progress, has_stuck: bool = False
) -> Forming:
    network = network_data_of(actor.solver_data)
    balance = Balance(network.problem, loading, progress.trial)
    shape = result_of(balance, network.anchors, progress.flatness)
    shape = shape.turned_over() if network.body.vault else shape
    return Forming(progress, loading, network.form_inputs, shape, has_stuck)
