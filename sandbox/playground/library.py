"""Reading materials. Each is a scene file with a `material` table."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from sandbox import limits
from sandbox.errors import Problem, SceneError
from sandbox.files.access import bundled_folder
from sandbox.scene.document import Scene, origin_of
from sandbox.scene.lines import LineIndex
from sandbox.scene.loading import load
from sandbox.scene.material import Material
from sandbox.schema import paths, tree
from sandbox.systems.rigid.body import Rigid


def material_of(scene: Scene) -> Material:
    assert scene.material
    return scene.material


@cache
def bundled_materials() -> Mapping[str, Scene]:
    files = (bundled_folder("assets") / "materials").glob("*.toml")
    return _in_order({file.stem: load_material(file) for file in files})


def materials_with(folder: Path) -> tuple[Mapping[str, Scene], list[str]]:
    """With those in a user's folder, which replace any of the same name. Also what is wrong."""
    found, problems = dict(bundled_materials()), []
    files = files_in(folder)
    for file, stamp in list(files.items())[: limits.MATERIALS]:
        name = file.stem.encode(errors="replace").decode()  # A file's name may not be UTF-8.
        try:
            found[name.replace("#", "-")] = _loaded(file, stamp)
        except SceneError as error:
            problems.append(str(error))
    if len(files) > limits.MATERIALS:
        problems.append(f"{folder}: only the first {limits.MATERIALS} materials are read")
    return _in_order(found), problems


def files_in(folder: Path) -> dict[Path, Hashable]:
    """Each with a stamp, which changes when it does.

    Names that begin with a dot are an editor's drafts, or the resource forks of macOS.
    """
    try:
        stamps = dict.fromkeys(sorted(folder.glob("[!.]*.[tT][oO][mM][lL]")), (0, 0))
    except OSError:
        return {}
    for file in stamps:
        with suppress(OSError):  # Reading it will say what is wrong.
            status = file.stat()
            stamps[file] = status.st_mtime_ns, status.st_size
    return dict(stamps)


@lru_cache(maxsize=limits.MATERIALS)
def _loaded(path: Path, stamp: Hashable) -> Scene:
    """When one file changes, the others are not read again."""
    return load_material(path)


def load_material(path: Path) -> Scene:
    """Raises `SceneError`."""
    scene = load(path)
    if problems := list(problems_of(scene)):
        index = LineIndex(origin_of(scene).text)
        lines = [index.line_of(paths.parse(each.path)) for each in problems]
        placed = zip(problems, lines, strict=True)
        raise SceneError(*(each._replace(file=str(path), line=line) for each, line in placed))
    return scene


def problems_of(scene: Scene) -> Iterator[Problem]:
    """What keeps a valid scene from being a material."""
    if (material := scene.material) is None:
        yield Problem("material", "this table is missing, so the file is only a scene")
        return
    if scene.tracks:
        yield Problem("tracks", "a material cannot have any")
    if material.use == "pour":
        if material.emitter is None:
            yield Problem("material.emitter", "name the emitter to pour")
        elif not scene.emitters[material.emitter].rate:
            yield Problem(
                paths.text(("emitters", material.emitter, "rate")),
                "it pours at this rate, so give it one",
            )
        if material.objects:
            yield Problem("material.objects", "what is poured builds none")
    elif material.use != "erase" and not material.objects:
        yield Problem("material.objects", "name what a stroke builds")
    elif material.use in ("stack", "row"):
        body = scene.bodies.get(material.objects[0])
        if len(material.objects) > 1 or not isinstance(body, Rigid) or body.node_count > 1:
            yield Problem("material.objects", f"a {material.use} needs one rigid body of one piece")
    for path in material.stretch:
        if number_at(scene, path) is None:
            yield Problem("material.stretch", f"there is no number at {path}")


def number_at(scene: Scene, path: str) -> float | None:
    try:
        keys = paths.parse(path)
    except SceneError:
        return None
    node = tree.descend(tree.root(scene), keys)
    value, rest = node.value, keys[len(node.keys) :]
    if isinstance(value, tuple) and len(rest) == 1 and rest[0] in range(len(value)):
        value, rest = value[int(rest[0])], ()
    return value if not rest and type(value) in (int, float) else None


def _in_order(materials: Mapping[str, Scene]) -> dict[str, Scene]:
    return dict(sorted(materials.items(), key=lambda each: (material_of(each[1]).order, each[0])))
