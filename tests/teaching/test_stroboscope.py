"""Ghosts are where things were, at even times, and change nothing."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull

import sandbox
from sandbox.appearance.items import Lines
from sandbox.world import ghost_places, instant_of
from tests.drawings import obj_text
from tests.worlds import GRAVITY, G, bits, run, world_of

THROWN = {
    "node": {"bodies": {"it": {"type": "points", "velocity": [2, 3, 0]}}},
    "piece": {"bodies": {"it": {"type": "rigid", "velocity": [2, 3, 0]}}},
    "particle": {
        "emitters": {"it": {"bursts": [{"count": 1}], "speed": 13**0.5, "direction": [2, 3, 0]}}
    },
}


def flashed(kind="node", **stroboscope):
    return world_of(forces=GRAVITY, stroboscope={"interval": 0.1} | stroboscope, **THROWN[kind])


@pytest.mark.parametrize(
    "kind", ["node", "piece", pytest.param("particle", marks=pytest.mark.both_devices)]
)
def test_the_latest_ghosts_of_a_throw_lie_on_its_parabola_at_even_times(kind):
    world = flashed(kind, ghosts=4)
    run(world, 0.75)
    times = np.array([0.4, 0.5, 0.6, 0.7])
    expected = np.column_stack([2 * times, 3 * times - G * times**2 / 2, 0 * times])
    assert ghost_places(world) == pytest.approx(expected, abs=1e-5)


def test_they_rewind_change_no_motion_and_go_when_it_is_turned_off():
    world, plain = flashed(), world_of(forces=GRAVITY, **THROWN["node"])
    run(world, 0.25)
    mark, before = world.snapshot(), ghost_places(world)
    run(world, 0.25), run(plain, 0.5)
    assert (len(ghost_places(world)), bits(world)) == (5, bits(plain))
    world.restore(mark)
    assert np.array_equal(ghost_places(world), before)
    world.remove("stroboscope")
    assert not instant_of(world).ghosts()


def test_only_its_targets_leave_ghosts_and_a_crowd_leaves_a_few():
    crowd = {"crowd": {"bursts": [{"count": 50_000}]}}
    strobe = {"interval": 1e-6, "ghosts": 1, "targets": ["crowd"]}
    world = world_of(stroboscope=strobe, emitters=crowd, **THROWN["node"])
    world.step(2)
    assert 1000 < len(ghost_places(world)) <= 2000
    assert not ghost_places(world)[:, 0].any()
    world.rename("emitters.crowd", "mob")
    assert world.scene.stroboscope.targets == ("mob",)
    with pytest.raises(sandbox.SceneError, match=r"stroboscope\.targets"):
        world.set("stroboscope.targets", ["nobody"])


def test_it_cannot_have_a_track():
    track = {"path": "stroboscope.opacity", "keys": [[0, 0], [1, 1]]}
    with pytest.raises(sandbox.SceneError, match="holds for the whole run"):
        world_of(stroboscope={}, tracks={"fade": track})


def test_a_sheets_ghost_is_its_rim():
    cloth = {"type": "cloth", "size": [2, 1], "resolution": [5, 4], "pins": []}
    world = world_of(stroboscope={}, bodies={"sheet": cloth})
    world.step()
    (lines,) = instant_of(world).ghosts()
    assert isinstance(lines, Lines)
    assert np.linalg.norm(np.diff(lines.ends, axis=1), axis=2).sum() == pytest.approx(6, rel=1e-3)


def test_a_piece_leaves_a_ball_only_if_it_is_round(tmp_path):
    corners = np.r_[np.eye(3), -np.eye(3)]
    (path := tmp_path / "a.obj").write_text(
        obj_text(corners, ("a", "f", ConvexHull(corners).simplices))
    )
    shapes = {"gem": {"type": "mesh", "file": str(path)}, "ball": {"type": "sphere"}}
    bodies = {name: {"type": "rigid", "shape": shape} for name, shape in shapes.items()}
    world = world_of(stroboscope={}, bodies=bodies)
    world.step()
    balls, lines = instant_of(world).ghosts()
    assert balls.buffers.count == 1
    assert np.linalg.norm(np.diff(lines.ends, axis=1), axis=2).ravel() == pytest.approx(
        [2**0.5] * 12
    )


@pytest.mark.usefixtures("shared_context")
def test_a_picture_shows_each_ghost():
    body = {"type": "points", "position": [-4, 2, 0], "velocity": [8, 0, 0], "radius": 0.3}
    world = world_of(stroboscope={"interval": 0.25, "opacity": 1}, bodies={"it": body})
    run(world, 1)
    is_lit = sandbox.render_image(world, (128, 72))[36, :, 0] > 10
    assert np.count_nonzero(np.diff(is_lit.astype(int)) == 1) == 5
