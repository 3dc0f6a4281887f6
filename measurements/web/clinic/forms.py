from datetime import date

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from cobbtrack.forms import DayField
from measurements.models import Alert, Growth, Treatment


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


class ClinicDayForm(forms.Form):
    day = DayField(
        required=False, validators=[MinValueValidator(date(1900, 1, 8)), MaxValueValidator(date(2999, 1, 1))]
    )
    span = forms.ChoiceField(choices=[("day", "Day"), ("week", "Week")], required=False)
