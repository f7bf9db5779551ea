"""A scene that is open: its file, its undo history, and whether the two have parted."""

from pathlib import Path

from sandbox.errors import SandboxError
from sandbox.files.access import read_text
from sandbox.history.undo import Undo
from sandbox.scene.document import SECTIONS, Origin, Scene, origin_of, with_origin
from sandbox.scene.loading import BUNDLED_FOLDER, load
from sandbox.scene.saving import save
from sandbox.schema import tree
from sandbox.schema.assets import Asset

_Stamp = list[tuple[int, int] | None]


class Document:
    def __init__(self, scene: Scene, name: str, path: Path | None = None) -> None:
        """A bundled or new scene has no `path`."""
        self.name, self.scene, self.undo = name, scene, Undo()
        self.path = (
            None
            if path is None or path.resolve().parent == BUNDLED_FOLDER.resolve()
            else path.resolve()
        )
        self.error = ""  # Why its file cannot be read as it now is.
        self.rival: Scene | None = None  # Its file, which changed while it had unsaved edits.
        self.incoming: Scene | None = None  # Its file's new scene, which has yet to be played.
        self.displaced: Scene | None = None  # Unsaved edits that a change in the past dropped.
        self.agree_with(scene)

    @classmethod
    def of(cls, source: str | Path, loaded: Scene | None = None) -> "Document":
        """By a bundled name or a path, unless it is `loaded` already. Raises `SceneError`."""
        scene = loaded or load(source)
        folder = origin_of(scene).folder
        return cls(scene, Path(source).stem, None if folder is None else folder / Path(source).name)

    @property
    def title(self) -> str:
        return self.scene.title or self.name

    @property
    def is_edited(self) -> bool:
        return self.work is not self.saved

    @property
    def work(self) -> Scene:
        """What a crash should not lose."""
        is_same = self.scene is self.saved or _runs_alike(self.scene, self.saved)
        return (self.displaced or self.saved) if is_same else self.scene

    def agree_with(self, scene: Scene) -> None:
        """Take `scene` for what the file holds."""
        self.saved, self.rival, self.error = scene, None, ""
        self.incoming = self.displaced = None
        assets = (node.value for node in tree.walk(tree.root(scene)))
        self._watched = [asset.path for asset in assets if isinstance(asset, Asset)]
        self._read = self._seen = self._stamp()

    def save(self, scene: Scene, path: Path) -> None:
        """Raises `SandboxError`, and then nothing has changed."""
        # An undo may have brought back a scene that knows only the file's older comments.
        save(with_origin(scene, origin_of(self.rival or self.saved)), path)
        self.path, self.name = path.resolve(), path.stem
        self.agree_with(with_origin(scene, Origin(read_text(path), path.absolute().parent)))

    @property
    def can_overwrite(self) -> bool:
        """Whether it has a file that holds nothing that it has not seen."""
        return (
            bool(self.path)
            and not (self.rival or self.error or self.incoming)
            and self._stamp() == self._read
        )

    def poll(self) -> Scene | None:
        """The file's new scene, if it has changed and nothing would be lost by taking it."""
        # An editor may empty a file before it writes it, so a change must last for two looks.
        before, self._seen = self._seen, self._stamp()
        if self.path is None or self._seen == self._read or self._seen != before:
            return None
        self._read = self._seen
        try:
            scene = load(self.path)
        except SandboxError as error:
            self.error = str(error)
            return None
        if self.is_edited and scene not in (self.saved, self.scene):
            self.rival, self.error = scene, ""
            return None
        if self.is_edited:
            self.agree_with(scene)
            return None
        self.incoming = scene
        return scene

    def _stamp(self) -> _Stamp:
        return [_stamp_of(path) for path in (self.path, *self._watched) if path]


def _runs_alike(a: Scene, b: Scene) -> bool:
    """Equal scenes may have their things in another order, which bears on a run."""
    return a == b and all(list(getattr(a, each)) == list(getattr(b, each)) for each in SECTIONS)


def _stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
