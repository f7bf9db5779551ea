"""How a declared key names a drawing, and some of its nodes or edges."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import numpy as np
from pydantic import Strict

from sandbox.compute.arrays import Array
from sandbox.errors import InvalidValueError, SandboxError, suggest
from sandbox.formfinding.anchors import RULES
from sandbox.geometry.drawings import read_sketch
from sandbox.geometry.drawings.net import Net
from sandbox.geometry.drawings.sketch import Sketch
from sandbox.geometry.mesh import pair_keys
from sandbox.schema.assets import Asset, read_with
from sandbox.schema.values import Text, ValueType, Vector

DrawingFile = Annotated[
    Asset[Sketch], read_with(read_sketch), ValueType("file", "an OBJ, DXF or CSV drawing")
]
Choices = Annotated[
    Text | tuple[Annotated[int, Strict()] | Text | Vector, ...],
    ValueType(
        "node choices",
        f'one of {", ".join(RULES)} or "layer:NAME", or a list of those, numbers and [x, y, z]',
        tuple(RULES),
    ),
]
EDGE_CHOICES = "all, inner, boundary, layer:NAME, or pairs of nodes such as 3-4,7-8"
_PAIRS = re.compile(r"[0-9]{1,9}-[0-9]{1,9}([\s,]+[0-9]{1,9}-[0-9]{1,9})*")


def select_edges(net: Net, choice: str) -> Array:
    """(m,), bool, for one of `EDGE_CHOICES`. One that matches nothing is an error."""
    word = choice.strip().lower()
    if word.startswith("layer:"):
        chosen: Array = net.edge_layers == net.layer_named(choice.partition(":")[2].strip())
    elif word == "all":
        chosen = np.ones(len(net.edges), bool)
    elif word in ("inner", "boundary"):
        chosen = net.on_boundary == (word == "boundary")
    elif _PAIRS.fullmatch(word):
        pairs = np.array(re.findall(r"\d+", word), np.int64).reshape(-1, 2)
        for a, b in pairs[~np.isin(pair_keys(pairs), pair_keys(net.edges))]:
            raise SandboxError(f"no edge joins the nodes {a} and {b}")
        chosen = np.isin(pair_keys(net.edges), pair_keys(pairs))
    else:
        advice = suggest(word, ["all", "inner", "boundary"])
        advice = advice if advice.endswith("?") else f"expected {EDGE_CHOICES}"
        raise SandboxError(f'there is no choice of edges "{choice}": {advice}')
    if not chosen.any():
        raise SandboxError(f'"{choice}" matches no edge of this drawing')
    return chosen


@contextmanager
def blaming(*keys: str | int) -> Iterator[None]:
    """Make an error in the block one about that key."""
    try:
        yield
    except SandboxError as error:
        raise InvalidValueError(keys, str(error).removeprefix("anchors: ")) from error
