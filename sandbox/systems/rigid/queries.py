"""Which rigid bodies a line of sight may touch."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from sandbox.maths.segments import distances_to
from sandbox.systems.rigid.actor import RigidBody


def bodies_near(
    bodies: Iterable[RigidBody], start: ArrayLike, end: ArrayLike, margin: float = 0.0
) -> list[RigidBody]:
    """Those with a piece whose box may be within `margin` of a segment. All are in metres.

    It tests them all at once, as a hundred bodies, taken one by one, would fill a frame.
    """
    if not (running := [each for each in bodies if each.is_running]):
        return []
    centres = np.concatenate([each.solids["position"] for each in running])
    firsts = np.cumsum([0, *(len(each.solids) for each in running[:-1])])
    nearest = np.minimum.reduceat(distances_to(start, end, centres), firsts)
    forms = (each.settings.shape.form for each in running)
    corners = [abs(form.core.vertices).max(axis=0) + form.radius for form in forms]
    return [running[k] for k in np.flatnonzero(nearest <= np.linalg.norm(corners, axis=1) + margin)]
