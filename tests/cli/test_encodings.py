"""Output that is redirected where the system's encoding is not UTF-8, as on Windows."""

import io
import sys
from pathlib import Path

import pytest

import sandbox
from sandbox.cli import main
from tests.commands import separately

NAME = "é火Ж🔥"
COMMANDS = ["play", "list", "check", "render", "simulate", "formfind"]


@pytest.fixture(params=["ascii", "cp1252", "cp932"])
def encoding(request):
    return request.param


@pytest.fixture
def redirected(encoding, tmp_path, monkeypatch):
    """Runs the command line with streams as Python opens them. Gives its status and all it said."""
    monkeypatch.chdir(tmp_path)
    Path(f"{NAME}.toml").write_text(f"emitters.'{NAME}'.rate = 5", encoding="utf-8")
    Path("net.obj").write_text("v 0 0 0\nv 1 0 0\nv 2 0 0\nl 1 2 3\n")

    def run(line):
        file = io.BytesIO()
        for name, errors in (("stdout", "strict"), ("stderr", "backslashreplace")):
            stream = io.TextIOWrapper(file, encoding, errors, write_through=True)
            monkeypatch.setattr(sys, name, stream)
        with pytest.raises(SystemExit) as stopped:
            main(line.split())
        return stopped.value.code, file.getvalue().decode(encoding)

    return run


def escaped(text, encoding):
    return text.encode(encoding, "backslashreplace").decode(encoding)


@pytest.mark.usefixtures("shared_context")
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"check {NAME}.toml", 0),
        (f"render {NAME}.toml -o {NAME}.png --size 8x8", 0),
        (f"simulate {NAME}.toml --seconds 0.1 -o {NAME}.csv", 0),
        (f"formfind net.obj --anchors 0,2 -o {NAME}.obj", 0),
        (f"check box --set emitters.{NAME}.rate=1", 2),
        (f"play {NAME}", 2),
        (f"list --{NAME}", 2),
    ],
)
def test_a_users_name_is_shown_as_far_as_it_can_be(redirected, encoding, line, expected):
    status, said = redirected(line)
    assert status == expected
    assert escaped(NAME, encoding) in said


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_help(redirected, name):
    status, said = redirected(f"{name} --help")
    assert (status, "Usage" in said, "\\u" in said) == (0, True, False)


def test_a_real_process_lists_every_scene():
    done = separately("list", PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (0, "")
    assert [line.split()[0] for line in done.stdout.splitlines()] == sandbox.bundled()


@pytest.mark.usefixtures("shared_context")
def test_a_progress_bar_is_drawn_with_what_the_encoding_has(redirected, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")  # It is then drawn though this is no terminal.
    monkeypatch.setenv("TERM", "xterm")
    status, said = redirected("render box -o a.webp --seconds 0.1 --size 8x8")
    assert (status, "%" in said, "\\u" in said) == (0, True, False)
