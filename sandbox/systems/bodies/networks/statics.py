"""The forces in a network as it stands, and the jump to where they balance."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.forces.force import RATE
from sandbox.formfinding.hanging import hang
from sandbox.formfinding.shape import Shape, anchored_at, norms, shape_of
from sandbox.geometry.drawings.net import Net
from sandbox.schema.declarations import LARGEST
from sandbox.systems.bodies.networks.flattening import flattened, is_at_work
from sandbox.systems.bodies.networks.solver_data import network_data_of
from sandbox.systems.bodies.soft_body import SoftBody

_SETTLED = 1e-4  # Of all the reactions, what may be out of balance at all the nodes.


class Form(NamedTuple):
    """A live network at one moment, in its drawing's axes and units. Forces are in newtons."""

    net: Net
    shape: Shape
    warp: Array  # One for each of the net's faces.
    loose: Array  # Nodes on lines that no anchor holds. They wait where they are.
    settled: bool


def form_of(actor: SoftBody) -> Form:
    network, state, structure = (
        network_data_of(actor.solver_data),
        actor.state,
        actor.solver_data.structure,
    )
    body, surface, count = network.body, state.surface, len(network.anchors)
    ends, rest, stiffness = structure.springs[:3]
    held = np.concatenate([network.anchors, network.loose])
    loads = hanging_loads(actor)
    hung = shape_of(surface.T, ends, held, stiffness, rest, loads)
    reactions = hung.reactions[:count]
    # A net that swings through its balance has not settled.
    momentum = norms(state.velocity.T) @ (structure.mass / network.mass_ratio.clip(1e-9) ** 0.5)
    unrest = hung.residual * (len(loads) - len(held)) + momentum * max(network.damping, 1.0)
    size, loose = np.ptp(surface, axis=1).max(), network.loose[body.net.degree[network.loose] > 0]
    settled = (
        unrest <= _SETTLED * norms(reactions).sum() + 1e-12 * size * stiffness.sum()
        and abs(surface[:, network.fixed] - network.places).max(initial=0) <= 1e-6 * size
        and not (len(loose) or is_at_work(state, network))
    )
    # It settles on its surface, but what is reported is the nodes, which flattening moves off that.
    nodes, scale = body.to_drawing(state.position.T), body.scale
    shape = shape_of(nodes, ends.copy(), held, stiffness * scale, rest / scale, loads @ body.axes)
    shape = anchored_at(shape.turned_over() if body.vault else shape, network.anchors.copy())
    net = network.whole_net()
    return Form(net, shape, network.panels.warp(nodes), loose, bool(settled))


def settle(actor: SoftBody) -> None:
    """Raises `SandboxError`, before any change, if some part has no anchor."""
    form_of(actor)
    network, springs = network_data_of(actor.solver_data), actor.solver_data.structure.springs
    start = actor.state.surface.copy()
    start[:, network.fixed] = network.places
    strays = np.flatnonzero(np.bincount(springs.ends.ravel(), minlength=start.shape[1]) == 0)
    held, loads = np.union1d(network.anchors, strays), hanging_loads(actor)
    shape = hang(start.T, springs.ends, held, springs.rest_length, springs.stiffness, loads)
    if abs(shape.nodes).max() > LARGEST:
        raise SandboxError(f'settle: "{actor.name}" is too weak for its loads: raise its q')
    surface = shape.nodes.T.copy()
    state = replace(
        actor.state.moved(surface), flattening=None, forming=None, grab=None, failure=""
    )
    while is_at_work(state, network):
        state = flattened(state, surface, network)
    actor.state = state.standing(np.zeros_like(surface))


def hanging_loads(actor: SoftBody) -> Array:
    """(n, 3), N, on its nodes at rest. Those of a vault are turned over."""
    network, state = network_data_of(actor.solver_data), actor.state
    surface, now = state.surface, state.time
    sample = actor.sample(
        surface, np.zeros_like(surface), now, (now, now + actor.solver_data.step), state.age
    )
    loads: Array = network.loads + (actor.field(sample)[:RATE] * actor.solver_data.structure.mass).T
    return -loads if network.body.vault else loads
