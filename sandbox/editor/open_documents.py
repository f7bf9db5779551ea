"""The open documents. One with unsaved edits stays open while another is played."""

from collections.abc import Callable
from pathlib import Path
from time import monotonic

from sandbox.editor import additions
from sandbox.editor.document import Document
from sandbox.editor.playback import Playback
from sandbox.editor.preferences import Preferences
from sandbox.editor.recovery import Recovery
from sandbox.scene.edits import Replace
from sandbox.scene.loading import bundled
from sandbox.scene.merging import free_name

_LOOK_INTERVAL = 0.2  # s


class OpenDocuments:
    def __init__(
        self, player: Playback, preferences: Preferences, say: Callable[[str], None]
    ) -> None:
        self.documents: list[Document] = []
        self.recovery = Recovery()
        self._player, self._preferences, self._say = player, preferences, say
        self._next_look, self._has_warned = 0.0, False

    @property
    def edited(self) -> list[Document]:
        return [document for document in self.documents if document.is_edited]

    def show(self, document: Document) -> None:
        self.documents = list(dict.fromkeys([*self.edited, *self._current(), document]))
        self._player.open(document)
        if document.path:
            self._preferences.note_recent(document.path)

    def open(self, source: str | Path) -> None:
        """A bundled name, or a file. Raises `SceneError`."""
        path = source.resolve() if isinstance(source, Path) else None
        same = (d for d in self.edited if d.path == path and (path or d.name == source))
        self.show(next(same, None) or Document.of(source))

    def new(self) -> None:
        self.show(
            Document(additions.new_scene(), free_name("untitled", [d.name for d in self.edited]))
        )

    def turn(self, pages: int) -> None:
        """Open the next bundled scene, or the previous."""
        names = bundled()
        now = self.documents[-1].name if self._player.progress < 1 else self._player.document.name
        self.open(names[(names.index(now) + pages) % len(names) if now in names else 0])

    def save(self, document: Document, path: Path) -> None:
        """With all its edits, even if the screen is rewound. Raises `SandboxError`."""
        document.save(document.scene, path)
        self._preferences.note_recent(path.resolve())
        self._say(f"Saved {path.resolve()}")

    def take_rival(self, document: Document, keep_mine: bool) -> None:
        """Settle a file that changed under unsaved edits. The loser is one undo away."""
        if rival := document.rival:
            if keep_mine:
                document.agree_with(rival)
                document.undo.past.append(rival)
            else:
                document.rival, document.incoming = None, rival
                self._player.submit(Replace(rival))

    def recover(self) -> None:
        self.documents += (found := self.recovery.found)
        self.show(found[-1])
        self.recovery.keep_now(self.documents)
        if self.recovery.failure is None:
            self.recovery.forget_found()
        self.recovery.found = []

    def tend(self, is_busy: bool) -> None:
        """Each frame: follow the file, and keep copies of unsaved work."""
        if monotonic() < self._next_look:
            return
        self._next_look = monotonic() + _LOOK_INTERVAL
        for document in self._current():
            if scene := document.poll():
                self._player.submit(Replace(scene))
                self._say(f"Reloaded {document.path}")
        if not is_busy:
            self.recovery.keep(self.documents)
        self._report_failure()

    def close(self, discard: bool) -> None:
        self._player.hand_over_waiting_edits()
        self.documents = [] if discard else self.documents
        self.recovery.keep_now(self.documents)
        self.recovery.close()

    def _current(self) -> list[Document]:
        return [self._player.document] if self._player.world else []

    def _report_failure(self) -> None:
        """Once, until it has worked again."""
        failure = self.recovery.failure
        if failure is not None and not self._has_warned:
            cause = str(failure) or type(failure).__name__
            self._say(f"Unsaved edits could not be recovered after a crash: {cause}")
        self._has_warned = failure is not None
