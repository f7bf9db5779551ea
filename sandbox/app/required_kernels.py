"""Which kernels a scene needs before it can be played."""

from typing import Any

from sandbox.appearance.drawing import MeshParticle
from sandbox.colliders import spinning
from sandbox.compute.jit import Kernel
from sandbox.geometry import normals
from sandbox.render import records, self_shadow
from sandbox.scene.document import Scene
from sandbox.scene.flattening import flattened_pose
from sandbox.scene.tracks.posing import at_largest
from sandbox.schema import tree
from sandbox.schema.declarations import Kind
from sandbox.simulation import point_sums
from sandbox.systems.registry import SYSTEMS


def kernels_for(scene: Scene) -> list[Kernel[..., Any]]:
    """Systems list their slowest to compile first, so that workers finish together."""
    scene = flattened_pose(at_largest(scene))
    needed = [kernel for system in SYSTEMS for kernel in system.kernels_for(scene)]
    needed += (records.pack, records.encode_depths) if scene.emitters or scene.bodies else ()
    looks = (look for emitter in scene.emitters.values() for look in emitter.looks)
    has_meshes = any(isinstance(look.draw, MeshParticle) for look in looks)
    needed += (normals.sum_area_vectors,) if scene.colliders or scene.bodies or has_meshes else ()
    if any(any(collider.spin) for collider in scene.colliders.values()):
        needed.append(spinning.impact_while_turning)
    if scene.sun and any(emitter.lit for emitter in scene.emitters.values()):
        needed.append(self_shadow.cast_shade)
    needed += point_sums.KERNELS if scene.measures else ()
    for node in tree.walk(tree.root(scene)):
        needed += node.value.kernels if isinstance(node.value, Kind) else ()
    return list(dict.fromkeys(needed))
