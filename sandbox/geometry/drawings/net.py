"""A drawing whose lines meet at shared nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError, suggest
from sandbox.files.escaping import canonical
from sandbox.geometry.drawings.outline import outer_edges
from sandbox.geometry.mesh import pair_keys
from sandbox.geometry.obj import triangulate

Faces = Sequence[Sequence[int]]


@dataclass(frozen=True, eq=False, repr=False)
class Net:
    """In the axes and the units of its file."""

    nodes: Array  # (n, 3)
    edges: Array  # (m, 2): its lines, and then the other sides of its faces
    faces: list[tuple[int, ...]]
    marked: Array  # The nodes at which points were drawn.
    layers: Mapping[str, Array]  # The nodes on each layer.
    edge_layers: Array  # (m,), names
    notes: tuple[str, ...] = ()  # What was merged or skipped.
    unit_code: int = 0  # DXF's $INSUNITS

    def __repr__(self) -> str:
        return f"<Net: {len(self.nodes)} nodes, {len(self.edges)} edges, {len(self.faces)} faces>"

    @cached_property
    def degree(self) -> Array:
        """(n,): how many edges meet at each node."""
        return np.bincount(self.edges.ravel(), minlength=len(self.nodes))

    @cached_property
    def on_boundary(self) -> Array:
        """(m,), bool: the sides of just one face, or with no faces, the outline in plan."""
        if not self.faces:
            return outer_edges(self.nodes, self.edges)
        keys, counts = np.unique(pair_keys(sides_of(self.faces)), return_counts=True)
        return np.isin(pair_keys(self.edges), keys[counts == 1])

    @cached_property
    def triangles(self) -> tuple[Array, Array]:
        """The faces' triangles, (k, 3), and the face of each, (k,)."""
        pieces = [triangulate(self.nodes, list(face)) for face in self.faces]
        face_of = np.arange(len(pieces)).repeat([len(each) for each in pieces])
        return np.array(list(chain.from_iterable(pieces)), np.int64).reshape(-1, 3), face_of

    def layer_named(self, name: str) -> str:
        """The file's spelling of a layer's name. CAD programs ignore case."""
        wanted = canonical(name, ignores_case=True)
        found = [each for each in self.layers if canonical(each, ignores_case=True) == wanted]
        if not found:
            raise SandboxError(f'there is no layer "{name}": {suggest(name, self.layers)}')
        return name if name in found else found[0]


def sides_of(faces: Faces) -> Array:
    """(k, 2): each face's sides in turn."""
    sizes = np.fromiter(map(len, faces), np.int64, len(faces))
    corners = np.fromiter(chain.from_iterable(faces), np.int64)
    following = np.arange(1, len(corners) + 1)
    following[sizes.cumsum() - 1] -= sizes
    return np.stack([corners, corners[following]], axis=1)
