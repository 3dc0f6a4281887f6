"""Turning a film's pixels into millimetres."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from measurements.spine.curves import Vertebra, corners_of
from measurements.spine.geometry import vertebra_widths

ScaleSource = Literal["ruler", "pixel_spacing", "imager_pixel_spacing"]
SCALE_NAMES: dict[ScaleSource, str] = {
    "ruler": "a ruler on the film",
    "pixel_spacing": "DICOM pixel spacing",
    "imager_pixel_spacing": "the size at the detector, so magnified",
}
NARROWEST_LUMBAR_MM, WIDEST_LUMBAR_MM = 15, 80


@dataclass(frozen=True)
class Calibration:
    mm_per_px: float  # of the upright film with square pixels, which points refer to
    source: ScaleSource

    def fits(self, vertebrae: Sequence[Vertebra]) -> bool:
        """A scale that gives a lumbar vertebra an impossible size is no scale."""
        lumbar = [vertebra for vertebra in vertebrae if vertebra.level.startswith("L")]
        widths_mm = vertebra_widths(corners_of(lumbar)) * self.mm_per_px
        return all(NARROWEST_LUMBAR_MM <= width_mm <= WIDEST_LUMBAR_MM for width_mm in widths_mm)
