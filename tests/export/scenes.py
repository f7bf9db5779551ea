"""Small scenes whose pictures can be worked out by hand, and reading exports back."""

import subprocess
from pathlib import Path

import numpy as np
import tomlkit
from PIL import Image, ImageSequence

from sandbox.export.pictures.video import ffmpeg_with

# At z = 0 a square picture is 8 m across: eight pixels a metre, at 64.
CAMERA = {"position": [0, 0, 4], "target": [0, 0, 0], "fov": 90}
SMALL = ("--size", "64x64")
DOT = {
    "bursts": [{"count": 1}],
    "position": [-3, 0, 0],
    "direction": [1, 0, 0],
    "speed": 5,
    "lifetime": 1.2,
    "size": 1.5,
    "color": "#ff8000",
    "draw": {"type": "sprite", "shape": "disc"},
}
SPRAY = {
    "rate": 150,
    "spread": 180,
    "speed": [1, 2],
    "lifetime": [0.8, 1.6],
    "size": 0.8,
    "color": ["#ff4000", "#4080ff"],
    "blend": "add",
    "opacity_over_life": [[0, 0], [0.2, 0.4], [1, 0]],
}


def written(name="a.toml", **tables):
    """A scene file in the current folder."""
    settings = {"camera": CAMERA, "simulation": {"step_rate": 30}}
    Path(name).write_text(tomlkit.dumps(settings | tables), encoding="utf-8")
    return name


def frames_of(path, size=(64, 64)):
    """(n, height, width, 4), as Pillow or ffmpeg decodes it."""
    if Path(path).suffix in (".mp4", ".webm"):
        decoder = ["-c:v", "libvpx-vp9"] * (Path(path).suffix == ".webm")  # The other drops alpha.
        raw = ["-f", "rawvideo", "-pix_fmt", "rgba", "-"]
        command = [ffmpeg_with("libx264"), "-v", "error", *decoder, "-i", f"file:{path}", *raw]
        pixels = np.frombuffer(subprocess.check_output(command), np.uint8)
        return pixels.reshape(-1, size[1], size[0], 4).astype(int)
    if Path(path).is_dir():
        return np.concatenate([frames_of(file) for file in sorted(Path(path).iterdir())])
    with Image.open(path) as image:
        return np.array([frame.convert("RGBA") for frame in ImageSequence.Iterator(image)], int)


def red_x(frames):
    """The x of each frame's red centroid, in metres from the middle."""
    weight = (frames[..., 0] * frames[..., 3]).sum(axis=1)
    return (weight @ (np.arange(64) + 0.5) / weight.sum(axis=1) - 32) / 8
