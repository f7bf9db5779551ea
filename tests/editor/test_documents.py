"""Undo, files, recovery and merging: nothing is lost."""

import shutil
import threading

import numpy as np
import pytest
from PIL import Image

import sandbox
from sandbox.editor import additions, copies, open_documents
from sandbox.editor.document import Document
from sandbox.editor.preferences import Preferences
from sandbox.scene.edits import Add, Remove, Rename, Set
from sandbox.scene.merging import merged
from sandbox.scene.variation import varied
from sandbox.world.actions import Burst
from tests.editor.desk import bench_of, settle
from tests.worlds import bits, run, scene_of

TEXT = "# Mine\n[emitters.a]\nrate = 100  # a second\nlifetime = 99\n"


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.setattr(open_documents, "_LOOK_INTERVAL", 0)
    (file := tmp_path / "mine.toml").write_text(TEXT)
    return file, bench_of(file)


def do(bench, *changes):
    bench.player.submit(*changes)
    for _ in range(4):
        settle(bench)


def rate(bench):
    return bench.world.scene.emitters["a"].rate


def test_undo_and_redo_cover_every_edit():
    bench = bench_of("fountain")
    scenes = [bench.world.scene]
    edits = (
        Set("seed", 1),
        Rename("emitters.spray", "jet"),
        Remove("forces.air"),
        Add("forces.v", {"type": "vortex"}),
    )
    for act in [
        *(lambda e=e: bench.player.submit(e) for e in edits),
        bench.surprise,
        lambda: bench.toggle_solo(("forces", "v")),
    ]:
        act()
        do(bench)
        scenes.append(bench.world.scene)
    assert len(set(scenes)) == 7
    assert [c.path for c in scenes[3].play.controls if "gravity" not in c.path] == [
        "emitters.jet.rate",
        "emitters.jet.speed",
        "colliders.room.restitution",
    ]
    for direction, expected in (("undo", scenes[-2::-1]), ("redo", scenes[1:])):
        for scene in [*expected, expected[-1]]:
            do(bench, direction)
            assert bench.world.scene == scene


def test_edits_that_a_new_future_drops_are_one_undo_away(mine):
    _, bench = mine
    settle(bench, 0.2)
    do(bench, Set("emitters.a.rate", 5))
    bench.player.seek(3)
    do(bench)
    assert (rate(bench), bench.player.document.is_edited) == (100, True)
    do(bench, Set("seed", 9))
    do(bench, "undo")
    assert (rate(bench), bench.world.scene.seed) == (5, 0)


def test_a_changed_file_is_reloaded_and_a_broken_one_is_reported(mine):
    file, bench = mine
    settle(bench, 0.2)
    alive = len(bench.world.emitters["a"])
    file.write_text("")  # Some editors empty it first.
    settle(bench)
    file.write_text(TEXT.replace("100", "7"))
    do(bench)
    assert (rate(bench), len(bench.world.emitters["a"]), bench.player.document.is_edited) == (
        7,
        alive,
        False,
    )
    file.write_text(TEXT.replace("100", "lots"))
    do(bench)
    assert "mine.toml:3" in bench.player.document.error
    assert rate(bench) == 7
    bench.save()
    assert (bench.dialog, "lots" in file.read_text()) == ("save", True)


@pytest.mark.parametrize(("keep_mine", "winner", "loser"), [(True, 1, 2), (False, 2, 1)])
def test_unsaved_edits_are_never_silently_replaced(mine, keep_mine, winner, loser):
    file, bench = mine
    do(bench, Set("emitters.a.rate", 1))
    file.write_text(TEXT.replace("100", "2"))
    do(bench)
    assert (rate(bench), bool(bench.player.document.rival)) == (1, True)
    bench.shelf.take_rival(bench.player.document, keep_mine)
    do(bench)
    assert rate(bench) == winner
    do(bench, "undo")
    assert rate(bench) == loser


def test_saving_keeps_the_newest_comments_and_edits_outlive_a_change_of_scene(mine):
    file, bench = mine
    do(bench, Set("emitters.a.rate", 1))
    file.write_text(TEXT + "# Added later\n")
    do(bench)
    bench.shelf.open("box")
    do(bench)
    bench.shelf.open(file)
    do(bench)
    bench.save()
    assert file.read_text() == TEXT.replace("100", "1") + "# Added later\n"
    assert (bench.shelf.edited, Preferences.load().recent) == ([], [str(file)])


def test_a_bundled_scene_has_no_file_to_overwrite():
    bench = bench_of(sandbox.scene.loading.BUNDLED_FOLDER / "box.toml")
    bench.save()
    assert (bench.player.document.path, bench.dialog) == (None, "save")


def test_recovery_offers_only_what_no_live_window_holds(mine, tmp_path, home):
    file, bench = mine
    Image.new("RGBA", (2, 2)).save(tmp_path / "dot.png")
    bench.selection = "emitters", "a"
    bench.take_dropped(tmp_path / "dot.png")
    do(bench)
    assert bench_of("box").shelf.recovery.found == []
    bench.shelf.close(discard=False)
    ignoring = bench_of("box")
    assert len(ignoring.shelf.recovery.found) == 1
    ignoring.shelf.close(discard=True)

    later = bench_of("box")
    later.shelf.recover()
    do(later)
    assert (later.world.scene, later.player.document.path) == (bench.world.scene, file)
    later.save()
    later.shelf.close(discard=False)
    assert 'file = "dot.png"' in file.read_text()
    assert not list(home.rglob("*.toml"))


def test_it_works_with_no_folder_to_write_to(mine, home):
    shutil.rmtree(home)
    home.write_text("in the way")
    bench = bench_of(mine[0])
    do(bench, Set("seed", 1))
    assert "could not be recovered" in bench.notice
    bench.shelf.close(discard=False)


def test_a_one_shot_effect_replays():
    shot = {"bursts": [{"count": 5}], "lifetime": 0.3}
    bench = bench_of(Document(scene_of(emitters={"a": shot}), "shot"))
    times = [settle(bench, 0.1) or bench.world.time for _ in range(30)]
    assert 0.3 < max(times) < 1.1
    do(bench, Set("emitters.a.rate", 0.1))
    assert max(settle(bench, 0.1) or bench.world.time for _ in range(30)) > 2.5


def test_effects_that_are_mixed_move_as_before_and_share_one_wind():
    bench = bench_of("flag")
    for name in ("smoke", "fireworks", "smoke"):
        bench.mix_in(name)
        do(bench)
    world = bench.world
    felt = [force.type for force in world.scene.forces.values() if force.acts_on("plume")]
    assert sorted(felt) == sorted(force.type for force in sandbox.load("smoke").forces.values())
    world.set("forces.air.wind", [0, 0, 15])
    run(world, 2.5)
    for name in ("plume", "smoke-plume", "spark"):
        assert np.median(world.emitters[name].velocity[:, 2]) > 2
    assert world.bodies["flag"].position[:, 2].max() > 2


@pytest.mark.parametrize("name", sandbox.bundled())
def test_a_bundled_scene_has_controls_and_a_thumbnail_and_can_be_varied(name):
    scene = sandbox.load(name)
    assert len(scene.play.controls) >= 2
    assert scene.category
    assert (sandbox.scene.loading.BUNDLED_FOLDER.parent / "thumbnails" / f"{name}.jpg").is_file()
    assert len({scene, varied(scene, 1), varied(scene, 2), varied(scene, 2)}) == 3


def test_a_control_that_leads_nowhere_is_an_error():
    with pytest.raises(
        sandbox.SceneError, match=r"play.controls\[0\].path: there is no value at forces.x.rate"
    ):
        scene_of(play={"controls": [{"path": "forces.x.rate"}]})


@pytest.mark.parametrize("name", ["fireworks", "campfire", "smoke", "box"])
def test_an_added_cloth_drops(name):
    bench = bench_of(name)
    bench.add(
        additions.thing(
            bench.world.scene,
            bench.player.view,
            "bodies",
            "cloth",
            np.add(bench.player.view.target, [2, 2, 0]),
        )
    )
    do(bench)
    height = bench.world.bodies["cloth"].position[:, 1].mean()
    run(bench.world, 0.7)
    assert bench.world.bodies["cloth"].position[:, 1].mean() < height - 0.5


def test_an_edit_waits_for_its_kernel_while_the_rest_goes_on():
    compiled = set()
    bench = bench_of("box", lambda scene: 1.0 if compiled or "swirl" not in scene.forces else 0.5)
    do(bench, Add("forces.swirl", {"type": "vortex"}), Set("forces.air.rate", 2))
    settle(bench, 0.1)
    scene = bench.world.scene
    assert ("swirl" in scene.forces, scene.forces["air"].rate, bench.player.progress) == (
        False,
        2,
        0.5,
    )
    assert bench.world.time > 0
    compiled.add("swirl")
    settle(bench)
    assert ("swirl" in bench.world.scene.forces, bench.player.progress) == (True, 1)


def test_a_bad_edit_is_shown_and_the_scene_goes_on():
    bench, control = bench_of("box"), bench_of("box")
    bench.player.submit(Set("emitters.cloud.draw", {"type": "image", "file": "gone.png"}))
    for each in (bench, control) * 2:
        settle(each, 0.1)
    assert "gone.png" in bench.player.error
    assert bits(bench.world) == bits(control.world)


def test_rewinding_loses_no_edit_to_a_save_or_a_stroke(mine):
    file, bench = mine
    for saves in (True, False):
        settle(bench, 0.2)
        do(bench, Set("emitters.a.rate", 5 + saves))
        bench.player.seek(3)
        do(bench)
        if saves:
            bench.save()
            assert "rate = 6" in file.read_text()
            do(bench, "reset")
            bench.player.paused = False
    do(bench, Burst("a", 1))
    assert (rate(bench), bench.player.paused) == (6, False)
    bench.close()
    assert bench.dialog == "close"
    bench.shelf.close(discard=False)
    assert bench_of("box").shelf.recovery.found[0].scene.emitters["a"].rate == 5


@pytest.mark.parametrize("later", ["[emitters.handwritten]\n", "broken ["])
def test_recovered_work_does_not_overwrite_a_file_that_changed_since(mine, later):
    file, bench = mine
    do(bench, Set("seed", 1))
    bench.shelf.close(discard=False)
    file.write_text(TEXT + later)
    bench = bench_of("box")
    bench.shelf.recover()
    do(bench)
    bench.save()
    assert (bench.dialog, file.read_text()) == ("save", TEXT + later)


def test_a_reload_that_waits_for_a_kernel_is_not_saved_over(mine):
    file, _ = mine
    bench = bench_of(file, lambda scene: 0.5 if scene.forces else 1.0)
    file.write_text(TEXT + '[forces.v]\ntype = "vortex"\n')
    do(bench)
    bench.save()
    assert ("vortex" in file.read_text(), bench.shelf.edited) == (True, [])


def test_one_unreadable_copy_does_not_hide_the_others(mine, tmp_path):
    _, bench = mine
    Image.new("RGBA", (2, 2)).save(dot := tmp_path / "dot.png")
    do(bench, Set("emitters.a.draw", {"type": "image", "file": str(dot)}))
    bench.shelf.open("box")
    do(bench), do(bench, Set("seed", 5))
    bench.shelf.close(discard=False)
    dot.unlink()
    recovery = bench_of("box").shelf.recovery
    assert ([each.name for each in recovery.found], len(recovery.problems)) == (["box"], 1)


def autosave(bench):
    bench.shelf.recovery.keep_now(bench.shelf.documents)
    settle(bench)


@pytest.mark.parametrize("fault", [IndexError("index"), MemoryError(), OSError(28, "disk full")])
def test_an_autosave_that_fails_says_so_once_and_keeps_trying(mine, home, monkeypatch, fault):
    def fail(*_):
        raise fault

    _, bench = mine
    with monkeypatch.context() as broken:
        broken.setattr(copies, "plain_text", fail)
        do(bench, Set("seed", 1)), autosave(bench)
        assert "could not be recovered" in bench.notice
        bench.notice = ""
        do(bench, Set("seed", 2)), autosave(bench)
        assert bench.notice == ""
    autosave(bench)
    [copy] = home.rglob("*.toml")
    assert sandbox.load(copy).seed == 2


def test_frames_go_on_during_an_autosave_and_closing_keeps_the_last_edit(mine, monkeypatch):
    bench = bench_of(mine[0], lambda scene: 0.5 if scene.forces else 1.0)
    write, disk = copies.write, threading.Event()
    monkeypatch.setattr(copies, "write", lambda *job: disk.wait(60) and write(*job))
    do(bench, Set("seed", 1))
    do(bench, Set("seed", 2), Add("forces.uncompiled", {"type": "vortex"}))
    assert (bench.world.scene.seed, len(bench.world.scene.forces)) == (2, 0)
    disk.set()
    bench.shelf.close(discard=False)
    [found] = bench_of("box").shelf.recovery.found
    assert (found.scene.seed, list(found.scene.forces)) == (2, ["uncompiled"])


def test_recovered_work_has_its_comments_though_its_file_is_gone(mine):
    file, bench = mine
    do(bench, Set("emitters.a.rate", 1))
    bench.shelf.close(discard=False)
    file.unlink()
    [found] = bench_of("box").shelf.recovery.found
    found.save(found.scene, file)
    assert file.read_text() == TEXT.replace("100", "1")


def test_a_change_of_order_alone_is_an_edit():
    bench = bench_of("fountain")
    name, force = next(iter(bench.world.scene.forces.items()))
    others = {key: each for key, each in bench.world.scene.forces.items() if key != name}
    do(bench, Set("forces", others | {name: force}))
    assert bench.player.document.is_edited


def test_names_that_clash_in_a_merge_are_settled_in_the_order_of_the_file():
    names = [f"a{'-2' * n}" for n in range(6)]
    guest = scene_of(emitters={name: {} for name in names})
    host = scene_of(emitters={name: {} for name in [*names, "x-a"]})
    # `a` finds `x-a` taken and takes `x-a-2`, which `a-2` then finds taken, and so on.
    added = list(merged(host, guest, "x", (0, 0, 0)).emitters)[7:]
    assert added == [f"x-{name}-2" for name in names]
