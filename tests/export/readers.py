"""Animations as other people's readers see them.

Each reader gives, for a frame, the shapes of each object in world space: triangles, (m, 3, 3), or
for USD's points their centres, (n, 3). Whatever has no area is left out.
"""

import io
import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import pygltflib
import pytest
from PIL import Image
from pxr import Usd, UsdGeom
from scipy.spatial.transform import Rotation

_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_COMPONENTS = {5123: np.uint16, 5125: np.uint32, 5126: np.float32}


def with_area(triangles):
    sides = triangles[:, 1:] - triangles[:, :1]
    return triangles[np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) > 1e-7]


def _joined(shapes):
    return {name: whole for name, parts in shapes.items() if len(whole := np.concatenate(parts))}


class Gltf:
    """Parsed by pygltflib, and played as the specification says."""

    def __init__(self, path, fps):
        self.file, self.fps = pygltflib.GLTF2().load(str(path)), fps
        [animation] = self.file.animations
        self.curves = {
            (each.target.node, each.target.path): animation.samplers[each.sampler]
            for each in animation.channels
        }
        self.seconds = max(self.array(each.input).max() for each in self.curves.values())

    def array(self, index):
        accessor = self.file.accessors[index]
        offset = self.file.bufferViews[accessor.bufferView].byteOffset + (accessor.byteOffset or 0)
        kind, count = _COMPONENTS[accessor.componentType], accessor.count * _WIDTHS[accessor.type]
        rows = np.frombuffer(self.file.binary_blob(), kind, count, offset).reshape(
            accessor.count, -1
        )
        return rows / 65535 if accessor.normalized else rows

    def value(self, node, path, frame, default):
        if (curve := self.curves.get((node, path))) is None:
            return np.array(getattr(self.file.nodes[node], path, None) or default)
        times, time = self.array(curve.input).ravel(), frame / self.fps
        values = self.array(curve.output).reshape(len(times), -1)
        if curve.interpolation == "STEP":
            return values[np.searchsorted(times, time, "right") - 1]
        return np.array([np.interp(time, times, column) for column in values.T])

    def shown(self, frame):
        """The name, the node and the primitive of each mesh that has a scale."""
        for root in self.file.scenes[0].nodes:
            if self.value(root, "scale", frame, [1, 1, 1]).all():
                for node in self.file.nodes[root].children or [root]:
                    if (mesh := self.file.nodes[node].mesh) is not None:
                        yield self.file.meshes[mesh].name, node, *self.file.meshes[mesh].primitives

    def vertices(self, node, primitive, frame):
        vertices = self.array(primitive.attributes.POSITION).astype(float)
        weights = self.value(node, "weights", frame, [])
        for weight, target in zip(weights, primitive.targets, strict=True):
            vertices += weight * self.array(target["POSITION"]) if weight else 0
        turn = Rotation.from_quat(self.value(node, "rotation", frame, [0, 0, 0, 1]))
        return turn.apply(vertices) + self.value(node, "translation", frame, [0, 0, 0])

    def shapes(self, frame):
        found = defaultdict(list)
        for name, node, primitive in self.shown(frame):
            faces = self.array(primitive.indices).reshape(-1, 3)
            found[name].append(with_area(self.vertices(node, primitive, frame)[faces]))
        return _joined(found)

    def picture(self, primitive):
        texture = self.file.materials[primitive.material].pbrMetallicRoughness.baseColorTexture
        image = self.file.images[self.file.textures[texture.index].source]
        view = self.file.bufferViews[image.bufferView]
        png = self.file.binary_blob()[view.byteOffset :][: view.byteLength]
        return np.array(Image.open(io.BytesIO(png)))


class Stage:
    """Read by `pxr`."""

    def __init__(self, path, fps):
        self.usd = Usd.Stage.Open(str(path))
        self.usd.Reload()
        assert self.usd.GetTimeCodesPerSecond() == self.usd.GetFramesPerSecond() == fps
        assert UsdGeom.GetStageUpAxis(self.usd) == "Y"
        assert UsdGeom.GetStageMetersPerUnit(self.usd) == 1
        self.seconds = (self.usd.GetEndTimeCode() - self.usd.GetStartTimeCode()) / fps

    def value(self, path, frame):
        return np.array(self.usd.GetAttributeAtPath(f"/World/{path}").Get(frame))

    def shapes(self, frame):
        found = defaultdict(list)
        for top in self.usd.GetDefaultPrim().GetChildren():
            name = top.GetMetadata("displayName") or top.GetName()
            for prim in [top] if top.IsA(UsdGeom.PointInstancer) else Usd.PrimRange(top):
                shown = UsdGeom.Imageable(prim)
                if shown and shown.ComputeVisibility(frame) != "invisible":
                    found[name] += _shapes_of(prim, frame)
        return _joined({name: parts for name, parts in found.items() if parts})


def _shapes_of(prim, frame):
    if points := UsdGeom.Points(prim):
        return [np.array(points.GetPointsAttr().Get(frame)).reshape(-1, 3)]
    if instancer := UsdGeom.PointInstancer(prim):
        prim = prim.GetStage().GetPrimAtPath(instancer.GetPrototypesRel().GetTargets()[0])
        matrices = np.array(instancer.ComputeInstanceTransformsAtTime(frame, frame))
    elif prim.IsA(UsdGeom.Mesh):
        matrices = np.array([UsdGeom.Mesh(prim).ComputeLocalToWorldTransform(frame)])
    else:
        return []
    mesh = UsdGeom.Mesh(prim)
    corners = np.array(mesh.GetPointsAttr().Get(frame))[
        np.array(mesh.GetFaceVertexIndicesAttr().Get(frame))
    ]
    return [with_area((corners @ matrices[:, :3, :3] + matrices[:, 3:, :3]).reshape(-1, 3, 3))]


_IN_BLENDER = """import json, sys, bpy, numpy as np
np.bool = bool  # Blender 3.4's importer is older than Debian's NumPy.
path, fps, frames = json.loads(sys.argv[-1])
bpy.ops.wm.read_factory_settings(use_empty=True)
scene, found = bpy.context.scene, []
scene.render.fps = fps
if path.endswith(".glb"):
    bpy.ops.import_scene.gltf(filepath=path)
elif bpy.app.build_options.usd:
    bpy.ops.wm.usd_import(filepath=path)
    assert (scene.frame_start, scene.frame_end) == (0, frames - 1)
else:
    sys.exit(77)
for frame in range(frames):
    scene.frame_set(frame)
    found.append(shapes := [])
    for each in bpy.context.evaluated_depsgraph_get().objects:
        if each.type in ("MESH", "POINTCLOUD"):
            points = each.data.vertices if each.type == "MESH" else each.data.points
            x, y, z = np.reshape([each.matrix_world @ point.co for point in points], (-1, 3)).T
            points = np.column_stack([x, z, -y])  # Its Z is up.
            if each.type == "MESH":
                points = points[[list(face.vertices) for face in each.data.polygons]]
            shapes.append((each.name, points.tolist()))
json.dump(found, open(path + ".json", "w"))
"""


class Blender:
    """Imported by the program that `BLENDER` names, or else by `blender`."""

    def __init__(self, path, fps, frames):
        if not (program := shutil.which(os.environ.get("BLENDER", "blender"))):
            pytest.skip("Blender is not installed")
        script = "--python-exit-code", "1", "--python-expr", _IN_BLENDER
        arguments = json.dumps([str(path), fps, frames])
        status = subprocess.call([program, "--background", *script, "--", arguments])
        if status == 77:
            pytest.skip("this Blender was built without USD")
        assert status == 0
        self._frames = json.loads(Path(f"{path}.json").read_text(encoding="utf-8"))

    def shapes(self, frame):
        found = defaultdict(list)
        for name, shapes in self._frames[frame]:
            if len(shapes := np.array(shapes)):
                own = re.sub(r"( from)?[ _]\d+$", "", name)
                found[own].append(with_area(shapes) if shapes.ndim == 3 else shapes)
        return _joined(found)


READERS = {".glb": Gltf, ".usdc": Stage}

_VALIDATE = """require("gltf-validator").validateBytes(require("fs").readFileSync(process.argv[1]))
    .then(report => console.log(JSON.stringify(report.issues)))"""


def khronos_issues(path):
    """Errors and warnings. Node must find `gltf-validator`, as by `NODE_PATH`."""
    if not shutil.which("node") or subprocess.call(["node", "-e", "require('gltf-validator')"]):
        pytest.skip("it needs Node, and npm's gltf-validator in NODE_PATH")
    issues = json.loads(subprocess.check_output(["node", "-e", _VALIDATE, path]))
    return [each for each in issues["messages"] if each["severity"] < 2]
