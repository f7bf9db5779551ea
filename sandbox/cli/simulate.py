from pathlib import Path
from typing import Annotated

from sandbox.cli.measuring import AfterOption, ParticlesOption, SweepOption, write_measures
from sandbox.cli.options import (
    DEVICE_HELP,
    SeedOption,
    SetOption,
    SourceArgument,
    device_from,
    option,
    source_from,
)
from sandbox.errors import SandboxError
from sandbox.files.access import as_typed


def simulate(
    scene: SourceArgument,
    output: Annotated[
        Path, option("OUT", "An NPZ, CSV, PLY, OBJ, GLB, USD(C) or VDB file.", "--output", "-o")
    ],
    seconds: Annotated[
        float | None, option("S", "Simulated seconds, to the nearest step. A run ends by itself.")
    ] = None,
    every: Annotated[
        int | None, option("N", "Write the state every N steps, and not only the last.")
    ] = None,
    fps: Annotated[
        float | None, option("N", "Frames a second of a GLB or USDC, 30 by default, or of VDBs.")
    ] = None,
    take: Annotated[
        int | None,
        option("N", "Of a run that starts again: which part, from 1. By default the last."),
    ] = None,
    assignments: SetOption = None,
    seed: SeedOption = None,
    device: Annotated[
        str | None, option("NAME", f"{DEVICE_HELP} By default cpu, or a run's own.")
    ] = None,
    particles: ParticlesOption = False,
    sweeps: SweepOption = None,
    after: AfterOption = None,
) -> None:
    """Run a scene, or replay a run, and write its numbers. On the CPU it needs no OpenGL."""
    name = None if device is None else device_from(device)
    source, path = source_from(scene, assignments, seed), as_typed(output)
    if particles and sweeps:
        raise SandboxError("--sweep writes measures: leave out --particles")
    if fps is not None and sweeps:
        raise SandboxError("--fps is for animations. For the samples of a sweep, use --every")

    from sandbox.cli.progress_bar import progress_bar
    from sandbox.export import animation, data
    from sandbox.export.data.measures import Options, has_measures
    from sandbox.export.data.span import unlogged

    is_table = path.suffix.lower() == ".csv" and fps is None
    is_measured = is_table and not particles and has_measures(source, take)
    if after is not None and not (is_measured or sweeps):
        raise SandboxError("--after is for a CSV of a scene's measures")
    with progress_bar() as progress, unlogged():
        if is_measured or sweeps:
            options = Options(seconds, every, name, take, after or 0.0)
            written = write_measures(source, sweeps or [], options, path, progress)
        elif animation.is_asked_for(path, fps):
            written = animation.animate(source, seconds, path, fps, every, progress, name, take)
        else:
            written = data.simulate(source, seconds, path, every, progress, name, take)
    print(f"Wrote {written}")
    if is_measured and not sweeps:
        print("It has the scene's measures. For the particles and nodes, add --particles.")
