"""`simulate` of a saved run."""

from pathlib import Path

import numpy as np
import pytest

import sandbox
from sandbox.history.run import Run, Take
from sandbox.history.run_file import save_run
from sandbox.scene.edits import Add, Set
from sandbox.systems.registry import Burst
from sandbox.world import Entry
from tests.export.scenes import DOT, written


@pytest.fixture
def simulate(command):
    """Of two takes. In the last, from 0.5 to 1 s, a dot flies at 5 m/s from 0.2 s on."""
    scene = sandbox.load(written(emitters={"a": DOT | {"bursts": []}}))
    first = (Entry(3, Add("bodies.b", {"type": "points", "positions": [[0, 1, 0]]})),)
    last = Entry(6, Burst("a", 1)), Entry(15, Set("simulation.step_rate", 60))
    save_run(Run((Take(scene, first, (), 0, 0.2), Take(scene, last, (), 0.5, 1))), Path("a.run"))
    return lambda *arguments: command("simulate", "a.run", *arguments)


@pytest.mark.filterwarnings("default")
def test_a_run_gives_the_states_that_were_played(simulate):
    assert "--take" in simulate("--every", 15, "-o", "a.npz")[2]
    with np.load("a.npz") as found:
        assert found["time"] == pytest.approx([0.5, 0.75, 1])
        assert found["a.position"][:, 0] == pytest.approx([-1.5, -0.25, 1], abs=1e-5)
    assert simulate("--take", 2, "--seconds", 0.4, "-o", "a.npz")[2] == ""
    with np.load("a.npz") as found:
        assert found["a.position"][:, 0] == pytest.approx([-2], abs=1e-5)


def test_a_body_that_comes_late_is_in_an_obj_and_cannot_stack_in_an_npz(simulate):
    assert simulate("--take", 1, "-o", "a.obj")[0] == 0
    assert "v 0.0 1.0 0.0" in Path("a.obj").read_text()
    assert 'rebuilds "b" by 0.1 s' in simulate("--take", 1, "--every", 1, "-o", "a.npz")[2]
    assert "has none" in simulate("--take", 2, "-o", "b.obj")[2]
    assert not {Path("a.npz"), Path("b.obj")} & {*Path().iterdir()}


def test_options_that_do_not_fit_the_source_are_refused(simulate, command):
    assert "from 1 to 2" in simulate("--take", 3, "-o", "a.npz")[2]
    assert "--seconds is needed" in command("simulate", "a.toml", "-o", "a.npz")[2]
    assert "for a .run" in command("simulate", "a.toml", "--take", 1, "-o", "a.npz")[2]
