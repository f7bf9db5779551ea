"""The shapes that particles are born in."""

from sandbox.schema.declarations import Kinds
from sandbox.systems.emitters.shapes.ball import Hemisphere, SphereShape
from sandbox.systems.emitters.shapes.box import BoxShape, LineShape, Point
from sandbox.systems.emitters.shapes.circle import Disc, Ring
from sandbox.systems.emitters.shapes.cone import Cone
from sandbox.systems.emitters.shapes.figures import ImageShape, TextShape
from sandbox.systems.emitters.shapes.surface import ColliderSurface, MeshSurface

SHAPES = Kinds(
    Point,
    SphereShape,
    Disc,
    BoxShape,
    LineShape,
    Ring,
    Hemisphere,
    Cone,
    MeshSurface,
    ColliderSurface,
    TextShape,
    ImageShape,
)
