"""The administrator's pages. Accounts and tokens are in `cobbtrack.accounts`."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest, administrators_only
from cobbtrack.accounts.models import AuditEvent
from measurements.models import Delivery, Patient, PolicyVersion, Webhook
from measurements.progression.policy import Policy
from measurements.services import alerts, delivery, privacy, status
from measurements.services.writing import Refusal
from measurements.web.forms import AuditSearchForm, PolicyForm, WebhookForm
from measurements.web.shortcuts import attempt, form_page, page_of, patient_or_404, posted


@administrators_only
def status_page(request: SignedInRequest) -> HttpResponse:
    return render(request, "administration/status.html", status.report())


@administrators_only
def policy(request: SignedInRequest) -> HttpResponse:
    def change(**values: Any) -> None:
        left = alerts.change_policy(Policy(**values), request.user)
        messages.success(
            request,
            "The policy is saved. "
            + (f"{left} patients are still being evaluated." if left else "Every patient has been evaluated again."),
        )

    form = PolicyForm(posted(request), initial=asdict(PolicyVersion.current().policy))
    versions = PolicyVersion.objects.select_related("author").order_by("-pk")[:10]
    return form_page(request, form, change, "administration/policy.html", versions=versions, back=reverse("policy"))


@administrators_only
def deliveries(request: SignedInRequest) -> HttpResponse:
    def add(url: str) -> HttpResponse:
        secret, lead = (
            delivery.add_webhook(url, request.user).secret,
            "The receiver checks signatures with this secret. Copy it now. It is not shown again.",
        )
        return render(
            request,
            "administration/secret.html",
            {"title": "New webhook", "lead": lead, "secret": secret, "back": "deliveries"},
        )

    rows = Delivery.objects.order_by("-created_at")
    page = page_of(request, rows.exclude(state=Delivery.State.DELIVERED) if "undelivered" in request.GET else rows)
    context: dict[str, Any] = {
        "webhooks": Webhook.objects.filter(removed_at=None),
        "page": page,
        "origins": settings.WEBHOOK_ORIGINS,
    }
    return form_page(request, WebhookForm(posted(request)), add, "administration/deliveries.html", **context)


@administrators_only
@require_POST
def remove_webhook(request: SignedInRequest, webhook_id: UUID) -> HttpResponse:
    return attempt(
        request, lambda: delivery.remove_webhook(get_object_or_404(Webhook, pk=webhook_id), request.user), "deliveries"
    )


@administrators_only
@require_POST
def resend(request: SignedInRequest, delivery_id: UUID) -> HttpResponse:
    return attempt(
        request, lambda: delivery.resend(get_object_or_404(Delivery, pk=delivery_id), request.user), "deliveries"
    )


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


@administrators_only
def erase_patient(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    patient, form = patient_or_404(patient_id), forms.Form(posted(request))
    form.fields["mrn"] = forms.CharField(label="To confirm, type the record number")

    def erase(mrn: str) -> HttpResponse:
        if mrn.upper() != patient.mrn.upper():
            raise Refusal("That is not this patient's record number.", "mrn")
        privacy.erase(patient, request.user)
        messages.success(request, f"The patient is erased. The audit trail keeps only their id, {patient.pk}.")
        return redirect("patients")

    lead = (
        "This removes the patient, every film, measurement and alert, for good. "
        "Backups and what other systems have fetched are not touched."
    )
    return form_page(
        request, form, erase, title="Erase this patient", lead=lead, submit="Erase for good", patient=patient
    )
