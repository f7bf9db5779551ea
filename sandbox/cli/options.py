"""The options of every command that takes a scene."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from sandbox.cli.progress_bar import progress_bar
from sandbox.errors import SandboxError, suggest
from sandbox.history.run import SUFFIX, Run
from sandbox.scene.document import Scene
from sandbox.scene.edits import with_values
from sandbox.scene.loading import bundled, load
from sandbox.simulation.devices import DeviceName
from sandbox.world.devices import NAMES

SceneArgument = Annotated[
    str, typer.Argument(metavar="SCENE", help="A bundled name, or a TOML file.")
]
OptionalSceneArgument = Annotated[
    str | None, typer.Argument(metavar="SCENE", help="A bundled name, or a TOML file.")
]
SourceArgument = Annotated[
    str,
    typer.Argument(
        metavar="SCENE", help="A bundled name, a TOML file, or a .run that the window saved."
    ),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="PATH=VALUE", help="Change a value, as in emitters.spray.rate=500."
    ),
]
CompareOption = Annotated[
    list[str] | None,
    typer.Option(
        "--compare",
        metavar="PATH=VALUE",
        help="Run it again on the right with this value, as in bodies.bob.solver=euler.",
    ),
]
SeedOption = Annotated[int | None, typer.Option(help="Use this seed in place of the scene's.")]
DEVICE_HELP = "What steps it: cpu, gpu, or auto for a real card if there is one."

_ASSIGNMENT = re.compile(r"""((?:"[^"]*"|'[^']*'|[^="'])+)=(.*)""", re.DOTALL)


def option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def flag(name: str, help: str) -> Any:
    return typer.Option(name, metavar="", help=help)


def device_from(name: str) -> DeviceName:
    if name not in NAMES:
        raise SandboxError(f"--device {name}: {suggest(name, NAMES)}")
    return name


def source_from(source: str, assignments: list[str] | None, seed: int | None) -> Scene | Run:
    """Load a scene or a saved run, with the values changed in every scene."""
    if not source.lower().endswith(SUFFIX):
        return scene_from(source, assignments, seed)
    from sandbox.history.run_file import load_run

    with _reading(source):
        run, values = load_run(source), _values(assignments, seed)
        return run.with_scenes(lambda scene: with_values(scene, values)) if values else run


def scene_from(source: str, assignments: list[str] | None, seed: int | None) -> Scene:
    if source.lower().endswith(SUFFIX):
        raise SandboxError(
            f"{source}: a saved run is for `render` and `simulate`, "
            f'as in: render "{source}" -o a.mp4'
        )
    values = _values(assignments, seed)
    with _reading(source):
        return with_values(load(source), values) if values else load(source)


def compared(source: Scene | Run, assignments: list[str] | None) -> tuple[tuple[str, Any], ...]:
    """The values of the right side, once they are known to suit the scene."""
    values = [assignment(text, "--compare") for text in assignments or ()]
    if values:
        with_values(source if isinstance(source, Scene) else source.takes[0].scene, values)
    return tuple(values)


@contextmanager
def _reading(source: str) -> Iterator[None]:
    """Show progress while loading a user's scene, which may name large drawings."""
    if source.lower() in bundled():
        yield
        return
    with progress_bar(quiet=2) as progress:
        progress(f"Reading {source}", 0)
        yield


def _values(assignments: list[str] | None, seed: int | None) -> list[tuple[str, Any]]:
    return [*map(assignment, assignments or ()), *[("seed", seed)] * (seed is not None)]


def assignment(text: str, name: str = "--set") -> tuple[str, Any]:
    if not (match := _ASSIGNMENT.fullmatch(text)):
        raise SandboxError(f"{name} {text}: expected PATH=VALUE, such as emitters.spray.rate=500")
    path, value = match[1].strip(), match[2].strip()
    try:
        return path, tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return path, value  # Plain text: the shell has removed its quotes.
