"""The panel: the scene picker, the transport, the figures, and the scene's things."""

from collections.abc import Callable, Iterable

from imgui_bundle import imgui

from sandbox.colliders import COLLIDERS
from sandbox.core.declarations import Kind, Kinds, Table
from sandbox.editor import additions, theme, widgets
from sandbox.editor.inspector import Inspector
from sandbox.editor.player import Player
from sandbox.forces import FORCES
from sandbox.render.camera import View
from sandbox.scene import paths, tree
from sandbox.scene.document import SECTIONS, Scene
from sandbox.scene.edits import Add, Remove, Set
from sandbox.scene.loading import bundled, load
from sandbox.world import World, instant_of

WIDTH, MARGIN = 340, 10
_PLAYED_WITH = ("gravity", "drag", "box")  # Kinds whose sliders are open from the start.


class Panel:
    def __init__(self, player: Player) -> None:
        self._player, self._bundled = player, bundled()
        self.inspector = Inspector(player.edit)
        self._just_added: str | None = None

    def show(self, world: World) -> None:
        imgui.set_next_window_pos((MARGIN, MARGIN))
        imgui.set_next_window_size((WIDTH, imgui.get_io().display_size.y - 2 * MARGIN))
        imgui.begin("panel", flags=imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move)
        self._scene_picker()
        self._figures(world)
        self._transport()
        self._add_buttons(world.scene)
        imgui.begin_child(f"things of {self._player.name}")
        sections = {node.keys[0]: node for node in tree.children(tree.root(world.scene))}
        for section in SECTIONS:
            self._section(world.scene, sections[section])
        self._settings(world.scene, sections.values())
        imgui.end_child()
        imgui.end()

    def _scene_picker(self) -> None:
        imgui.set_next_item_width(-1)
        player = self._player
        if (
            name := widgets.pick(player.name, list(dict.fromkeys([*self._bundled, *player.opened])))
        ) != player.name:
            player.open(player.opened.get(name) or load(name), name)

    def _transport(self) -> None:
        player = self._player
        if _icon_button(
            theme.PLAY if player.paused else theme.PAUSE, "pause", "Pause or play (Space)"
        ):
            player.paused = not player.paused
        if _icon_button(theme.STEP, "step", "One step (.)"):
            player.step_once()
        if _icon_button(theme.RESET, "reset", "Start again, keeping your edits (R)"):
            player.reset()
        imgui.set_next_item_width(-1)
        flags = imgui.SliderFlags_.logarithmic | imgui.SliderFlags_.always_clamp
        player.time_scale = imgui.slider_float(
            "##speed", player.time_scale, 0.01, 4, "speed %.2f", flags
        )[1]

    def _figures(self, world: World) -> None:
        meter, instant = self._player.meter, instant_of(world)
        count = sum(system.state.pool.count for system in instant.systems.values())
        nodes = sum(body.body.node_count for body in instant.bodies.values())
        imgui.text(
            f"{count:,} particles" + f", {nodes:,} nodes" * bool(nodes) + f" at {world.time:.2f} s"
        )
        imgui.text_disabled(
            f"step {meter.step_ms:.2f} ms    draw {meter.draw_ms:.1f} ms    {meter.fps:.0f} fps"
        )

    def _add_buttons(self, scene: Scene) -> None:
        view, size = self._player.view, ((imgui.get_content_region_avail().x - 18) / 4, 0)
        if imgui.button(f"{theme.ADD} Emitter", size):
            self._add(additions.emitter(scene, view))
        self._add_menu("Force", size, FORCES, additions.force, scene)
        self._add_menu("Collider", size, COLLIDERS, additions.collider, scene)
        imgui.same_line()
        if imgui.button(f"{theme.ADD} Cloth", size):
            self._add(*additions.cloth(scene, view))

    def _add_menu(
        self,
        label: str,
        size: tuple[float, float],
        kinds: Kinds,
        make: Callable[[Scene, View, str], Add],
        scene: Scene,
    ) -> None:
        imgui.same_line()
        if imgui.button(f"{theme.ADD} {label}", size):
            imgui.open_popup(label)
        if imgui.begin_popup(label):
            for name, kind in kinds.items():
                if imgui.selectable(name.replace("_", " "), False)[0]:
                    self._add(make(scene, self._player.view, name))
                imgui.set_item_tooltip(kind.__doc__ or name)
            if imgui.is_key_pressed(imgui.Key.escape):
                imgui.close_current_popup()
            imgui.end_popup()

    def _add(self, *additions: Add) -> None:
        for addition in additions:
            self._player.edit(addition)
        self._just_added = additions[0].path

    def _section(self, scene: Scene, section: tree.Node) -> None:
        if section.value:
            imgui.separator_text(str(section.keys[0]).capitalize())
        for thing in tree.children(section):
            path = paths.text(thing.keys)
            imgui.push_id(path)
            if imgui.checkbox("##enabled", thing.value.enabled)[0]:
                self._player.edit(Set(f"{path}.enabled", not thing.value.enabled))
            imgui.same_line(0, 4)
            if path == self._just_added:
                self._just_added = None
                imgui.set_next_item_open(True)
                imgui.set_scroll_here_y(0)
            kind = thing.value.type if isinstance(thing.value, Kind) else ""
            label = f"{thing.keys[1]}" + f"  ({kind})" * (kind not in str(thing.keys[1]))
            flags = imgui.TreeNodeFlags_.default_open.value * (
                kind in _PLAYED_WITH and thing.value.targets != ()
            )
            is_open, stays = imgui.collapsing_header(f"{label}###header", True, flags)
            if not stays:
                self._player.edit(Remove(path))
            if is_open:
                self.inspector.show(scene, thing, skip=("enabled",))
            imgui.pop_id()

    def _settings(self, scene: Scene, nodes: Iterable[tree.Node]) -> None:
        imgui.separator_text("Scene")
        for node in nodes:
            key = str(node.keys[0])
            assert node.about
            if key == "seed":
                self.inspector.row(node, node.about)
            if not isinstance(node.form, Table):
                continue
            imgui.push_id(key)
            if node.about.optional:
                if imgui.checkbox("##present", node.value is not None)[0]:
                    self._player.edit(Set(key, None if node.value else {}))
                imgui.same_line(0, 4)
            if imgui.collapsing_header(key) and node.value:
                self.inspector.show(scene, node)
            imgui.pop_id()


def _icon_button(icon: str, name: str, tip: str) -> bool:
    pressed = imgui.button(f"{icon}###{name}", (34, 0))
    imgui.set_item_tooltip(tip)
    imgui.same_line()
    return pressed
