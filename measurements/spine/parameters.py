"""The measurements besides the Cobb angle. Pages, reports and interfaces all read this list."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from measurements.spine.anatomy import Anatomy
from measurements.spine.calibration import ScaleSource


@dataclass(frozen=True)
class Parameter:
    code: str
    name: str
    unit: Literal["deg", "mm"]
    view: str
    measure: Callable[[Anatomy], float | None]


@dataclass(frozen=True)
class ParameterValue:
    parameter: Parameter
    value: float
    scale: ScaleSource | None = None  # of a length
    curve_id: str | None = None  # where there is one value for each curve

    @property
    def code(self) -> str:
        return self.parameter.code

    @property
    def unit(self) -> str:
        return self.parameter.unit


PARAMETERS: dict[str, Parameter] = {}


def parameters_of(anatomy: Anatomy) -> list[ParameterValue]:
    """In the order of the list. A value that cannot be had is left out."""
    values = []
    for parameter in PARAMETERS.values():
        value = parameter.measure(anatomy) if parameter.view == anatomy.view else None
        if value is not None:
            scale = anatomy.calibration.source if anatomy.calibration and parameter.unit == "mm" else None
            values.append(ParameterValue(parameter, round(value, 1), scale))
    return values
