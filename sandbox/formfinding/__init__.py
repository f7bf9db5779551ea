"""Shapes in pure tension or pure compression, and flat panels, from a drawing."""

from sandbox.formfinding.anchors import select
from sandbox.formfinding.density import ForceDensity, force_density
from sandbox.formfinding.hanging import hang
from sandbox.formfinding.planar import planarize
from sandbox.formfinding.reading import read
from sandbox.formfinding.writing import write

__all__ = ["ForceDensity", "force_density", "hang", "planarize", "read", "select", "write"]
