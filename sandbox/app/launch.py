"""Opening the window, in the order that shows something soonest."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from sandbox.app.compiler import Compiler
from sandbox.editor.player import Player
from sandbox.scene.document import Scene

if TYPE_CHECKING:
    from sandbox.app.loop import Loop


@contextmanager
def launched(scene: Scene, name: str) -> Iterator["Loop"]:
    with closing(Compiler(scene)) as compiler:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        from sandbox.app.window import Window

        with closing(Window()) as window:
            # Only now: importing ImGui fails on a machine that has no display's libraries.
            from sandbox.app.loop import Loop

            player = Player(compiler.progress)
            player.open(scene, name)
            yield Loop(window, player)
