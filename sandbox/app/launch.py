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
    with _gc_frozen(), closing(Compiler(document.scene)) as compiler:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        from sandbox.app.window import Window

        with closing(Window()) as window:
            # Imported late: ImGui fails to import on a machine without display libraries.
            from sandbox.app.loop import Loop

            editor = EditorState(Playback(compiler.progress))
            editor.documents.show(document)
            yield Loop(window, editor)


@contextmanager
def _gc_frozen() -> Iterator[None]:
    """Keep the garbage collector from scanning imported objects, which takes several frames."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
