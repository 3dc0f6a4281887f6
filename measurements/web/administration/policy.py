"""The alert policy."""

from dataclasses import asdict
from itertools import pairwise
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse

from cobbtrack.accounts.access import SignedInRequest, administrators_only
from measurements.models import PolicyVersion
from measurements.progression.policy import Policy
from measurements.services.alerts.policy import change_policy
from measurements.web.shortcuts import form_page, posted


@administrators_only
def policy(request: SignedInRequest) -> HttpResponse:
    def change(**values: Any) -> None:
        left = change_policy(Policy(**values), request.user)
        messages.success(
            request,
            "The policy is saved. "
            + (f"{left} patients are still being evaluated." if left else "Every patient has been evaluated again."),
        )

    form = PolicyForm(posted(request), initial=asdict(PolicyVersion.current().policy))
    versions = PolicyVersion.objects.select_related("author").order_by("-pk")[:10]
    return form_page(request, form, change, "administration/policy.html", versions=versions, back=reverse("policy"))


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
