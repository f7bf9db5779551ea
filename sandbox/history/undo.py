"""Undo and redo. Scenes share all that an edit left alone, so keeping many is cheap."""

from collections import deque

from sandbox.scene.document import Scene

_DEPTH = 500


class Undo:
    def __init__(self) -> None:
        self.past: deque[Scene] = deque(maxlen=_DEPTH)
        self.future: list[Scene] = []
        self._is_open = False

    def note(self, before: Scene) -> None:
        """An edit was made to `before`. All those until the next `seal` are undone as one."""
        if not self._is_open:
            self.past.append(before)
        self.future.clear()
        self._is_open = True

    def seal(self) -> None:
        self._is_open = False

    def back(self, current: Scene) -> Scene:
        self.seal()
        self.future.append(current)
        return self.past.pop()

    def forward(self, current: Scene) -> Scene:
        self.seal()
        self.past.append(current)
        return self.future.pop()
