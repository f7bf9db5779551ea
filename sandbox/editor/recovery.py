"""Copies of unsaved scenes, for the launch after a crash.

Each running window has a folder, and holds a lock on it. The system drops the lock however the
process ends, so a folder that can be locked has been left behind.
"""

import shutil
import uuid
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event

import filelock

from sandbox.editor import copies
from sandbox.editor.copies import Copy
from sandbox.editor.document import Document
from sandbox.editor.preferences import user_folder
from sandbox.errors import SandboxError


class Recovery:
    def __init__(self) -> None:
        self._root = user_folder("state") / "recovery"
        self._own = self._root / uuid.uuid4().hex
        self._locks: dict[Path, filelock.BaseFileLock] = {}
        self._writer, self._awaited = ThreadPoolExecutor(1, "autosave"), Event()
        self._job: Future[None] | None = None
        # Each document's file, and what is in it. While there is a job, only the job uses this.
        self._kept: dict[Document, tuple[Path, Copy | None]] = {}
        self.failure: BaseException | None = None  # Of the latest attempt that has ended.
        self.found: list[Document] = []
        self.problems: list[str] = []
        with suppress(OSError):
            for folder in sorted(self._root.glob("*/"), key=lambda folder: folder.stat().st_mtime):
                if self._lock(folder):
                    self._search(folder)

    def keep(self, documents: Sequence[Document]) -> None:
        """Start to bring the copies up to date, unless that is under way. It never raises."""
        if self._job and not self._job.done():
            return
        self._finish()
        try:
            wanted = {document: Copy.of(document) for document in documents if document.is_edited}
            is_current = wanted.keys() == self._kept.keys() and all(
                copy.is_as(self._kept[document][1]) for document, copy in wanted.items()
            )
            if is_current:
                self.failure = None
            else:
                self._lock(self._own)
                self._job = self._writer.submit(self._write, wanted)
        except Exception as error:  # A copy is never worth the work that it is a copy of.
            self.failure = error

    def keep_now(self, documents: Sequence[Document]) -> None:
        """Bring the copies up to date, and wait for that."""
        self._finish()
        self.keep(documents)
        self._finish()

    def forget_found(self) -> None:
        """Once they have been taken back, or refused."""
        self.found = []
        for folder in [folder for folder in self._locks if folder != self._own]:
            self._remove(folder)

    def close(self) -> None:
        self._finish()
        self._writer.shutdown()
        for folder in list(self._locks):
            if not any(folder.glob("*.json")):
                self._remove(folder)
            else:
                self._locks.pop(folder).release()

    def _finish(self) -> None:
        if self._job:
            self._awaited.set()
            self.failure, self._job = self._job.exception(), None
            self._awaited.clear()

    def _write(self, wanted: dict[Document, Copy]) -> None:
        """One that fails does not hold up the others, and is left to be tried again."""
        failures = []
        for document in {**self._kept, **wanted}:
            new = self._own / f"{uuid.uuid4().hex}.toml"
            file, before = self._kept.setdefault(document, (new, None))
            try:
                if (copy := wanted.get(document)) is None:
                    copies.delete(file)
                    del self._kept[document]
                elif not copy.is_as(before):
                    self._kept[document] = file, None
                    copies.write(copy, file, before, self._awaited)
                    self._kept[document] = file, copy
            except Exception as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def _search(self, folder: Path) -> None:
        for note in sorted(folder.glob("*.json")):
            try:
                self.found.append(copies.read(note.with_suffix(".toml")))
            except (SandboxError, OSError, ValueError, TypeError) as error:
                aside = self._root.parent / f"unreadable-{note.stem}.toml"
                with suppress(OSError):
                    note.with_suffix(".toml").replace(aside)
                    note.unlink()
                self.problems.append(
                    f"Unsaved work cannot be opened, and is now in {aside}\n{error}"
                )

    def _lock(self, folder: Path) -> bool:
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
