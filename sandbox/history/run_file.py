"""Runs as JSON. Like a scene, such a file holds only data, and never runs code."""

import dataclasses
import json
import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache, reduce
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from sandbox import limits
from sandbox.errors import SandboxError
from sandbox.files.access import as_typed, read_text, replacing
from sandbox.history.run import CameraSample, Run, Take
from sandbox.scene import validation
from sandbox.scene.document import ROOT, Origin, Scene
from sandbox.scene.edits import Add, Edit, Move, Remove, Rename, Replace, Set
from sandbox.scene.saving import as_data, storing
from sandbox.scene.view import View
from sandbox.schema import paths, tree
from sandbox.schema.declarations import LARGEST
from sandbox.simulation.actions import Action
from sandbox.simulation.devices import DeviceName
from sandbox.systems.bodies.actions import Cut, Pull, Settle
from sandbox.systems.emitters.actions import Burst, Scatter
from sandbox.systems.emitters.pouring import Pour
from sandbox.systems.registry import FORCES
from sandbox.systems.rigid.actions import Carry
from sandbox.world import Entry
from sandbox.world.actions import Erase, Exert, LetGo, Start
from sandbox.world.spawning import MoveEffect, Spawn, StopEffect, spawning

FORMAT = 1

# These names, and those of each change's fields, are the format.
_CHANGES: dict[str, type] = {
    "set": Set,
    "move": Move,
    "add": Add,
    "remove": Remove,
    "rename": Rename,
    "replace": Replace,
    "burst": Burst,
    "scatter": Scatter,
    "pour": Pour,
    "erase": Erase,
    "exert": Exert,
    "pull": Pull,
    "carry": Carry,
    "let go": LetGo,
    "cut": Cut,
    "settle": Settle,
    "start": Start,
    "spawn": Spawn,
    "move effect": MoveEffect,
    "stop effect": StopEffect,
}
_NAMES = {kind: name for name, kind in _CHANGES.items()}
_Forces = tuple[Annotated[Any, FORCES], ...]
_Seconds = Annotated[float, Field(ge=0, le=1e15)]
_Place = Annotated[float, Field(ge=-1e15, le=1e15)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class _CameraSample(_Strict):
    time: _Place
    pace: Annotated[float, Field(ge=1e-12, le=1e4)]
    target: tuple[_Place, _Place, _Place]
    distance: Annotated[float, Field(ge=1e-9, le=1e15)]
    yaw: _Place
    pitch: _Place
    fov: Annotated[float, Field(gt=0.001, lt=3.1)]
    is_orthographic: bool


class _Entry(_Strict):
    model_config = ConfigDict(extra="allow")
    step: Annotated[int, Field(ge=0)]
    do: Literal[tuple(_CHANGES)]  # type: ignore[valid-type]


class _Take(_Strict):
    start: _Seconds
    end: _Seconds
    device: DeviceName = "cpu"
    scene: dict[str, Any]
    log: list[_Entry]
    camera: list[_CameraSample]


class _File(_Strict):
    format: Literal[1]
    takes: Annotated[list[_Take], Field(min_length=1)]


def save_run(run: Run, path: Path) -> None:
    """Asset paths are written relative to the run's folder.

    A take that starts from a saved state gets its own copy, as the next save replaces that.
    """
    with ExitStack() as stack:
        takes = list[Take]()
        for number, take in enumerate(run.takes, start=1):
            part = Run((take,))
            if state := take.scene.state:
                owner = path.with_name(f"{path.name}.{number}")
                copy = stack.enter_context(storing(state.content, owner))
                part = part.with_scenes(Set("state", copy).applied_to)
            takes += part.takes
        _write(Run(tuple(takes)), path)


def _write(run: Run, path: Path) -> None:
    folder = path.resolve().parent
    takes = [
        {
            "start": take.start,
            "end": take.end,
            # Left out for the CPU, so that versions which know of no device can read the file.
            **({} if take.device == "cpu" else {"device": take.device}),
            "scene": as_data(tree.root(take.scene), folder),
            "log": list(_written_log(take, folder)),
            "camera": [
                {"time": time, "pace": pace}
                | {k: v for k, v in asdict(view).items() if k in _CameraSample.model_fields}
                for time, view, pace in take.camera
            ],
        }
        for take in run.takes
    ]
    text = json.dumps({"format": FORMAT, "takes": tree.plain(takes)}, ensure_ascii=False)
    with replacing(path) as draft:  # One line per change and camera sample, for readability.
        draft.write_text(re.sub(r'(?=\{"(step|time)": )', "\n", text), encoding="utf-8")


def load_run(source: str | Path) -> Run:
    path = as_typed(source)
    try:
        data = json.loads(read_text(path))
        version = data.get("format") if isinstance(data, dict) else None
        if type(version) is int and version > FORMAT:
            raise SandboxError(
                f"this run is in format {version}, and this version reads up to {FORMAT}: upgrade"
            )
        origin = Origin("", path.absolute().parent)
        return Run(tuple(_take(take, origin) for take in _File.model_validate(data).takes))
    except OSError as error:
        raise SandboxError(f"{source}: cannot be read: {error.strerror}") from error
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise SandboxError(f"{source}: {paths.text(first['loc'])}: {first['msg']}") from None
    except (ValueError, RecursionError) as error:
        raise SandboxError(f"{source}: it is not a saved run, or is damaged: {error}") from None
    except SandboxError as error:
        raise SandboxError(f"{source}: {error}") from None


def _written_log(take: Take, folder: Path) -> Iterator[dict[str, Any]]:
    scene, unapplied = take.scene, list[Edit]()  # Applying is slow, and is seldom needed.
    effects: dict[int, int] = {}  # The number of each spawned scene, which is written once.
    for step, change in take.log:
        if isinstance(change, Replace):
            scene, unapplied = change.scene, []
        elif not isinstance(change, Action):
            unapplied.append(change)
        if isinstance(change, Set | Add) and not _is_portable(change):
            scene, unapplied = reduce(lambda old, edit: edit.applied_to(old), unapplied, scene), []
            change = Replace(scene)
        fields = _fields_of(change)
        if isinstance(change, Replace):
            fields = {"scene": as_data(tree.root(scene), folder)}
        elif isinstance(change, Exert):
            fields = {"forces": [as_data(tree.root(force), folder) for force in change.forces]}
        elif isinstance(change, Spawn):
            is_new, key = id(change.scene) not in effects, id(change.scene)
            number = effects.setdefault(key, len(effects))
            fields["scene"] = as_data(tree.root(change.scene), folder) if is_new else number
        elif isinstance(change, Burst) and change.direction is None:
            del fields["direction"]  # So that versions which know of none can read the file.
        yield {"step": step, "do": _NAMES[type(change)], **fields}


def _fields_of(change: Any) -> dict[str, Any]:
    return {each.name: getattr(change, each.name) for each in dataclasses.fields(change)}


def _is_portable(edit: Set | Add) -> bool:
    """Whether the value is JSON, and has no file path that would need rebasing."""
    try:
        return not re.search(r"\b(file|image|font|state)\b", edit.path + json.dumps(edit.value))
    except TypeError:
        return False


def _take(take: _Take, origin: Origin) -> Take:
    first = scene = _scene(take.scene, origin)
    log, fastest, effects = [], first.simulation.step_rate, list[Scene]()
    for entry in sorted(take.log, key=lambda entry: entry.step):
        try:
            change = _change(entry.do, entry.model_extra or {}, origin, effects)
            scene = scene if isinstance(change, Action) else change.applied_to(scene)
        except SandboxError as error:
            raise SandboxError(f"at step {entry.step}: {error}") from None
        log.append(Entry(entry.step, change))
        fastest = max(fastest, scene.simulation.step_rate)
    if take.end < take.start or take.end * fastest > limits.STEPS:
        raise SandboxError(f"a take must end after it starts, and within {limits.STEPS:,} steps")
    samples = sorted(take.camera, key=lambda sample: sample.time)
    camera = tuple(
        CameraSample(sample.time, View(**sample.model_dump(exclude={"time", "pace"})), sample.pace)
        for sample in samples
    )
    return Take(first, tuple(log), camera, take.start, take.end, take.device)


def _scene(data: Any, origin: Origin) -> Scene:
    if not isinstance(data, dict):
        raise SandboxError("expected a scene")
    return validation.build(tree.respelled(ROOT, data), origin)


def _change(
    name: str, fields: dict[str, Any], origin: Origin, effects: list[Scene]
) -> Edit | Action:
    """`effects` has the scenes that were spawned so far, and takes any new one."""
    if name == "spawn":
        if type(given := fields.get("scene")) is not int or not 0 <= given < len(effects):
            effects.append(_scene(given, origin))
        pose: list[Any] = [fields.get(key) for key in ("position", "rotation", "scale")]
        return spawning(effects[given if type(given) is int else -1], *pose)
    if name == "replace":
        return Replace(_scene(fields.get("scene"), origin))
    if name == "exert":
        return Exert(_adapter(_Forces).validate_python(fields.get("forces")))
    change: Edit | Action = _adapter(tuple[_CHANGES[name]]).validate_python([fields])[0]  # type: ignore[valid-type]
    vectors = [value for value in _fields_of(change).values() if isinstance(value, tuple)]
    if any(abs(number) > LARGEST for vector in vectors for number in vector):
        raise SandboxError(f"{name}: expected numbers within ±{LARGEST:g}")
    if isinstance(change, Move | MoveEffect) and not 0 <= change.steps <= limits.STEPS:
        raise SandboxError(f"{name}: expected from 0 to {limits.STEPS:,} steps")
    return change


@cache
def _adapter(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(hint, config=ConfigDict(extra="forbid", allow_inf_nan=False))
