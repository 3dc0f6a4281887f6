from typing import Any

from django import forms

from cobbtrack.accounts.models import User
from cobbtrack.forms import DayField
from measurements.models import Patient, Radiograph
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
