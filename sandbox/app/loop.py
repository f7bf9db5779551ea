"""The frame loop."""

from collections import deque
from functools import cached_property
from time import perf_counter

import moderngl
import pygame

from sandbox.app import events
from sandbox.app.window import Window
from sandbox.editor.overlay import Overlay
from sandbox.editor.player import Player
from sandbox.render.context import is_software
from sandbox.render.quality import Governor
from sandbox.render.renderer import Renderer

_STEP_BUDGET = 1 / 30  # s of stepping in one frame, after which the overlay gets its turn.
# When frames take this long, the overlay gets frames of its own for a while after each input.
_SLUGGISH, _ATTENTION = 0.1, 1.0  # s
_WAITING_FPS = 5  # While the first kernels compile, the cores have better things to do.


class Loop:
    def __init__(self, window: Window, player: Player) -> None:
        self.window, self.player = window, player
        self.overlay = Overlay(window.context, player)
        self.governor = Governor(is_software(window.context), window.refresh_rate)
        self._last_frame = self._last_update = perf_counter()
        self._last_input = self._overlay_only_until = 0.0
        self._costs = deque([0.0], maxlen=2)
        events.share_clipboard()

    @cached_property
    def renderer(self) -> Renderer:
        """Made late, so that compiling its shaders does not hold up the first progress bar."""
        return Renderer(self.window.context)

    def run(self) -> None:
        while self.frame():
            self.rest()

    def rest(self) -> None:
        if self.player.world is None:
            _ = self.renderer
        self.window.rest(None if self.player.world else _WAITING_FPS)

    def frame(self) -> bool:
        """Take input, step, and draw. Returns False once the window is closed."""
        window, player, began = self.window, self.player, perf_counter()
        elapsed, self._last_frame = began - self._last_frame, began
        for event in pygame.event.get():
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                return False
            events.forward(event, window.zoom)
            self._last_input = began
        screen = window.screen()
        self.overlay.lay_out(window.points, screen.viewport[2:], elapsed)
        is_busy = self.overlay.is_in_use and began - self._last_input < _ATTENTION
        if player.world and is_busy and began < self._overlay_only_until:
            player.update(0.0, 0.0)
            self.renderer.repeat(player.world, screen)
            self.overlay.draw(screen)
            window.show()
        else:
            self._step_and_draw(screen)
        return True

    def _step_and_draw(self, screen: moderngl.Framebuffer) -> None:
        window, player, began = self.window, self.player, perf_counter()
        elapsed, self._last_update = began - self._last_update, began
        player.update(elapsed, _STEP_BUDGET)
        drawing = perf_counter()
        if player.world is None:
            screen.use()
            screen.clear(0.03, 0.035, 0.05, 1.0)
        else:
            quality = self.governor.quality(player.world.scene.render.quality)
            self.renderer.draw(player.world, self.overlay.view, screen, quality)
            window.name(f"{player.title} - Particle Sandbox")
        self.overlay.draw(screen)
        drawn = perf_counter()
        window.show()
        ended = perf_counter()
        self.governor.observe(ended - drawing)
        player.meter.note_frame(elapsed, drawn - drawing)
        self._costs.append(ended - began)
        cost = min(self._costs)  # One hitch is not a heavy scene.
        self._overlay_only_until = ended + 2 * cost if cost > _SLUGGISH else 0.0
