"""A seeded monkey pours, builds, erases, undoes and rewinds."""

import gc

import numpy as np
import psutil
import pytest

import sandbox
from sandbox.editor.document import Document
from sandbox.history.run_file import load_run, save_run
from sandbox.maths.vec import Vec
from sandbox.playground.erasing import cleared
from sandbox.playground.library import bundled_materials
from sandbox.playground.strokes import Stroke
from sandbox.scene.edits import Replace, Set
from tests import worlds
from tests.editor.headless import editor_of, run_frame
from tests.playground.playing import brush_of
from tests.worlds import bits, thorough

FRAME = 1 / 30  # s
MEGABYTE = 2**20


class Monkey:
    def __init__(self, seed, cells, clearing=0.0):
        """`clearing` is the share of its acts that press Clear."""
        self.clearing = clearing
        scene = sandbox.load("playground")
        if cells:
            scene = Set("gases.air.resolution", cells).applied_to(scene)
        self.editor = editor_of(Document(scene, "playground"), device=worlds.DEVICE)
        self.playback, self.random = self.editor.playback, np.random.default_rng(seed)
        self.playback.history.budget = 64 * MEGABYTE
        self.played, self.used, self._names = 0.0, set(), []

    def frames(self, seconds):
        for _ in range(max(round(seconds / FRAME), 1)):
            yield
            run_frame(self.editor, FRAME)
            self.played += FRAME
            assert self.playback.error == ""

    def act(self, longest):
        """Something that takes up to about `longest` seconds."""
        world, random, playback = self.editor.world, self.random, self.playback
        choice, seconds = random.random(), random.uniform(0.1, 1) * longest
        if choice < 0.1:
            playback.seek(world.steps - round(seconds * world.scene.simulation.step_rate))
            while playback.seek_target is not None:
                run_frame(self.editor)
            playback.paused = False
        elif choice < 0.14:
            playback.submit("undo")
        elif choice < 0.14 + self.clearing:
            playback.submit(Replace(cleared(world.scene)))
        else:
            self.stroke("eraser" if choice < 0.35 else self.next_name(), seconds)
        list(self.frames(seconds / 2))
        for each in (*world.emitters.values(), *world.bodies.values()):
            assert np.isfinite([each.position, each.velocity]).all()
        for air in world.gases.values():
            assert all(np.isfinite(each).all() for each in (air.velocity, air.smoke, air.fuel))

    def next_name(self):
        self._names = self._names or self.random.permutation([*bundled_materials()]).tolist()
        return self._names.pop()

    def stroke(self, name, seconds):
        world, random, submit = self.editor.world, self.random, self.playback.submit
        brush = brush_of(world, name, random.choice([0.5, 1, 1, 1, 1.5, 2.5]).item())
        start, end = map(Vec.of, random.uniform((-4, 0, -2.5), (4, 1, 2.5), (2, 3)).round(2))
        start = start._replace(y=0.0)
        if brush.material.use == "pour":
            submit(*brush.begin_pouring(world, start))
        if brush.material.use in ("pour", "erase"):
            for number, _ in enumerate(self.frames(seconds)):
                point = start + (end - start) * (number * FRAME / seconds)
                is_eraser, eye = brush.material.use == "erase", Vec(0, 4, 8)
                submit(*(brush.erase(world, eye, point) if is_eraser else brush.pour(world, point)))
        else:
            points = (start, end) if random.random() < 0.4 else (start,)
            submit(*brush.build(world.scene, Stroke(points, random.uniform(-180, 180))))
        self.used.add(name)

    def check_replay(self, folder):
        world = self.editor.world
        self.playback.history.seek(self.playback.history.end)
        save_run(self.playback.recorder.whole(), folder / "monkey.run")
        again = load_run(folder / "monkey.run").takes[0].world()
        again.step(world.steps)
        assert bits(again) == bits(world)


@pytest.mark.both_devices
@pytest.mark.long_on_gpu
@pytest.mark.parametrize("seed", [0, *map(thorough, range(1, 4))])
def test_a_quick_one_uses_every_material_and_its_run_replays(seed, tmp_path):
    monkey = Monkey(seed, cells=[12, 8, 10])
    while monkey.used != set(bundled_materials()):
        monkey.act(longest=0.05)
    monkey.check_replay(tmp_path)


@pytest.mark.thorough
@pytest.mark.both_devices
def test_ten_minutes_keep_memory_flat_and_replay_to_the_same_bits(tmp_path):
    # A software GPU takes most of a second for each step of the playground's own air.
    monkey, memory = Monkey(7, cells=worlds.DEVICE == "gpu" and [12, 8, 10], clearing=0.08), []
    for minute in range(1, 11):
        while monkey.played < 60 * minute:
            monkey.act(longest=3)
        gc.collect()
        memory.append(psutil.Process().memory_info().rss / MEGABYTE)
        print(f"Minute {minute}: {memory[-1]:.0f} MB", flush=True)
    assert max(memory[5:]) < 1.15 * max(memory[:5])
    monkey.check_replay(tmp_path)
