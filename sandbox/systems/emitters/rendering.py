"""An emitter's render items."""

from collections.abc import Iterator
from functools import cache

from sandbox.appearance.drawing import Ribbon, Strand
from sandbox.appearance.items import Field, FrameTime, Points, RenderItem, Trails
from sandbox.systems.emitters.actor import EmitterActor, trail_interval


def render_items(actor: EmitterActor, when: FrameTime) -> Iterator[RenderItem]:
    """The same `Points` with no particles too: the renderer then keeps their styles on the GPU."""
    pool, emitter = actor.storage, actor.settings
    trails = _trails(ribbon, when) if (ribbon := emitter.longest_ribbon) else None
    for look in emitter.looks:
        draw = look.draw
        yield Points(
            pool,
            look,
            trails=trails if isinstance(draw, Ribbon) else None,
            field=_field(actor, when.time) if isinstance(draw, Strand) else None,
            radius=emitter.radius,
            is_extra=look is not emitter,
        )
        if actor.remains and isinstance(draw, Ribbon) and draw.linger:
            yield Points(actor.remains, look, trails, is_extra=True)


def _field(actor: EmitterActor, time: float) -> Field:
    """A strand is bent by the forces at its root, as they are at the time shown."""
    return Field(cache(lambda: actor.field(time, 0.0)), cache(lambda: actor.field_on_gpu(time)))


def _trails(ribbon: Ribbon, when: FrameTime) -> Trails:
    interval = trail_interval(ribbon, when.step)
    latest, steps_since = divmod(when.steps - 1, interval)
    newest = (steps_since + 1) * when.step - when.lag
    return Trails(ribbon.points, latest % ribbon.points, newest, interval * when.step)
