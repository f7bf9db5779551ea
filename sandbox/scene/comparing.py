"""The same scene with other values, to be run beside it."""

from collections.abc import Sequence
from typing import Any

from sandbox.scene.document import Scene
from sandbox.scene.edits import with_values
from sandbox.schema import paths, tree

Values = Sequence[tuple[str, Any]]  # Paths, and what the right side has there.
_LONGEST_VALUE = 40  # characters


def other_side(scene: Scene, values: Values) -> Scene:
    """Raises `SceneError` if they do not suit it."""
    return with_values(scene, list(values))


def label_of(scene: Scene, values: Values) -> str:
    """What one side's scene has at those paths, a line for each."""
    lines = []
    for path, _ in values:
        keys = paths.parse(path)
        node = tree.descend(tree.root(scene), keys)
        value = node.value if node.keys == keys else _part_of(node, keys)
        if value is None and len(keys) == 3 and (keys[0], keys[2]) == ("bodies", "solver"):
            value = getattr(scene.bodies.get(str(keys[1])), "chosen_solver", None)
        unit = f" {node.about.unit}" if node.about and node.about.unit and value is not None else ""
        name = paths.text(keys[1:] if len(keys) > 2 else keys)
        lines.append(f"{name} = {_text(value)[:_LONGEST_VALUE]}{unit}")
    return "\n".join(lines)


def _part_of(node: tree.Node, keys: paths.Keys) -> Any:
    """Of a vector. None if the scene lacks the table that the path goes through."""
    is_part = isinstance(node.value, tuple) and node.keys == keys[:-1]
    return node.value[int(keys[-1])] if is_part and int(keys[-1]) < len(node.value) else None


def _text(value: Any) -> str:
    match value:
        case None:
            return "default"
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.10g}"
        case tuple():
            return f"[{', '.join(map(_text, value[:_LONGEST_VALUE]))}]"
        case str() | int():
            return str(value)
    return str(getattr(value, "type", "on"))
