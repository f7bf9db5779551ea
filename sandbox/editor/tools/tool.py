"""The base class of tools."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from sandbox.compute.arrays import Array
from sandbox.editor.pointer import Pointer, Viewport
from sandbox.editor.state import EditorState


class Cursor(NamedTuple):
    """In UI points."""

    rings: Sequence[tuple[Array, float]] = ()  # Centres and radii.
    path: Sequence[Array] = ()
    shapes: Sequence[Array] = ()  # Convex outlines, (n, 2), which are filled faintly.
    color: str = ""  # In place of the theme's accent.
    words: str = ""  # Beside the middle of its path.


class Tool:
    name: ClassVar[str]
    key: ClassVar[str]
    icon: ClassVar[str]
    help: ClassVar[str]

    def __init__(self, editor: EditorState) -> None:
        self.editor, self.chosen = editor, ""

    def options(self) -> list[str]:
        """The first is the default. Pressing the tool's key again selects the next."""
        return []

    @property
    def option(self) -> str:
        options = self.options()
        return self.chosen if self.chosen in options else next(iter(options), "")

    @property
    def hint(self) -> str:
        """Its help, for the option in use."""
        return self.help

    def scroll(self, notches: float) -> bool:
        """Return True to take the wheel. Otherwise it zooms."""
        return False

    def press(self, pointer: Pointer) -> bool:
        """Return True to capture the drag. Otherwise a drag orbits, and a click calls `click`."""
        return False

    def drag(self, pointer: Pointer) -> None:
        """Called each frame from the press on, even if the mouse is still."""

    def release(self, pointer: Pointer) -> None:
        pass

    def click(self, pointer: Pointer) -> None:
        pass

    def cursor(self, pointer: Pointer) -> Cursor:
        return Cursor([(pointer.at, 10)])

    def lasting(self, viewport: Viewport) -> Cursor:
        """What it shows while it is in use, wherever the pointer is."""
        return Cursor()

    def _node_cursor(self, pointer: Pointer, within: float = 18) -> Cursor:
        pick = pointer.node(self.editor.world, within, may_wait=False)
        return Cursor([(pointer.viewport.project(pick.position)[0][0], 8)] if pick else [])
