"""Adding a material's objects to a scene, among whatever gravity, floor and air that has."""

from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.colliders.plane import Plane
from sandbox.compute.arrays import Array
from sandbox.forces.gravity import Gravity
from sandbox.forces.wind import Windy
from sandbox.playground.copies import Copy, copy_of
from sandbox.playground.library import material_of
from sandbox.scene import gas_grids, relations
from sandbox.scene.document import Scene
from sandbox.scene.edits import Rename, with_values
from sandbox.scene.material import PLACEABLE
from sandbox.scene.merging import wind_of
from sandbox.schema import paths
from sandbox.schema.objects import MOVING
from sandbox.schema.tree import altered
from sandbox.systems.gases.gas import Gas

_Objects = dict[str, dict[str, Any]]  # By section, and by name.


def supplied(host: Scene, guest: Scene, copy: Copy, point: Array) -> Scene:
    """With the material's `objects` as this copy, and with what they share if that is missing.

    `guest` is posed already. `point`, in metres, is where the stroke is.
    """
    material, floor = material_of(guest), _floor_under(host, point)
    own = {copy.name_for(name) for name in material.objects}
    guest = _renamed(guest, copy, _gas_for(host, point))
    objects: _Objects = {section: dict(getattr(host, section)) for section in PLACEABLE}
    moving = [n for s in MOVING for n in getattr(guest, s) if s != "gases" or n in own]
    for section in PLACEABLE:
        for name, each in getattr(guest, section).items():
            present = objects[section].get(name)
            if isinstance(each, Gas) and name not in own:
                each = _gas_with(present, each, host, point * (1, 0, 1) + (0, floor, 0), name)
            elif name not in own and isinstance(each, Gravity | Plane) and each.targets is None:
                lacking = [n for n in moving if not _has_its_like(host, section, each, n)]
                if not (lacking or relations.references_to(guest, section, name)):
                    continue
                each = _acting_on(present or _stand_in(each, floor), lacking)
            elif present:
                each = _acting_on(present, getattr(each, "targets", None) or ())
            elif section == "emitters" and name == material_of(guest).emitter:
                each = altered(each, rate=0.0)
            objects[section][name] = each
    _share_the_wind(host, guest, objects)
    changes = [
        (paths.text((section, name)), each)
        for section, named in objects.items()
        for name, each in named.items()
        if each is not getattr(host, section).get(name)
    ]
    return with_values(host, changes) if changes else host


def _renamed(guest: Scene, copy: Copy, gas: str | None) -> Scene:
    own, shared = material_of(guest).objects, copy._replace(number=0)
    for section in PLACEABLE:
        for name in getattr(guest, section):
            new = (copy if name in own else shared).name_for(name)
            if section == "gases" and gas and name not in own and gas not in guest.gases:
                new = gas
            elif section == "gases" and name == gas and name not in own:
                continue
            guest = Rename(paths.text((section, name)), new).applied_to(guest)
    return guest


def _gas_for(host: Scene, point: Array) -> str | None:
    """The one that is there, or else one that a material brought, which can be moved."""
    around = (name for name, gas in host.gases.items() if _is_around(gas, point))
    brought = (name for name in host.gases if (copy := copy_of(name)) and not copy.number)
    return next(around, None) or next(brought, None)


def _is_around(gas: Gas, point: Array) -> bool:
    margin = np.multiply(gas.size, (0, 0.05, 0))  # A floor is often its lower side.
    return gas.enabled and bool(
        ((gas.bounds[0] - margin <= point) & (point <= gas.bounds[1])).all()
    )


def _gas_with(present: Gas | None, gas: Gas, host: Scene, foot: Array, name: str) -> Gas:
    """A gas around the stroke, with the sources that are on the material's objects."""
    position = (foot + gas.position).round(6)
    if present is None:
        cells = gas_grids.REAL_TIME / gas_grids.steps_a_second(host)
        resolution = gas_grids.coarsened(gas.resolution, cells)
        present = replace(gas, resolution=resolution, sources=())  # type: ignore[arg-type]
    elif not copy_of(name) or _is_around(
        present, np.array([foot[0], present.position[1], foot[2]])
    ):
        position = np.array(present.position)  # The host's own never moves.
    known = {source.on for source in present.sources}
    new = tuple(source for source in gas.sources if source.on and source.on not in known)
    if not new and np.allclose(position, present.position):
        return present
    return altered(present, position=tuple(position.tolist()), sources=present.sources + new)


def _floor_under(host: Scene, point: Array) -> float:
    """Its height. With no ground to see, it is at the lower edge of the picture."""
    if host.ground:
        return host.ground.height
    planes = (each for each in host.colliders.values() if isinstance(each, Plane))
    level = [each.position[1] for each in planes if np.allclose(each.normal, (0, 1, 0))]
    distance = float(np.linalg.norm(np.subtract(host.camera.position, host.camera.target)))
    low = host.camera.target[1] - distance * np.tan(np.radians(host.camera.fov) / 2) * 0.8
    return float(min(level, default=min(low, point[1])))


def _has_its_like(host: Scene, section: str, like: Any, name: str) -> bool:
    """Whether the host's own gravity, or its own floor, would act on a newcomer."""
    acting = (each for each in getattr(host, section).values() if each.acts_on(name))
    if isinstance(like, Gravity):
        return any(isinstance(each, Gravity) and not each.region for each in acting)
    return any(isinstance(each, Plane) and each.normal[1] > 0 for each in acting)


def _stand_in(like: Gravity | Plane, floor: float) -> Gravity | Plane:
    """For what the host lacks. It acts on nothing yet."""
    if isinstance(like, Plane):
        return altered(like, targets=(), position=(0.0, floor, 0.0), visible=False)
    return altered(like, targets=())


def _acting_on(effector: Any, names: Any) -> Any:
    targets = getattr(effector, "targets", None)
    if targets is None or set(names) <= set(targets):
        return effector
    return altered(effector, targets=tuple(dict.fromkeys([*targets, *names])))


def _share_the_wind(host: Scene, guest: Scene, objects: _Objects) -> None:
    """A drag that stands for still air takes the host's wind, or that of its gas."""
    leader = host.forces.get(wind := wind_of(host) or "")
    is_general = leader and not leader.region and copy_of(wind) is None
    wind = next(iter(objects["gases"]), wind if is_general else "")
    for name in guest.forces if wind else ():
        force = objects["forces"].get(name)
        if isinstance(force, Windy) and not (force.wind_from or force.region or any(force.wind)):
            objects["forces"][name] = altered(force, wind_from=wind)
