"""What plots show, and adding measures in the window."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sandbox
from sandbox.editor import measuring
from sandbox.editor.document import Document
from sandbox.editor.figures import figure_of
from sandbox.editor.pointer import Pick
from sandbox.kinds import Plot
from sandbox.scene.edits import with_values
from sandbox.simulation.gauges import QUANTITIES
from sandbox.world import series_of
from tests.editor.headless import HeadlessEditor, editor_of, run_frame
from tests.measures.test_sampling import HANGING, THROWN, G, measured, thrown

ALONG = {axis: {"of": "ball", "quantity": "position", "component": axis} for axis in "xy"}


@pytest.mark.parametrize(
    "keys",
    [
        {"formula": f"4*t - {G}*t^2/2", "seconds": 0.5},
        {"formula": f"4*x/3 - {G}*x^2/18", "against": "x"},
        {"formula": f"(E - K)/(2*{G})"},
    ],
)
def test_the_right_formula_lies_on_the_samples(keys):
    world = sandbox.World(thrown(**ALONG, E="energy", K="kinetic_energy"))
    world.step(round(world.scene.simulation.step_rate))
    figure = figure_of(world, Plot(measures=["y"], **keys))
    (line,), curve = figure.lines, figure.curve
    is_sampled = (curve.x > line.x[0]) & (curve.x < line.x[-1])
    assert is_sampled.sum() > 50
    expected = np.interp(curve.x[is_sampled], line.x, line.y)
    assert_allclose(curve.y[is_sampled], expected, atol=1e-3)
    assert (figure.x_label, figure.y_label) == ("x (m)" if "against" in keys else "t (s)", "y (m)")
    assert figure.y_range[0] < line.y.min() < line.y.max() < figure.y_range[1]


def test_a_histogram_and_its_formula_have_the_same_area():
    text = "emitters.ball = { rate = 0, bursts = [{ count = 500 }], speed = [1, 3] }"
    speeds = {"of": "ball", "quantity": "speed", "bins": 20, "range": [0, 8]}
    world = sandbox.World(measured(text, v=speeds, mean="speed"))
    world.step(3)
    maxwell = "32/pi^2*v^2/mean^3*exp(-4*v^2/(pi*mean^2))"
    figure = figure_of(world, Plot(measures=["v"], formula=maxwell))
    (bars,), curve = figure.lines, figure.curve
    areas = bars.y.sum() * bars.bar_width, np.trapezoid(curve.y, curve.x)
    assert areas == pytest.approx((1, 1), abs=1e-3)
    assert (figure.x_label, figure.y_label) == ("v (m/s)", "density (per m/s)")


def test_a_long_series_is_drawn_with_few_points_and_every_peak():
    world = sandbox.World(thrown(y=ALONG["y"]))
    for step in range(20_001):
        series_of(world)["y"].append(step, [{777: 5, 12_345: -3}.get(step, 0)])
    (line,) = figure_of(world, Plot(measures=["y"])).lines
    assert len(line.x) < 4100
    assert (line.x[line.y.argmax()], line.x[line.y.argmin()], line.x[-1]) == (777, 12_345, 20_000)


@pytest.mark.parametrize("text", [HANGING, THROWN["rigid"], THROWN["emitter"]], ids=range(3))
def test_all_that_is_offered_can_be_added_and_drawn(text):
    world = sandbox.World(sandbox.loads(text))
    world.step()
    start, section = world.snapshot(), "bodies" if world.bodies else "emitters"
    for offer in [*measuring.offers(world, (section, "ball"), Pick("ball", 0, np.zeros(3)))]:
        for quantity in offer.quantities:
            component = "y" if QUANTITIES[quantity].width == 3 else None
            world.apply(measuring.addition(world, offer, quantity, component))
            world.step()
            (plot,) = world.scene.plots.values()
            assert np.isfinite(figure_of(world, plot).lines[0].y).all(), (offer.title, quantity)
            world.restore(start)


def test_a_formula_that_is_typed_while_rewound_keeps_the_future():
    editor = editor_of(Document(thrown(y=ALONG["y"], x=ALONG["x"]), "untitled"))
    editor.playback.paused = True
    editor.world.step(20)
    editor.playback.seek(5)
    run_frame(editor)
    editor.playback.submit(measuring.plot_edit(editor.world.scene, "y", "formula", "t^2"))
    run_frame(editor)
    editor.playback.seek(20)
    run_frame(editor)
    assert {name: each.formula for name, each in editor.world.scene.plots.items()} == {
        "y": "t^2",
        "x": "",
    }
    assert len(editor.world.measures["y"]) == 20


def test_a_scene_opens_with_its_plots_beside_the_view(context):
    bins = {"of": "ball", "quantity": "speed", "bins": 3}
    scene = thrown(**ALONG, p="position", bins=bins)
    app = HeadlessEditor(context, Document(scene, "untitled"))
    assert list(app.overlay.measures.plots) == ["x", "y", "p", "bins"]
    narrowed = app.overlay.view
    plots = {"a": {"measures": ["p"], "against": "x", "formula": "tan(x)"}, "b": {"measures": []}}
    app.editor.documents.show(Document(with_values(scene, [("plots", plots)]), "other"))
    for selection in (None, None, ("plots", "a"), ("measures", "p")):
        app.editor.selection = selection
        app.frame(draws=False)
    assert list(app.overlay.measures.plots) == ["a", "b"]
    for name in plots:
        app.editor.playback.submit(
            measuring.plot_edit(app.editor.world.scene, name, "enabled", False)
        )
    app.frame(draws=False)
    assert narrowed.lens_shift < app.overlay.view.lens_shift
    assert not app.editor.playback.error
