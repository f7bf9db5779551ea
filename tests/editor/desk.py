"""The editor with no window: injected input, and a small picture."""

from imgui_bundle import imgui

from sandbox.editor.document import Document
from sandbox.editor.overlay import Overlay
from sandbox.editor.playback import Playback
from sandbox.editor.pointer import Lens
from sandbox.editor.state import EditorState
from sandbox.render import quality
from sandbox.render.camera import matrices_of
from sandbox.render.frame import Shot
from sandbox.render.pipeline import Pipeline
from sandbox.world import instant_of

SIZE = (1280, 720)


def bench_of(source, readiness=lambda scene: 1.0):
    bench = EditorState(Playback(readiness))
    bench.shelf.show(source if isinstance(source, Document) else Document.of(source))
    settle(bench), settle(bench)
    return bench


def settle(bench, seconds=0.0):
    """One frame, as far as the bench is concerned."""
    bench.player.update(seconds, 10)
    bench.refresh(is_busy=False)


class Desk:
    def __init__(self, context, source):
        self.bench, self.pipeline = bench_of(source), Pipeline(context)
        self.overlay = Overlay(context, self.bench, self.pipeline.depth_at)
        self.screen = context.simple_framebuffer((96, 54))
        self.frame()

    def frame(self, seconds=1 / 60, draws=True):
        self.overlay.lay_out(SIZE, self.screen.size, seconds)
        self.bench.player.update(seconds, 10)
        if draws:
            size, rough = self.screen.size, quality.LOW._replace(shadow_size=64)
            shot = Shot(
                instant_of(self.bench.world), matrices_of(self.overlay.view, size), size, rough
            )
            self.pipeline.draw(shot, self.screen, self.overlay.aids())
        self.overlay.draw(self.screen)

    def move(self, place):
        imgui.get_io().add_mouse_pos_event(*place)
        self.frame()

    def button(self, is_down, number=0):
        imgui.get_io().add_mouse_button_event(number, is_down)
        self.frame()

    def drag(self, start, *way, button=0):
        self.move(start)
        self.button(True, button)
        for place in way:
            self.move(place)
        self.button(False, button)
        self.frame(0.4)

    def spot(self, point):
        return Lens(self.overlay.view, SIZE).project(point)[0][0].tolist()
