"""From raw data to a scene, or to a list of all that is wrong with it."""

from itertools import chain
from pathlib import Path
from typing import Any

import pydantic

from sandbox.errors import Problem, SceneError
from sandbox.scene import relations
from sandbox.scene.document import FORMAT, ROOT, Origin, Scene, with_footprint, with_origin
from sandbox.scene.play import Control
from sandbox.schema import assets, tree
from sandbox.schema.forms import LARGEST, validate
from sandbox.schema.validation_errors import from_pydantic, raise_errors


def build(
    data: dict[str, Any], origin: Origin, *also_in: Path, exempt: tuple[Control, ...] = ()
) -> Scene:
    """Raises a `SceneError` with every problem. Parts that are already validated are kept.

    Files are looked for beside the scene, and then `also_in` other folders. Controls that are
    `exempt` need not lead anywhere.
    """
    version = data.get("format")
    if type(version) is int and FORMAT < version < LARGEST:
        newer = f"this scene is in format {version}, and this version reads up to {FORMAT}: upgrade"
        raise SceneError(Problem("format", newer))
    raise_errors(relations.count_errors(data))
    try:
        with assets.relative_to(origin.folder or Path(), *also_in):
            scene: Scene = validate(Scene, data)
    except pydantic.ValidationError as error:
        own = from_pydantic(error, tree.Node((), data, ROOT, None))
        raise_errors(chain(own, relations.name_errors(data)))
    return with_footprint(with_origin(scene, origin), relations.check(scene, exempt))
