"""A lesson's labels can be read, and its arrows told from the gizmo's."""

from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.gizmo import im_guizmo
from tests.editor import headless


def test_a_small_window_keeps_whole_titles_and_a_pick_thins_the_gizmo(context, monkeypatch):
    monkeypatch.setattr(headless, "SIZE", (1100, 700))
    app, texts = headless.HeadlessEditor(context, "resonance"), list[str]()
    editor = app.editor
    editor.playback.paused, editor.selection = True, ("bodies", "tuned")
    app.overlay.mouse.select_tool("select")
    app.frame(draws=False)
    assert im_guizmo.get_style().translation_line_arrow_size > 0
    editor.world.step(60)
    editor.selection = None
    app.drag(app.to_screen(editor.world.bodies["tuned"].position[1]))
    monkeypatch.setattr(imgui, "text_unformatted", texts.append)
    monkeypatch.setattr(theme, "tag", lambda text, *_: texts.append(text))
    app.frame(draws=False)
    assert im_guizmo.get_style().translation_line_arrow_size == 0
    assert {plot.title for plot in editor.world.scene.plots.values()} <= set(texts)
    assert any(text.startswith("spring to node 0 = ") for text in texts)
