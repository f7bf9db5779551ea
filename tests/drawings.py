"""Makes the drawings of the bundled scenes: `python -m tests.drawings`. Z is up in all."""

from itertools import pairwise
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parents[1] / "assets" / "drawings"


def grid(columns, rows=None):
    """Nodes from -1 to 1 in plan, (n, 3), and the numbers of those nodes, (rows, columns)."""
    x, y = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows or columns))
    return np.stack([x, y, 0 * x], axis=-1).reshape(-1, 3), np.arange(x.size).reshape(x.shape)


def quads(index):
    corners = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack(corners, axis=-1).reshape(-1, 4)


def grid_edges(index):
    pairs = (np.stack([each[:, :-1], each[:, 1:]], axis=-1) for each in (index, index.T))
    return np.concatenate([each.reshape(-1, 2) for each in pairs])


def obj_text(nodes, *groups):
    """Each group is its name, a keyword, and rows of node numbers."""
    rows = [f"v {x:.8g} {y:.8g} {z:.8g}" for x, y, z in nodes.round(4) + 0.0]
    for name, keyword, items in groups:
        rows += [f"g {name}", *(f"{keyword} {' '.join(str(k + 1) for k in i)}" for i in items)]
    return "\n".join(rows) + "\n"


def chain():
    """Thirty links in a V: 6 m of chain over 4 m."""
    x = np.linspace(-2, 2, 31)
    points = np.stack([x, 0 * x, (abs(x) - 2) * 1.25**0.5], axis=1).round(6) + 0.0
    rows = (",".join(f"{part:.8g}" for part in (*a, *b)) for a, b in pairwise(points))
    return "\n".join(["x1,y1,z1,x2,y2,z2", *rows]) + "\n"


def cable_net():
    nodes, index = grid(17)
    return obj_text(nodes * 4, ("cables", "l", [*index, *index.T]))


def tent():
    """Two masts under a ridge, and ten stakes."""
    nodes, index = grid(29, 17)
    nodes[:, 1] *= 1 - 0.25 * nodes[:, 0] ** 2
    stakes = [*index[0, ::7], *index[-1, ::7], *index[8, ::28]]
    radials = [index[8], index[:, 7], index[:, 21]]
    return obj_text(
        nodes * (7, 4.5, 0),
        ("ridges", "l", radials),
        ("fabric", "f", quads(index)),
        ("stakes", "p", [stakes]),
        ("masts", "p", [index[8, [7, 21]]]),
    )


def vault():
    """A square bay, whose corners are marked."""
    nodes, index = grid(19)
    feet = index[::18, ::18].ravel()
    return obj_text(nodes * 4, ("shell", "f", quads(index)), ("feet", "p", [feet]))


def panels():
    """A canopy that twists, so that its quads are warped."""
    nodes, index = grid(13, 11)
    x, y, _ = nodes.T
    nodes[:, 2] = 1.5 * (1 - x**2) + 0.35 * (1 - y**2) + 0.55 * y * np.sin(2.2 * x) * (1 - x**2)
    return obj_text(nodes * (2.6, 2.2, 1), ("glass", "f", quads(index)))


def rings():
    """A cylinder between two rings of radius 1, which are 1.25 apart."""
    turn, height = np.meshgrid(np.arange(32) * np.pi / 16, np.linspace(0, 1.25, 13))
    nodes = np.stack([np.cos(turn), np.sin(turn), height], axis=-1).reshape(-1, 3)
    index = np.arange(turn.size).reshape(turn.shape)
    return obj_text(nodes, ("film", "f", quads(np.c_[index, index[:, 0]])))


def sail():
    """Four corners, two high and two low."""
    nodes, index = grid(15)
    nodes[:, 2] = 0.5 + 0.5 * nodes[:, 0] * nodes[:, 1]
    return obj_text(nodes * 2.5, ("fabric", "f", quads(index)))


def cushion():
    """A flat disc, meshed as a square is."""
    nodes, index = grid(15)
    nodes[:, :2] *= np.sqrt(1 - nodes[:, 1::-1] ** 2 / 2)
    return obj_text(nodes * 1.4, ("foil", "f", quads(index)))


DRAWINGS = {"chain.csv": chain, "cable-net.obj": cable_net, "tent.obj": tent}
DRAWINGS |= {"vault.obj": vault, "panels.obj": panels}
DRAWINGS |= {"rings.obj": rings, "sail.obj": sail, "cushion.obj": cushion}

if __name__ == "__main__":
    for name, draw in DRAWINGS.items():
        (FOLDER / name).write_text(draw(), encoding="utf-8", newline="\n")
