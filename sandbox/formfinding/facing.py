"""Which side of a net's faces is the outside. Drawings wind their faces any way."""

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.formfinding.shape import norms
from sandbox.geometry.graphs import component_labels
from sandbox.geometry.mesh import Mesh
from sandbox.geometry.winding import oriented


def patches_of(mesh: Mesh) -> Array:
    """The connected part of each vertex, (n,)."""
    return component_labels(len(mesh.vertices), mesh.triangles[:, [0, 1, 1, 2]].reshape(-1, 2))


def facing_out(mesh: Mesh, up: int) -> Mesh:
    """With each part facing along the axis `up`, or outward if, like a tube, it has no top."""
    mesh, patch = oriented(mesh), patches_of(mesh)
    areas, own = mesh.area_vectors(), patch[mesh.triangles[:, 0]]
    centres = np.stack([np.bincount(patch, each) / np.bincount(patch) for each in mesh.vertices.T])
    outward = (areas * (mesh.vertices[mesh.triangles[:, 0]] - centres.T[own])).sum(axis=1)
    area, top, volume = (np.bincount(own, each) for each in (norms(areas), areas[:, up], outward))
    is_reversed = np.where(abs(top) > 0.1 * area, top < 0, volume < -1e-6 * area**1.5)
    turned = np.where(is_reversed[own, None], mesh.triangles[:, ::-1], mesh.triangles)
    return mesh._replace(triangles=turned)
