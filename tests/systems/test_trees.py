"""Trees: their shape, and their sway against a damped oscillator's."""

import math

import numpy as np
import pytest

import sandbox
from sandbox.appearance.skinned import Skinned
from sandbox.history.rewind import RewindHistory
from sandbox.scene.edits import Set
from sandbox.world import instant_of, watch
from tests.worlds import GRAVITY, air, bits, body_of, run, steps, world_of

POLE = {"branches": [0, 0, 0], "gnarl": 0, "height": 8, "leaves": 0}
SMALL = {"branches": [5, 3, 2], "leaves": 50}
TOP = 9  # The last node of the first trunk.


def lengths(tree):
    joined = tree.parent >= 0
    return np.linalg.norm(tree.position - tree.position[tree.parent], axis=1)[joined]


def test_a_steady_wind_bends_a_trunk_by_its_pull_over_its_frequency_squared():
    world, tree = body_of("trees", 30, GRAVITY | air(0.5, (2, 0, 0)), damping=1, **POLE)
    run(world, 6)
    assert tree.position[TOP, 0] == pytest.approx(0.5 * 2 / (2 * math.pi * 0.5) ** 2, rel=0.005)


def test_it_rings_at_its_frequency_and_dies_away_by_its_damping():
    world, tree = body_of("trees", 120, air(1e-6, (1e5, 0, 0)), frequency=1, damping=0.1, **POLE)
    turning, steady = 2 * math.pi * math.sqrt(1 - 0.1**2), 0.1 / (2 * math.pi) ** 2
    for t in steps(world, 2):
        ring = math.cos(turning * t) + 0.1 * 2 * math.pi / turning * math.sin(turning * t)
        expected = steady * (1 - math.exp(-0.1 * 2 * math.pi * t) * ring)
        assert tree.position[TOP, 0] == pytest.approx(expected, abs=0.005 * steady)


@pytest.mark.parametrize("wind", [30, 1e9])
def test_branches_stay_on_their_parents_in_any_gale(wind):
    world, tree = body_of("trees", 30, air(5, (wind, 0, 0)), count=2, **SMALL)
    rest, rest_lengths, parent = tree.position, lengths(tree), tree.parent
    run(world, 1)
    now = tree.position
    assert now[TOP, 0] - rest[TOP, 0] > 0.5
    assert lengths(tree) == pytest.approx(rest_lengths)
    assert (now[parent < 0] == rest[parent < 0]).all()
    # A bough's first node lies on a segment of its trunk.
    bases = 2 * (TOP + 1) + 6 * np.arange(10)
    ends, starts = now[parent[bases]], now[parent[parent[bases]]]
    detour = np.linalg.norm(now[bases] - starts, axis=1) + np.linalg.norm(now[bases] - ends, axis=1)
    assert detour == pytest.approx(np.linalg.norm(ends - starts, axis=1))


def test_they_differ_keep_apart_and_stand_on_their_ground():
    slope = {"slope": {"type": "plane", "position": [0, 3, 0], "normal": [-0.2, 1, 0]}}
    plot = {"count": 12, "size": [20, 10], "ground": "slope", "height": [4, 8]}
    world, trees = body_of("trees", colliders=slope, **plot, **SMALL)
    heights = lengths(trees)[: 12 * TOP].reshape(12, TOP).sum(axis=1)
    assert len(set(heights.round(6))) == 12
    assert (abs(heights - 6) <= 2).all()
    x, y, z = trees.position[trees.parent < 0].T
    assert (abs(x) < 10).all()
    assert (abs(z) < 5).all()
    assert np.sort(np.hypot(x - x[:, None], z - z[:, None]))[:, 1].min() > 1
    assert y + 0.03 * heights == pytest.approx(3 + 0.2 * x, abs=1e-3)
    world.set("colliders.slope.position[1]", 5)
    assert trees.position[0, 1] == pytest.approx(y[0] + 2, abs=1e-3)


def test_they_grow_from_their_roots_in_their_time():
    world, tree = body_of("trees", 10, grow=1, **SMALL)
    wood = [lengths(tree).sum(), *(lengths(tree).sum() for _ in steps(world, 1))]
    assert wood[0] == 0
    assert (np.diff(wood[:9]) > 0).all()
    assert wood[-1] == pytest.approx(lengths(body_of("trees", **SMALL)[1]).sum())


def test_a_trunk_tapers_and_a_crown_is_darkest_within():
    world, _ = body_of("trees", height=10, thickness=0.05, leaves=2000)
    item = next(each for each in instant_of(world).items["body"] if isinstance(each, Skinned))
    skin, is_leaf = item.skin, item.skin.translucency > 0
    radii = [np.linalg.norm(skin.offset[~is_leaf & (skin.bone == k)][0]) for k in range(TOP + 1)]
    assert (np.diff(radii) < 0).all()
    assert radii[1] == pytest.approx(0.25, rel=0.3)
    leaves = item.vertices()[is_leaf]
    assert len(leaves) == 4 * 2000
    by_depth = skin.openness[is_leaf][np.linalg.norm(leaves - leaves.mean(0), axis=1).argsort()]
    assert by_depth[:800].mean() < 0.6 * by_depth[-800:].mean()


def test_they_rewind_through_edits():
    world, _ = body_of("trees", 30, air(1, (5, 0, 0)), grow=0.5, **SMALL)
    history, states = RewindHistory(world), []
    watch(world, history.stepped)
    edits = {8: Set("bodies.body.angle", 30), 14: Set("bodies.body.count", 2), 17: Set("seed", 4)}
    for step in range(20):
        if step in edits:
            history.apply(edits[step])
        world.step()
        states.append(bits(world))
    for step in (5, 16, 10, 20):
        history.seek(step)
        assert bits(world) == states[step - 1]


def test_a_tree_is_drawn_where_its_nodes_are(picture_of):
    view = {"position": [0, 4, 50], "target": [0, 4, 0], "projection": "orthographic", "fov": 12}
    pole = {"type": "trees", "color": "white", "thickness": 0.2, "damping": 1, **POLE}
    world = world_of(30, bodies={"a": pole}, camera=view, forces=air(1, (15, 0, 0)))
    run(world, 2)
    seen = picture_of(world)[..., :3].any(axis=2)
    metres = 100 * math.tan(math.radians(6)) / len(seen)
    tip = np.flatnonzero(seen[seen.any(axis=1).argmax()]).mean() + 0.5 - seen.shape[1] / 2
    assert tip * metres == pytest.approx(world.bodies["a"].position[TOP, 0], abs=0.2)
    assert tip * metres > 1


@pytest.mark.parametrize("key", ["branches", "leaves"])
def test_too_many_are_refused(key):
    large = {"branches": [200, 200, 200], "leaves": 1_000_000}
    with pytest.raises(sandbox.SceneError, match=f"bodies.body.{key}: .* and the limit is"):
        body_of("trees", count=3, **{key: large[key]})


def test_nothing_can_be_attached_to_them():
    swing = {"type": "rope", "attachments": [{"nodes": [0], "body": "oak"}]}
    with pytest.raises(sandbox.SceneError, match='body: "oak" is not rigid'):
        world_of(bodies={"oak": {"type": "trees"}, "swing": swing})
