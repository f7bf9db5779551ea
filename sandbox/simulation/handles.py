"""What scripts hold in place of a world's emitters and bodies, which come and go."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Generic, TypeVar

from sandbox.errors import SandboxError

T = TypeVar("T")
H = TypeVar("H")


class Handle(Generic[T]):
    """It follows an actor through a rename, and its name through a removal and a restore."""

    def __init__(self, find: Callable[[], Mapping[str, T]], name: str) -> None:
        self._find, self._last = find, find()[name]
        self._names = [name]  # Those that it has had, newest first.

    @property
    def _actor(self) -> T:
        actors = self._find()
        if actors.get(self._names[0]) is not self._last:
            renamed = [name for name, actor in actors.items() if actor is self._last]
            name = next((name for name in renamed + self._names if name in actors), None)
            if name is None:
                raise SandboxError(f'"{self._names[0]}" is no longer in the world')
            self._names, self._last = list(dict.fromkeys([name, *self._names])), actors[name]
        return self._last


class Handles(Mapping[str, H]):
    """A live, read-only view by name."""

    def __init__(self, names: Callable[[], Iterable[str]], handle: Callable[[str], H]) -> None:
        self._names, self._handle = names, handle

    def __getitem__(self, name: str) -> H:
        return self._handle(name)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._names()))

    def __len__(self) -> int:
        return len(list(self._names()))

    def __repr__(self) -> str:
        return repr(dict(self))
