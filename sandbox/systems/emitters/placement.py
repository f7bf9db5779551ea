"""Which emitters are stepped on the GPU. It follows from the scene and the log alone."""

from collections.abc import Iterable, Mapping

from sandbox.forces.gpu import why_not_on_gpu
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.burning import can_be_quenched

# For `auto`. An emitter's dispatches cost the CPU about as much as stepping this many would.
WORTHWHILE = 100_000
WORTHWHILE_TOGETHER = 5000  # Under a mutual force, which costs far more for each.
WORTHWHILE_SOLVED = 20_000  # All the drops and grains together.


def obstacle(actor: EmitterActor, extra: int = 0) -> str:
    """What keeps an emitter from the GPU, however much it would gain there."""
    forces, shared = actor.forces, actor.shared
    if actor.settings.flammable:
        return "it is flammable"
    if actor.settings.melts_above or can_be_quenched(actor):
        return "it can melt" if actor.settings.melts_above else "it can be quenched"
    if actor.settings.linger_seconds:
        return "its trails linger"
    if actor.is_rooted:
        return why_not_on_gpu(forces) or ("it feels a mutual force" * forces.has_mutual_field)
    if forces.medium and actor.colliders().has_sticky:
        return f"it is in {forces.medium}, and can stick"
    if forces.medium and "path" in actor.settings.triggers:
        return f"it is in {forces.medium}, and has children on its paths"
    if forces.has_mutual_field and (
        reason := shared.fields.why_not_on_gpu(actor.name, actor.pool.count + extra)
    ):
        return reason
    for name, group in shared.groups.of_nodes.items():
        if group.meets(actor.name):
            return f"it can hit the soft body {name}"
    return "it can push a collider" if actor.colliders().is_pushable else why_not_on_gpu(forces)


def why_not(actor: EmitterActor, actors: Mapping[str, EmitterActor], extra: int = 0) -> str:
    """Why it is not worth moving to the GPU, or cannot be, if it is to have `extra` more.

    Births pass from the CPU to the GPU without a wait, but not back. So its descendants go too.
    """
    is_solved = _is_solved(actor)
    count = _count_of(actor, extra)
    if is_solved:
        count += sum(_count_of(each, 0) for each in solved_among(actors) if each is not actor)
    least = WORTHWHILE_TOGETHER if actor.forces.has_mutual_field else WORTHWHILE
    least = min(least, WORTHWHILE_SOLVED) if is_solved else least
    if reason := actor.shared.devices.why_not(count, least) or obstacle(actor, extra):
        return reason
    family = family_of([actor], actors)
    if stuck := next((each.name for each in family if obstacle(each)), ""):
        return f"its descendant {stuck} is on the CPU"
    return _obstacle_to_solving(actors, extra) if any(map(_is_solved, family)) else ""


def solved_among(actors: Mapping[str, EmitterActor]) -> list[EmitterActor]:
    """Those that are grains or a liquid. They are all on one device."""
    return [*filter(_is_solved, actors.values())]


def _is_solved(actor: EmitterActor) -> bool:
    return bool(actor.forces.medium) and not actor.is_rooted


def _count_of(actor: EmitterActor, extra: int) -> int:
    return WORTHWHILE if actor.gpu else max(actor.pool.count + extra, actor.settings.most_births)


def _obstacle_to_solving(actors: Mapping[str, EmitterActor], extra: int) -> str:
    solved = solved_among(actors)
    shared = solved[0].shared
    stuck = [name for name, group in shared.groups.of_nodes.items() if group.medium]
    stuck += [each.name for each in family_of(solved, actors) if obstacle(each)]
    if stuck:
        return f"it is solved along with {stuck[0]}, which is on the CPU"
    return shared.why_medium_not_on_gpu(extra)


def family_of(
    parents: Iterable[EmitterActor], actors: Mapping[str, EmitterActor]
) -> list[EmitterActor]:
    """They and all their descendants."""
    family = list(parents)
    seen = set(family)
    for member in family:  # It grows as it is read.
        children = dict.fromkeys(actors[child.emitter] for child in member.settings.children)
        family += [child for child in children if child not in seen]
        seen.update(children)
    return family
