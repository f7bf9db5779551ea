"""Which kernels a scene needs before it can be played."""

from typing import Any

from sandbox.colliders import batches, floors
from sandbox.colliders.plane import Plane
from sandbox.core import columns
from sandbox.core.declarations import Kind
from sandbox.core.jit import Kernel
from sandbox.emitters import birth, children, mover, moving
from sandbox.render import records, self_shadow
from sandbox.scene import tree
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


def kernels_for(scene: Scene) -> list[Kernel[..., Any]]:
    needed = list(_FOR_EMITTERS if scene.emitters else ())
    for emitter in scene.emitters.values():
        needed += (children.choose, children.mark_paths) if emitter.children else ()
        needed += (self_shadow.cast_shade,) if emitter.lit and scene.sun else ()
        needed += Plane.kernels if emitter.kill_below is not None else ()
        if scene.colliders or emitter.kill_below is not None:
            needed[1:1] = batches.redo, floors.lie_down
    for node in tree.walk(tree.root(scene)):
        needed += node.value.kernels if isinstance(node.value, Kind) else ()
    return list(dict.fromkeys(needed))
