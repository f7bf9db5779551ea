"""One autosaved scene on disk: a TOML file, and a JSON file that says whose it is."""

import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Event
from typing import NamedTuple

from sandbox.editor.document import Document
from sandbox.errors import SandboxError
from sandbox.files.access import replacing
from sandbox.scene.document import Origin, Scene, origin_of, with_origin, with_state
from sandbox.scene.loading import bundled, load
from sandbox.scene.saved_state import SavedState
from sandbox.scene.saving import plain_text
from sandbox.schema.assets import Asset

_WORK_SLICE, _PAUSE = 0.0003, 0.001  # s


class Metadata(NamedTuple):
    name: str
    path: str | None
    base: str  # The file's text before the edits. It has the comments that the autosave lacks.


class Autosave(NamedTuple):
    """What to write. It is immutable, so another thread may write it."""

    scene: Scene
    metadata: Metadata
    state: Asset[SavedState] | None  # In place of the scene's.

    @classmethod
    def of(cls, document: Document) -> "Autosave":
        path = None if document.path is None else str(document.path)
        metadata = Metadata(document.name, path, origin_of(document.saved).text)
        return cls(document.scene_to_keep, metadata, document.state)

    def is_same_as(self, other: "Autosave | None") -> bool:
        return other is not None and self.scene is other.scene and self[1:] == other[1:]


def write(save: Autosave, file: Path, previous: Autosave | None, is_awaited: Event) -> None:
    """Replace the `previous` autosave, yielding to other threads until `is_awaited` is set."""
    file.parent.mkdir(parents=True, exist_ok=True)
    scene = with_state(save.scene, save.state)
    with replacing(file) as draft, draft.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(_yielding_gil(plain_text(scene, file.parent.resolve()), is_awaited))
    metadata_file = file.with_suffix(".json")
    if previous is None or previous.metadata != save.metadata or not metadata_file.exists():
        with replacing(metadata_file) as draft:
            draft.write_text(json.dumps(save.metadata._asdict()), encoding="utf-8")


def delete(file: Path) -> None:
    for each in (file.with_suffix(".json"), file):
        each.unlink(missing_ok=True)


def read(file: Path) -> Document:
    """Raises `SandboxError`, OSError, or for damaged metadata ValueError or TypeError."""
    metadata = Metadata(**json.loads(file.with_suffix(".json").read_text(encoding="utf-8")))
    path = Path(metadata.path) if metadata.path else None
    # The origin keeps the comments, in case the scene's file can no longer be read.
    origin = Origin(metadata.base, path and path.parent)
    scene = with_origin(load(file), origin)
    document = Document(scene, metadata.name, path)
    document.mark_saved(with_origin(Scene(), origin))
    if path or metadata.name in bundled():
        try:
            base = load(path or metadata.name)
        except SandboxError as error:
            document.error = str(error)
            return document
        if path and origin_of(base).text != metadata.base:
            document.conflicting = base
        else:
            document.mark_saved(base)
            document.undo.past.append(base)
    return document


def _yielding_gil(pieces: Iterable[str], is_awaited: Event) -> Iterator[str]:
    """Release the GIL often.

    A frame releases it hundreds of times, and each time would wait 5 ms for a busy thread.
    """
    until = time.perf_counter() + _WORK_SLICE
    for piece in pieces:
        yield piece
        if time.perf_counter() > until and not is_awaited.is_set():
            time.sleep(_PAUSE)
            until = time.perf_counter() + _WORK_SLICE
