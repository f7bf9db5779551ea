"""The forces in a network as it stands, and the jump to where they balance."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sandbox.bodies.kinds.network import Network
from sandbox.bodies.networks.flattening import flattened, is_at_work
from sandbox.bodies.networks.rigging import rigging_of
from sandbox.bodies.spring_system import SpringSystem
from sandbox.core.arrays import Array
from sandbox.core.declarations import LARGEST
from sandbox.core.errors import SandboxError
from sandbox.forces.force import RATE
from sandbox.formfinding.hanging import hang
from sandbox.formfinding.shape import Shape, anchored_at, norms, shape_of
from sandbox.geometry.drawings.net import Net

_SETTLED = 1e-4  # Of all the reactions, what may be out of balance at all the nodes.


class Form(NamedTuple):
    """A live network at one moment, in its drawing's axes and units. Forces are in newtons."""

    net: Net
    shape: Shape
    warp: Array  # One for each of the net's faces.
    loose: Array  # Nodes on lines that no anchor holds. They wait where they are.
    settled: bool


def form_of(system: SpringSystem) -> Form:
    if not isinstance(system.body, Network):
        raise SandboxError(
            f'"{system.name}" is a {system.body.type}, and only a network has a form'
        )
    rigging, state, structure = rigging_of(system.rig), system.state, system.rig.structure
    body, surface, count = rigging.body, state.surface, len(rigging.anchors)
    ends, rest, stiffness = structure.springs[:3]
    held = np.concatenate([rigging.anchors, rigging.loose])
    loads = _hanging_loads(system)
    hung = shape_of(surface.T, ends, held, stiffness, rest, loads)
    reactions = hung.reactions[:count]
    # A net that swings through its balance has not settled.
    momentum = norms(state.velocity.T) @ (structure.mass / rigging.agility.clip(1e-9) ** 0.5)
    unrest = hung.residual * (len(loads) - len(held)) + momentum * max(rigging.damping, 1.0)
    size, loose = np.ptp(surface, axis=1).max(), rigging.loose[body.net.degree[rigging.loose] > 0]
    settled = (
        unrest <= _SETTLED * norms(reactions).sum() + 1e-12 * size * stiffness.sum()
        and abs(surface[:, rigging.fixed] - rigging.places).max(initial=0) <= 1e-6 * size
        and not (len(loose) or is_at_work(state, rigging))
    )
    # It settles on its surface, but what is reported is the nodes, which flattening moves off that.
    nodes, scale = body.to_drawing(state.position.T), body.scale
    shape = shape_of(nodes, ends.copy(), held, stiffness * scale, rest / scale, loads @ body.axes)
    shape = anchored_at(shape.turned_over() if body.vault else shape, rigging.anchors.copy())
    net = replace(body.net, nodes=body.net.nodes.copy(), faces=list(rigging.faces))
    return Form(net, shape, rigging.panels.warp(nodes), loose, bool(settled))


def settle(system: SpringSystem) -> None:
    """Raises `SandboxError`, before any change, if some part has no anchor."""
    form_of(system)
    rigging, springs = rigging_of(system.rig), system.rig.structure.springs
    start = system.state.surface.copy()
    start[:, rigging.fixed] = rigging.places
    strays = np.flatnonzero(np.bincount(springs.ends.ravel(), minlength=start.shape[1]) == 0)
    held, loads = np.union1d(rigging.anchors, strays), _hanging_loads(system)
    shape = hang(start.T, springs.ends, held, springs.rest_length, springs.stiffness, loads)
    if abs(shape.nodes).max() > LARGEST:
        raise SandboxError(f'settle: "{system.name}" is too weak for its loads: raise its q')
    surface = shape.nodes.T.copy()
    state = replace(system.state, position=surface, flattening=None, grip=None, failure="")
    while is_at_work(state, rigging):
        state = flattened(state, surface, rigging)
    system.state = replace(state, previous=state.position, velocity=np.zeros_like(surface))


def _hanging_loads(system: SpringSystem) -> Array:
    """(n, 3), N, on its nodes at rest. Those of a vault are turned over."""
    rigging, state = rigging_of(system.rig), system.state
    surface, now = state.surface, state.time
    sample = system.sample(
        surface, np.zeros_like(surface), now, (now, now + system.rig.step), state.age
    )
    loads: Array = rigging.loads + (system.field(sample)[:RATE] * system.rig.structure.mass).T
    return -loads if rigging.body.vault else loads
