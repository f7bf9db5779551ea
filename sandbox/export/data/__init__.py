"""Files of numbers, a module for each format. On the CPU, nothing here needs OpenGL."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sandbox.errors import SandboxError
from sandbox.export import sequences
from sandbox.export.data import csv_file, npz, obj, ply, vdb
from sandbox.export.data.span import span_of
from sandbox.export.data.volumes import volumes_in
from sandbox.export.progress import Progress, no_progress
from sandbox.files.access import replacing, writable
from sandbox.history.run import Run
from sandbox.scene.document import Scene
from sandbox.simulation.devices import DeviceName
from sandbox.world import World, instant_of

# These hold any number of states. The others hold one, and many make numbered files.
_SERIES = {".npz": npz.write_series, ".csv": csv_file.write_series}
_STATES: dict[str, Callable[[World, Path], None]] = {
    ".npz": npz.write,
    ".csv": csv_file.write,
    ".ply": ply.write,
    ".obj": obj.write,
    ".vdb": vdb.write,
}


def simulate(
    source: Scene | Run,
    seconds: float | None,
    output: Path,
    every: int | None,
    progress: Progress = no_progress,
    device: DeviceName | None = None,
    take: int | None = None,
) -> str:
    """Write the state after `seconds`, or `every` so many steps. Returns the files' names."""
    span, suffix = span_of(source, seconds, every, device, take), output.suffix.lower()
    is_sequence = bool(every) and suffix in _STATES.keys() - _SERIES
    world = span.world
    if suffix == ".obj" and not span.is_edited:
        _expect_meshes(world, output)
    if suffix == ".vdb" and not span.is_edited:
        vdb.expect_gases(world, output)
    if is_sequence:
        sequences.make_folder_for(output := sequences.with_numbers(output), _STATES)
    writable(output, [*_STATES, ".glb", ".usdc", ".usd"])  # Those go to `animation`.
    states = span.states(every, progress)
    if is_sequence:
        with sequences.numbering(output) as add:
            for number, state in enumerate(states):
                add(number, partial(_STATES[suffix], state))
        written = f"{sequences.name_of(output, 0)} to {sequences.name_of(output, number).name}"
    else:
        with replacing(output) as draft:
            if every:
                _SERIES[suffix](states, draft)
            else:
                _STATES[suffix](next(states), draft)
            if suffix == ".obj":
                _expect_meshes(world, output)
        written = str(output)
    span.warn()
    _warn_of_missing_gases(world, suffix)
    return written


def _expect_meshes(world: World, output: Path) -> None:
    if not obj.meshes_in(world):
        advice = "write a .npz for its gas" if world.scene.gases else "write a .ply"
        raise SandboxError(f"{output}: an OBJ holds bodies, and this scene has none: {advice}")


def _warn_of_missing_gases(world: World, suffix: str) -> None:
    for name, volume in volumes_in(instant_of(world)).items():
        if suffix == ".obj":
            cause = f'an OBJ leaves out the gas "{name}"'
        elif suffix == ".ply" and not len(ply.smoke_of(0, volume)):
            cause = f'a PLY holds only smoke, and the gas "{name}" has none at {world.time:g} s'
        else:
            continue
        warnings.warn(f"{cause}: write a .npz for its grids", stacklevel=1)
