"""What scripts hold in place of a world's emitters and bodies, which come and go."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Generic, TypeVar

from sandbox.errors import SandboxError

T = TypeVar("T")
H = TypeVar("H")


class Handle(Generic[T]):
    """It follows a thing through a rename, and its name through a removal and a restore."""

    def __init__(self, find: Callable[[], Mapping[str, T]], name: str) -> None:
        self._find, self._last = find, find()[name]
        self._names = [name]  # Those that it has had, newest first.

    @property
    def _actor(self) -> T:
        things = self._find()
        if things.get(self._names[0]) is not self._last:
            renamed = [name for name, thing in things.items() if thing is self._last]
            name = next((name for name in renamed + self._names if name in things), None)
            if name is None:
                raise SandboxError(f'"{self._names[0]}" is no longer in the world')
            self._names, self._last = list(dict.fromkeys([name, *self._names])), things[name]
        return self._last


class Handles(Mapping[str, H]):
    """A live, read-only view by name."""

    def __init__(
        self,
        find: Callable[[], Mapping[str, T]],
        handle: Callable[[Callable[[], Mapping[str, T]], str], H],
    ) -> None:
        self._find: Callable[[], Mapping[str, object]] = find
        self._handle: Callable[[str], H] = partial(handle, find)

    def __getitem__(self, name: str) -> H:
        return self._handle(name)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._find()))

    def __len__(self) -> int:
        return len(self._find())

    def __repr__(self) -> str:
        return repr(dict(self))
