"""Seeded storms of edits at the ends of every limit. The state must stay finite."""

import dataclasses

import numpy as np
import pytest

import sandbox
from sandbox.colliders import COLLIDERS
from sandbox.files.access import bundled_folder
from sandbox.forces import FORCES
from sandbox.scene.edits import with_values
from sandbox.scene.tracks.binding import can_have_track, must_step
from sandbox.schema import paths, tree
from sandbox.schema.declarations import Kinds
from sandbox.schema.values import ValueType
from tests.worlds import bits, thorough, world_of

# At their limits these are only slow.
COSTLY = {
    "step_rate",
    "resolution",
    "substeps",
    "max_particles",
    "rate",
    "interval",
    "substep_rate",
    "links",
}


def crowded_world():
    children = [{"emitter": "b", "on": on} for on in ("birth", "death", "collision", "path")]
    emitter = {"rate": 100, "max_particles": 20, "lifetime": 0.1, "spread": 180, "speed": 9}
    colliders = {kind: {"type": kind, "position": [0, -1, 0]} for kind in COLLIDERS}
    colliders["mesh"]["file"] = str(bundled_folder("assets") / "models" / "wheel.glb")
    return world_of(
        120,
        forces={kind: {"type": kind} for kind in FORCES},
        colliders=colliders,
        emitters={"a": emitter | {"children": children}, "b": emitter | {"lit": True, "light": 1}},
        bodies={
            "c": {"type": "cloth", "resolution": [4, 4], "pins": [0]},
            "d": {"type": "rope", "links": 4, "goals": [{"type": "sphere"}]},
            "e": {"type": "balloon", "resolution": 0},
            "f": {"type": "rigid", "positions": [[0, 1, 0], [0, 2, 0]], "substep_rate": 240},
        },
        joints={"g": {"type": "hinge", "bodies": ["f", "f"], "pieces": [0, 1]}},
        gases={"h": {"resolution": [6, 5, 4], "sources": [{"on": "a"}, {"fuel": 1, "heat": 1e4}]}},
        sun={},
        ground={},
    )


def extreme(node, random):
    if isinstance(node.form, Kinds):
        return str(random.choice(list(node.form)))
    if isinstance(node.value, bool):
        return not node.value
    if node.form.choices:
        return str(random.choice(node.form.choices))
    low, high = node.about.limits
    ends = [low, high, min(max(0, low), high), *(node.about.slider or ())]
    return random.choice(ends, np.shape(node.value)).tolist()


@pytest.mark.parametrize("seed", [2, *map(thorough, (0, 1, 3, 4, 5, 6, 7, 8, 9))])
def test_any_valid_scene_steps_to_finite_values_and_saves_and_loads_equal(
    seed, picture_of, tmp_path
):
    world, random = crowded_world(), np.random.default_rng(seed)
    for number in range(120):
        nodes = [
            node
            for node in tree.walk(tree.root(world.scene))
            if node.about
            and isinstance(node.form, ValueType | Kinds)
            and node.keys[-1] not in COSTLY
        ]
        node = nodes[random.integers(len(nodes))]
        try:
            world.set(paths.text(node.keys), extreme(node, random))
        except sandbox.SceneError:
            continue
        world.step()
        for each in (*world.emitters.values(), *world.bodies.values()):
            assert np.isfinite([each.position, each.velocity]).all(), world.log[-1]
        for air in world.gases.values():
            assert all(np.isfinite(each).all() for each in (air.velocity, air.smoke, air.pressure))
        if number % 30 == 29:
            # With no text to patch, and over the text that it began as.
            for scene in (dataclasses.replace(world.scene), world.scene):
                sandbox.save(scene, tmp_path / "a.toml")
                assert sandbox.load(tmp_path / "a.toml") == scene
    assert len(world.log) > 60
    picture_of(world)


def nudged(node):
    if isinstance(node.value, bool | str):
        return "teal" if isinstance(node.value, str) else not node.value
    changed = np.clip(np.multiply(node.value, 0.8) + 0.05, *node.about.limits)
    return (np.ceil(changed) if "integer" in node.form.name else changed).tolist()


@pytest.mark.parametrize("seed", [*map(thorough, range(4))])
def test_any_values_can_have_tracks_which_rewind_bit_for_bit(seed, picture_of):
    scene, tracks = crowded_world().scene, {}
    nodes = [n for n in tree.walk(tree.root(scene)) if n.about and can_have_track(scene, n.keys)]
    for node in nodes[seed::4]:
        keys = [[0.02, node.value], [0.07, nudged(node)], [0.1, node.value]]
        easing = "step" if must_step(scene, node.keys) else "smooth"
        tracks[f"t{len(tracks)}"] = {"path": paths.text(node.keys), "keys": keys, "easing": easing}
    world, seen = sandbox.World(with_values(scene, [("tracks", tracks)])), []
    for _ in range(16):
        seen.append((world.snapshot(), bits(world)))
        world.step()
    for step in (9, 1, 11, 5):
        world.restore(seen[step][0])
        world.step(4)
        assert bits(world) == seen[step + 4][1], step
    picture_of(world)


@pytest.mark.parametrize(
    "tables",
    [
        {"forces": {"f": {"type": "gravitation", "constant": 1e15}}},
        {"forces": {"f": {"type": "gravity", "acceleration": [1e9, -1e9, 0]}}},
        {"forces": {"f": {"type": "stokes", "viscosity": 1e9, "flow": {"type": "shear"}}}},
        {"forces": {"f": {"type": "fluid"}, "g": {"type": "gravitation", "constant": 1e15}}},
        {"bodies": {"c": {"type": "cloth", "resolution": [3, 3], "velocity": [0, 1e9, 0]}}},
    ],
    ids=["gravitation", "gravity", "shear", "fluid", "cloth"],
)
def test_no_force_contact_or_inheritance_overflows_a_particle(tables):
    wild = {"speed": 1e9, "spread": 180, "inherit_velocity": 1e9, "max_particles": 30, "radius": 1}
    emitters = {
        f"e{k}": wild | {"children": [{"emitter": f"e{k + 1}", "on": "birth"}]} for k in range(5)
    }
    emitters["e0"] |= {"rate": 5, "mass": 1e32, "speed": 1}
    emitters["e5"] = wild
    colliders = {"floor": {"type": "plane", "position": [0, -5, 0], "restitution": 1}}
    world = world_of(1, emitters=emitters, colliders=colliders, **tables)
    for _ in range(6):
        world.step()
        for particles in world.emitters.values():
            assert np.isfinite([particles.position, particles.velocity]).all()
            assert np.isfinite([particles.hits.position, particles.hits.velocity]).all()
    assert abs(world.emitters["e5"].velocity).max() > 1e8
