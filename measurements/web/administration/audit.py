"""Reading the audit trail."""

from uuid import UUID

from django import forms
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest, administrators_only
from cobbtrack.accounts.models import AuditEvent
from measurements.models import Patient
from measurements.web.shortcuts import page_of


@administrators_only
def audit_trail(request: SignedInRequest) -> HttpResponse:
    form = AuditSearchForm(request.GET)
    wanted = form.cleaned_data if form.is_valid() else {}
    events = AuditEvent.objects.order_by("-pk")
    if text := wanted.get("patient"):
        try:
            found = Patient.objects.filter(pk=UUID(text))
            ids = Q(patient_id=UUID(text))  # an erased patient's events are found by id alone
        except ValueError:
            found = Patient.objects.numbered(text) or Patient.objects.matching(text)
            ids = Q(patient_id__in=found.values("pk"))
        events = events.filter(
            ids | Q(patient_id__in=Patient.objects.filter(merged_into__in=found.values("pk")).values("pk"))
        )
    if wanted.get("actor"):
        events = events.filter(actor__icontains=wanted["actor"])
    if wanted.get("kind"):
        events = events.filter(kind=wanted["kind"])
    page = page_of(request, events)
    known = Patient.objects.in_bulk([event.patient_id for event in page if event.patient_id])
    rows = [(event, known.get(event.patient_id)) for event in page]
    audit.viewed(request.user, "audit trail")
    return render(request, "administration/audit.html", {"form": form, "page": page, "rows": rows})


class AuditSearchForm(forms.Form):
    patient = forms.CharField(label="Patient's name, number or id", required=False)
    actor = forms.CharField(label="Username or integration", required=False)
    kind = forms.ChoiceField(choices=[("", "Any"), *AuditEvent.Kind.choices], required=False)
