import sys

import numpy as np
import pytest
from PIL import Image

import sandbox
from tests.commands import separately


def test_list(command):
    status, out, _ = command("list")
    assert (status, [line.split()[0] for line in out.splitlines()]) == (0, sandbox.bundled())


def test_check_reports_every_file(command, tmp_path):
    (tmp_path / "bad.toml").write_text("[emitters.spray]\nlifetme = 1")
    status, out, error = command("check", "bad.toml", "box", "gone.toml")
    assert (status, out.partition(",")[0], out.count("\n")) == (2, "box: ok", 1)
    assert (
        error
        == "bad.toml:2: emitters.spray.lifetme: did you mean lifetime?\ngone.toml: no such file\n"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fontain"], "did you mean fountain"),
        (["rendr", "box"], "did you mean render"),
        (["--set", "seed"], "PATH=VALUE"),
        (["box", "--set", "colliders.cube.restitution=2"], "from 0 to 1"),
        (["check", "box", "--set", "emitters.clod.rate=2"], "did you mean cloud"),
        (["render", "box", "-o", "a.txt"], ".png"),
        (["render", "box", "-o", "none/a.png"], "no folder"),
        (["render", "box", "-o", "a.png", "--size", "big"], "1280x720"),
        (["render", "box", "-o", "a.png", "--start", "nan"], "seconds"),
        (["render", "box"], "Missing option"),
    ],
)
def test_bad_input_exits_with_2(command, arguments, cause):
    status, _, error = command(*arguments)
    assert status == 2
    assert cause in error


@pytest.mark.usefixtures("shared_context")
def test_render_needs_no_display_and_takes_settings(tmp_path):
    settings = [
        "--set",
        "emitters.cloud.color_by_speed=[[0, 'white']]",
        "--set",
        "emitters.cloud.color=#ff0000",
    ]
    done = separately(
        "render",
        "box",
        "-o",
        tmp_path / "a b.png",
        "--size",
        "201x99",
        "--start",
        0.1,
        "--transparent",
        *settings,
    )
    assert (done.returncode, done.stderr) == (0, "")
    picture = np.asarray(Image.open(tmp_path / "a b.png")).astype(int)
    assert picture.shape == (99, 201, 4)
    assert (picture[..., 0] > picture[..., 1] + 80).sum() > 100
    assert picture[0, 0, 3] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
@pytest.mark.parametrize("variables", [{}, {"DISPLAY": ":9876"}])
def test_with_no_display_it_says_what_to_run(variables):
    done = separately(**variables)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "render fireworks -o" in done.stderr


def test_with_old_opengl_it_says_what_to_install(display, tmp_path):
    for arguments in ([], ["render", "box", "-o", tmp_path / "a.png"]):
        done = separately(
            *arguments,
            DISPLAY=display,
            MESA_GL_VERSION_OVERRIDE="2.1",
            LIBGL_DRIVERS_PATH=str(tmp_path),
        )
        assert done.returncode == 1
        assert "apt install" in done.stderr.splitlines()[-1]
        assert "Traceback" not in done.stderr
