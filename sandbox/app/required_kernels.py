"""Which kernels a scene needs before it can be played."""

from typing import Any

from sandbox.colliders import batched, floors
from sandbox.colliders.plane import Plane
from sandbox.compute import buffers
from sandbox.compute.jit import Kernel
from sandbox.geometry import bvh, neighbours, normals
from sandbox.render import records, self_shadow
from sandbox.scene.document import Scene
from sandbox.schema import tree
from sandbox.schema.declarations import Kind
from sandbox.systems.bodies import tearing
from sandbox.systems.bodies.constraints import air, spin, springs, tethers
from sandbox.systems.bodies.contacts import bounces, faces, manifold, shapes, solver, swarms
from sandbox.systems.bodies.drawing import Dots
from sandbox.systems.bodies.kinds.graph import Graph
from sandbox.systems.emitters import birth, children, mover, moving
from sandbox.systems.mutual.inverse_square import Repulsion
from sandbox.xpbd import node_buffer, planes, spheres

# The slowest to compile come first, so that workers finish together.
_FOR_EMITTERS: tuple[Kernel[..., Any], ...] = (
    moving.move_block,
    batched.resolve_batch,
    birth.launch,
    records.pack,
    records.encode_depths,
    mover.look_ahead,
    buffers.compact,
)
_FOR_BODIES: tuple[Kernel[..., Any], ...] = (
    springs.pull_ends,
    springs.slow_ends,
    springs.add_forces,
    spin.note_spin,
    spin.restore_spin,
    node_buffer.set_up,
    node_buffer.predict,
    node_buffer.read_out,
    tethers.rein_in,
    air.blow_on,
    tearing.mark_longer,
    neighbours.sort_into,
    neighbours.list_pairs,
    spheres.drop_neighbours,
    spheres.push_apart,
)
_FOR_CONTACT: tuple[Kernel[..., Any], ...] = (
    solver.solve,
    solver.track,
    manifold.keep_close,
    manifold.fastest_closing,
    shapes.bound,
    shapes.sum_normals,
    bvh.refit,
    bvh.list_overlaps,
)


def kernels_for(scene: Scene) -> list[Kernel[..., Any]]:
    needed = list(_FOR_EMITTERS if scene.emitters else ())
    for emitter in scene.emitters.values():
        needed += (children.choose, children.mark_paths) if emitter.children else ()
        needed += (self_shadow.cast_shade,) if emitter.lit and scene.sun else ()
        needed += Plane.kernels if emitter.kill_below is not None else ()
        if scene.colliders or emitter.kill_below is not None:
            needed[1:1] = batched.resolve_lane, floors.rest_on_floors
    needed += (normals.sum_area_vectors,) if scene.colliders or scene.bodies else ()
    for body in scene.bodies.values():
        needed += _FOR_BODIES
        needed += _FOR_CONTACT if len(scene.bodies) + len(scene.emitters) > 1 else ()
        needed += (records.pack, records.encode_depths) if isinstance(body.draw, Dots) else ()
        needed += Repulsion.kernels if isinstance(body, Graph) else ()
        needed += (bounces.bounce,) if scene.colliders and body.chosen_solver != "xpbd" else ()
        needed += (planes.find_planes, planes.sweep, planes.hold_above) if scene.colliders else ()
        needed += (faces.strike, faces.enclose, swarms.list_passing) if scene.emitters else ()
    for node in tree.walk(tree.root(scene)):
        needed += node.value.kernels if isinstance(node.value, Kind) else ()
    return list(dict.fromkeys(needed))
