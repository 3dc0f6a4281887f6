from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta
from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils import timezone

from cobbtrack.forms import DayField, EditForm
from measurements.models import Decision, Growth, Radiograph, Treatment
from measurements.progression.wording import day_text
from measurements.services.care.visits import Seen, Stale

GROWTH_FIELDS = (
    "height_cm",
    "weight_kg",
    "risser_grade",
    "sanders_stage",
    "triradiate",
    "is_past_menarche",
    "brace_worn_hours",
)
BLANK = "–"
LONGEST_MISSED = relativedelta(years=5)


def _with_short_blank(field: forms.Field) -> None:
    """In place of Django's row of hyphens."""
    _, *choices = field.widget.choices
    field.widget.choices = [("", BLANK), *choices]


def growth_fields(sex: str) -> dict[str, forms.Field]:
    fields = forms.fields_for_model(Growth, GROWTH_FIELDS)
    fields["is_past_menarche"].widget.choices = [("unknown", BLANK), ("false", "Not yet"), ("true", "Yes")]
    for name in ("risser_grade", "sanders_stage", "triradiate"):
        _with_short_blank(fields[name])
    fields["triradiate"].label = "Triradiate"
    if sex == "M":
        del fields["is_past_menarche"]
    return fields


class OperationForm(EditForm, forms.ModelForm):
    started_on = DayField(label="Date of the operation")

    class Meta:
        model = Treatment
        fields = ["started_on", "procedure", "upper_level", "lower_level", "is_revision", "surgeon_name", "note"]
        help_texts = {"lower_level": "The instrumented levels. With them, the junctions are watched too."}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name in ("procedure", "upper_level", "lower_level"):
            _with_short_blank(self.fields[name])


class BraceForm(EditForm, forms.ModelForm):
    started_on = DayField(label="Worn from")
    ended_on = DayField(label="Worn until", required=False, help_text="Leave empty while it is still worn.")

    class Meta:
        model = Treatment
        fields = ["started_on", "ended_on", "brace_type", "prescribed_hours", "note"]
        help_texts = {"brace_type": "Such as Boston, Chêneau or Providence."}


class NewGrowthForm(forms.Form):
    measured_on = DayField(label="Date", help_text="Values are added to any that the day already has.")

    def __init__(self, data: Any, sex: str) -> None:
        super().__init__(data, initial={"measured_on": timezone.localdate()})
        self.fields.update(growth_fields(sex))


class GrowthForm(EditForm, forms.Form):
    measured_on = DayField(label="Date")

    def __init__(self, data: Any, entry: Growth) -> None:
        super().__init__(data, initial=forms.model_to_dict(entry))
        self.fields.update(growth_fields(entry.patient.sex))


class FollowUpForm(EditForm, forms.Form):
    follow_up_on = DayField(
        label="Next visit",
        required=False,
        help_text="Once it has passed with no film, the patient is listed as overdue.",
    )

    def clean_follow_up_on(self) -> date | None:
        day = self.cleaned_data["follow_up_on"]
        if day and "follow_up_on" in self.changed_data and day < timezone.localdate() - LONGEST_MISSED:
            raise forms.ValidationError(f"{day_text(day)} is more than five years ago. Check the year.")
        return day


class DecisionForm(forms.Form):
    """It carries what its page showed, as `visits.Seen`, so it needs no `EditForm`."""

    evidence = forms.CharField(widget=forms.HiddenInput)
    last_decision = forms.CharField(widget=forms.HiddenInput, required=False)
    planned_on = forms.CharField(widget=forms.HiddenInput, required=False)
    kind = forms.ChoiceField(
        label="Decision",
        choices=Decision.Kind.choices,
        widget=forms.RadioSelect,
        error_messages={"required": "Choose a decision."},
    )
    next_visit_on = DayField(label="Next visit", required=False)
    note = forms.CharField(required=False, max_length=2000, widget=forms.Textarea({"rows": 2}))

    @property
    def seen(self) -> Seen:
        return Seen(self.data.get("evidence", ""), self.data.get("last_decision", ""), self.data.get("planned_on", ""))

    def show_again(self, stale: Stale) -> None:
        """The page now shows what is new, and keeps what was typed."""
        self.errors.pop("kind", None)
        self.add_error(None, str(stale))
        self.data = data = self.data.copy()  # type: ignore[attr-defined]
        for field in self.hidden_fields():
            data[field.name] = field.initial or ""


class VisitForm(DecisionForm):
    film = forms.CharField(widget=forms.HiddenInput, required=False)
    signs_film = forms.BooleanField(label="Sign this film as measured", required=False)


class ExaminationForm(EditForm, forms.Form):
    """The part of a visit that staff may be recording at the same time."""

    facing = forms.ChoiceField(required=False, widget=forms.RadioSelect)

    def __init__(
        self, data: Any, initial: dict[str, Any], sex: str, shown_facing: str = Radiograph.Facing.FRONT
    ) -> None:
        """`shown_facing` is what the film's markers assume: one that was matched as mirrored is shown turned over."""
        super().__init__(data, initial=initial)
        [other_facing] = [facing for facing in Radiograph.Facing.values if facing != shown_facing]
        self.fields["facing"].choices = [(shown_facing, "correct"), (other_facing, "swapped")]  # type: ignore[attr-defined]
        self.fields.update(growth_fields(sex))

    @property
    def growth_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in GROWTH_FIELDS]

    @property
    def growth_changes(self) -> dict[str, Any]:
        return {name: value for name, value in self.changes.items() if name in GROWTH_FIELDS}


class ClinicDayForm(forms.Form):
    day = DayField(
        required=False, validators=[MinValueValidator(date(1900, 1, 8)), MaxValueValidator(date(2999, 1, 1))]
    )
    span = forms.ChoiceField(choices=[("day", "Day"), ("week", "Week")], required=False)
