"""Progress reporting for long exports."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[
    [str, float], None
]  # Takes a stage's name, and the fraction of it that is done.


def no_progress(stage: str, fraction: float) -> None:
    pass


def with_progress(items: Iterable[T], count: int, stage: str, progress: Progress) -> Iterator[T]:
    for number, item in enumerate(items):
        progress(stage, number / count)
        yield item
    progress(stage, 1.0)
