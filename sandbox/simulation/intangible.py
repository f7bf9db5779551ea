"""Bodies that nothing can hit."""

from typing import Self

from pydantic import model_validator

from sandbox.errors import InvalidValueError
from sandbox.schema.declarations import declare
from sandbox.simulation.bodies import BaseBody


@declare
class IntangibleBody(BaseBody):
    """It feels forces, but is no collider, reports no events and follows no path."""

    @model_validator(mode="after")
    def _has_only_keys_that_work(self) -> Self:
        for key in ("children", "sounds"):
            if getattr(self, key):
                raise InvalidValueError((key,), f"{self.type} have no hits to answer")
        if self.motion:
            raise InvalidValueError(("motion",), f"{self.type} cannot follow a path")
        return self
