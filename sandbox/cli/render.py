import math
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from sandbox.cli.options import SceneArgument, SeedOption, SetOption, scene_from
from sandbox.core.errors import SandboxError
from sandbox.world import World


def render(
    scene: SceneArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="A PNG file.")],
    start: Annotated[
        float | None,
        typer.Option(
            metavar="S", help="The moment, in seconds. By default, the scene's render.poster."
        ),
    ] = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="In pixels.")] = "1280x720",
    transparent: Annotated[
        bool, typer.Option("--transparent", help="Leave out sky, ground and fog.")
    ] = False,
    assignments: SetOption = None,
    seed: SeedOption = None,
) -> None:
    """Draw one moment of a scene to a PNG. It needs no display."""
    loaded = scene_from(scene, assignments, seed)
    start = loaded.render.poster if start is None else start
    if not (sides := re.fullmatch(r"\s*(\d+)\s*[x×]\s*(\d+)\s*", size, re.IGNORECASE)):
        raise SandboxError(f"--size {size}: expected a width and a height, such as 1280x720")
    if not 0 <= start < math.inf:
        raise SandboxError(f"--start {start:g}: expected seconds from 0 up")
    if output.suffix.lower() != ".png":
        raise SandboxError(f"{output}: expected a name that ends in .png")
    if not output.parent.is_dir():
        raise SandboxError(f"{output}: there is no folder {output.parent}")

    from sandbox.export.stills import Studio, save_png
    from sandbox.render.context import headless_context

    studio = Studio(headless_context(), (int(sides[1]), int(sides[2])))
    world = World(loaded)
    world.step(round(start * loaded.simulation.step_rate))
    save_png(studio.shoot(world, transparent), output)
    if world.emitters and not world.bodies and not any(map(len, world.emitters.values())):
        print(f"No particle is alive at {world.time:g} s. Try another --start.", file=sys.stderr)
