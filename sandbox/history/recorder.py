"""Gathering what is played into runs."""

from sandbox.history.rewind import RewindHistory
from sandbox.history.run import CameraTrack, Key, Run, Take


class Recorder:
    def __init__(self) -> None:
        self._camera = CameraTrack()
        self._timeline: RewindHistory | None = None
        self._takes: list[Take] = []
        self._start: float | None = None  # Of the take that is being recorded.

    @property
    def is_recording(self) -> bool:
        return self._start is not None

    @property
    def seconds(self) -> float:
        """Of the recording so far."""
        return self._recording().seconds

    def follow(self, timeline: RewindHistory) -> None:
        """A new world has begun. A recording goes on into it."""
        if self.is_recording:
            self._takes, self._start = list(self._recording().takes), 0.0
        self._timeline, self._camera = timeline, CameraTrack()

    def played(self, since: float, key: Key) -> None:
        """A recording that is rewound to before its start begins again from there."""
        self._camera.note(since, key)
        if self._start is not None and key.time < self._start:
            self._start = max(since, 0.0)

    def whole(self) -> Run:
        """All of this world's run, even if the screen is rewound."""
        assert self._timeline
        return Run((self._take(0.0, self._timeline.end_time),))

    def so_far(self) -> float:
        """Seconds of play, in the whole run, to the moment that is on the screen."""
        assert self._timeline
        return self._take(0.0, self._timeline.world.time).seconds

    def start(self) -> None:
        assert self._timeline
        self._takes, self._start = [], self._timeline.world.time

    def stop(self) -> Run:
        run, self._start = self._recording(), None
        return run

    def _recording(self) -> Run:
        assert self._timeline and self._start is not None  # noqa: PT018
        take = self._take(self._start, self._timeline.world.time)
        return Run((*self._takes, *[take] * (take.end > take.start)))

    def _take(self, start: float, end: float) -> Take:
        assert self._timeline
        timeline = self._timeline
        return Take(timeline.first_scene, timeline.log, self._camera.keys(end), start, end)
