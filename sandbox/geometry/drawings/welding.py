"""From a sketch to a net: near points become one node, and doubled lines one edge."""

from collections import Counter
from functools import lru_cache
from itertools import chain, compress

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.files.escaping import canonical
from sandbox.geometry.drawings.net import Net, sides_of
from sandbox.geometry.drawings.sketch import Sketch
from sandbox.geometry.graphs import component_labels
from sandbox.geometry.mesh import pair_keys

_MAX_PAIRS = 3e7


@lru_cache(maxsize=8)  # A body welds again at each edit.
def welded(sketch: Sketch, distance: float) -> Net:
    """Nodes keep the order, and the exact place, of their first points. Raises ValueError."""
    points = np.array(sketch.coordinates).reshape(-1, 3)
    lines, marks = np.array(sketch.lines, np.int64).reshape(-1, 2), np.array(sketch.marks, np.int64)
    used = _used_indices(len(points), lines, marks, sides_of(sketch.faces))
    representative = np.arange(len(points))
    representative[used] = used[_representatives(points[used], distance)]
    lines, marks = representative[lines], representative[marks]
    counts = Counter({"points welded": int((representative[used] != used).sum())})
    counts["unused vertices skipped"] = len(points) - len(used)

    faces, face_layers = _distinct_faces(sketch, representative.tolist(), counts)
    has_length = lines[:, 0] != lines[:, 1]
    lines = lines[has_length]
    counts["lines of no length dropped"] = len(has_length) - len(lines)
    drawn = np.concatenate([lines, sides_of(faces)])
    if not len(drawn):
        raise ValueError(f"welding at {distance:g} leaves no line: use a shorter distance")
    firsts = np.sort(np.unique(pair_keys(drawn), return_index=True)[1])
    counts["doubled lines merged"] = len(lines) - int((firsts < len(lines)).sum())

    kept = _used_indices(len(points), drawn, marks)
    node = np.zeros(len(points), np.int64)
    node[kept] = np.arange(len(kept))
    names = [*compress(sketch.line_layers, has_length), *face_layers, *sketch.mark_layers]
    spelled = _first_spellings(names, sketch.ignores_case)
    numbers = {name: number for number, name in enumerate(dict.fromkeys(spelled.values()))}
    layer = np.array([numbers[spelled[name]] for name in names])
    alike = {canonical(name, ignores_case=True) for name in numbers}
    counts["layers that differ from another only in letter case"] = len(numbers) - len(alike)
    ends = node[np.concatenate([drawn, np.stack([marks, marks], axis=1)])]
    order = np.argsort(layer, kind="stable")
    on_each = np.split(ends[order], np.bincount(layer).cumsum()[:-1])
    number_of = node.tolist()
    return Net(
        points[kept],
        ends[firsts],
        [tuple(number_of[corner] for corner in face) for face in faces],
        np.unique(node[marks]),
        {name: np.unique(each) for name, each in zip(numbers, on_each, strict=True) if name},
        np.array(list(numbers), object)[layer[firsts]],
        (*(f"{what}: {count}" for what, count in counts.items() if count), *sketch.notes()),
        sketch.unit_code,
    )


def _first_spellings(names: list[str], ignores_case: bool) -> dict[str, str]:
    """For each layer name, the first spelling of it."""
    firsts: dict[str, str] = {}
    keys = {name: canonical(name, ignores_case) for name in dict.fromkeys(names)}
    return {name: firsts.setdefault(key, name) for name, key in keys.items()}


def _used_indices(count: int, *indices: Array) -> Array:
    return np.flatnonzero(np.bincount(np.concatenate(indices, axis=None), minlength=count))


def _representatives(points: Array, distance: float) -> Array:
    """For each point, the first point of its cluster. Points within `distance` are linked."""
    from scipy.spatial import KDTree

    # Exact repeats go first, or a hub of k lines would make k² pairs.
    order = np.lexsort(points.T)
    is_new = np.concatenate([[True], np.diff(points[order], axis=0).any(axis=1)])
    positions = points[order[is_new]]
    tree = KDTree(positions, balanced_tree=False)
    neighbour_counts = tree.query_ball_point(
        positions[:: len(positions) // 64 + 1], distance, return_length=True
    )
    if neighbour_counts.mean() * len(positions) > _MAX_PAIRS:
        raise ValueError(f"welding at {distance:g} would merge most of it: use a shorter distance")
    group = np.empty(len(points), np.int64)
    near = tree.query_pairs(distance, output_type="ndarray")
    group[order] = component_labels(len(positions), near)[is_new.cumsum() - 1]
    representatives: Array = np.unique(group, return_index=True)[1][group]
    return representatives


def _distinct_faces(
    sketch: Sketch, representative: list[int], counts: Counter[str]
) -> tuple[list[tuple[int, ...]], list[str]]:
    """The faces that are left, and the layer of each of their sides."""
    found: dict[frozenset[int], tuple[tuple[int, ...], str]] = {}
    for face, layer in zip(sketch.faces, sketch.face_layers, strict=True):
        ring = [representative[corner] for corner in face]
        if len(corners := frozenset(ring)) < 3:
            counts["faces of no area dropped"] += 1
        elif corners in found:
            counts["doubled faces merged"] += 1
        else:
            found[corners] = (
                tuple(c for k, c in enumerate(ring) if c != ring[k + 1 - len(ring)]),
                layer,
            )
    layers = chain.from_iterable([layer] * len(face) for face, layer in found.values())
    return [face for face, _ in found.values()], list(layers)
