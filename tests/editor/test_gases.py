"""Adding, copying and merging gases, and dropping models into them."""

import numpy as np
import pytest

from sandbox.editor import additions, gas_presets, placement
from sandbox.editor.document import Document
from sandbox.editor.dropped_models import DroppedModel, model_in_gas
from sandbox.history.run import Run, Take
from sandbox.history.run_file import load_run, save_run
from sandbox.scene import gas_grids
from sandbox.scene.edits import Set, with_values
from sandbox.scene.merging import merged
from sandbox.scene.variation import varied
from sandbox.scene.view import View
from tests.editor.headless import editor_of, run_frame
from tests.worlds import bits, scene_of

SMOKY = {"resolution": [8, 8, 8], "sources": [{"position": [0, 1, 0], "smoke": 2}], "streaks": {}}
SHAPES = [
    {"resolution": [8, 8, 8]},
    {"resolution": [16, 8, 8], "size": [6, 1, 2], "wind": [-3, 0, 1]},
    {"resolution": [8, 1, 8], "size": [0.02, 0.01, 0.03], "position": [1, 1, 1]},
    {"resolution": [1, 8, 8], "wind": [5, 0, 1]},
]


def is_within(gas, points):
    return ((gas.bounds[0] <= points) & (gas.bounds[1] >= points)).all()


@pytest.mark.parametrize("step_rate", [60, 240])
def test_a_new_gas_stands_on_the_ground_and_is_sized_for_the_step_rate(step_rate):
    scene = scene_of(step_rate, ground={"height": 0.5})
    for edit in gas_presets.new_gas(scene, View.of(scene.camera)):
        scene = edit.applied_to(scene)
    gas = scene.gases["gas"]
    assert gas.bounds[0, 1] == pytest.approx(0.5)
    assert 0.8 < gas.cells * step_rate / gas_grids.REAL_TIME <= 1
    assert is_within(gas, gas.sources[0].position)
    assert (list(scene.forces), list(scene.colliders)) == ([], ["added-floor"])
    for edit in additions.new_object(scene, View.of(scene.camera), "emitters", "emitter"):
        scene = edit.applied_to(scene)
    assert scene.forces["added-air"].wind_from == "gas"


@pytest.mark.parametrize("shape", SHAPES)
def test_what_is_added_to_a_gas_starts_within_it(shape):
    scene = scene_of(gases={"a": shape | {"sources": [{}], "slice": {}}})
    for path, keys in {
        "sources[0]": ("sources",),
        "sources[0].velocity": ("sources", 0, "velocity"),
        "sources[0].interval": ("sources", 0, "interval"),
        "slice.range": ("slice", "range"),
        "streaks": ("streaks",),
    }.items():
        value = gas_presets.starting_value(scene.gases["a"], keys)
        assert value
        scene = Set(f"gases.a.{path}", value).applied_to(scene)
    gas = scene.gases["a"]
    assert is_within(gas, np.array([gas.sources[0].position, gas.streaks.first, gas.streaks.last]))
    assert gas.streaks.first != gas.streaks.last


@pytest.mark.parametrize("shape", SHAPES[:3])
def test_a_dropped_model_fits_in_the_gas(tmp_path, shape):
    (path := tmp_path / "a.obj").write_text("v 90 0 0\nv 190 0 0\nv 90 70 50\nf 1 2 3")
    scene = scene_of(gases={"a": shape})
    [add] = DroppedModel.read(path).edits("collider", scene, View.of(scene.camera))
    gas, model = scene.gases["a"], add.applied_to(scene).colliders["mesh"]
    corners = placement.outline(model, 0, 1).reshape(-1, 3)
    assert is_within(gas, corners)
    assert (np.ptp(corners, axis=0) / gas.size).max() > 0.35
    scene, view = add.applied_to(scene), View.of(scene.camera)
    path.with_name("b.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3")
    other = DroppedModel.read(path.with_name("b.obj"))
    for edit in other.replacing(model_in_gas(scene, view), scene, view):
        scene = edit.applied_to(scene)
    [model] = scene.colliders.values()
    assert model.file.path.name == "b.obj"
    assert is_within(gas, placement.outline(model, 0, 1).reshape(-1, 3))


def test_a_copy_has_its_own_sources_and_the_run_replays(tmp_path):
    forces = {"swirl": {"type": "vortex", "targets": ["air"]}}
    editor = editor_of(Document(scene := scene_of(30, gases={"air": SMOKY}, forces=forces), "a"))
    editor.selection = "gases", "air"
    for act in (editor.duplicate, lambda: editor.rename("copy"), editor.frame_selection):
        act()
        run_frame(editor, 0.05)
    editor.toggle_solo(editor.selection)
    world, copy = editor.world, editor.selected
    assert copy.position[0] == copy.sources[0].position[0] == copy.streaks.first[0] > 0
    assert world.scene.forces["swirl"].targets == ("air", "copy")
    save_run(Run((Take(scene, world.log, (), 0, world.time),)), tmp_path / "a.run")
    (replayed := load_run(tmp_path / "a.run").takes[0].world()).step(world.steps)
    assert bits(replayed) == bits(world)
    assert np.array_equal(replayed.gases["copy"].smoke, world.gases["copy"].smoke)


def test_a_merged_gas_keeps_its_sources_what_it_carries_and_its_pace():
    gas = SMOKY | {"resolution": [512, 256, 1], "sources": [*SMOKY["sources"], {"on": "log"}]}
    carried = {"type": "drag", "wind_from": "air"}
    forces = {"carried": carried, "follower": carried | {"wind_from": "carried"}}
    guest = scene_of(60, gases={"air": gas}, forces=forces, colliders={"log": "box"})
    host = scene_of(240, forces={"air": "drag", "carried-too": carried}, emitters={"log": {}})
    scene = merged(host, guest, "x", (5, 0, 0))
    [(name, gas)] = scene.gases.items()
    winds = [force.wind_from for force in scene.forces.values()]
    assert (name, winds) == ("x-air", [None, "air", "x-air", "carried"])
    assert (gas.position[0], gas.sources[0].position[0], gas.streaks.last[0]) == (5, 5, 5)
    assert (gas.sources[1].on, gas.resolution) == ("x-log", (256, 128, 1))


def test_a_surprise_varies_a_gas_but_not_its_cost():
    scene = with_values(scene_of(gases={"a": SMOKY}), [("gases.a.sources[0].color", "red")])
    before, after = scene.gases["a"], varied(scene, 1).gases["a"]
    assert after.resolution == before.resolution
    assert after.sources[0].smoke != before.sources[0].smoke
    assert after.sources[0].color != before.sources[0].color
