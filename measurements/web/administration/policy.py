"""The alert policy. Its form and its versions show whatever numbers `Policy` declares."""

from dataclasses import asdict, astuple, fields
from itertools import pairwise
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cobbtrack.accounts.access import SignedInRequest, needs
from cobbtrack.accounts.permissions import Permission
from cobbtrack.forms import EditForm
from measurements.models import PolicyVersion
from measurements.progression.policy import Policy
from measurements.services.alerts.policy import Effect, amount_text, change_policy, differences, preview
from measurements.web.shortcuts import posted

LARGEST_NUMBER = 120
EFFECT_WORDS = {
    Effect.HIGH_WITHDRAWN: "High alerts withdrawn",
    Effect.LOWERED_TO_WATCH: "Lowered from high to watch",
    Effect.WATCH_WITHDRAWN: "Watch alerts withdrawn",
    Effect.NEW_HIGH: "New high alerts",
    Effect.RAISED_TO_HIGH: "Raised from watch to high",
    Effect.NEW_WATCH: "New watch alerts",
}
# In each pair, the second number cannot be less than the first.
ORDERED = [
    ("progression_deg", "definite_progression_deg"),
    ("imbalance_mm", "marked_imbalance_mm"),
    ("lean_deg", "marked_lean_deg"),
]


class PolicyForm(EditForm, forms.Form):
    def __init__(self, data: Any, current: Policy) -> None:
        super().__init__(data, initial=asdict(current))
        self.groups: dict[str, list[forms.BoundField]] = {}
        for number in fields(Policy):
            about = number.metadata
            self.fields[number.name] = forms.IntegerField(
                label=f"{about['label']} ({about['unit']})",
                help_text=about["help_text"],
                min_value=1,
                max_value=LARGEST_NUMBER,
            )
            self.groups.setdefault(about["group"], []).append(self[number.name])

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if self.errors:
            return values
        if any(low >= high for low, high in pairwise(Policy(**values).boundaries_deg)):
            raise forms.ValidationError("Each band must start above the one before it.")
        for lesser, greater in ORDERED:
            if values[greater] < values[lesser]:
                self.add_error(greater, f"This cannot be less than “{self.fields[lesser].label}”.")
        return values


def _versions() -> list[dict[str, Any]]:
    """Newest first, each with all its numbers and with how it differs from the one before."""
    rows = []
    earlier: Policy | None = None
    for version in PolicyVersion.objects.select_related("author").order_by("pk"):
        numbers = [(number.metadata["label"], amount_text(version.policy, number)) for number in fields(Policy)]
        changes = differences(earlier, version.policy) if earlier else []
        rows.append({"version": version, "numbers": numbers, "changes": changes})
        earlier = version.policy
    return rows[::-1]


def _fingerprint(proposed: Policy) -> str:
    """What the button under a preview confirms, so that a number edited since is previewed again."""
    return ",".join(map(str, astuple(proposed)))


def _proposal(current: Policy, proposed: Policy) -> dict[str, Any]:
    expected = preview(proposed)
    return {
        "changes": differences(current, proposed),
        "preview": expected,
        "total": expected.alerts.total(),
        "effects": {words: expected.alerts[effect] for effect, words in EFFECT_WORDS.items()},
        "fingerprint": _fingerprint(proposed),
    }


def _save(request: SignedInRequest, proposed: Policy) -> HttpResponse:
    left = change_policy(proposed, request.user)
    progress = f"{left} patients are still being evaluated." if left else "Every patient has been evaluated again."
    messages.success(request, f"The policy is saved. {progress}")
    return redirect("policy")


@needs(Permission.ADMINISTER)
def policy(request: SignedInRequest) -> HttpResponse:
    current = PolicyVersion.current().policy
    form, proposal = PolicyForm(posted(request), current), None
    if form.is_valid():
        proposed = Policy(**form.cleaned_data)
        if proposed == current:
            messages.info(request, "These are the numbers in force. There is nothing to save.")
            return redirect("policy")
        if request.POST.get("confirmed") == _fingerprint(proposed):
            return _save(request, proposed)
        proposal = _proposal(current, proposed)
    return render(request, "administration/policy.html", {"form": form, "proposal": proposal, "versions": _versions()})
