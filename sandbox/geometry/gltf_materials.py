"""Reading the plain materials of a glTF or GLB file: factors, with no textures."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.gltf_textures import numbered_parts, read_gltf

_BRIGHTEST = 1e4


class ModelMaterial(NamedTuple):
    color: tuple[float, float, float]  # Linear RGB
    roughness: float
    metal: float
    glow: float  # A factor on its colour.


class Materials(NamedTuple):
    each: tuple[ModelMaterial | None, ...]  # None is for faces that have none.
    of_triangle: Array  # (m,): which of `each`, for the triangles of `read_model`


def read_materials(path: Path) -> Materials | None:
    """None for another format, or if there are none that can be read. The surface is still good."""
    if path.suffix.lower() not in (".gltf", ".glb"):
        return None
    try:
        header, chunks = read_gltf(path)
        if not (each := [_material(material) for material in header.get("materials", ())]):
            return None
        primitives = (primitive for mesh in header["meshes"] for primitive in mesh["primitives"])
        used = [range(len(each) + 1)[one.get("material", len(each))] for one in primitives]
        runs = [(used[k], len(part.faces)) for k, _, part in numbered_parts(path, header, chunks)]
    except Exception:  # A glTF may hold any JSON, where any other was due.
        return None
    return Materials((*each, None), np.repeat(*np.transpose(runs)))


def _material(material: Any) -> ModelMaterial:
    pbr = material.get("pbrMetallicRoughness", {})
    red, green, blue = _shares(pbr.get("baseColorFactor", (1, 1, 1))[:3])
    roughness, metal = _shares([pbr.get("roughnessFactor", 1), pbr.get("metallicFactor", 1)])
    extension = material.get("extensions", {}).get("KHR_materials_emissive_strength", {})
    [strength] = _shares([extension.get("emissiveStrength", 1) / _BRIGHTEST])
    emitted = _shares(material.get("emissiveFactor", (0, 0, 0)))
    if (glow := strength * _BRIGHTEST) and any(emitted):
        red, green, blue = emitted  # A solid has one colour, and its light is what shows most.
    return ModelMaterial((red, green, blue), roughness, metal, glow * any(emitted))


def _shares(values: Any) -> list[float]:
    return list(map(float, np.nan_to_num(np.array(values, float)).clip(0, 1)))
