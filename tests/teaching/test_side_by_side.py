"""The right side is always what a world of its own would be, at the left side's time."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sandbox
from sandbox.editor.document import Document
from sandbox.editor.figures import beside, figure_of
from sandbox.scene.comparing import label_of
from sandbox.scene.edits import Remove, Set
from sandbox.systems.registry import Burst
from sandbox.world import instant_of
from tests.editor.headless import editor_of, run_frame
from tests.worlds import GRAVITY, G, scene_of

PATH = "forces.gravity.acceleration[1]"
SCENE = scene_of(
    forces=GRAVITY,
    bodies={"ball": {"type": "points", "position": [0, 4, 0], "radius": 0.5}},
    emitters={"sparks": {}},
    measures={"y": {"of": "ball", "quantity": "position", "component": "y"}},
    plots={"fall": {"measures": ["y"]}},
)


def comparing(path=PATH, value=-2.0):
    editor = editor_of(Document(SCENE, "lesson"))
    editor.compare(path, value)
    run_frame(editor), run_frame(editor)
    return editor, editor.playback, editor.playback.comparison


def play(editor, frames):
    for _ in range(frames):
        run_frame(editor, 1 / 47)


def fall(world):
    return 4 - world.bodies["ball"].position[0, 1]


def test_both_sides_play_rewind_and_start_again_together():
    editor, playback, comparison = comparing()

    def assert_in_step():
        left, twin = editor.world, comparison.twin
        assert twin.instant().time == pytest.approx(instant_of(left).time)
        assert [fall(left), fall(twin.world)] == pytest.approx([G * left.time**2 / 2, left.time**2])

    play(editor, 20)
    assert editor.world.time > 0.4
    assert_in_step()
    for step in (13, 0, 30):
        playback.seek(step)
        play(editor, 1)
        assert comparison.twin.world.steps == step
        assert_in_step()
    playback.submit("reset")
    play(editor, 1)
    assert comparison.twin.world.steps == 0


@pytest.mark.parametrize("rate", [7, 500])
def test_sides_with_different_step_rates_keep_the_same_time(rate):
    editor, _, comparison = comparing("simulation.step_rate", rate)
    for _ in range(12):
        play(editor, 1)
        assert -1e-9 < comparison.twin.world.time - editor.world.time < 1 / rate


def test_edits_and_actions_reach_both_sides_but_the_compared_value_only_the_left():
    editor, playback, comparison = comparing()
    play(editor, 5)
    playback.submit(Set("bodies.ball.mass", 3), Set(PATH, -20), Burst("sparks", 7, None, None))
    play(editor, 5)
    left, right = editor.world, comparison.twin.world
    assert [len(world.emitters["sparks"]) for world in (left, right)] == [7, 7]
    assert right.scene.bodies["ball"].mass == 3
    assert [label_of(world.scene, comparison.values) for world in (left, right)] == [
        "gravity.acceleration[1] = -20 m/s²",
        "gravity.acceleration[1] = -2 m/s²",
    ]


def test_what_a_held_rewind_undoes_happens_again_on_neither_side():
    editor, playback, comparison = comparing()
    play(editor, 5)
    playback.submit(Burst("sparks", 7, None, None))
    play(editor, 2)
    playback.start_rewinding()
    play(editor, 6)
    playback.stop_rewinding()
    play(editor, 12)
    assert [len(w.emitters["sparks"]) for w in (editor.world, comparison.twin.world)] == [0, 0]


def test_an_edit_from_the_start_simulates_both_again():
    editor, playback, comparison = comparing()
    play(editor, 10)
    playback.paused = playback.resimulates = True
    playback.submit(Set("forces.gravity.acceleration[0]", 4))
    play(editor, 4)
    right = comparison.twin.world
    assert right.time == editor.world.time > 0
    assert right.bodies["ball"].position[0] == pytest.approx(
        [2 * right.time**2, 4 - right.time**2, 0]
    )


def test_it_ends_with_a_word_once_what_it_compares_is_gone():
    editor, playback, comparison = comparing()
    playback.submit(Remove("forces.gravity"))
    play(editor, 2)
    assert (comparison.twin, playback.error) == (None, "")
    assert "The comparison has ended" in editor.notice


def test_a_plot_has_both_sides():
    editor, _, comparison = comparing()
    play(editor, 10)
    plot = SCENE.plots["fall"]
    figure = beside(figure_of(editor.world, plot), figure_of(comparison.twin.world, plot), plot)
    for line, label, pull in zip(figure.lines, ("left", "right"), (G, 2), strict=True):
        assert (line.label, line.y) == (label, pytest.approx(4 - pull * line.x**2 / 2))


@pytest.mark.usefixtures("shared_context")
def test_render_draws_each_side_as_it_would_alone(command):
    sandbox.save(SCENE, "drop.toml")
    pictures = []
    for options in ([], ["--set", f"{PATH}=-2"], ["--compare", f"{PATH}=-2"]):
        words = "render", "drop.toml", "--start", "0.7", "--size", "160x120", "-o", "a.png"
        assert command(*words, *options)[0] == 0
        pictures.append(np.array(Image.open("a.png")))
    left, right, both = (picture[:90] for picture in pictures)  # Above the labels.
    assert (left != right).any()
    assert np.array_equal(both[:, :158], left[:, :158])
    assert np.array_equal(both[:, 162:], right[:, 2:])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--compare", "solver"], "--compare solver: expected PATH=VALUE"),
        (["--compare", "bodies.ion.solver=eular"], "euler"),
        (["--compare", "seed=1", "--sheet", "2x2"], "no --sheet"),
        (["--compare", "seed=1", "--size", "5000x10"], "8192"),
    ],
)
def test_a_bad_comparison_is_refused_and_writes_nothing(command, options, words):
    status, _, error = command("render", "cyclotron", "-o", "a.png", *options)
    assert (status, words in error, Path("a.png").exists()) == (2, True, False), error


def test_a_solver_that_is_left_out_is_labelled_with_the_one_that_runs():
    scene = comparing()[0].world.scene
    assert label_of(scene, [("bodies.ball.solver", "euler")]) == "ball.solver = verlet"
