"""Which values can have a track."""

from typing import Any

from sandbox.colliders.mesh import MeshCollider
from sandbox.colliders.terrain import Terrain
from sandbox.scene.tracks.channel import MIXES
from sandbox.schema import tree
from sandbox.schema.values import ValueType
from sandbox.systems.bodies.body import Body
from sandbox.systems.bodies.model import BodyModel
from sandbox.systems.emitters.shapes.surface import ColliderSurface, MeshSurface
from sandbox.systems.gases.gas import Gas
from sandbox.systems.registry import Joint
from sandbox.systems.rigid.body import START_KEYS, Rigid

_TIMELESS = ("simulation", "play", "tracks", "measures", "plots", "stroboscope", "seed", "format")
_TIMES = {"start", "prewarm", "duration", "time", "times", "interval", "variation_interval"}
_LIVE_INTEGERS = {"max_particles", "spokes", "substeps"}
# The keys of a table whose change costs a rebuild. None means all.
_COSTLY: dict[type, tuple[str, ...] | None] = {
    Terrain: None,
    MeshSurface: None,
    ColliderSurface: None,
    MeshCollider: ("scale",),
    Gas: ("size",),
    Joint: ("position", "axis", "end"),
}
_STRUCTURAL = "it says how the object is built, so a track would rebuild that in each step"
_ONLY_AT_KEYS = 'so it can change only at keys: set easing = "step"'


def refusal(owner: tree.Node, node: tree.Node) -> str:
    """Why a value of a scene object cannot have a track, or "" if it can."""
    form = node.form.name if isinstance(node.form, ValueType) else "table"
    key = str(node.keys[-1])
    if node.keys[0] in _TIMELESS:
        return "it holds for the whole run"
    if node.value is None:
        return "it is absent: give it a value first"
    if "integer" in form and form != "integer range" and key not in {*_LIVE_INTEGERS, *_TIMES}:
        return _STRUCTURAL
    body, own = owner.value, node.keys[2:3]
    if isinstance(body, Body) and not body.structure_keys.isdisjoint(own):
        return "" if own[0] in body.place_keys and form == "vector" else _STRUCTURAL
    if form not in MIXES:
        return "only a number, a range, a vector, a colour or a switch can"
    if key in _TIMES and form != "vector":
        return "it is a time itself"
    return ""


def why_only_steps(owner: tree.Node, table: Any, node: tree.Node) -> str:
    """Why a value cannot change in every step, or "" if it can. It is a key of `table`."""
    settings, key = owner.value, str(node.keys[len(owner.keys)])
    if isinstance(node.value, bool):
        return ""
    if isinstance(settings, Body) and key in settings.place_keys:
        if _travels(settings, key):
            return ""
        return f"no pins can carry the body there, and it would start again, {_ONLY_AT_KEYS}"
    if isinstance(settings, Rigid) and key in START_KEYS:
        return f"the body would start again, {_ONLY_AT_KEYS}, or give it a `motion`"
    is_costly = (
        (isinstance(settings, Body) and key not in settings.live_keys)
        or (isinstance(settings, Rigid) and key == "density")
        or any(
            isinstance(table, kind) and (keys is None or node.keys[-1] in keys)
            for kind, keys in _COSTLY.items()
        )
    )
    return f"a change rebuilds the object, {_ONLY_AT_KEYS}" if is_costly else ""


def _travels(body: Body, key: str) -> bool:
    if key in body.structure_keys:
        return body.moves_by_pins({key}, BodyModel(body).pinned)
    return bool(body.pins or body.motors)
