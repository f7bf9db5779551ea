"""Reading and writing users' files."""

import errno
import importlib.util
import math
import os
import shutil
import stat
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from sandbox import limits
from sandbox.errors import SandboxError

_PACKAGE = Path(__file__).parents[1]
# Latin-1 decodes any bytes, so a comment in another code page cannot make a file unreadable.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]


def bundled_folder(name: str) -> Path:
    """`shaders` or `assets`: inside the package in a wheel, and beside it in a clone."""
    inside = _PACKAGE / name
    return inside if inside.is_dir() else _PACKAGE.parent / name


def font_folder() -> Path:
    """imgui-bundle's fonts, found without the import, which needs a display's libraries."""
    spec = importlib.util.find_spec("imgui_bundle")
    assert spec and spec.origin  # noqa: PT018
    return Path(spec.origin).parent / "assets" / "fonts"


def as_typed(path: str | os.PathLike[str]) -> Path:
    """A path with `~` expanded. A name that only starts with one, such as `~draft.png`, stays."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises for those)


def check_size(path: Path, limit: int = limits.FILE_BYTES) -> None:
    """Raises OSError for a file that is too large, or is a pipe or a device, and may not end."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is a folder" if path.is_dir() else "it is not a plain file")
    if status.st_size > limit:
        size = f"{status.st_size / limits.MEGABYTE:,.1f} MB"
        raise OSError(errno.EINVAL, f"it is {size}, and the limit is {limits.in_words(limit)}")


def read_text(path: Path, limit: int = limits.FILE_BYTES) -> str:
    """A file's text with plain line ends, from UTF-8, UTF-16 or Windows-1252. Raises OSError."""
    from charset_normalizer import from_bytes

    check_size(path, limit)
    matches = from_bytes(
        path.read_bytes(), cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # The best comes first, but in a short file "Δ" can score below its bytes as Windows-1252.
    best = max(matches, key=lambda match: match.encoding == "utf_8" and not str(match).isascii())
    return str(best).replace("\r\n", "\n").replace("\r", "\n")


def check_writable(folder: Path) -> None:
    """Raises OSError. On Windows, `tempfile` would retry a read-only folder almost for ever."""
    probe = folder / f".{uuid.uuid4().hex[:12]}.part"
    probe.touch(exist_ok=False)
    probe.unlink()


def writable(path: str | os.PathLike[str], suffixes: Collection[str]) -> Path:
    """The path, once its suffix and its folder have been checked. Call it before any long work."""
    target = as_typed(path)
    if target.suffix.lower() not in suffixes:
        raise SandboxError(f"{target}: expected a name that ends in {', '.join(suffixes)}")
    with writing_to(target):
        if not target.parent.is_dir():
            raise SandboxError(f"{target}: there is no folder {target.parent}")
        if target.is_dir():
            raise SandboxError(f"{target}: it is a folder")
        check_writable(target.parent)
    return target


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn an OSError into a `SandboxError` about this file."""
    try:
        yield
    except OSError as error:
        raise SandboxError(f"{path}: cannot be written: {error.strerror or error}") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write atomically: yield a temporary path, which replaces `path` only on success."""
    with writing_to(path):
        target = path.resolve()
        if target.exists() and not target.is_file():
            raise OSError(errno.EEXIST, "it is not a plain file")
        draft = target.with_name(f".{uuid.uuid4().hex[:12]}.part")
        try:
            yield draft
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
