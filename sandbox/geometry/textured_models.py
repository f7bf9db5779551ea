"""Reading a model as one welded surface, with its textures."""

import re
from functools import cached_property
from pathlib import Path

import numpy as np

from sandbox.geometry.gltf_textures import read_gltf_texturing
from sandbox.geometry.mesh import Mesh
from sandbox.geometry.models import corners_of, placed_parts, read_model
from sandbox.geometry.obj_textures import read_obj_texturing
from sandbox.geometry.texturing import Paint, Pictures, Texturing
from sandbox.geometry.winding import oriented

_PLY_HEADER_BYTES = 1 << 16


class TexturedMesh(Mesh):
    texturing: Texturing

    @cached_property
    def area(self) -> float:
        return float(np.linalg.norm(self.area_vectors(), axis=1).sum())


def read_textured(path: Path) -> TexturedMesh:
    """Welded and oriented. Raises ValueError for a broken surface, but never for its textures."""
    return textured(read_model(path), path)


def textured(model: Mesh, path: Path) -> TexturedMesh:
    """The same, once its surface has been read."""
    welded, kept = model.welding()
    mesh = TexturedMesh(*oriented(welded))
    is_reversed = mesh.triangles[:, 0] != welded.triangles[:, 0]
    mesh.texturing = _texturing(path, model).following(kept, is_reversed)
    return mesh


def _texturing(path: Path, model: Mesh) -> Texturing:
    try:
        match path.suffix.lower():
            case ".stl":
                return Texturing()
            case ".ply":
                found = _read_ply_texturing(path)
            case ".gltf" | ".glb":
                found = read_gltf_texturing(path)
            case _:
                found = read_obj_texturing(path, model.triangles)
        if found.uv is not None and len(found.uv) != len(model.triangles):
            raise ValueError("its texture coordinates do not match its faces")
    except (OSError, ValueError) as error:
        return Texturing(problems=(f"{path}: {error}",))
    except Exception as error:  # A glTF may hold any JSON, where any other was due.
        return Texturing(problems=(f"{path}: its materials are damaged ({error!r})",))
    return found


def _read_ply_texturing(path: Path) -> Texturing:
    with path.open("rb") as file:
        header = file.read(_PLY_HEADER_BYTES).partition(b"end_header")[0].decode(errors="replace")
    if not re.search(r"^property .* (texcoord|texture_u|u|s)\s*$", header, re.MULTILINE):
        return Texturing()
    [(placing, part)] = placed_parts(path)
    if getattr(part.visual, "uv", None) is None:
        raise ValueError("its texture coordinates cannot be read: export it as triangles")
    uv = np.asarray(part.visual.uv, float)[corners_of(placing, part)] * (1, -1) + (0, 1)
    names = re.findall(r"^comment\s+TextureFile\s+(.*\S)", header, re.MULTILINE | re.IGNORECASE)
    if len(names) > 1:
        raise ValueError(f"it has {len(names)} textures, and a PLY may have one")
    pictures = Pictures()
    paint = Paint(pictures.named(names[0], path.parent) if names else None)
    return Texturing(uv, np.zeros(len(uv), int), (paint,), tuple(pictures.problems))
