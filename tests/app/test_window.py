"""The real window, under real mouse and key events."""

import signal

import pytest

import sandbox
from tests import desktop
from tests.app.driver import PANEL_GAP, SCENE, playing
from tests.export.scenes import frames_of


def test_a_first_visit(display, home):
    (home / "pictures").mkdir(parents=True)
    with playing(display) as app:
        assert app.ask("editor.is_home, playback.document.name") == [True, "fireworks"]
        app.press("home fireworks")
        assert app.ask("editor.is_home, editor.tool") == [False, "launch"]
        app.wait_for("(screen[90:660, 60:960].max(axis=2) > 200).sum() > 300")
        app.do("key", "space")
        app.click(300, 200)
        app.do("key", "period")
        assert app.to_screen("world.emitters['rocket'].deaths.position[-1]") == pytest.approx(
            [300, 200], abs=1
        )
        assert app.ask("loop.speaker.played") > 0
        app.do("key", "space")

        start = app.view()
        app.drag(SCENE, (600, 330))
        assert app.view()["yaw"] < start["yaw"] - 0.3
        app.drag(SCENE, (550, 300), button=2)
        assert app.view()["target"] != start["target"]
        app.do("click", 4)
        assert app.view()["distance"] < start["distance"]
        app.do("key", "Home")

        # Over a panel, and even when a drag leaves it, the camera stays.
        app.drag(PANEL_GAP, SCENE)
        app.move(*PANEL_GAP)
        app.do("click", 4)
        wind = app.place("forces.air.wind")
        app.drag(wind, (wind[0] - 30, wind[1]), (100, wind[1]))
        assert app.view() == start
        assert app.ask("world.scene.forces['air'].wind") == [-20, 0, 0]
        app.wait_for("np.median(world.emitters['spark'].velocity[:, 0]) < -5")
        app.do("key", "x")
        assert app.ask("len(playback.document.undo.past)") == 2
        app.do("key", "ctrl+z", "ctrl+z")
        app.wait_for("not playback.document.is_edited", timeout=30)

        app.do("key", "n")
        app.wait_for("playback.document.name == 'smoke'")
        app.press("browse")
        app.press("add fireworks")
        app.wait_for("'rocket' in world.emitters")
        app.do("key", "F12")
        app.wait_for("'Saved' in editor.notice", timeout=30)
        assert len(list((home / "pictures").glob("smoke *.png"))) == 1
        assert app.ask("playback.error") == ""


def test_build_an_effect_save_it_and_open_it_again(display, tmp_path):
    file = tmp_path / "my sparks.toml"
    with playing(display, "restitution") as app:
        app.do("key", "ctrl+n")
        app.wait_for("playback.document.name == 'untitled'")
        app.press("Add")
        app.press("Emitter")
        app.wait_for("editor.selected")
        app.do("keydown", "ctrl")
        app.press("emitters.emitter.rate")
        app.do("keyup", "ctrl")
        app.type("123")  # None of these may act as a shortcut.
        speed = app.place("emitters.emitter.speed", 0.8)
        app.drag(speed, (speed[0] + 200, speed[1]))
        app.do("key", "F2")
        app.type("embers")

        # The gizmo's X arrow.
        x, y = app.to_screen("editor.selected.position")
        app.drag((x + 50, y), (x + 150, y))
        assert app.to_screen("editor.selected.position") == pytest.approx([x + 100, y], abs=2)

        app.do("key", "ctrl+s")
        app.type(str(file.with_suffix("")))
        built = app.ask("repr(world.scene)")
        app.wait_for("not playback.document.is_edited", timeout=30)
        embers = sandbox.load(file).emitters["embers"]
        assert (embers.rate, embers.speed[1], app.ask("editor.tool")) == (123, 60, "select")

        app.do("key", "n")
        app.wait_for("playback.document.name != 'my sparks'")
        app.do("key", "ctrl+o")
        app.type(file.name)
        app.wait_for("playback.document.name == 'my sparks'")
        assert app.ask("repr(world.scene)") == built

        app.wait_for("len(world.emitters['embers']) > 10")
        file.write_text(file.read_text().replace("rate = 123", "rate = 7"))
        app.wait_for("world.scene.emitters['embers'].rate == 7", timeout=30)
        assert app.ask("len(world.emitters['embers'])") > 10


def test_place_a_cloth_grab_it_cut_it_and_rewind(display, tmp_path):
    (file := tmp_path / "empty.toml").write_text("[sun]")
    with playing(display, "restitution") as app:
        app.ask(f"pygame.event.post(pygame.Event(pygame.DROPFILE, file={str(file)!r}))")
        app.wait_for("playback.document.name == 'empty'")
        app.do("key", "space", "p")
        app.click(*SCENE)
        app.wait_for("'cloth' in world.bodies")
        app.do("key", "7")
        for node in (0, 27):
            app.click(*app.to_screen(f"world.bodies['cloth'].position[{node}]"))
        assert app.ask("world.scene.bodies['cloth'].pins") == [0, 27]

        app.do("key", "6")
        app.move(*app.to_screen("world.bodies['cloth'].position[-1]"))
        app.do("mousedown", 1)
        app.move(640, 300)
        app.do("key", "space")
        app.wait_for("world.time > 1")
        assert app.to_screen("world.bodies['cloth'].position[-1]") == pytest.approx(
            [640, 300], abs=2
        )
        app.do("key", "space")
        step, seen = app.ask("world.steps, bits(world)")
        app.do("key", "space")
        app.do("mouseup", 1)

        faces, (_, top) = (
            app.ask("len(world.bodies['cloth'].faces)"),
            app.to_screen("world.bodies['cloth'].position[0]"),
        )
        app.do("key", "8")
        app.drag((200, top + 25), (800, top + 25))
        assert app.ask("len(world.bodies['cloth'].faces)") < faces - 27
        app.wait_for("world.bodies['cloth'].position[:, 1].min() < -3")
        app.do("key", "space")
        last = app.ask("bits(world)")

        left, middle = app.place("##rewind", 0.01)
        app.click(left, middle)
        assert app.ask("world.steps") < step
        app.ask(f"playback.seek({step})")
        app.wait_for(f"world.steps == {step}")
        assert app.ask("bits(world)") == seen
        app.drag((left, middle), (1279, middle))
        app.wait_for("playback.seek_target is None")
        assert app.ask("bits(world)") == last


@pytest.mark.thorough
def test_work_survives_a_kill_and_closing_asks(display, home):
    with playing(display, "restitution", status=-signal.SIGKILL) as app:
        app.press("colliders.floor.restitution", 0.3)
        edited = app.ask("repr(world.scene)")
        app.wait_for("list(editor.documents.recovery._folder.glob('*.json'))", timeout=30)
        app.process.kill()
    with playing(display, "springs") as app:
        app.press("Recover")
        app.wait_for("playback.document.name == 'restitution'")
        assert app.ask("repr(world.scene), playback.document.is_edited") == [edited, True]
        app.ask("pygame.event.post(pygame.Event(pygame.WINDOWCLOSE))")
        app.press("Cancel")
        app.do("key", "ctrl+q")
        app.move(*app.place("discard"))
        desktop.xdotool(display, "click", 1)
        app.process.wait(20)
    assert not list(home.rglob("*.toml"))


def test_the_transport_and_resizing_with_no_sound_device(display):
    with playing(display, "explosion", SDL_AUDIODRIVER="none") as app:
        app.wait_for("world.time > 0.3")
        app.do("key", "space")
        paused_at = app.ask("world.steps")
        app.do("key", "period", "period", "comma")
        app.press("step")
        assert app.ask("world.steps, loop.speaker.played") == [paused_at + 2, 0]
        app.do("key", "r", "s")
        assert app.ask("world.steps, playback.time_scale") == [0, 0.2]
        app.press("pause")
        app.wait_for("world.time > 0.02")
        app.do(*desktop.THE_WINDOW, "windowsize", "%1", 801, 503)
        app.wait_for("screen.shape == (503, 801, 3)", timeout=30)
        assert app.ask("screen[2, -2].sum() > 0")


def test_a_heavy_scene_slows_down_and_says_so(display):
    with playing(display, "box", "--set", "simulation.step_rate=100000") as app:
        app.wait_for("playback.profiler.is_slow", timeout=30)
        app.click(*app.place("pause"))
        assert app.ask("playback.paused")


@pytest.mark.thorough
def test_the_overlay_gets_frames_of_its_own_when_drawing_is_slow(display):
    with playing(display, "box", "--set", "emitters.cloud.bursts[0].count=250000") as app:
        app.wait_for("world.steps > 2")
        app.move(*PANEL_GAP)
        times = []
        for x in range(10):
            desktop.xdotool(display, "mousemove", PANEL_GAP[0] - x, PANEL_GAP[1])
            times.append(app.ask("world.time"))
        assert len(set(times)) < 8


@pytest.mark.usefixtures("display")
@pytest.mark.thorough
def test_a_dense_screen_gets_a_larger_overlay():
    with (
        desktop.virtual_display("2560x1440") as display,
        playing(display, "restitution", GDK_SCALE="2") as app,
    ):
        app.zoom = 2
        app.click(*app.place("pause"))
        assert app.ask("playback.paused, screen.shape") == [True, [1440, 2560, 3]]


@pytest.mark.thorough
def test_recording_and_exporting_go_on_behind_the_window(display, home, tmp_path):
    (home / "videos").mkdir(parents=True)
    with playing(display, "campfire") as app:
        app.ask("setattr(editor.exports.settings, 'picture', (160, 90))")
        app.do("key", "F9")
        app.drag((300, 400), (500, 380))
        app.do("key", "F9")
        app.do("key", "ctrl+e")
        app.ask("vars(editor.exports.settings).update(kind='GIF', seconds=0.2)")
        app.press("start export")
        app.type(str(tmp_path / "fire"))
        app.wait_for("editor.dialog is None")
        frames = app.ask("frames")
        app.wait_for("not editor.exports.tasks")
        assert app.ask("frames") > frames + 5
        assert app.ask("playback.error") == ""
    assert frames_of(tmp_path / "fire.gif").shape == (5, 90, 160, 4)
    [video], [run] = (list(home.glob(f"videos/*.{suffix}")) for suffix in ("mp4", "run"))
    assert frames_of(video, (160, 90))[0, ..., :3].std() > 20
    assert '"exert"' in run.read_text()
