"""Autosaves, and their recovery after a crash.

Each running window has a folder, and holds a lock on it. The system drops the lock however the
process ends, so a folder that can be locked belongs to a window that is gone.
"""

import shutil
import uuid
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event

import filelock

from sandbox.editor import autosave
from sandbox.editor.autosave import Autosave
from sandbox.editor.document import Document
from sandbox.editor.preferences import user_folder
from sandbox.errors import SandboxError


class Recovery:
    def __init__(self) -> None:
        self._root = user_folder("state") / "recovery"
        self._folder = self._root / uuid.uuid4().hex
        self._locks: dict[Path, filelock.BaseFileLock] = {}
        self._writer, self._is_awaited = ThreadPoolExecutor(1, "autosave"), Event()
        self._job: Future[None] | None = None
        # Each document's autosave file and its contents. A running job has sole access.
        self._written: dict[Document, tuple[Path, Autosave | None]] = {}
        self.failure: BaseException | None = None  # From the last finished autosave.
        self.found: list[Document] = []
        self.problems: list[str] = []
        with suppress(OSError):
            for folder in sorted(self._root.glob("*/"), key=lambda folder: folder.stat().st_mtime):
                if self._lock(folder):
                    self._read_folder(folder)

    def save_in_background(self, documents: Sequence[Document]) -> None:
        """Start updating the autosaves, unless an update is running. Never raises."""
        if self._job and not self._job.done():
            return
        self._wait()
        try:
            wanted = {
                document: Autosave.of(document) for document in documents if document.is_edited
            }
            is_current = wanted.keys() == self._written.keys() and all(
                save.is_same_as(self._written[document][1]) for document, save in wanted.items()
            )
            if is_current:
                self.failure = None
            else:
                self._lock(self._folder)
                self._job = self._writer.submit(self._write, wanted)
        except Exception as error:  # A failed autosave must not crash the editor.
            self.failure = error

    def save_now(self, documents: Sequence[Document]) -> None:
        """Update the autosaves, and wait until they are written."""
        self._wait()
        self.save_in_background(documents)
        self._wait()

    def discard_found(self) -> None:
        """Delete the autosaves of earlier windows, once recovered or declined."""
        self.found = []
        for folder in [folder for folder in self._locks if folder != self._folder]:
            self._remove(folder)

    def close(self) -> None:
        self._wait()
        self._writer.shutdown()
        for folder in list(self._locks):
            if not any(folder.glob("*.json")):
                self._remove(folder)
            else:
                self._locks.pop(folder).release()

    def _wait(self) -> None:
        if self._job:
            self._is_awaited.set()
            self.failure, self._job = self._job.exception(), None
            self._is_awaited.clear()

    def _write(self, wanted: dict[Document, Autosave]) -> None:
        """A document that fails does not stop the others, and is retried next time."""
        failures = []
        for document in {**self._written, **wanted}:
            new = self._folder / f"{uuid.uuid4().hex}.toml"
            file, before = self._written.setdefault(document, (new, None))
            try:
                if (save := wanted.get(document)) is None:
                    autosave.delete(file)
                    del self._written[document]
                elif not save.is_same_as(before):
                    self._written[document] = file, None
                    autosave.write(save, file, before, self._is_awaited)
                    self._written[document] = file, save
            except Exception as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def _read_folder(self, folder: Path) -> None:
        for metadata_file in sorted(folder.glob("*.json")):
            try:
                self.found.append(autosave.read(metadata_file.with_suffix(".toml")))
            except (SandboxError, OSError, ValueError, TypeError) as error:
                moved_to = self._root.parent / f"unreadable-{metadata_file.stem}.toml"
                with suppress(OSError):
                    metadata_file.with_suffix(".toml").replace(moved_to)
                    metadata_file.unlink()
                self.problems.append(
                    f"Unsaved work cannot be opened, and is now in {moved_to}\n{error}"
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
