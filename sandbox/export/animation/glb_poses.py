"""Things that keep their shape, as nodes that move and turn."""

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.export.animation.glb_document import Json, accessor_of
from sandbox.export.animation.glb_track import Track, split_vertices
from sandbox.export.animation.parts import Part, Pieces, are_equal

_CHANNELS = {"translation": slice(0, 3), "rotation": slice(3, 7)}  # The columns of a pose.
_BLOCK_BYTES = 2**23  # Of poses, in memory at once.


class Poses:
    """Of n nodes. They come a frame at a time, and glTF wants them a node at a time."""

    def __init__(self, track: Track, start: int, position: Array, orientation: Array) -> None:
        self._track, self.frames = track, range(start, start)
        self._first = self._last = np.hstack([position, orientation]).astype(np.float32)
        self._has_changed = np.zeros(self._first.shape, bool)
        self.append(position, orientation)

    @property
    def size(self) -> int:
        """The most bytes that its channels will take."""
        return 28 * int(self._has_changed.any(axis=1).sum()) * len(self.frames)

    def append(self, position: Array, orientation: Array) -> None:
        # A quaternion and its opposite are one turn, but not to a reader that blends them.
        is_opposite = (orientation * self._last[:, 3:]).sum(axis=1, keepdims=True) < 0
        poses = np.hstack([position, np.where(is_opposite, -orientation, orientation)])
        self._last = poses.astype(np.float32)
        self._has_changed |= self._last != self._first
        self.frames = range(self.frames.start, self.frames.stop + 1)
        with self._track.spool.open("ab") as file:
            file.write(self._last.tobytes())

    def at_first(self) -> list[Json]:
        return [{path: pose[at] for path, at in _CHANNELS.items()} for pose in self._first.tolist()]

    def animate(self, nodes: list[int], even_at_rest: bool = False) -> None:
        document, length = self._track.document, len(self.frames)
        is_moving = self._has_changed | even_at_rest
        if is_moving.any():
            times = document.times(self._track.timeline.seconds(np.array(self.frames)))
            for path, columns in _CHANNELS.items():
                if not len(moving := np.flatnonzero(is_moving[:, columns].any(axis=1))):
                    continue
                width = columns.stop - columns.start
                view, offset = document.reserve(4 * width * length * len(moving))
                for place, row in enumerate(moving.tolist()):
                    accessor = accessor_of(view, length, width)
                    accessor["byteOffset"] = 4 * width * length * place
                    document.animate(nodes[row], path, times, document.add("accessors", accessor))
                self._transpose(moving, columns, offset)
        self._track.spool.unlink()

    def _transpose(self, rows: Array, columns: slice, offset: int) -> None:
        length, at_once = len(self.frames), max(_BLOCK_BYTES // self._first.nbytes, 1)
        with self._track.spool.open("rb") as file:
            for first in range(0, length, at_once):
                block = np.frombuffer(file.read(at_once * self._first.nbytes), np.float32)
                curves = block.reshape(-1, *self._first.shape)[:, rows, columns].swapaxes(0, 1)
                for place, curve in enumerate(curves):
                    at = offset + curve[0].nbytes * (length * place + first)
                    self._track.document.fill(at, curve.tobytes())


class PiecesSpan:
    def __init__(self, track: Track, start: int, pieces: Pieces) -> None:
        self._track, self._first = track, pieces
        self._poses = Poses(track, start, pieces.position, pieces.orientation)
        self.node_count = len(pieces)

    @property
    def size(self) -> int:
        return self._poses.size

    def extend(self, pieces: Part) -> bool:
        """Add the next frame, if it can be."""
        first = self._first
        if not (
            isinstance(pieces, Pieces)
            and pieces.shape.finish == first.shape.finish
            and are_equal(pieces.shape.vertices, first.shape.vertices)
            and are_equal(pieces.shape.faces, first.shape.faces)
            and are_equal(pieces.colors, first.colors)
        ):
            return False
        self._poses.append(pieces.position, pieces.orientation)
        return True

    def close(self) -> None:
        track, document, shape = self._track, self._track.document, self._first.shape
        primitive, meshes = track.primitive(shape, *split_vertices(shape)), []
        swatches, which = np.unique(self._first.colors, axis=0, return_inverse=True)
        for color in swatches.tolist():
            material = document.material(shape.finish._replace(color=tuple(color)))
            mesh = {"name": track.name, "primitives": [primitive | {"material": material}]}
            meshes.append(document.add("meshes", mesh))
        pieces = [
            pose | {"mesh": meshes[color], "name": f"{track.name} {number}"}
            for number, (pose, color) in enumerate(
                zip(self._poses.at_first(), which.flat, strict=True)
            )
        ]
        if len(pieces) == 1:
            nodes = [track.add_root(pieces[0], self._poses.frames)]
        else:
            nodes = [document.add("nodes", piece) for piece in pieces]
            track.add_root({"children": nodes}, self._poses.frames)
        self._poses.animate(nodes)
