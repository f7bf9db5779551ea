"""The order in which parents and their children are taken."""

from collections.abc import Iterator, Mapping
from graphlib import TopologicalSorter

from sandbox.systems.emitters.emitter import Emitter


def generations(emitters: Mapping[str, Emitter]) -> Iterator[tuple[str, ...]]:
    """Emitters' names in groups, each after all the groups that hold its parents."""
    family = TopologicalSorter[str](dict.fromkeys(emitters, ()))
    for name, emitter in emitters.items():
        for child in emitter.children:
            family.add(child.emitter, name)
    family.prepare()
    while family.is_active():
        yield (ready := family.get_ready())
        family.done(*ready)
