"""What a network shows besides its springs: panels, posts, and arrows for reactions."""

from collections.abc import Iterator

import numpy as np

from sandbox.appearance.items import FrameTime, Posts, RenderItem, Rods, Surface
from sandbox.appearance.materials import VertexColors
from sandbox.compute.arrays import Array
from sandbox.formfinding.shape import norms
from sandbox.geometry.mesh import pair_keys
from sandbox.maths import colors
from sandbox.systems.bodies import drawing, rendering
from sandbox.systems.bodies.networks.actor import NetworkBody
from sandbox.systems.bodies.networks.solver_data import NetworkData, network_data_of

REACTION_COLOR = "#35d07f"
_WARP_COLORS = np.array(
    [colors.linear(each) for each in ("#4fb4c8", "#e8d870", "#f07818", "#a3123a")]
)
_POST_COLOR = colors.linear("#c8cbd0")
_LONGEST_ARROW = 0.13  # Of the net's size.
_MAX_ARROWS = 400
_CABLE = 0.006  # Its radius, of the net's size.
_THINNEST, _THICKEST, _WAVELENGTHS = 170, 520, np.array([610, 545, 455])  # nm
_WATER_INDEX = 1.33


def network_items(actor: NetworkBody, when: FrameTime) -> Iterator[RenderItem]:
    data, position = network_data_of(actor.solver_data), rendering.shown_position(actor, when)
    if shows_panels(actor):
        yield _soap(actor, position) if data.body.panels == "soap" else _panels(data, position)
    if data.body.film:
        yield _cables(actor, data, position)
    if data.body.posts:
        yield Posts(position[data.anchors], 0.006 * _size(actor), _POST_COLOR)
    if data.body.reactions:
        yield from _reactions(actor, data, position)


def shows_panels(actor: NetworkBody) -> bool:
    data = network_data_of(actor.solver_data)
    is_smooth = isinstance(data.body.draw, drawing.Surface)
    return not is_smooth and data.body.panels != "none" and bool(data.faces)


def warp_colors(share: Array) -> Array:
    """Linear colours, (k, 3), for warps from 0 to 1."""
    stops = np.linspace(0, 1, len(_WARP_COLORS))
    return np.stack([np.interp(share, stops, channel) for channel in _WARP_COLORS.T], axis=1)


def _panels(data: NetworkData, position: Array) -> Surface:
    """Each triangle has vertices of its own, as a panel has one colour and sharp edges."""
    body, (triangles, face_of) = data.body, data.body.net.triangles
    kept = data.is_whole[face_of]
    corners, panel_of = triangles[kept].ravel(), (data.is_whole.cumsum() - 1)[face_of[kept]]
    if body.panels == "warp":
        color = warp_colors(data.panels.warp(position) / body.full_warp)
    else:
        color = np.tile(colors.linear(body.color), (len(data.faces), 1))
    material = VertexColors(color[panel_of].repeat(3, axis=0), shine=0.1, translucency=0.35)
    faces = np.arange(len(corners)).reshape(-1, 3)
    return Surface(position[corners], faces, material, topology=data)


def _soap(actor: NetworkBody, position: Array) -> Surface:
    """The colours of interference in a film that drains, and so is thinnest at its top."""
    heights = position[:, 1]
    depth = (heights.max() - heights) / max(np.ptp(heights), 0.2 * _size(actor))
    thickness = _THINNEST + (_THICKEST - _THINNEST) * depth
    reflected = np.sin(2 * np.pi * _WATER_INDEX * thickness[:, None] / _WAVELENGTHS) ** 2
    material = VertexColors(0.2 + 0.6 * reflected, shine=0.9, translucency=0.6)
    return Surface(position, actor.solver_data.structure.faces, material)


def _cables(actor: NetworkBody, data: NetworkData, position: Array) -> Rods:
    """A film's members and the wires that hold it, which stand out from its mesh."""
    problem, tension = data.problem, actor.tension()
    is_wire = np.isin(pair_keys(problem.edges), problem.film.seam_keys if problem.film else ())
    shown, draw = is_wire | (tension != 0), data.body.draw
    full = draw.full_tension if isinstance(draw, drawing.Diagram) else None
    color = rendering.tension_colors(tension[shown] / (full or abs(tension).max(initial=1e-6)))
    return Rods(position[problem.edges[shown]], _CABLE * _size(actor), color, shine=0.6)


def _reactions(actor: NetworkBody, data: NetworkData, position: Array) -> Iterator[Rods]:
    """Each arrow is outside the net: it leaves an anchor that pulls, and meets one that pushes."""
    shape, size = actor.form().shape, _size(actor)
    forces = norms(shape.reactions)
    if (largest := forces.max(initial=0)) < 1e-9:
        return
    shown = np.flatnonzero(forces > 0.01 * largest)
    shown = shown[:: len(shown) // _MAX_ARROWS + 1]
    arrows = shape.reactions[shown] @ data.body.axes.T * (_LONGEST_ARROW * size / largest)
    tails = position[shape.anchors[shown]] - arrows * data.body.vault
    color = colors.linear(REACTION_COLOR)
    yield Rods.arrows(tails, arrows, 0.0026 * size, color, shine=0.2, head=0.025 * size)


def _size(actor: NetworkBody) -> float:
    """The longest side of the box around it as it was built, m."""
    return float(np.ptp(actor.state.initial.position, axis=1).max())
