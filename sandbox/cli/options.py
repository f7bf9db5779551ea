"""The options of every command that takes a scene."""

import re
import tomllib
from typing import Annotated, Any

import typer

from sandbox.core.errors import SandboxError
from sandbox.scene.document import Scene
from sandbox.scene.edits import with_values
from sandbox.scene.loading import load

SceneArgument = Annotated[
    str, typer.Argument(metavar="SCENE", help="A bundled name, or a TOML file.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="PATH=VALUE", help="Change a value, as in emitters.spray.rate=500."
    ),
]
SeedOption = Annotated[int | None, typer.Option(help="Use this seed in place of the scene's.")]

_ASSIGNMENT = re.compile(r"""((?:"[^"]*"|'[^']*'|[^="'])+)=(.*)""", re.DOTALL)


def scene_from(source: str, assignments: list[str] | None, seed: int | None) -> Scene:
    values = [_assignment(text) for text in assignments or ()]
    if seed is not None:
        values.append(("seed", seed))
    return with_values(load(source), values) if values else load(source)


def _assignment(text: str) -> tuple[str, Any]:
    if not (match := _ASSIGNMENT.fullmatch(text)):
        raise SandboxError(f"--set {text}: expected PATH=VALUE, such as emitters.spray.rate=500")
    path, value = match[1].strip(), match[2].strip()
    try:
        return path, tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return path, value  # Text, whose quotes the shell has taken.
