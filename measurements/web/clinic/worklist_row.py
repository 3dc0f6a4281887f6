"""One patient on the worklist: her most urgent matter, and the rest as short labels."""

from dataclasses import dataclass

from measurements.models import Columns, Patient, WorkItem
from measurements.templatetags.clinic import in_unit


def _label(item: WorkItem) -> str:
    """Such as "Left lumbar 41°", "Confirm side" or "Unreviewed"."""
    label = item.short_name or item.get_kind_display()
    return label if item.value is None else f"{label} {in_unit(item.value, item.unit)}"


@dataclass(frozen=True)
class Row:
    patient: Patient
    first: WorkItem
    rest: list[WorkItem]

    @property
    def figures(self) -> Columns:
        """An alert's own, or else the major curve's."""
        return self.first if self.first.value is not None else self.patient.listing

    @property
    def labels(self) -> dict[str, WorkItem]:
        """Each once, with the first matter that has it."""
        labels: dict[str, WorkItem] = {}
        for item in self.rest:
            labels.setdefault(_label(item), item)
        return labels
