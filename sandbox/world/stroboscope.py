"""The ghosts that a scene's stroboscope leaves. They are state, so they rewind."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sandbox.appearance.ghosts import Ghost, ghost_of, items_of
from sandbox.appearance.items import FrameTime, RenderItem
from sandbox.schema.objects import MOVING
from sandbox.world.runtime import Runtime

_FAINTEST = 0.35  # Of the opacity, for the oldest.


class Flash(NamedTuple):
    time: float  # s
    ghosts: Mapping[str, Ghost]  # By the actor's name.


Flashes = tuple[Flash, ...]  # The oldest first.


def before_step(flashes: Flashes, runtime: Runtime) -> Flashes:
    """It flashes every so many whole steps, so the times are exactly even."""
    settings, clock = runtime.scene.stroboscope, runtime.shared.clock
    if settings is None or clock.steps < 0:
        return ()
    if clock.steps % max(round(settings.interval * clock.rate), 1):
        return flashes
    when = FrameTime(clock.time, 0.0, 1 / clock.rate, clock.steps)
    ghosts = {
        name: ghost_of([*system.render_items(actor, when)])
        for system in runtime.systems_of("emitters", "bodies")
        for name, actor in system.actors.items()
        if settings.targets is None or name in settings.targets
    }
    return (*flashes, Flash(clock.time, ghosts))[-settings.ghosts :]


def shown(flashes: Flashes, runtime: Runtime) -> Sequence[RenderItem]:
    if not (flashes and (settings := runtime.scene.stroboscope)):
        return ()
    ghosts, opacities, present = [], [], runtime.actors(*MOVING)
    for age, flash in enumerate(flashes[::-1][: settings.ghosts]):
        own = [ghost for name, ghost in flash.ghosts.items() if name in present]
        ghosts += own
        opacities += [settings.opacity * (1 - (1 - _FAINTEST) * age / settings.ghosts)] * len(own)
    return items_of(ghosts, opacities) if ghosts else ()


def bytes_in(flashes: Flashes) -> int:
    return sum(ghost.nbytes for flash in flashes for ghost in flash.ghosts.values())
