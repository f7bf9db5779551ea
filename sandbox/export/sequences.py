"""Numbered files, such as `frames/fire-%04d.png` or `fire-####.png`."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sandbox.files.access import replacing, writable, writing_to

_NUMBER = re.compile(r"%0?(\d?)d(?![a-z])|(#{2,9})")

Writer = Callable[[Path], object]


def is_numbered(path: Path) -> bool:
    return bool(_NUMBER.search(path.name))


def with_numbers(path: Path) -> Path:
    return path if is_numbered(path) else path.with_stem(f"{path.stem}-%04d")


def name_of(pattern: Path, number: int) -> Path:
    """The file for a frame. Only the pattern's last placeholder is replaced."""
    *_, place = _NUMBER.finditer(name := pattern.name)
    digits = len(place[2] or "") or int(place[1] or 0)
    return pattern.with_name(f"{name[: place.start()]}{number:0{digits}}{name[place.end() :]}")


def make_folder_for(pattern: Path, suffixes: Collection[str]) -> None:
    with writing_to(pattern):
        pattern.parent.mkdir(parents=True, exist_ok=True)
    writable(pattern, suffixes)


@contextmanager
def numbering(pattern: Path) -> Iterator[Callable[[int, Writer], None]]:
    """Yield `add(number, write)`.

    A new file appears as soon as it is whole. One that exists is replaced only at the end, so that
    a failure never leaves an old sequence with part of a new one in it.
    """
    with ExitStack() as at_the_end:

        def add(number: int, write: Writer) -> None:
            path = name_of(pattern, number)
            with ExitStack() as now:
                write((at_the_end if path.exists() else now).enter_context(replacing(path)))

        yield add
