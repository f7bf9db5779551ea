"""Playing a document: pause, step and seek, the view, and changes waiting for their kernels."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import Literal

import numpy as np

from sandbox.editor import keying
from sandbox.editor.actors import emitters_of
from sandbox.editor.comparison import Comparison
from sandbox.editor.document import Document
from sandbox.editor.profiler import Profiler
from sandbox.editor.tracked_view import is_camera_alike, view_of
from sandbox.errors import SandboxError
from sandbox.history.instant_replay import InstantReplay
from sandbox.history.recorder import Recorder
from sandbox.history.resimulation import Resimulation
from sandbox.history.reverse import ReversePlay
from sandbox.history.rewind import BUDGET, RewindHistory
from sandbox.history.run import CameraSample
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Replace, Set
from sandbox.scene.settings import Camera
from sandbox.scene.tracks.posing import at_largest, camera_channels, last_key_time
from sandbox.scene.view import View
from sandbox.schema import paths
from sandbox.simulation.actions import Action
from sandbox.simulation.clock import LONGEST_FRAME
from sandbox.simulation.devices import DeviceChoice
from sandbox.world import World, devices_of, instant_of, missed_in, watch
from sandbox.world.actions import Start

Change = Edit | Action | Literal["undo", "redo", "reset"]
_SEEK_BUDGET = 0.1  # s of each frame
_RESIMULATION_BUDGET = 0.05  # s of each frame
_QUIET_BEFORE_BUILDING = 0.25  # s with no edit, before a world that is slow to build
_PAUSE_BEFORE_REPLAY = 0.5  # s
# A rewind that is held speeds up between these times, s, to so many times the speed of play.
_REWIND_RAMP, _FASTEST_REWIND = (1.5, 5.0), 4.0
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
        self.rewinding: ReversePlay | None = None
        self._rewound_for = 0.0  # s in which the picture has moved backwards
        self.instant_replay = InstantReplay(self.recorder)
        self.resimulates = False  # Whether an edit while paused holds from the start of the run.
        self._resimulation: Resimulation | None = None
        self._outdated_for: float | None = None  # s since the edit that a resimulation is for
        self._is_slow_to_build = self._seeks_past_end = False
        self._tracked_view: View | None = None  # The view follows tracks while it is this one.
        # Called after each step and action, with whether it was an action.
        self.on_events: Callable[[World, bool], None] = lambda *_: None
        self.notify: Callable[[str], None] = lambda _: None
        self.comparison = Comparison(device, lambda text: self.notify(text))
        self.compile_progress, self._is_scrubbed = compile_progress, False
        self._opening: Document | None = None
        self._changes: deque[Change] = deque()
        self._single_steps, self._is_new, self._ended_for = 0, False, 0.0

    def open(self, document: Document) -> None:
        self._opening, self.progress = document, self.compile_progress(document.scene)

    @property
    def is_opening(self) -> bool:
        return self._opening is not None

    def submit(self, *changes: Change) -> None:
        self._changes += changes

    @property
    def has_pending(self) -> bool:
        return bool(self._changes)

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
        self.paused, self.seek_target, self._seeks_past_end = True, step, False

    def start_rewinding(self) -> None:
        """Time runs backwards until `stop_rewinding`."""
        if self.rewinding is None:
            self.stop_resimulating()
            self.instant_replay.cut(self.history)
            self.rewinding, self._rewound_for = ReversePlay(self.history), 0.0
            self.seek_target = None

    def stop_rewinding(self) -> None:
        """Play on from here. What was undone does not happen again, and its edits are undone."""
        rewinding, self.rewinding = self.rewinding, None
        if rewinding is None:
            return
        history, document, latest = self.history, self.document, self.document.scene
        self.instant_replay.add_rewind(history, rewinding.began_at, self._rewound_for, self.view)
        if history.world.time < rewinding.began_at:
            self.comparison.drop_future(history)
            document.scene = history.scene
            if latest is not history.scene and latest != history.scene:
                self._keep_for_undo(latest)
        self.paused, self._is_scrubbed = self.paused and not self._is_scrubbed, False

    def go_to(self, time: float) -> None:
        """Seek to a time, s, which need not have been played yet."""
        world = self.history.world
        self.seek(world.steps + round((time - world.time) * world.scene.simulation.step_rate))
        self._seeks_past_end = True

    @property
    def wanted_time(self) -> float:
        """That on screen, or that of the seek in progress."""
        world = self.history.world
        ahead = 0 if self.seek_target is None else self._sought - world.steps
        return world.time + ahead / world.scene.simulation.step_rate

    @property
    def _sought(self) -> int:
        history, step = self.history, self.seek_target
        if step is None:
            return history.world.steps
        return max(step if self._seeks_past_end else min(step, history.end), 0)

    @property
    def resimulated(self) -> float | None:
        """The share of a resimulation that is done, or None if there is none."""
        if self._outdated_for is None:
            return None
        return self._resimulation.progress if self._resimulation else 0.0

    def stop_resimulating(self) -> None:
        """The edits that it was for hold from now on."""
        self._resimulation = self._outdated_for = None

    @property
    def follows_camera(self) -> bool:
        """Whether the view goes with the camera's tracks. Turning it sets it free."""
        return self.view == self._tracked_view

    def show_scene_camera(self) -> None:
        world = self.history.world
        self.view = view_of(world.scene, instant_of(world).time)
        self._tracked_view = self.view if camera_channels(world.scene) else None

    def update(self, elapsed: float, budget: float) -> None:
        """Apply pending changes, then take the steps due after `elapsed` seconds."""
        # Do not catch up on the time spent building a new world.
        elapsed, self._is_new = 0.0 if self._is_new else elapsed, False
        try:
            self.progress, self.queued = 1.0, 0.0
            if self.device.gpu:
                self.device.gpu.poll()  # Late read-backs arrive even while nothing steps.
            if self.world is not None and not self.rewinding:
                self._apply_pending()
            self._open_when_ready()
            if self.rewinding:
                self._rewind(self.rewinding, elapsed, budget)
            elif self._outdated_for is not None:
                self._resimulate(self._outdated_for + elapsed)
            elif self.seek_target is not None:
                if self.history.seek(self.seek_target, _SEEK_BUDGET, self._seeks_past_end):
                    self.seek_target = None
            elif self.world is not None and not self.comparison.is_behind:
                self._play(self.world, 0.0 if self._is_new else elapsed, budget)
            if self.world is not None:
                self.comparison.follow(self.history)
            if self.follows_camera:
                self.show_scene_camera()
        except (SandboxError, MemoryError) as error:
            if self.world is None:
                raise
            self.error = str(error) or "There is not enough memory."
            self.paused = True
            self.seek_target = self.rewinding = None
            self.stop_resimulating()

    def _rewind(self, rewinding: ReversePlay, elapsed: float, budget: float) -> None:
        """Other changes wait, but a stroke would bring back the scene that it was made in."""
        self._changes = deque(
            each
            for each in self._changes
            if not isinstance(each, Action)
            and (not isinstance(each, Replace) or each.scene is self.document.incoming)
        )
        if rewinding.is_at_start:
            return
        elapsed = min(elapsed, LONGEST_FRAME)
        self._rewound_for += elapsed
        haste = float(np.interp(self._rewound_for, _REWIND_RAMP, (1.0, _FASTEST_REWIND)))
        speed = haste * self.time_scale * self.history.world.scene.simulation.speed
        rewinding.advance(elapsed, speed, budget)

    def _start(self, scene: Scene) -> None:
        self._resume(RewindHistory(World(scene, device=self.device), self.budget))

    def _resume(self, history: RewindHistory) -> None:
        if self.world:
            self.instant_replay.cut(self.history)
        self.history, self.world = history, (world := history.world)
        self.seek_target = self.rewinding = None
        self._is_new, self._ended_for = True, 0.0
        self.stop_resimulating()
        self.recorder.attach(self.history)
        watch(world, self._stepped)

    def _resimulate(self, outdated_for: float) -> None:
        """The old world stays on screen until the new one has caught up."""
        old, self._outdated_for, began = self.history.world, outdated_for, perf_counter()
        if self._resimulation is None:
            if self._is_slow_to_build and outdated_for < _QUIET_BEFORE_BUILDING:
                return  # A slider may still be moving.
            self._resimulation = Resimulation(old.scene, old, self.device, self.budget)
            self._is_slow_to_build = perf_counter() - began > _SEEK_BUDGET
        new = self._resimulation
        if new.advance(self._sought, _RESIMULATION_BUDGET):
            if self.seek_target is not None:
                self.seek_target = new.steps_at(self._sought)
            self.history, self.world, self._is_new = new.history, new.history.world, True
            self.stop_resimulating()
            self.recorder.switch_to(self.history)
            self.instant_replay.clear()
            watch(self.world, self._stepped)

    def _stepped(self, seconds: float) -> None:
        self.history.stepped(seconds)
        if self.seek_target is None and not self.rewinding:
            self.on_events(self.history.world, False)

    def _open_when_ready(self) -> None:
        if (document := self._opening) is None:
            return
        self.progress = self.compile_progress(document.scene)
        if self.progress == 1:
            self._opening = None
            self._changes.clear()
            self.error = ""
            if self.world and document is not self.document:
                self.comparison.end()
            self._switch_to(document)
            self.instant_replay.clear()
            self.document, self.paused = document, False
            self.show_scene_camera()

    def _switch_to(self, document: Document) -> None:
        """A world that is to be saved as it stands waits with its document until that is back."""
        left = (self.document, self.history) if self.world else None
        if left and left[0] is document and document.needs_its_world:
            return
        if document.waiting:
            self._resume(document.waiting)
        else:
            self._start(document.start_from_state())
        document.waiting = None
        if left and left[0].needs_its_world:
            left[0].waiting = left[1]
            left[1].forget_past()

    def _apply_pending(self) -> None:
        """Apply the changes whose kernels are ready. Only a `Set` may overtake a waiting one."""
        waiting, self._changes = self._changes, deque()
        while waiting:
            change = waiting.popleft()
            must_wait = self._changes and (
                not isinstance(change, Set) or isinstance(self._changes[0], Replace)
            )
            try:
                if isinstance(change, Set) and (keys := keying.as_keys(self.history.world, change)):
                    self.paused = True  # Or a drag would leave a key in each frame.
                    waiting.extendleft(reversed(keys))
                elif must_wait or not self._try_apply(change):
                    self._changes.append(change)
            except SandboxError as error:
                self.error = str(error)

    def _try_apply(self, change: Change) -> bool:
        history, document = self.history, self.document
        shown, latest = history.world.scene, document.scene
        if change == "reset":
            self._start(document.start_from_state())
            return True
        if isinstance(change, str):
            undo = document.undo
            if not (undo.past if change == "undo" else undo.future):
                return True
            scene = (undo.back if change == "undo" else undo.forward)(latest)
            self._make(Replace(scene), scene)
        else:
            scene = shown if isinstance(change, Action) else change.applied_to(shown)
            if scene is not shown and (ready := self.compile_progress(scene)) < 1:
                self.progress = min(self.progress, ready)
                return False
            self._make(change, scene)
            if latest is not shown and latest != shown:  # Branching: undo restores later edits.
                self._keep_for_undo(latest)
            elif scene != shown:
                document.undo.record(shown)
        for path in missed_in(history.world):
            self.comparison.apply(history, Start(path))
        document.scene, self.seek_target = history.scene, None
        if document.scene is document.incoming:
            document.mark_saved(document.scene)
        if document.scene is not shown and not is_camera_alike(document.scene, shown):
            self.show_scene_camera()
            if self.follows_camera:
                self.recorder.forget_views()
        if isinstance(change, Action):
            document.has_unsaved_state |= document.keeps_state
            self.on_events(history.world, True)
            self.paused, self._is_scrubbed = self.paused and not self._is_scrubbed, False
        else:
            self.error = ""
        return True

    def _keep_for_undo(self, latest: Scene) -> None:
        """`latest` has the edits of a future that has been dropped."""
        document = self.document
        document.undo.end_group()
        document.undo.record(latest)
        document.dropped_edits = latest if latest != document.saved else document.dropped_edits
        self.notify("A new future began. Ctrl+Z brings back the edits that came later.")

    def _make(self, change: Edit | Action, scene: Scene) -> None:
        """From now on, or from the start. Keyframes say when they hold, so theirs is the start."""
        history, is_edit = self.history, not isinstance(change, Action)
        section = paths.parse(getattr(change, "path", "tracks"))[0]
        is_of_tracks = section == "tracks" and scene.tracks != history.world.scene.tracks
        is_chosen = self.paused and (self.resimulates or is_of_tracks)
        is_from_start = is_edit and (is_chosen or self._outdated_for is not None)
        if (is_from_start or section == "plots") and history.revise(scene):
            self.comparison.revise()
            return
        self.comparison.apply(history, change)
        if is_from_start:
            self._resimulation, self._outdated_for = None, 0.0

    def _play(self, world: World, elapsed: float, budget: float) -> None:
        steps, self._single_steps = self._single_steps, 0
        world.step(steps)
        if self.paused:
            return
        self._is_scrubbed = False
        wanted, shown, began = elapsed * self.time_scale, instant_of(world).time, perf_counter()
        steps = world.advance(wanted, budget)
        now, speed = instant_of(world).time, world.scene.simulation.speed
        if self.follows_camera:
            self.show_scene_camera()
        else:
            self.view = self.view.spun(world.scene.camera.spin * (now - shown))
        self.recorder.record_view(shown, CameraSample(now, self.view, speed * self.time_scale))
        played = (now - shown) / speed
        spent = perf_counter() - began
        self.queued = max(steps * devices_of(world).timer.seconds - spent, 0.0)
        self.profiler.record_steps(steps, spent + self.queued, wanted, played)
        may_replay = self.replays and not (self.history.is_rewound or self.document.keeps_state)
        is_over = may_replay and _has_ended(world)
        self._ended_for = self._ended_for + elapsed if is_over else 0.0
        if self._ended_for > (0.0 if world.scene.play.replay else _PAUSE_BEFORE_REPLAY):
            self._start(world.scene)


def _has_ended(world: World) -> bool:
    scene = world.scene
    if scene.play.replay is not None:
        return world.time >= scene.play.replay
    repeating = (each.path for each in scene.tracks.values() if each.enabled and each.repeat)
    may_emit_again = any(paths.parse(path)[0] in ("emitters", "effects") for path in repeating)
    if world.time < last_key_time(scene) or may_emit_again:
        return False
    actors, largest = emitters_of(world).values(), at_largest(scene).emitters
    sources = [
        a.settings for a in actors if (e := largest.get(a.name, a.settings)).emits and e.enabled
    ]
    if scene.bodies or scene.gases or not sources or any(actor.estimate for actor in actors):
        return False
    return all(not emitter.enabled or emitter.is_over(world.time) for emitter in sources)
