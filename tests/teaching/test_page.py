"""The teachers' page can be followed."""

import shlex
from pathlib import Path

import pytest

import sandbox
from sandbox.cli.options import compared
from sandbox.world import ghost_places
from tests.test_docs import blocks
from tests.worlds import run, thorough


@pytest.mark.usefixtures("shared_context")
@pytest.mark.parametrize("verb", ["render", thorough("simulate")])
def test_its_lesson_peaks_where_its_formula_says_and_its_commands_run(command, verb):
    (text,), (script,) = blocks("teaching.md", "toml"), blocks("teaching.md", "sh")
    Path("throw.toml").write_text(text, encoding="utf-8")
    world = sandbox.World(sandbox.load("throw.toml"))
    run(world, 2)
    assert ghost_places(world)[5] == pytest.approx([0, 9.81 / 2, 0], abs=1e-5)
    window, *others = (shlex.split(line)[1:] for line in script.splitlines())
    assert compared(world.scene, window[2:]) == (("forces.air.rate", 0.5),)
    for words in (each for each in others if each[0] == verb):
        small = ["--size", "64x36", "--fps", "2"] * (words[-1].endswith(".gif"))
        small += ["--size", "64x36"] * (words[-1].endswith(".png"))
        assert command(*words, *small)[0] == 0
        assert Path(words[-1]).stat().st_size
