"""An open scene: its file, its undo history, and its unsaved edits."""

from pathlib import Path

from sandbox.errors import SandboxError
from sandbox.files.access import read_text
from sandbox.history.rewind import RewindHistory
from sandbox.history.undo import Undo
from sandbox.scene.document import SECTIONS, Origin, Scene, origin_of, with_origin, with_state
from sandbox.scene.effects import files_of
from sandbox.scene.loading import BUNDLED_FOLDER, load
from sandbox.scene.saved_state import SavedState
from sandbox.scene.saving import save, save_with_state
from sandbox.schema import tree
from sandbox.schema.assets import Asset

_Stamp = list[tuple[int, int] | None]


class Document:
    saved: Scene  # What its file holds, but for the state.

    def __init__(self, scene: Scene, name: str, path: Path | None = None) -> None:
        """A bundled or new scene has no `path`."""
        self.name, self.scene, self.undo = name, scene, Undo()
        self.path = (
            None
            if path is None or path.resolve().parent == BUNDLED_FOLDER.resolve()
            else path.resolve()
        )
        self.error = ""  # Why the file cannot be loaded, if it cannot.
        self.conflicting: Scene | None = None  # The file, changed under unsaved edits.
        self.incoming: Scene | None = None  # The reloaded file, not yet applied to the world.
        self.dropped_edits: Scene | None = None  # Unsaved edits undone by branching off.
        # Whether it is saved as it stands. The brush turns this on.
        self.keeps_state = bool(scene.state) or scene.play.tool == "brush"
        # Its scenes name the state that their world began from, though a save has replaced that.
        self._first_state = self._file_state = scene.state
        self.has_unsaved_state = False  # Something has been poured or moved since it last was.
        self.waiting: RewindHistory | None = None  # Its world, while another is played.
        self.mark_saved(scene)

    @classmethod
    def of(cls, source: str | Path, loaded: Scene | None = None) -> "Document":
        """Open a bundled name or a path, unless already `loaded`. Raises `SceneError`."""
        scene = loaded or load(source)
        folder = origin_of(scene).folder
        return cls(scene, Path(source).stem, None if folder is None else folder / Path(source).name)

    @property
    def title(self) -> str:
        return self.scene.title or self.name

    @property
    def is_edited(self) -> bool:
        return self.has_unsaved_state or self.scene_to_keep is not self.saved

    @property
    def state(self) -> Asset[SavedState] | None:
        """What its next world starts from: the file's, unless an edit has named another."""
        return self._file_state if self.scene.state == self._first_state else self.scene.state

    @property
    def needs_its_world(self) -> bool:
        """Whether its next save should have things as they stand now."""
        return self.keeps_state and self.is_edited

    def start_from_state(self) -> Scene:
        """The scene for a new world. Undo then leads only to scenes that start as it does."""
        first, state = self._first_state, self.state

        def updated(scene: Scene) -> Scene:
            return with_state(scene, state) if scene.state == first else scene

        if self.scene.state == first != state:
            self.scene, self.saved = updated(self.scene), updated(self.saved)
            self.conflicting = self.conflicting and updated(self.conflicting)
            self.dropped_edits = self.dropped_edits and updated(self.dropped_edits)
            self.undo.revise(updated)
            self._first_state = state
        return self.scene

    @property
    def scene_to_keep(self) -> Scene:
        """The scene to autosave."""
        is_same = self.scene is self.saved or _equal_in_order(self.scene, self.saved)
        return (self.dropped_edits or self.saved) if is_same else self.scene

    def mark_saved(self, scene: Scene) -> None:
        """Record that the file now holds `scene`."""
        self.saved, self.conflicting, self.error = scene, None, ""
        self.incoming = self.dropped_edits = None
        assets = (node.value for node in tree.walk(tree.root(scene)))
        self._watched = [
            f.path for each in assets if isinstance(each, Asset) for f in files_of(each)
        ]
        self._loaded_stamp = self._polled_stamp = self._stamp()

    def save(self, scene: Scene, path: Path, state: SavedState | None = None) -> None:
        """Raises `SandboxError`, leaving the document and its file unchanged."""
        for name, effect in scene.effects.items():
            if path.resolve() in (asset.path for asset in files_of(effect.file)):
                raise SandboxError(f'cannot save as {path}: the effect "{name}" plays that file')
        # Undo may have restored a scene that has an older version of the file's comments.
        written = with_origin(with_state(scene, None), origin_of(self.conflicting or self.saved))
        if state:
            self._file_state = save_with_state(written, state, path)
        else:
            save(written, path)
            self._file_state = None
        self._first_state, self.has_unsaved_state = scene.state, False
        self.path, self.name = path.resolve(), path.stem
        self.mark_saved(with_origin(scene, Origin(read_text(path), path.absolute().parent)))

    @property
    def can_overwrite(self) -> bool:
        """Whether it has a file, and that file is unchanged since it was last loaded or saved."""
        return (
            bool(self.path)
            and not (self.conflicting or self.error or self.incoming)
            and self._stamp() == self._loaded_stamp
        )

    def poll(self) -> Scene | None:
        """The file's new scene, if it has changed and reloading would lose no edits."""
        # A text editor may truncate a file before writing it, so a change must last two polls.
        before, self._polled_stamp = self._polled_stamp, self._stamp()
        if (
            self.path is None
            or self._polled_stamp == self._loaded_stamp
            or self._polled_stamp != before
        ):
            return None
        self._loaded_stamp = self._polled_stamp
        try:
            scene = load(self.path)
        except SandboxError as error:
            self.error = str(error)
            return None
        self.keeps_state |= bool(scene.state) and scene.state != self._file_state
        self._file_state, scene = scene.state, with_state(scene, self._first_state)
        if self.is_edited and scene not in (self.saved, self.scene):
            self.conflicting, self.error = scene, ""
            return None
        if self.is_edited:
            self.mark_saved(scene)
            return None
        self.incoming = scene
        return scene

    def _stamp(self) -> _Stamp:
        return [_stamp_of(path) for path in (self.path, *self._watched) if path]


def _equal_in_order(a: Scene, b: Scene) -> bool:
    """Scene equality ignores the order of objects, but the simulation does not."""
    return a == b and all(list(getattr(a, each)) == list(getattr(b, each)) for each in SECTIONS)


def _stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
