"""Getting an OpenGL context with no window."""

import sys
from typing import Any

import moderngl

from sandbox.errors import MachineError
from sandbox.render.moderngl_internals import keeping_default_context

# Users have the versioned libraries; the plain names come only with development packages.
LINUX_LIBRARIES = {"libgl": "libGL.so.1"} if sys.platform == "linux" else {}
_ADVICE = {
    "linux": "On Debian or Ubuntu: sudo apt install libgl1 libegl1 libegl-mesa0 libgl1-mesa-dri",
    "win32": "Install your graphics card's driver. Remote desktops often have no OpenGL.",
}


def no_opengl(cause: object) -> MachineError:
    advice = _ADVICE.get(sys.platform, "Update the system or its graphics driver.")
    return MachineError(f"OpenGL 3.3 is not available ({str(cause).strip()}). {advice}")


def headless_context() -> moderngl.Context:
    choices: list[dict[str, Any]] = [{}]
    if sys.platform == "linux":
        egl = {"backend": "egl", "libegl": "libEGL.so.1", **LINUX_LIBRARIES}
        # The first EGL device may be a GPU that this user cannot open.
        choices = [*({**egl, "device_index": index} for index in range(3)), LINUX_LIBRARIES]
    causes = []
    for choice in choices:
        try:
            with keeping_default_context():
                return moderngl.create_context(require=330, standalone=True, **choice)
        except Exception as error:  # glcontext raises nothing more specific.
            causes.append(error)
    raise no_opengl(causes[0])


def is_software(context: moderngl.Context) -> bool:
    name = context.info["GL_RENDERER"].lower()
    _ = context.error  # `info` asks for limits that OpenGL 3.3 does not have.
    return any(
        word in name for word in ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
    )
