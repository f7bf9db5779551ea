"""A CSV of measures, and `--sweep`."""

import csv
import math
import shlex
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sandbox
from sandbox.export.data import sweep
from sandbox.export.data.measures import Options
from sandbox.export.data.summary import period_of
from sandbox.history.run import Run, Take
from sandbox.history.run_file import save_run
from tests.measures.test_sampling import G, measured, thrown
from tests.test_docs import blocks

HEIGHT = {"of": "ball", "quantity": "position", "component": "y"}
SPRING = """[bodies.ball]
type = "points"
positions = [[0, 0, 0], [0, -1.2, 0]]
pins = [0]
mass = 1
solver = "rk4"
ties = [{ nodes = [0, 1], length = 1, stiffness = 100 }]
"""


def table(path="a.csv"):
    with Path(path).open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return header, rows


def test_a_row_for_each_step_with_units_and_names_that_stay_text(command):
    names = {'=SUM(A1);"x"': HEIGHT, "a": "acceleration", "nan": "count"}
    sandbox.save(thrown(**names), "a.toml")
    assert command("simulate", "a.toml", "--seconds", 0.5, "-o", "a.csv")[0] == 0
    header, rows = table()
    assert header == ["time (s)", '\'=SUM(A1);"x" (m)', *(f"a {k} (m/s^2)" for k in "xyz"), "nan"]
    t, y, _, down, _, _ = np.array(rows, float).T
    assert_allclose(t, np.arange(1, len(t) + 1) * 0.5 / len(t))
    assert_allclose([y, down], [4 * t - G * t**2 / 2, 0 * t - G], atol=1e-9)
    few = "--every", 7, "--after", t[9]
    command("simulate", "a.toml", "--seconds", 0.5, *few, "-o", "b.csv")
    assert table("b.csv")[1] == [*rows[16:-1:7], rows[-1]]


@pytest.mark.parametrize("option", ["--particles", "--set=measures.y.enabled=false"])
def test_a_csv_can_still_have_the_state(command, option):
    sandbox.save(thrown(y=HEIGHT), "a.toml")
    arguments = "simulate", "a.toml", "--seconds", 0.1, "-o", "a.csv"
    assert "--particles" in command(*arguments)[1]
    assert "--particles" not in command(*arguments, option)[1]
    assert table()[0][:4] == ["time", "name", "id", "x"]


def test_the_rows_of_a_saved_state_count_from_its_time(command):
    (world := sandbox.World(thrown(y=HEIGHT))).step(round(world.scene.simulation.step_rate))
    sandbox.save(world, "a.toml")
    command("simulate", "a.toml", "--seconds", 0.5, "--after", 0.25, "-o", "a.csv")
    t, y = np.array(table()[1], float).T
    assert_allclose(t[[0, -1]], [1.25 + t[1] - t[0], 1.5])
    assert_allclose(y, 4 * t - G * t**2 / 2, atol=1e-4)


def test_a_measure_that_a_run_adds_is_empty_until_then(command):
    world = sandbox.World(scene := thrown())
    world.step(2)
    world.add("measures.y", HEIGHT)
    world.step(2)
    save_run(Run((Take(scene, world.log, (), 0, world.time),)), Path("a.run"))
    assert command("simulate", "a.run", "-o", "a.csv")[0] == 0
    assert [row[1] for row in table()[1]] == [
        "",
        "",
        *map(repr, world.measures["y"].values.tolist()),
    ]


def test_a_sweep_finds_the_period_of_each_spring(command, monkeypatch):
    monkeypatch.setattr(sweep, "usable_cores", lambda: 1)
    sandbox.save(measured(SPRING, y=HEIGHT | {"index": 1}), "a.toml")
    swept = "bodies.ball.ties[0].stiffness=30:50:3"
    solvers = "--sweep", "bodies.ball.solver=[verlet]"
    assert (
        command("simulate", "a.toml", "--seconds", 2.5, "--sweep", swept, *solvers, "-o", "a.csv")[
            0
        ]
        == 0
    )
    header, rows = table()
    own = [*(f"y {word} (m)" for word in ("last", "mean", "min", "max")), "y period (s)"]
    assert header == ["bodies.ball.ties[0].stiffness (N/m)", "bodies.ball.solver", *own]
    assert [row[:2] for row in rows] == [[str(k), "verlet"] for k in range(30, 51, 10)]
    *_, low, high, period = np.array([row[2:] for row in rows], float).T
    assert_allclose(period, math.tau / np.sqrt(np.arange(30, 51, 10)), rtol=0.01)
    assert_allclose([low, high], [[-1.2] * 3, [-0.8] * 3], atol=0.02)
    assert sorted(each.name for each in Path().iterdir()) == ["a.csv", "a.toml"]


def test_a_sweep_has_round_values_between_its_exact_ends(command, monkeypatch):
    monkeypatch.setattr(sweep, "usable_cores", lambda: 1)
    sandbox.save(thrown(y=HEIGHT), "a.toml")
    swept = "bodies.ball.velocity[0]=1e-15:0.4:5"
    command("simulate", "a.toml", "--seconds", 0.02, "--sweep", swept, "-o", "a.csv")
    assert [row[0] for row in table()[1]] == ["1e-15", "0.1", "0.2", "0.3", "0.4"]


def test_the_commands_of_the_manual(command, monkeypatch):
    monkeypatch.setattr(sweep, "usable_cores", lambda: 1)
    Path("throw.toml").write_text(blocks("measures.md", "toml")[0], encoding="utf-8")
    for line in blocks("measures.md", "sh")[0].splitlines():
        assert command(*shlex.split(line)[1:])[0] == 0
    header, rows = table("heights.csv")
    speeds, highest = (np.array([row[k] for row in rows], float) for k in (0, 4))
    assert (header[0], header[4]) == ("bodies.ball.velocity[1] (m/s)", "height max (m)")
    assert_allclose(highest, speeds**2 / (2 * G), atol=1e-3)


def test_only_what_repeats_has_a_period():
    t, noise = np.linspace(0, 10, 2000), np.random.default_rng(0).normal(size=2000)
    assert period_of(t, 5 + np.sin(3 * t)) == pytest.approx(math.tau / 3, rel=1e-5)
    assert np.isnan([period_of(t, each) for each in (t, noise, 1 + 1e-9 * np.sin(3 * t))]).all()


@pytest.mark.thorough
def test_a_sweep_gives_the_same_bytes_on_any_number_of_cores(tmp_path):
    scene, swept = thrown(y=HEIGHT), {"bodies.ball.velocity[1]": [1, 2, 3]}
    for cores in (1, 2):
        sweep.write(scene, swept, Options(0.5, every=6), tmp_path / f"{cores}.csv", cores=cores)
    assert (tmp_path / "1.csv").read_bytes() == (tmp_path / "2.csv").read_bytes()
    speed, t, y = np.array(table(tmp_path / "2.csv")[1], float).T
    assert set(speed) == {1, 2, 3}
    assert_allclose(y, speed * t - G * t**2 / 2, atol=1e-9)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ("--sweep seed=1:5", "--sweep seed=1:5: expected PATH=FROM:TO:COUNT"),
        ("--sweep seed=1:5:0.5", "COUNT is how many values there are, from 2 to 10,000"),
        ("--sweep seed=1:inf:3", "must be finite"),
        ("--sweep bodies.ball.mas=1:2:2", "did you mean mass"),
        ("--sweep bodies.ball.mass=1:-1:2", "with bodies.ball.mass=-1: bodies.ball.mass: expected"),
        ("--sweep measures.y.quantity=[position,velocity]", "one table cannot hold them"),
        ("--sweep seed=1:200:200 --sweep bodies.ball.mass=1:2:200", "40,000 runs, and the limit"),
        ("--sweep seed=[1] --sweep seed=[2]", "swept already"),
        ("--after 1", "--after 1: expected seconds from 0 to under 1"),
        ("--after 0.5 --particles", "--after is for a CSV of a scene's measures"),
        ("--sweep seed=[1] --particles", "leave out --particles"),
        ("--sweep seed=[1] --set measures.y.enabled=false", "no measures to write"),
        ("--sweep seed=[1] -o a.npz", "ends in .csv"),
        ("--fps 10", "other files take --every"),
    ],
)
def test_a_mistake_is_refused_and_the_old_file_kept(command, options, error):
    sandbox.save(thrown(y=HEIGHT), "a.toml")
    Path("a.csv").write_text("old")
    status, _, said = command("simulate", "a.toml", "--seconds", 1, "-o", "a.csv", *options.split())
    assert (status, Path("a.csv").read_text(), len([*Path().iterdir()])) == (2, "old", 2)
    assert error in said
