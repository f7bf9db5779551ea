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
from sandbox.app.right_side import RightSide
from sandbox.app.speaker import Speaker
from sandbox.app.still import StillPicture
from sandbox.app.warm_up import WarmUp
from sandbox.app.window import Window
from sandbox.compute.gpu.context import is_software
from sandbox.editor.overlay import Overlay
from sandbox.editor.state import EditorState
from sandbox.export.pictures.png import save_png
from sandbox.render.camera import matrices_of
from sandbox.render.frame import RenderRequest
from sandbox.render.offscreen import OffscreenRenderer
from sandbox.render.pipeline import Pipeline
from sandbox.render.quality import HIGH, AdaptiveQuality
from sandbox.world import World, instant_of
from sandbox.world.world import changes_made

_STEP_BUDGET = 1 / 30  # s of stepping in one frame, at most, to keep the UI responsive.
# When frames are this slow, redraw only the UI between them for a while after each input.
_SLOW_FRAME, _INPUT_HOLD = 0.1, 1.0  # s
_MODIFIERS = pygame.KMOD_CTRL | pygame.KMOD_GUI | pygame.KMOD_SHIFT
_WAITING_FPS = 10  # Leaves the cores free while the first kernels compile.


class Loop:
    def __init__(self, window: Window, editor: EditorState) -> None:
        self.window, self.editor, self.playback = window, editor, editor.playback
        self.overlay = Overlay(window.context, editor, self._depth_at)
        self.adaptive_quality = AdaptiveQuality(is_software(window.context), window.refresh_rate)
        self.speaker, self.playback.on_events = Speaker(), self._play_sounds
        self._last_frame = self._last_update = perf_counter()
        self._last_input = self._overlay_only_until = 0.0
        self._events: deque[pygame.Event] = deque()
        self._still, self._is_sharp = StillPicture(), False
        self._right_side = RightSide(window.context, self.overlay, self.playback)
        self.warm_up: WarmUp | None = None  # Begun once the brush is in reach.
        self._costs = deque([0.0], maxlen=2)
        events.share_clipboard()
        if gpu := self.playback.device.gpu:
            gpu.gl.has_host = False  # The context is ours, so no bindings need putting back.

    @cached_property
    def pipeline(self) -> Pipeline:
        """Made late, so that compiling its shaders does not hold up the first progress bar."""
        return Pipeline(self.window.context)

    def run(self) -> None:
        editor = self.editor
        try:
            with self._quitting_on_signals():
                while self.frame():
                    self.limit_frame_rate()
        finally:
            editor.documents.close(discard="discard and quit" in editor.requests)
            editor.preferences.store()
            editor.exports.close()

    def close(self) -> None:
        if self.warm_up:
            self.warm_up.close()

    def limit_frame_rate(self) -> None:
        if self.playback.world is None:
            _ = self.pipeline
        self.window.limit_frame_rate(None if self.playback.world else _WAITING_FPS)

    def frame(self) -> bool:
        """Take input, step, and draw. Returns False once the window is to close."""
        window, playback, began = self.window, self.playback, perf_counter()
        elapsed, self._last_frame = began - self._last_frame, began
        window.text_size = self.editor.preferences.text_size
        self._events += pygame.event.get()
        while self._events:
            self._handle_event(event := self._events.popleft())
            self._last_input = began
            if event.type == pygame.KEYDOWN and event.mod & _MODIFIERS:
                break  # ImGui keeps one modifier state per frame, and it must be this event's.
        screen = window.screen()
        self.overlay.lay_out(window.points, screen.viewport[2:], elapsed)
        is_busy = self.overlay.is_in_use and began - self._last_input < _INPUT_HOLD
        if playback.world and is_busy and began < self._overlay_only_until:
            playback.update(0.0, 0.0)
            self.pipeline.present(screen)
            self._right_side.present(screen)
            self.overlay.draw(screen)
            window.show()
        else:
            self._step_and_draw(screen, perf_counter() - began)
        return self._serve_requests()

    def _handle_event(self, event: pygame.Event) -> None:
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.editor.close()
        elif event.type == pygame.DROPFILE and self.playback.world:
            with self.editor.reporting_errors():
                self.editor.handle_dropped_file(Path(event.file))
        else:
            events.forward(event, self.window.zoom)

    def _step_and_draw(self, screen: moderngl.Framebuffer, laying_out: float) -> None:
        window, playback, began = self.window, self.playback, perf_counter()
        elapsed, self._last_update = began - self._last_update, began
        playback.update(elapsed, _STEP_BUDGET)
        self.speaker.play_late(playback.view, self._volume)
        self._warm_up()
        drawing = perf_counter()
        if playback.world is None:
            screen.use()
            screen.clear(0.03, 0.035, 0.05, 1.0)
        else:
            self._draw_world(playback.world, screen)
            window.set_title(
                f"{playback.document.title}{' *' * playback.document.is_edited} - Particle Sandbox"
            )
        drawn = perf_counter()
        self.overlay.draw(screen)
        overlay_drawn = perf_counter()
        window.show()
        ended = perf_counter()
        # A picture waits for the steps that are queued, and a coarser one would wait as long.
        if not self._is_sharp:
            self.adaptive_quality.observe(max(ended - drawing - playback.queued, drawn - drawing))
        stepping = drawing - began + playback.queued
        playback.profiler.record_frame(
            elapsed, stepping, drawn - drawing, laying_out + overlay_drawn - drawn
        )
        self._costs.append(ended - began)
        cost = min(self._costs)  # Ignore a single hitch.
        self._overlay_only_until = ended + 2 * cost if cost > _SLOW_FRAME else 0.0

    def _warm_up(self) -> None:
        """Call it before the window's own picture is drawn."""
        editor, world = self.editor, self.playback.world
        if world is None or not (self.warm_up or editor.is_home or editor.tool == "brush"):
            return
        quality = self.adaptive_quality.quality(world.scene.render.quality)
        self.warm_up = self.warm_up or WarmUp(self.window.context, quality)
        is_idle = not (self.playback.rewinding or any(pygame.mouse.get_pressed()))
        if is_idle and not self._is_sharp:
            self.warm_up.draw_next(self.pipeline, quality)

    def _draw_world(self, world: World, screen: moderngl.Framebuffer) -> None:
        quality = self.adaptive_quality.quality(world.scene.render.quality)
        size, view, options = (
            screen.viewport[2:],
            self.overlay.view,
            self.overlay.viewport_options(),
        )
        instant, is_auto = instant_of(world), world.scene.render.quality == "auto"
        contents = world, instant.when, changes_made(world), world.scene, view, size, options
        compared = self.playback.comparison.twin
        is_paused = self.playback.paused and is_auto and not self.playback.comparison.is_behind
        redraw = self._still.redraw((contents, compared) if is_paused else None, perf_counter())
        self._is_sharp = redraw != "as usual"
        if redraw == "not at all":
            self.pipeline.present(screen)
            self._right_side.present(screen)
            return
        quality = HIGH if self._is_sharp else quality
        told = self.pipeline.message
        request = RenderRequest(instant, matrices_of(view, size), size, quality)
        self.pipeline.draw(request, screen, options)
        self._right_side.draw(screen, quality)
        self.editor.drawing_problem = self.pipeline.message
        if self.pipeline.message not in ("", told):
            self.editor.notify(self.pipeline.message)

    def _depth_at(self, across: float, down: float) -> float:
        return self.pipeline.depth_at(across, down, self.editor.read_depth)

    def _serve_requests(self) -> bool:
        requests = self.editor.requests
        if "fullscreen" in requests:
            self.window.toggle_fullscreen()
        if "screenshot" in requests and self.playback.world:
            with self.editor.reporting_errors():
                self._screenshot()
        if self.editor.preferences.is_muted:
            self.speaker.fade_out()
        requests -= {"fullscreen", "screenshot"}
        return not requests

    def _screenshot(self) -> None:
        editor, transparent = self.editor, self.editor.is_checkered
        path = editor.exports.dated_path("pictures", ".png")
        screen = self.window.screen()
        renderer = OffscreenRenderer(self.window.context, screen.viewport[2:], self.pipeline)
        pixels = renderer.render(instant_of(editor.world), self.playback.view, transparent)
        screen.use()  # Or ModernGL would later rebind the released framebuffer.
        renderer.release()
        self._still = StillPicture()  # The pipeline no longer holds the window's picture.

        def write() -> None:
            with editor.reporting_errors():
                save_png(pixels, path, transparent)
                editor.notify(f"Saved {path}")

        threading.Thread(target=write).start()

    def _play_sounds(self, world: World, is_action: bool) -> None:
        self.speaker.play(world, self.playback.view, self._volume, is_action)

    @property
    def _volume(self) -> float:
        preferences = self.editor.preferences
        return preferences.volume * (not preferences.is_muted)

    @contextmanager
    def _quitting_on_signals(self) -> Iterator[None]:
        """Quit without asking, as no one may be there. Unsaved edits are left for recovery."""
        is_main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
        before = [
            signal.signal(number, lambda *_: self.editor.requests.add("quit")) for number in numbers
        ]
        try:
            yield
        finally:
            for number, handler in zip(numbers, before, strict=True):
                signal.signal(number, handler or signal.SIG_DFL)
