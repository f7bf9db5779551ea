"""One scene's emitters and forces, played in another."""

import pickle

import numpy as np
import pytest

import sandbox
from sandbox import limits
from sandbox.history.run import Run, Take
from sandbox.history.run_file import load_run, save_run
from sandbox.maths import rotations
from sandbox.scene.flattening import flattened
from sandbox.world import instant_of, runtime_of
from tests.worlds import GRAVITY, G, bits, run, scene_of, steps, world_of

pytestmark = pytest.mark.both_devices

SHOT = {"bursts": [{"count": 1}], "position": [1, 0, 0], "direction": [1, 1, 0], "speed": 3}
SPARKS = {"bursts": [{"count": 20}], "spread": 180, "lifetime": 0.2}
FLOOR = {"floor": {"type": "plane", "restitution": 0}}


def effect_of(forces=(), **emitters):
    return scene_of(forces=dict(forces), emitters=emitters)


@pytest.mark.long_on_gpu
def test_a_copy_is_the_same_motion_turned_scaled_moved_and_delayed():
    region = {"type": "sphere", "position": [1, 1, 0], "radius": 2, "falloff": 2}
    forces = {
        "pull": {"type": "attractor", "position": [0, 1, 0], "motion": {"type": "orbit"}},
        "swirl": {"type": "vortex", "axis": [1, 0, 1], "suction": 1},
        "air": {"type": "quadratic_drag", "rate": 0.5, "wind": [0, 0, 2], "region": region},
        "kick": {"type": "blast", "time": 0.2},
    }
    ring = {"type": "ring", "radius": 0.3, "spokes": 1, "rotation": [20, 30, 40]}
    shot = SHOT | {"shape": ring, "motion": {"type": "linear"}, "inherit_velocity": 1}
    shot |= {"bursts": [{"count": 1, "time": 0.1}], "lifetime": 0.3}
    shot |= {"children": [{"emitter": "bit"}]}
    scene = effect_of(forces, shot=shot, bit={"direction": [0, 0, 1]})
    run(alone := sandbox.World(scene), 0.6)
    world = world_of(forces=GRAVITY)
    run(world, 1)
    boom = world.spawn(scene, (1, 2, 3), (10, 70, -30), 2.5)
    run(world, 0.6)
    turn, own = 2.5 * rotations.from_angles((10, 70, -30)).T, alone.emitters["bit"]
    np.testing.assert_allclose(boom.emitters["bit"].velocity, own.velocity @ turn, atol=2e-3)
    np.testing.assert_allclose(
        boom.emitters["bit"].position - (1, 2, 3), own.position @ turn, atol=2e-3
    )
    assert boom.emitters["bit"].size == pytest.approx(2.5 * 0.05)


def test_gravity_stays_down_and_the_worlds_floor_stops_it():
    world = world_of(30, colliders=FLOOR)
    boom = world.spawn(effect_of(GRAVITY, shot={"bursts": [{"count": 1}]}), (0, 2, 0), (0, 0, -90))
    run(world, 0.5)
    np.testing.assert_allclose(boom.emitters["shot"].position, [[0.5, 2 - G / 8, 0]], atol=1e-4)
    run(world, 0.5)
    assert boom.emitters["shot"].position[0, 1] == pytest.approx(0, abs=1e-3)


def test_it_ends_by_itself_or_once_it_is_stopped():
    world = world_of(30)
    once = world.spawn(effect_of(sparks=SPARKS | {"start": 0.1}))
    steady = world.spawn(effect_of(sparks={"rate": 30, "lifetime": 0.2}))
    assert [once.alive for _ in steps(world, 0.4)] == [True] * 8 + [False] * 4
    steady.stop()
    assert steady.alive
    run(world, 0.25)
    assert not steady.alive
    assert steady.emitters["sparks"].born == 12
    with pytest.raises(KeyError):
        steady.emitters["smoke"]


@pytest.mark.cpu
def test_slots_are_used_again_and_an_old_handle_stays_empty():
    world, scene = world_of(30), effect_of(sparks=SPARKS)
    first, seen = world.spawn(scene), set()
    for number in range(300):
        boom = world.spawn(pickle.loads(pickle.dumps(scene)) if number % 50 else scene)
        world.step()
        assert boom.emitters["sparks"].born == len(boom.emitters["sparks"]) == 20
        seen.add(boom.emitters["sparks"].velocity.tobytes())
    assert len(seen) == 300
    assert len(runtime_of(world).actors("emitters")) < 80
    assert len({id(change.scene) for _, change in world.log}) == 1
    assert not first.alive
    assert not len(first.emitters["sparks"])
    first.move((1, 2, 3))
    assert len(world.log) == 301
    (points,) = instant_of(world).items["spawned/sparks"]
    assert points.count == 20 * 5


@pytest.mark.parametrize("space", ["world", "local"])
def test_a_moved_effect_lays_a_trail_or_takes_its_particles_along(space):
    world = world_of(30)
    torch = world.spawn(effect_of(glow={"rate": 60, "speed": 0, "space": space}))
    torch.move((3, 0, 0))
    assert world.advance(0.1) == 3
    expected = np.arange(6) / 2 if space == "world" else [3] * 6
    np.testing.assert_allclose(np.sort(torch.emitters["glow"].position[:, 0]), expected, atol=1e-5)


def test_local_particles_fly_in_their_emitters_frame_however_it_moves():
    shot = SHOT | {"space": "local", "motion": {"type": "orbit"}, "inherit_velocity": 1}
    world = world_of(30, emitters={"shot": shot})
    run(world, 0.5)
    world.set("emitters.shot.position", [0, 5, 0], jump=True)
    run(world, 0.5)
    offset = world.emitters["shot"].position - world.scene.emitters["shot"].centre(1)
    np.testing.assert_allclose(offset, [[3 / 2**0.5, 3 / 2**0.5, 0]], atol=1e-5)


def played():
    world, scene = world_of(30, colliders=FLOOR), effect_of(GRAVITY, sparks=SPARKS | {"rate": 30})
    marks, booms = [], []
    for number in range(9):
        booms.append(world.spawn(scene, (number, 0.1, 0), (0, 10 * number, 0), 1 + number))
        booms[number // 2].stop() if number % 2 else booms[-1].move((0, 1, 0))
        marks.append(world.snapshot())
        world.step(12)
    return world, marks


@pytest.mark.long_on_gpu
def test_instances_rewind_and_replay_from_a_file_to_the_same_bits(tmp_path):
    world, marks = played()
    expected, log, end = bits(world), world.log, world.steps
    for mark in (marks[7], pickle.loads(pickle.dumps(marks[2]))):
        world.restore(mark)
        while world.steps < end:
            for entry in log[len(world.log) :]:
                if entry.step == world.steps:
                    world.apply(entry.change)
            world.step()
        assert bits(world) == expected
    device = runtime_of(world).shared.devices.used
    save_run(Run((Take(world.scene, log, (), 0, world.time, device),)), tmp_path / "a.run")
    assert (tmp_path / "a.run").read_text().count('"sparks"') == 1
    again = load_run(tmp_path / "a.run").takes[0].world()
    again.step(end)
    assert bits(again) == expected


@pytest.fixture
def folder(tmp_path):
    sandbox.save(effect_of(GRAVITY, shot=SHOT), tmp_path / "shot.toml")
    (tmp_path / "pair.toml").write_text(
        '[effects.a]\nfile = "shot.toml"\n[effects.b]\nfile = "shot.toml"\nposition = [0, 0, 1]\n'
    )
    return tmp_path


def test_a_file_nests_effects_and_they_follow_edits(folder):
    pair = {"file": str(folder / "pair.toml"), "scale": 2, "start": 0.5, "position": [0, 9, 0]}
    world = world_of(30, effects={"pair": pair})
    run(flat := sandbox.World(flattened(world.scene)), 1)
    run(world, 1)
    (shot,) = instant_of(world).items["pair/b/shot"]
    flown = 3 / 2**0.5 / 2
    expected = [2 * (1 + flown), 9 + 2 * (flown - G / 8), 2]
    np.testing.assert_allclose(shot.buffers["position"][:, 0], expected, atol=1e-4)
    np.testing.assert_allclose(flat.emitters["pair/b/shot"].position[0], expected, atol=1e-4)
    sandbox.save(world.scene, folder / "show.toml")
    assert sandbox.load(folder / "show.toml") == world.scene
    mark = world.snapshot()
    world.set("effects.pair.file", str(folder / "shot.toml"))
    assert [*instant_of(world).items] == ["pair/shot"]
    world.remove("effects.pair")
    world.add("effects.late", pair)
    assert 'The effect "late" was added at 1 s' in world.messages[0]
    world.restore(mark)
    assert [each.count for (each,) in instant_of(world).items.values()] == [1, 1]


@pytest.mark.cpu
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[effects.me]\nfile = "a.toml"', "a.toml:2: effects.me.file: .* itself: a.toml -> a.toml"),
        ('[effects.it]\nfile = "b.toml"', "includes itself: a.toml -> b.toml -> a.toml"),
        ('[effects.it]\nfile = "none.toml"', "effects.it.file: cannot read .*none.toml"),
        ('[effects.it]\nfile = "bad.toml"', "bad.toml: line 2: emitters.a.rat: "),
        ('[effects.it]\nfile = "cloth"', "it has no emitters"),
        ('[effects.it]\nfile = "dam-break"', "acts between particles"),
        ('[effects.it]\nfile = "shot.toml"\n[emitters."it/shot"]', 'belong to the effect "it"'),
    ],
)
def test_what_cannot_be_an_effect_is_named(folder, text, words):
    (folder / "a.toml").write_text(text)
    (folder / "b.toml").write_text('[effects.back]\nfile = "a.toml"')
    (folder / "bad.toml").write_text("[emitters.a]\nrat = 1")
    with pytest.raises(sandbox.SceneError, match=words):
        sandbox.load(folder / "a.toml")


@pytest.mark.cpu
def test_files_that_multiply_are_refused_at_once(folder):
    for level in range(8):
        inner = f"{level + 1}.toml" if level < 7 else "shot.toml"
        text = "".join(f'[effects.e{k}]\nfile = "{inner}"\n' for k in range(30))
        (folder / f"{level}.toml").write_text(text)
    with pytest.raises(sandbox.SceneError, match="27,000 emitters, and the limit is 20,000"):
        sandbox.load(folder / "0.toml")


@pytest.mark.cpu
def test_a_bad_spawn_says_why_and_changes_nothing(monkeypatch):
    world, scene = world_of(), effect_of(sparks=SPARKS)
    for given, words in (
        (["explosion"], "expected a scene"),
        ([scene, (1, 2)], "position: expected three numbers"),
        ([scene, (0, 0, 0), (0, np.nan, 0)], "rotation: expected three numbers"),
        ([scene, (0, 0, 0), (0, 0, 0), 0], "expected a scale"),
        ([scene_of()], "it has no emitters"),
    ):
        with pytest.raises(sandbox.SandboxError, match=words):
            world.spawn(*given)
    monkeypatch.setattr(limits, "EFFECT_EMITTERS", 1)
    world.spawn(scene)
    with pytest.raises(sandbox.SandboxError, match="the limit is 1 emitters"):
        world.spawn(scene)
    assert len(world.log) == 1


@pytest.mark.parametrize("own", [(0, 1, 0), (1, 0, 0), (1, -2, 3)])
def test_a_burst_takes_a_position_and_a_direction(own):
    world = world_of(emitters={"a": {"direction": own, "speed": 2}})
    ways = np.array(
        [(0, 1, 0), (0, -1, 0), (-1, 0, 0), (1, 2, 3), (3, 0, -4), own, np.negative(own)]
    )
    for way in ways:
        world.burst("a", 1, position=(1, 2, 3), direction=way)
    np.testing.assert_array_equal(world.emitters["a"].position, [(1, 2, 3)] * len(ways))
    expected = 2 * ways / np.linalg.norm(ways, axis=1, keepdims=True)
    np.testing.assert_allclose(world.emitters["a"].velocity, expected, atol=1e-3)
    with pytest.raises(sandbox.SandboxError, match="cannot be"):
        world.burst("a", 1, direction=(0, 0, 0))


def test_a_track_moves_an_effect_and_rewinds_with_it(tmp_path):
    sandbox.save(effect_of(dust={"rate": 300, "speed": 0}), file := tmp_path / "dust.toml")
    track = {"path": "effects.it.position", "keys": [[0, [0, 0, 0]], [1, [6, 0, 0]]]}
    world = world_of(
        effects={"it": {"file": str(file)}}, tracks={"go": track | {"easing": "linear"}}
    )
    run(world, 0.2)
    before = world.snapshot()
    run(world, 0.3)
    dust = runtime_of(world).emitter("it/dust").particles
    np.testing.assert_allclose(dust["position"][0], 6 * (0.5 - dust["age"][0]), atol=1e-3)
    after = bits(world)
    world.restore(before)
    run(world, 0.3)
    assert bits(world) == after
    assert flattened(world.scene).effects.keys() == {"it"}


@pytest.mark.cpu
def test_a_scene_with_tracks_is_refused_and_a_flat_sprite_turns_with_its_effect():
    track = {"path": "emitters.it.rate", "keys": [[0, 1], [1, 5]]}
    with pytest.raises(sandbox.SandboxError, match='track "up"'):
        world_of().spawn(scene_of(emitters={"it": {}}, tracks={"up": track}))
    ripple = effect_of(it={"rate": 1, "draw": {"type": "sprite", "align": "flat"}})
    (world := world_of()).spawn(ripple, rotation=(90, 0, 0))
    world.step()
    [actor] = runtime_of(world).actors("emitters").values()
    np.testing.assert_allclose(actor.settings.draw.axis, [0, 0, 1], atol=1e-6)


def test_stokes_drag_keeps_its_rate_at_any_scale_and_its_flow_goes_along():
    drop = {"bursts": [{"count": 1}], "speed": 0, "radius": 0.1, "position": [-2, 0, 0]}
    flow = {"type": "sphere", "velocity": [0.01, 0, 0]}
    water = {"water": {"type": "stokes", "viscosity": 1 / (6 * np.pi * 0.1), "flow": flow}}
    boom = (world := world_of(30)).spawn(effect_of(water, drop=drop), (100, 0, 0), scale=3)
    run(world, 1)
    ahead = 1 - 1 / 2**3  # Of the far speed, two radii upstream.
    expected = 3 * 0.01 * ahead * (1 - np.exp(-1))
    assert boom.emitters["drop"].velocity[0, 0] == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("jump", [False, True])
def test_a_local_burst_just_after_a_move_stays_with_its_emitter(jump):
    world = world_of(30, emitters={"glow": {"speed": 0, "space": "local"}})
    world.step()
    world.set("emitters.glow.position", [3, 0, 0], jump=jump)
    world.burst("glow", 1)
    world.step()
    np.testing.assert_allclose(world.emitters["glow"].position, [[3, 0, 0]], atol=1e-5)


def test_a_renamed_effect_keeps_its_particles_and_its_forces(folder):
    world = world_of(30, effects={"old": {"file": str(folder / "shot.toml")}})
    run(world, 0.5)
    world.rename("effects.old", "new")
    run(world, 0.5)
    (shot,) = instant_of(world).items["new/shot"]
    flown = 3 / 2**0.5
    np.testing.assert_allclose(
        shot.buffers["position"].T, [[1 + flown, flown - G / 2, 0]], atol=1e-4
    )


@pytest.mark.cpu
@pytest.mark.parametrize("place", [("x", 1, 2, 3), (10**400, 0, 0)], ids=["text", "enormous"])
def test_a_place_is_three_numbers_and_no_more(place):
    with pytest.raises(sandbox.SandboxError, match="expected three numbers"):
        world_of().spawn(effect_of(sparks=SPARKS), place)


@pytest.mark.cpu
def test_spawned_particles_do_not_hide_those_of_the_same_name(folder):
    world = world_of(effects={"spawned": {"file": str(folder / "shot.toml")}})
    world.spawn(effect_of(shot=SPARKS))
    world.step()
    assert [each.count for (each,) in instant_of(world).items.values()] == [1, 20]


@pytest.mark.cpu
def test_one_that_is_stopped_before_it_begins_has_ended():
    fuse = world_of().spawn(effect_of(sparks=SPARKS | {"start": 100}))
    assert fuse.alive
    fuse.stop()
    assert not fuse.alive


@pytest.mark.cpu
def test_too_many_particles_are_refused_and_so_is_a_scene_that_scales_down(monkeypatch):
    monkeypatch.setattr(limits, "PARTICLES", 50)
    world, effect = world_of(), effect_of(it=SPARKS)
    world.spawn(effect), world.spawn(effect)
    with pytest.raises(sandbox.SandboxError, match="50 particles"):
        world.spawn(effect)
    run(world, 3)
    assert world.spawn(effect).alive
    monkeypatch.undo()
    with pytest.raises(sandbox.SandboxError, match="scale_down"):
        world.spawn(sandbox.load("nebula"))


@pytest.mark.cpu
@pytest.mark.parametrize("name", ["explosion", "impact", "spell"])
def test_the_bundled_effects_end_by_themselves(name):
    effect = (world := world_of()).spawn(sandbox.load(name))
    run(world, 8)
    assert not effect.alive
