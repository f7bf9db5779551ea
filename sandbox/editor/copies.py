"""One unsaved scene on disk: a TOML file, and a JSON note of the document that it belongs to."""

import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Event
from typing import NamedTuple

from sandbox.editor.document import Document
from sandbox.errors import SandboxError
from sandbox.files.access import replacing
from sandbox.scene.document import Origin, Scene, origin_of, with_origin
from sandbox.scene.loading import bundled, load
from sandbox.scene.saving import plain_text

_WORK, _PAUSE = 0.0003, 0.001  # s


class Note(NamedTuple):
    name: str
    path: str | None
    base: str  # The text that was edited. It has the comments, which the copy lacks.


class Copy(NamedTuple):
    """All that is to be written. It cannot change, so another thread may write it."""

    scene: Scene
    note: Note

    @classmethod
    def of(cls, document: Document) -> "Copy":
        path = None if document.path is None else str(document.path)
        return cls(document.work, Note(document.name, path, origin_of(document.saved).text))

    def is_as(self, other: "Copy | None") -> bool:
        return other is not None and self.scene is other.scene and self.note == other.note


def write(copy: Copy, file: Path, before: Copy | None, awaited: Event) -> None:
    """Over the one `before`. Until it is `awaited`, it gives way to other threads."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as draft, draft.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(_paced(plain_text(copy.scene, file.parent.resolve()), awaited))
    note = file.with_suffix(".json")
    if before is None or before.note != copy.note or not note.exists():
        with replacing(note) as draft:
            draft.write_text(json.dumps(copy.note._asdict()), encoding="utf-8")


def delete(file: Path) -> None:
    for each in (file.with_suffix(".json"), file):
        each.unlink(missing_ok=True)


def read(file: Path) -> Document:
    """Raises `SandboxError`, OSError, or ValueError or TypeError for a damaged note."""
    note = Note(**json.loads(file.with_suffix(".json").read_text(encoding="utf-8")))
    path = Path(note.path) if note.path else None
    # It keeps the comments, in case its file can no longer be read.
    origin = Origin(note.base, path and path.parent)
    document = Document(with_origin(Scene(), origin), note.name, path)
    document.scene = with_origin(load(file), origin)
    if path or note.name in bundled():
        try:
            base = load(path or note.name)
        except SandboxError as error:
            document.error = str(error)
            return document
        if path and origin_of(base).text != note.base:
            document.rival = base
        else:
            document.agree_with(base)
            document.undo.past.append(base)
    return document


def _paced(pieces: Iterable[str], awaited: Event) -> Iterator[str]:
    """Let go of the GIL often.

    A frame gives it up hundreds of times, and would wait 5 ms for it each time if it were busy.
    """
    until = time.perf_counter() + _WORK
    for piece in pieces:
        yield piece
        if time.perf_counter() > until and not awaited.is_set():
            time.sleep(_PAUSE)
            until = time.perf_counter() + _WORK
