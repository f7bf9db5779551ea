"""Reading and writing users' files."""

import codecs
import importlib.util
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sandbox.core.errors import SandboxError

_PACKAGE = Path(__file__).parents[1]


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


def read_text(path: Path) -> str:
    """A file's text with plain line ends, from UTF-8, UTF-16 or Windows-1252. Raises OSError."""
    data = path.read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    else:
        encoding = "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only if all goes well."""
    target = path.resolve()
    draft = target.parent / f".{target.stem}.{os.getpid()}.part{target.suffix}"
    try:
        try:
            yield draft
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SandboxError(f"{path}: cannot be written: {error.strerror or error}") from error
