"""The numbers that a clinic can change."""

from dataclasses import dataclass

BAND_NAMES = ("below threshold", "mild", "moderate", "severe", "very severe")


@dataclass(frozen=True)
class Policy:
    mild_deg: int = 10
    moderate_deg: int = 25
    severe_deg: int = 40
    very_severe_deg: int = 50
    progression_deg: int = 6
    definite_progression_deg: int = 10
    post_op_deg_per_year: int = 10
    reversal_deg: int = 10

    @property
    def boundaries_deg(self) -> tuple[int, ...]:
        return (self.mild_deg, self.moderate_deg, self.severe_deg, self.very_severe_deg)

    def band(self, shown_deg: int) -> int:
        """An index into BAND_NAMES."""
        return sum(shown_deg >= boundary for boundary in self.boundaries_deg)
