"""Shapes in pure tension or pure compression, films and flat panels, from a drawing."""

from sandbox.formfinding.anchors import select
from sandbox.formfinding.density import ForceDensity, force_density
from sandbox.formfinding.hanging import hang
from sandbox.formfinding.planar import planarize
from sandbox.formfinding.reading import read
from sandbox.formfinding.relaxation.design import (
    CurveSlide,
    EqualLengths,
    Film,
    LineSlide,
    MeshSlide,
    PlaneSlide,
    SetForce,
    SetLength,
)
from sandbox.formfinding.relaxation.solving import relax
from sandbox.formfinding.writing import write

__all__ = [
    "CurveSlide",
    "EqualLengths",
    "Film",
    "ForceDensity",
    "LineSlide",
    "MeshSlide",
    "PlaneSlide",
    "SetForce",
    "SetLength",
    "force_density",
    "hang",
    "planarize",
    "read",
    "relax",
    "select",
    "write",
]
