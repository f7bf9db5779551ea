"""Which kernels a scene needs before it can be played."""

from typing import Any

from sandbox.bodies import stage, tearing
from sandbox.bodies.constraints import air, spin, springs, tethers
from sandbox.bodies.contacts import bounces, faces, manifold, pairs, planes, shapes, solver, swarms
from sandbox.bodies.drawing import Dots
from sandbox.bodies.kinds.graph import Graph
from sandbox.colliders import batches, floors
from sandbox.colliders.plane import Plane
from sandbox.core import columns, neighbours, tree
from sandbox.core.declarations import Kind
from sandbox.core.jit import Kernel
from sandbox.emitters import birth, children, mover, moving
from sandbox.geometry import bvh, normals
from sandbox.mutual.inverse_square import Repulsion
from sandbox.render import records, self_shadow
from sandbox.scene.document import Scene

# The slowest to compile come first, so that workers finish together.
_FOR_EMITTERS: tuple[Kernel[..., Any], ...] = (
    moving.move_block,
    batches.hurry,
    birth.launch,
    records.pack,
    records.key_by_depth,
    mover.look_ahead,
    columns.fill_holes,
)
_FOR_BODIES: tuple[Kernel[..., Any], ...] = (
    springs.pull_ends,
    springs.slow_ends,
    springs.add_forces,
    spin.note_spin,
    spin.restore_spin,
    stage.set_up,
    stage.predict,
    stage.read_out,
    tethers.rein_in,
    air.blow_on,
    tearing.mark_longer,
    neighbours.sort_into,
    neighbours.list_pairs,
    pairs.drop_neighbours,
    pairs.push_apart,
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
            needed[1:1] = batches.redo, floors.lie_down
    needed += (normals.sum_area_vectors,) if scene.colliders or scene.bodies else ()
    for body in scene.bodies.values():
        needed += _FOR_BODIES
        needed += _FOR_CONTACT if len(scene.bodies) + len(scene.emitters) > 1 else ()
        needed += (records.pack, records.key_by_depth) if isinstance(body.draw, Dots) else ()
        needed += Repulsion.kernels if isinstance(body, Graph) else ()
        needed += (bounces.bounce,) if scene.colliders and body.chosen_solver != "xpbd" else ()
        needed += (planes.find_planes, planes.sweep, planes.hold_above) if scene.colliders else ()
        needed += (faces.strike, faces.enclose, swarms.list_passing) if scene.emitters else ()
    for node in tree.walk(tree.root(scene)):
        needed += node.value.kernels if isinstance(node.value, Kind) else ()
    return list(dict.fromkeys(needed))
