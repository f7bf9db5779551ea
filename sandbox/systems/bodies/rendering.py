"""A soft body's render items."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial

import numpy as np

from sandbox.appearance.drawing import Ball, Bird, Liquid, Sand, Sprite
from sandbox.appearance.items import (
    FrameTime,
    Geometry,
    Lines,
    Points,
    RenderItem,
    Rods,
    Text,
)
from sandbox.appearance.look import Look
from sandbox.compute.arrays import Array
from sandbox.compute.particles import BUFFERS, BURN, FOAM
from sandbox.maths import colors
from sandbox.systems.bodies import drawing
from sandbox.systems.bodies.burning import SPENT
from sandbox.systems.bodies.gpu.surface import gpu_vertices
from sandbox.systems.bodies.kinds.graph import Graph
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.systems.bodies.surfaces import surfaces_of

_COMPRESSED, _SLACK, _TAUT = map(colors.linear, ("#1f6bff", "#b9bcc2", "#ff2a1a"))
_PIN_COLOR = colors.linear("#6a707c")
_MAX_TRAILS, _MAX_LABELS, _MAX_FAILED_SPRINGS = 512, 300, 300
_DOT_STYLES = {
    "glow": Sprite(),
    "sphere": Ball(),
    "bird": Bird(),
    "sand": Sand(),
}


def render_items(actor: SoftBody, when: FrameTime) -> Iterator[RenderItem]:
    body, structure = actor.settings, actor.solver_data.structure
    if not body.enabled:
        return
    yield _geometry(actor)
    color = colors.linear(body.color)
    position = cache(partial(shown_position, actor, when))  # It may need a read-back.
    if not actor.is_running:  # Its surface could be miles wide, and hide all else.
        yield Lines(position()[structure.springs.ends[:_MAX_FAILED_SPRINGS]], color, 0.3)
        return
    burn = None if actor.state.burn is None else actor.state.burn.T
    # Faces that were listed by hand, which have no `spacing`, show however it is drawn.
    if len(structure.faces) and (isinstance(body.draw, drawing.Surface) or not structure.spacing):
        yield from surfaces_of(
            actor.model, structure, gpu_vertices(actor, when) or position(), burn
        )
    match body.draw:
        case drawing.Surface():
            bare = actor.solver_data.bare_edges
            if burn is not None:  # What has burnt leaves no threads.
                bare = bare[(burn[bare, 1] < SPENT).all(axis=1)]
            ends = position()[bare] if len(bare) else np.zeros((0, 2, 3))
            yield _burning(Rods(ends, structure.spacing / 14 or 0.01, color, shine=0.0), burn, bare)
        case drawing.Tubes(thickness=thickness, shine=shine):
            links = structure.springs.ends[~structure.springs.is_brace]
            pbr = body.draw.pbr(shine)
            tubes = Rods(position()[links], thickness / 2, color, shine, pbr=pbr)
            yield _burning(tubes, burn, links)
            nodes = (
                np.arange(body.node_count) if burn is None else np.flatnonzero(burn[:, 1] < SPENT)
            )
            balls = Rods.balls(position()[nodes], thickness / 2, color, shine)
            yield _burning(replace(balls, pbr=pbr), burn, nodes[:, None])
        case drawing.Diagram() as diagram:
            yield from _diagram(actor, diagram, position())
        case drawing.Dots() as dots:
            yield _dots(actor, dots)
    if isinstance(body, Graph) and body.label_size:
        yield from _labels(body, position())
    if body.trail and actor.state.trail:
        yield _trails(actor, body.trail, position(), when.time)


def shown_position(actor: SoftBody, when: FrameTime) -> Array:
    """(n, 3), m."""
    return when.interpolate(actor.state.previous, actor.state.position).T


def tension_colors(share: Array) -> Array:
    """Linear colours, (m, 3), for tensions from -1 to 1."""
    strength = abs(share).clip(0, 1)[:, None]
    weight = 1 - (1 - strength) ** 3  # In linear RGB, a little colour would not show.
    mixed: Array = _SLACK + (np.where(share[:, None] > 0, _TAUT, _COMPRESSED) - _SLACK) * weight
    return mixed


def _burning(rods: Rods, burn: Array | None, nodes: Array) -> Rods:
    """`nodes`, (m, k), are those of each rod."""
    return rods if burn is None else replace(rods, burn=burn[nodes].mean(axis=1))


def _geometry(actor: SoftBody) -> Geometry:
    body, state, structure = actor.settings, actor.state, actor.solver_data.structure
    return Geometry(
        lambda: state.position.T,
        lambda: state.velocity.T,
        structure.faces,
        edges=actor.solver_data.bare_edges,
        color=colors.linear(body.color),
        size=body.draw.usual_size(),
        age=state.age,
        links=structure.springs.ends,
        is_framed=actor.is_running,
    )


def _diagram(actor: SoftBody, draw: drawing.Diagram, position: Array) -> Iterator[Rods]:
    structure, moving = actor.solver_data.structure, actor.model.moving
    shown = ~structure.springs.is_brace
    tension = actor.tension()[shown]
    yield Rods(
        position[structure.springs.ends[shown]],
        draw.thickness / 2,
        tension_colors(tension / (draw.full_tension or abs(tension).max(initial=1e-6))),
        shape="coil" if draw.coils else "tube",
    )
    if draw.node_size is not None:
        size = draw.node_size
    elif structure.spacing:
        size = 1.5 * draw.thickness
    else:
        size = 2 * actor.model.radius or 4 * draw.thickness
    pin_size = min(size, draw.thickness) if draw.coils else size
    yield Rods.balls(position[moving], size / 2, colors.linear(actor.settings.color), shine=0.5)
    yield Rods.balls(position[~moving], pin_size / 2, _PIN_COLOR, shine=0.5)


def _dots(actor: SoftBody, draw: drawing.Dots) -> Points:
    state = actor.state
    points = Points.at(
        state.position.T,
        _look_of(draw, actor.settings.color),
        velocity=state.velocity.T,
        previous=state.previous.T,
        age=state.age + 1,  # Older than a step, so that none is taken for newly born.
    )
    if state.burn is not None:
        points.buffers.declare([*BUFFERS, BURN])
        points.buffers["burn"][:] = state.burn
    if own := state.in_medium if actor.forces.medium else None:
        points.buffers.declare([*points.buffers.declared.values(), FOAM])
        points.buffers["foam"][0] = own.foam
        if own.color == actor.settings.color:
            points.buffers["color"][0] = own.colors
    return points


@lru_cache(maxsize=64)
def _look_of(draw: drawing.Dots, color: str) -> Look:
    return Look(
        size=draw.size,
        color=color,
        draw=Liquid(clarity=draw.clarity) if draw.style == "liquid" else _DOT_STYLES[draw.style],
        blend="add" if draw.style == "glow" else "alpha",
        intensity=draw.intensity,
        color_by_speed=draw.color_by_speed,
    )


def _labels(graph: Graph, position: Array) -> Iterator[Text]:
    above = position[:_MAX_LABELS] + np.array([0, graph.label_size, 0])
    for name, place in zip(graph.file.content.names, above.tolist(), strict=False):
        yield Text(name, place, graph.label_size)


def _trails(actor: SoftBody, trail: drawing.Trail, position: Array, time: float) -> Lines:
    nodes = np.flatnonzero(actor.model.moving)
    nodes = nodes[:: len(nodes) // _MAX_TRAILS + 1]
    times, places = zip((time, position.T), *actor.state.trail, strict=True)
    ago = (time - np.array(times)).clip(0)
    points = np.array([place[:, nodes] for place in places]).transpose(0, 2, 1)
    points += ago[:, None, None] * trail.drift
    opacity = (4 * (1 - ago[1:] / trail.seconds)).clip(0, 1).repeat(len(nodes))
    ends = np.stack([points[:-1], points[1:]], axis=2).reshape(-1, 2, 3)
    return Lines(ends, colors.linear(trail.color or actor.settings.color), opacity)
