"""The render items of spawned effects. All instances of one emitter are drawn as one."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sandbox.appearance.drawing import MeshParticle, Quad
from sandbox.appearance.items import Field, FrameTime, Points, RenderItem
from sandbox.appearance.look import Look
from sandbox.compute.buffers import Buffers
from sandbox.scene.effects import SEPARATOR, EffectSource
from sandbox.world.runtime import Runtime


def spawned_emitters(runtime: Runtime) -> dict[str, list[str]]:
    """The actors of each emitter's instances, by a name that does not depend on the slots."""
    slots = defaultdict[EffectSource, list[str]](list)
    for slot, instance in sorted(runtime.instances.playing.items(), key=lambda at: at[1].number):
        slots[instance.source].append(slot)
    found: dict[str, list[str]] = {}
    for source, own in slots.items():
        for name in source.prefab.emitters:
            key = f"spawned{SEPARATOR}{name}"
            while key in found or key in runtime.emitter_system.actors:
                key += "'"
            found[key] = [slot + SEPARATOR + name for slot in own]
    return found


def items_of(runtime: Runtime, names: Sequence[str], when: FrameTime) -> Iterator[RenderItem]:
    """They keep the looks of the first instance, so that the renderer has few to tell apart."""
    system = runtime.emitter_system
    actors = [system.actors[name] for name in names]
    # The order of the items changes as instances end, so it must not seed their variations.
    seeds = [zlib.crc32(repr(actor.settings.labels).encode()) >> 8 for actor in actors]
    each = (system.render_items(actor, when) for actor in actors)
    for number, alike in enumerate(zip(*each, strict=False)):
        looks, on_host = dict[object, Look](), defaultdict[object, list[Points]](list)
        for item, seed in zip(alike, seeds, strict=True):
            if not isinstance(item, Points):
                yield item
                continue
            look = looks.setdefault(pose := _pose_of(item), item.look)
            own = replace(item, look=look, seed=seed + number)
            if isinstance(item.storage, Buffers):
                on_host[pose, *item.storage.declared].append(own)
            else:
                yield own
        yield from map(_joined, on_host.values())


def _pose_of(points: Points) -> object:
    """What an instance's turn and scale change in a drawing, and its particles do not carry."""
    drawing = points.look.draw
    if isinstance(drawing, Quad) and drawing.align in ("flat", "upright"):
        return tuple(round(part, 4) for part in drawing.axis)
    return points.radius if isinstance(drawing, MeshParticle) else None


def _joined(parts: Sequence[Points]) -> Points:
    if len(parts := [part for part in parts if part.count] or parts[:1]) == 1:
        return parts[0]
    pools = [part.buffers for part in parts]
    whole = Buffers(pools[0].declared.values())
    whole.extend(sum(pool.count for pool in pools))
    tables = [pool.table[:, : pool.count] for pool in pools]
    np.concatenate(tables, axis=1, out=whole.table[:, : whole.count])
    seeds = np.array([part.seed for part in parts], np.uint32)
    whole["id"][0] += seeds.repeat([pool.count for pool in pools])
    fields = [part.field for part in parts if part.field]
    field = Field(lambda: np.hstack([each.on_host() for each in fields])) if fields else None
    return replace(parts[0], storage=whole, field=field, seed=0)
