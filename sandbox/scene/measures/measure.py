"""The declarations of a measure and of a plot."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from sandbox import limits
from sandbox.errors import InvalidValueError
from sandbox.maths import formulas
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, REQUIRED, declare, param
from sandbox.schema.objects import MOVING, SceneObject
from sandbox.schema.values import Integer, Name, Names, Number, Pair, Text, Vector
from sandbox.simulation.gauges import QUANTITIES, Part

MEASURED = (*MOVING, "joints", "colliders")

if TYPE_CHECKING:
    QuantityName = str
else:
    QuantityName = Literal[tuple(QUANTITIES)]


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if not ends[1] - ends[0] > 1e-30:
        raise ValueError(f"expected [low, high], with low below high, got {list(ends)}")
    return ends


def _parsed(text: str) -> str:
    if text.strip():
        formulas.parse(text)
    return text


_Interval = Annotated[Pair, AfterValidator(_rising)]


@declare
class Measure(SceneObject):
    """A quantity that is sampled after every step."""

    of: Name | None = param(None, "What it reads; absent means the whole world", refers_to=MEASURED)
    quantity: QuantityName = param(REQUIRED, "Each kind of object has some of these")
    component: Literal["x", "y", "z", "length"] | None = param(
        None, "Of a vector; absent means all three"
    )
    index: Integer | None = param(
        None,
        "Of one node, piece, joint or particle; absent means all of them together",
        limits=NOT_NEGATIVE,
        slider=(0, 100),
    )
    spring: Integer | None = param(
        None, "Of one spring, as they are built", limits=NOT_NEGATIVE, slider=(0, 100)
    )
    position: Vector | None = param(
        None,
        "Where a gas is read, or what a distance, an angle or a moment is taken from",
        unit="m",
        slider=(-20, 20),
    )
    bins: Integer | None = param(
        None,
        "Make it a histogram over all particles, nodes or springs",
        limits=(1, limits.BINS),
        slider=(5, 100),
        advanced=True,
    )
    range: _Interval = param(
        (0.0, 10.0), "What the bins cover, in its unit", slider=(-20, 20), advanced=True
    )
    section: Literal["emitters", "bodies", "gases", "joints", "colliders"] | None = param(
        None, "Where `of` is; absent means the first of these that has the name", advanced=True
    )

    @property
    def sections(self) -> tuple[str, ...]:
        return (self.section,) if self.section else MEASURED

    @property
    def part(self) -> Part:
        return Part(self.index, self.spring, self.position)

    @property
    def unit(self) -> str:
        """Of its quantity. A histogram's values are shares per that."""
        return QUANTITIES[self.quantity].unit

    @property
    def width(self) -> int:
        """The numbers in a sample."""
        return self.bins or (1 if self.component else QUANTITIES[self.quantity].width)

    @property
    def is_number(self) -> bool:
        return self.width == 1 and not self.bins

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        is_vector = QUANTITIES[self.quantity].width > 1
        if self.component and not is_vector:
            raise InvalidValueError(("component",), f"{self.quantity} is not a vector")
        if self.index is not None and self.spring is not None:
            raise InvalidValueError(("spring",), "give either an index or a spring")
        if self.bins and (self.index is not None or self.spring is not None):
            cause = "a histogram is of all the parts: leave out index and spring"
            raise InvalidValueError(("bins",), cause)
        if self.bins and is_vector and not self.component:
            raise InvalidValueError(("bins",), f"a histogram of {self.quantity} needs a component")
        return self


@declare
class Plot(SceneObject):
    """A graph in the window. Measures that have `bins` are drawn as histograms."""

    measures: Names = param(REQUIRED, "What it draws", refers_to=("measures",))
    against: Name | None = param(
        None, "The measure along its x axis; absent means time", refers_to=("measures",)
    )
    formula: Annotated[Text, AfterValidator(_parsed)] = param(
        "", "A curve to lay over it, such as 2*cos(pi*t). It may use t, x and measures' names"
    )
    title: Text = param("", "Empty means its name")
    seconds: Number = param(
        10.0,
        "Of the latest samples, which it shows, or a histogram averages",
        unit="s",
        limits=POSITIVE,
        slider=(0.1, 120),
        logarithmic=True,
    )
    x_range: _Interval | None = param(
        None, "Absent follows the samples", slider=(-20, 20), advanced=True
    )
    y_range: _Interval | None = param(
        None, "Absent follows the samples", slider=(-20, 20), advanced=True
    )

    @property
    def curve(self) -> formulas.Formula | None:
        return formulas.parse(self.formula) if self.formula.strip() else None

    @property
    def variables(self) -> list[str]:
        """The names in its formula."""
        return [each.name for each in curve.variables] if (curve := self.curve) else []
