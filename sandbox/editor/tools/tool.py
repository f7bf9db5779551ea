from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from sandbox.compute.arrays import Array
from sandbox.editor.pointer import Pointer
from sandbox.editor.state import EditorState


class Cursor(NamedTuple):
    """In the overlay's points."""

    rings: Sequence[tuple[Array, float]] = ()  # Centres and radii.
    path: Sequence[Array] = ()


class Tool:
    name: ClassVar[str]
    key: ClassVar[str]
    icon: ClassVar[str]
    help: ClassVar[str]

    def __init__(self, bench: EditorState) -> None:
        self.bench, self.chosen = bench, ""

    def options(self) -> list[str]:
        """The first is the default. Pressing its key again takes the next."""
        return []

    @property
    def option(self) -> str:
        options = self.options()
        return self.chosen if self.chosen in options else next(iter(options), "")

    def press(self, pointer: Pointer) -> bool:
        """Whether it takes the drag. If not, a drag orbits, and a click comes to `click`."""
        return False

    def drag(self, pointer: Pointer) -> None:
        """Each frame from the press on, moving or not."""

    def release(self, pointer: Pointer) -> None:
        pass

    def click(self, pointer: Pointer) -> None:
        pass

    def cursor(self, pointer: Pointer) -> Cursor:
        return Cursor([(pointer.at, 10)])

    def _node_cursor(self, pointer: Pointer, within: float = 18) -> Cursor:
        pick = pointer.node(self.bench.world, within)
        return Cursor([(pointer.lens.project(pick.position)[0][0], 8)] if pick else [])
