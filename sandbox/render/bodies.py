"""Bodies, as surfaces, rods and lines."""

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import Mesh
from sandbox.maths import colors
from sandbox.maths.vec import Vec
from sandbox.render.lines import Lines
from sandbox.render.rods import Rods
from sandbox.render.surfaces import Surface, SurfacePrograms
from sandbox.scene.marks import Words
from sandbox.systems.bodies import drawing
from sandbox.systems.bodies.kinds.graph import Graph
from sandbox.systems.bodies.model import BodyModel
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.world import Instant

_COMPRESSED, _SLACK, _TAUT = map(colors.linear, ("#1f6bff", "#b9bcc2", "#ff2a1a"))
_PIN = colors.linear("#6a707c")
_MOST_TRAILED, _MOST_NAMED = 512, 300  # nodes


def shown_position(system: SoftBody, instant: Instant) -> Array:
    """(n, 3), m."""
    state = system.state
    position: Array = state.position + (state.previous - state.position) * (
        instant.lag * instant.clock.rate
    )
    return position.T


def shows_faces(system: SoftBody) -> bool:
    """Faces that were listed by hand always show."""
    structure = system.solver_data.structure
    return bool(len(structure.faces)) and (
        isinstance(system.body.draw, drawing.Surface) or not structure.spacing
    )


def surface_of(programs: SurfacePrograms, model: BodyModel) -> Surface:
    structure, look = model.structure, model.body.draw
    look = look if isinstance(look, drawing.Surface) else drawing.Surface(pattern="plain")
    low, size = structure.position.min(axis=0), np.ptp(structure.position, axis=0)
    material: Array = (structure.position - low - size / 2) / size.max() * look.repeats
    thinnest = 2 - int(np.argmin(size[::-1].round(9)))
    material[:, thinnest] *= structure.is_closed
    if look.image:  # Seen along the thinnest axis: from the front, from above, or from the side.
        across, down = {2: (0, 1), 1: (0, 2), 0: (2, 1)}[thinnest]
        material = ((structure.position - low) / np.maximum(size, 1e-30))[:, [across, down, down]]
        material[:, 1] = 1 - material[:, 1] if down == 1 else material[:, 1]
    image = look.image.content if look.image else None
    surface = Surface(programs, Mesh(structure.position, structure.faces), material, image)
    surface.uniforms.update(
        albedo=colors.linear(model.body.color),
        second_albedo=colors.linear(look.second_color),
        design=-1 if look.image else drawing.PATTERNS.index(look.pattern),
        repeats=look.repeats,
        shine=look.shine,
        translucency=0.0 if structure.is_closed else 0.3,
    )
    return surface


def add_rods(rods: Rods, system: SoftBody, position: Array) -> None:
    look = system.body.draw
    structure = system.solver_data.structure
    color = colors.linear(system.body.color)
    main = ~structure.springs.is_brace
    if isinstance(look, drawing.Diagram):
        tension = system.tension()[main]
        shade = tension_colors(tension / (look.full_tension or abs(tension).max(initial=1e-6)))
        ends = position[structure.springs.ends[main]]
        rods.add("coil" if look.coils else "tube", ends, look.thickness / 2, shade, 0.3)
        usual = (
            1.5 * look.thickness
            if structure.spacing
            else 2 * system.model.radius or 4 * look.thickness
        )
        size = usual if look.node_size is None else look.node_size
        is_still = ~system.model.moving
        rods.add("ball", _points(position[~is_still]), size / 2, color, 0.5)
        rods.add(
            "ball",
            _points(position[is_still]),
            (min(size, look.thickness) if look.coils else size) / 2,
            _PIN,
            0.5,
        )
    elif isinstance(look, drawing.Tubes):
        rods.add(
            "tube", position[structure.springs.ends[main]], look.thickness / 2, color, look.shine
        )
        rods.add("ball", _points(position), look.thickness / 2, color, look.shine)
    elif isinstance(look, drawing.Surface):
        rods.add(
            "tube", position[system.solver_data.threads], structure.spacing / 14 or 0.01, color, 0.0
        )


def tension_colors(share: Array) -> Array:
    """Linear colours, (m, 3), for tensions from -1 to 1."""
    strength = abs(share).clip(0, 1)[:, None]
    weight = 1 - (1 - strength) ** 3  # Mixed as light, a little colour would not show.
    mixed: Array = _SLACK + (np.where(share[:, None] > 0, _TAUT, _COMPRESSED) - _SLACK) * weight
    return mixed


def add_trails(lines: Lines, system: SoftBody, position: Array, time: float) -> None:
    if not (trail := system.body.trail) or not system.state.trail:
        return
    nodes = np.flatnonzero(system.model.moving)
    nodes = nodes[:: len(nodes) // _MOST_TRAILED + 1]
    times, places = zip((time, position.T), *system.state.trail, strict=True)
    ago = (time - np.array(times)).clip(0)
    points = np.array([place[:, nodes] for place in places]).transpose(0, 2, 1)
    points += ago[:, None, None] * trail.drift
    opacity = (4 * (1 - ago[1:] / trail.seconds)).clip(0, 1).repeat(len(nodes))
    ends = np.stack([points[:-1], points[1:]], axis=2).reshape(-1, 2, 3)
    lines.add(ends, colors.linear(trail.color or system.body.color), opacity)


def names(system: SoftBody, position: Array) -> list[Words]:
    if not (isinstance(graph := system.body, Graph) and graph.label_size):
        return []
    above = position[:_MOST_NAMED] + np.array([0, graph.label_size, 0])
    named = zip(graph.file.content.names, above, strict=False)
    return [Words(name, Vec.of(place), graph.label_size, 0.5) for name, place in named]


def _points(position: Array) -> Array:
    return np.stack([position, position], axis=1)
