"""From events in a world to stereo clips, which can all be played at once without clipping."""

import math
from collections.abc import Iterator

import numpy as np

from sandbox.audio.voices import RATE, TAKES, recording
from sandbox.compute.arrays import Array
from sandbox.maths.random import chance
from sandbox.scene.view import View
from sandbox.systems.emitters.sounds import Sound
from sandbox.world import World

SPEED_OF_SOUND = 343.0  # m/s
_LONGEST_DELAY = 3.0  # s
_BIN = RATE // 40  # samples
_FULL_SCALE = 0.95
_EVENTS = {"birth": "births", "death": "deaths", "collision": "hits"}


class Listener:
    def __init__(self) -> None:
        self._quiet_until: dict[tuple[str, Sound], float] = {}
        # The sum of the peaks of all clips so far, in each bin from `_first_bin` on.
        self._booked, self._first_bin = np.zeros(0), 0

    def hear(
        self, world: World, view: View, now: float, births_only: bool = False
    ) -> Iterator[Array]:
        """Clips, (n, 2), to start at the wall time `now`, for the world's latest events."""
        self._quiet_until = {key: end for key, end in self._quiet_until.items() if end > now}
        for name, emitter in world.scene.emitters.items():
            for sound in emitter.sounds:
                if (name, sound) in self._quiet_until or (births_only and sound.on != "birth"):
                    continue
                if len(places := getattr(world.emitters[name], _EVENTS[sound.on]).position):
                    self._quiet_until[name, sound] = now + sound.gap
                    yield self._fitted(
                        _clip(sound, places[0], view, chance(name, world.steps)), now
                    )

    def _fitted(self, clip: Array, now: float) -> Array:
        """The clip, turned down if the clips that are playing leave it too little room."""
        peaks = np.maximum.reduceat(abs(clip).ravel(), np.arange(0, clip.size, 2 * _BIN))
        # A device starts a clip a little late, so each peak is booked for the bins around it too.
        peaks = np.lib.stride_tricks.sliding_window_view(np.pad(peaks, (3, 3)), 4).max(axis=1)
        first = int(now * RATE / _BIN)
        booked = self._booked[first - self._first_bin :]
        booked = np.pad(booked, (0, max(len(peaks) - len(booked), 0)))
        room = (_FULL_SCALE - booked[: len(peaks)]).clip(0)
        gain = min(float((0.75 * room / (peaks + 1e-9))[peaks > 0].min(initial=1.0)), 1.0)
        booked[: len(peaks)] += peaks * gain
        self._booked, self._first_bin = booked, first
        return clip * gain


def _clip(sound: Sound, place: Array, view: View, luck: float) -> Array:
    offset = place - np.array(view.eye)
    distance = max(float(np.linalg.norm(offset)), 1e-9)
    across = min(max(1.5 * float(offset @ np.array(view.axes()[0])) / distance, -1), 1)
    angle, loudness = (across + 1) * math.pi / 4, sound.volume * min(view.distance / distance, 1)
    wave = recording(sound.voice, int(luck * TAKES))
    pitch = sound.pitch * (0.9 + 0.2 * (luck * TAKES % 1))
    wave = np.interp(np.arange(0, len(wave), pitch), np.arange(len(wave)), wave)
    delay = round(min(distance / SPEED_OF_SOUND, _LONGEST_DELAY) * RATE)
    clip = np.zeros((delay + len(wave), 2), np.float32)
    clip[delay:, 0] = wave * (loudness * math.cos(angle))
    clip[delay:, 1] = wave * (loudness * math.sin(angle))
    return clip
