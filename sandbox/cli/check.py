from typing import Annotated

import typer

from sandbox.cli.options import SeedOption, SetOption, scene_from
from sandbox.core.errors import SandboxError


def check(
    scenes: Annotated[
        list[str], typer.Argument(metavar="SCENE...", help="Bundled names or files.")
    ],
    assignments: SetOption = None,
    seed: SeedOption = None,
) -> None:
    """Report everything that is wrong with each scene."""
    problems = []
    for source in scenes:
        try:
            scene_from(source, assignments, seed)
        except SandboxError as error:
            problems.append(str(error))
        else:
            print(f"{source}: ok")
    if problems:
        raise SandboxError("\n".join(problems))
