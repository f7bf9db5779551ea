"""What an animation refuses, what it leaves behind when it fails, and its memory."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import sandbox
from sandbox.export.animation import animate, glb
from tests.export.scenes import DOT, written
from tests.test_docs import ROOT, blocks

CLOTH = {"type": "cloth", "resolution": [4, 3], "velocity": [1, 0, 0]}
both = pytest.mark.parametrize("suffix", [".glb", ".usdc"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--fps 24 -o a.npz", "--fps is for .glb, .usdc, .usd, .vdb"),
        ("--every 2 -o a.glb", "takes only --fps"),
        ("--fps 0 -o a.glb", "--fps 0: expected"),
        ("--fps nan -o a.usdc", "--fps nan: expected"),
        ("--fps 1000 --seconds 1001 -o a.glb", "limit is 1,000,000"),
        ("-o nowhere/a.glb", "no folder"),
        ("--fps 24 -o a.vdb", "this scene has none"),
        ("-o a.vdb", "this scene has none"),
        ("-o a.gltf", ".glb, .usdc"),
    ],
)
def test_bad_options_are_refused(arguments, words, command):
    status, _, error = command("simulate", written(), "--seconds", 1, *arguments.split())
    assert (status, words in error) == (2, True), error
    assert [path.name for path in Path().iterdir()] == ["a.toml"]


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("suffix", [".glb", ".npz", ".csv"])
def test_the_worlds_messages_are_passed_on_once(suffix, command):
    scene = written(bodies={"a": CLOTH}, measures={"e": {"quantity": "energy"}})
    sandbox.save(sandbox.World(sandbox.load(scene)), "b.toml")
    finer = "--set", "bodies.a.resolution=[5,3]"
    status, _, said = command("simulate", "b.toml", *finer, "--seconds", 0.05, "-o", f"a{suffix}")
    assert (status, said.count('"a" starts afresh')) == (0, 1)


def test_without_usd_core_it_says_how_to_get_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "pxr", None)
    status, _, error = command("simulate", written(), "--seconds", 1, "-o", "a.usdc")
    assert (status, "particle-sandbox[usd]" in error) == (1, True)


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"emitters": {"a": DOT | {"bursts": [{"count": 100_001}]}}}, "100,001 particles"),
        ({"bodies": {"a": CLOTH | {"resolution": [40, 40]}}}, "limit for a GLB is 4.0 GB"),
        ({"emitters": {"a": DOT | {"rate": 60}}}, "objects, and the limit for a GLB is 50,000"),
    ],
)
def test_too_much_for_a_glb_is_refused_in_the_first_frames(tables, words, command):
    scene, done = sandbox.load(written(**tables)), []
    with pytest.raises(sandbox.SandboxError, match=f"{words}.*write a .usdc"):
        animate(scene, 10_000, Path("a.glb"), 30, progress=lambda _, share: done.append(share))
    assert max(done) * 10_000 < 0.2
    assert [path.name for path in Path().iterdir()] == ["a.toml"]


@both
def test_an_interrupted_export_leaves_what_was_there(suffix, command):
    def interrupt(_, share):
        if share > 0.5:
            raise KeyboardInterrupt

    (path := Path(f"a{suffix}")).write_text("before")
    with pytest.raises(KeyboardInterrupt):
        animate(sandbox.load(written(bodies={"a": CLOTH})), 0.3, path, 30, progress=interrupt)
    assert {each.name for each in Path().iterdir()} == {"a.toml", path.name}
    assert path.read_text() == "before"


@pytest.mark.thorough
@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's peak of memory")
@both
def test_memory_does_not_grow_with_the_length(suffix, command):
    spray = {"rate": 5000, "lifetime": 1, "spread": 90}
    scene = written(emitters={"a": spray}, bodies={"b": CLOTH | {"resolution": [40, 40]}})
    script = """import pathlib, sys, sandbox
from sandbox.export.animation import animate
for seconds in (10, 40):
    animate(sandbox.load(sys.argv[1]), seconds, pathlib.Path(sys.argv[2]), 30)
    print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])"""
    printed = subprocess.check_output([sys.executable, "-c", script, scene, f"a{suffix}"])
    short, long = (int(kilobytes) * 1024 for kilobytes in printed.split())
    assert long - short < 0.05 * Path(f"a{suffix}").stat().st_size


def test_the_manuals_limits_are_those_of_the_code():
    text = (ROOT / "docs/animation.md").read_text(encoding="utf-8").split("## Limits")[1]
    numbers = [
        int(each.replace(",", "")) for each in re.findall(r"^\| .+ \| ([\d,]+)", text, re.MULTILINE)
    ]
    assert numbers == [
        glb.MOST_BYTES >> 20,
        glb.MOST_PARTICLES,
        glb.MOST_PARTICLE_VERTICES,
        glb.MOST_NODES,
    ]


def test_the_manuals_commands_run(command):
    for line in blocks("animation.md", "sh")[0].splitlines():
        status, out, error = command(*shlex.split(line)[1:], "--seconds", 0.05)
        assert (status, "2 frames at" in out) == (0, True), error
