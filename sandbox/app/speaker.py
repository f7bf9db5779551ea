"""Playing clips through pygame's mixer. With no audio device, it is silent."""

from collections.abc import Iterable
from functools import cached_property
from time import perf_counter

import numpy as np
import pygame

from sandbox.audio.listener import Listener, has_sounds
from sandbox.audio.voices import RATE
from sandbox.compute.arrays import Array
from sandbox.scene.view import View
from sandbox.world import World

_CHANNELS = 48


class Speaker:
    def __init__(self) -> None:
        self._listener, self.played = Listener(), 0

    @cached_property
    def _is_open(self) -> bool:
        """The device is opened only when a scene first has a sound."""
        try:
            pygame.mixer.init(RATE, -16, 2, 512, allowedchanges=0)
            pygame.mixer.set_num_channels(_CHANNELS)
        except (pygame.error, NotImplementedError):
            return False
        return True

    def play(self, world: World, view: View, volume: float, births_only: bool) -> None:
        if volume and has_sounds(world) and self._is_open:
            self._start(self._listener.hear(world, view, perf_counter(), births_only), volume)

    def play_late(self, view: View, volume: float) -> None:
        """Call it each frame, as events come back from a GPU even while the world is paused."""
        self._start(self._listener.arrived(view, perf_counter()), volume)

    def _start(self, clips: Iterable[Array], volume: float) -> None:
        for clip in clips:
            pygame.mixer.Sound(buffer=(clip * (32767 * volume)).astype(np.int16).tobytes()).play()
            self.played += 1

    def fade_out(self) -> None:
        if self.played:
            pygame.mixer.fadeout(60)
