from sandbox.compute.arrays import Table
from sandbox.forces.force import Sample, add_drag
from sandbox.forces.wind import Windy
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number


@declare
class Drag(Windy):
    """Viscous drag toward a wind: dv/dt = (rate + coefficient / mass) (wind - v)."""

    type = "drag"
    uniform = True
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
