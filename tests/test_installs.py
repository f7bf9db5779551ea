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
def test_it_plays_and_renders(source, scene, display, tmp_path):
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
    place = {
        "cwd": elsewhere,
        "env": desktop.environment(display, PARTICLE_SANDBOX_CACHE=str(tmp_path / "cache")),
    }

    with subprocess.Popen([program, scene], **place) as playing:
        try:
            desktop.wait_for_window(display, f"{scene.title()} - Particle Sandbox", playing)
        finally:
            playing.terminate()
    assert playing.returncode == 0

    subprocess.run(
        [program, "render", scene, "-o", "out.png", "--size", "320x180"], check=True, **place
    )
    assert np.asarray(Image.open(elsewhere / "out.png")).std() > 8
    assert [path.name for path in elsewhere.iterdir()] == ["out.png"]
