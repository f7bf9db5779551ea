"""An animation as one binary glTF, in nothing but what every viewer must play."""

import warnings
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import NoReturn

import numpy as np

from sandbox import limits
from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.export.animation import meshing
from sandbox.export.animation.glb_document import Document, Json
from sandbox.export.animation.glb_morphs import MorphSpan
from sandbox.export.animation.glb_poses import PiecesSpan, Poses
from sandbox.export.animation.glb_track import Track
from sandbox.export.animation.parts import (
    Camera,
    Frame,
    Part,
    Particles,
    PartKey,
    Pieces,
    Timeline,
    TriangleMesh,
    Wires,
)

MOST_BYTES = 4095 * limits.MEGABYTE  # Its header has 32 bits for the length.
# A viewer holds every frame at once, and visits every node in each.
MOST_PARTICLES, MOST_PARTICLE_VERTICES, MOST_NODES = 100_000, 5_000_000, 50_000
_HEAVY_BYTES = 500 * limits.MEGABYTE
_ASPECT = 16 / 9


def write(
    frames: Iterable[Frame], timeline: Timeline, draft: Path, scratch: Path, output: Path
) -> None:
    with ExitStack() as files:
        writer = _Writer(Document(scratch, files), timeline, output)
        for number, frame in enumerate(frames):
            writer.add(number, frame)
        writer.save(draft)
    if (size := draft.stat().st_size) > _HEAVY_BYTES:
        advice = "a browser may not open it: lower --seconds or --fps"
        warnings.warn(f"{output} is {limits.in_words(size)}, and {advice}", stacklevel=1)


class _Writer:
    def __init__(self, document: Document, timeline: Timeline, output: Path) -> None:
        self._document, self._timeline, self._output = document, timeline, output
        self._tracks: dict[PartKey, Track] = {}
        self._spans: dict[PartKey, MorphSpan | PiecesSpan] = {}
        self._camera_track, self._gases = Track(document, timeline, "camera"), set[str]()
        self._totals = 0, 0  # Of bytes and of nodes.
        self._growth = deque[Array](maxlen=int(timeline.fps) + 1)  # In those, in the last frames.

    def add(self, number: int, frame: Frame) -> None:
        self._check_particles(number, frame)
        for key in [key for key in self._spans if key not in frame.parts]:
            self._spans.pop(key).close()
            del self._tracks[key]
        for key, part in frame.parts.items():
            self._add_part(number, key, _as_triangles(part))
        pose = frame.camera.position[None], frame.camera.orientation[None]
        if number == 0:
            self._lens, self._camera = _lens(frame.camera), Poses(self._camera_track, 0, *pose)
        else:
            self._camera.append(*pose)
        for name in sorted(frame.gases.keys() - self._gases):
            self._gases.add(name)
            warnings.warn(f'a GLB leaves out the gas "{name}": write a .vdb', stacklevel=1)
        self._check_size(number)

    def _add_part(self, number: int, key: PartKey, part: TriangleMesh | Pieces) -> None:
        if span := self._spans.get(key):
            if span.extend(part):
                return
            span.close()
        else:
            self._tracks[key] = Track(self._document, self._timeline, key.title)
        if isinstance(part, Pieces):
            self._spans[key] = PiecesSpan(self._tracks[key], number, part)
        else:
            self._spans[key] = MorphSpan(self._tracks[key], number, part)

    def save(self, path: Path) -> None:
        document, timeline = self._document, self._timeline
        for span in self._spans.values():
            span.close()
        node = self._camera.at_first()[0] | {"camera": document.add("cameras", self._lens)}
        root = self._camera_track.add_root(node, range(timeline.length))
        self._camera.animate([root], even_at_rest=True)  # It gives the animation its length.
        self._expect_room(document.size, document.node_count)
        document.save(path, {"fps": timeline.fps, "frames": timeline.length})

    def _check_particles(self, number: int, frame: Frame) -> None:
        clouds = [part for part in frame.parts.values() if isinstance(part, Particles)]
        count = sum(map(len, clouds))
        vertices = sum(len(each) * len(each.shape.vertices) for each in clouds if each.shape)
        if count > MOST_PARTICLES:
            cause = f"{count:,} particles, and the limit for a GLB is {MOST_PARTICLES:,}"
        elif vertices > MOST_PARTICLE_VERTICES:
            most = MOST_PARTICLE_VERTICES
            cause = f"{vertices:,} vertices of particles, and the limit for a GLB is {most:,}"
        else:
            return
        self._refuse(f"frame {number} has {cause}", "lower max_particles with --set")

    def _check_size(self, number: int) -> None:
        """Supposes that no frame to come is smaller than the smallest of the last second."""
        document, spans = self._document, self._spans.values()
        size = document.size + sum(span.size for span in spans)
        nodes = document.node_count + sum(span.node_count for span in spans)
        if number:
            self._growth.append(np.subtract((size, nodes), self._totals).clip(0))
        self._totals, left = (size, nodes), self._timeline.length - 1 - number
        more = np.min(self._growth, axis=0) * left if number > 1 else (0, 0)
        self._expect_room(size + more[0], nodes + more[1])

    def _expect_room(self, size: int, nodes: int) -> None:
        if size > MOST_BYTES:
            cause = f"it would be about {limits.in_words(size)}"
            limit = f"the limit for a GLB is {limits.in_words(MOST_BYTES)}"
            self._refuse(f"{cause}, and {limit}", "lower --seconds or --fps")
        if nodes > MOST_NODES:
            cause = f"it would have {nodes:,} objects, and the limit for a GLB is {MOST_NODES:,}"
            self._refuse(cause, "use fewer pieces, lower --seconds or --fps")

    def _refuse(self, cause: str, advice: str) -> NoReturn:
        raise SandboxError(f"{self._output}: {cause}: {advice}, or write a .usdc")


def _as_triangles(part: Part) -> TriangleMesh | Pieces:
    if isinstance(part, Particles):
        return meshing.mesh_of_particles(part)
    return meshing.mesh_of_wires(part) if isinstance(part, Wires) else part


def _lens(camera: Camera) -> Json:
    planes = dict(zip(("znear", "zfar"), camera.clipping, strict=True))
    if camera.is_orthographic:
        half = {"xmag": camera.half_height * _ASPECT, "ymag": camera.half_height}
        return {"type": "orthographic", "orthographic": half | planes}
    return {"type": "perspective", "perspective": {"yfov": camera.fov, **planes}}
