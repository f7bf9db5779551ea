"""The shapes that particles are born in."""

from sandbox.core.declarations import Kinds
from sandbox.emitters.shapes.ball import Hemisphere, Sphere
from sandbox.emitters.shapes.box import Box, Line, Point
from sandbox.emitters.shapes.circle import Disc, Ring
from sandbox.emitters.shapes.cone import Cone
from sandbox.emitters.shapes.surface import ColliderSurface, MeshSurface

SHAPES = Kinds(Point, Sphere, Disc, Box, Line, Ring, Hemisphere, Cone, MeshSurface, ColliderSurface)
