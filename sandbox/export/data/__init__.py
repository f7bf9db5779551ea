"""Files of numbers, a module for each format. On the CPU, nothing here needs OpenGL."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from sandbox import limits
from sandbox.errors import SandboxError
from sandbox.export import sequences
from sandbox.export.data import csv_file, npz, obj, ply
from sandbox.export.data.volumes import volumes_in
from sandbox.export.progress import Progress, no_progress
from sandbox.files.access import replacing, writable
from sandbox.scene.document import Scene
from sandbox.world import World, devices_of
from sandbox.world.devices import AnyDevice

# These hold any number of states. The others hold one, and many make numbered files.
_SERIES = {".npz": npz.write_series, ".csv": csv_file.write_series}
_STATES: dict[str, Callable[[World, Path], None]] = {
    ".npz": npz.write,
    ".csv": csv_file.write,
    ".ply": ply.write,
    ".obj": obj.write,
}


def simulate(
    scene: Scene,
    seconds: float,
    output: Path,
    every: int | None,
    progress: Progress = no_progress,
    device: AnyDevice = "cpu",
) -> str:
    """Write the state after `seconds`, or `every` so many steps. Returns the files' names."""
    steps, suffix = _steps(scene, seconds, every), output.suffix.lower()
    is_sequence = bool(every) and suffix in _STATES.keys() - _SERIES
    world = World(scene, device=device)
    if suffix == ".obj" and not obj.meshes_in(world):
        advice = "write a .npz for its gas" if scene.gases else "write a .ply"
        raise SandboxError(f"{output}: an OBJ holds bodies, and this scene has none: {advice}")
    if is_sequence:
        sequences.make_folder_for(output := sequences.with_numbers(output), _STATES)
    writable(output, _STATES)
    states = _states(world, steps, every, progress)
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
        written = str(output)
    _warn_of_missing_gases(world, suffix)
    return written


def _warn_of_missing_gases(world: World, suffix: str) -> None:
    for name, volume in volumes_in(world).items():
        if suffix == ".obj":
            cause = f'an OBJ leaves out the gas "{name}"'
        elif suffix == ".ply" and not len(ply.smoke_of(0, volume)):
            cause = f'a PLY holds only smoke, and the gas "{name}" has none at {world.time:g} s'
        else:
            continue
        warnings.warn(f"{cause}: write a .npz for its grids", stacklevel=1)


def _steps(scene: Scene, seconds: float, every: int | None) -> int:
    if not seconds >= 0:
        raise SandboxError(f"--seconds {seconds:g}: expected seconds from 0 up")
    if (steps := seconds * scene.simulation.step_rate) > limits.STEPS:
        raise SandboxError(f"that takes {steps:.3g} steps, and the limit is {limits.STEPS:,}")
    if every is not None and every < 1:
        raise SandboxError(f"--every {every}: expected a number of steps from 1 up")
    if every and steps / every > limits.FRAMES:
        raise SandboxError(
            f"that is {steps / every:,.0f} states, and the limit is {limits.FRAMES:,}"
        )
    return round(steps)


def _states(world: World, steps: int, every: int | None, progress: Progress) -> Iterator[World]:
    """The first, each that is due, and the last. It is one world, which steps on in between."""
    for step in range(steps):
        if every and step % every == 0:
            yield world
        progress("Simulating", step / steps)
        world.step()
    if message := devices_of(world).message:
        warnings.warn(message, stacklevel=1)
    yield world
