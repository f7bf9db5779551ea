"""Copies of unsaved scenes, for the launch after a crash.

Each running window has a folder, and holds a lock on it. The system drops the lock however the
process ends, so a folder that can be locked has been left behind.
"""

import json
import shutil
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sandbox.core.errors import SandboxError
from sandbox.core.files import replacing
from sandbox.editor.document import Document
from sandbox.editor.preferences import user_folder
from sandbox.scene.document import Scene, origin_of, with_origin
from sandbox.scene.loading import bundled, load
from sandbox.scene.saving import save


class Recovery:
    def __init__(self) -> None:
        self._root = user_folder("state") / "recovery"
        self._own = self._root / uuid.uuid4().hex
        self._locks: dict[Path, Any] = {}
        self._kept: dict[Document, tuple[Scene, Path]] = {}
        self.found: list[Document] = []
        self.problems: list[str] = []
        with suppress(OSError):
            for folder in sorted(self._root.glob("*/"), key=lambda folder: folder.stat().st_mtime):
                if self._lock(folder):
                    self._search(folder)

    def keep(self, documents: Sequence[Document]) -> None:
        """Bring the copies up to date. Raises OSError or `SandboxError`."""
        edited = [document for document in documents if document.is_edited]
        for document in self._kept.keys() - edited:
            file = self._kept.pop(document)[1]
            for each in (file.with_suffix(".json"), file):
                each.unlink(missing_ok=True)
        for document in edited:
            kept, file = self._kept.get(document) or (None, self._own / f"{uuid.uuid4().hex}.toml")
            if kept is not document.work:
                self._kept[document] = document.work, file
                self._lock(self._own)
                save(document.work, file)
                about = {
                    "name": document.name,
                    "path": document.path and str(document.path),
                    "base": origin_of(document.saved).text,
                }
                with replacing(file.with_suffix(".json")) as draft:
                    draft.write_text(json.dumps(about), encoding="utf-8")

    def forget_found(self) -> None:
        """Once they have been taken back, or refused."""
        self.found = []
        for folder in self._locks.keys() - {self._own}:
            self._remove(folder)

    def close(self) -> None:
        for folder in list(self._locks):
            if not any(folder.glob("*.json")):
                self._remove(folder)
            else:
                self._locks.pop(folder).release()

    def _search(self, folder: Path) -> None:
        for note in sorted(folder.glob("*.json")):
            try:
                self.found.append(_recovered(note))
            except (SandboxError, ValueError, KeyError) as error:
                aside = self._root.parent / f"unreadable-{note.stem}.toml"
                with suppress(OSError):
                    note.with_suffix(".toml").replace(aside)
                    note.unlink()
                self.problems.append(
                    f"Unsaved work cannot be opened, and is now in {aside}\n{error}"
                )

    def _lock(self, folder: Path) -> bool:
        import filelock

        if folder not in self._locks:
            folder.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(folder / "lock", timeout=0)
            try:
                lock.acquire()
            except filelock.Timeout:
                return False
            self._locks[folder] = lock
        return True

    def _remove(self, folder: Path) -> None:
        self._locks.pop(folder).release()
        shutil.rmtree(folder, ignore_errors=True)


def _recovered(note: Path) -> Document:
    about, scene = json.loads(note.read_text(encoding="utf-8")), load(note.with_suffix(".toml"))
    name, path = about["name"], about["path"] and Path(about["path"])
    # It keeps the copy's comments, in case its file can no longer be read.
    document = Document(with_origin(Scene(), origin_of(scene)), name, path)
    document.scene = scene
    if path or name in bundled():
        try:
            base = load(path or name)
        except SandboxError as error:
            document.error = str(error)
            return document
        if path and origin_of(base).text != about["base"]:
            document.rival = base
        else:
            document.agree_with(base)
            document.undo.past.append(base)
    return document
