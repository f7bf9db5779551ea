"""What a scene's named objects have in common."""

from abc import ABC, abstractmethod
from copy import copy
from typing import ClassVar, Self

from sandbox.schema.declarations import declare, param
from sandbox.schema.values import Names, Switch

MASSES = (1e-31, 1e32)  # kg, from under an electron to some tens of suns
MOVING = ("emitters", "bodies", "gases")  # The sections whose objects share their names.


@declare
class SceneObject:
    enabled: Switch = param(True, "Turn it off without losing its settings")


@declare
class Effector(SceneObject):
    """An object that acts on emitters, bodies and gases."""

    targets: Names | None = param(
        None, "What it acts on; absent means all", advanced=True, refers_to=MOVING
    )

    def acts_on(self, name: str) -> bool:
        return self.enabled and (self.targets is None or name in self.targets)


class Timed(ABC):
    """An object that acts at set times."""

    timed_by: ClassVar[str]  # The key, in seconds, that delays all of them.

    @abstractmethod
    def cues(self) -> tuple[object, ...]:
        """What it has to do, such as its bursts."""

    @abstractmethod
    def is_late(self, time: float) -> bool:
        """Whether some cue would never be seen, if it were added to a world at this time."""

    def delayed(self, seconds: float) -> Self:
        later = copy(self)
        object.__setattr__(later, self.timed_by, getattr(self, self.timed_by) + seconds)
        return later
