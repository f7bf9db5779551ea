"""What scripts see of an emitter."""

from dataclasses import replace

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths import colors
from sandbox.simulation.event_columns import Events
from sandbox.simulation.events import EventKind
from sandbox.simulation.handles import Handle
from sandbox.systems.emitters.actor import EmitterActor


class Particles(Handle[EmitterActor]):
    """An emitter's live particles, in a repeatable but unspecified order. Arrays are copies."""

    def __len__(self) -> int:
        return self._actor.count

    def __repr__(self) -> str:
        return f"<Particles: {len(self)} alive, {self.born} born, {self.dropped} dropped>"

    @property
    def device(self) -> str:
        """Where they are: "cpu" or "gpu"."""
        return "gpu" if self._actor.gpu else "cpu"

    @property
    def born(self) -> int:
        """How many have ever been born."""
        return self._actor.born

    @property
    def dropped(self) -> int:
        """How many births were refused because `max_particles` were alive."""
        return self._actor.dropped

    @property
    def position(self) -> Array:
        """(n, 3), m."""
        return self._column("position").T

    @property
    def velocity(self) -> Array:
        """(n, 3), m/s."""
        return self._column("velocity").T

    @property
    def age(self) -> Array:
        """(n,), s."""
        return self._column("age").ravel()

    @property
    def lifetime(self) -> Array:
        """(n,), s."""
        return self._column("lifetime").ravel()

    @property
    def id(self) -> Array:
        """(n,): each particle's number in the order of birth, from 0."""
        return self._whole_ids(self._column("id").ravel())

    @property
    def size(self) -> Array:
        """(n,), m, at birth."""
        return self._column("size").ravel()

    @property
    def opacity(self) -> Array:
        """(n,), at birth."""
        return self._column("opacity").ravel()

    @property
    def color(self) -> Array:
        """(n, 3), sRGB from 0 to 1, at birth."""
        return colors.unpacked(self._column("color")[0]) / 255

    @property
    def burnt(self) -> Array:
        """(n,): the share of each that has burnt, if they are flammable."""
        return self._column("burn")[1] if "burn" in self._actor.pool else np.zeros(len(self))

    @property
    def births(self) -> Events:
        """Those of the last step, and of any `burst` since."""
        return self._events("birth")

    @property
    def deaths(self) -> Events:
        """Those of the last step."""
        return self._events("death")

    @property
    def hits(self) -> Events:
        """Each one's hardest of the last step on colliders, and on bodies. Resting is no hit."""
        return self._events("collision")

    def _column(self, name: str) -> Array:
        return self._actor.particles[name].copy()

    def _events(self, kind: EventKind) -> Events:
        events = Events.of(self._actor.shared.events.read(kind, self._actor.name))
        return replace(events, id=self._whole_ids(events.id))

    def _whole_ids(self, low_bits: Array) -> Array:
        """Only 32 bits are stored. The rest follow from the number born."""
        newest = self.born - 1
        ids: Array = newest - (newest - low_bits.astype(np.int64)) % 2**32
        return ids
