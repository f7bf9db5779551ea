"""Tracks and splines as parts of a scene: errors, edits, size and exports."""

from fractions import Fraction

import numpy as np
import pytest

import sandbox
from sandbox import kinds
from sandbox.export import frame_times
from sandbox.scene.document import stored_footprint
from sandbox.scene.edits import Add, Remove, Rename, Set
from sandbox.scene.merging import merged
from tests.worlds import scene_of

TABLES = {
    "emitters": {"a": {"shape": "disc", "bursts": [{}, {}, {}], "lifetime": 2}},
    "forces": {"air": "drag"},
    "colliders": {"hill": "terrain"},
    "bodies": {"c": {"type": "cloth", "resolution": [3, 3]}, "r": "rigid"},
    "gases": {"g": {"resolution": [4, 4, 4]}},
}


def tracked(*paths, keys=([0, 1],), **rest):
    tracks = {f"t{n}": {"path": path, "keys": list(keys), **rest} for n, path in enumerate(paths)}
    return scene_of(**TABLES, tracks=tracks)


def paths_in(scene):
    return [track.path for track in scene.tracks.values()]


@pytest.mark.parametrize(
    ("path", "keys", "message"),
    [
        ("emitters.a.rat", [[0, 1]], r"t0.path: there is no value at emitters.a.rat: .*mean rate"),
        ("emitters.z.rate", [[0, 1]], "t0.path: there is no value at emitters.z.rate"),
        ("fog.distance", [[0, 1]], "t0.path: .*fog is absent"),
        ("emitters.a.position[3]", [[0, 1]], "t0.path: there is no value"),
        ("..", [[0, 1]], "t0.path: expected a path"),
        ("emitters", [[0, 1]], "t0.path: .*only a number"),
        ("emitters.a", [[0, 1]], "t0.path: .*only a number"),
        ("bodies.c", [[0, 1]], "t0.path: .*only a number"),
        ("emitters.a.blend", [[0, "add"]], "t0.path: .*only a number"),
        ("emitters.a.kill_below", [[0, 1]], "t0.path: .*give it a value first"),
        ("emitters.a.start", [[0, 1]], "t0.path: .*a time itself"),
        ("simulation.step_rate", [[0, 60]], "t0.path: .*the whole run"),
        ("tracks.t0.repeat", [[0, True]], "t0.path: .*the whole run"),
        ("gases.g.resolution", [[0, [8, 8, 8]]], "t0.path: .*rebuild that in each step"),
        ("bodies.c.resolution", [[0, [8, 8]]], "t0.path: .*rebuild that in each step"),
        ("bodies.c.stiffness", [[0, 9]], 't0.path: .*rebuilds .*easing = "step"'),
        ("colliders.hill.height", [[0, 9]], 't0.path: .*rebuilds .*easing = "step"'),
        ("bodies.c.position", [[0, [0, 1, 0]]], "t0.path: .*no pins"),
        ("bodies.r.position", [[0, [0, 1, 0]]], "t0.path: .*`motion`"),
        ("emitters.a.rate", [[0, 1], [1, "red"]], r"t0.keys\[1\]: .*expected a number, got .red"),
        ("emitters.a.rate", [[0, True]], r"t0.keys\[0\]: .*expected a number, got true"),
        ("emitters.a.rate", [[0, 1], [1, -1]], r"t0.keys\[1\]: .*from 0 to 1e\+09, got -1"),
        ("emitters.a.color", [[0, "rad"]], r"t0.keys\[0\]: .*did you mean red"),
        ("emitters.a.lit", [[0, 1]], r"t0.keys\[0\]: .*true or false"),
        ("emitters.a.position", [[0, [1, 2]]], r"t0.keys\[0\]: .*three numbers"),
        ("emitters.a.position[0]", [[0, [1, 2, 3]]], r"t0.keys\[0\]: .*expected a number"),
        ("emitters.a.rate", [[2, 1], [1, 1]], "t0.keys: keys go in rising order"),
        ("emitters.a.rate", [[-1, 1]], r"t0.keys\[0\]: .*seconds from 0"),
        ("emitters.a.rate", [], r"t0.keys: expected a list of \[seconds, value\]"),
        ("emitters.a.rate", [1, 2], r"t0.keys: expected a list of \[seconds, value\]"),
    ],
)
def test_a_bad_track_is_an_error_that_names_the_place(path, keys, message):
    with pytest.raises(sandbox.SceneError, match=rf"line \d+: tracks.{message}"):
        tracked(path, keys=keys)


def test_limits_and_two_tracks_on_one_value():
    with pytest.raises(sandbox.SceneError, match=r"Track.keys: there are 10,001"):
        kinds.Track(path="render.bloom", keys=[(k, 0) for k in range(10_001)])
    with pytest.raises(sandbox.SceneError, match=r"Spline.points: there are 10,001"):
        kinds.Spline(points=np.zeros((10_001, 3)))
    scene = tracked("camera.position[0]", "camera.position[1]")
    whole = {"path": "camera.position", "keys": [[0, [1, 2, 3]]]}
    with pytest.raises(sandbox.SceneError, match=r"tracks.w.path: tracks.t0 sets this value too"):
        Add("tracks.w", whole).applied_to(scene)
    assert Add("tracks.w", whole | {"enabled": False}).applied_to(scene)
    assert tracked("bodies.c.stiffness", "colliders.hill.height", easing="step")


def test_tracks_follow_renames_and_go_with_their_values():
    radius, counts = "emitters.a.shape.radius", [f"emitters.a.bursts[{k}].count" for k in range(3)]
    scene = tracked(radius, "forces.air.rate", *counts)
    for edit, expected in [
        (Rename("forces.air", "a b"), [radius, 'forces."a b".rate', *counts]),
        (Remove("emitters.a"), ["forces.air.rate"]),
        (Remove(radius), paths_in(scene)),  # It only has its default again.
        (Set("emitters.a.shape", "sphere"), paths_in(scene)),
        (Set("emitters.a.shape.type", "box"), ["forces.air.rate", *counts]),
        (Set("emitters.a.bursts", [{}]), [radius, "forces.air.rate", counts[0]]),
    ]:
        assert paths_in(edit.applied_to(scene)) == expected
    after = Remove("emitters.a.bursts[1]").applied_to(scene)
    assert (list(after.tracks), after.tracks["t4"].path) == (["t0", "t1", "t2", "t4"], counts[1])


def test_the_size_allows_for_the_largest_values():
    scene = scene_of(emitters={"a": {"enabled": False}})
    for key, keys in {
        "rate": [[0, 0], [1, 5000], [2, 10]],
        "lifetime": [[0, [1, 4]], [1, 2]],
        "enabled": [[0, False], [1, True]],
    }.items():
        scene = Add(f"tracks.{key}", {"path": f"emitters.a.{key}", "keys": keys}).applied_to(scene)
    assert stored_footprint(scene).particles == pytest.approx(20_000, rel=0.01)
    assert stored_footprint(Remove("tracks.rate").applied_to(scene)).particles == 0
    scene = Add("emitters.b", {"rate": 1e5, "lifetime": 1}).applied_to(scene)
    scene = Set("emitters.a.max_particles", 2e8).applied_to(scene)
    with pytest.raises(sandbox.SceneError, match=r"emitters.a: the scene could"):
        Set("tracks.rate.keys[1][1]", 1e9).applied_to(scene)


def test_an_added_scene_brings_its_tracks_but_not_its_cameras():
    tracks = {
        "t": {"path": "emitters.a.position", "keys": [[0, [1, 0, 0]]]},
        "u": {"path": "camera.fov", "keys": [[0, 30]]},
    }
    scene = scene_of(emitters={"a": {}}, tracks=tracks)
    both = merged(scene, scene, "new", (0, 0, 5))
    assert paths_in(both) == ["emitters.a.position", "camera.fov", "emitters.new-a.position"]
    assert both.tracks["new-t"].keys == ((0, (1, 0, 5)),)


def test_a_clip_follows_the_camera_between_steps_and_lasts_until_the_last_key():
    tracks = {
        "eye": {"path": "camera.position", "keys": [[0, [0, 2, 4]], [1, [0, 2, 14]]]},
        "rate": {"path": "emitters.a.rate", "keys": [[0, 0], [0.5, 100], [2, 0]]},
    }
    scene = scene_of(10, emitters={"a": {"lifetime": 0.5}}, tracks=tracks)
    timing = frame_times.Timing(Fraction(0), Fraction(25), 5)
    moments = frame_times.moments(frame_times.run_of(scene), timing, lambda *_: None)
    assert [each.view.distance for each in moments] == pytest.approx([4, 4.4, 4.8, 5.2, 5.6])
    assert frame_times.effect_span(scene, "cpu", lambda *_: None)[1] == pytest.approx(2.4, abs=0.2)


def test_a_closed_spline_through_a_circle_is_an_orbit():
    angles = np.radians([0, 20, 50, 70, 100, 130, 150, 180, 200, 230, 260, 280, 310, 340])
    points = 2 * np.column_stack([np.cos(angles), 0 * angles, -np.sin(angles)])
    spline, times = kinds.Spline(points=points, period=3, closed=True), np.linspace(-1, 7, 99)
    for own, exact in zip(
        spline.at(times[:, None]), kinds.Orbit(radius=2, period=3).at(times[:, None]), strict=True
    ):
        assert np.allclose(own, exact, atol=0.03)
    assert spline.top_speed == pytest.approx(4 * np.pi / 3, rel=1e-3)


def test_an_open_spline_keeps_a_steady_speed_and_stops_at_its_end():
    points = [[0, 0, 0], [1, 0, 0], [1, 0, 0], [8, 0, 0]]
    emitter = kinds.Emitter(position=(0, 1, 0), motion=kinds.Spline(points=points, period=2))
    position, velocity = emitter.path([-1, 0.5, 1.5, 5])
    assert np.allclose(position, [[0, 1, 0], [2, 1, 0], [6, 1, 0], [8, 1, 0]])
    assert np.allclose(velocity[:, 0], [0, 4, 4, 0])


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("along", [[1], [1, 1], [0, 1], [0, 1, 0], [0, 1e9, 1e-9, 0]])
def test_any_points_make_a_finite_spline(along, closed):
    spline = kinds.Spline(points=[[x, 0, 0] for x in along], closed=closed)
    position, velocity = spline.at(np.linspace(0, 4, 41)[:, None])
    assert np.isfinite([position, velocity]).all()
    assert position[0, 0] == along[0]
    assert abs(velocity).max() <= 1.05 * spline.top_speed
