"""Reading scenes from files and text."""

import os
import re
import tomllib
from contextvars import ContextVar
from pathlib import Path

from sandbox import limits
from sandbox.errors import Problem, SceneError, suggest
from sandbox.files.access import as_typed, bundled_folder, read_text
from sandbox.scene import validation
from sandbox.scene.document import ROOT, Origin, Scene
from sandbox.scene.effects import EffectSource
from sandbox.scene.lines import LineIndex, line_too_deep
from sandbox.schema import paths, tree

BUNDLED_FOLDER = bundled_folder("assets") / "scenes"
_DEEPEST_EFFECT = 8

# The files that are being read, outermost first, and each effect's scene or error so far.
_reading = ContextVar[tuple[tuple[Path, ...], dict[Path, Scene | str]] | None](
    "reading", default=None
)


def bundled() -> list[str]:
    """The names of the scenes that come with the sandbox."""
    return sorted(path.stem for path in BUNDLED_FOLDER.glob("*.toml"))


def load(source: str | os.PathLike[str]) -> Scene:
    """Read a scene by its bundled name or its path. Raises `SceneError`."""
    is_bundled = isinstance(source, str) and source.lower() in bundled()
    path = BUNDLED_FOLDER / f"{str(source).lower()}.toml" if is_bundled else as_typed(source)
    try:
        text = read_text(path, limits.SCENE_BYTES)
    except FileNotFoundError:
        raise SceneError(Problem("", _not_found(path), str(source))) from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SceneError(Problem("", f"cannot be read: {cause}", str(source))) from error
    including, read = _reading.get() or ((), {})
    token = _reading.set(((*including, path.resolve()), read))
    try:
        return _parse(text, path)
    finally:
        _reading.reset(token)


def _read_effect(path: Path) -> Scene:
    including, read = _reading.get() or ((), {})
    if path in including:
        loop = " -> ".join(each.name for each in (*including[including.index(path) :], path))
        raise ValueError(f"it includes itself: {loop}")
    if len(including) > _DEEPEST_EFFECT:
        raise ValueError(f"effects are nested too deeply: the limit is {_DEEPEST_EFFECT} levels")
    if path not in read:
        try:
            read[path] = load(path)
        except SceneError as error:
            read[path] = str(error.problems[0]._replace(file=None))
    if isinstance(found := read[path], str):
        raise ValueError(found)
    return found


EffectSource.read_scene = _read_effect


def loads(text: str) -> Scene:
    """Read a scene from TOML text. Files that it names are relative to the current folder."""
    if not isinstance(text, str):
        raise SceneError(Problem("", f"expected TOML text, got {type(text).__name__}"))
    if len(text) > limits.SCENE_BYTES:
        raise SceneError(
            Problem("", f"it is over {limits.in_words(limits.SCENE_BYTES)}, the limit")
        )
    return _parse(text.removeprefix("\ufeff").replace("\r\n", "\n"), None)


def _not_found(path: Path) -> str:
    if path.suffix or len(path.parts) > 1:
        nearby = suggest(path.name, sorted(file.name for file in path.parent.glob("*.toml")))
        return f"no such file: {nearby}" if nearby.endswith("?") else "no such file"
    if path.with_suffix(".toml").is_file():
        return f"no such file or bundled scene: did you mean {path}.toml?"
    return f"no such file or bundled scene: {suggest(path, bundled())}"


def _parse(text: str, path: Path | None) -> Scene:
    file = None if path is None else str(path)
    if line := line_too_deep(text, limits.NESTING):
        cause = f"it is nested too deeply: the limit is {limits.NESTING} levels"
        raise SceneError(Problem("", cause, file, line))
    try:
        data = tree.respelled(ROOT, tomllib.loads(text))
    except ValueError as error:
        raise SceneError(_syntax_problem(error, text)._replace(file=file)) from None
    try:
        return validation.build(data, Origin(text, path and path.absolute().parent))
    except SceneError as error:
        index = LineIndex(text)
        placed = [
            problem._replace(file=file, line=index.line_of(paths.parse(problem.path)))
            for problem in error.problems
        ]
        raise SceneError(*sorted(placed, key=lambda problem: problem.line or 0)) from None


def _syntax_problem(error: Exception, text: str) -> Problem:
    cause, _, place = str(error).partition(" (at ")
    lines = text.rstrip("\n").split("\n")
    number = (
        min(int(found[1]), len(lines)) if (found := re.match(r"line (\d+)", place)) else len(lines)
    )
    written = "".join(filter(str.isprintable, lines[number - 1].strip()[:60]))
    return Problem(
        "", f"not valid TOML: {cause[0].lower()}{cause[1:]}, in `{written}`", line=number
    )
