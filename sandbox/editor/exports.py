"""Exporting from the window: the settings, the running exports, and recording."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sandbox.editor.playback import Playback
from sandbox.editor.preferences import user_folder
from sandbox.errors import MachineError, SandboxError
from sandbox.export import frame_renderer, sequences
from sandbox.export.background import BackgroundExport
from sandbox.export.job import CELL, SIZE, Job
from sandbox.export.pictures.sheet import Grid
from sandbox.export.pictures.video import MP4
from sandbox.files.access import writable
from sandbox.files.escaping import as_file_name
from sandbox.history import run
from sandbox.history.run_file import save_run
from sandbox.scene.view import View
from sandbox.world import devices_of

STILL, FRAMES, SHEET = "One PNG", "Numbered PNGs", "Sprite sheet"
SUFFIXES = {"MP4": ".mp4", "WebM": ".webm", "GIF": ".gif", "WebP": ".webp"}
SUFFIXES |= dict.fromkeys((STILL, FRAMES, SHEET), ".png")
_ANIMATION_SIDE = 640  # pixels


@dataclass
class ExportSettings:
    """The panel's settings. Times and rates of 0 are automatic."""

    kind: str = "MP4"
    is_run: bool = False  # Export the run as played, not the scene from the current view.
    picture: tuple[int, int] = SIZE
    cell: tuple[int, int] = CELL
    grid: tuple[int, int] = (8, 8)
    padding: int = 0
    start: float = 0.0
    seconds: float = 0.0
    fps: float = 0.0
    transparent: bool = False
    loop: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return self.cell if self.kind == SHEET else self.picture

    @property
    def can_loop(self) -> bool:
        return not self.is_run and self.kind != STILL

    @property
    def can_be_transparent(self) -> bool:
        return self.kind != "MP4"


class Exports:
    def __init__(self, playback: Playback, notify: Callable[[str], None]) -> None:
        self.settings, self._playback, self._notify = ExportSettings(), playback, notify
        self._fitted: View | None = None  # While the view is this, exports fade at their edges.
        # The running exports, each with the callback for its outcome.
        self.tasks: dict[BackgroundExport[Any], Callable[[Any], None]] = {}

    def export(self, path: Path) -> None:
        """Start an export. Raises `SandboxError` if the settings are invalid."""
        self._start_export(self._job(path))

    def fit_view(self) -> None:
        document, job = (
            self._playback.document,
            self._job(Path(f"view{SUFFIXES[self.settings.kind]}")),
        )

        def on_done(view: View) -> None:
            if self._playback.document is document:
                self._playback.view = self._fitted = view

        self.tasks[BackgroundExport(frame_renderer.fitted_view, job)] = on_done

    def save_run(self, path: Path) -> None:
        self._save(self._playback.recorder.whole(), writable(path, [run.SUFFIX]))

    def toggle_recording(self) -> None:
        """A recording is saved as a run, and then drawn again at full quality."""
        recorder = self._playback.recorder
        if not recorder.is_recording:
            recorder.start()
            return
        if not (played := recorder.stop()).takes:
            raise SandboxError("Nothing was recorded, as no time passed.")
        path = self.dated_path("videos", run.SUFFIX)
        video = path.with_suffix(_video_suffix())
        self._start_export(Job(played, video, size=self.settings.picture))
        self._save(played, path)

    def save_clip(self) -> None:
        """The last seconds of what was on screen are drawn again, in the background."""
        playback = self._playback
        if not (played := playback.instant_replay.run(playback.history)).takes:
            raise SandboxError("There is nothing to make a clip of, as no time has passed.")
        path, size = self.dated_path("videos", _video_suffix()), self.settings.picture
        if path.suffix != ".mp4":  # An animated picture of a video's size is too large to share.
            scale = min(_ANIMATION_SIDE / max(size), 1)
            size = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
        self._start_export(Job(played, path, size=size))
        self._notify(f"Saving the last {played.seconds:.0f} s in {path.parent}")

    def dated_path(self, purpose: str, suffix: str) -> Path:
        """A new name in the user's folder for `pictures` or `videos`, or else the current one."""
        folder, now = user_folder(purpose), f"{datetime.now():%Y-%m-%d %H.%M.%S.%f}"[:-4]
        name = f"{as_file_name(self._playback.document.name)} {now}{suffix}"
        return (folder if folder.is_dir() else Path.cwd()) / name

    def update(self) -> None:
        """Report the exports that have ended. Call it each frame."""
        for task in [task for task in self.tasks if task.is_done]:
            on_done = self.tasks.pop(task)
            self._playback.error = task.error or self._playback.error
            if task.outcome is not None:
                on_done(task.outcome)

    def close(self) -> None:
        """Exports keep running after the window closes."""
        if self._playback.recorder.is_recording and self._playback.recorder.seconds:
            self.toggle_recording()
        for task in self.tasks:
            if task.work is not frame_renderer.render_job:
                task.cancel()
            elif not task.is_done:
                print(f"{task.job.output} is still being written, in the background.")

    def _save(self, played: run.Run, path: Path) -> None:
        def write() -> None:
            try:
                save_run(played, path)
                self._notify(f"Saved {path}. The render command takes it in place of a scene.")
            except SandboxError as error:
                self._playback.error = str(error)

        threading.Thread(target=write).start()

    def _start_export(self, job: Job) -> None:
        try:
            job.check()
        except MachineError as error:
            raise SandboxError(str(error)) from error
        self.tasks[BackgroundExport(frame_renderer.render_job, job)] = lambda report: self._notify(
            "\n".join([report.summary, *report.warnings])
        )

    def _current_time(self) -> float:
        """The time on screen, in seconds of the export."""
        playback = self._playback
        scene_time = playback.history.world.time / playback.document.scene.simulation.speed
        return playback.recorder.so_far() if self.settings.is_run else scene_time

    def _job(self, path: Path) -> Job:
        settings, playback = self.settings, self._playback
        is_animated, loops = settings.kind != STILL, settings.loop and settings.can_loop
        return Job(
            playback.recorder.whole() if settings.is_run else playback.document.scene,
            sequences.with_numbers(path) if settings.kind == FRAMES else path,
            start=settings.start or (None if is_animated else self._current_time()),
            seconds=settings.seconds if is_animated and settings.seconds else None,
            fps=settings.fps if is_animated and settings.fps and settings.kind != SHEET else None,
            size=settings.size,
            transparent=settings.transparent and settings.can_be_transparent,
            loop=loops,
            sheet=Grid(*settings.grid, settings.padding) if settings.kind == SHEET else None,
            view=None if settings.is_run or playback.follows_camera else playback.view,
            fit=not settings.is_run and playback.view == self._fitted,
            device=None if settings.is_run else devices_of(playback.history.world).used,
        )


def _video_suffix() -> str:
    """WebP needs no extra."""
    try:
        MP4.check(None, transparent=False)
    except MachineError:
        return ".webp"
    return ".mp4"
