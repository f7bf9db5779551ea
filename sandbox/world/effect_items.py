"""The render items of spawned effects. All instances of one emitter are drawn as one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sandbox.appearance.items import Field, FrameTime, Points, RenderItem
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
            while key in found:
                key += "'"
            found[key] = [slot + SEPARATOR + name for slot in own]
    return found


def items_of(runtime: Runtime, names: Sequence[str], when: FrameTime) -> Iterator[RenderItem]:
    """They keep the looks of the first instance, so that the renderer has few to tell apart."""
    system = runtime.emitter_system
    each = (system.render_items(system.actors[name], when) for name in names)
    for alike in zip(*each, strict=False):
        points = [item for item in alike if isinstance(item, Points)]
        on_host = defaultdict[object, list[Points]](list)
        for item in points:
            if isinstance(item.storage, Buffers):
                on_host[*item.storage.declared].append(item)
            else:
                yield replace(item, look=points[0].look)
        yield from (replace(_joined(parts), look=points[0].look) for parts in on_host.values())
        yield from (item for item in alike if not isinstance(item, Points))


def _joined(parts: Sequence[Points]) -> Points:
    if len(parts := [part for part in parts if part.count] or parts[:1]) == 1:
        return parts[0]
    pools = [part.buffers for part in parts]
    whole = Buffers(pools[0].declared.values())
    whole.extend(sum(pool.count for pool in pools))
    tables = [pool.table[:, : pool.count] for pool in pools]
    np.concatenate(tables, axis=1, out=whole.table[:, : whole.count])
    fields = [part.field for part in parts if part.field]
    field = Field(lambda: np.hstack([each.on_host() for each in fields])) if fields else None
    return replace(parts[0], storage=whole, field=field)
