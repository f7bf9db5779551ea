"""Undo and redo. Scenes share all that an edit left alone, so keeping many is cheap."""

from collections import deque
from collections.abc import Callable

from sandbox.scene.document import Scene

_MAX_DEPTH = 500


class Undo:
    def __init__(self) -> None:
        self.past: deque[Scene] = deque(maxlen=_MAX_DEPTH)
        self.future: list[Scene] = []
        self._is_group_open = False

    def record(self, before: Scene) -> None:
        """Record the scene before an edit. Edits until `end_group` are undone as one."""
        if not self._is_group_open:
            self.past.append(before)
        self.future.clear()
        self._is_group_open = True

    def revise(self, change: Callable[[Scene], Scene]) -> None:
        """Make a change to every scene, which is thus never undone."""
        self.past = deque(map(change, self.past), _MAX_DEPTH)
        self.future = [*map(change, self.future)]

    def end_group(self) -> None:
        self._is_group_open = False

    def back(self, current: Scene) -> Scene:
        self.end_group()
        self.future.append(current)
        return self.past.pop()

    def forward(self, current: Scene) -> Scene:
        self.end_group()
        self.past.append(current)
        return self.future.pop()
