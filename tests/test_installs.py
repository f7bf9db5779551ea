"""What users install, with only the dependencies that it declares, run far from this folder."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import sandbox
from tests import desktop
from tests.lowest import ROOT, lowest_pins, uv

IMPORT_EVERYTHING = """import importlib, pkgutil, sandbox
for module in pkgutil.walk_packages(sandbox.__path__, "sandbox."):
    if not module.name.startswith(("sandbox.__main__", "sandbox.export.animation.usd")):
        importlib.import_module(module.name)"""


def wheel(folder):
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the working tree, so that what is not yet committed is tested too."""
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    return f"git+{folder.as_uri()}"


def newest_from_git(folder):
    return [git_url(folder / "source")]


def lowest_from_a_wheel(folder):
    return [f"{wheel(folder / 'source')}[video]", "-c", lowest_pins(folder / "pins.txt")]


def install(requirements, folder):
    uv("venv", "--python", sys.executable, folder / "venv")
    python = folder / "venv/bin/python"
    uv("pip", "install", "--compile-bytecode", "--python", python, *requirements(folder))
    return python


def test_the_wheel_imports_and_has_its_scenes_on_the_lowest_versions(tmp_path):
    python = install(lowest_from_a_wheel, tmp_path)
    loading = "import sandbox; print(len([sandbox.load(name) for name in sandbox.bundled()]))"
    command = [python, "-c", f"{IMPORT_EVERYTHING}\n{loading}"]
    printed = subprocess.run(command, check=True, cwd=tmp_path, capture_output=True).stdout
    assert int(printed.split()[-1]) == len(sandbox.bundled())


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("requirements", "scene", "clip"),
    [(lowest_from_a_wheel, "fountain", "clip.mp4"), (newest_from_git, "cloth", "clip.webp")],
)
def test_every_command_runs_at_once_with_no_home_and_leaves_the_install_alone(
    requirements, scene, clip, display, tmp_path
):
    python = install(requirements, tmp_path)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    program = tmp_path / "venv/bin/particle-sandbox"
    (tmp_path / "temporary").mkdir()
    nowhere = dict.fromkeys(
        ("HOME", "PARTICLE_SANDBOX_CACHE", "PARTICLE_SANDBOX_HOME"), "/dev/null"
    )
    settings = nowhere | {"TMPDIR": str(tmp_path / "temporary"), "PYTHONDONTWRITEBYTECODE": "1"}
    place = {"cwd": elsewhere, "env": desktop.environment(display, **settings)}
    [package] = tmp_path.glob("venv/lib/*/site-packages/sandbox")
    before = sorted(package.rglob("*"))
    commands = [
        f"render {scene} -o out.png --size 320x180",
        f"simulate {scene} --seconds 0.1 -o out.npz",
        f"formfind {package}/assets/drawings/vault.obj --anchors corners -o out.dxf",
        f"check {scene}",
        "list",
        "formfind --help",
    ]
    with subprocess.Popen([program, scene], **place) as playing:
        try:
            # The first two race the window to compile the same kernels into the same cache.
            others = [subprocess.Popen([program, *each.split()], **place) for each in commands]
            assert [other.wait() for other in others] == [0] * len(commands)
            desktop.wait_for_window(display, f"{scene.title()} - Particle Sandbox", playing)
        finally:
            playing.terminate()
    assert playing.returncode == 0
    subprocess.run([python, "-c", IMPORT_EVERYTHING], check=True, **place)
    small = f"render {scene} -o {tmp_path / clip} --seconds 0.1 --size 32x18"
    subprocess.run([program, *small.split()], check=True, **place)
    assert np.asarray(Image.open(elsewhere / "out.png")).std() > 8
    assert sorted(path.suffix for path in elsewhere.iterdir()) == [".dxf", ".npz", ".png"]
    assert sorted(package.rglob("*")) == before
    assert package / "py.typed" in before
