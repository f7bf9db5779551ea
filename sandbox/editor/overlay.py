"""Everything over the scene, and the input that the panel leaves for the camera and the keys."""

from dataclasses import replace

import moderngl
from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.painter import Painter
from sandbox.editor.panel import MARGIN, WIDTH, Panel
from sandbox.editor.player import Player
from sandbox.render.camera import View

_HINT = "Drag to orbit    Shift-drag or right-drag to pan    Scroll to zoom    H hides the panel"
_HINT_SECONDS = 12
_NOTICE = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_inputs
    | imgui.WindowFlags_.always_auto_resize
    | imgui.WindowFlags_.no_focus_on_appearing
)


class Overlay:
    def __init__(self, context: moderngl.Context, player: Player) -> None:
        imgui.set_current_context(imgui.create_context())
        io = imgui.get_io()
        io.set_ini_filename("")
        io.set_log_filename("")
        theme.apply()
        self._player, self._painter = player, Painter(context)
        self.panel, self.is_hidden = Panel(player), False

    def lay_out(self, points: tuple[float, float], pixels: tuple[int, ...], elapsed: float) -> None:
        """Run the widgets on the input so far."""
        io, player = imgui.get_io(), self._player
        io.display_size, io.delta_time = imgui.ImVec2(*points), max(elapsed, 1e-6)
        io.display_framebuffer_scale = imgui.ImVec2(pixels[0] / points[0], pixels[1] / points[1])
        imgui.new_frame()
        if player.world is not None:
            if not self.is_hidden:
                self.panel.show(player.world)
            if not io.want_capture_mouse:
                player.view = _steered(player.view, io)
            if not io.want_text_input:
                self._keys()
        self._notices()
        imgui.render()

    @property
    def view(self) -> View:
        """The player's view, centred on what the panel leaves free."""
        covered = 0.0 if self.is_hidden else (WIDTH + MARGIN) / imgui.get_io().display_size.x
        return replace(self._player.view, lens_shift=min(covered, 0.5))

    @property
    def is_in_use(self) -> bool:
        io = imgui.get_io()
        return io.want_capture_mouse or io.want_text_input

    def draw(self, target: moderngl.Framebuffer) -> None:
        self._painter.paint(imgui.get_draw_data(), target)

    def _keys(self) -> None:
        player = self._player
        player.paused ^= imgui.is_key_pressed(imgui.Key.space, repeat=False)
        self.is_hidden ^= imgui.is_key_pressed(imgui.Key.h, repeat=False)
        if imgui.is_key_pressed(imgui.Key.period):
            player.step_once()
        if imgui.is_key_pressed(imgui.Key.r, repeat=False):
            player.reset()
        if player.world and imgui.is_key_pressed(imgui.Key.home):
            player.view = View.of(player.world.scene.camera)

    def _notices(self) -> None:
        player, (width, height) = self._player, imgui.get_io().display_size
        is_compiling, hints = (
            player.progress < 1,
            imgui.get_time() < _HINT_SECONDS and not self.is_hidden,
        )
        if not (is_compiling or player.error or player.meter.is_slow or hints):
            return
        if player.world is None:
            imgui.set_next_window_pos((width / 2, height / 2), pivot=(0.5, 0.5))
            imgui.set_next_window_size((360, 0))
        else:
            imgui.set_next_window_pos((width - MARGIN, height - MARGIN), pivot=(1, 1))
        imgui.begin("notices", flags=_NOTICE)
        imgui.push_text_wrap_pos(560)
        if is_compiling:
            imgui.text("Compiling for this processor. It happens only once.")
            imgui.progress_bar(max(player.progress, 0.03), (340, 6), "")
        elif player.error:
            imgui.text_colored(theme.WARNING, player.error)
        elif player.meter.is_slow:
            imgui.text_colored(
                theme.ACCENT,
                f"Too heavy for this machine: running at {player.meter.pace:.0%} speed",
            )
        else:
            imgui.text_disabled(_HINT)
        imgui.pop_text_wrap_pos()
        imgui.end()


def _steered(view: View, io: imgui.IO) -> View:
    # A press may come in the same frame as the move that brought the pointer there.
    left, right, middle = (
        imgui.is_mouse_down(b) and not imgui.is_mouse_clicked(b) for b in range(3)
    )
    across, down = io.mouse_delta.x / io.display_size.y, io.mouse_delta.y / io.display_size.y
    if right or middle or (left and io.key_shift):
        view = view.panned(across, down)
    elif left:
        view = view.orbited(across, down)
    return view.zoomed(io.mouse_wheel) if io.mouse_wheel else view
