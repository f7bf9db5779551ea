"""The frame loop."""

import signal
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from time import perf_counter

import moderngl
import pygame

from sandbox.app import events
from sandbox.app.speaker import Speaker
from sandbox.app.window import Window
from sandbox.editor.overlay import Overlay
from sandbox.editor.state import EditorState
from sandbox.export.pictures.png import save_png
from sandbox.render.camera import matrices_of
from sandbox.render.context import is_software
from sandbox.render.frame import Shot
from sandbox.render.offscreen import OffscreenRenderer
from sandbox.render.pipeline import Pipeline
from sandbox.render.quality import Governor
from sandbox.world import World, instant_of

_STEP_BUDGET = 1 / 30  # s of stepping in one frame, after which the overlay gets its turn.
# When frames take this long, the overlay gets frames of its own for a while after each input.
_SLUGGISH, _ATTENTION = 0.1, 1.0  # s
_CHORDS = pygame.KMOD_CTRL | pygame.KMOD_GUI | pygame.KMOD_SHIFT
_WAITING_FPS = 5  # While the first kernels compile, the cores have better things to do.


class Loop:
    def __init__(self, window: Window, bench: EditorState) -> None:
        self.window, self.bench, self.player = window, bench, bench.player
        self.overlay = Overlay(window.context, bench, lambda *at: self.pipeline.depth_at(*at))
        self.governor = Governor(is_software(window.context), window.refresh_rate)
        self.speaker, self.player.on_events = Speaker(), self._hear
        self._last_frame = self._last_update = perf_counter()
        self._last_input = self._overlay_only_until = 0.0
        self._events: deque[pygame.Event] = deque()
        self._costs = deque([0.0], maxlen=2)
        events.share_clipboard()

    @cached_property
    def pipeline(self) -> Pipeline:
        """Made late, so that compiling its shaders does not hold up the first progress bar."""
        return Pipeline(self.window.context)

    def run(self) -> None:
        bench = self.bench
        try:
            with self._leaving_on_signals():
                while self.frame():
                    self.rest()
        finally:
            bench.shelf.close(discard="discard and quit" in bench.requests)
            bench.preferences.store()
            bench.exports.close()

    def rest(self) -> None:
        if self.player.world is None:
            _ = self.pipeline
        self.window.rest(None if self.player.world else _WAITING_FPS)

    def frame(self) -> bool:
        """Take input, step, and draw. Returns False once the window is to close."""
        window, player, began = self.window, self.player, perf_counter()
        elapsed, self._last_frame = began - self._last_frame, began
        window.text_size = self.bench.preferences.text_size
        self._events += pygame.event.get()
        while self._events:
            self._take(event := self._events.popleft())
            self._last_input = began
            if event.type == pygame.KEYDOWN and event.mod & _CHORDS:
                break  # ImGui has one state of the modifiers for a frame, and it must be this one.
        screen = window.screen()
        self.overlay.lay_out(window.points, screen.viewport[2:], elapsed)
        is_busy = self.overlay.is_in_use and began - self._last_input < _ATTENTION
        if player.world and is_busy and began < self._overlay_only_until:
            player.update(0.0, 0.0)
            self.pipeline.repeat(screen)
            self.overlay.draw(screen)
            window.show()
        else:
            self._step_and_draw(screen, perf_counter() - began)
        return self._serve_requests()

    def _take(self, event: pygame.Event) -> None:
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.bench.close()
        elif event.type == pygame.DROPFILE and self.player.world:
            with self.bench.reporting():
                self.bench.take_dropped(Path(event.file))
        else:
            events.forward(event, self.window.zoom)

    def _step_and_draw(self, screen: moderngl.Framebuffer, laying_out: float) -> None:
        window, player, began = self.window, self.player, perf_counter()
        elapsed, self._last_update = began - self._last_update, began
        player.update(elapsed, _STEP_BUDGET)
        drawing = perf_counter()
        if player.world is None:
            screen.use()
            screen.clear(0.03, 0.035, 0.05, 1.0)
        else:
            quality = self.governor.quality(player.world.scene.render.quality)
            size = screen.viewport[2:]
            shot = Shot(
                instant_of(player.world), matrices_of(self.overlay.view, size), size, quality
            )
            self.pipeline.draw(shot, screen, self.overlay.aids())
            window.name(
                f"{player.document.title}{' *' * player.document.is_edited} - Particle Sandbox"
            )
        drawn = perf_counter()
        self.overlay.draw(screen)
        painted = perf_counter()
        window.show()
        ended = perf_counter()
        self.governor.observe(ended - drawing)
        player.meter.note_frame(
            elapsed, drawing - began, drawn - drawing, laying_out + painted - drawn
        )
        self._costs.append(ended - began)
        cost = min(self._costs)  # One hitch is not a heavy scene.
        self._overlay_only_until = ended + 2 * cost if cost > _SLUGGISH else 0.0

    def _serve_requests(self) -> bool:
        requests = self.bench.requests
        if "fullscreen" in requests:
            self.window.toggle_fullscreen()
        if "screenshot" in requests and self.player.world:
            with self.bench.reporting():
                self._screenshot()
        if self.bench.preferences.is_muted:
            self.speaker.hush()
        requests -= {"fullscreen", "screenshot"}
        return not requests

    def _screenshot(self) -> None:
        bench, transparent = self.bench, self.bench.is_checkered
        path = bench.exports.dated_path("pictures", ".png")
        screen = self.window.screen()
        studio = OffscreenRenderer(self.window.context, screen.viewport[2:], self.pipeline)
        pixels = studio.shoot(instant_of(bench.world), self.player.view, transparent)
        screen.use()  # ModernGL would later bind the studio's framebuffer again, though it is gone.
        studio.release()

        def write() -> None:
            with bench.reporting():
                save_png(pixels, path, transparent)
                bench.say(f"Saved {path}")

        threading.Thread(target=write).start()

    def _hear(self, world: World, is_action: bool) -> None:
        preferences = self.bench.preferences
        self.speaker.play(
            world, self.player.view, preferences.volume * (not preferences.is_muted), is_action
        )

    @contextmanager
    def _leaving_on_signals(self) -> Iterator[None]:
        """No one may be there to answer a question, so unsaved edits are left to be recovered."""
        is_main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
        before = [
            signal.signal(number, lambda *_: self.bench.requests.add("quit")) for number in numbers
        ]
        try:
            yield
        finally:
            for number, handler in zip(numbers, before, strict=True):
                signal.signal(number, handler or signal.SIG_DFL)
