"""Why a gas may not do what its settings seem to ask."""

from collections.abc import Iterator

import numpy as np

from sandbox.simulation.clock import Clock
from sandbox.systems.gases.cells import Cells
from sandbox.systems.gases.gas import Gas, GasSource
from sandbox.systems.gases.layout import HEAT
from sandbox.systems.gases.viscosity import most_viscosity

_PATIENCE = 2.0  # s in which a burner should light.


def advice_on(gas: Gas, cells: Cells, clock: Clock) -> Iterator[str]:
    """Each is the rest of a sentence about the gas."""
    if gas.viscosity > (most := most_viscosity(gas.frame.per_metre, 1 / clock.rate)):
        yield f"has a viscosity of only {most:.3g} m²/s. Give it fewer cells, or a higher step rate"
    for number, source in enumerate(gas.sources):
        if _is_outside(source, gas):
            yield f"gains nothing from sources[{number}], which is outside its box"
    burners = [each for each in gas.sources if each.fuel and each.heat > 0 and each.on is None]
    waited = max((s.seconds_on(clock.time - _PATIENCE, clock.time) for s in burners), default=0)
    can_look = waited > 0.99 * _PATIENCE and not cells.gpu  # A read-back would cost too much.
    if can_look and (hottest := cells.on_host(HEAT).max()) < gas.ignition:
        reason = f"its {hottest:.0f} K is below its `ignition` of {gas.ignition:g} K"
        yield f"does not light: {reason}. Give its source more `heat`"


def _is_outside(source: GasSource, gas: Gas) -> bool:
    if source.on is not None or source.motion:
        return False
    gap = abs(np.subtract(source.position, gas.position)) - np.add(gas.size, source.size) / 2
    return bool(np.linalg.norm(gap.clip(0)) > max(source.radius, gas.side))
