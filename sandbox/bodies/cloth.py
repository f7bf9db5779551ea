from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import Strict, ValidationInfo, field_validator

from sandbox.bodies.body import Body, Structure
from sandbox.core import turns
from sandbox.core.arrays import Array
from sandbox.core.declarations import NOT_NEGATIVE, declare, param
from sandbox.core.things import MASSES
from sandbox.core.values import IntegerPair, Number, Pair, ValueType, Vector
from sandbox.geometry.mesh import sheet

_PinRule = Literal["corners", "top-corners", "top-edge"]
_PIN_RULES = get_args(_PinRule)
Pins = Annotated[
    tuple[Annotated[int, Strict()], ...] | _PinRule,
    ValueType("pins", f"a list of node numbers, or one of {', '.join(_PIN_RULES)}", _PIN_RULES),
]
_STIFFNESS = {"unit": "N/m", "limits": NOT_NEGATIVE, "slider": (0, 1e5), "logarithmic": True}


@declare
class Cloth(Body):
    """A grid of nodes. It lies in XZ with its top toward -Z; node = row × nx + column."""

    type = "cloth"
    position: Vector = param((0.0, 0.0, 0.0), "Its centre", unit="m", slider=(-20, 20))
    size: Pair = param(
        (2.0, 2.0), "Width and height", unit="m", limits=(1e-6, 1e9), slider=(0.2, 20)
    )
    resolution: IntegerPair = param(
        (32, 32), "Nodes across and down", limits=(2, 1024), slider=(2, 96)
    )
    rotation: Vector = param((0.0, 0.0, 0.0), turns.HELP, unit="°", slider=(-180, 180))
    pins: Pins = param((), "Nodes that are held still", limits=NOT_NEGATIVE)
    total_mass: Number = param(
        0.5, "Of all its nodes", unit="kg", limits=MASSES, slider=(0.01, 100), logarithmic=True
    )
    stiffness: Number = param(5000.0, "Of springs along the threads", **_STIFFNESS)  # type: ignore[arg-type]
    shear: Number = param(20.0, "Of springs across each cell; 0 has none", **_STIFFNESS)  # type: ignore[arg-type]
    bend: Number = param(1.0, "Of springs that skip a node; 0 has none", **_STIFFNESS)  # type: ignore[arg-type]
    damping: Number = param(
        0.05,
        "Along each spring",
        unit="N·s/m",
        limits=NOT_NEGATIVE,
        slider=(0, 10),
        logarithmic=True,
    )

    @field_validator("pins")
    @classmethod
    def _pins_exist(cls, pins: Pins, info: ValidationInfo) -> Pins:
        if isinstance(pins, tuple) and "resolution" in info.data:
            nodes = int(np.prod(info.data["resolution"]))
            if max(pins, default=0) >= nodes:
                raise ValueError(f"there is no node {max(pins)}: they run from 0 to {nodes - 1}")
        return pins

    def build(self) -> Structure:
        columns, rows = self.resolution
        flat, faces = sheet(self.size, np.zeros((rows, columns)))
        node = np.arange(rows * columns).reshape(rows, columns)
        families = [
            (self.bend, _pairs(node, 0, 2)),
            (self.bend, _pairs(node, 2, 0)),
            (self.shear, _pairs(node, 1, 1)),
            (self.shear, _pairs(node[:, ::-1], 1, 1)),
            (self.stiffness, _pairs(node, 0, 1)),
            (self.stiffness, _pairs(node, 1, 0)),
        ]
        families = [family for family in families[:4] if family[0]] + families[4:]
        springs = np.concatenate([pairs for _, pairs in families])
        pinned = np.zeros(node.size, bool)
        pinned[self._pinned_nodes(node)] = True
        return Structure(
            position=flat @ turns.from_angles(self.rotation).T + self.position,
            mass=np.full(node.size, self.total_mass / node.size),
            pinned=pinned,
            springs=springs,
            rest_length=np.linalg.norm(flat[springs[:, 0]] - flat[springs[:, 1]], axis=1),
            stiffness=np.concatenate([np.full(len(pairs), k) for k, pairs in families]),
            damping=np.full(len(springs), self.damping),
            faces=faces,
            pattern=flat[:, ::2],
        )

    def _pinned_nodes(self, node: Array) -> Array:
        if isinstance(self.pins, tuple):
            return np.array(self.pins, int)
        corners = node[[0, 0, -1, -1], [0, -1, 0, -1]]
        nodes: Array = {"corners": corners, "top-corners": corners[:2], "top-edge": node[0]}[
            self.pins
        ]
        return nodes


def _pairs(node: Array, down: int, across: int) -> Array:
    """Springs from each node to the one `down` rows and `across` columns on.

    They come in two halves, in each of which no two share a node. The processor can then overlap
    their work, and no sweep from one side to the other biases the cloth.
    """
    rows, columns = node.shape
    pairs = np.stack([node[: rows - down, : columns - across], node[down:, across:]], axis=-1)
    row, column = np.indices(pairs.shape[:2])
    odd = (row // down if down else column // across) % 2 == 1
    return np.concatenate([pairs[~odd], pairs[odd]])
