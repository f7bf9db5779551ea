"""Cloth and colliders: lit surfaces, their shadows, and the outlines of containers."""

from collections.abc import Callable, Iterator
from typing import Any

import moderngl
import numpy as np

from sandbox.bodies.body import Structure
from sandbox.colliders.collider import Collider
from sandbox.core import colors
from sandbox.core.arrays import Array
from sandbox.geometry.mesh import Mesh
from sandbox.render.gpu import Owner, assign
from sandbox.world import Instant

_CHECKS_ACROSS = 8


class _Programs(Owner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self.lit = self.program("surface.vert", "surface.frag", "SHADOWS")
        self.cloth = self.program("surface.vert", "surface.frag", "SHADOWS", "CLOTH")
        self.casting = self.program("surface.vert", "nothing.frag", "CASTING")
        self.outline = self.program("outline.vert", "outline.frag")


class _Surface(Owner):
    def __init__(self, programs: _Programs, mesh: Mesh, pattern: Array | None = None) -> None:
        """A cloth has a `pattern`: each vertex's place on its checks, (n, 2)."""
        super().__init__(programs.context)
        context = self.context
        self.uniforms: dict[str, Any] = {"offset": (0.0, 0.0, 0.0)}
        self._triangles = mesh.triangles
        self._shape = self.own(context.buffer(reserve=24 * len(mesh.vertices), dynamic=True))
        indices = self.own(context.buffer(mesh.triangles.astype(np.uint32, order="C")))
        program, content = programs.lit, [(self._shape, "3f 3f", "position", "normal")]
        if pattern is not None:
            flat = self.own(context.buffer(pattern.astype(np.float32, order="C")))
            program, content = programs.cloth, [*content, (flat, "2f", "pattern")]  # type: ignore[list-item]
        self.lit = self.own(context.vertex_array(program, content, indices))
        self.casting = self.own(
            context.vertex_array(programs.casting, [(self._shape, "3f 12x", "position")], indices)
        )
        self.reshape(mesh.vertices)

    def reshape(self, vertices: Array) -> None:
        normals = Mesh(vertices, self._triangles).vertex_normals()
        self._shape.write(np.hstack([vertices, normals]).astype(np.float32, order="C"))
        self.bounds = np.array([vertices.min(axis=0), vertices.max(axis=0)])


class _Outline(Owner):
    def __init__(self, programs: _Programs, segments: Array) -> None:
        super().__init__(programs.context)
        self.uniforms: dict[str, Any] = {}
        self.count = len(segments)
        ends = self.own(self.context.buffer(segments.astype(np.float32, order="C")))
        self.quads = self.own(
            self.context.vertex_array(programs.outline, [(ends, "3f 3f/i", "start", "end")])
        )


class Solids(Owner):
    """Keeps each thing's mesh on the GPU for as long as the thing is unchanged."""

    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._programs = self.own(_Programs(context))
        # By the id of what each was built from, which is kept so that the id stays taken.
        self._models: dict[int, tuple[object, _Surface | _Outline]] = {}

    def prepare(self, instant: Instant) -> None:
        stale, self._models = self._models, {}

        def model_of(source: Any, build: Callable[[Any], _Surface | _Outline]) -> Any:
            kept = stale.pop(id(source), None) or self._models.get(id(source))
            self._models[id(source)] = kept = kept or (source, self.own(build(source)))
            return kept[1]

        for collider in instant.scene.colliders.values():
            if collider.enabled and collider.visible:
                model_of(collider, self._collider_model).uniforms.update(
                    offset=collider.centre(instant.time),
                    albedo=colors.linear(collider.color),
                    mottle=collider.mottle,
                )
        for system in instant.bodies.values():
            if system.body.enabled:
                cloth, state = model_of(system.structure, self._cloth_model), system.state
                cloth.reshape(
                    (
                        state.position
                        + (state.previous - state.position) * (instant.lag * instant.clock.rate)
                    ).T
                )
                cloth.uniforms.update(albedo=colors.linear(system.body.color))
        for _, model in stale.values():
            self.discard(model)

    @property
    def has_surfaces(self) -> bool:
        return any(self._surfaces())

    def bounds(self) -> Array | None:
        """The low and high corner, (2, 3), of all surfaces."""
        corners = [surface.bounds + surface.uniforms["offset"] for surface in self._surfaces()]
        return (
            np.array([np.min(corners, axis=(0, 1)), np.max(corners, axis=(0, 1))])
            if corners
            else None
        )

    def draw_surfaces(self, casting: bool) -> None:
        for surface in self._surfaces():
            triangles = surface.casting if casting else surface.lit
            assign(triangles.program, **surface.uniforms)
            triangles.render()

    def draw_outlines(self) -> None:
        for _, model in self._models.values():
            if isinstance(model, _Outline):
                assign(model.quads.program, **model.uniforms)
                model.quads.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=model.count)

    def _surfaces(self) -> Iterator[_Surface]:
        return (model for _, model in self._models.values() if isinstance(model, _Surface))

    def _collider_model(self, collider: Collider) -> _Surface | _Outline:
        if (outline := collider.outline()) is not None:
            return _Outline(self._programs, outline @ collider.turn().T)
        vertices, triangles = collider.mesh()
        return _Surface(self._programs, Mesh(vertices @ collider.turn().T, triangles))

    def _cloth_model(self, structure: Structure) -> _Surface:
        checks = structure.pattern * _CHECKS_ACROSS / np.ptp(structure.pattern, axis=0).max()
        return _Surface(self._programs, Mesh(structure.position, structure.faces), checks)
