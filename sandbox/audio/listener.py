"""From events in a world to stereo clips, which can all be played at once without clipping."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sandbox.audio.sources import first_event, hardest_event
from sandbox.audio.voices import RATE, VARIANTS, waveform
from sandbox.compute.arrays import Array
from sandbox.compute.gpu.pending import Pending
from sandbox.maths.random import chance
from sandbox.scene.view import View
from sandbox.simulation.sounds import BodySound, Sound
from sandbox.world import World, runtime_of

SPEED_OF_SOUND = 343.0  # m/s
_LONGEST_DELAY = 3.0  # s
_BIN = RATE // 40  # samples
FULL_SCALE = 0.95
_FAINTEST = 0.08  # A hit that is quieter would only hold up a louder one.


class _Cue(NamedTuple):
    key: tuple[str, int]  # The emitter's or the body's name, and the sound's number there.
    sound: Sound | BodySound
    source: Pending[Array]
    variation: float
    strength: float = 1.0


def has_sounds(world: World) -> bool:
    actors = runtime_of(world).actors("emitters", "bodies").values()
    return any(each.settings.sounds for each in actors)


class Listener:
    def __init__(self) -> None:
        self._quiet_until: dict[tuple[str, int], float] = {}
        self._cues: list[_Cue] = []
        # The sum of the peaks of all clips so far, in each bin from `_first_bin` on.
        self._reserved, self._first_bin = np.zeros(0), 0

    def hear(
        self, world: World, view: View, now: float, births_only: bool = False
    ) -> Iterator[Array]:
        """Clips, (n, 2), to start at the wall time `now`, for the world's latest events."""
        self._quiet_until = {key: end for key, end in self._quiet_until.items() if end > now}
        events, scene = runtime_of(world).shared.events, runtime_of(world).poses.scene
        for name, actor in runtime_of(world).actors("emitters").items():
            for number, sound in enumerate(actor.settings.sounds):
                key = name, number
                if key in self._quiet_until or (births_only and sound.on != "birth"):
                    continue
                if source := first_event(events, sound.on, name):
                    self._cues.append(_Cue(key, sound, source, chance(name, world.steps)))
        for name, body in () if births_only else scene.bodies.items():
            for number, each in enumerate(body.sounds):
                key = name, number
                source, speed = hardest_event(events, each.on, name)
                is_hit = each.on == "collision" and each.full_speed
                strength = min(speed / each.full_speed, 1.0) if is_hit else 1.0
                if source and strength > _FAINTEST:
                    self._cues.append(_Cue(key, each, source, chance(name, world.steps), strength))
        yield from self.arrived(view, now)

    @property
    def is_waiting(self) -> bool:
        """For events to come back from the GPU."""
        return bool(self._cues)

    def arrived(self, view: View, now: float) -> Iterator[Array]:
        """The clips whose events have come back from the GPU since they were listened for."""
        cues, self._cues = self._cues, []
        for cue in cues:
            key, sound, source, variation, strength = cue
            if source.value is None:
                self._cues.append(cue)
            elif source.value["is_found"] and self._quiet_until.get(key, now) <= now:
                self._quiet_until[key] = now + sound.gap
                clip = _clip(sound, source.value["position"], view, variation)
                yield self._limited(clip * strength, now)

    def _limited(self, clip: Array, now: float) -> Array:
        """The clip, attenuated so that its sum with the playing clips stays in range."""
        peaks = np.maximum.reduceat(abs(clip).ravel(), np.arange(0, clip.size, 2 * _BIN))
        # A device starts a clip a little late, so reserve each peak in the nearby bins too.
        peaks = np.lib.stride_tricks.sliding_window_view(np.pad(peaks, (3, 3)), 4).max(axis=1)
        first = int(now * RATE / _BIN)
        reserved = self._reserved[first - self._first_bin :]
        reserved = np.pad(reserved, (0, max(len(peaks) - len(reserved), 0)))
        headroom = (FULL_SCALE - reserved[: len(peaks)]).clip(0)
        gain = min(float((0.75 * headroom / (peaks + 1e-9))[peaks > 0].min(initial=1.0)), 1.0)
        reserved[: len(peaks)] += peaks * gain
        self._reserved, self._first_bin = reserved, first
        return clip * gain


def _clip(sound: Sound | BodySound, position: Array, view: View, variation: float) -> Array:
    offset = position - np.array(view.eye)
    distance = max(float(np.linalg.norm(offset)), 1e-9)
    pan = min(max(1.5 * float(offset @ np.array(view.axes()[0])) / distance, -1), 1)
    angle, loudness = (pan + 1) * math.pi / 4, sound.volume * min(view.distance / distance, 1)
    wave = waveform(sound.voice, int(variation * VARIANTS))
    pitch = sound.pitch * (0.9 + 0.2 * (variation * VARIANTS % 1))
    wave = np.interp(np.arange(0, len(wave), pitch), np.arange(len(wave)), wave)
    delay = round(min(distance / SPEED_OF_SOUND, _LONGEST_DELAY) * RATE)
    clip = np.zeros((delay + len(wave), 2), np.float32)
    clip[delay:, 0] = wave * (loudness * math.cos(angle))
    clip[delay:, 1] = wave * (loudness * math.sin(angle))
    return clip
