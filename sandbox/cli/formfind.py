import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, cast

import numpy as np
import typer

from sandbox import formfinding
from sandbox.cli.options import flag, option
from sandbox.cli.progress_bar import progress_bar
from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.files.access import writable
from sandbox.formfinding.anchors import RULES, Axis, Choice
from sandbox.formfinding.arguments import finite
from sandbox.formfinding.edge_densities import edge_densities
from sandbox.formfinding.shape import Shape, anchored_at, incidence, norms, shape_of
from sandbox.formfinding.writing import WRITERS, files_of, write_files
from sandbox.geometry.drawings.net import Net

_CHOICES = f"{', '.join(RULES)}, layer:NAME, at:X,Y,Z, or node numbers such as 0,5,7"
_BALANCED = 1e-6  # Of the largest force.


def formfind(
    drawing: Annotated[Path, typer.Argument(metavar="DRAWING", help="An OBJ, DXF or CSV file.")],
    output: Annotated[Path, option("OUT", "An OBJ, DXF or CSV file.", "--output", "-o")],
    anchors: Annotated[list[str] | None, option("RULE", f"One of {_CHOICES}.")] = None,
    q: Annotated[float, option("Q", "Force over length; negative in struts.", "--q")] = 1.0,
    edge_q: Annotated[float | None, option("Q", "That of the edge cables.")] = None,
    layer_q: Annotated[list[str] | None, option("NAME=Q", "That of a layer's lines.")] = None,
    rest_length: Annotated[
        float, option("FACTOR", "Of the drawn lengths. Q is then force over stretch.")
    ] = 0.0,
    load: Annotated[str, option("X,Y,Z", "On every node.")] = "0,0,0",
    point_load: Annotated[list[str] | None, option("RULE=X,Y,Z", "On chosen nodes.")] = None,
    weight: Annotated[float, option("W", "Self-weight, for a unit of drawn length.")] = 0.0,
    vault: Annotated[bool, flag("--vault", "Turn it over, into compression.")] = False,
    planarize: Annotated[float | None, option("WARP", "Flatten faces to within this.")] = None,
    fairness: Annotated[float, option("F", "About 5 keeps lines smooth as it flattens.")] = 0.0,
    as_drawn: Annotated[bool, flag("--as-drawn", "Find no form: only weld, or flatten.")] = False,
    weld: Annotated[float, option("D", "Points this near are one node.")] = 1e-3,
    tolerance: Annotated[float, option("D", "How near to its node at:X,Y,Z must be.")] = 0.01,
    up: Annotated[str, option("y|z", "The drawing's vertical, for lowest and --weight.")] = "z",
) -> None:
    """Find the form of a drawing's net, in its own axes and units. It needs no display."""
    output = writable(output, WRITERS)
    for path in files_of(output):
        if path.exists() and drawing.exists() and path.samefile(drawing):
            raise SandboxError(f"{path}: that is the drawing itself: choose another name")
    if not (anchors or as_drawn):
        raise SandboxError(f"--anchors is missing: expected one of {_CHOICES}")
    with progress_bar(quiet=2) as progress:
        progress(f"Reading {drawing.name}", 0)
        net = formfinding.read(drawing, weld)

        def chosen(texts: list[str]) -> Array:
            choices = [choice for text in texts for choice in _choices(text)]
            return formfinding.select(net, choices, tolerance, cast(Axis, up.lower()))

        progress(f"Solving {len(net.nodes):,} nodes", 0)
        held, along = chosen(anchors or []), incidence(len(net.nodes), net.edges)
        drawn = norms(along @ net.nodes)
        loads = np.tile(_numbers("--load", load, 3), (len(net.nodes), 1))
        loads[:, "xyz".index(up.lower())] -= finite("--weight", weight) * (abs(along).T @ drawn) / 2
        for rule, force in _assignments("--point-load", point_load, 3):
            loads[chosen([rule])] += force
        layers = [(name, each) for name, (each,) in _assignments("--layer-q", layer_q, 1)]
        each_q = finite("--q", edge_densities(net, q, edge_q, layers))
        if as_drawn:
            shape = shape_of(net.nodes, net.edges, held, 0 * drawn, 0.0, 0 * loads)
        else:
            rest = finite("--rest-length", rest_length) * drawn
            shape = _solved(net, held, rest, each_q, -loads if vault else loads)
            shape = shape.turned_over() if vault else shape
        cost: list[str] = []
        if planarize is not None:
            progress(stage := f"Flattening {len(net.faces):,} faces", 0)
            shape, cost = _flattened(net, shape, planarize, fairness, partial(progress, stage))
        progress(stage := f"Writing {output.name}", 0)
        written = write_files(output, net, shape, partial(progress, stage))
    counts = f"{len(net.nodes)} nodes, {len(net.edges)} edges, {len(net.faces)} faces"
    summary = [f"{counts}, {len(held)} anchors", *net.notes]
    summary += [] if as_drawn else _forces(shape)
    if not as_drawn and np.isin(net.edges, held).all():
        summary.append("NO node is free to move: split the lines where they cross")
    summary += [*cost, *written.notes(), *(f"wrote {path}" for path in written.files)]
    print("\n".join(summary))


def _solved(net: Net, anchors: Array, rest: Array, q: Array, loads: Array) -> Shape:
    """A point that is on no line, such as a survey mark, stays where it is."""
    held = np.concatenate([anchors, np.flatnonzero(net.degree == 0)])
    return anchored_at(formfinding.hang(net.nodes, net.edges, held, rest, q, loads), anchors)


def _forces(shape: Shape) -> list[str]:
    is_balanced = shape.residual <= _BALANCED * abs(shape.forces).max() + 1e-9
    return [
        f"residual {shape.residual:.3g}" + ": NOT in balance" * (not is_balanced),
        f"forces from {shape.forces.min():.6g} to {shape.forces.max():.6g} (tension is positive)",
    ]


def _flattened(
    net: Net, shape: Shape, tolerance: float, fairness: float, progress: Callable[[float], None]
) -> tuple[Shape, list[str]]:
    """The shape with flat faces, and what that cost."""
    if not net.faces:
        raise SandboxError("--planarize: the drawing has no faces")
    flat = formfinding.planarize(
        shape.nodes, net.faces, tolerance, shape.anchors, fairness, progress=progress
    )
    moved, largest = shape.moved_to(flat.nodes), abs(shape.forces).max()
    warp = f"warp at most {flat.warp.max():.3g}"
    warp += f", NOT within {tolerance:g}" * (not flat.converged)
    cost = [f"{warp}; no node moved more than {norms(flat.nodes - shape.nodes).max():.3g}"]
    if largest and (flat.nodes != shape.nodes).any():
        cost.append(
            f"flattening took the imbalance from {shape.residual:.3g} to {moved.residual:.3g}, "
            f"which is {100 * moved.residual / abs(moved.forces).max():.3g}% of the largest force, "
            f"and changed forces by up to {abs(moved.forces - shape.forces).max():.3g}"
        )
    return moved, cost


def _choices(text: str) -> list[Choice]:
    if text.lower().startswith("at:"):
        return [_numbers("at", text[3:], 3)]
    if text.lower().startswith("layer:"):
        return [text]
    return [int(word) if re.fullmatch(r"-?\d+", word) else word for word in _words(text)]


def _assignments(option: str, texts: list[str] | None, count: int) -> list[tuple[str, list[float]]]:
    parts = [text.rpartition("=") for text in texts or ()]
    for name, _, value in parts:
        if not name:
            raise SandboxError(f"{option} {value}: expected a name, then =, then its value")
    return [(name, _numbers(option, value, count)) for name, _, value in parts]


def _numbers(option: str, text: str, count: int) -> list[float]:
    try:
        numbers = [float(word) for word in _words(text)]
    except ValueError:
        numbers = []
    if len(numbers) != count or not np.isfinite(numbers).all():
        expected = "a number" if count == 1 else "three numbers, such as 0,0,-1"
        raise SandboxError(f"{option} {text}: expected {expected}")
    return numbers


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,()\[\]]+", text)
