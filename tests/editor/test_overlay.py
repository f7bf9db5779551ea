"""Widgets and tools, under injected input."""

import gc
from random import Random

import moderngl
import numpy as np
import pytest
from imgui_bundle import imgui

from sandbox.editor import additions, widgets
from sandbox.editor.commands import COMMANDS
from sandbox.editor.document import Document
from sandbox.editor.inspector import Inspector
from sandbox.editor.widgets.field import Field
from sandbox.maths import rotations
from sandbox.scene.document import ROOT, SECTIONS
from sandbox.scene.edits import Set
from sandbox.schema import tree
from sandbox.schema.declarations import Kinds, ListOf, Named, Table, params
from tests.editor.headless import HeadlessEditor
from tests.worlds import GRAVITY, G, bits, scene_of

MIDDLE = (500, 360)
GAS = {"resolution": [8, 8, 8], "look": {"visible": False}}


def app_of(context, tool="select", **tables):
    return HeadlessEditor(context, Document(scene_of(play={"tool": tool}, **tables), "test"))


def declared(form):
    """Each declaration and key that can be reached from a form."""
    if isinstance(form, ListOf | Named):
        yield from declared(form.item)
    elif isinstance(form, Table | Kinds):
        for declaration in form.values() if isinstance(form, Kinds) else [form.declaration]:
            for key, about in params(declaration).items():
                yield declaration, key, about
                yield from declared(about.form)


@pytest.fixture
def rows(monkeypatch):
    """Unfolds everything, and notes the box of each row that the inspector shows."""
    for foldable in (imgui.collapsing_header, imgui.tree_node_ex):

        def unfolded(*arguments, shown=foldable):
            imgui.set_next_item_open(True)
            return shown(*arguments)

        monkeypatch.setattr(imgui, foldable.__name__, unfolded)
    boxes, row = {}, Inspector.row

    def noted(self, node, *rest):
        row(self, node, *rest)
        boxes[node.keys] = np.array(
            [tuple(imgui.get_item_rect_min()), tuple(imgui.get_item_rect_max())]
        )

    monkeypatch.setattr(Inspector, "row", noted)
    return boxes


def test_every_key_of_the_format_is_in_the_inspector_and_showing_changes_nothing(context, rows):
    seen = set()
    for stem in ("format-1", "format-1-additions"):
        app = HeadlessEditor(context, f"tests/scene/{stem}.toml")
        app.editor.playback.paused, scene = True, app.editor.world.scene
        for selection in [None, *((s, name) for s in SECTIONS for name in getattr(scene, s))]:
            app.editor.selection = selection
            app.frame(draws=False)
        seen |= {(type(tree.descend(tree.root(scene), k[:-1]).value), k[-1]) for k in rows}
        rows.clear()
        assert (app.editor.playback.error, app.editor.world.log) == ("", ())
    in_outliner = (*SECTIONS, "enabled", "format")
    wanted = {(owner, key) for owner, key, _ in declared(ROOT) if key not in in_outliner}
    assert wanted - seen == set()
    assert all(about.help for *_, about in declared(ROOT))
    assert {about.form.name for *_, about in declared(ROOT) if hasattr(about.form, "name")} == set(
        widgets.WIDGETS
    )


def test_any_key_that_may_be_absent_can_be_shown_so(context, monkeypatch):
    app, changed = app_of(context), []

    def show_all():
        for number, (_, key, about) in enumerate(declared(ROOT)):
            widget, start = widgets.WIDGETS.get(getattr(about.form, "name", ""), (None, 0))
            if about.optional and start is None:  # The others are hidden behind a tick box.
                imgui.push_id(number)
                changed.append(key if widget(None, Field(about, [], 1.0)) else None)
                imgui.pop_id()

    monkeypatch.setattr(app.overlay, "_panels", lambda *_: show_all())
    app.frame(draws=False)
    assert set(changed) == {None}


def test_a_curve_and_a_gradient_are_edited_with_the_mouse(context, rows, monkeypatch):
    look = {
        "opacity_over_life": [[0, 1], [1, 0]],
        "color_over_life": [[0, "#000000"], [1, "#ffffff"]],
    }
    app = app_of(context, emitters={"a": look})
    show = Inspector.show
    monkeypatch.setattr(
        Inspector,
        "show",
        lambda self, node, skip: show(
            self, node, tuple(params(type(node.value)).keys() - look.keys())
        ),
    )
    app.editor.selection = "emitters", "a"
    app.frame(), app.frame()
    for key, dropped in (
        ("opacity_over_life", [1]),
        ("color_over_life", ["#7e7e7e", "#7f7f7f", "#808080"]),
    ):
        (_, top), (right, _) = rows["emitters", "a", key]
        left = rows["emitters", "a", key][0, 0] + 25 + 6
        middle, quarter = ((left + share * (right - 6 - left), top + 6) for share in (0.5, 0.25))
        app.drag(middle, quarter)
        place, value = getattr(app.editor.selected, key)[1]
        assert place == pytest.approx(0.25, abs=0.01)
        assert value in dropped
        app.drag((quarter[0], quarter[1] + 4), button=1)
        assert len(getattr(app.editor.selected, key)) == 2
    assert len(app.editor.playback.document.undo.past) == 4


def test_all_that_can_be_placed_runs(context, monkeypatch):
    monkeypatch.setattr("sandbox.scene.gas_grids.REAL_TIME", 1)
    app = HeadlessEditor(context, Document(additions.new_scene(), "new"))
    app.overlay.mouse.select_tool("place")
    options = app.overlay.mouse.tool.options()
    for _ in options:
        app.drag(MIDDLE)
        assert app.editor.selected
        app.editor.delete()
        app.overlay.mouse.select_tool("place")
    assert (app.editor.playback.error, len(app.editor.playback.document.undo.past)) == (
        "",
        2 * len(options) - 1,
    )


def test_spray_follows_the_pointer(context):
    app = app_of(
        context, "spray", emitters={"a": {"speed": 0, "shape": {"type": "sphere", "radius": 50}}}
    )
    app.drag((300, 360), (400, 360), (500, 360))
    across, down = np.array(
        [app.to_screen(point) for point in app.editor.world.emitters["a"].position]
    ).T
    assert (across.min(), across.max(), *down) == pytest.approx(
        (300, 500, *[360] * len(down)), abs=0.1
    )
    assert np.diff(np.sort(across)).max() < 6


@pytest.mark.parametrize(
    ("tool", "presses", "heading"), [("attract", 0, -1), ("attract", 1, 1), ("blow", 0, -1)]
)
def test_a_force_acts_only_while_it_is_held(context, tool, presses, heading):
    dust = {"position": [0, 2, 0], "speed": 0, "bursts": [{"count": 1}], "lifetime": 99}
    app = app_of(
        context, tool, emitters={"a": dust}, bodies={"b": {"type": "points", "position": [0, 2, 0]}}
    )
    for _ in range(presses):
        app.overlay.mouse.select_tool(tool)
    x, y = app.to_screen([0, 2, 0])
    app.drag((x - 1, y), (x - 40, y), (x - 60, y))
    world = app.editor.world
    speeds = world.emitters["a"].velocity[0, 0], world.bodies["b"].velocity[0, 0]
    assert min(np.multiply(speeds, heading)) > 0.3
    app.frame(0.1)
    assert speeds == (world.emitters["a"].velocity[0, 0], world.bodies["b"].velocity[0, 0])
    assert not app.editor.playback.document.is_edited


def test_a_piece_is_thrown_by_the_pointer(context):
    crates = {"type": "rigid", "positions": [[0, 2, 0], [-3, 2, 0]]}
    app = app_of(context, "grab", bodies={"crates": crates})
    x, y = app.to_screen([0, 2, 0])
    app.drag((x, y), *((x + 10 * k, y) for k in range(16)))
    thrown, other = app.editor.world.bodies["crates"].velocity
    assert thrown[0] > 3
    assert not other.any()
    assert not app.editor.playback.document.is_edited


def test_a_placed_piece_rests_on_the_one_that_was_clicked_and_can_be_joined(context):
    app = HeadlessEditor(context, Document(additions.new_scene(), "new"))
    editor, mouse = app.editor, app.overlay.mouse
    mouse.select_tool("place")
    mouse.tool.chosen = "rigid box"
    app.drag(app.to_screen([0, 0, 0]))
    lower, size = editor.selection[1], editor.selected.shape.size[1]
    app.frame(0.15), app.frame(0.15)
    app.drag(app.to_screen([0, size / 2, 0]))
    for _ in range(8):
        app.frame(0.15, draws=False)
    heights = [editor.world.bodies[name].position[0, 1] for name in (lower, editor.selection[1])]
    assert heights == pytest.approx([size / 2, 3 * size / 2], abs=0.01)
    for kind in additions.KINDS["joints"]:
        editor.add(additions.new_object(editor.world.scene, editor.playback.view, "joints", kind))
        app.frame(), app.frame()
        assert (editor.selection, editor.playback.error) == (("joints", kind), "")


def test_a_node_is_thrown_and_a_ball_lands_where_it_is_aimed(context):
    app = app_of(context, "grab", bodies={"b": {"type": "points", "position": [0, 2, 0]}})
    x, y = app.to_screen([0, 2, 0])
    app.drag((x, y), *((x + 20 * k, y) for k in range(8)))
    assert app.editor.world.bodies["b"].velocity[0, 0] > 5
    app.overlay.mouse.select_tool("ball")
    app.drag((300, 300))
    misses = []
    for _ in range(60):
        app.frame(draws=False)
        misses.append(
            np.hypot(*np.subtract(app.to_screen(app.editor.world.emitters["ball"].position), 300))
        )
    assert min(misses) < 10


def test_springs_are_drawn_from_the_air_and_between_nodes(context):
    app = app_of(context, "springs")
    app.editor.playback.paused = True
    corners = (300, 200), (500, 200), (400, 400)
    for start, end in ((0, 1), (1, 2), (2, 0)):
        app.drag(corners[start], corners[end])
    [body] = app.editor.world.bodies.values()
    np.testing.assert_allclose([app.to_screen(point) for point in body.position], corners, atol=1)
    assert (body.springs.tolist(), body.pinned.tolist()) == (
        [[0, 1], [1, 2], [2, 0]],
        [True, False, False],
    )
    np.testing.assert_allclose(body.tension, 0, atol=0.2)


def test_a_picked_particle_shows_each_force_and_is_plotted(context):
    forces = GRAVITY | {"air": {"type": "drag", "coefficient": 0.5, "wind": [4, 0, 0]}}
    app = app_of(
        context, forces=forces, emitters={"a": {"position": [2, 3, 0], "speed": 0, "mass": 2}}
    )
    app.editor.playback.paused = True
    app.editor.world.burst("a", 1)
    app.editor.shown |= {"plots", "field", "velocities", "outlines", "checkerboard"}
    app.drag(app.to_screen([2, 3, 0]))
    np.testing.assert_allclose(
        list(app.editor.reading.forces.values()), [[0, -2 * G, 0], [2, 0, 0]]
    )
    assert {title for title, _ in app.overlay.plots.series} == {
        "Phase: vy against y",
        "Particles",
    }


def test_a_gas_is_probed_and_moves_with_its_sources_which_also_move_alone(context):
    sources = [{"position": [-1, 0.5, 0], "radius": 9, "smoke": 1}]
    gas = GAS | {"wind": [0, 0, 1], "sources": sources, "streaks": {}}
    app = app_of(context, step_rate=10, gases={"air": gas})
    editor = app.editor
    editor.shown |= {"field", "velocities", "outlines"}
    app.drag(app.to_screen([-1.2, 3.2, 0]))
    app.frame(draws=False)
    assert editor.selection == ("gases", "air")
    assert editor.reading.position == pytest.approx([-1.2, 3.2, 0], abs=0.02)
    assert editor.reading.velocity == pytest.approx([0, 0, 1], abs=1e-3)
    assert editor.reading.air["smoke"][0] > 0
    editor.playback.paused = True

    def slide(point):
        """A metre, by the gizmo's X arrow."""
        app.drag(*(app.to_screen(np.add(point, [x, 0, 0])) for x in (0.6, 1, 1.6)))
        gas = editor.selected
        return gas.position[0], gas.sources[0].position[0], gas.streaks.last[0]

    assert slide([0, 2, 0]) == pytest.approx((1, 0, 1), abs=0.03)
    app.drag(app.to_screen([0, 0.5, 0]))
    assert slide([0, 0.5, 0]) == pytest.approx((1, 1, 1), abs=0.03)
    for command, count in (("duplicate", 2), ("delete", 1)):
        COMMANDS[command](editor)
        app.frame(draws=False)
        assert len(editor.selected.sources) == count
    assert len(editor.playback.document.undo.past) == 4


def test_a_resolution_changes_only_when_its_slider_is_let_go(context, rows):
    app = app_of(context, gases={"air": GAS})
    app.editor.selection, app.editor.playback.paused = ("gases", "air"), True
    app.frame(), app.frame()
    (_, top), (right, _) = rows["gases", "air", "resolution"]
    app.drag(*((right - back, top + 8) for back in (3, 10, 25, 40)))
    assert len(app.editor.world.log) == 1
    assert 8 < app.editor.selected.resolution[2] < 64


@pytest.mark.parametrize("resolution", [[8, 8, 8], [8, 8, 1]])
def test_blowing_reaches_a_gas_that_has_the_ground_far_behind_it(context, resolution):
    gas = GAS | {"resolution": resolution, "size": [4, 4, 1]}
    camera = {"position": [0, 6, 6], "target": [0, 2, 0]}
    app = app_of(context, "blow", step_rate=60, gases={"air": gas}, ground={}, camera=camera)
    asked = []
    app.editor.playback.compile_progress = lambda scene: asked.append(scene) or 1
    app.drag(*(app.to_screen([x, 3, 0]) for x in (0.4, 0, -0.4)))
    assert app.editor.world.log[0].change.forces[0].region.position[2] == pytest.approx(0, abs=1e-3)
    assert app.editor.world.gases["air"].velocity_at([-0.5, 3, 0])[0] < -0.05
    assert [bool(scene.emitters) for scene in asked] == [False]


@pytest.mark.parametrize("angles", [(10, 20, 30), (-170, -80, 100), (40, 90, 0), (40, -90, 0)])
def test_the_gizmos_turn_is_written_back_as_angles(angles):
    np.testing.assert_allclose(
        rotations.to_angles(rotations.from_angles(angles)), angles, atol=1e-6
    )


@pytest.mark.thorough
def test_thousands_of_random_drags_edits_undos_and_seeks(context, monkeypatch):
    created = []  # An object that is dropped without being released stays in here.
    for name in ("buffer", "texture", "vertex_array", "framebuffer"):
        make = getattr(context, name)
        monkeypatch.setattr(
            context, name, lambda *a, make=make, **k: created.append(make(*a, **k)) or created[-1]
        )
    cloth = {
        "type": "cloth",
        "resolution": [6, 6],
        "pins": "corners",
        "position": [0, 2, 0],
        "size": [6, 6],
        "rotation": [60, 0, 0],
    }
    emitters = {"a": {"rate": 50, "lifetime": 1, "mass": 1e-3, "max_particles": 300}}
    app = app_of(
        context,
        step_rate=30,
        forces=GRAVITY,
        emitters=emitters,
        bodies={"c": cloth},
        marks={"m": {"type": "label"}},
    )
    editor, playback, random = app.editor, app.editor.playback, np.random.default_rng(5)
    monkeypatch.setattr("sandbox.editor.state.random", Random(5))
    start, draws = editor.world.scene, app.frame
    monkeypatch.setattr(
        app, "frame", lambda seconds=1 / 60: draws(min(seconds, 0.04), random.random() < 0.15)
    )
    commands = [
        "undo",
        "undo",
        "redo",
        "duplicate",
        "delete",
        "delete",
        "surprise",
        "frame",
        "home",
        "pause",
        "step",
        "back",
    ]
    commands += [
        "outlines",
        "field",
        "velocities",
        "plots",
        "checkerboard",
        "camera",
        "seed",
        "revert",
    ]

    def act():
        objects = [(s, name) for s in SECTIONS for name in getattr(editor.world.scene, s)]
        match random.integers(10):
            case 0:
                editor.tool = random.choice(list(app.overlay.mouse.tools))
                app.drag(
                    *random.uniform((200, 150), (800, 450), (random.integers(1, 3), 2)).tolist()
                )
            case 1 | 2 | 3:
                COMMANDS[random.choice(commands)].run(editor)
            case 4:
                playback.seek(int(random.integers(playback.history.end + 1)))
            case 5 if objects:
                editor.selection = objects[random.integers(len(objects))]
                random.random() < 0.2 and editor.toggle_solo(editor.selection)
            case _:
                playback.submit(
                    Set(
                        random.choice(["emitters.a.speed", "bodies.c.shear", "render.bloom"]),
                        random.random(),
                    )
                )
        app.frame()

    def footprint():
        playback.document.undo.past.clear(), playback.document.undo.future.clear()
        editor.selection, editor.picked, editor.solo, playback.document.scene = (
            None,
            None,
            None,
            start,
        )
        playback.submit("reset")
        draws(), draws()
        created[:] = [each for each in created if not isinstance(each.mglo, moderngl.InvalidObject)]
        gc.collect()
        return np.array([len(created), len(gc.get_objects())])

    for _ in range(500):
        act()
    before = footprint()
    for _ in range(1500):
        act()
    end, seen = (
        playback.history.end,
        playback.history.seek(playback.history.end) and bits(editor.world),
    )
    assert playback.history.seek(0) and playback.history.seek(end)  # noqa: PT018
    assert bits(editor.world) == seen
    gl_objects, python_objects = footprint() - before
    assert gl_objects < 40  # Each of six rod models is made when first needed, and kept.
    assert python_objects < 3000
