"""The open documents. One with unsaved edits stays open while another is played."""

from collections.abc import Callable
from pathlib import Path
from time import monotonic

from sandbox.editor import additions, catalogue
from sandbox.editor.document import Document
from sandbox.editor.playback import Playback
from sandbox.editor.preferences import Preferences
from sandbox.editor.recovery import Recovery
from sandbox.scene.document import Scene
from sandbox.scene.edits import Replace
from sandbox.scene.merging import free_name
from sandbox.scene.saved_state import SavedState
from sandbox.world import World, runtime_of
from sandbox.world.standing import state_of

_POLL_INTERVAL = 0.2  # s


class OpenDocuments:
    def __init__(
        self, playback: Playback, preferences: Preferences, notify: Callable[[str], None]
    ) -> None:
        self.all: list[Document] = []
        self.recovery = Recovery()
        self.has_new_choice = False  # One has been shown since the home screen cleared this.
        self._playback, self._preferences, self._notify = playback, preferences, notify
        self._next_poll, self._has_warned = 0.0, False

    @property
    def edited(self) -> list[Document]:
        return [document for document in self.all if document.is_edited]

    def show(self, document: Document) -> None:
        self.all = list(dict.fromkeys([*self.edited, *self._current(), document]))
        self._playback.open(document)
        self.has_new_choice = True
        if document.path:
            self._preferences.add_recent(document.path)

    def open(self, source: str | Path) -> None:
        """Open a bundled name or a file. Raises `SceneError`."""
        path = source.resolve() if isinstance(source, Path) else None
        same = (d for d in self.edited if d.path == path and (path or d.name == source))
        self.show(next(same, None) or Document.of(source))

    def new(self) -> None:
        self.show(
            Document(additions.new_scene(), free_name("untitled", [d.name for d in self.edited]))
        )

    def open_bundled(self, offset: int) -> None:
        """Open the next bundled scene, or the previous, in the browser's order."""
        names = [listing.name for listing in catalogue.listings()]
        current = self.all[-1].name if self._playback.progress < 1 else self._playback.document.name
        self.open(names[(names.index(current) + offset) % len(names) if current in names else 0])

    def save(self, document: Document, path: Path) -> None:
        """Save every edit, even while rewound. Raises `SandboxError`."""
        is_shown = document in self._current()
        history = self._playback.history if is_shown else document.waiting
        state = document.state.content if document.state else None
        if history and document.keeps_state:
            state = _state_under(document.scene, history.world)
        document.save(document.scene, path, state if document.keeps_state else None)
        self._preferences.add_recent(path.resolve())
        self._notify(f"Saved {path.resolve()}" + ", as it stands" * document.keeps_state)

    def resolve_conflict(self, document: Document, keep_mine: bool) -> None:
        """Choose between unsaved edits and a changed file. Undo restores the other."""
        if conflicting := document.conflicting:
            if keep_mine:
                document.mark_saved(conflicting)
                document.undo.past.append(conflicting)
            else:
                document.conflicting, document.incoming = None, conflicting
                self._playback.submit(Replace(conflicting))

    def recover(self) -> None:
        self.all += (found := self.recovery.found)
        self.show(found[-1])
        self.recovery.save_now(self.all)
        if self.recovery.failure is None:
            self.recovery.discard_found()
        self.recovery.found = []

    def update(self, is_busy: bool) -> None:
        """Reload a changed file and autosave. Call it each frame."""
        if monotonic() < self._next_poll:
            return
        self._next_poll = monotonic() + _POLL_INTERVAL
        for document in self._current():
            if scene := document.poll():
                self._playback.submit(Replace(scene))
                self._notify(f"Reloaded {document.path}")
        if not is_busy:
            self.recovery.save_in_background(self.all)
        self._report_failure()

    def close(self, discard: bool) -> None:
        self._playback.flush_pending_edits()
        self.all = [] if discard else self.all
        self.recovery.save_now(self.all)
        self.recovery.close()

    def _current(self) -> list[Document]:
        return [self._playback.document] if self._playback.world else []

    def _report_failure(self) -> None:
        """Warn once, and again only after an autosave has succeeded."""
        failure = self.recovery.failure
        if failure is not None and not self._has_warned:
            cause = str(failure) or type(failure).__name__
            self._notify(f"Unsaved edits could not be recovered after a crash: {cause}")
        self._has_warned = failure is not None


def _state_under(scene: Scene, world: World) -> SavedState:
    """One that fits `scene`, whose last edits a rewound world has yet to meet."""
    if scene is world.scene:
        return state_of(runtime_of(world))
    mark = world.snapshot()
    try:
        world.apply(Replace(scene))
        return state_of(runtime_of(world))
    finally:
        world.restore(mark)
