from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated, cast

import numpy as np
import typer

from sandbox import formfinding
from sandbox.cli import form_design
from sandbox.cli.form_design import GUIDES, assignments_from, choices_from, numbers_from
from sandbox.cli.options import flag, option
from sandbox.cli.progress_bar import progress_bar
from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.formfinding.anchors import RULES, Axis
from sandbox.formfinding.arguments import finite
from sandbox.formfinding.choices import EDGE_CHOICES
from sandbox.formfinding.edge_densities import edge_densities
from sandbox.formfinding.relaxation.design import Design, Slide
from sandbox.formfinding.relaxation.result import Relaxed
from sandbox.formfinding.relaxation.solving import relaxed
from sandbox.formfinding.shape import Shape, anchored_at, incidence, norms, shape_of
from sandbox.formfinding.units import UNITS, unit_code
from sandbox.formfinding.writing import Outputs, write_files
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
    tension: Annotated[
        float | None, option("T", "Make the faces a film of this force a length.")
    ] = None,
    pressure: Annotated[float | None, option("P", "On the film: upward, or outward.")] = None,
    slide: Annotated[
        list[str] | None, option("RULE=GUIDE", f"Nodes, or all, slide on {GUIDES}.")
    ] = None,
    equal_lengths: Annotated[list[str] | None, option("EDGES", f"One of {EDGE_CHOICES}.")] = None,
    length: Annotated[list[str] | None, option("EDGES=L", "The length of each.")] = None,
    force: Annotated[list[str] | None, option("EDGES=F", "The force in each.")] = None,
    balanced: Annotated[
        bool, flag("--balanced", "Flatten by changing q, to stay in balance.")
    ] = False,
    units: Annotated[
        str | None, option("UNIT", f"The drawing's: {', '.join(UNITS)} or none.")
    ] = None,
    cutting_list: Annotated[Path | None, option("CSV", "Also write a list of members.")] = None,
    ea: Annotated[float | None, option("EA", "Their stiffness, to cut them unstretched.")] = None,
    panels: Annotated[Path | None, option("DXF", "Also write the faces, laid flat.")] = None,
) -> None:
    """Find the form of a drawing's net, in its own axes and units. It needs no display."""
    vertical = cast(Axis, up.lower())
    outputs = Outputs(output, cutting_list, panels, units, ea, vertical)
    files, slides = outputs.files(), tuple(map(form_design.slide_from, slide or ()))
    _refuse_inputs(files, drawing, slides)
    film, goals = (
        form_design.film_from(tension, pressure),
        form_design.goals_from(equal_lengths, length, force),
    )
    _refuse_clashes(bool(film or slides or goals), planarize, balanced, as_drawn)
    if ea is not None and not cutting_list:
        raise SandboxError("--ea is for a --cutting-list")
    if not (anchors or as_drawn or slides):
        raise SandboxError(f"--anchors is missing: expected one of {_CHOICES}")
    with progress_bar(quiet=2) as progress:
        progress(f"Reading {drawing.name}", 0)
        net = as_read = formfinding.read(drawing, weld)
        net = replace(net, unit_code=unit_code(units, 0)) if units else net

        select = partial(formfinding.select, net, tolerance=tolerance, up=vertical)

        def chosen(texts: list[str]) -> Array:
            return select([choice for text in texts for choice in choices_from(text)])

        flat = planarize if balanced else None
        design = Design(select, "xyz".index(vertical), film, slides, goals, flat, fairness)
        form_design.check(design, net)
        progress(stage := f"Solving {len(net.nodes):,} nodes", 0)
        held, along = chosen(anchors or []), incidence(len(net.nodes), net.edges)
        drawn = norms(along @ net.nodes)
        loads = np.tile(numbers_from("--load", load, 3), (len(net.nodes), 1))
        loads[:, design.up] -= finite("--weight", weight) * (abs(along).T @ drawn) / 2
        for rule, pull in assignments_from("--point-load", point_load, 3):
            loads[chosen([rule])] += pull
        layers = [(name, each) for name, (each,) in assignments_from("--layer-q", layer_q, 1)]
        usual_q = finite("--q", q) * design.members(net, held)
        each_q = finite("--q", edge_densities(net, usual_q, edge_q, layers))
        rest = finite("--rest-length", rest_length) * drawn
        if as_drawn:
            shape = shape_of(net.nodes, net.edges, held, 0 * drawn, 0.0, 0 * loads)
        elif not design.is_empty:
            shape = relaxed(net, design, held, each_q, rest, loads, vault, partial(progress, stage))
        else:
            shape = _solved(net, held, rest, each_q, -loads if vault else loads)
            shape = shape.turned_over() if vault else shape
        cost = form_design.outcome(design, shape) if isinstance(shape, Relaxed) else []
        if planarize is not None and not balanced:
            progress(stage := f"Flattening {len(net.faces):,} faces", 0)
            shape, cost = _flattened(net, shape, planarize, fairness, partial(progress, stage))
        progress(stage := f"Writing {output.name}", 0)
        written = write_files(outputs, as_read, shape, partial(progress, stage))
    counts = f"{len(net.nodes)} nodes, {len(net.edges)} edges, {len(net.faces)} faces"
    summary = [f"{counts}, {len(held)} anchors", *net.notes, *form_design.conversions(design, net)]
    summary += [] if as_drawn else _forces(shape)
    if not as_drawn and np.isin(net.edges, held).all():
        summary.append("NO node is free to move: split the lines where they cross")
    summary += [*cost, *written.notes(), *(f"wrote {path}" for path in written.files)]
    print("\n".join(summary))


def _refuse_inputs(files: list[Path], drawing: Path, slides: tuple[Slide, ...]) -> None:
    guides = [each.source for each in slides if each.source]
    for path, source in product(files, [drawing, *guides]):
        if path.exists() and source.exists() and path.samefile(source):
            what = "the drawing itself" if source is drawing else "what nodes slide on"
            raise SandboxError(f"{path}: that is {what}: choose another name")


def _refuse_clashes(has_goals: bool, warp: float | None, balanced: bool, as_drawn: bool) -> None:
    if as_drawn and (has_goals or balanced):
        raise SandboxError(
            "--as-drawn finds no form, so it takes no film, slide, goal or --balanced"
        )
    if balanced and warp is None:
        raise SandboxError("--balanced is a way to --planarize: give that a warp, such as 0.005")
    if has_goals and warp is not None and not balanced:
        raise SandboxError("--planarize would undo the film, slides or goals: add --balanced")


def _solved(net: Net, anchors: Array, rest: Array, q: Array, loads: Array) -> Shape:
    """A point that is on no line, such as a survey mark, stays where it is."""
    held = np.concatenate([anchors, np.flatnonzero(net.degree == 0)])
    return anchored_at(formfinding.hang(net.nodes, net.edges, held, rest, q, loads), anchors)


def _forces(shape: Shape) -> list[str]:
    is_balanced = shape.residual <= _BALANCED * abs(shape.forces).max() + 1e-9
    is_balanced = shape.is_balanced if isinstance(shape, Relaxed) else is_balanced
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
    return moved, cost + form_design.lost_form(shape.nodes, flat.nodes)
