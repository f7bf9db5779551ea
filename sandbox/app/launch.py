"""Opening the window, in the order that shows something soonest."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from sandbox.app.compiler import Compiler
from sandbox.compute.garbage import gc_frozen, gc_paused
from sandbox.editor.document import Document
from sandbox.editor.playback import Playback
from sandbox.editor.state import EditorState
from sandbox.simulation.devices import DeviceName
from sandbox.world.devices import choose_device

if TYPE_CHECKING:
    from sandbox.app.loop import Loop


@contextmanager
def launched(
    document: Document, device: DeviceName = "auto", at_home: bool = False
) -> Iterator["Loop"]:
    """`at_home` opens the home screen, with the document playing behind it."""
    with ExitStack() as stack:
        with gc_paused():
            compiler = stack.enter_context(closing(Compiler(document.scene)))
            os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
            from sandbox.app.window import Window

            window = stack.enter_context(closing(Window()))
            # Imported late: ImGui fails to import on a machine without display libraries.
            from sandbox.app.loop import Loop

            choice = choose_device(device, window.context)
            if choice.gpu:
                choice.gpu.gl.has_host = False  # The context is ours, so no binding need be kept.
            editor = EditorState(Playback(compiler.progress, choice))
            editor.documents.show(document)
            if at_home:
                editor.go_home()
            loop = stack.enter_context(closing(Loop(window, editor)))
            stack.enter_context(gc_frozen())
        yield loop
