"""The overlay with no window: every declaration has a widget, and edits wait for kernels."""

import pytest
from imgui_bundle import imgui

import sandbox
from sandbox.colliders import COLLIDERS
from sandbox.core.declarations import Kinds, ListOf, Named, Table, params
from sandbox.editor import additions, widgets
from sandbox.editor.overlay import Overlay
from sandbox.editor.player import Player
from sandbox.forces import FORCES
from sandbox.scene import tree
from sandbox.scene.edits import Add, Set
from tests.worlds import bits, run


def value_types(form):
    if isinstance(form, ListOf | Named):
        yield from value_types(form.item)
    elif isinstance(form, Table | Kinds):
        for declaration in form.values() if isinstance(form, Kinds) else [form.declaration]:
            for about in params(declaration).values():
                assert about.help
                yield from value_types(about.form)
    else:
        yield form.name


def test_every_declared_value_has_a_widget():
    assert set(value_types(tree.ROOT)) == set(widgets.WIDGETS)


def player_of(name, readiness=lambda scene: 1.0):
    player = Player(readiness)
    player.open(sandbox.load(name), name)
    player.update(0, 1)
    return player


@pytest.mark.parametrize("name", sandbox.bundled())
def test_showing_every_widget_changes_nothing(context, monkeypatch, name):
    player = player_of(name)
    overlay = Overlay(context, player)
    for foldable in (imgui.collapsing_header, imgui.tree_node_ex):

        def unfolded(*arguments, shown=foldable):
            imgui.set_next_item_open(True)
            return shown(*arguments)

        monkeypatch.setattr(imgui, foldable.__name__, unfolded)
    for _ in range(2):
        overlay.lay_out((1280, 720), (1280, 720), 0.01)
        player.update(0, 1)
    assert (player.error, player.world.log) == ("", ())


def test_all_that_the_buttons_add_runs():
    player = player_of("box")
    makers = [additions.emitter, additions.emitter, lambda *place: additions.cloth(*place)[0]]
    makers += [lambda *place, kind=kind: additions.force(*place, kind) for kind in FORCES]
    makers += [lambda *place, kind=kind: additions.collider(*place, kind) for kind in COLLIDERS]
    for make in makers:
        player.edit(make(player.world.scene, player.view))
        player.update(0.02, 1)
    assert (player.error, len(player.world.log)) == ("", len(makers))
    assert len(player.world.emitters["emitter-2"])


@pytest.mark.parametrize("name", ["fireworks", "campfire", "smoke", "genesis", "box"])
def test_an_added_cloth_drops(name):
    player = player_of(name)
    for addition in additions.cloth(player.world.scene, player.view):
        player.edit(addition)
    player.update(0, 1)
    height = player.world.bodies["cloth"].position[:, 1].mean()
    run(player.world, 1)
    assert player.world.bodies["cloth"].position[:, 1].mean() < height - 0.5


def test_an_edit_waits_for_its_kernel_while_the_rest_goes_on():
    compiled = set()
    player = player_of(
        "box", lambda scene: 1.0 if "swirl" in compiled or "swirl" not in scene.forces else 0.5
    )
    player.edit(Add("forces.swirl", {"type": "vortex"}))
    player.edit(Set("forces.air.rate", 2))
    player.update(0, 1), player.update(0.1, 1)
    scene = player.world.scene
    assert ("swirl" in scene.forces, scene.forces["air"].rate, player.progress) == (False, 2, 0.5)
    assert player.world.time > 0
    compiled.add("swirl")
    player.update(0, 1)
    assert ("swirl" in player.world.scene.forces, player.progress) == (True, 1)


def test_a_bad_edit_is_shown_and_the_scene_goes_on():
    player, control = player_of("box"), player_of("box")
    player.edit(Set("emitters.cloud.draw", {"type": "image", "file": "gone.png"}))
    for each in (player, control) * 2:
        each.update(0.1, 1)
    assert "gone.png" in player.error
    assert bits(player.world) == bits(control.world)
