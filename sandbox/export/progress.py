"""How a long export reports on itself."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, float], None]  # What it is doing, and the share of that which is done.


def unreported(stage: str, share: float) -> None:
    pass


def counted(items: Iterable[T], count: int, stage: str, progress: Progress) -> Iterator[T]:
    for number, item in enumerate(items):
        progress(stage, number / count)
        yield item
    progress(stage, 1.0)
