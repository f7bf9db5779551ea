"""New scene objects, sized and placed to be visible from the current view."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.colliders import COLLIDERS
from sandbox.colliders.plane import Plane
from sandbox.forces import FORCES
from sandbox.forces.force import Mutual
from sandbox.forces.gravity import Gravity
from sandbox.forces.wind import Windy
from sandbox.scene.document import Scene
from sandbox.scene.edits import Add, Edit, Set
from sandbox.scene.effects import SCALES
from sandbox.scene.loading import loads
from sandbox.scene.marks import MARKS
from sandbox.scene.merging import free_name, names_in, wind_of
from sandbox.scene.view import View
from sandbox.schema import paths
from sandbox.schema.declarations import params
from sandbox.schema.objects import MOVING
from sandbox.systems.registry import BODIES, JOINTS
from sandbox.systems.rigid.body import Rigid

Table = dict[str, Any]
KINDS = {
    "bodies": BODIES,
    "joints": JOINTS,
    "forces": FORCES,
    "colliders": COLLIDERS,
    "marks": MARKS,
}
_REFERENCE_DISTANCE = 12.0  # m. The declared defaults suit a camera this far away.
PIECE_SHAPES: dict[str, Table] = {
    "box": {"size": [0.8] * 3},
    "sphere": {"radius": 0.4},
    "capsule": {"radius": 0.22, "length": 0.4},
    "cylinder": {"radius": 0.4, "length": 0.7},
}
PIECE_CLEARANCE = 0.04  # Of the camera's distance: a little over half a new piece's height.
_NEW_SCENE = """format = 1

[camera]
position = [0, 3, 10]

[render]
bloom = 0.3
tone_map = "filmic"

[sky]
zenith = "#0b1222"
horizon = "#2a3550"
ambient = 3

[sun]
intensity = 0.8

[fog]
distance = 80

[ground]

[forces.gravity]
type = "gravity"

[forces.air]
type = "drag"
rate = 0.2

[colliders.floor]
type = "plane"
friction = 0.5
"""


def new_scene() -> Scene:
    return loads(_NEW_SCENE)


def rounded(values: ArrayLike, digits: int = 5) -> Any:
    """Round to the few digits that a person would have typed."""
    return np.vectorize(
        lambda value: float(f"{round(value, 3 if abs(value) > 0.1 else 5):.{digits}g}") + 0.0
    )(values).tolist()


def new_object(
    scene: Scene, view: View, section: str, kind: str, at: ArrayLike | None = None, **overrides: Any
) -> list[Edit]:
    """The edit that adds the object, then any that it needs to behave as expected."""
    scale = view.distance / _REFERENCE_DISTANCE
    table: Table = {"type": kind} if section in KINDS else {}
    keys = params(KINDS[section][kind]) if table else {"position": None}
    is_level = at is None and ("normal" in keys or "height" in keys)
    if "position" in keys and not is_level:
        table["position"] = rounded(view.target if at is None else at)
    if kind in ("trees", "walkers"):
        table |= _standing(scene, kind, view, at)
    table |= (
        usable_defaults(keys)
        | _PRESETS.get((section, kind), lambda *_: {})(scale, view)
        | overrides
    )
    if (
        at is not None
        and section == "forces"
        and "position" not in keys
        and not issubclass(FORCES[kind], Mutual)
    ):
        table["region"] = {
            "type": "sphere",
            "position": rounded(at),
            "radius": rounded(2 * scale),
            "falloff": rounded(scale),
        }
    if section == "joints":
        table["bodies"] = rigid_names(scene)[-1:]
    name = free_name(kind.replace("_", "-"), names_in(scene, section))
    edits: list[Edit] = [Add(paths.text((section, name)), table)]
    return edits + (_environment_edits(scene, section, name) if section in MOVING else [])


def _standing(scene: Scene, kind: str, view: View, at: ArrayLike | None) -> Table:
    """On the ground, unless it was put somewhere. Walkers go to and fro about their start."""
    x, y, z = rounded(view.target if at is None else at)
    y = scene.ground.height if scene.ground and at is None else y
    goals = {"goals": rounded([[x + 5, y, z], [x - 5, y, z]])} if kind == "walkers" else {}
    return {"position": [x, y, z], **goals}


def foot_of(scene: Scene, view: View) -> list[float]:
    """Where a newcomer stands: on the ground or a floor in view, or else low in the picture."""
    x, y, z = view.target
    planes = (each for each in scene.colliders.values() if isinstance(each, Plane))
    floors = [
        plane.position[1]
        for plane in planes
        if plane.enabled and plane.targets is None and np.allclose(plane.normal, (0, 1, 0))
    ]
    for height in [scene.ground.height] if scene.ground else sorted(floors, reverse=True):
        if abs(y - height) < 1.1 * view.half_height:
            return [rounded(x), height, rounded(z)]
    return [*rounded([x, y - view.half_height / 2, z])]


def new_effect(scene: Scene, view: View, file: str | Path) -> Add:
    """From a bundled name or a path. It keeps its size, unless that is far out of scale."""
    name = free_name(Path(file).stem, scene.effects)
    path = paths.text(("effects", name))
    asset = Add(path, {"file": file}).applied_to(scene).effects[name].file
    played = asset.content.scene
    scale = view.half_height / View.of(played.camera).half_height
    scale = 1 if 0.6 < scale < 2 else _rough(np.clip(scale, *SCALES))
    position = foot_of(scene, view) if played.ground else rounded(view.target)
    return Add(path, {"file": asset, "position": position, "scale": scale})


def rigid_names(scene: Scene) -> list[str]:
    return [name for name, body in scene.bodies.items() if isinstance(body, Rigid)]


def rigid_piece(shape: str, view: View) -> Table:
    scale, sizes = view.distance / _REFERENCE_DISTANCE, PIECE_SHAPES[shape].items()
    table: Table = {"shape": {"type": shape} | {k: _rough(np.multiply(v, scale)) for k, v in sizes}}
    rolling = {
        "color": "#e8402c",
        "second_color": "#f4f0e6",
        "shine": 0.6,
        "rolling_friction": 0.01,
    }
    return table if shape == "box" else table | rolling


def usable_defaults(keys: Any) -> Table:
    """Make a one-off event repeat: added after time 0, it would never be seen."""
    return {"interval": 2} if "interval" in keys else {}


def _environment_edits(scene: Scene, its_section: str, name: str) -> list[Edit]:
    """Give a new object gravity, the scene's wind and a floor, if it would lack them."""
    needed: list[tuple[str, str, Table]] = []
    acting = [force for force in scene.forces.values() if force.acts_on(name)]
    is_air = its_section == "gases"  # It has a buoyancy and a wind of its own.
    if not (is_air or any(isinstance(force, Gravity) for force in acting)):
        needed.append(("forces", "gravity", {"type": "gravity"}))
    if (wind := wind_of(scene)) and not (is_air or any(isinstance(f, Windy) for f in acting)):
        needed.append(("forces", "air", {"type": "drag", "rate": 0.2, "wind_from": wind}))
    if scene.ground and not any(collider.acts_on(name) for collider in scene.colliders.values()):
        floor = {"type": "plane", "position": [0, scene.ground.height, 0], "friction": 0.6}
        needed.append(("colliders", "floor", floor))
    edits: list[Edit] = []
    for section, stem, table in needed:
        path, shared = f"{section}.added-{stem}", getattr(scene, section).get(f"added-{stem}")
        if shared:
            edits.append(Set(f"{path}.targets", [*(shared.targets or ()), name]))
        else:
            edits.append(Add(path, table | {"targets": [name]}))
    return edits


def _rough(values: ArrayLike) -> Any:
    return rounded(values, 2)


def _sparks(scale: float, _: View) -> Table:
    return {
        "rate": 400,
        "spread": 20,
        "speed": _rough(np.array([5, 7]) * scale**0.5),
        "lifetime": [1.5, 2.5],
        "mass": 0.001,
        "size": _rough(0.08 * scale),
        "color_over_life": [[0, "#ffe0a0"], [0.4, "#ff9030"], [1, "#e03810"]],
        "intensity": 3,
        "opacity_over_life": [[0, 1], [0.6, 1], [1, 0]],
        "blend": "add",
    }


def _ball(scale: float, _: View) -> Table:
    radius = _rough(0.22 * scale)
    look = {
        "size": 2 * radius,
        "palette": ["#e8402c", "#f0b030", "#3888e8", "#40c070"],
        "draw": "sphere",
    }
    return {
        "lifetime": 20,
        "max_particles": 200,
        "mass": _rough(4 * scale**2),
        "radius": radius,
        **look,
    }


def _cloth(scale: float, view: View) -> Table:
    # A level sheet would be seen edge on, and land without a fold.
    facing = [60, round(math.degrees(view.yaw)) % 360 - 15, 0]
    side = _rough(2.4 * scale)
    solver = {"resolution": [28, 28], "self_collision": True, "substep_rate": 1440}
    return {"size": [side, side], "rotation": facing, "total_mass": _rough(0.5 * side**2), **solver}


def _rope(scale: float, view: View) -> Table:
    look = {"color": "#d8b078", "draw": {"type": "tubes", "thickness": _rough(0.07 * scale)}}
    end = _rough(np.array(view.axes()[0]) * 2.5 * scale)
    return {"start": [0, 0, 0], "end": end, "pins": "start", "substep_rate": 3840, **look}


def _block(scale: float, _: View) -> Table:
    material = {
        "total_mass": _rough(40 * scale**3),
        "stiffness": _rough(5000 * scale),
        "damping": 0.005,
    }
    return {
        "size": _rough([1.1 * scale] * 3),
        "rotation": [15, 25, 10],
        "color": "#4cc41c",
        **material,
    }


_PRESETS: dict[tuple[str, str], Callable[[float, View], Table]] = {
    ("emitters", "emitter"): _sparks,
    ("emitters", "ball"): _ball,
    ("bodies", "cloth"): _cloth,
    ("bodies", "rope"): _rope,
    ("bodies", "block"): _block,
    ("bodies", "rigid"): lambda _, view: rigid_piece("box", view),
    ("bodies", "balloon"): lambda scale, _: {
        "size": _rough(1.3 * scale),
        "total_mass": _rough(2 * scale**3),
    },
    ("colliders", "sphere"): lambda scale, _: {"radius": _rough(0.8 * scale), "friction": 0.5},
    ("colliders", "box"): lambda scale, _: {"size": _rough([1.4 * scale] * 3), "friction": 0.5},
    ("forces", "attractor"): lambda scale, _: {
        "strength": _rough(40 * scale**2),
        "softening": _rough(0.5 * scale),
    },
    ("forces", "gather"): lambda scale, view: {
        "shape": {"type": "text", "size": _rough([6 * scale, 3 * scale, 0])},
        "rotation": [0, round(math.degrees(view.yaw)), 0],
    },
    ("forces", "drag"): lambda *_: {"rate": 1, "wind": [4, 0, 0]},
    ("marks", "label"): lambda scale, _: {"size": _rough(0.4 * scale)},
}
