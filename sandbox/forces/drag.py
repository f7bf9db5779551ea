from sandbox.core.arrays import Table
from sandbox.core.declarations import NOT_NEGATIVE, declare, param
from sandbox.core.values import Number, Vector
from sandbox.forces.force import Force, Sample, add_drag


@declare
class Drag(Force):
    """Viscous drag toward a wind: dv/dt = (rate + coefficient / mass) (wind - v)."""

    type = "drag"
    uniform = True
    wind: Vector = param((0.0, 0.0, 0.0), "The air's velocity", unit="m/s", slider=(-20, 20))
    rate: Number = param(
        0.0, "Drag that is the same for any mass", unit="1/s", limits=NOT_NEGATIVE, slider=(0, 5)
    )
    coefficient: Number = param(
        0.0,
        "Drag that light things feel more",
        unit="kg/s",
        limits=NOT_NEGATIVE,
        slider=(0, 5),
        logarithmic=True,
    )

    def add_to(self, field: Table, sample: Sample) -> None:
        add_drag(field, self.rate + self.coefficient / sample.matter.mass, self.wind)

    def wind_at(self, sample: Sample) -> Vector:
        return self.wind
