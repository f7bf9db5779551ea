"""Run every benchmark, or those named, and print a Markdown table. `gpu` names all of `gpu_*`."""

import os
import platform
import sys

from sandbox.compute.gpu.device import device_of
from sandbox.errors import MachineError
from tests.benchmarks import (
    bodies,
    drawing,
    effects,
    first_use,
    formfinding,
    gases,
    gpu_bodies,
    gpu_drawing,
    gpu_mutual,
    gpu_stepping,
    history,
    instances,
    measures,
    media,
    mutual,
    playground,
    scaling,
    solids,
    stepping,
    tracks,
    window,
)

_ALL = (
    stepping.million,
    stepping.free_flight,
    stepping.floor,
    stepping.births,
    stepping.ten_million,
    scaling.edits,
    scaling.emitters,
    scaling.colliders,
    scaling.new_world,
    instances.spawn,
    instances.instances,
    instances.hour,
    tracks.tracks,
    measures.measures,
    measures.sweep,
    solids.mesh,
    solids.pile,
    effects.turbulence,
    effects.genesis,
    bodies.blender,
    bodies.cloth,
    mutual.tree,
    mutual.direct,
    mutual.flock,
    media.water,
    media.grains,
    playground.playground,
    gases.plume,
    gases.flat_flow,
    gases.phiflow,
    gases.mantaflow,
    gases.cells,
    formfinding.density,
    formfinding.irregular,
    formfinding.reading,
    history.rewind,
    history.backwards,
    drawing.sprites,
    gpu_stepping.gpu_step,
    gpu_drawing.gpu_frame,
    gpu_bodies.gpu_cloth,
    gpu_mutual.gpu_gravitation,
    gpu_mutual.gpu_flock,
    media.gpu_water,
    gases.gpu_plume,
    window.launch,
    window.fireworks,
    window.staging,
    window.soak,
    first_use.first_use,
)
BENCHMARKS = {each.__name__: each for each in _ALL}


def verdict(result):
    if result.at_least is not None:
        return f"at least {result.at_least:g}" + ", MISSED" * (result.figure < result.at_least)
    if result.at_most is not None:
        return f"at most {result.at_most:g}" + ", MISSED" * bool(result.figure > result.at_most)
    return ""


def why_no_gpu():
    try:
        device_of(None)
    except MachineError as error:
        return str(error)
    return ""


def main(names):
    if "gpu" in names:
        of_gpu = [name for name in BENCHMARKS if name.startswith("gpu_")]
        names = [*(name for name in names if name != "gpu"), *of_gpu]
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"unknown: {', '.join(unknown)}. Choose from {', '.join(BENCHMARKS)}")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Work | Measured | Result | Target |\n|---|---|---|---|")
    for name in names or BENCHMARKS:
        if name.startswith("gpu_") and (reason := why_no_gpu()):
            print(f"| `{name}` | Not run: {reason} | | |")
            continue
        for result in BENCHMARKS[name]():
            figure = f"{float(f'{result.figure:.3g}'):g}{result.unit}"
            print(
                f"| {result.work} | {result.measured} | {figure} | {verdict(result)} |", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:])
