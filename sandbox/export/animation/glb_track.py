"""What the meshes and the pieces of a glTF have in common.

glTF cannot change a mesh's faces or colours. So a part is cut into spans of frames in which those
stay the same. Each is a node, which has a scale of 0 outside its span.
"""

import uuid

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.export.animation.glb_document import INDICES, VERTICES, Document, Json
from sandbox.export.animation.parts import Timeline, TriangleMesh
from sandbox.export.animation.turns import unit


class Track:
    """One part's place in a document. Its spans share what arrays they can."""

    def __init__(self, document: Document, timeline: Timeline, name: str) -> None:
        self.document, self.timeline, self.name = document, timeline, name
        self.spool = document.scratch / uuid.uuid4().hex  # The frames of its present span.
        self._written: dict[str, tuple[Array, int]] = {}

    def primitive(self, mesh: TriangleMesh, source: Array, faces: Array) -> Json:
        """With no material. `source` and `faces` are as `split_vertices` gives them."""
        position = mesh.vertices[source].astype(np.float32)
        attributes: dict[str, Array] = {"POSITION": position}
        if mesh.normals is not None:
            attributes["NORMAL"] = unit(mesh.normals)[source].astype(np.float32)
        if mesh.uv is not None:
            attributes["TEXCOORD_0"] = np.zeros((len(source), 2), np.float32)
            attributes["TEXCOORD_0"][faces] = mesh.uv
        if mesh.colors is not None:
            tints = np.full((len(mesh.colors), 4), 65535, np.uint16)
            tints[:, : mesh.colors.shape[1]] = np.rint(65535 * mesh.colors.clip(0, 1))
            attributes["COLOR_0"] = tints[source]
        return {
            "attributes": {key: self._shared(key, rows) for key, rows in attributes.items()},
            "indices": self._shared("indices", faces.astype(np.uint32).ravel()),
        }

    def _shared(self, key: str, rows: Array) -> int:
        """An accessor. Fewer particles have the first of the faces that more had."""
        old, view = self._written.get(key, (rows[:0], 0))
        if not np.array_equal(old[: len(rows)], rows):
            view = self.document.view(rows, INDICES if key == "indices" else VERTICES)
            self._written[key] = rows, view
        return self.document.accessor(rows, view, has_bounds=key == "POSITION")

    def add_root(self, node: Json, span: range) -> int:
        """Add a node that shows only in these frames."""
        document, last = self.document, self.timeline.length - 1
        name = self.name if span.start == 0 else f"{self.name} from {span.start}"
        index = document.add(
            "nodes", node | {"name": name} | ({"scale": [0] * 3} if span.start else {})
        )
        document.add_root(index)
        # It switches halfway between frames, so that no rounding of a time shows the wrong one.
        keys = [(0.0, 0), (span.start - 0.5, 1)] if span.start else [(0.0, 1)]
        keys += [(span.stop - 0.5, 0)] * (span.stop <= last)
        if len(keys) > 1:
            frames, scales = np.array([*keys, (last, keys[-1][1])]).T
            values = document.accessor(np.outer(scales, [1, 1, 1]).astype(np.float32))
            times = document.times(self.timeline.seconds(frames))
            document.animate(index, "scale", times, values, is_step=True)
        return index


def split_vertices(mesh: TriangleMesh, is_apart: Array | None = None) -> tuple[Array, Array]:
    """Which of the mesh's vertices each of glTF's is, (k,), and the faces in those, (m, 3).

    A vertex is doubled where its faces have other UVs, and for each face that `is_apart`, (m,).
    The mesh's own come first, in their order.
    """
    source, corners = np.arange(len(mesh.vertices)), mesh.faces.ravel()
    is_extra = np.zeros(len(corners), bool) if is_apart is None else is_apart.repeat(3)
    owner = np.where(is_extra, np.arange(len(corners)), -1)
    uv = np.zeros((len(corners), 2))
    if mesh.uv is not None:
        uv, usual = mesh.uv.reshape(-1, 2), np.zeros((len(source), 2))
        usual[corners[~is_extra]] = uv[~is_extra]
        is_extra = is_extra | (usual[corners] != uv).any(axis=1)
    if not is_extra.any():
        return source, mesh.faces
    extra = np.column_stack([corners, owner, uv])[is_extra]
    distinct, which = np.unique(extra, axis=0, return_inverse=True)
    faces = corners.astype(np.int64)
    faces[is_extra] = len(source) + which.ravel()
    return np.concatenate([source, distinct[:, 0].astype(int)]), faces.reshape(-1, 3)
