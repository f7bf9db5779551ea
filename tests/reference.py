"""The scene reference, written from the declarations."""

import inspect
import json
from pathlib import Path

from sandbox.appearance.drawing import DRAWINGS
from sandbox.appearance.look import ExtraDrawing
from sandbox.appearance.volumes import VolumeLook
from sandbox.colliders import COLLIDERS
from sandbox.forces import FORCES
from sandbox.forces.flows import FLOWS
from sandbox.forces.regions import REGIONS
from sandbox.formfinding.relaxation.design import EDGE_GOALS, SLIDES
from sandbox.geometry.figures.kinds import FIGURES
from sandbox.scene.document import Scene
from sandbox.scene.effects import Effect
from sandbox.scene.marks import MARKS
from sandbox.scene.measures.measure import Measure, Plot
from sandbox.scene.play import Control
from sandbox.scene.surroundings import Hills, Skyline
from sandbox.scene.tracks.track import Track
from sandbox.schema.declarations import LARGEST, REQUIRED, Kind, Kinds, ListOf, Named, Table, params
from sandbox.schema.materials import Windows
from sandbox.schema.motion import MOTIONS
from sandbox.simulation.burning import Flammable
from sandbox.simulation.children import BodyChild, Child
from sandbox.simulation.sounds import BodySound, Sound
from sandbox.systems.bodies.constraints.goals import GOALS
from sandbox.systems.bodies.drawing import BODY_DRAWINGS, Trail
from sandbox.systems.bodies.kinds.fillings import FILLINGS
from sandbox.systems.bodies.pins import Attachment, Motor, Seam, Tie
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.schedule import Burst
from sandbox.systems.emitters.shapes import SHAPES
from sandbox.systems.gases.gas import Gas, GasSlice, GasSource, Streaks
from sandbox.systems.registry import BODIES, JOINTS
from sandbox.systems.rigid.shapes import RIGID_SHAPES

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
INTRODUCTION = """# Scene reference

Every key of a scene file. [Scenes](scenes.md) explains how they fit together. Numbers other than
the seed stop at ±1e9 unless a row says otherwise. `tests/run gallery` writes this page from the
declarations, and also the [JSON Schema](scene.schema.json).
"""
TABLES = {
    "Emitters": Emitter,
    "Bursts": Burst,
    "Children": Child,
    "Extra drawings": ExtraDrawing,
    "Windows": Windows,
    "Hills": Hills,
    "Skyline": Skyline,
    "Motors": Motor,
    "Trails": Trail,
    "Ties": Tie,
    "Seams": Seam,
    "Attachments": Attachment,
    "Sounds": Sound,
    "Children of a body": BodyChild,
    "Sounds of a body": BodySound,
    "Flammable": Flammable,
    "Gases": Gas,
    "Sources": GasSource,
    "The look of a gas": VolumeLook,
    "Slices": GasSlice,
    "Streaks": Streaks,
    "Effects": Effect,
    "Tracks": Track,
    "Measures": Measure,
    "Plots": Plot,
    "Controls": Control,
}
KINDS = {
    "Shapes": SHAPES,
    "Ways to draw": DRAWINGS,
    "Forces": FORCES,
    "Regions": REGIONS,
    "Flows": FLOWS,
    "Figures": FIGURES,
    "Colliders": COLLIDERS,
    "Bodies": BODIES,
    "Ways to draw a body": BODY_DRAWINGS,
    "Rigid shapes": RIGID_SHAPES,
    "Joints": JOINTS,
    "Fillings": FILLINGS,
    "Goals": GOALS,
    "Slides": SLIDES,
    "Edge goals": EDGE_GOALS,
    "Marks": MARKS,
    "Motions": MOTIONS,
}


def page():
    parts = [INTRODUCTION, "## The scene\n", table(params(Scene))]
    for key, about in params(Scene).items():
        if isinstance(about.form, Table):
            parts += section(f"## {key}", about.form.declaration, params(about.form.declaration))
    for title, declaration in TABLES.items():
        parts += section(f"## {title}", declaration, params(declaration))
    for title, kinds in KINDS.items():
        first, *others = map(params, kinds.values())
        shared = {
            k: about
            for k, about in first.items()
            if others and all(o.get(k) == about for o in others)
        }
        parts += [
            f"## {title}\n",
            *(["Every kind takes these.\n", table(shared)] if shared else []),
        ]
        for name, kind in kinds.items():
            own = {key: about for key, about in params(kind).items() if key not in shared}
            parts += section(f'### `type = "{name}"`', kind, own)
    return "\n".join(parts)


def section(heading, declaration, keys):
    summary = inspect.cleandoc(vars(declaration).get("__doc__") or "")
    is_written = summary and not summary.startswith(f"{declaration.__name__}(")
    words = f"{summary} " * bool(is_written) + f"In Python, `kinds.{declaration.__name__}`.\n"
    return [f"{heading}\n", words, *[table(keys)] * bool(keys)]


def table(keys):
    rows = [
        f"| `{key}` | {value(about)} | {default(about.default)} | {about.unit} | {about.help} |"
        for key, about in keys.items()
    ]
    return "\n".join(
        ["| Key | Value | Default | Unit | Meaning |", "|---|---|---|---|---|", *rows, ""]
    )


def value(about):
    form = about.form.item if isinstance(about.form, ListOf | Named) else about.form
    if isinstance(form, Table | Kinds):
        known = (
            title for title, each in (TABLES | KINDS).items() if form is each or form == Table(each)
        )
        title = next(known, None) or form.declaration.__name__.lower()
        return f"[{title.lower()}](#{title.lower().replace(' ', '-')})"
    low, high = about.limits
    if form.choices or (low <= -LARGEST and high >= LARGEST):
        return form.expects if form.choices else form.name
    return f"{form.name}, from {low:g}" + f" to {high:g}" * (low < high != LARGEST)


def default(value):
    if value is REQUIRED or value is None:
        return "absent" if value is None else "required"
    if isinstance(value, Kind):
        return f"`{value.type}`"
    value = float(f"{value:.4g}") if isinstance(value, float) else value
    is_plain = isinstance(value, tuple | str | int | float)
    return f"`{json.dumps(value)}`" if is_plain else ""
