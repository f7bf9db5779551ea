"""SDL calls that pygame does not expose. Each has a fallback, in case the library is not found."""

import ctypes
from contextlib import suppress
from functools import cache
from pathlib import Path

import pygame

_IGNORE_ERROR = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: 0)


def drawable_size(window: pygame.Window) -> tuple[int, int]:
    """In pixels. On a high-DPI screen that is more than `window.size`, which is in points."""
    if (sdl := _library()) and (handle := sdl.SDL_GetWindowFromID(window.id)):
        width, height = ctypes.c_int(), ctypes.c_int()
        sdl.SDL_GL_GetDrawableSize(
            ctypes.c_void_p(handle), ctypes.byref(width), ctypes.byref(height)
        )
        return max(width.value, 1), max(height.value, 1)
    return window.size


def ask_for_vsync() -> bool:
    sdl = _library()
    return sdl is not None and sdl.SDL_GL_SetSwapInterval(1) == 0


def dots_per_inch() -> float:
    across = ctypes.c_float(96)
    if sdl := _library():
        sdl.SDL_GetDisplayDPI(0, None, ctypes.byref(across), None)
    return across.value


def survive_x11_errors() -> None:
    """With no OpenGL driver, Xlib would end the process before SDL could report it."""
    with suppress(OSError):
        ctypes.CDLL("libX11.so.6").XSetErrorHandler(_IGNORE_ERROR)


@cache
def _library() -> ctypes.CDLL | None:
    folder = Path(pygame.__file__).parent
    for path in (folder / "SDL2.dll", *folder.glob(".dylibs/libSDL2-2*"), pygame.base.__file__):
        with suppress(OSError, AttributeError):
            library = ctypes.CDLL(str(path))
            library.SDL_GetWindowFromID.restype = ctypes.c_void_p
            return library
    return None
