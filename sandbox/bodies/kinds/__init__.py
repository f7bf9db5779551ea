"""The kinds of body, a file for each. A kind only builds a structure; all are stepped alike."""

from sandbox.bodies.kinds.balloon import Balloon
from sandbox.bodies.kinds.block import Block
from sandbox.bodies.kinds.cloth import Cloth
from sandbox.bodies.kinds.cloud import Cloud
from sandbox.bodies.kinds.graph import Graph
from sandbox.bodies.kinds.mesh import MeshBody
from sandbox.bodies.kinds.network import Network
from sandbox.bodies.kinds.points import Points
from sandbox.bodies.kinds.rope import Rope
from sandbox.core.declarations import Kinds

BODIES = Kinds(Cloth, Rope, Block, Balloon, MeshBody, Points, Cloud, Graph, Network)
