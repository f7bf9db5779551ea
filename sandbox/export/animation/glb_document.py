"""A binary glTF in the making. Its JSON and its numbers go to scratch files as they are added."""

import json
import shutil
import struct
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.export.animation.parts import Finish, Texture

Json = dict[str, Any]

VERTICES, INDICES = 34962, 34963  # What a buffer view is for.
_COMPONENTS = {"uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}
_REPEAT, _CLAMP, _LINEAR, _MIPMAPPED = 10497, 33071, 9729, 9987
_UNLIT, _BRIGHT = "KHR_materials_unlit", "KHR_materials_emissive_strength"  # Neither is required.
_LISTS = "accessors bufferViews cameras images materials meshes nodes samplers textures"


class _JsonList:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self.count = file, 0

    @property
    def size(self) -> int:
        return self._file.tell()

    def add(self, value: object) -> int:
        """Returns its index."""
        self._file.write(b"," * bool(self.count) + _encoded(value))
        self.count += 1
        return self.count - 1

    def copy_to(self, file: BinaryIO, opening: str) -> None:
        file.write(opening.encode() + b"[")
        self._file.seek(0)
        shutil.copyfileobj(self._file, file)
        file.write(b"]")


class Document:
    """It has one scene and one animation."""

    def __init__(self, scratch: Path, files: ExitStack) -> None:
        def opened(name: str) -> BinaryIO:
            return files.enter_context((scratch / name).open("w+b"))

        self.scratch, self._binary, self._length = scratch, opened("binary"), 0
        self._lists = {name: _JsonList(opened(name)) for name in _LISTS.split()}
        self._roots, self._channels, self._curves = (
            _JsonList(opened(name)) for name in ("roots", "channels", "curves")
        )
        self._materials: dict[Finish, int] = {}
        self._textures: dict[Texture, int] = {}
        self._extensions = set[str]()

    @property
    def size(self) -> int:
        """In bytes, about."""
        lists = *self._lists.values(), self._roots, self._channels, self._curves
        return self._length + sum(each.size for each in lists)

    @property
    def node_count(self) -> int:
        return self._lists["nodes"].count

    def add(self, kind: str, value: Json) -> int:
        return self._lists[kind].add(value)

    def add_root(self, node: int) -> None:
        self._roots.add(node)

    def animate(self, node: int, path: str, times: int, values: int, is_step: bool = False) -> None:
        """`times` and `values` are accessors."""
        curve = {"input": times, "output": values, "interpolation": "STEP" if is_step else "LINEAR"}
        target = {"node": node, "path": path}
        self._channels.add({"sampler": self._curves.add(curve), "target": target})

    def reserve(self, size: int, **more: int) -> tuple[int, int]:
        """A buffer view of so many bytes, and their offset, for `fill`."""
        offset = self._length
        self._length += size + -size % 4
        view = {"buffer": 0, "byteOffset": offset, "byteLength": size, **more}
        return self.add("bufferViews", view), offset

    def fill(self, offset: int, content: bytes) -> None:
        self._binary.seek(offset)
        self._binary.write(content)

    def view(self, rows: Array, target: int | None = None) -> int:
        more = {"target": target} if target else {}
        if target == VERTICES:
            more["byteStride"] = rows[0].nbytes
        view, offset = self.reserve(rows.nbytes, **more)
        self.fill(offset, rows.tobytes())
        return view

    def accessor(self, rows: Array, view: int | None = None, has_bounds: bool = False) -> int:
        """For `rows`, (n,) or (n, k), with which a `view` begins. By default it is a new one."""
        rows = rows.reshape(len(rows), -1)
        view = self.view(rows) if view is None else view
        accessor = accessor_of(view, len(rows), rows.shape[1], rows.dtype.name)
        if rows.dtype == np.uint16:
            accessor["normalized"] = True
        if has_bounds:
            columns = np.ascontiguousarray(rows.T)
            accessor |= {"min": columns.min(axis=1).tolist(), "max": columns.max(axis=1).tolist()}
        return self.add("accessors", accessor)

    def times(self, seconds: Array | Sequence[float]) -> int:
        return self.accessor(np.array(seconds, np.float32), has_bounds=True)

    def material(self, finish: Finish) -> int:
        if finish not in self._materials:
            self._materials[finish] = self.add("materials", self._material_of(finish))
        return self._materials[finish]

    def _material_of(self, finish: Finish) -> Json:
        surface: Json = {
            "baseColorFactor": [*np.clip(finish.color, 0, 1).tolist(), 1],
            "metallicFactor": finish.metal,
            "roughnessFactor": finish.roughness,
        }
        material: Json = {"pbrMetallicRoughness": surface}
        material["doubleSided"] = not finish.is_blended or bool(finish.texture)
        if texture := finish.texture:
            surface["baseColorTexture"] = {"index": self._texture(texture)}
        if peak := max(finish.emission):
            material["emissiveFactor"] = [each / max(peak, 1) for each in finish.emission]
        if peak > 1:
            material["extensions"] = {_BRIGHT: {"emissiveStrength": peak}}
        if not finish.is_lit:
            material["extensions"] = {_UNLIT: {}}
        self._extensions |= material.get("extensions", {}).keys()
        if finish.is_blended:
            material["alphaMode"] = "BLEND"
        elif texture and texture.cutoff:
            material |= {"alphaMode": "MASK", "alphaCutoff": texture.cutoff}
        return material

    def _texture(self, texture: Texture) -> int:
        if texture not in self._textures:
            view = self.view(np.frombuffer(texture.png, np.uint8))
            wrap = _REPEAT if texture.is_tiled else _CLAMP
            sampler = {"magFilter": _LINEAR, "minFilter": _MIPMAPPED, "wrapS": wrap, "wrapT": wrap}
            image = self.add("images", {"bufferView": view, "mimeType": "image/png"})
            entry = {"source": image, "sampler": self.add("samplers", sampler)}
            self._textures[texture] = self.add("textures", entry)
        return self._textures[texture]

    def save(self, path: Path, extras: Json) -> None:
        head: Json = {
            "asset": {"version": "2.0", "generator": "Particle Sandbox", "extras": extras},
            "scene": 0,
            "buffers": [{"byteLength": self._length}],
        }
        if self._extensions:
            head["extensionsUsed"] = sorted(self._extensions)
        with path.open("wb") as file:
            file.write(bytes(20) + _encoded(head)[:-1])
            for name, entries in self._lists.items():
                if entries.count:
                    entries.copy_to(file, f',"{name}":')
            self._roots.copy_to(file, ',"scenes":[{"nodes":')
            self._channels.copy_to(file, '}],"animations":[{"name":"simulation","channels":')
            self._curves.copy_to(file, ',"samplers":')
            file.write(b"}]}")
            file.write(b" " * (-file.tell() % 4))
            json_length = file.tell() - 20
            file.write(struct.pack("<I4s", self._length, b"BIN\0"))
            self._binary.truncate(self._length)
            self._binary.seek(0)
            shutil.copyfileobj(self._binary, file)
            header = struct.pack("<4sIII4s", b"glTF", 2, file.tell(), json_length, b"JSON")
            file.seek(0)
            file.write(header)


def accessor_of(view: int, count: int, width: int, component: str = "float32") -> Json:
    kind = {"componentType": _COMPONENTS[component], "type": _TYPES[width]}
    return {"bufferView": view, "count": count, **kind}


def _encoded(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()
