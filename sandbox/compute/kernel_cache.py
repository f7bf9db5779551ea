"""Where compiled kernels are kept between runs.

Numba notices a change to a kernel's own file only. Here a module's folder is named after every
source file that the module imports, so an edit to a helper never leaves stale code running.
"""

import atexit
import hashlib
import os
import re
import shutil
import stat
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import llvmlite.binding
import numba
import platformdirs

from sandbox.files.access import check_writable

FOLDER_VARIABLE = "PARTICLE_SANDBOX_CACHE"
_PACKAGE_PARENT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (sandbox[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_KEEP_SECONDS = 30 * 24 * 3600


@cache
def root() -> Path:
    """The user's cache folder, or else a private one among the temporary files."""
    folder = Path(
        os.environ.get(FOLDER_VARIABLE)
        or platformdirs.user_cache_dir("particle-sandbox", appauthor=False)
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        check_writable(folder)
    except OSError:
        return _private_folder()
    return folder


def _private_folder() -> Path:
    """It lasts from run to run, unless another user could have put code in it."""
    with suppress(OSError, AttributeError):
        folder = Path(tempfile.gettempdir(), f"particle-sandbox-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if (status.st_uid, status.st_mode) == (os.getuid(), stat.S_IFDIR | 0o700):
            return folder
    folder = Path(tempfile.mkdtemp(prefix="particle-sandbox-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@cache
def folder_for(module: str) -> Path:
    """The folder for a module's kernels, as compiled from today's sources for this processor."""
    digest = hashlib.sha256(
        f"{sys.version} {numba.__version__} {llvmlite.binding.get_host_cpu_name()}".encode()
    )
    for file in sorted(_sources(module, set())):
        digest.update(f"{file} {file.stat().st_mtime_ns} {_text(file)}".encode())
    return root() / "kernels" / f"{module}-{digest.hexdigest()[:12]}"


def prune(in_use: set[Path]) -> None:
    """Delete what other versions compiled more than a month ago."""
    for folder in set((root() / "kernels").glob("sandbox.*")) - in_use:
        with suppress(OSError):  # Another process may be at it too.
            if time.time() - folder.stat().st_mtime > _KEEP_SECONDS:
                shutil.rmtree(folder)


@cache
def _files(module: str) -> list[Path]:
    stem = _PACKAGE_PARENT.joinpath(*module.split("."))
    return [file for file in (stem.with_suffix(".py"), stem / "__init__.py") if file.is_file()]


def _sources(module: str, found: set[Path]) -> set[Path]:
    for file in _files(module):
        if file not in found:
            found.add(file)
            for imported, names in _IMPORT.findall(_text(file)):
                _sources(imported, found)
                for name in re.findall(r"\b[a-z_]+\b", names):  # Any of them may be a module.
                    _sources(f"{imported}.{name}", found)
    return found


@cache
def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8")
