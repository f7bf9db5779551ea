"""All that is not a particle: colliders, bodies and marks."""

from collections.abc import Callable
from typing import Any

import moderngl
import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import Mesh
from sandbox.maths import colors
from sandbox.render import bodies, networks
from sandbox.render.gpu import Owner
from sandbox.render.labels import Labels
from sandbox.render.lines import Lines
from sandbox.render.rods import Rods
from sandbox.render.surfaces import Surface, SurfacePrograms
from sandbox.scene.marks import Words
from sandbox.systems.bodies.networks.solver_data import network_data_of
from sandbox.world import Instant


class Solids(Owner):
    """Keeps each thing's mesh on the GPU for as long as the thing is unchanged."""

    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._programs, self._labels = self.own(SurfacePrograms(context)), self.own(Labels(context))
        self._rods, self._lines = self.own(Rods(context)), self.own(Lines(context))
        # By the id of what each was built from, which is kept so that the id stays taken.
        self._surfaces: dict[int, tuple[object, Surface]] = {}

    def prepare(self, instant: Instant) -> None:
        self._stale, self._surfaces = self._surfaces, {}
        self._writing: list[tuple[str, list[Words]]] = []
        self._rods.clear()
        self._lines.clear()
        for collider in instant.scene.colliders.values():
            if collider.enabled and collider.visible:
                self._add_collider(collider, instant.time)
        for system in instant.bodies.values():
            if not system.body.enabled:
                continue
            position = bodies.shown_position(system, instant)
            if system.state.failure:  # Its surface could be miles wide, and hide all else.
                self._lines.add(
                    position[system.solver_data.structure.springs.ends[:300]],
                    colors.linear(system.body.color),
                    0.3,
                )
                continue
            if bodies.shows_faces(system):
                surface = self._surface(system.model, bodies.surface_of)
                surface.reshape(Mesh(position, system.solver_data.structure.faces))
            if networks.shows_panels(system):
                rigging = network_data_of(system.solver_data)
                networks.place_panels(self._surface(rigging, networks.panels_of), rigging, position)
            networks.add_posts(self._rods, system, position, instant.scene.ground)
            networks.add_reactions(self._rods, system, position)
            bodies.add_rods(self._rods, system, position)
            self._writing.append(("#ffffff", bodies.names(system, position)))
            bodies.add_trails(self._lines, system, position, instant.time)
        for mark in instant.scene.marks.values():
            if mark.enabled:
                self._lines.add(mark.segments(), colors.linear(mark.color))
                self._writing.append((mark.color, mark.words()))
        for _, surface in self._stale.values():
            self.discard(surface)

    @property
    def has_surfaces(self) -> bool:
        return bool(self._surfaces or self._rods.bounds)

    def bounds(self) -> Array | None:
        """The low and high corner, (2, 3), of all that casts shadows."""
        corners = [surface.bounds for _, surface in self._surfaces.values()] + self._rods.bounds
        return np.array([np.min(corners, (0, 1)), np.max(corners, (0, 1))]) if corners else None

    def draw_surfaces(self, casting: bool) -> None:
        for _, surface in self._surfaces.values():
            surface.draw(casting)
        self._rods.draw(casting)

    def draw_lines(self) -> None:
        self._lines.draw()

    def draw_labels(self) -> None:
        self._labels.draw(self._writing)

    def _surface(self, source: Any, build: Callable[[SurfacePrograms, Any], Surface]) -> Surface:
        kept = self._stale.pop(id(source), None) or self._surfaces.get(id(source))
        self._surfaces[id(source)] = kept = kept or (
            source,
            self.own(build(self._programs, source)),
        )
        return kept[1]

    def _add_collider(self, collider: Collider, time: float) -> None:
        offset, albedo = collider.centre(time), colors.linear(collider.color)
        if (outline := collider.outline()) is not None:
            self._lines.add(outline @ collider.turn().T + offset, albedo)
        else:
            surface = self._surface(collider, _surface_of)
            surface.uniforms.update(offset=offset, albedo=albedo, mottle=collider.mottle)


def _surface_of(programs: SurfacePrograms, collider: Collider) -> Surface:
    vertices, triangles = collider.mesh()
    return Surface(programs, Mesh(vertices @ collider.turn().T, triangles))
