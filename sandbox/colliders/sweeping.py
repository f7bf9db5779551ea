"""Ways to find when an arc first meets a surface. Each kind of collider picks one.

`distance(collider, point)` gives the signed distance to the surface and its outward normal.
"""

import math
from typing import Any

from sandbox.colliders.protocol import MISS, NEVER, Arc, ColliderData, Impact, point_on
from sandbox.compute.jit import inline
from sandbox.maths.vec import Vec, dot, length

_EVEN_SAMPLES = 128  # Samples of a march, after which its steps double, to bound the work.


@inline
def crossing(gap: float, lead: float, bend: float, skin: float) -> float:
    """The first s at which gap + s * lead + s² * bend sinks through 0, or above 1 if none does."""
    noise = skin * 1e-4
    if gap < 0.0 or (gap < 0.5 * skin and lead <= noise):
        gap = 0.0
    dips = lead < 0.0 and -lead < 2.0 * bend
    lowest = gap - lead * lead / (4.0 * bend) if dips else gap + lead + bend
    if lowest > -noise:
        return NEVER
    if gap == 0.0 and lead <= noise:
        return 0.0
    root = math.sqrt(max(lead * lead - 4.0 * bend * gap, 0.0))
    return min(2.0 * gap / (root - lead) if lead < 0.0 else (lead + root) / (-2.0 * bend), 1.0)


@inline
def meet_plane(gap: float, normal: Vec, arc: Arc, skin: float) -> Impact:
    """The impact with a plane that the arc starts `gap` in front of."""
    if gap < -0.5 * skin:
        return Impact(0.0, normal, -gap)
    return Impact(crossing(gap, dot(normal, arc.lead), dot(normal, arc.bend), skin), normal, 0.0)


@inline
def clearance(
    distance: Any, collider: ColliderData, point: Vec, radius: float
) -> tuple[float, Vec, float]:
    """The gap between a particle and the skin, the normal, and the skin's thickness there."""
    gap, normal = distance(collider, point)
    skins = collider.skin
    skin = abs(normal.x) * skins[0] + abs(normal.y) * skins[1] + abs(normal.z) * skins[2]
    return gap - radius - skin, normal, skin


@inline
def sweep_convex(distance: Any, collider: ColliderData, arc: Arc, radius: float) -> Impact:
    """A convex solid lies behind its tangent planes, so advancing to one can never pass it."""
    share, impact = 0.0, MISS
    for _ in range(32):
        point, rest = point_on(arc, share), 1.0 - share
        gap, normal, skin = clearance(distance, collider, point, radius)
        ahead = Arc(point, (arc.lead + arc.bend * (2.0 * share)) * rest, arc.bend * (rest * rest))
        impact = meet_plane(gap, normal, ahead, skin)
        if impact.share > 1.0:
            return MISS
        if impact.share == 0.0:
            break
        share += impact.share * rest
    return Impact(share, impact.normal, impact.depth)


@inline
def sweep_concave(distance: Any, collider: ColliderData, arc: Arc, radius: float) -> Impact:
    """March in steps too short to miss a feature, then bisect the step that ends inside."""
    gap, normal, skin = clearance(distance, collider, arc.start, radius)
    at_once = meet_plane(gap, normal, arc, skin)
    if at_once.share == 0.0:
        return at_once
    speed = length(arc.lead) + 2.0 * length(arc.bend) + 1e-30
    clear, buried, least = 0.0, NEVER, 0.5 * collider.stride
    for sample in range(4 * _EVEN_SAMPLES):
        if buried > 1.0:
            least *= 1.0 if sample < _EVEN_SAMPLES else 2.0
            share = min(clear + max(gap * collider.flatness, least) / speed, 1.0)
        else:
            share = 0.5 * (clear + buried)
        gap, normal, skin = clearance(distance, collider, point_on(arc, share), radius)
        if gap < (-0.5 * skin if buried > 1.0 else 0.0):
            buried = share
        else:
            clear = share
        if clear == 1.0:
            return MISS
        if buried <= 1.0 and (buried - clear) * speed < 0.25 * skin:
            break
    return Impact(clear, normal, 0.0)
