"""A body's pieces as gravitation, charge and flocks see them: a particle at each centre."""

from sandbox.simulation.colliders import Filter
from sandbox.simulation.groups import GroupState, ParticleGroup
from sandbox.systems.rigid.actor import RigidBody


class PieceGroup(ParticleGroup):
    def __init__(self, actor: RigidBody) -> None:
        self._actor = actor

    def state(self) -> GroupState | None:
        actor, solids = self._actor, self._actor.state.solids
        if not actor.is_running:
            return None
        colliders = actor.shared.colliders.select(actor.name, Filter.ALL_AS_SOLID)
        position, velocity = solids["position"].T.copy(), solids["velocity"].T.copy()
        return GroupState(position, velocity, actor.forces.matter, colliders)
