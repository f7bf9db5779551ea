"""What we use of other libraries beyond their documented interfaces.

Each use is in one module, and its test here fails if a release changes it. Numba's are in
`tests/compute/test_numba_internals.py`.
"""

import ctypes
import subprocess
import sys

import numpy as np
import pytest
from imgui_bundle import imgui
from PIL import Image, ImageFont, ImageSequence

from sandbox.compute.gpu.moderngl_internals import function_address
from sandbox.export.pictures import gif, webp
from sandbox.export.pictures.clip import Clip
from sandbox.export.progress import no_progress
from sandbox.files.access import font_folder
from tests.editor.headless import HeadlessEditor


@pytest.mark.parametrize("module", [gif, webp], ids=["gif", "webp"])
def test_pillow_encodes_frames_that_come_one_at_a_time(module, tmp_path):
    """`gif.py` uses Pillow's legacy frame encoder, and `webp.py` swaps an image's pixels."""
    colors = [(255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)]
    frames = (np.full((6, 10, 4), color, np.uint8) for color in colors)
    module.write(tmp_path / "clip", Clip(frames, 3, 20, (10, 6), False), no_progress)
    with Image.open(tmp_path / "clip") as image:
        assert (image.size, image.info["loop"]) == ((10, 6), 0)
        for frame, color in zip(ImageSequence.Iterator(image), colors, strict=True):
            assert frame.convert("RGBA").getpixel((5, 3)) == pytest.approx(color, abs=4)
            assert frame.info["duration"] == 50


def test_pygames_sdl_is_found_and_has_the_functions_that_we_call():
    """`app/sdl.py` falls back silently, so nothing else would notice."""
    from sandbox.app import sdl

    for name in ("GL_GetDrawableSize", "GL_SetSwapInterval", "GetDisplayDPI"):
        assert hasattr(sdl._library(), f"SDL_{name}")


@pytest.mark.parametrize(
    ("file", "family"),
    [
        ("Roboto/Roboto-Regular.ttf", "Roboto"),
        ("Font_Awesome_6_Free-Solid-900.otf", "Font Awesome"),
    ],
)
def test_imgui_bundle_ships_our_fonts(file, family):
    assert ImageFont.truetype(font_folder() / file).getname()[0].startswith(family)


def test_escape_closes_a_menu(context):
    """`editor/overlay.py` does this through `imgui.internal`."""
    app = HeadlessEditor(context, "box")
    app.frame()
    app.drag((110, 26))  # A menu.
    assert imgui.is_popup_open("", imgui.PopupFlags_.any_popup.value)
    imgui.get_io().add_key_event(imgui.Key.escape, True)
    app.frame()
    assert not imgui.is_popup_open("", imgui.PopupFlags_.any_popup.value)


def test_moderngl_loads_opengl_functions(context):
    function_type = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)(ctypes.c_char_p, ctypes.c_int)
    gl_version = function_type(function_address(context, "glGetString"))(0x1F02)
    assert gl_version.decode() == context.info["GL_VERSION"]
    _ = context.error  # `info` asks for limits that OpenGL 3.3 does not have.


@pytest.mark.usefixtures("shared_context")
def test_a_headless_context_leaves_moderngls_default_alone():
    script = """import moderngl
from sandbox.compute.gpu import context
from contextlib import nullcontext
guard, context.keeping_default_context = context.keeping_default_context, nullcontext
hosts = context.headless_context()
context.keeping_default_context = guard
context.headless_context()
assert moderngl.get_context() is hosts"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
