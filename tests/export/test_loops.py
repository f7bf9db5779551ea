from fractions import Fraction

import numpy as np
import pytest

import sandbox
from sandbox import limits
from sandbox.export import looping
from sandbox.export.frame_times import Timing, effect_span
from sandbox.export.progress import no_progress
from tests.export.scenes import SMALL, SPRAY, frames_of, written
from tests.worlds import scene_of

FLAG = {"type": "cloth", "resolution": [6, 6], "size": [4, 4], "pins": "top-edge"}
FIRE = {
    "position": [0, 0, 0],
    "resolution": [12, 12, 12],
    "cooling": 3,
    "sources": [{"position": [0, -1, 0], "radius": 0.7, "smoke": 1, "heat": 5000, "flicker": 1}],
}
SCENES = {
    "spray": {"emitters": {"a": SPRAY}, "forces": {"f": "turbulence"}},
    "ribbons": {"emitters": {"a": SPRAY | {"draw": {"type": "ribbon"}, "size": 0.3}}},
    "children": {
        "emitters": {
            "a": {
                "rate": 9,
                "spread": 180,
                "lifetime": 1,
                "children": [{"emitter": "b", "count": 9}],
            },
            "b": SPRAY | {"rate": 0},
        }
    },
    "undying": {
        "emitters": {
            "a": SPRAY
            | {"rate": 0, "bursts": [{}], "lifetime": 1e9, "opacity_over_life": [[0, 0.3]]}
        }
    },
    "cloth": {"bodies": {"a": FLAG}, "forces": {"g": "gravity"}, "render": {"poster": 0.3}},
    "gas": {"gases": {"a": FIRE}, "render": {"poster": 0.5}},
}


@pytest.mark.usefixtures("shared_context")
@pytest.mark.parametrize("name", SCENES)
def test_the_seam_is_a_change_like_any_other(command, name):
    timing = "--loop", "--seconds", 0.75, "--fps", 24
    assert command("render", written(**SCENES[name]), "-o", "f/", *timing, *SMALL)[0] == 0
    frames = frames_of("f")
    seam, *others = abs(frames - np.roll(frames, 1, axis=0)).mean(axis=(1, 2, 3))
    assert len(frames) == 18
    assert 0.2 * np.median(others) < seam <= np.median(others) * 1.001
    assert max(others) < 3 * np.median(others)  # The jump has not just moved elsewhere.


def test_particles_are_prewarmed_and_each_flies_on_across_the_seam():
    scene = scene_of(60, emitters={"a": {"rate": 100, "lifetime": 2.3, "speed": 1, "spread": 180}})
    places = []
    for moment in looping.looped(scene, Timing(Fraction(0), Fraction(20), 10), no_progress):
        pool = moment.instant.items["a"][0].buffers
        assert pool.count == pytest.approx(100 * 2.3, abs=1)
        places.append((pool["position"].T.copy(), pool["velocity"].T.copy(), pool["age"][0].copy()))
    (position, velocity, age), (first, _, _) = places[-1], places[0]
    flown = (position + velocity / 20)[age < 2.24]
    assert np.linalg.norm(flown[:, None] - first, axis=2).min(axis=1).max() < 1e-5


@pytest.mark.parametrize(
    "timing", [{}, {"prewarm": 3}, {"bursts": [{"count": 300, "interval": 50}]}]
)
def test_a_loop_has_what_was_born_before_it(timing):
    stars = {"bursts": [{"count": 300}], "lifetime": 40} | timing
    scene = scene_of(30, emitters={"smoke": SPRAY, "stars": stars})
    for moment in looping.looped(scene, Timing(Fraction(2), Fraction(5), 5), no_progress):
        assert moment.instant.items["stars"][0].count == 300


def test_a_loop_that_would_pile_up_bursts_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "PARTICLES", 10_000)
    scene = scene_of(30, emitters={"a": {"bursts": [{"count": 1000}]}})
    with pytest.raises(sandbox.SandboxError, match="--seconds"):
        next(looping.looped(scene, Timing(Fraction(0), Fraction(30), 3), no_progress))


def test_a_sparse_emitter_keeps_its_density():
    scene = scene_of(30, emitters={"a": {"rate": 0.3, "lifetime": 10, "prewarm": 10}})
    for moment in looping.looped(scene, Timing(Fraction(1), Fraction(2), 4), no_progress):
        assert moment.instant.items["a"][0].buffers.count == 3


def test_a_campfires_flames_loop_exactly_though_its_stones_last():
    transient = looping._transient_sources(sandbox.load("campfire"), 2.0, 1.0)
    assert "flame" in transient
    assert "stone" not in transient


def test_lingering_trails_last_through_a_loop_and_to_the_end_of_a_clip():
    trail = {"lifetime": 0.5, "draw": {"type": "ribbon", "seconds": 2, "linger": True}}
    scene = scene_of(20, emitters={"a": trail | {"rate": 100}})
    for moment in looping.looped(scene, Timing(Fraction(0), Fraction(10), 5), no_progress):
        _, dead = moment.instant.items["a"]
        assert dead.count == pytest.approx(100 * 2, abs=10)
    scene = scene_of(20, emitters={"a": trail | {"bursts": [{}]}})
    assert effect_span(scene, "cpu", no_progress)[1] == pytest.approx(0.5 + 2, abs=0.15)


def test_an_effect_whose_emitter_is_in_motion_loops(tmp_path):
    emitter = {"rate": 100, "lifetime": 0.5, "motion": {"type": "orbit"}}
    sandbox.save(scene_of(emitters={"a": emitter}), file := tmp_path / "wand.toml")
    scene = scene_of(20, effects={"wand": {"file": str(file), "scale": 2}})
    for moment in looping.looped(scene, Timing(Fraction(1), Fraction(5), 3), no_progress):
        assert moment.instant.items["wand/a"][0].count == pytest.approx(100 * 0.5, abs=1)
