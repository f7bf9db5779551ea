"""What users install, with only the dependencies that it declares, run far from this folder."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests import desktop

ROOT = Path(__file__).parents[1]


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", "--no-config", *arguments], check=True)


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


@pytest.mark.parametrize(("source", "scene"), [(wheel, "fountain"), (git_url, "cloth")])
def test_every_command_runs_at_once_with_no_home_and_leaves_the_install_alone(
    source, scene, display, tmp_path
):
    uv("venv", "--python", sys.executable, tmp_path / "venv")
    uv(
        "pip",
        "install",
        "--compile-bytecode",
        "--python",
        tmp_path / "venv",
        source(tmp_path / "source"),
    )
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
    assert np.asarray(Image.open(elsewhere / "out.png")).std() > 8
    assert sorted(path.suffix for path in elsewhere.iterdir()) == [".dxf", ".npz", ".png"]
    assert sorted(package.rglob("*")) == before
    assert package / "py.typed" in before
