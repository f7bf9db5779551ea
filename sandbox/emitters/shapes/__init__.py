"""The shapes that particles are born in."""

from sandbox.core.declarations import Kinds
from sandbox.emitters.shapes.ball import Hemisphere, SphereShape
from sandbox.emitters.shapes.box import BoxShape, LineShape, Point
from sandbox.emitters.shapes.circle import Disc, Ring
from sandbox.emitters.shapes.cone import Cone
from sandbox.emitters.shapes.surface import ColliderSurface, MeshSurface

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
)
