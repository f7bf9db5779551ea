"""Records what is played, as runs."""

from sandbox.history.rewind import RewindHistory
from sandbox.history.run import CameraPath, CameraSample, Run, Take
from sandbox.scene.document import Scene, first_time
from sandbox.scene.edits import Set
from sandbox.world import devices_of, runtime_of


class Recorder:
    def __init__(self) -> None:
        self._camera = CameraPath()
        self._history: RewindHistory | None = None
        self._takes: list[Take] = []
        self._start: float | None = None  # Simulated start of the take being recorded, s.

    @property
    def is_recording(self) -> bool:
        return self._start is not None

    @property
    def seconds(self) -> float:
        """The length of the recording so far."""
        return sum(take.seconds for take in (*self._takes, self._current()))

    def attach(self, history: RewindHistory) -> None:
        """Switch to a new world's history. A recording continues in a new take."""
        if self.is_recording:
            self._takes, self._start = list(self._recording().takes), 0.0
        self._history, self._camera = history, CameraPath()

    def switch_to(self, history: RewindHistory) -> None:
        """Take the same run, simulated again. The camera's path and a recording carry on."""
        self._history = history

    def forget_views(self) -> None:
        """The camera's tracks have changed, so the path that they gave is out of date."""
        self._camera = CameraPath()

    def record_view(self, since: float, sample: CameraSample) -> None:
        """Record the camera. Rewinding to before a recording's start moves the start there."""
        self._camera.record(since, sample)
        if self._start is not None and sample.time < self._start:
            self._start = max(since, 0.0)

    def whole(self) -> Run:
        """This world's whole run, even while rewound."""
        assert self._history
        return self._with_budget(self._take(0.0, self._history.end_time))

    def so_far(self) -> float:
        """Seconds of play from the start of the run to the time on screen."""
        assert self._history
        return self._take(0.0, self._history.world.time).seconds

    def take(self, start: float, end: float) -> Take:
        """The part of this world's run between two simulated times."""
        return self._with_budget(self._take(start, end)).takes[0]

    def start(self) -> None:
        assert self._history
        self._takes, self._start = [], self._history.world.time

    def stop(self) -> Run:
        run, self._start = self._recording(), None
        return run

    def _recording(self) -> Run:
        take = self._current()
        return Run((*self._takes, *self._with_budget(take).takes * (take.end > take.start)))

    def _current(self) -> Take:
        assert self._history and self._start is not None  # noqa: PT018
        return self._take(self._start, self._history.world.time)

    def _with_budget(self, take: Take) -> Run:
        """Its scenes say what this world scaled down to, so that any machine does the same."""
        assert self._history
        run, runtime = Run((take,)), runtime_of(self._history.world)

        def written(scene: Scene) -> Scene:
            budget = scene.simulation.budget or runtime.budget
            return Set("simulation.budget", budget).applied_to(scene)

        return run.with_scenes(written) if runtime.has_used_budget else run

    def _take(self, start: float, end: float) -> Take:
        assert self._history
        history, camera = self._history, self._camera.samples_until(end)
        start = max(start, first_time(history.first_scene))
        device = devices_of(history.world).used
        return Take(history.first_scene, history.log, camera, start, end, device)
