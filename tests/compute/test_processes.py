import os
import subprocess
import sys
from unittest import mock

import pytest

from sandbox.compute.processes import start_module

CHILD = """import os, sys
from sandbox.compute.processes import (pipes_to_parent)
requests, answers = pipes_to_parent()
print("\\N{FIRE}", flush=True)
is_free = not os.path.sameopenfile(0, requests.fileno()) and sys.stdin.read() == ""
answers.write(f"{is_free} ".encode() + requests.read())"""


def test_a_child_has_its_pipes_to_itself_whatever_is_printed_or_read(tmp_path, monkeypatch):
    (tmp_path / "child.py").write_text(CHILD)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    with start_module("child") as child:
        assert child.communicate(b"\r\n\x1a")[0] == b"True \r\n\x1a"


@pytest.mark.skipif(os.name != "posix", reason="Windows has no sessions")
def test_a_child_is_not_hung_up_with_the_terminal():
    with start_module("base64") as child:  # It waits for its input.
        assert os.getsid(child.pid) == child.pid
        child.communicate()


def test_on_windows_a_child_has_a_hidden_console_of_its_own():
    flags = {"CREATE_NO_WINDOW": 0x08000000, "BELOW_NORMAL_PRIORITY_CLASS": 0x4000}
    with (
        mock.patch("sandbox.compute.processes.sys", platform="win32", path=sys.path),
        mock.patch("os.setpriority", side_effect=AttributeError, create=True),
        mock.patch.multiple(subprocess, create=True, Popen=(popen := mock.Mock()), **flags),
    ):
        start_module("child")
    assert popen.call_args.kwargs["creationflags"] == 0x08004000
