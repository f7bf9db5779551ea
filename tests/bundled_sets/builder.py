"""Gathering shapes by material, and writing them as one GLB."""

from collections import defaultdict
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import trimesh

from sandbox.geometry import primitives
from sandbox.geometry.mesh import Mesh
from sandbox.maths import colors, rotations
from tests.bundled_models import joined, swept, turned

ORIGIN = (0, 0, 0)


class Material(NamedTuple):
    color: str
    roughness: float = 1.0  # Only the fully rough take their collider's `mottle`.
    metal: float = 0.0
    glow: float = 0.0

    def as_gltf(self):
        color = [round(each, 4) for each in colors.linear(self.color)]
        pbr = {"roughnessFactor": self.roughness, "metallicFactor": self.metal}
        entry = {"pbrMetallicRoughness": {"baseColorFactor": [*color, 1], **pbr}}
        if self.glow:
            strength = {"KHR_materials_emissive_strength": {"emissiveStrength": self.glow}}
            entry |= {"emissiveFactor": color, "extensions": strength}
        return entry


def paint(color):
    return Material(color, 0.9)


def glaze(color):
    return Material(color, 0.3)


def lamp(color, glow):
    return Material(color, 0.9, glow=glow)


class Builder:
    """Faces are wound to face outward, as a backdrop's are seen only from the front.

    A material may be just a colour, for a rough one.
    """

    def __init__(self):
        self.random = np.random.default_rng(1)
        self._meshes = defaultdict(list)
        self._turn, self._offset = np.eye(3), np.zeros(3)

    @contextmanager
    def at(self, position=ORIGIN, yaw=0, scale=1, tilt=(0, 0)):
        """Place what is added in the block. `tilt` is about X and Z, and all are in degrees."""
        before = turn, offset = self._turn, self._offset
        own = rotations.from_angles((0, yaw, 0)) @ rotations.from_angles((tilt[0], 0, tilt[1]))
        self._turn, self._offset = turn @ (own * scale), offset + turn @ position
        yield
        self._turn, self._offset = before

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def add(self, material, mesh, position=ORIGIN):
        vertices = (mesh.vertices + position) @ self._turn.T + self._offset
        material = Material(material) if isinstance(material, str) else material
        self._meshes[material].append(Mesh(vertices, mesh.triangles))

    def box(self, material, size, foot=ORIGIN):
        """`foot` is the middle of its underside."""
        self.add(material, primitives.box(size), np.add(foot, (0, size[1] / 2, 0)))

    def panel(self, material, size, foot=ORIGIN):
        """A rectangle that faces +Z, over the middle of its lower edge."""
        x, y = np.meshgrid([-size[0] / 2, size[0] / 2], [size[1], 0])
        self.add(material, swept(np.stack([x, y, 0 * x], -1)), foot)

    def tile(self, material, size, centre=ORIGIN):
        """A rectangle that faces up."""
        x, z = np.meshgrid([-size[0] / 2, size[0] / 2], [-size[1] / 2, size[1] / 2])
        self.add(material, swept(np.stack([x, 0 * x, z], -1)), centre)

    def fan(self, material, outline, position=ORIGIN):
        """A convex polygon that faces +Z, from (x, y) pairs that run anticlockwise."""
        k = np.arange(1, len(outline) - 1)
        vertices = np.c_[outline, np.zeros(len(outline))]
        self.add(material, Mesh(vertices, np.c_[0 * k, k, k + 1]), position)

    def lathe(self, material, profile, foot=ORIGIN, sides=16):
        """From (radius, height) pairs that go up its outside."""
        self.add(material, turned(profile, sides), foot)

    def post(self, material, radius, height, foot=ORIGIN, sides=12):
        self.lathe(material, [(0, 0), (radius, 0), (radius, height), (0, height)], foot, sides)

    def rod(self, material, radius, start, end, sides=5):
        length = np.linalg.norm(way := np.subtract(end, start))
        mesh = turned([(0, 0), (radius, 0), (radius, length), (0, length)], sides)
        turn = rotations.from_up(way / length)
        self.add(material, mesh._replace(vertices=mesh.vertices @ turn.T), start)

    def ball(self, material, radii, centre=ORIGIN, divisions=1, lumps=0.0):
        vertices, triangles = primitives.geodesic_sphere(1.0, divisions)
        vertices = vertices * self.random.uniform(1 - lumps, 1 + lumps, (len(vertices), 1))
        turn = rotations.from_angles(self.random.uniform(0, 360, 3) * bool(lumps))
        self.add(material, Mesh(vertices @ turn * radii, triangles), centre)

    def land(self, points, material_at):
        """A sheet through (rows, columns, 3). `material_at` takes a face's centre and normal."""
        mesh = swept(points)
        normals = mesh.area_vectors()
        normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
        centres = mesh.vertices[mesh.triangles].mean(axis=1)
        faces = defaultdict(list)
        for triangle, centre, normal in zip(mesh.triangles, centres, normals, strict=True):
            faces[material_at(centre, normal)].append(triangle)
        for material, triangles in faces.items():
            if material:
                self.add(material, Mesh(mesh.vertices, np.array(triangles)))

    def write(self, path):
        # Details are added last. Drawn first, they spare the shading of what they cover.
        parts = dict(reversed(self._meshes.items()))

        def with_materials(tree):
            tree["materials"] = [material.as_gltf() for material in parts]
            tree["extensionsUsed"] = ["KHR_materials_emissive_strength"]
            for number, mesh in enumerate(tree["meshes"]):
                mesh["primitives"][0]["material"] = number

        scene = trimesh.Scene()
        for number, meshes in enumerate(parts.values()):
            vertices, triangles = joined(meshes)
            part = trimesh.Trimesh(*Mesh(vertices.round(4), triangles).welded(), process=False)
            part.remove_unreferenced_vertices()
            scene.add_geometry(part, geom_name=f"part-{number}")
        path.write_bytes(trimesh.exchange.gltf.export_glb(scene, tree_postprocessor=with_materials))
