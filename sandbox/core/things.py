"""What a scene's named things have in common."""

from sandbox.core.declarations import declare, param
from sandbox.core.values import Names, Switch

MASSES = (1e-30, 1e32)


@declare
class Thing:
    enabled: Switch = param(True, "Turn it off without losing its settings")


@declare
class Influence(Thing):
    """A thing that acts on emitters and bodies."""

    targets: Names | None = param(
        None, "What it acts on; absent means all", advanced=True, refers_to=("emitters", "bodies")
    )

    def acts_on(self, name: str) -> bool:
        return self.enabled and (self.targets is None or name in self.targets)
