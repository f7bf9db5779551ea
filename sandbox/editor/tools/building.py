"""Tools that add to the scene."""

import math

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.editor import additions, gas_presets
from sandbox.editor.actors import soft_bodies
from sandbox.editor.additions import rounded
from sandbox.editor.pointer import Pick, Pointer
from sandbox.editor.tools.tool import Cursor, Tool
from sandbox.scene.edits import Replace, Set, with_values
from sandbox.schema import paths
from sandbox.schema.declarations import params
from sandbox.systems.bodies.kinds.points import Points

_MIN_DRAG = 12  # points


class Place(Tool):
    name, key, icon = "place", "P", "\uf0fe"
    help = "Click to put one there. Drag to orbit."

    def options(self) -> list[str]:
        return list(self._kinds())

    def click(self, pointer: Pointer) -> None:
        (section, kind), view = self._kinds()[self.option], pointer.viewport.view
        if kind == "rigid":
            self._set_down(pointer, self.option.removeprefix("rigid "))
            return
        if section == "gases":
            self.editor.add(gas_presets.new_gas(self.editor.world.scene, view, pointer.on_surface))
            return
        # A body must start clear of the solid that was clicked.
        at = np.array(pointer.in_air if section == "bodies" else pointer.on_surface)
        if section == "bodies" and (ground := self.editor.world.scene.ground):
            at[1] = max(at[1], ground.height + view.distance / 9)
        self.editor.add_object(section, kind, at)

    def _set_down(self, pointer: Pointer, shape: str) -> None:
        """Just above what was clicked, so that pieces can be stacked."""
        view = pointer.viewport.view
        table = additions.rigid_piece(shape, view)
        support, piece = np.array(pointer.on_surface), pointer.piece(self.editor.world)
        depth = np.linalg.norm(support - pointer.viewport.unproject(pointer.at, 0.0))
        if piece and depth > 0.9 * piece.distance:  # Nothing hides it.
            support = piece.top
        at = np.add(support, (0, additions.PIECE_CLEARANCE * view.distance, 0))
        self.editor.add(
            additions.new_object(self.editor.world.scene, view, "bodies", "rigid", at, **table)
        )

    def _kinds(self) -> dict[str, tuple[str, str]]:
        kinds = {kind: ("bodies", kind) for kind in ("cloth", "rope", "block", "balloon")}
        kinds |= {f"rigid {shape}": ("bodies", "rigid") for shape in additions.PIECE_SHAPES}
        kinds |= {"emitter": ("emitters", "emitter"), "gas": ("gases", "gas")}
        for section in ("forces", "colliders"):
            kinds |= {
                f"{section[:-1]}: {name}": (section, name)
                for name, kind in additions.KINDS[section].items()
                if "file" not in params(kind)
            }
        return kinds


class Springs(Tool):
    name, key, icon = "springs", "0", "\uf1e0"
    help = "Drag in the air to hang a weight, then from it for more. Drag between nodes to tie."
    _from: Pick | None = None
    _start: Array | None = None

    def press(self, pointer: Pointer) -> bool:
        self._from = pointer.node(self.editor.world)
        self._start = self._from.position if self._from else np.array(pointer.in_air)
        return True

    def release(self, pointer: Pointer) -> None:
        assert self._start is not None
        editor, first, start, self._start = self.editor, self._from, self._start, None
        (place,), (depth,) = pointer.viewport.project(start)
        last, end = pointer.node(editor.world), pointer.viewport.unproject(pointer.at, depth)
        if math.dist(place, pointer.at) < _MIN_DRAG or (
            first and first.name not in editor.world.bodies
        ):
            return
        if first and last and first.name != last.name:
            editor.notify("A spring joins two nodes of one body.")
        elif first and last:
            self._tie(first, last)
        elif node := first or last:
            self._extend(node, end if first else start, is_pinned=not first)
        else:
            size = pointer.viewport.view.distance
            look = {
                "type": "springs",
                "coils": True,
                "thickness": rounded(size / 70),
                "node_size": rounded(size / 40),
            }
            table = {
                "positions": rounded([0 * start, end - start]),
                "springs": [[0, 1]],
                "pins": [0],
            }
            table |= {
                "damping": 0.5,
                "radius": rounded(size / 80),
                "color": "#f0b030",
                "draw": look,
            }
            editor.add(
                additions.new_object(
                    editor.world.scene, pointer.viewport.view, "bodies", "points", start, **table
                )
            )

    def cursor(self, pointer: Pointer) -> Cursor:
        rings = self._node_cursor(pointer).rings or [(pointer.at, 4)]
        return Cursor(
            rings,
            []
            if self._start is None
            else [pointer.viewport.project(self._start)[0][0], pointer.at],
        )

    def _tie(self, first: Pick, last: Pick) -> None:
        body = soft_bodies(self.editor.world)[first.name].settings
        position = self.editor.world.bodies[first.name].position
        if first.number != last.number and first.number < len(position):
            # On a sheet, shorten the spring: at full length it would hang slack.
            length = math.dist(position[first.number], last.position) * (
                1 if isinstance(body, Points) else 0.6
            )
            tie = {"nodes": [first.number, last.number], "length": rounded(length)}
            self.editor.playback.submit(
                Set(paths.text(("bodies", first.name, "ties")), [*body.ties, tie])
            )

    def _extend(self, node: Pick, place: Array, is_pinned: bool) -> None:
        """Adding a node rebuilds the body, so write its current positions into the scene."""
        world = self.editor.world
        body, actor = world.scene.bodies[node.name], soft_bodies(world)[node.name]
        if not isinstance(body, Points) or node.number >= body.node_count:
            self.editor.notify("Only a body of points can be given new nodes.")
            return
        position = actor.state.position.T
        rest = actor.model.structure.springs.rest_length[: len(body.springs)]
        values = {
            "positions": rounded(np.vstack([position, place]) - body.centre(world.time)),
            "rotation": [0, 0, 0],
            "velocities": None,
            "springs": [*body.springs, [node.number, len(position)]],
            "rest_length": rounded([*rest, math.dist(position[node.number], place)]),
            "pins": [*body.pins, *[len(position)] * is_pinned],
        }
        for key, usual in (("mass", 1), ("charge", 0), ("stiffness", 100), ("damping", 0)):
            if isinstance(each := getattr(body, key), tuple):
                values[key] = [*each, (usual, *each)[-1]]
        edits = [(paths.text(("bodies", node.name, key)), value) for key, value in values.items()]
        self.editor.playback.submit(Replace(with_values(world.scene, edits)))
