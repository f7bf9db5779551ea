"""What a network shows besides its springs: panels, posts, and arrows for reactions."""

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.formfinding.shape import norms
from sandbox.geometry.mesh import Mesh
from sandbox.maths import colors
from sandbox.render.rods import Rods
from sandbox.render.surfaces import Surface, SurfacePrograms
from sandbox.scene.settings import Ground
from sandbox.systems.bodies.drawing import Surface as Smooth
from sandbox.systems.bodies.kinds.network import Network
from sandbox.systems.bodies.networks.solver_data import NetworkData, network_data_of
from sandbox.systems.bodies.networks.statics import form_of
from sandbox.systems.bodies.soft_body import SoftBody

REACTION_COLOR = "#35d07f"
_WARP_COLORS = np.array(
    [colors.linear(each) for each in ("#4fb4c8", "#e8d870", "#f07818", "#a3123a")]
)
_POST = colors.linear("#c8cbd0")
_PAINTED = -2  # The design in fabric.frag whose pattern is its colours.
_LONGEST_ARROW = 0.13  # Of the net's size.
_MOST_ARROWS = 400
_BARBS = np.linspace(0, 2 * np.pi, 10, endpoint=False)


def shows_panels(system: SoftBody) -> bool:
    body = system.body
    if not isinstance(body, Network) or isinstance(body.draw, Smooth):
        return False
    return body.panels != "none" and bool(network_data_of(system.solver_data).faces)


def panels_of(programs: SurfacePrograms, rigging: NetworkData) -> Surface:
    """Each triangle has corners of its own, as a panel has one colour and sharp edges."""
    corners = np.zeros((_triangles(rigging)[0].size, 3))
    surface = Surface(programs, Mesh(corners, np.arange(len(corners)).reshape(-1, 3)), corners)
    surface.uniforms.update(design=_PAINTED, shine=0.1, translucency=0.35)
    return surface


def place_panels(surface: Surface, rigging: NetworkData, position: Array) -> None:
    body, (triangles, face_of) = rigging.body, _triangles(rigging)
    paint = np.tile(colors.linear(body.color), (len(rigging.faces), 1))
    if body.panels == "warp":
        paint = warp_colors(rigging.panels.warp(position) / body.full_warp)
    surface.repaint(paint[face_of].repeat(3, axis=0))
    surface.reshape(Mesh(position[triangles.ravel()], np.arange(triangles.size).reshape(-1, 3)))


def warp_colors(share: Array) -> Array:
    """Linear colours, (k, 3), for warps from 0 to 1."""
    stops = np.linspace(0, 1, len(_WARP_COLORS))
    return np.stack([np.interp(share, stops, channel) for channel in _WARP_COLORS.T], axis=1)


def add_reactions(rods: Rods, system: SoftBody, position: Array) -> None:
    """Each is outside the net: it leaves an anchor that pulls, and meets one that pushes."""
    body = system.body
    if not (isinstance(body, Network) and body.reactions):
        return
    shape = form_of(system).shape
    sizes, size = norms(shape.reactions), np.ptp(system.state.initial.position, axis=1).max()
    if sizes.max(initial=0) < 1e-9:
        return
    shown = np.flatnonzero(sizes > 0.01 * sizes.max())
    shown = shown[:: len(shown) // _MOST_ARROWS + 1]
    arrows = shape.reactions[shown] @ body.axes.T * (_LONGEST_ARROW * size / sizes.max())
    tails = position[shape.anchors[shown]] - arrows * body.vault
    tips, along = tails + arrows, arrows / norms(arrows)[:, None]
    side = np.cross(along, np.eye(3)[abs(along).argmin(axis=1)])
    side /= norms(side)[:, None]
    around = np.multiply.outer(np.cos(_BARBS), side)
    around += np.multiply.outer(np.sin(_BARBS), np.cross(along, side))
    head = np.minimum(norms(arrows) / 2, 0.025 * size)[:, None]
    starts = np.concatenate([tails[None], tips + (0.3 * around - along) * head])
    ends = np.stack(np.broadcast_arrays(starts, tips), axis=2).reshape(-1, 2, 3)
    rods.add("tube", ends, 0.0026 * size, colors.linear(REACTION_COLOR), 0.2)


def add_posts(rods: Rods, system: SoftBody, position: Array, ground: Ground | None) -> None:
    if isinstance(system.body, Network) and system.body.posts and ground:
        tops = position[system.model.pinned]
        ends = tops[tops[:, 1] > ground.height, None].repeat(2, axis=1)
        ends[:, 0, 1] = ground.height
        radius = 0.006 * np.ptp(system.state.initial.position, axis=1).max()
        rods.add("tube", ends, radius, _POST, 0.3)
        rods.add("ball", ends[:, [1, 1]], 1.3 * radius, _POST, 0.3)


def _triangles(rigging: NetworkData) -> tuple[Array, Array]:
    """Those of the faces that are whole, (k, 3), and which of those faces each is in, (k,)."""
    triangles, face_of = rigging.body.net.triangles
    kept = rigging.is_whole[face_of]
    return triangles[kept], (rigging.is_whole.cumsum() - 1)[face_of[kept]]
