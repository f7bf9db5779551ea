"""A mesh that changes its shape, as a morph target for each frame."""

import pickle
from dataclasses import replace

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.export.animation.glb_document import VERTICES, Json
from sandbox.export.animation.glb_track import Track, split_vertices
from sandbox.export.animation.parts import Part, TriangleMesh, are_equal
from sandbox.export.animation.turns import unit

# Browsers keep each target in a layer of a texture, and WebGL promises only so many.
MOST_TARGETS = 256


class MorphSpan:
    """A face that is torn away gets vertices of its own, which then shrink to a point."""

    def __init__(self, track: Track, start: int, mesh: TriangleMesh) -> None:
        self._track, self._start, self._length = track, start, 1
        self._first = replace(mesh, vertices=mesh.vertices.copy())
        self._faces, self._left = mesh.faces, np.arange(len(mesh))  # And which of the first's.
        self._lasts = np.ones(len(mesh), int)  # For how many frames each face is there.
        self._has_moved = self._has_turned = False
        self.node_count, self.size = 1, 0  # Its size is the bytes that its targets will take.

    def extend(self, mesh: Part) -> bool:
        """Add the next frame, if it can be."""
        first = self._first
        if not (
            isinstance(mesh, TriangleMesh)
            and self._length <= MOST_TARGETS
            and mesh.finish == first.finish
            and mesh.vertices.shape == first.vertices.shape
            and are_equal(mesh.ids, first.ids)
            and are_equal(mesh.colors, first.colors)
        ):
            return False
        left = self._left
        if not are_equal(mesh.faces, self._faces):
            left = left[np.isin(_as_keys(self._faces), _as_keys(mesh.faces))]
            if not are_equal(first.faces[left], mesh.faces):
                return False
        if not are_equal(mesh.uv, None if first.uv is None else first.uv[left]):
            return False
        self._faces, self._left = mesh.faces, left
        self._lasts[left] += 1
        self._length += 1
        is_turned = not are_equal(mesh.normals, first.normals)
        self._has_turned |= is_turned
        self._has_moved |= len(left) < len(first) or not are_equal(mesh.vertices, first.vertices)
        normals = _single(unit(mesh.normals)) if is_turned and mesh.normals is not None else None
        with self._track.spool.open("ab") as file:
            pickle.dump((_single(mesh.vertices), normals), file)
        each = 12 * len(mesh.vertices) * (self._has_moved + self._has_turned)
        self.size = each * (self._length - 1)
        return True

    def close(self) -> None:
        track, document, first = self._track, self._track.document, self._first
        span = range(self._start, self._start + self._length)
        source, faces = split_vertices(first, self._lasts < self._length)
        primitive = track.primitive(first, source, faces)
        primitive["material"] = document.material(first.finish)
        mesh: Json = {"name": track.name, "primitives": [primitive]}
        if self._has_moved:
            primitive["targets"] = self._targets(source, faces)
            mesh["weights"] = [0] * (self._length - 1)
            mesh["extras"] = {"targetNames": [f"frame {number}" for number in span[1:]]}
        node = track.add_root({"mesh": document.add("meshes", mesh)}, span)
        if self._has_moved:
            times = document.times(track.timeline.seconds(np.array(span)))
            weights = np.eye(self._length, dtype=np.float32)[:, 1:]
            document.animate(node, "weights", times, document.accessor(weights.ravel()))
        track.spool.unlink(missing_ok=True)

    def _targets(self, source: Array, faces: Array) -> list[Json]:
        document, first, targets = self._track.document, self._first, []
        base, base_normals = _single(first.vertices)[source], first.normals

        def accessor(rows: Array, has_bounds: bool = False) -> int:
            return document.accessor(rows, document.view(rows, VERTICES), has_bounds)

        with self._track.spool.open("rb") as file:
            for number in range(1, self._length):
                vertices, normals = pickle.load(file)
                vertices, torn = vertices[source], faces[self._lasts <= number]
                vertices[torn] = vertices[torn[:, :1]]
                target = {"POSITION": accessor(vertices - base, has_bounds=True)}
                if self._has_turned and base_normals is not None:
                    turn = 0 * base_normals if normals is None else normals - unit(base_normals)
                    target["NORMAL"] = accessor(_single(turn)[source])
                targets.append(target)
        return targets


def _single(values: Array) -> Array:
    return values.astype(np.float32)


def _as_keys(faces: Array) -> Array:
    """(m,): each row as one value."""
    return np.ascontiguousarray(faces, np.int64).view("V24").ravel()
