"""Notifications: progress, errors, and non-modal questions."""

from collections.abc import Callable

from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.state import EditorState
from sandbox.export.frame_renderer import render_job

_WIDTH, _MAX_LINES = 520, 8


def waiting(progress: float, centre: tuple[float, float] | None = None) -> None:
    width, height = imgui.get_io().display_size
    theme.begin_panel(
        "waiting", centre or (width / 2, height / 2), (360, 0), (0.5, 0.5), takes_input=False
    )
    _progress(progress)
    imgui.end()


def notices(editor: EditorState, corner: tuple[float, float]) -> None:
    """`corner` is the bottom right."""
    playback, documents, document = editor.playback, editor.documents, editor.playback.document
    errors = [playback.error, *editor.world.messages, *documents.recovery.problems]
    errors.append(editor.drawing_problem)
    errors.append(document.error and f"{document.error}\nThe last good scene is playing.")
    slow = f"Too heavy for this machine: running at {playback.profiler.pace:.0%} speed" * (
        playback.profiler.is_slow and not editor.is_home
    )
    lines = [(theme.WARNING, text) for text in errors if text and text != editor.dismissed]
    lines += [(theme.ACCENT, text) for text in (editor.notice, slow) if text]
    questions: dict[str, dict[str, Callable[[], None]]] = {}
    if found := documents.recovery.found:
        text = f"Unsaved edits to {', '.join(each.title for each in found)} were left last time."
        questions[text] = {
            "Recover": documents.recover,
            "Discard": documents.recovery.discard_found,
        }
    if document.conflicting:
        questions[f"{document.path} has changed, and you have unsaved edits."] = {
            "Load the file###reload": lambda: documents.resolve_conflict(document, keep_mine=False),
            "Keep mine###keep": lambda: documents.resolve_conflict(document, keep_mine=True),
        }
    tasks, share = editor.exports.tasks, playback.resimulated
    has_buttons = bool(questions or tasks) or share is not None
    if not (lines or has_buttons or playback.progress < 1):
        return
    theme.begin_panel("notices", corner, pivot=(1, 1), takes_input=has_buttons)
    imgui.push_text_wrap_pos(min(_WIDTH, corner[0] - 80))
    if playback.progress < 1:
        _progress(playback.progress)
    for color, text in lines:
        imgui.text_colored(color, "\n".join(text.split("\n")[:_MAX_LINES]))
    if share is not None:
        imgui.text(f"Simulating again up to {playback.wanted_time:.2f} s")
        imgui.progress_bar(share, (260, imgui.get_frame_height()))
        imgui.same_line()
        if imgui.button("Cancel##resimulation"):
            playback.stop_resimulating()
    for task in tasks:
        name = task.job.output.name if task.work is render_job else "The view"
        imgui.text(f"{name}: {task.stage.lower()}")
        imgui.progress_bar(task.fraction, (260, imgui.get_frame_height()))
        imgui.same_line()
        if imgui.button(f"Cancel##{id(task)}"):
            task.cancel()
    for text, answers in questions.items():
        imgui.text(text)
        for label, answer in answers.items():
            if imgui.button(label):
                answer()
            imgui.same_line()
        imgui.new_line()
    imgui.pop_text_wrap_pos()
    imgui.end()


def _progress(fraction: float) -> None:
    imgui.text("Compiling for this processor. It happens only once.")
    imgui.progress_bar(max(fraction, 0.03), (340, 6), "")
