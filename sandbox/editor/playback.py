"""Playing a document: pause, step and seek, the view, and changes waiting for their kernels."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import Literal

from sandbox.editor.actors import emitters_of
from sandbox.editor.document import Document
from sandbox.editor.profiler import Profiler
from sandbox.errors import SandboxError
from sandbox.history.recorder import Recorder
from sandbox.history.rewind import BUDGET, RewindHistory
from sandbox.history.run import CameraSample
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Replace, Set
from sandbox.scene.settings import Camera
from sandbox.scene.view import View
from sandbox.simulation.actions import Action
from sandbox.simulation.devices import DeviceChoice
from sandbox.world import World, devices_of, instant_of, missed_in, watch
from sandbox.world.actions import Start

Change = Edit | Action | Literal["undo", "redo", "reset"]
_SEEK_BUDGET = 0.1  # s of each frame
_PAUSE_BEFORE_REPLAY = 0.5  # s
_CPU = DeviceChoice()


class Playback:
    document: Document
    history: RewindHistory

    def __init__(
        self, compile_progress: Callable[[Scene], float], device: DeviceChoice = _CPU
    ) -> None:
        """`compile_progress` gives the fraction of a scene's kernels that are compiled."""
        self.device = device  # Each new world tries it afresh, even if it failed the last.
        if device.gpu:
            device.gpu.is_timing = True
        self.world: World | None = None
        self.view, self.profiler, self.recorder = View.of(Camera()), Profiler(), Recorder()
        self.paused, self.time_scale, self.replays, self.budget = False, 1.0, True, BUDGET
        self.error = ""
        self.progress = 1.0  # Of the compilation being waited for.
        self.queued = 0.0  # s for which the last update's steps will keep the GPU busy
        self.seek_target: int | None = None  # The step of a seek in progress.
        # Called after each step and action, with whether it was an action.
        self.on_events: Callable[[World, bool], None] = lambda *_: None
        self.notify: Callable[[str], None] = lambda _: None
        self.compile_progress, self._is_scrubbed = compile_progress, False
        self._opening: Document | None = None
        self._changes: deque[Change] = deque()
        self._single_steps, self._is_new, self._ended_for = 0, False, 0.0

    def open(self, document: Document) -> None:
        self._opening, self.progress = document, self.compile_progress(document.scene)

    def submit(self, *changes: Change) -> None:
        self._changes += changes

    def flush_pending_edits(self) -> None:
        """Apply pending edits straight to the document, as the window closes."""
        waiting, self._changes = self._changes, deque()
        for change in waiting:
            if self.world is None or not isinstance(change, Edit):
                continue
            with suppress(SandboxError):
                self.document.scene = change.applied_to(self.document.scene)
            if self.document.scene is self.document.incoming:
                self.document.mark_saved(self.document.scene)

    def step_once(self) -> None:
        self.paused = True
        self._single_steps += 1

    def seek(self, step: int) -> None:
        # Using a tool resumes playback, unless the user had paused it.
        self._is_scrubbed |= not self.paused
        self.paused, self.seek_target = True, step

    def update(self, elapsed: float, budget: float) -> None:
        """Apply pending changes, then take the steps due after `elapsed` seconds."""
        # Do not catch up on the time spent building a new world.
        elapsed, self._is_new = 0.0 if self._is_new else elapsed, False
        try:
            self.progress, self.queued = 1.0, 0.0
            if self.device.gpu:
                self.device.gpu.poll()  # Late read-backs arrive even while nothing steps.
            if self.world is not None:
                self._apply_pending()
            self._open_when_ready()
            if self.seek_target is not None:
                self.seek_target = (
                    None if self.history.seek(self.seek_target, _SEEK_BUDGET) else self.seek_target
                )
            elif self.world is not None:
                self._play(self.world, 0.0 if self._is_new else elapsed, budget)
        except (SandboxError, MemoryError) as error:
            if self.world is None:
                raise
            self.error = str(error) or "There is not enough memory."
            self.paused = True
            self.seek_target = None

    def _start(self, scene: Scene) -> None:
        self.world = world = World(scene, device=self.device)
        self.history, self.seek_target = RewindHistory(world, self.budget), None
        self._is_new, self._ended_for = True, 0.0
        self.recorder.attach(self.history)
        watch(world, self._stepped)

    def _stepped(self, seconds: float) -> None:
        self.history.stepped(seconds)
        if self.seek_target is None:
            self.on_events(self.history.world, False)

    def _open_when_ready(self) -> None:
        if (document := self._opening) is None:
            return
        self.progress = self.compile_progress(document.scene)
        if self.progress == 1:
            self._opening = None
            self._changes.clear()
            self.error = ""
            self._start(document.scene)
            self.document, self.view, self.paused = document, View.of(document.scene.camera), False

    def _apply_pending(self) -> None:
        """Apply the changes whose kernels are ready. Only a `Set` may overtake a waiting one."""
        waiting, self._changes = self._changes, deque()
        for change in waiting:
            must_wait = self._changes and (
                not isinstance(change, Set) or isinstance(self._changes[0], Replace)
            )
            try:
                if must_wait or not self._try_apply(change):
                    self._changes.append(change)
            except SandboxError as error:
                self.error = str(error)

    def _try_apply(self, change: Change) -> bool:
        history, document = self.history, self.document
        shown, latest = history.world.scene, document.scene
        if change == "reset":
            self._start(latest)
            return True
        if isinstance(change, str):
            undo = document.undo
            if not (undo.past if change == "undo" else undo.future):
                return True
            history.apply(Replace((undo.back if change == "undo" else undo.forward)(latest)))
        else:
            scene = shown if isinstance(change, Action) else change.applied_to(shown)
            if scene is not shown and (ready := self.compile_progress(scene)) < 1:
                self.progress = min(self.progress, ready)
                return False
            history.apply(change)
            if latest is not shown and latest != shown:  # Branching: undo restores later edits.
                document.undo.end_group()
                document.undo.record(latest)
                document.dropped_edits = (
                    latest if latest != document.saved else document.dropped_edits
                )
                self.notify("A new future began. Ctrl+Z brings back the edits that came later.")
            elif scene != shown:
                document.undo.record(shown)
        for path in missed_in(history.world):
            history.apply(Start(path))
        document.scene, self.seek_target = history.scene, None
        if document.scene is document.incoming:
            document.mark_saved(document.scene)
        if document.scene.camera != shown.camera:
            self.view = View.of(document.scene.camera)
        if isinstance(change, Action):
            self.on_events(history.world, True)
            self.paused, self._is_scrubbed = self.paused and not self._is_scrubbed, False
        else:
            self.error = ""
        return True

    def _play(self, world: World, elapsed: float, budget: float) -> None:
        steps, self._single_steps = self._single_steps, 0
        world.step(steps)
        if self.paused:
            return
        self._is_scrubbed = False
        wanted, shown, began = elapsed * self.time_scale, instant_of(world).time, perf_counter()
        steps = world.advance(wanted, budget)
        now, speed = instant_of(world).time, world.scene.simulation.speed
        self.view = self.view.spun(world.scene.camera.spin * (now - shown))
        self.recorder.record_view(shown, CameraSample(now, self.view, speed * self.time_scale))
        played = (now - shown) / speed
        spent = perf_counter() - began
        self.queued = max(steps * devices_of(world).timer.seconds - spent, 0.0)
        self.profiler.record_steps(steps, spent + self.queued, wanted, played)
        is_over = self.replays and not self.history.is_rewound and _has_ended(world)
        self._ended_for = self._ended_for + elapsed if is_over else 0.0
        if self._ended_for > (0.0 if world.scene.play.replay else _PAUSE_BEFORE_REPLAY):
            self._start(world.scene)


def _has_ended(world: World) -> bool:
    scene = world.scene
    if scene.play.replay is not None:
        return world.time >= scene.play.replay
    actors = emitters_of(world).values()
    sources = [a.settings for a in actors if a.settings.emits and a.settings.enabled]
    if scene.bodies or scene.gases or not sources or any(actor.estimate for actor in actors):
        return False
    return all(emitter.is_over(world.time) for emitter in sources)
