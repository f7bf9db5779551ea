"""The tool that pours, builds and erases with the palette's materials."""

import math

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.editor import placement
from sandbox.editor.document import Document
from sandbox.editor.pointer import Pointer, Viewport
from sandbox.editor.tools.tool import Cursor, Tool
from sandbox.maths.vec import Vec
from sandbox.playground.brush import Brush
from sandbox.playground.ghosts import ghost_of
from sandbox.playground.strokes import Stroke

_HELP = {
    "pour": "Click for a little, or hold for more.",
    "place": "Click to put one there. Drag to turn it as well.",
    "stack": "Click for one. Drag up for a tower, and across for a wall.",
    "row": "Click for one. Drag for a row.",
    "span": "Click for one. Drag along the ground from end to end.",
    "erase": "Hold to erase.",
}
_MIN_DRAG = 8  # points
_ANGLES = np.linspace(0, math.tau, 32, endpoint=False)
_AROUND = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class BrushTool(Tool):
    name, key, icon = "brush", "W", "\uf1fc"
    help = "Pour and build with the palette's materials."
    _stroke: Stroke | None = None
    _brush: Brush
    _document: Document  # In which the stroke began.
    _last: Array  # Where the pointer was at the stroke's last point.

    def options(self) -> list[str]:
        return list(self.editor.palette.materials)

    @property
    def brush(self) -> Brush:
        """A stroke keeps the material that it began with."""
        if self._stroke:
            return self._brush
        return self.editor.palette.brush(self.option, self.editor.world.scene)

    @property
    def hint(self) -> str:
        how = _HELP[self.brush.material.use]
        return f"{how} The wheel sets the size. Right-drag to look around."

    def scroll(self, notches: float) -> bool:
        self.editor.palette.resize(notches)
        self.brush.size = self.editor.palette.size
        return True

    def press(self, pointer: Pointer) -> bool:
        playback = self.editor.playback
        self._brush, self._document = self.brush, playback.document
        if not self._may_edit:
            return False
        stroke, self._last = self._begun_at(pointer), pointer.at
        if self._brush.material.use == "pour":
            playback.submit(*self._brush.begin_pouring(self.editor.world, stroke.points[0]))
        self._stroke, playback.document.keeps_state = stroke, True
        return True

    def drag(self, pointer: Pointer) -> None:
        assert self._stroke
        brush, editor, stroke = self._brush, self.editor, self._stroke
        use, has_moved = brush.material.use, math.dist(pointer.at, self._last) >= _MIN_DRAG
        if editor.playback.document is not self._document:
            return
        if use == "erase":
            if self._may_edit:
                eye = Vec.of(pointer.viewport.unproject(pointer.at, 0.0))
                editor.playback.submit(*brush.erase(editor.world, eye, pointer.on_surface))
        elif use == "pour":
            if has_moved:  # Or else the nozzle would climb its own stream.
                self._stroke, self._last = self._begun_at(pointer), pointer.at
            editor.playback.submit(*brush.pour(editor.world, self._stroke.points[0]))
            self._pass_on_note()
        elif has_moved:
            way = stroke.points if use == "row" else stroke.points[:1]
            point = _on_plane(pointer, stroke.points[0], is_upright=use == "stack")
            self._stroke, self._last = stroke._replace(points=(*way, point)), pointer.at

    def release(self, pointer: Pointer) -> None:
        stroke, self._stroke = self._stroke, None
        if stroke and self._may_edit and self._brush.material.use not in ("pour", "erase"):
            playback = self.editor.playback
            saved = state.content.objects if (state := playback.document.state) else ()
            playback.submit(*self._brush.build(self.editor.world.scene, stroke, saved))
            self._pass_on_note()

    def cursor(self, pointer: Pointer) -> Cursor:
        brush, viewport = self.brush, pointer.viewport
        color, use = brush.material.color, brush.material.use
        if use == "erase":
            depth = viewport.project(pointer.on_surface)[1][0]
            depth = viewport.view.distance if viewport.view.is_orthographic else depth
            return Cursor(
                shapes=[pointer.at + _AROUND * brush.radius * viewport.focal / depth], color=color
            )
        stroke = self._stroke or self._begun_at(pointer)
        start = np.array(stroke.points[0])
        if use == "pour":
            disc = np.insert(_AROUND, 1, 0, axis=1) * brush.radius
            ends = np.array([start, brush.nozzle_over(stroke.points[0])])
            discs = _silhouettes(viewport, ends[:, None] + disc)
            return Cursor(path=[*viewport.project(ends)[0]], shapes=discs, color=color)
        shapes = [
            each for parts in ghost_of(brush, stroke) for each in _silhouettes(viewport, parts)
        ]
        path = [*viewport.project(np.array(stroke.points))[0]]
        return Cursor([(path[0], 3)], path, shapes, color)

    @property
    def _may_edit(self) -> bool:
        """A stroke replaces the whole scene, so it would undo an edit that is waiting."""
        playback = self.editor.playback
        return playback.document is self._document and not playback.has_pending

    def _pass_on_note(self) -> None:
        if self._brush.note:
            self.editor.notify(self._brush.note)
            self._brush.note = ""

    def _begun_at(self, pointer: Pointer) -> Stroke:
        return Stroke((Vec.of(self._support(pointer)),), math.degrees(pointer.viewport.view.yaw))

    def _support(self, pointer: Pointer) -> Array:
        """Where a thing would stand, or a stream would land."""
        world, view, brush = self.editor.world, pointer.viewport.view, self.brush
        point, slack = np.array(pointer.on_surface), 0.01 * view.distance
        is_built, ground = brush.material.use != "pour", world.scene.ground
        depth = np.linalg.norm(point - pointer.viewport.unproject(pointer.at, 0.0))
        if is_built and (piece := pointer.piece(world)) and depth > 0.9 * piece.distance:
            return piece.top
        is_in_air = not pointer.is_on_surface
        if ground and (point[1] < ground.height + slack or (is_built and is_in_air)):
            point[1] = ground.height
        elif not is_in_air and brush.material.use != "span":
            is_side = placement.collider_at(world, np.add(point, (0, 2 * slack, 0)), slack)
            if is_side:  # Of a solid, so come out from it.
                reach = brush.radius * (0.6 if is_built else 1.2)
                point += np.array([math.sin(view.yaw), 0, math.cos(view.yaw)]) * reach
        return point


def _on_plane(pointer: Pointer, origin: Vec, is_upright: bool) -> Vec:
    """Under the pointer, on a level plane through `origin`, or on one that faces the viewer."""
    viewport = pointer.viewport
    start, direction, _, _ = viewport.cone(pointer.at, 0.0)
    yaw, furthest = viewport.view.yaw, 3 * viewport.view.distance
    normal = np.array((math.sin(yaw), 0, math.cos(yaw)) if is_upright else (0, 1, 0))
    distance = normal @ (origin - start) / (normal @ direction or 1e-30)
    point = np.array(start + direction * (distance if 0 < distance < furthest else furthest))
    return Vec.of(point - normal * (normal @ (point - origin)))


def _silhouettes(viewport: Viewport, parts: Array) -> list[Array]:
    """The outline on the screen of each part, (k, n, 3), that is in front of the eye."""
    places = viewport.project(parts)[0].reshape(len(parts), -1, 2)
    places = places[(abs(places) < 1e5).all(axis=(1, 2))]
    outermost = (places @ _AROUND.T).argmax(axis=1)
    return [
        each[corners[corners != np.roll(corners, 1)]]
        for each, corners in zip(places, outermost, strict=True)
    ]
