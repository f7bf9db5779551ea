"""The command line, a file for each command. Bad input exits with 2, other failures with 1."""

import errno
import io
import os
import sys
import warnings
from collections.abc import Callable
from typing import NoReturn

import typer

from sandbox.cli import check, formfind, listing, play, render, simulate
from sandbox.errors import MachineError, SandboxError, suggest

_COMMANDS: dict[str, Callable[..., None]] = {
    "play": play.play,
    "list": listing.list_scenes,
    "check": check.check,
    "render": render.render,
    "simulate": simulate.simulate,
    "formfind": formfind.formfind,
}
_DISK_ERRORS = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO  # Not bad input.


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Escape characters that the encoding lacks, as stderr does.
        sys.stdout.reconfigure(errors="backslashreplace")
    app = typer.Typer(
        help="A real-time 3D particle sandbox. With no command, it plays SCENE in a window.",
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in _COMMANDS.items():
        app.command(name)(command)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            app(_with_command(arguments), prog_name="particle-sandbox")
    except SandboxError as error:
        _fail(str(error), 1 if getattr(error.__cause__, "errno", 0) in _DISK_ERRORS else 2)
    except MachineError as error:
        _fail(str(error), 1)
    except MemoryError:
        _fail("There is not enough memory for this scene. Lower max_particles or a resolution.", 1)
    except Exception as error:
        if os.environ.get("PARTICLE_SANDBOX_TRACEBACK"):
            raise
        _fail(f"Failed with {error!r}. Set PARTICLE_SANDBOX_TRACEBACK=1 to see where.", 1)


def _with_command(arguments: list[str]) -> list[str]:
    first = arguments[0] if arguments else ""
    if first in (*_COMMANDS, "-h", "--help"):
        return arguments
    if first.isalpha() and len(arguments) > 1 and not arguments[1].startswith("-"):
        raise SandboxError(f"{first}: no such command: {suggest(first, _COMMANDS)}")
    return ["play", *arguments]


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    """Print it without the path and the line of source that Python would add."""
    print(f"warning: {message}", file=sys.stderr)


def _fail(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)
