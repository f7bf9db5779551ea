"""Exporting from the window: what is ordered, what is under way, and recording."""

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

STILL, FRAMES, SHEET = "One PNG", "Numbered PNGs", "Sprite sheet"
SUFFIXES = {"MP4": ".mp4", "WebM": ".webm", "GIF": ".gif", "WebP": ".webp"}
SUFFIXES |= dict.fromkeys((STILL, FRAMES, SHEET), ".png")


@dataclass
class Order:
    """The panel's settings. Times and rates of 0 are automatic."""

    kind: str = "MP4"
    is_run: bool = False  # As it was played, rather than the scene afresh from the present view.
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
    def __init__(self, player: Playback, say: Callable[[str], None]) -> None:
        self.order, self._player, self._say = Order(), player, say
        self.errands: dict[
            BackgroundExport[Any], Callable[[Any], None]
        ] = {}  # And what takes each outcome.

    def export(self, path: Path) -> None:
        """Raises `SandboxError` for an order that cannot be met."""
        self._film(self._job(path))

    def fit_view(self) -> None:
        document, job = self._player.document, self._job(Path(f"view{SUFFIXES[self.order.kind]}"))

        def take(view: View) -> None:
            if self._player.document is document:
                self._player.view = view

        self.errands[BackgroundExport(frame_renderer.fitted_view, job)] = take

    def save_run(self, path: Path) -> None:
        self._save(self._player.recorder.whole(), writable(path, [run.SUFFIX]))

    def toggle_recording(self) -> None:
        """A recording is saved as a run, and then drawn again at full quality."""
        recorder = self._player.recorder
        if not recorder.is_recording:
            recorder.start()
            return
        if not (played := recorder.stop()).takes:
            raise SandboxError("Nothing was recorded, as no time passed.")
        path = self.dated_path("videos", run.SUFFIX)
        try:
            MP4.check(None, transparent=False)
            video = path.with_suffix(".mp4")
        except MachineError:
            video = path.with_suffix(".webp")
        self._film(Job(played, video, size=self.order.picture))
        self._save(played, path)

    def dated_path(self, purpose: str, suffix: str) -> Path:
        """A new name in the user's folder for `pictures` or `videos`, or else the current one."""
        folder, now = user_folder(purpose), f"{datetime.now():%Y-%m-%d %H.%M.%S.%f}"[:-4]
        name = f"{as_file_name(self._player.document.name)} {now}{suffix}"
        return (folder if folder.is_dir() else Path.cwd()) / name

    def tend(self) -> None:
        """Each frame: report those that have ended."""
        for errand in [errand for errand in self.errands if errand.is_done]:
            take = self.errands.pop(errand)
            self._player.error = errand.error or self._player.error
            if errand.outcome is not None:
                take(errand.outcome)

    def close(self) -> None:
        """Exports finish without the window."""
        if self._player.recorder.is_recording and self._player.recorder.seconds:
            self.toggle_recording()
        for errand in self.errands:
            if errand.work is not frame_renderer.film:
                errand.cancel()
            elif not errand.is_done:
                print(f"{errand.job.output} is still being written, in the background.")

    def _save(self, played: run.Run, path: Path) -> None:
        def write() -> None:
            try:
                save_run(played, path)
                self._say(f"Saved {path}. The render command takes it in place of a scene.")
            except SandboxError as error:
                self._player.error = str(error)

        threading.Thread(target=write).start()

    def _film(self, job: Job) -> None:
        try:
            job.check()
        except MachineError as error:
            raise SandboxError(str(error)) from error
        self.errands[BackgroundExport(frame_renderer.film, job)] = lambda report: self._say(
            "\n".join([report.summary, *report.warnings])
        )

    def _now(self) -> float:
        """The moment on the screen, in the export's seconds."""
        player = self._player
        own = player.timeline.world.time / player.document.scene.simulation.speed
        return player.recorder.so_far() if self.order.is_run else own

    def _job(self, path: Path) -> Job:
        order, player = self.order, self._player
        moves, loops = order.kind != STILL, order.loop and order.can_loop
        return Job(
            player.recorder.whole() if order.is_run else player.document.scene,
            sequences.with_numbers(path) if order.kind == FRAMES else path,
            start=order.start or (None if moves else self._now()),
            seconds=order.seconds if moves and order.seconds else None,
            fps=order.fps if moves and order.fps and order.kind != SHEET else None,
            size=order.size,
            transparent=order.transparent and order.can_be_transparent,
            loop=loops,
            sheet=Grid(*order.grid, order.padding) if order.kind == SHEET else None,
            view=None if order.is_run else player.view,
        )
