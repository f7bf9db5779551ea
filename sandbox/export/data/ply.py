"""All particles, nodes and smoky cells as one cloud of points, in binary."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from sandbox.appearance.curves import appearance_of
from sandbox.appearance.geometry import geometry_of
from sandbox.appearance.items import Geometry, Points
from sandbox.appearance.volumes import FLOW, SMOKE, Volume
from sandbox.compute.arrays import Array
from sandbox.export.data.volumes import cell_size, centres_of, volumes_in
from sandbox.files.escaping import on_one_line
from sandbox.maths import colors
from sandbox.world import World, instant_of

_FIELDS = [
    ("position", "<f4", "float", "x y z"),
    ("color", "u1", "uchar", "red green blue"),
    ("alpha", "u1", "uchar", "alpha"),
    ("velocity", "<f4", "float", "vx vy vz"),
    ("radius", "<f4", "float", "radius"),
    ("age", "<f4", "float", "age"),
    ("source", "<i4", "int", "source"),
]
_POINT = np.dtype([(field, kind, len(names.split())) for field, kind, _, names in _FIELDS])
_FAINTEST = 0.5 / 255  # A cell that is less opaque would have an alpha of 0.


def write(world: World, path: Path) -> None:
    clouds: dict[str, Array] = {}
    instant = instant_of(world)
    for name, items in instant.items.items():
        if name not in instant.scene.gases and (parts := geometry_of(items)):
            clouds[name] = np.concatenate([_cloud(len(clouds), part) for part in parts])
    for name, volume in volumes_in(instant).items():
        clouds[name] = smoke_of(len(clouds), volume)
    header = [
        "ply",
        "format binary_little_endian 1.0",
        *(f"comment source {k} is {on_one_line(name)!a}" for k, name in enumerate(clouds)),
        f"element vertex {sum(map(len, clouds.values()))}",
        *(f"property {kind} {name}" for *_, kind, names in _FIELDS for name in names.split()),
        "end_header\n",
    ]
    with path.open("wb") as file:
        file.write("\n".join(header).encode("ascii"))
        file.writelines(cloud.tobytes() for cloud in clouds.values())


def smoke_of(source: int, volume: Volume) -> Array:
    """A point for each cell whose smoke can be seen, as opaque as that cell."""
    smoke, flow = (volume.voxels.layer(number).transpose(2, 1, 0, 3) for number in (SMOKE, FLOW))
    side = cell_size(volume).min()
    opacity = -np.expm1(-volume.look.density * side * smoke[..., 3].clip(min=0))
    is_seen = opacity > _FAINTEST
    centres, smoke = centres_of(volume, np.flatnonzero(is_seen)), smoke[is_seen]
    color = smoke[:, :3] / smoke[:, 3:]
    return _points(source, centres, flow[is_seen][:, :3], color, opacity[is_seen], side / 2, 0)


def _cloud(source: int, part: Points | Geometry) -> Array:
    if isinstance(part, Geometry):
        color = np.asarray(part.color)
        return _points(source, part.position, part.velocity, color, 1, part.size / 2, part.age)
    buffers = part.buffers
    motion = buffers["position"].T, buffers["velocity"].T
    return _points(source, *motion, *appearance_of(part), buffers["age"][0])


def _points(
    source: int,
    position: Array,
    velocity: ArrayLike,
    color: Array,
    opacity: ArrayLike,
    radius: ArrayLike,
    age: ArrayLike,
) -> Array:
    points = np.empty(len(position), _POINT)
    points["position"], points["velocity"], points["source"] = position, velocity, source
    points["color"] = colors.to_bytes(color)
    points["alpha"][:, 0] = np.rint(255 * np.clip(opacity, 0, 1))
    points["radius"][:, 0], points["age"][:, 0] = radius, age
    return points
