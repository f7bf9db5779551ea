"""How the inspector arranges a table's keys: under headings, or as the answers to a search."""

import inspect
from collections.abc import Iterator, Sequence

from sandbox.schema import tree


def by_heading(node: tree.Node, skip: Sequence[str]) -> dict[str, list[tree.Node]]:
    """Those with no heading, such as its position, come first."""
    headings, groups = _headings(type(node.value)), {"": list[tree.Node]()}
    for row in tree.children(node):
        if row.keys[-1] not in skip:
            groups.setdefault(headings.get(str(row.keys[-1]), ""), []).append(row)
    return {heading: rows for heading, rows in groups.items() if rows}


def matching(node: tree.Node, skip: Sequence[str], query: str) -> list[tree.Node]:
    """The keys at any depth whose names have all its words, or else those whose help has."""
    words = query.lower().replace("_", " ").replace("colour", "color").split()
    rows = [row for row in tree.children(node) if row.keys[-1] not in skip]

    def found(row: tree.Node, in_help: bool) -> Iterator[tree.Node]:
        text = " ".join(map(str, row.keys[len(node.keys) :]))
        text += f" {row.about.help}".replace("colour", "color") if row.about and in_help else ""
        if row.about and all(word in text.lower() for word in words):
            yield row  # It is shown with all that is under it.
        else:
            yield from (each for child in tree.children(row) for each in found(child, in_help))

    by_name = [each for row in rows for each in found(row, False)]
    return by_name or [each for row in rows for each in found(row, True)]


def _headings(declaration: type) -> dict[str, str]:
    """The heading of each key: its base class's docstring, if that is a bare title."""
    found: dict[str, str] = {}
    for base in declaration.__mro__:
        title = vars(base).get("__doc__") or "."
        is_title = not title.endswith((".", ")")) and "\n" not in title
        found = dict.fromkeys(inspect.get_annotations(base), title if is_title else "") | found
    return found
