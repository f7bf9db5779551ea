"""The mapping that holds a scene's objects by name."""

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from typing import TypeVar

T = TypeVar("T")


class FrozenMap(Mapping[str, T]):
    """A dict that cannot be changed, but unlike `MappingProxyType` can be pickled and hashed."""

    def __init__(self, items: Mapping[str, T] | None = None) -> None:
        self._items = dict(items or {})

    def __getitem__(self, name: str) -> T:
        return self._items[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)

    # `Mapping` has these, but calls `__getitem__` for each name.

    def __contains__(self, name: object) -> bool:
        return name in self._items

    def items(self) -> ItemsView[str, T]:
        return self._items.items()

    def values(self) -> ValuesView[T]:
        return self._items.values()

    def copy(self) -> dict[str, T]:
        return self._items.copy()
