"""The keys of a scene."""

from collections.abc import Mapping
from typing import Annotated, TypeVar

from pydantic import AfterValidator

from sandbox.colliders import COLLIDERS
from sandbox.colliders.collider import Collider
from sandbox.forces.force import Force
from sandbox.scene.effects import Effect
from sandbox.scene.marks import MARKS, Mark
from sandbox.scene.material import Material
from sandbox.scene.measures.measure import Measure, Plot
from sandbox.scene.play import Play
from sandbox.scene.saved_state import StateFile
from sandbox.scene.settings import Camera, Fog, Ground, Render, Simulation, Sky, Stroboscope, Sun
from sandbox.scene.tracks.track import Track
from sandbox.schema.declarations import declare, param
from sandbox.schema.frozen_map import FrozenMap
from sandbox.schema.values import Integer, Number, Text
from sandbox.simulation.bodies import BaseBody
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.gases.gas import Gas
from sandbox.systems.registry import BODIES, FORCES, JOINTS, Joint

T = TypeVar("T")

FORMAT = 1
SECTIONS = (
    "forces",
    "colliders",
    "emitters",
    "bodies",
    "joints",
    "gases",
    "effects",
    "marks",
    "tracks",
    "measures",
    "plots",
)


Section = Annotated[Mapping[str, T], AfterValidator(FrozenMap)]


@declare
class SceneTables:
    """A scene's values, each valid alone. A `Scene` has also passed the checks between them."""

    format: Integer = param(
        FORMAT, "The version of the file format", limits=(1, FORMAT), advanced=True
    )
    title: Text = param("", "Shown in the window")
    description: Text = param("", "One line about it")
    category: Text = param("", "Its group in the browser", advanced=True)
    order: Number | None = param(
        None,
        "Its place in the browser, lowest first. A group goes where its first scene does",
        slider=(0, 100),
        advanced=True,
    )
    state: StateFile | None = param(
        None, "Where its things stood when it was saved. It starts from there", advanced=True
    )
    seed: Integer = param(0, "Picks the random numbers", limits=(-(2**63), 2**63), slider=(0, 1000))
    simulation: Simulation = param(Simulation(), "How time is stepped")
    camera: Camera = param(Camera(), "Where the view starts")
    render: Render = param(Render(), "How light becomes a picture")
    play: Play = param(Play(), "Its tool and its main controls")
    material: Material | None = param(None, "How the brush uses it in other scenes", advanced=True)
    sky: Sky | None = param(None, "A gradient behind everything")
    sun: Sun | None = param(None, "A distant light that casts shadows")
    fog: Fog | None = param(None, "Hides what is far away")
    ground: Ground | None = param(None, "An endless plane to look at")
    stroboscope: Stroboscope | None = param(None, "Ghosts of what moves, at even times")
    forces: Section[Annotated[Force, FORCES]] = param(FrozenMap(), "Forces by name")
    colliders: Section[Annotated[Collider, COLLIDERS]] = param(FrozenMap(), "Colliders by name")
    emitters: Section[Emitter] = param(FrozenMap(), "Emitters by name")
    bodies: Section[Annotated[BaseBody, BODIES]] = param(FrozenMap(), "Bodies by name")
    joints: Section[Annotated[Joint, JOINTS]] = param(FrozenMap(), "Joints by name")
    gases: Section[Gas] = param(FrozenMap(), "Gases by name")
    effects: Section[Effect] = param(FrozenMap(), "Other scenes that play in this one, by name")
    marks: Section[Annotated[Mark, MARKS]] = param(FrozenMap(), "Labels, lines and rulers by name")
    tracks: Section[Track] = param(FrozenMap(), "Keyframes by name")
    measures: Section[Measure] = param(FrozenMap(), "What is sampled after every step, by name")
    plots: Section[Plot] = param(FrozenMap(), "Graphs of measures in the window, by name")
