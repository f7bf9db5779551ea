import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

import sandbox
from sandbox.export import frame_renderer, frame_times
from sandbox.export.pictures import video
from sandbox.export.pictures.palette import Palette, thresholds
from sandbox.export.progress import no_progress
from sandbox.history.run import Run, Take
from tests.commands import started
from tests.export.scenes import DOT, SMALL, SPRAY, frames_of, red_x, written

pytestmark = pytest.mark.usefixtures("shared_context")
CLIPS = ["frames/", "a.gif", "a.webp", "a.mp4", "a.webm"]


@pytest.mark.parametrize("output", CLIPS)
def test_each_frame_is_at_its_time_though_that_is_between_steps(command, output):
    timing = "--start", 0.2, "--seconds", 0.8, "--fps", 25
    assert command("render", written(emitters={"a": DOT}), "-o", output, *timing, *SMALL)[0] == 0
    frames = frames_of(output)
    assert red_x(frames) == pytest.approx(-3 + 5 * (0.2 + np.arange(20) / 25), abs=0.04)
    assert frames[10, 32, 32] == pytest.approx([255, 128, 0, 255], abs=8)


@pytest.mark.parametrize("output", ["frames/", "a.webp", "a.webm"])
def test_alpha_is_kept(command, output):
    scene = written(emitters={"a": DOT | {"opacity": 0.5, "color": "white"}}, sky={}, fog={})
    command(
        "render", scene, "-o", output, "--start", 0.6, "--seconds", 0.2, "--transparent", *SMALL
    )
    first = frames_of(output)[0]
    assert first[32, 32] == pytest.approx([255, 255, 255, 128], abs=4)
    assert first[:8, :, 3].max() <= 1


@pytest.mark.parametrize("output", ["a.mp4", "a.webm", "a.webm --transparent"])
@pytest.mark.parametrize("whose", ["system", "extra"])
def test_a_video_is_tagged_as_srgb(command, monkeypatch, whose, output):
    extras = imageio_ffmpeg.get_ffmpeg_exe()
    if not (program := extras if whose == "extra" else shutil.which("ffmpeg")):
        pytest.skip("this system has no ffmpeg")
    monkeypatch.setattr(video, "ffmpeg_with", lambda _: program)
    assert command("render", written(), "--seconds", 0.1, *SMALL, "-o", *output.split())[0] == 0
    described = subprocess.run([extras, "-i", output.split()[0]], capture_output=True).stderr
    assert b"(tv, bt709/bt709/iec61966-2-1" in described


@pytest.mark.parametrize(("fps", "is_slowed"), [(90, False), (95, True), (100, True), (240, True)])
def test_a_webp_that_browsers_would_slow_down_says_so(command, fps, is_slowed):
    timing = "--seconds", 0.1, "--fps", fps
    status, _, said = command("render", written(), "-o", "a.webp", *timing, *SMALL)
    assert (status, "--fps 90 or less" in said) == (0, is_slowed)


def test_a_transparent_gif_leaves_no_trail(command):
    timing = "--start", 0.2, "--seconds", 0.4, "--transparent"
    command("render", written(emitters={"a": DOT}), "-o", "a.gif", *timing, *SMALL)
    covered = frames_of("a.gif")[..., 3].sum(axis=(1, 2)) / 255
    assert covered == pytest.approx(np.full(10, np.pi * 6**2), rel=0.08)


@pytest.mark.parametrize("output", ["a.gif", "a.webp"])
def test_rounded_delays_add_up_to_the_length(command, output):
    command("render", written(emitters={"a": DOT}), "-o", output, "--fps", 30, *SMALL)
    with Image.open(output) as image:
        total = 0
        for number in range(image.n_frames):
            image.seek(number)
            image.load()
            total += image.info["duration"]
        assert (total, image.info["loop"]) == (pytest.approx(1200, abs=34), 0)  # Its lifetime.


def test_processes_that_share_a_job_draw_the_same_frames(command):
    ribbons = SPRAY | {"draw": {"type": "ribbon"}, "twinkle": 1}
    cloth = {"type": "cloth", "resolution": [4, 4], "pins": [0]}
    tables = {"emitters": {"a": ribbons}, "bodies": {"b": cloth}, "forces": {"g": "gravity"}}
    job = "render", written(**tables), "--fps", 24, *SMALL
    command(*job, "-o", "whole/f####.png", "--seconds", 1)
    with started(*job, "-o", "parts/f%04d.png", "--start", 0.3333, "--seconds", 0.6667) as other:
        command(*job, "-o", "parts/f%04d.png", "--seconds", 0.3333)
        other.communicate()
    files = [{f.name: f.read_bytes() for f in Path(each).iterdir()} for each in ("whole", "parts")]
    assert files[0] == files[1]
    assert len(set(files[0].values())) == 24
    command(*job, "-o", "still.png", "--start", 0.625)
    assert Path("still.png").read_bytes() == files[0]["f0015.png"]


@pytest.mark.parametrize("fps", [25, 29.97])
def test_parts_that_start_between_frames_fit_together(command, fps):
    job = "render", written(emitters={"a": DOT}), "--fps", fps, *SMALL
    command(*job, "-o", "whole/", "--seconds", 0.9)
    for start in (0, 0.3, 0.6):
        command(*job, "-o", "parts/", "--start", start, "--seconds", 0.3)
    files = [{f.name: f.read_bytes() for f in Path(each).iterdir()} for each in ("whole", "parts")]
    assert files[0] == files[1]


def test_a_sheet_of_a_whole_life_has_no_blank_cell_and_its_fit_misses_no_flash(command):
    flash = DOT | {"start": 0.59, "lifetime": 0.012, "draw": "streak", "speed": 4000, "size": 2}
    tables = {"emitters": {"a": DOT | {"start": 0.5}, "b": flash}, "simulation": {"step_rate": 480}}
    job = "-o", "f/", "--sheet", "16x8", "--size", "32x32", "--transparent", "--fit", "--ortho"
    assert command("render", written(**tables), *job)[2] == ""
    assert frames_of("f/a.png")[0, ..., 3].reshape(8, 32, 16, 32).any(axis=(1, 3)).all()


def test_a_clip_plays_at_the_scenes_speed(command):
    scene = written(emitters={"a": DOT}, simulation={"speed": 0.25})
    command("render", scene, "-o", "f/", "--start", 1, "--seconds", 2, "--fps", 1, *SMALL)
    assert red_x(frames_of("f")) == pytest.approx([-1.75, -0.5], abs=0.03)


@pytest.mark.parametrize(("output", "size"), [("a.mp4", (34, 18)), ("a.webm", (33, 17))])
def test_odd_sides(command, output, size):
    _, _, said = command("render", written(), "-o", output, "--seconds", 0.1, "--size", "33x17")
    assert len(frames_of(output, size)) == 3
    assert ("34x18" in said) == (output == "a.mp4")


def test_names_stay_text_for_ffmpeg(command):
    name = "-vf concat:a|b %d 'é' $(x).mp4"
    scene = written(title='"; -i \n', emitters={"-y": DOT})
    assert command("render", scene, f"--output={name}", "--seconds", 0.1, *SMALL)[0] == 0
    assert len(frames_of(name)) == 3


def test_without_the_systems_ffmpeg_the_extras_serves_and_with_neither_it_says_so(
    command, monkeypatch, request
):
    request.addfinalizer(video.ffmpeg_with.cache_clear)
    monkeypatch.setenv("PATH", "")
    job = "render", written(), "-o", "a.mp4", "--seconds", 0.1, *SMALL
    video.ffmpeg_with.cache_clear()
    assert command(*job)[0] == 0
    video.ffmpeg_with.cache_clear()
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    status, _, said = command(*job)
    assert (status, "[video]" in said) == (1, True)


def test_the_palette_beats_pillows_on_a_night_sky_with_sparks():
    y, x = np.mgrid[:128, :256]
    frame = np.stack([y / 12 + x / 40, y / 8, 10 + y / 4 + x / 30, 255 + 0 * y], -1).astype(
        np.uint8
    )
    frame[::16, ::4, :3] = np.random.default_rng(0).integers(256, size=(8, 64, 3))
    palette = Palette.of([frame], 255)
    ours = palette.colors[palette.dithered(frame, thresholds((256, 128)))]
    theirs = np.asarray(Image.fromarray(frame[..., :3]).quantize(255).convert("RGB"))
    errors = [((each.astype(int) - frame[..., :3]) ** 2).mean() for each in (ours, theirs)]
    assert errors[0] < errors[1] / 2


@pytest.mark.parametrize("output", ["f%d.png", *CLIPS[1:], "sheet.png"])
def test_a_failure_midway_leaves_every_file_as_it_was(command, monkeypatch, output):
    scene = written(emitters={"a": DOT})
    for name in (output.replace("%d", "0"), "f1.png", "f2.png", "sheet.json"):
        Path(name).write_text('{"meta": {"app": "particle-sandbox"}}')
    before, draw, calls = {f: f.read_bytes() for f in Path().iterdir()}, frame_renderer._picture, []

    def failing(*arguments, **options):
        calls.append(None)
        if len(calls) > 3:
            raise OSError(28, "No space left on device")
        return draw(*arguments, **options)

    monkeypatch.setattr(frame_renderer, "_picture", failing)
    sheet = ("--sheet", "2x2") * (output == "sheet.png")
    assert command("render", scene, "-o", output, *SMALL, *sheet)[0] == 1
    assert {f: f.read_bytes() for f in Path().iterdir()} == before


def test_an_ffmpeg_that_dies_is_reported(command, monkeypatch):
    broken = video.MP4._replace(options="-no-such-option 1")
    monkeypatch.setitem(
        frame_renderer.FORMATS, ".mp4", frame_renderer.FORMATS[".mp4"]._replace(write=broken.write)
    )
    status, _, said = command("render", written(), "-o", "a.mp4", "--size", "256x256")
    assert (status, "no-such-option" in said, os.listdir()) == (1, True, ["a.toml"])  # noqa: PTH208


@pytest.mark.usefixtures("command")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_being_stopped_leaves_nothing_behind(stop):
    # Tests that a script starts with `&` ignore SIGINT, and so would the command, for ever.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    Path("a.mp4").write_text("precious")
    with started("render", written(), "-o", "a.mp4", "--seconds", 9999, *SMALL) as process:
        while not list(Path().glob(".*.part")):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode
    assert sorted(map(str, Path().iterdir())) == ["a.mp4", "a.toml"]
    assert Path("a.mp4").read_text() == "precious"


@pytest.mark.usefixtures("command")
def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    job = [sys.executable, "-m", "sandbox", "render", written(), "-o", "a.webp", "--size", "8x8"]
    subprocess.run(job, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)
    assert "%" in os.read(ours, 2**16).decode(errors="ignore")
    os.close(ours), os.close(theirs)


def test_a_sheet_does_not_replace_another_programs_json(command):
    Path("level.json").write_text("[1]")
    assert command("render", written(), "-o", "level.png", "--sheet", "1x1")[0] == 2
    assert Path("level.json").read_text() == "[1]"


def test_a_sheets_json_finds_each_frame(command):
    job = "render", written(emitters={"a": DOT}), "--start", 0.2, "--seconds", 0.6, *SMALL
    assert (
        command(*job, "-o", "é s.png", "--sheet", "3x2", "--padding", 2, "--transparent")[2] == ""
    )
    command(*job, "-o", "f/", "--fps", 10, "--transparent")
    index = json.loads(Path("é s.json").read_text())
    [sheet] = frames_of(index["meta"]["image"])
    assert sheet.shape[:2] == (136, 204) == tuple(map(index["meta"]["size"].get, "hw"))
    entries = [index["frames"][name] for name in index["animations"]["é s"]]
    for entry, frame in zip(entries, frames_of("f"), strict=True):
        x, y, w, h = map(entry["frame"].get, "xywh")
        assert (sheet[y : y + h, x : x + w] == frame).all()
        assert entry["duration"] == 100


@pytest.mark.parametrize("projection", [(), ("--ortho",)])
def test_fitting_holds_the_whole_life_and_cuts_through_no_glow(command, projection):
    burst = {
        "bursts": [{"count": 40}],
        "rate": 0,
        "speed": 9,
        "intensity": 20,
        "position": [7, 0, 0],
    }
    scene = written(emitters={"a": SPRAY | burst}, render={"bloom": 0.6})
    job = "render", scene, "-o", "a.png", "--sheet", "8x1", "--transparent", *projection, *SMALL
    assert "cut off" in command(*job)[2]
    assert command(*job, "--fit")[2] == ""
    alpha = frames_of("a.png")[0, ..., 3].reshape(64, 8, 64).max(axis=1)
    assert max(alpha[[0, -1]].max(), alpha[:, [0, -1]].max()) < 4
    assert max((alpha >= 4).any(axis=axis).sum() for axis in (0, 1)) > 0.8 * 64


@pytest.mark.parametrize("backdrop", [("--transparent",), ()])
def test_fitting_lets_glow_and_embers_go(command, backdrop):
    embers = SPRAY | {"bursts": [{"count": 6}], "rate": 0, "speed": 30, "size": 0.03}
    emitters = {"ball": DOT | {"speed": 0, "color": "#0000ff", "intensity": 1.5}, "embers": embers}
    scene = written(emitters=emitters, render={"bloom": 0.6, "background": "black"})
    timing = "--sheet", "2x1", "--start", 0.2, "--seconds", 0.6
    assert command("render", scene, "-o", "a.png", *timing, "--fit", *backdrop, *SMALL)[2] == ""
    cell = frames_of("a.png")[0, :, :64]
    light = cell[..., 2] * cell[..., 3] / 255
    assert (light[32] > 250).sum() == pytest.approx(0.9 * 64, abs=3)
    assert max(light[[0, -1]].max(), light[:, [0, -1]].max()) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.mp4 --transparent", "no alpha"),
        ("a.gif --fps 60", "25 or 50"),
        ("a.gif --fps 0", "frames a second"),
        ("a.gif --seconds -1", "seconds"),
        ("a.gif --seconds 1e8", "limit is 1,000,000"),
        ("a.png --start 1e8", "steps"),
        ("a.png --size 9000x2", "8192"),
        ("a.png --size 0x0", "from 1"),
        ("a.png --loop", "cannot move"),
        ("a.png --sheet 0x3", "at least 1x1"),
        ("a.png --sheet 99x99", "one cell"),
        ("a.gif --sheet 2x2", ".png"),
        ("a.png --padding 2", "--sheet"),
        ("f/a%d.gif", "no folder"),
    ],
)
def test_what_cannot_be_done_is_refused_before_any_work(command, arguments, cause):
    status, _, said = command("render", "fountain", "-o", *arguments.split())
    assert (status, list(Path().iterdir())) == (2, [])
    assert cause in said


def test_a_frame_that_falls_on_a_cut_belongs_to_the_next_take():
    # 0.1 + 0.2 is a little over 0.3.
    takes = (Take(sandbox.Scene(), (), (), 0.0, seconds) for seconds in (0.1, 0.2, 0.1))
    timing = frame_times.Timing(Fraction(0), Fraction(10), 4)
    shown = [
        each.instant.time for each in frame_times.moments(Run(tuple(takes)), timing, no_progress)
    ]
    assert shown == pytest.approx([0, 0, 0.1, 0])
