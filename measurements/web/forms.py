from itertools import pairwise
from typing import Any

from django import forms

from cobbtrack.accounts.models import AuditEvent, User
from cobbtrack.forms import DayField
from measurements.models import Alert, Growth, Patient, Radiograph, Treatment
from measurements.models.films import Posture

POSTURES = [("", "Not stated"), *Posture.choices]


class BraceField(forms.NullBooleanField):
    def __init__(self) -> None:
        super().__init__(label="Brace", required=False)
        self.widget.choices = [("unknown", "Not stated"), ("false", "Out of brace"), ("true", "In brace")]


class RecordNumberField(forms.CharField):
    def __init__(self, label: str, **options: Any) -> None:
        lookup = {"list": "patient-numbers", "autocomplete": "off", "placeholder": "Number or name"}
        super().__init__(label=label, max_length=64, widget=forms.TextInput(lookup), **options)


class OtherPatientForm(forms.Form):
    """Names a patient by record number, and goes on only once their identity has been shown."""

    mrn = RecordNumberField("The other patient's record number")
    shown = forms.CharField(widget=forms.HiddenInput, required=False)
    other: Patient | None = None

    def clean(self) -> dict[str, Any]:
        if "mrn" not in self.cleaned_data:
            return {}
        found = Patient.objects.numbered(self.cleaned_data["mrn"]).first()
        if found is None:
            raise forms.ValidationError({"mrn": "No patient has this record number."})
        self.other = found.surviving
        if self.cleaned_data.get("shown") != str(self.other.pk):
            self.data = {"mrn": found.mrn, "shown": str(self.other.pk)}
            raise forms.ValidationError(
                {"mrn": f"This is {self.other.identity}. If that is right, press the button again."}
            )
        return {"other": self.other}


class PatientForm(forms.Form):
    mrn = forms.CharField(label="Record number", max_length=64)
    name = forms.CharField(label="Name", max_length=200)
    birth_date = DayField()
    sex = forms.ChoiceField(choices=[("", "Choose"), *Patient.Sex.choices])
    surgeon = forms.ModelChoiceField(
        User.objects.filter(is_surgeon=True),
        required=False,
        empty_label="None yet",
        help_text="Told of high alerts. With none chosen, every surgeon is.",
    )


class UploadForm(forms.Form):
    file = forms.FileField(label="Film", allow_empty_file=True)
    acquired_on = DayField(label="Date taken", required=False, help_text="Leave empty to use the DICOM header's.")
    posture = forms.ChoiceField(choices=POSTURES, required=False)
    in_brace = BraceField()


class ArrivalForm(forms.Form):
    use_required_attribute = False

    include = forms.BooleanField(required=False)
    mrn = RecordNumberField("Record number")
    acquired_on = DayField(label="Date taken")
    is_lateral = forms.TypedChoiceField(
        label="View", choices=[(False, "Frontal"), (True, "Lateral")], coerce=lambda text: text == "True"
    )
    posture = forms.ChoiceField(choices=POSTURES, required=False)
    in_brace = BraceField()
    checked_for = forms.CharField(required=False)


class FilmForm(forms.Form):
    acquired_on = DayField(label="Date taken")
    posture = forms.ChoiceField(choices=POSTURES, required=False)
    in_brace = BraceField()
    facing = forms.ChoiceField(
        label="The film is stored as seen",
        choices=[("", "Unconfirmed"), *Radiograph.Facing.choices],
        required=False,
        help_text="Go by the side marker, or by the heart on the patient's left. This also puts a mirrored film right.",
    )
    is_lateral = forms.BooleanField(label="This is a lateral view: keep it, but do not measure it", required=False)


class VoidForm(forms.Form):
    reason = forms.CharField(max_length=500)


class OperationForm(forms.ModelForm):
    started_on = DayField(label="Date of the operation")

    class Meta:
        model = Treatment
        fields = ["started_on", "procedure", "upper_level", "lower_level", "is_revision", "note"]


class BraceForm(forms.ModelForm):
    started_on = DayField(label="Worn from")
    ended_on = DayField(label="Worn until", required=False, help_text="Leave empty while it is still worn.")

    class Meta:
        model = Treatment
        fields = ["started_on", "ended_on", "note"]


class GrowthForm(forms.ModelForm):
    measured_on = DayField(
        label="Date", help_text="Entering a date again replaces that day's values; leaving them empty removes them."
    )

    class Meta:
        model = Growth
        fields = ["measured_on", "risser_grade", "height_cm", "weight_kg"]


class FollowUpForm(forms.Form):
    due_on = DayField(
        label="Next visit",
        required=False,
        help_text="Once it has passed with no film, the patient is listed as overdue.",
    )


class CloseAlertForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    decision = forms.ChoiceField(choices=[("", "Choose"), *Alert.Decision.choices])
    next_visit_on = DayField(label="Next visit", required=False, help_text="Needed unless the patient is discharged.")
    note = forms.CharField(required=False, max_length=2000, widget=forms.Textarea({"rows": 2}))


class HistoryForm(forms.Form):
    file = forms.FileField(label="CSV or xlsx file", allow_empty_file=True)
    order = forms.ChoiceField(
        label="03/04/2024 means",
        choices=[("", "Tell from the file, or ask"), ("day-first", "3 April"), ("month-first", "March 4")],
        required=False,
    )


def _degrees(label: str, help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(label=f"{label} (°)", min_value=1, max_value=120, help_text=help_text)


class PolicyForm(forms.Form):
    mild_deg = _degrees("Mild from")
    moderate_deg = _degrees("Moderate from")
    severe_deg = _degrees("Severe from")
    very_severe_deg = _degrees("Very severe from")
    progression_deg = _degrees(
        "Progression",
        "Once, it raises a watch. On two films running, with a new band, or quickly after surgery, a high alert.",
    )
    definite_progression_deg = _degrees("Definite progression", "Raises a high alert at once.")
    post_op_deg_per_year = _degrees("Rapid after surgery, a year")
    reversal_deg = _degrees("Reversal to the other side")

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors:
            if any(low >= high for low, high in pairwise(list(values.values())[:4])):
                raise forms.ValidationError("Each band must start above the one before it.")
            if values["definite_progression_deg"] < values["progression_deg"]:
                raise forms.ValidationError("Definite progression cannot be less than progression.")
        return values


class WebhookForm(forms.Form):
    url = forms.CharField(label="Address", max_length=500)


class AuditSearchForm(forms.Form):
    patient = forms.CharField(label="Patient's name, number or id", required=False)
    actor = forms.CharField(label="Username or integration", required=False)
    kind = forms.ChoiceField(choices=[("", "Any"), *AuditEvent.Kind.choices], required=False)
