"""Which part of a file each part of an edited scene came from.

Scenes keep no record of their edits, so this is a guess. It decides where comments go, and never
what a value is.
"""

from difflib import SequenceMatcher
from typing import Any

from sandbox.scene.writing import is_section
from sandbox.schema.paths import Keys

_MOST_ALIGNED = 1000  # items. Aligning may take the square of their number.


def counterparts(old: Any, new: Any, keys: Keys) -> dict[Any, Any]:
    """For the two tables or lists at `keys`: the old key or index of each new one that has one."""
    if isinstance(new, list):
        return _aligned(old, new)
    kept = {key: key for key in new if key in old}
    return kept | _renamed(old, new) if is_section(keys) else kept


def _aligned(old: list[Any], new: list[Any]) -> dict[int, int]:
    if max(len(old), len(new)) > _MOST_ALIGNED:
        return {number: number for number in range(min(len(old), len(new)))}
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)))
    return {
        now: was
        for _, old_start, old_end, start, end in matcher.get_opcodes()
        for now, was in zip(range(start, end), range(old_start, old_end), strict=False)
    }


def _renamed(old: dict[str, Any], new: dict[str, Any]) -> dict[str, str]:
    """An added object is a removed one under a new name, if they are more alike than not."""
    gone, found = {name: old[name] for name in old if name not in new}, {}
    for name in new:
        if gone and name not in old:
            likeness = {was: _likeness(value, new[name]) for was, value in gone.items()}
            if likeness[was := max(likeness, key=likeness.__getitem__)] >= 0.5:
                found[name] = was
                del gone[was]
    return found


def _likeness(old: Any, new: Any) -> float:
    """The share of the new object's values that the old one has."""
    old, new = as_table(old), as_table(new)
    if old.get("type", "").lower() != new.get("type", "").lower():
        return 0.0
    shared = sum(key == "type" or old.get(key) == value for key, value in new.items())
    return shared / len(new) if new else float(not old)


def as_table(value: Any) -> Any:
    """An object may be written as its type alone."""
    return {"type": value} if isinstance(value, str) else value
