"""A stored measurement's parameters. They follow from its points, so a correction or an operation changes them."""

from collections.abc import Sequence

from measurements.models import Measurement, Treatment
from measurements.spine.anatomy import Anatomy
from measurements.spine.calibration import Calibration
from measurements.spine.parameters import ParameterValue, parameters_of


def anatomy_of(measurement: Measurement, treatments: Sequence[Treatment]) -> Anatomy:
    film = measurement.radiograph
    return Anatomy(
        film.view,
        film.facing or "front",
        measurement.spine,
        {curve["id"]: curve["apex"] for curve in measurement.curves if curve.get("apex")},
        measurement.landmarks,
        Calibration(**measurement.calibration) if measurement.calibration else None,
    )


def parameters(measurement: Measurement | None, treatments: Sequence[Treatment]) -> list[ParameterValue]:
    """`treatments` are all the patient's, so that a list can fetch them once."""
    if measurement is None or measurement.radiograph.is_voided:
        return []
    return parameters_of(anatomy_of(measurement, treatments))
