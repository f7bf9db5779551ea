"""Field forces, and the largest bundled scene."""

import numpy as np

import sandbox
from sandbox.forces.turbulence import AMPLITUDE, NUMBER, PHASE
from sandbox.forces.waves import ARC_PEAK
from tests.benchmarks import peers
from tests.benchmarks.stepping import MILLION, cloud
from tests.benchmarks.timing import Result, race


class NumpyTurbulence(peers.NumpyStep):
    """The same waves by matrix products and in-place arithmetic, in chunks that stay in cache."""

    def __init__(self, world):
        super().__init__(world.emitters["cloud"])
        waves = world.scene.forces["eddies"].waves_at(0).astype(np.float32)
        self.numbers = np.ascontiguousarray(waves[NUMBER : NUMBER + 3].T)
        self.phases = waves[PHASE][:, None]
        self.kicks = waves[AMPLITUDE : AMPLITUDE + 3] * np.float32(peers.DT / ARC_PEAK)
        self.turns, self.spare = np.empty((2, len(self.phases), 2000), np.float32)

    def __call__(self):
        for first in range(0, MILLION, 2000):
            chunk = slice(first, first + 2000)
            turns = np.matmul(self.numbers, self.position[:, chunk], out=self.turns)
            turns += self.phases
            turns -= np.rint(turns, out=self.spare)
            turns *= np.subtract(0.5, np.abs(turns, out=self.spare), out=self.spare)
            self.velocity[:, chunk] += self.kicks @ turns
        super().__call__()


def turbulence():
    world = cloud(MILLION)
    world.add("forces.eddies", {"type": "turbulence"})
    ours, numpy = race([world.step, NumpyTurbulence(world)], rounds=6, calls=3)
    measured = f"{ours:.1f} ms; NumPy {numpy:.0f} ms"
    yield Result(
        "A million in turbulence, 3 octaves", measured, numpy / ours, "× faster", at_least=10
    )


def genesis():
    world = sandbox.World(sandbox.load("genesis"))
    rate, counts = world.scene.simulation.step_rate, []
    while len(counts) < rate or counts[-1] > 0.98 * max(counts):
        world.step()
        counts.append(sum(map(len, world.emitters.values())))
    world = sandbox.World(world.scene)
    world.step(int(np.argmax(counts)) - 10)
    [step] = race([world.step], rounds=5, calls=3)
    work = f"`genesis` at its peak of {max(counts):,}"
    yield Result(
        work, f"{step:.1f} ms a step at {rate:g} Hz", 1000 / rate / step, "× real time", at_least=2
    )
