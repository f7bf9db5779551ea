"""Reading the texture coordinates and base colours of a glTF or GLB file.

trimesh drops the coordinates of a part with no material, ignores their transform, and says nothing
of a picture that is missing. So materials are read here, and trimesh gets a stand-in for each.
"""

import base64
import io
import json
import math
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.files.access import check_size, read_text
from sandbox.geometry.models import corners_of, placed_parts
from sandbox.geometry.texturing import Paint, Pictures, Texturing, find_file

_CLAMP_TO_EDGE = 33071
_FLOAT = 5126
_GLB_HEAD = struct.Struct("<4sIII4s")  # The file's, and that of its JSON chunk.


def read_gltf_texturing(path: Path) -> Texturing:
    """For the triangles of `read_model`, in their order."""
    header, chunks = read_gltf(path)
    primitives = [each for mesh in header.get("meshes", ()) for each in mesh["primitives"]]
    if not any("TEXCOORD_0" in each["attributes"] for each in primitives):
        return Texturing()
    materials: list[Any] = [*header.get("materials", ()), {}]  # The last is for those with none.
    paint_of, transforms, pictures = [], [], Pictures()
    for primitive in primitives:
        paint_of.append(primitive.get("material", len(materials) - 1))
        transforms.append(_choose_coordinates(header, primitive, materials[paint_of[-1]]))
    paints = [
        _paint(header, material, chunks[8:], path.parent, pictures) if k in paint_of else Paint()
        for k, material in enumerate(materials)
    ]

    uv, used = [], []
    for number, placing, part in numbered_parts(path, header, chunks):
        corners = corners_of(placing, part)
        own = np.full((len(part.vertices), 2), np.nan) if part.visual.uv is None else part.visual.uv
        # trimesh has turned V upward.
        uv.append(
            (np.c_[own[:, 0], 1 - own[:, 1], np.ones(len(own))] @ transforms[number])[corners]
        )
        used.append(np.full(len(corners), paint_of[number]))
    return Texturing(np.vstack(uv), np.hstack(used), tuple(paints), tuple(pictures.problems))


def read_gltf(path: Path) -> tuple[Any, bytes]:
    """Its JSON, and any chunks that follow it."""
    if path.suffix.lower() == ".glb":
        return _split(path.read_bytes())
    return json.loads(read_text(path)), b""


def numbered_parts(path: Path, header: Any, chunks: bytes) -> list[tuple[int, Any, Any]]:
    """`placed_parts`, each after the number of its primitive. It overwrites their `material`."""
    primitives = [each for mesh in header["meshes"] for each in mesh["primitives"]]
    for number, primitive in enumerate(primitives):
        primitive["material"] = number
    stand_ins = [{"name": str(number)} for number in range(len(primitives))]
    text = json.dumps(header | {"materials": stand_ins, "images": [], "textures": []}).encode()
    edited = io.BytesIO(_glb(text, chunks) if path.suffix.lower() == ".glb" else text)
    parts = placed_parts(path, edited)
    return [(int(part.visual.material.name), placing, part) for placing, part in parts]


def _split(content: bytes) -> tuple[Any, bytes]:
    """A GLB's JSON, and the chunks that follow it."""
    end = _GLB_HEAD.size + _GLB_HEAD.unpack_from(content)[3]
    return json.loads(content[_GLB_HEAD.size : end]), content[end:]


def _glb(text: bytes, chunks: bytes) -> bytes:
    text += b" " * (-len(text) % 4)
    size = _GLB_HEAD.size + len(text) + len(chunks)
    return _GLB_HEAD.pack(b"glTF", 2, size, len(text), b"JSON") + text + chunks


def _base(material: Any) -> tuple[Any, list[float] | None]:
    """Its base colour's texture reference, which may be empty, and factor."""
    if older := material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
        return older.get("diffuseTexture", {}), older.get("diffuseFactor")
    pbr = material.get("pbrMetallicRoughness", {})
    return pbr.get("baseColorTexture", {}), pbr.get("baseColorFactor")


def _choose_coordinates(header: Any, primitive: Any, material: Any) -> Array:
    """Make its material's set the first. Returns (3, 2), from [u, v, 1] to the picture."""
    reference, attributes = _base(material)[0], primitive["attributes"]
    change = reference.get("extensions", {}).get("KHR_texture_transform", {})
    chosen = attributes.get(f"TEXCOORD_{change.get('texCoord', reference.get('texCoord', 0))}")
    scale = np.array(change.get("scale", (1, 1)), float)
    if chosen is not None:
        attributes["TEXCOORD_0"], accessor = chosen, header["accessors"][chosen]
        if accessor["componentType"] != _FLOAT:
            raise ValueError("its texture coordinates are quantised: export it without that")
    cosine, sine = math.cos(change.get("rotation", 0)), math.sin(change.get("rotation", 0))
    turned = scale[:, None] * [[cosine, -sine], [sine, cosine]]
    return np.vstack([turned, change.get("offset", (0, 0))])


def _paint(header: Any, material: Any, binary: bytes, folder: Path, pictures: Pictures) -> Paint:
    reference, factor = _base(material)
    cutoffs = {"MASK": float(material.get("alphaCutoff", 0.5)), "BLEND": 0.5}
    color = None if factor is None else tuple(np.array(factor, float)[[0, 1, 2]].tolist())
    paint = Paint(None, color, cutoffs.get(material.get("alphaMode")))
    if not reference:
        return paint
    texture = header["textures"][reference["index"]]
    holders = texture, *texture.get("extensions", {}).values()
    number = next(holder["source"] for holder in holders if "source" in holder)
    image = header["images"][number]
    if "bufferView" in image:
        view = header["bufferViews"][image["bufferView"]]
        uri, start = header["buffers"][view["buffer"]].get("uri"), view.get("byteOffset", 0)
        buffer = binary if uri is None else _content(uri, folder)
        picture = pictures.embedded(buffer[start : start + view["byteLength"]], number)
    elif image["uri"].startswith("data:"):
        picture = pictures.embedded(_content(image["uri"], folder), number)
    else:
        picture = pictures.named(unquote(image["uri"]), folder)
    sampler = header["samplers"][texture["sampler"]] if "sampler" in texture else {}
    is_clamped = sampler.get("wrapS") == sampler.get("wrapT") == _CLAMP_TO_EDGE
    return paint._replace(picture=picture, repeats=not is_clamped)


def _content(uri: str, folder: Path) -> bytes:
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    check_size(path := find_file(unquote(uri), folder))
    return path.read_bytes()
