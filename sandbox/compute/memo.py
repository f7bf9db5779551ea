"""A cache of one value."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    _last: tuple[object, T] | None = None

    def of(self, key: object, make: Callable[[], T]) -> T:
        """The value is made again only if `key`, which is all that it follows from, has changed."""
        if self._last is None or self._last[0] != key:
            self._last = key, make()
        return self._last[1]
