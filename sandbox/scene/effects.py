"""The scene's `effects` section: other scenes' emitters and forces, placed in this one."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator

from sandbox import limits
from sandbox.files.access import bundled_folder
from sandbox.forces.force import Mutual
from sandbox.maths import rotations
from sandbox.scene import prefabs
from sandbox.scene.prefabs import Prefab
from sandbox.schema import paths, tree
from sandbox.schema.assets import Asset, read_with
from sandbox.schema.declarations import NOT_NEGATIVE, REQUIRED, declare, param
from sandbox.schema.objects import SceneObject, Timed
from sandbox.schema.values import Number, ValueType, Vector

SCALES = (1e-3, 1e3)
_MOST_KNOWN = 128
SEPARATOR = "/"  # Between the names of an effect and of its emitter.


class EffectSource:
    """A scene that has been found fit to play in another."""

    # `loading.py`, which needs this module, sets it. It raises ValueError.
    read_scene: ClassVar[Callable[[Path], Any]]

    def __init__(self, scene: Any) -> None:
        """Raises ValueError."""
        for obstacle in obstacles(scene):
            raise ValueError(obstacle)
        self.scene = scene

    def __reduce__(self) -> tuple[Any, ...]:
        return source_of, (self.scene,)

    @cached_property
    def files(self) -> list[Asset[Any]]:
        """Those that it names, and that its own effects do."""
        values = (node.value for node in tree.walk(tree.root(self.scene)))
        named = (each for value in values if isinstance(value, Asset) for each in files_of(value))
        return [*dict.fromkeys(named)]

    @cached_property
    def prefab(self) -> Prefab:
        """With those of its own effects."""
        own = prefabs.prefab_of(self.scene.emitters, self.scene.forces)
        parts = [own, *(each.prefab(name) for name, each in self.scene.effects.items())]
        emitters = {name: each for part in parts for name, each in part.emitters.items()}
        return Prefab(emitters, {n: each for part in parts for n, each in part.forces.items()})


# By the id of each scene that was lately asked for, which this keeps alive.
_known: dict[int, tuple[Any, EffectSource]] = {}


def source_of(scene: Any) -> EffectSource:
    """Equal scenes share one, so a game that loads its effect for each spawn keeps one copy."""
    if (found := _known.pop(id(scene), None)) is None:
        sources = (source for _, source in reversed([*_known.values()]))
        alike = (s for s in sources if s.scene == scene and [*s.scene.forces] == [*scene.forces])
        found = scene, next(alike, None) or EffectSource(scene)
    _known[id(scene)] = found
    if len(_known) > _MOST_KNOWN:
        del _known[next(iter(_known))]
    return found[1]


def obstacles(scene: Any) -> Iterator[str]:
    """Why it cannot be an effect."""
    if not (count := len(scene.emitters) + emitters_in(scene.effects)):
        yield "it has no emitters, which are what an effect plays"
    if count > limits.EFFECT_EMITTERS:
        yield f"it has {count:,} emitters, and the limit is {limits.EFFECT_EMITTERS:,}"
    for name, force in scene.forces.items():
        if isinstance(force, Mutual) and any(map(force.acts_on, scene.emitters)):
            yield f'its force "{name}" acts between particles, which an effect\'s cannot'
    if scene.simulation.scale_down:
        yield "it has `scale_down`, and an effect is never thinned"
    for name, track in scene.tracks.items():
        if track.enabled and paths.parse(track.path)[0] in ("emitters", "forces", "effects"):
            yield f'its track "{name}" changes it over time, and an effect plays no tracks'
    for name, emitter in scene.emitters.items():
        if collider := emitter.shape.collider_name:
            yield f'its emitter "{name}" is born on "{collider}", and an effect has no colliders'


def emitters_in(effects: Mapping[str, "Effect"]) -> int:
    return sum(len(each.file.content.prefab.emitters) for each in effects.values())


@cache
def _bundled_scenes() -> Path:
    return (bundled_folder("assets") / "scenes").resolve()


def _bundled_or_path(value: Any) -> Any:
    is_word = isinstance(value, str) and value.replace("-", "").isalnum()
    path = _bundled_scenes() / f"{str(value).lower()}.toml"
    return path if is_word and path.is_file() else value


def files_of(file: Asset[Any]) -> list[Asset[Any]]:
    """It, and if it is an effect's scene all the files that that names."""
    return [file, *(file.content.files if isinstance(file.content, EffectSource) else ())]


def _dated_by_all(file: Asset[EffectSource]) -> Asset[EffectSource]:
    """So it differs from what it was, if only a file that it names has changed."""
    return replace(file, modified=max(each.modified for each in files_of(file)))


def bundled_name(file: Asset[Any]) -> str | None:
    """Unlike its path, that holds on any machine."""
    is_scene = isinstance(file.content, EffectSource)
    return file.path.stem if is_scene and file.path.parent == _bundled_scenes() else None


SceneFile = Annotated[
    Asset[EffectSource],
    read_with(lambda path: EffectSource(EffectSource.read_scene(path))),
    BeforeValidator(_bundled_or_path),
    AfterValidator(_dated_by_all),
    ValueType("file", "a scene"),
]


@declare
class Effect(Timed, SceneObject):
    """Another scene's emitters and forces, which play among this one's colliders."""

    timed_by = "start"
    file: SceneFile = param(REQUIRED, "A scene's path, or the name of a bundled one")
    position: Vector = param((0.0, 0.0, 0.0), "Of its origin", unit="m", slider=(-20, 20))
    rotation: Vector = param((0.0, 0.0, 0.0), rotations.HELP, unit="°", slider=(-180, 180))
    scale: Number = param(
        1.0, "Of its lengths and speeds", limits=SCALES, slider=(0.05, 20), logarithmic=True
    )
    start: Number = param(0.0, "When it begins", unit="s", limits=NOT_NEGATIVE, slider=(0, 20))

    def prefab(self, name: str) -> Prefab:
        """As it plays, under its name in the scene."""
        whole = prefabs.turned(self.file.content.prefab, self.rotation, self.scale)
        own = {} if self.enabled else {"enabled": False}
        return prefabs.placed(whole, name + SEPARATOR, self.position, self.start, **own)

    def cues(self) -> tuple[object, ...]:
        return (self.file,)

    def is_late(self, time: float) -> bool:
        emitters = self.file.content.prefab.emitters.values()
        return any(each.is_late(time - self.start - each.prewarm) for each in emitters)
