"""A world being played: the transport, the view, and changes that wait for their kernels."""

from collections import deque
from collections.abc import Callable
from time import perf_counter

from sandbox.core.errors import SandboxError
from sandbox.editor.meter import Meter
from sandbox.render.camera import View
from sandbox.scene.document import Scene
from sandbox.scene.edits import Add, Edit
from sandbox.scene.settings import Camera
from sandbox.world import World, instant_of


class Player:
    def __init__(self, readiness: Callable[[Scene], float]) -> None:
        """`readiness` gives the share of a scene's kernels that are compiled."""
        self.world: World | None = None
        self.name, self.view, self.meter = "", View.of(Camera()), Meter()
        self.paused, self.time_scale = False, 1.0
        self.error = ""
        self.progress = 1.0  # Of what is being waited for.
        self.opened: dict[str, Scene] = {}  # As each was before any edit.
        self._readiness = readiness
        self._opening: tuple[Scene, str] | None = None
        self._edits: deque[Edit] = deque()
        self._single_steps, self._resetting, self._is_new = 0, False, False

    @property
    def title(self) -> str:
        return (self.world and self.world.scene.title) or self.name

    def open(self, scene: Scene, name: str) -> None:
        self._opening, self.opened[name] = (scene, name), scene
        self.progress = self._readiness(scene)
        self._edits.clear()

    def edit(self, change: Edit) -> None:
        self._edits.append(change)

    def reset(self) -> None:
        """Start again, keeping the edits and the view."""
        self._resetting = True

    def step_once(self) -> None:
        self.paused = True
        self._single_steps += 1

    def update(self, elapsed: float, budget: float) -> None:
        """Carry out what was asked, then take the steps due after `elapsed` seconds."""
        # The time that it took to build a world is not time that it has to catch up.
        elapsed, self._is_new = 0.0 if self._is_new else elapsed, False
        try:
            self._open_when_ready()
            if self.world is not None:
                self._edit_when_ready(self.world)
                if self._resetting:
                    self._resetting = False
                    self._start(self.world.scene)
                self._play(self.world, 0.0 if self._is_new else elapsed, budget)
        except (SandboxError, MemoryError) as error:
            if self.world is None:
                raise
            self.error, self.paused = str(error) or "There is not enough memory.", True

    def _start(self, scene: Scene) -> None:
        self.world, self.error, self._is_new = World(scene), "", True

    def _open_when_ready(self) -> None:
        self.progress = self._readiness(self._opening[0]) if self._opening else 1.0
        if self._opening and self.progress == 1:
            (scene, name), self._opening = self._opening, None
            self._start(scene)
            self.name, self.view, self.paused = name, View.of(scene.camera), False

    def _edit_when_ready(self, world: World) -> None:
        """Edits that can go ahead do not wait in line. Additions do: they may name each other."""
        waiting, self._edits = self._edits, deque()
        for change in waiting:
            if self._edits and isinstance(change, Add):
                self._edits.append(change)
                continue
            try:
                scene = change.applied_to(world.scene)
            except SandboxError as error:
                self.error = str(error)
                continue
            if (ready := self._readiness(scene)) < 1:
                self._edits.append(change)
                self.progress = min(self.progress, ready)
                continue
            if scene.camera != world.scene.camera:
                self.view = View.of(scene.camera)
            world.apply(change)
            self.error = ""

    def _play(self, world: World, elapsed: float, budget: float) -> None:
        steps, self._single_steps = self._single_steps, 0
        world.step(steps)
        if not self.paused:
            wanted, shown, began = elapsed * self.time_scale, instant_of(world).time, perf_counter()
            steps = world.advance(wanted, budget)
            self.meter.note_steps(
                steps, perf_counter() - began, wanted, instant_of(world).time - shown
            )
