"""The last seconds of what was on screen, rewinds included, as a run to draw again."""

import pickle
from dataclasses import replace

from sandbox.history.recorder import Recorder
from sandbox.history.rewind import RewindHistory
from sandbox.history.run import CameraSample, Run, Take
from sandbox.scene.view import View

SECONDS = 10.0


class InstantReplay:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._earlier: list[Take] = []
        self._since = 0.0  # The simulated time at which they left off, s.

    def clear(self) -> None:
        self._earlier, self._since = [], 0.0

    def cut(self, history: RewindHistory) -> None:
        """Keep what has been played, as the world is about to be rewound or replaced."""
        self._earlier, self._since = self._takes(history), 0.0

    def add_rewind(self, history: RewindHistory, since: float, seconds: float, view: View) -> None:
        """After a `cut`: the world has gone back from the time `since`, in `seconds` of play."""
        now = self._since = history.world.time
        if now < since and seconds > 0:
            camera = (CameraSample(since, view, (since - now) / seconds),)
            take = replace(self._recorder.take(now, since), camera=camera, is_reversed=True)
            self._earlier.append(replace(take, checkpoint=history.checkpoint_at(now)))

    def run(self, history: RewindHistory) -> Run:
        """It ends with the picture on screen, and has no takes if no time has passed."""
        # A copy brings state back from the GPU, which only this thread may do.
        return Run(tuple(map(_copied, self._takes(history))))

    def _takes(self, history: RewindHistory) -> list[Take]:
        now = history.world.time
        if now < self._since:  # The rewind bar has gone back past them.
            self.clear()
        takes, left = list[Take](), SECONDS
        current = self._recorder.take(max(self._since, history.start_time), now)
        for take in reversed([*self._earlier, current]):
            if left < 1e-3 or take.end <= take.start:
                continue
            if (excess := take.seconds - left) > 0:
                key = "end" if take.is_reversed else "start"
                take = replace(take, **{key: take.time_at(excess)})  # type: ignore[arg-type]
            if take.checkpoint is None:
                take = replace(take, checkpoint=history.checkpoint_at(take.start))
            takes.insert(0, take)
            left -= take.seconds
        return takes


def _copied(take: Take) -> Take:
    if take.device == "cpu":
        return take
    return replace(take, checkpoint=pickle.loads(pickle.dumps(take.checkpoint)))
