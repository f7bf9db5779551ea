"""What happens within a cell: fuel burns, heat is lost, and smoke thins."""

import math
from typing import Any, NamedTuple, Self

from sandbox.appearance.volumes import AMBIENT
from sandbox.compute.jit import inline
from sandbox.maths import colors
from sandbox.maths.stencils import at, clamp, each_vec, magnitude, put, put_vec, vec_at
from sandbox.maths.vec import Vec
from sandbox.systems.gases.gas import Gas
from sandbox.systems.gases.layout import COLOR, FUEL, HEAT, SMOKE, Tables
from sandbox.systems.gases.passes.calls import Cell
from sandbox.systems.gases.passes.cpu import grid_pass
from sandbox.systems.gases.projection import EXPANSION

HOTTEST = 1e5  # K
_THICKEST, _FAINTEST = 1e9, 1e-7  # Of smoke and fuel. Less is taken as none, which costs nothing.


class Reaction(NamedTuple):
    """Over one step."""

    ignition: float  # K
    burning: float  # The share of the fuel that burns.
    fuel_heat: float  # K for each unit
    soot: float
    soot_color: Vec
    expansion: float
    radiation: float  # The share of its heat that it loses, over the cube of that.
    heat_kept: float
    smoke_kept: float
    rate: float  # Steps a second.

    @classmethod
    def of(cls, gas: Gas, step: float) -> Self:
        burning, color = -math.expm1(-gas.burn_rate * step), Vec(*colors.linear(gas.soot_color))
        products = gas.fuel_heat, gas.soot, color, gas.expansion
        kept = math.exp(-gas.cooling * step), math.exp(-gas.dissipation * step)
        return cls(
            gas.ignition, burning, *products, gas.radiation * step / 1000**3, *kept, 1 / step
        )


@inline
def _limited(amount: Any) -> Any:
    return min(amount, _THICKEST) * (amount > _FAINTEST)


@grid_pass()
def react(cell: Cell, this: Tables, rule: Reaction) -> None:
    i, state = cell.i, this.state
    heat, fuel = min(at(state, HEAT, i), HOTTEST), at(state, FUEL, i)
    # The air has oxygen for one unit, so a richer cloud burns for longer, and no hotter.
    burnt = min(fuel, 1.0) * rule.burning * (heat > rule.ignition)
    growth, soot = burnt * rule.expansion, burnt * rule.soot
    put(this.work, EXPANSION, i, growth * rule.rate)
    thinning = 1.0 / (1.0 + growth)  # All that it holds is about to be spread over more air.
    put(state, FUEL, i, _limited((fuel - burnt) * thinning))
    smoke = (at(state, SMOKE, i) * rule.smoke_kept + soot) * thinning
    color = (
        vec_at(state, COLOR, i) * rule.smoke_kept + each_vec(rule.soot_color) * soot
    ) * thinning
    put(state, SMOKE, i, _limited(smoke))
    put_vec(state, COLOR, i, color * (_limited(smoke) / max(smoke, _FAINTEST)))
    heat = (heat + burnt * rule.fuel_heat) * thinning
    warm = max(heat, 0.0)
    # It is right to first order, and what was hotter stays hotter at any step.
    radiated = math.sqrt(math.sqrt(1.0 + warm * warm * warm * (4.0 * rule.radiation)))
    heat = clamp(heat * rule.heat_kept / radiated, -AMBIENT, HOTTEST)
    put(state, HEAT, i, heat * (magnitude(heat) > _FAINTEST))
