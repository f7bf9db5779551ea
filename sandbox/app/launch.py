"""Opening the window, in the order that shows something soonest."""

import gc
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from sandbox.app.compiler import Compiler
from sandbox.editor.document import Document
from sandbox.editor.playback import Playback
from sandbox.editor.state import EditorState

if TYPE_CHECKING:
    from sandbox.app.loop import Loop


@contextmanager
def launched(document: Document) -> Iterator["Loop"]:
    with _imports_set_aside(), closing(Compiler(document.scene)) as compiler:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        from sandbox.app.window import Window

        with closing(Window()) as window:
            # Only now: importing ImGui fails on a machine that has no display's libraries.
            from sandbox.app.loop import Loop

            bench = EditorState(Playback(compiler.progress))
            bench.shelf.show(document)
            yield Loop(window, bench)


@contextmanager
def _imports_set_aside() -> Iterator[None]:
    """Spare the collector from searching all that was imported, which takes several frames."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
