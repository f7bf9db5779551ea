"""The kinds of body, a file for each. A kind only builds a structure; all are stepped alike."""

from sandbox.systems.bodies.kinds.balloon import Balloon
from sandbox.systems.bodies.kinds.block import Block
from sandbox.systems.bodies.kinds.cloth import Cloth
from sandbox.systems.bodies.kinds.cloud import Cloud
from sandbox.systems.bodies.kinds.graph import Graph
from sandbox.systems.bodies.kinds.mesh import MeshBody
from sandbox.systems.bodies.kinds.network import Network
from sandbox.systems.bodies.kinds.points import Points
from sandbox.systems.bodies.kinds.rope import Rope

SOFT_BODIES = (Cloth, Rope, Block, Balloon, MeshBody, Points, Cloud, Graph, Network)
