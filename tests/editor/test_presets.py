"""The Add menu's presets, and scaling a scene by its units."""

import numpy as np
import pytest

import sandbox
from sandbox.editor import additions, presets
from sandbox.editor.document import Document
from sandbox.editor.pointer import Viewport
from sandbox.scene.scaling import scaled
from sandbox.scene.view import View
from tests.editor.headless import SIZE, editor_of, run_frame
from tests.worlds import G, run, scene_of, thorough


def seen_from(distance, **tables):
    camera = {"position": [3 * distance, 0.3 * distance, distance]}
    return scene_of(camera=camera | {"target": [3 * distance, 0.1 * distance, 0]}, **tables)


def test_each_value_is_scaled_by_its_unit():
    emitter = {"rate": 90, "speed": [1, 2], "lifetime": 3, "mass": 2, "light": 1, "spread": 20}
    forces = {"pull": {"type": "attractor", "strength": 9}, "water": {"type": "fluid"}}
    scene = scaled(scene_of(emitters={"a": emitter}, forces=forces), length=2, time=3)
    own, (pull, water) = scene.emitters["a"], scene.forces.values()
    assert (own.rate, *own.speed, own.lifetime, own.mass, own.light, own.spread) == pytest.approx(
        (30, 2 / 3, 4 / 3, 9, 16, 4, 20), rel=1e-3
    )
    assert (pull.strength, water.viscosity) == pytest.approx((8, 0.002 * 4 / 3), rel=1e-3)


@pytest.mark.parametrize("name", presets.presets())
@pytest.mark.parametrize("distance", [0.02, thorough(10), 3000])
def test_a_preset_is_soon_in_view_at_any_scale(name, distance):
    host = seen_from(distance, ground={})
    view = View.of(host.camera)
    world = sandbox.World(presets.with_preset(host, view, presets.presets()[name]))
    run(world, 0.4 if distance < 1 else 1.5)
    places = np.vstack([each.position for each in world.emitters.values()])
    on_screen = Viewport(view, SIZE).project(places)[0]
    shown = on_screen[((on_screen > 0) & (on_screen < SIZE)).all(axis=1)]
    assert len(shown) > max(20, len(places) / 5)
    assert np.ptp(shown[:, 1]) > SIZE[1] / 20
    assert world.messages == ()


def test_with_no_ground_a_newcomer_stands_on_a_floor_and_not_under_it():
    wall = {"type": "plane", "position": [0, 2, -9], "normal": [0, 0, 1]}
    host = seen_from(10, colliders={"floor": {"type": "plane"}, "wall": wall})
    assert additions.foot_of(host, View.of(host.camera)) == [30, 0, 0]


def test_a_preset_shares_the_scenes_gravity_and_a_second_is_numbered():
    scene = additions.new_scene()
    for _ in range(2):
        scene = presets.with_preset(scene, View.of(scene.camera), presets.presets()["sparks"])
    assert [*scene.emitters] == ["sparks", "sparks-split", "sparks-2", "sparks-split-2"]
    [gravity] = (force for force in scene.forces.values() if force.type == "gravity")
    assert (gravity.acceleration[1], gravity.targets) == (pytest.approx(-G), None)


@pytest.mark.parametrize(("kind", "drawn"), [("fluid", "liquid"), ("grains", "sand")])
def test_a_medium_comes_with_particles_and_is_undone_at_once(kind, drawn):
    editor = editor_of(Document(before := additions.new_scene(), "new"))
    editor.add_object("forces", kind)
    run_frame(editor), run_frame(editor, 0.1)
    [name] = editor.selected.targets
    assert (editor.selected.type, editor.world.scene.emitters[name].draw.type) == (kind, drawn)
    assert len(editor.world.emitters[name])
    editor.playback.submit("undo")
    run_frame(editor)
    assert editor.world.scene == before
