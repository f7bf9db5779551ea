"""A document being played: the transport, the view, and changes that wait for their kernels."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import Literal

from sandbox.editor.document import Document
from sandbox.editor.profiler import Profiler
from sandbox.errors import SandboxError
from sandbox.history.recorder import Recorder
from sandbox.history.rewind import BUDGET, RewindHistory
from sandbox.history.run import Key
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Replace, Set
from sandbox.scene.settings import Camera
from sandbox.scene.view import View
from sandbox.world import World, instant_of, missed_in, watch
from sandbox.world.actions import Action, Start

Change = Edit | Action | Literal["undo", "redo", "reset"]
_SEEKING = 0.1  # s of each frame
_PAUSE_BEFORE_REPLAY = 0.5  # s


class Playback:
    document: Document
    timeline: RewindHistory

    def __init__(self, readiness: Callable[[Scene], float]) -> None:
        """`readiness` gives the share of a scene's kernels that are compiled."""
        self.world: World | None = None
        self.view, self.meter, self.recorder = View.of(Camera()), Profiler(), Recorder()
        self.paused, self.time_scale, self.replays, self.budget = False, 1.0, True, BUDGET
        self.error = ""
        self.progress = 1.0  # Of what is being waited for.
        self.sought: int | None = None  # The step that it is on its way to.
        # Told of each step and action as it is played, and whether it was an action.
        self.on_events: Callable[[World, bool], None] = lambda *_: None
        self.say: Callable[[str], None] = lambda _: None
        self.readiness, self._is_scrubbed = readiness, False
        self._opening: Document | None = None
        self._changes: deque[Change] = deque()
        self._single_steps, self._is_new, self._over_for = 0, False, 0.0

    def open(self, document: Document) -> None:
        self._opening, self.progress = document, self.readiness(document.scene)

    def submit(self, *changes: Change) -> None:
        self._changes += changes

    def hand_over_waiting_edits(self) -> None:
        """As the window closes: the document gets those that the world had no time to take."""
        waiting, self._changes = self._changes, deque()
        for change in waiting:
            if self.world is None or not isinstance(change, Edit):
                continue
            with suppress(SandboxError):
                self.document.scene = change.applied_to(self.document.scene)
            if self.document.scene is self.document.incoming:
                self.document.agree_with(self.document.scene)

    def step_once(self) -> None:
        self.paused = True
        self._single_steps += 1

    def seek(self, step: int) -> None:
        # A tool then sets it going again, unless the user had paused it.
        self._is_scrubbed |= not self.paused
        self.paused, self.sought = True, step

    def update(self, elapsed: float, budget: float) -> None:
        """Carry out what was asked, then take the steps due after `elapsed` seconds."""
        # The time that it took to build a world is not time that it has to catch up.
        elapsed, self._is_new = 0.0 if self._is_new else elapsed, False
        try:
            self.progress = 1.0
            if self.world is not None:
                self._change_when_ready()
            self._open_when_ready()
            if self.sought is not None:
                self.sought = None if self.timeline.seek(self.sought, _SEEKING) else self.sought
            elif self.world is not None:
                self._play(self.world, 0.0 if self._is_new else elapsed, budget)
        except (SandboxError, MemoryError) as error:
            if self.world is None:
                raise
            self.error = str(error) or "There is not enough memory."
            self.paused = True
            self.sought = None

    def _start(self, scene: Scene) -> None:
        self.world = world = World(scene)
        self.timeline, self.sought = RewindHistory(world, self.budget), None
        self._is_new, self._over_for = True, 0.0
        self.recorder.follow(self.timeline)
        watch(world, self._stepped)

    def _stepped(self, seconds: float) -> None:
        self.timeline.stepped(seconds)
        if self.sought is None:
            self.on_events(self.timeline.world, False)

    def _open_when_ready(self) -> None:
        if (document := self._opening) is None:
            return
        self.progress = self.readiness(document.scene)
        if self.progress == 1:
            self._opening = None
            self._changes.clear()
            self.error = ""
            self._start(document.scene)
            self.document, self.view, self.paused = document, View.of(document.scene.camera), False

    def _change_when_ready(self) -> None:
        """Those that can go ahead do not wait in line, unless they may name what is waiting."""
        waiting, self._changes = self._changes, deque()
        for change in waiting:
            is_behind = self._changes and (
                not isinstance(change, Set) or isinstance(self._changes[0], Replace)
            )
            try:
                if is_behind or not self._make(change):
                    self._changes.append(change)
            except SandboxError as error:
                self.error = str(error)

    def _make(self, change: Change) -> bool:
        timeline, document = self.timeline, self.document
        shown, latest = timeline.world.scene, document.scene
        if change == "reset":
            self._start(latest)
            return True
        if isinstance(change, str):
            undo = document.undo
            if not (undo.past if change == "undo" else undo.future):
                return True
            timeline.apply(Replace((undo.back if change == "undo" else undo.forward)(latest)))
        else:
            scene = shown if isinstance(change, Action) else change.applied_to(shown)
            if scene is not shown and (ready := self.readiness(scene)) < 1:
                self.progress = min(self.progress, ready)
                return False
            timeline.apply(change)
            if latest is not shown and latest != shown:  # The old future's edits are one undo away.
                document.undo.seal()
                document.undo.note(latest)
                document.displaced = latest if latest != document.saved else document.displaced
                self.say("A new future began. Ctrl+Z brings back the edits that came later.")
            elif scene != shown:
                document.undo.note(shown)
        for path in missed_in(timeline.world):
            timeline.apply(Start(path))
        document.scene, self.sought = timeline.scene, None
        if document.scene is document.incoming:
            document.agree_with(document.scene)
        if document.scene.camera != shown.camera:
            self.view = View.of(document.scene.camera)
        if isinstance(change, Action):
            self.on_events(timeline.world, True)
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
        self.recorder.played(shown, Key(now, self.view, speed * self.time_scale))
        played = (now - shown) / speed
        self.meter.note_steps(steps, perf_counter() - began, wanted, played)
        is_over = self.replays and not self.timeline.is_rewound and _is_over(world)
        self._over_for = self._over_for + elapsed if is_over else 0.0
        if self._over_for > (0.0 if world.scene.play.replay else _PAUSE_BEFORE_REPLAY):
            self._start(world.scene)


def _is_over(world: World) -> bool:
    scene, systems = world.scene, instant_of(world).systems.values()
    if scene.play.replay is not None:
        return world.time >= scene.play.replay
    sources = [s.emitter for s in systems if s.emitter.emits and s.emitter.enabled]
    if scene.bodies or not sources or any(system.state.pool.count for system in systems):
        return False
    return all(emitter.is_over(world.time) for emitter in sources)
