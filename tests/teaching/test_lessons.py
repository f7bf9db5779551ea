"""Each lesson shows what it says, by the closed form that a teacher would hold it to."""

import math

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import sandbox
from sandbox.editor.figures import figure_of
from sandbox.scene.edits import with_values
from tests.worlds import G, run, thorough


def played(name, seconds, **values):
    """In a keyword, two underscores stand for a dot."""
    changes = [(path.replace("__", "."), value) for path, value in values.items()]
    world = sandbox.World(with_values(sandbox.load(name), changes))
    run(world, seconds)
    return world


def misfit(world, plot):
    """The furthest that a plot's samples are from its formula."""
    figure = figure_of(world, world.scene.plots[plot])
    (line,), curve = figure.lines, figure.curve
    return abs(line.y - np.interp(line.x, curve.x, curve.y)).max()


@pytest.mark.parametrize("seconds", [3, thorough(16)])
def test_the_cyclotron_gains_q_v_at_each_crossing_and_keeps_its_period(seconds):
    world = played("cyclotron", seconds)
    energy, height = world.measures["energy"], world.measures["height"]
    crossings = np.arange(seconds + 1)
    gained = np.interp(crossings, energy.time, energy.values) - (0.4 * math.pi) ** 2 / 2
    assert gained == pytest.approx(crossings, rel=0.02, abs=1e-4)
    tops = np.flatnonzero(np.diff(np.sign(np.diff(height.values))) < 0)
    assert np.diff(height.time[tops]) == pytest.approx(2, abs=0.02)


@pytest.mark.thorough
def test_a_detuned_cyclotron_gives_its_energy_back():
    energy = played("cyclotron", 8, forces__gap__frequency=0.625).measures["energy"].values
    assert energy.max() < 3


@pytest.mark.parametrize("seconds", [1.5, thorough(10)])
def test_the_bottle_turns_a_steep_spiral_where_its_moment_says_and_lets_a_shallow_one_go(seconds):
    def on_axis(x):
        return sum((1 + (x - coil) ** 2) ** -1.5 for coil in (-1.5, 1.5))

    wanted = on_axis(0) / math.sin(math.radians(50)) ** 2
    mirror = optimize.brentq(lambda x: on_axis(x) - wanted, 0, 1.5)
    measures = played("magnetic-bottle", seconds).measures
    assert abs(measures["trapped"].values).max() == pytest.approx(mirror, rel=0.02)
    assert measures["leaking"].values[-1] > 1.5
    assert measures["speed"].values == pytest.approx(measures["speed"].values[0], rel=1e-12)


@pytest.mark.parametrize(
    ("frequency", "damping", "seconds"), [(0.5, 2, 7), thorough(0.5, 0.6, 24), thorough(0.7, 1, 16)]
)
def test_a_driven_damped_spring_has_the_textbook_amplitude(frequency, damping, seconds):
    values = {"forces__push__frequency": frequency, "forces__damping__rate": damping}
    world, turning = played("resonance", seconds, **values), math.tau * frequency
    for name, body in world.scene.bodies.items():
        measure = world.measures[name]
        amplitude = np.ptp(measure.values[measure.time > seconds - 1 / frequency]) / 2
        expected = 1 / math.hypot(body.stiffness - turning**2, damping * turning)
        assert amplitude == pytest.approx(expected, rel=0.02)
    if damping == world.scene.forces["damping"].rate == 0.6:
        assert misfit(world, "tuned") < 0.02


def test_the_gas_takes_on_maxwells_distribution_and_keeps_its_energy():
    world = played("ideal-gas", 7, simulation__step_rate=30)
    speeds = np.linalg.norm(world.emitters["atoms"].velocity, axis=1)
    assert stats.kstest(speeds, stats.maxwell(scale=3**-0.5).cdf).statistic < 0.05
    assert world.measures["E"].values[1:] == pytest.approx(len(speeds) / 2, rel=1e-5)
    assert misfit(world, "speeds") < 0.15


def swings(_, state):
    """Lagrange's equations for two equal masses on rods of 1 m."""
    a, b, da, db = state
    cosine, sine = math.cos(a - b), math.sin(a - b)
    loads = -sine * db**2 - 2 * G * math.sin(a), sine * da**2 - G * math.sin(b)
    return da, db, *np.linalg.solve([[2, cosine], [cosine, 1]], loads)


def test_the_double_pendulum_follows_lagranges_equations_and_its_twin_at_first():
    measures = played("double-pendulum", 1.2).measures
    time, start = measures["blue"].time, [math.radians(120)] * 2 + [0, 0]
    a, b, _, _ = integrate.solve_ivp(swings, (0, time[-1]), start, t_eval=time, rtol=1e-9).y
    assert measures["blue"].values == pytest.approx(np.sin(a) + np.sin(b), abs=0.02)
    assert measures["red"].values == pytest.approx(measures["blue"].values, abs=0.005)


@pytest.mark.thorough
def test_the_two_pendulums_part_and_keep_their_energy():
    measures = played("double-pendulum", 20).measures
    assert abs(measures["red"].values - measures["blue"].values).max() > 2
    assert measures["energy"].values == pytest.approx(1.5 * G, rel=0.005)
