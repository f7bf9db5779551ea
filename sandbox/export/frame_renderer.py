"""Carrying out a picture export."""

from collections.abc import Container, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from sandbox.appearance.items import Points
from sandbox.compute.arrays import Array
from sandbox.export import frame_times, framing, looping, sequences, side_by_side
from sandbox.export.frame_times import Hear, Moment
from sandbox.export.job import Job
from sandbox.export.pictures import FORMATS, png, sheet
from sandbox.export.pictures.clip import Clip
from sandbox.export.progress import Progress, no_progress, with_progress
from sandbox.export.soundtrack import Soundtrack
from sandbox.export.spool import FrameSpool, spooled
from sandbox.render.offscreen import render_thread
from sandbox.scene.comparing import label_of
from sandbox.scene.document import Scene
from sandbox.scene.edits import with_values
from sandbox.scene.view import View
from sandbox.world import Instant

_FITTING_SIDE = 384  # pixels


class Report(NamedTuple):
    summary: str
    warnings: list[str]


def render_job(job: Job, progress: Progress = no_progress) -> Report:
    """Raises `SandboxError` or `MachineError`, and then every file that existed is as it was."""
    job.check()
    return _FrameRenderer(job, progress).render()


def fitted_view(job: Job, progress: Progress = no_progress) -> View:
    return _FrameRenderer(job, progress).fitted_view()


class _FrameRenderer:
    def __init__(self, job: Job, progress: Progress) -> None:
        self._job, self._progress, self._size = job, progress, job.frame_size
        self._timing, self._view = job.timing(progress), job.view
        self._cut_off, self._is_empty, self._device_warning = 0, True, ""

    def render(self) -> Report:
        job, timing = self._job, self._timing
        if job.is_sequence:
            sequences.make_folder_for(job.output, FORMATS)
        if job.fit:
            self._view = self.fitted_view()
        with ExitStack() as stack:
            sound = Soundtrack(float(timing.seconds), job.loop, self._view, job.output)
            stack.enter_context(closing(sound))
            hear = sound.hear if job.format.has_sound and not job.mute else None
            frames: Iterator[Array] = stack.enter_context(closing(self._frames(hear)))
            size = self._size
            if job.compared:
                frames, size = self._beside_twin(frames, stack), (2 * size[0], size[1])
            if job.loop:
                spool = stack.enter_context(spooled(frames, job.output))
                seam = _quiet_seam(spool)
                frames = (spool[(seam + number) % len(spool)] for number in range(len(spool)))
                sound.begin_at(float(seam / timing.fps))
            clip = Clip(
                frames, timing.length, float(timing.fps), size, job.transparent, sound.blocks
            )
            if job.sheet:
                written = sheet.write(job.output, clip, job.sheet, job.loop)
            elif job.is_sequence:
                first = 0 if job.loop else round(timing.start * timing.fps)
                written = png.write_numbered(job.output, clip, first)
            else:
                job.format.write(job.output, clip, self._progress)
                written = str(job.output)
        length = f"{timing.length} frames at {float(timing.fps):.4g} a second"
        return Report(f"Wrote {written}" + f": {length}" * (not job.is_still), self._warnings(clip))

    def fitted_view(self) -> View:
        width, height = self._size
        scale = _FITTING_SIDE / max(width, height)
        size = max(round(width * scale), 1), max(round(height * scale), 1)

        def frames(view: View, numbers: Container[int]) -> Iterator[tuple[int, Array]]:
            moments = with_progress(self._moments(), self._timing.length, "Fitting", self._progress)
            for number, moment in enumerate(moments):
                if number in numbers:
                    yield number, _picture(_without_glow(moment)._replace(view=view), size, True)

        take = self._job.run.takes[0]
        view = self._with_projection(self._view or take.view_at(take.start))
        view = framing.bounding_view(view, width / height, self._moments())
        return framing.refine_view(view, frames, self._timing.length)

    def _beside_twin(self, frames: Iterator[Array], stack: ExitStack) -> Iterator[Array]:
        """The twin is drawn at the same times, and in the same fitted view."""
        job, right = self._job, self._job.right_side
        twin = _FrameRenderer(right, no_progress)
        twin._timing, twin._view = self._timing, self._view
        labels = [label_of(side.run.takes[0].scene, job.compared) for side in (job, right)]
        return side_by_side.joined(frames, stack.enter_context(closing(twin._frames(None))), labels)

    def _moments(self, hear: Hear | None = None) -> Iterator[Moment]:
        job, timing, progress = self._job, self._timing, self._progress
        if job.loop and isinstance(job.source, Scene):
            return looping.looped(job.source, timing, progress, job.device or "cpu", hear)
        return frame_times.moments(job.run, timing, progress, hear)

    def _with_projection(self, view: View) -> View:
        return replace(view, is_orthographic=view.is_orthographic or self._job.orthographic)

    def _frames(self, hear: Hear | None) -> Generator[Array, None, None]:
        job = self._job
        for moment in with_progress(
            self._moments(hear), self._timing.length, "Drawing", self._progress
        ):
            moment = moment._replace(view=self._with_projection(self._view or moment.view))
            frame = _picture(moment, self._size, job.transparent)
            if job.fit:
                frame = self._fitted(frame, moment)
            elif job.sheet:
                transparent = frame if job.transparent else _picture(moment, self._size, True)
                self._cut_off += framing.is_cut_off(transparent)
            self._is_empty = self._is_empty and _has_only_empty_points(moment.instant)
            self._device_warning = self._device_warning or moment.warning
            yield frame

    def _fitted(self, frame: Array, moment: Moment) -> Array:
        """The frame of a sprite, with what the fit let go faded out before the edge."""
        job, size = self._job, self._size
        has_glow, plain = moment.instant.scene.render.bloom > 0, _without_glow(moment)
        cutout = frame if job.transparent and not has_glow else _picture(plain, size, True)
        self._cut_off += framing.is_overflowing(cutout)
        if not (job.transparent or job.sheet):
            return frame
        if has_glow:
            unlit = cutout if job.transparent else _picture(plain, size, False)
            frame = _dissolved(frame, unlit, framing.edge_fade(size, framing.GLOW_MARGIN))
        bare = Moment(moment.instant._replace(items={}), moment.view)
        backdrop = np.zeros_like(frame) if job.transparent else _picture(bare, size, False)
        return _dissolved(frame, backdrop, framing.edge_fade(size, framing.MARGIN))

    def _warnings(self, clip: Clip) -> list[str]:
        job, timing = self._job, self._timing
        found = [self._device_warning] if self._device_warning else []
        if self._is_empty:
            found.append(f"No particle is alive at {float(timing.start):g} s. Try another --start.")
        if self._cut_off:
            advice = "Hide any solid that fills the view" if job.fit else "--fit frames it"
            found.append(
                f"The effect is cut off at the edge of {self._cut_off} of {timing.length} frames. "
                f"{advice}."
            )
        if job.is_still and (job.seconds or job.fps):
            numbered = sequences.with_numbers(job.output).name
            found.append(f"One PNG is the frame at --start. For all of them, write to {numbered}.")
        if job.sheet and job.seconds and job.fps and abs(timing.fps - job.fps) > 1e-6:
            found.append("--fps is not used: a sheet's cells are spread over --seconds.")
        return found + job.format.warnings(clip)


def _has_only_empty_points(instant: Instant) -> bool:
    items = list(chain.from_iterable(instant.items.values()))
    return bool(items) and all(isinstance(item, Points) and not item.count for item in items)


def _without_glow(moment: Moment) -> Moment:
    scene = with_values(moment.instant.scene, [("render.bloom", 0)])
    fading = moment.fading and moment.fading._replace(scene=scene)
    return moment._replace(instant=moment.instant._replace(scene=scene), fading=fading)


def _picture(moment: Moment, size: tuple[int, int], transparent: bool) -> Array:
    frame = render_thread().render(moment.instant, size, moment.view, transparent)
    if moment.fading is None:
        return frame
    fading = render_thread().render(moment.fading, size, moment.view, transparent)
    return _dissolved(frame, fading, np.float32(moment.fading_share))


def _dissolved(frame: Array, into: Array, share: Array | np.float32) -> Array:
    own, other = _premultiplied(frame), _premultiplied(into)
    mixed = own + (other - own) * share
    mixed[..., :3] *= 255 / np.maximum(mixed[..., 3:], 1e-6)
    dissolved: Array = np.rint(mixed).clip(0, 255).astype(np.uint8)
    return dissolved


def _premultiplied(frame: Array) -> Array:
    values = frame.astype(np.float32)
    values[..., :3] *= values[..., 3:] / 255
    return values


def _quiet_seam(spool: FrameSpool) -> int:
    """A loop can begin anywhere. It goes back, away from any dissolve, to a usual change."""
    frames = map(_premultiplied, chain([spool[len(spool) - 1]], spool))
    changes = np.array([abs(after - before).mean() for before, after in pairwise(frames)])
    return next(-back for back in range(len(spool)) if changes[-back] <= np.median(changes))
