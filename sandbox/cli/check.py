from typing import Annotated

import typer

from sandbox.cli.options import SeedOption, SetOption, source_from
from sandbox.errors import SandboxError
from sandbox.history.run import Run
from sandbox.limits import in_words
from sandbox.scene.document import Scene
from sandbox.scene.footprint import footprint_of


def check(
    scenes: Annotated[
        list[str], typer.Argument(metavar="SCENE...", help="Bundled names or files.")
    ],
    assignments: SetOption = None,
    seed: SeedOption = None,
) -> None:
    """Report everything that is wrong with each scene, or else how large it can grow."""
    problems = []
    for source in scenes:
        try:
            scene = _largest(source_from(source, assignments, seed))
        except SandboxError as error:
            problems.append(str(error))
        else:
            footprint, cells = footprint_of(scene), sum(gas.cells for gas in scene.gases.values())
            counts = {"particles": footprint.particles, "nodes": footprint.nodes, "cells": cells}
            most = [f"{count:,} {what}" for what, count in counts.items() if count]
            print(f"{source}: ok, at most {', '.join([*most, in_words(footprint.nbytes)])}")
    if problems:
        raise SandboxError("\n".join(problems))


def _largest(source: Scene | Run) -> Scene:
    scenes = [take.scene for take in source.takes] if isinstance(source, Run) else [source]
    return max(scenes, key=lambda scene: footprint_of(scene).nbytes)
