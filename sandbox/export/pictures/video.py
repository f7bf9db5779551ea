"""MP4 and WebM, piped to ffmpeg. The only user text that it gets is the folder, as a `file:`."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.audio.voices import RATE
from sandbox.compute.arrays import Array
from sandbox.errors import MachineError, SandboxError
from sandbox.export.pictures.clip import Clip
from sandbox.export.progress import Progress
from sandbox.files.access import replacing

# Left untagged, players guess the matrix, and often shift the colours. Newer ffmpegs take the tags
# from the frames, and older ones from the options.
_COLOR = (
    "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,"
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv "
    "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv"
)
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class Video(NamedTuple):
    container: str  # With its options.
    encoder: str
    options: str
    sound_encoder: str
    has_alpha: bool
    needs_even_sides: bool

    def check(self, fps: float | None, transparent: bool) -> None:
        if transparent and not self.has_alpha:
            raise SandboxError("--transparent: an MP4 has no alpha. Write WebM, WebP or PNGs")
        ffmpeg_with(self.encoder)

    def warnings(self, clip: Clip) -> list[str]:
        width, height = stored = self._stored(clip.size)
        return [f"Players need even sides, so it is {width}x{height}."] * (clip.size != stored)

    def write(self, path: Path, clip: Clip, progress: Progress) -> None:
        width, height = self._stored(clip.size)
        padding = (0, height - clip.size[1]), (0, width - clip.size[0]), (0, 0)
        options = f"""-f rawvideo -pix_fmt rgba -s {width}x{height} -r {clip.fps!r} -i -
            {_COLOR} -pix_fmt {"yuva420p" if clip.transparent else "yuv420p"}
            -c:v {self.encoder} {self.options}"""
        with replacing(path) as draft:
            frames = (np.pad(frame, padding, "edge").tobytes() for frame in clip.frames)
            self._encode(self.encoder, options.split(), frames, draft, path)
            if (sound := clip.sound()) is not None:
                self._add_sound(sound, draft, path)

    def _add_sound(self, sound: Iterator[Array], draft: Path, path: Path) -> None:
        """It is known only after the last frame, so it joins a copy of the encoded pictures."""
        options = f"""-f f32le -ar {RATE} -ac 2 -i - -map 0:v -map 1:a -c:v copy
            -c:a {self.sound_encoder} -b:a 192k -flags:a +bitexact"""
        with_sound = draft.with_stem(f"{draft.stem}-sound")
        try:
            arguments = ["-i", f"file:{draft}", *options.split()]
            blocks = (block.tobytes() for block in sound)
            self._encode(self.sound_encoder, arguments, blocks, with_sound, path)
            with_sound.replace(draft)
        finally:
            with_sound.unlink(missing_ok=True)

    def _encode(
        self, encoder: str, arguments: list[str], data: Iterator[bytes], draft: Path, path: Path
    ) -> None:
        output = [*f"-fflags +bitexact -f {self.container}".split(), f"file:{draft}"]
        command = [ffmpeg_with(encoder), "-v", "error", "-y", *arguments, *output]
        with tempfile.TemporaryFile(dir=draft.parent) as log:
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log, creationflags=_NO_WINDOW
            ) as process:
                is_fed = _feed(process, data)
            if process.returncode or not is_fed:
                log.seek(0)
                messages = log.read().decode(errors="replace").strip().splitlines()
                raise MachineError(f"{path}: ffmpeg failed: {(*messages, 'it stopped')[0]}")

    def _stored(self, size: tuple[int, int]) -> tuple[int, int]:
        width, height = (side + side % 2 * self.needs_even_sides for side in size)
        return width, height


MP4 = Video("mp4 -movflags +faststart", "libx264", "-crf 16", "aac", False, True)
WEBM = Video("webm", "libvpx-vp9", "-crf 22 -b:v 0 -cpu-used 3 -row-mt 1", "libopus", True, False)


def _feed(process: "subprocess.Popen[bytes]", data: Iterator[bytes]) -> bool:
    """Returns whether ffmpeg accepted all of it."""
    assert process.stdin
    try:
        for block in data:
            try:
                process.stdin.write(block)
                process.stdin.flush()
            except OSError:
                return False
    except BaseException:
        process.kill()
        raise
    finally:
        with suppress(OSError):
            process.stdin.close()
    return True


@cache
def ffmpeg_with(encoder: str) -> str:
    """The path of an ffmpeg with this encoder: the system's if it has it, or else imageio's."""
    for program in filter(None, _programs()):
        with suppress(OSError):
            command = [program, "-hide_banner", "-encoders"]
            listed = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, creationflags=_NO_WINDOW
            )
            if encoder.encode() in listed.stdout.split():
                return program
    raise MachineError(
        f"This video needs an ffmpeg that has {encoder}. Install one, or: "
        'pip install "particle-sandbox[video]". GIF and WebP need nothing more.'
    )


def _programs() -> Iterator[str | None]:
    yield shutil.which("ffmpeg")
    with suppress(ImportError, RuntimeError):
        import imageio_ffmpeg

        yield imageio_ffmpeg.get_ffmpeg_exe()
