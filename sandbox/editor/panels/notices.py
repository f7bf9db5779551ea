"""What the window has to say: progress, errors, and questions that can wait."""

from collections.abc import Callable

from imgui_bundle import imgui

from sandbox.editor import theme
from sandbox.editor.state import EditorState
from sandbox.export.frame_renderer import film

_WIDTH, _MOST_LINES = 520, 8


def waiting(progress: float) -> None:
    width, height = imgui.get_io().display_size
    theme.begin_panel("waiting", (width / 2, height / 2), (360, 0), (0.5, 0.5), takes_input=False)
    _progress(progress)
    imgui.end()


def notices(bench: EditorState, corner: tuple[float, float]) -> None:
    """`corner` is the bottom right."""
    player, shelf, document = bench.player, bench.shelf, bench.player.document
    errors = [player.error, *bench.world.messages, *shelf.recovery.problems]
    errors.append(document.error and f"{document.error}\nThe last good scene is playing.")
    slow = (
        f"Too heavy for this machine: running at {player.meter.pace:.0%} speed"
        * player.meter.is_slow
    )
    lines = [(theme.WARNING, text) for text in errors if text]
    lines += [(theme.ACCENT, text) for text in (bench.notice, slow) if text]
    questions: dict[str, dict[str, Callable[[], None]]] = {}
    if found := shelf.recovery.found:
        text = f"Unsaved edits to {', '.join(each.title for each in found)} were left last time."
        questions[text] = {"Recover": shelf.recover, "Discard": shelf.recovery.forget_found}
    if document.rival:
        questions[f"{document.path} has changed, and you have unsaved edits."] = {
            "Load the file###reload": lambda: shelf.take_rival(document, keep_mine=False),
            "Keep mine###keep": lambda: shelf.take_rival(document, keep_mine=True),
        }
    errands = bench.exports.errands
    if not (lines or questions or errands or player.progress < 1):
        return
    theme.begin_panel("notices", corner, pivot=(1, 1), takes_input=bool(questions or errands))
    imgui.push_text_wrap_pos(min(_WIDTH, corner[0] - 80))
    if player.progress < 1:
        _progress(player.progress)
    for color, text in lines:
        imgui.text_colored(color, "\n".join(text.split("\n")[:_MOST_LINES]))
    for errand in errands:
        name = errand.job.output.name if errand.work is film else "The view"
        imgui.text(f"{name}: {errand.stage.lower()}")
        imgui.progress_bar(errand.share, (260, imgui.get_frame_height()))
        imgui.same_line()
        if imgui.button(f"Cancel##{id(errand)}"):
            errand.cancel()
    for text, answers in questions.items():
        imgui.text(text)
        for label, answer in answers.items():
            if imgui.button(label):
                answer()
            imgui.same_line()
        imgui.new_line()
    imgui.pop_text_wrap_pos()
    imgui.end()


def _progress(share: float) -> None:
    imgui.text("Compiling for this processor. It happens only once.")
    imgui.progress_bar(max(share, 0.03), (340, 6), "")
