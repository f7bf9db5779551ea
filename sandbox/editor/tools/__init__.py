"""What the pointer does in the scene. Tools only submit edits and actions, and draw nothing."""

from sandbox.editor.tools.brushing import BrushTool
from sandbox.editor.tools.building import Place, Springs
from sandbox.editor.tools.emitting import Ball, Launch, Spray
from sandbox.editor.tools.handling import Cut, Grab, Pin
from sandbox.editor.tools.pushing import Attract, Blow
from sandbox.editor.tools.ruler import Ruler
from sandbox.editor.tools.selecting import Select

TOOLS = (
    BrushTool,
    Select,
    Launch,
    Spray,
    Attract,
    Blow,
    Grab,
    Pin,
    Cut,
    Ball,
    Springs,
    Place,
    Ruler,
)
