"""Runs the real program, and between frames answers a test's questions about it.

Each line of input is a Python expression, and each line of output is its value as JSON.
"""

import hashlib
import json
import select
import sys

import numpy as np
import pygame
from imgui_bundle import imgui

from sandbox.app.loop import Loop
from sandbox.app.window import Window
from sandbox.cli import main
from sandbox.editor.inspector import Inspector
from sandbox.schema import paths
from tests.worlds import bits


def fingerprint(world):
    return hashlib.sha256(repr(bits(world)).encode()).hexdigest()


boxes = {}  # Where each widget was last drawn, by its label or its path.
state = {"np": np, "pygame": pygame, "bits": fingerprint, "boxes": boxes, "frames": 0}


def watch(owner, name, label_of):
    original = getattr(owner, name)

    def watched(*arguments, **options):
        result = original(*arguments, **options)
        is_open_menu = name == "begin_menu" and result
        if not is_open_menu:
            boxes[label_of(*arguments)] = [*imgui.get_item_rect_min(), *imgui.get_item_rect_max()]
        return result

    setattr(owner, name, watched)


def frame(loop, original=Loop.frame):
    running = original(loop)
    state.update(
        loop=loop,
        editor=loop.editor,
        playback=loop.playback,
        world=loop.playback.world,
        frames=state["frames"] + 1,
    )
    return running


def show(window, original=Window.show):
    is_asked = "loop" in state and select.select([sys.stdin], [], [], 0)[0]
    if is_asked and (question := sys.stdin.readline()):
        assert window.context.error == "GL_NO_ERROR"
        screen = window.screen()
        width, height = screen.viewport[2:]
        pixels = np.frombuffer(screen.read(viewport=screen.viewport), np.uint8)
        _ = window.context.error  # ModernGL names the wrong buffer to read a window, harmlessly.
        state["screen"] = pixels.reshape(height, width, 3)[::-1]
        answer = eval(question, state)
        print(json.dumps(answer, default=lambda value: value.tolist()), flush=True)
    original(window)


if __name__ == "__main__":
    for widget in ("button", "selectable", "invisible_button", "menu_item", "begin_menu"):
        watch(imgui, widget, lambda label, *_: label.split("###")[-1].split("  ")[-1])
    watch(Inspector, "row", lambda _, node, *__: paths.text(node.keys))
    Loop.frame, Window.show = frame, show
    main(sys.argv[1:])
