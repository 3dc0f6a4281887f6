"""Whether background work is getting done, and what was sent."""

from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest, needs
from cobbtrack.accounts.permissions import Permission
from cobbtrack.accounts.shown_once import show_once
from measurements.models import Delivery, Job, Webhook
from measurements.services.background import status
from measurements.services.outbound import delivery, sending
from measurements.web.shortcuts import attempt, form_page, page_of, posted


class WebhookForm(forms.Form):
    url = forms.CharField(label="Address", max_length=500)


@needs(Permission.ADMINISTER)
def status_page(request: SignedInRequest) -> HttpResponse:
    report = status.report()
    if report["unevaluated"]:
        audit.viewed(request.user, "a name on the status page", *(patient.pk for patient in report["unevaluated"]))
    return render(request, "administration/status.html", report)


@needs(Permission.ADMINISTER)
def deliveries(request: SignedInRequest) -> HttpResponse:
    def add(url: str) -> HttpResponse:
        secret = delivery.add_webhook(url, request.user).secret
        lead = "The receiver checks signatures with this secret. Copy it now. It is not shown again."
        return show_once(request, title="New webhook", lead=lead, secret=secret, back="deliveries")

    is_filtered = "undelivered" in request.GET
    rows = Delivery.objects.undelivered() if is_filtered else Delivery.objects.all()
    job = Job.objects.filter(kind=sending.deliver.name, subject=OuterRef("pk"))
    rows = rows.select_related("patient", "alert", "recipient").annotate(next_at=Subquery(job.values("due_at")))
    page = page_of(request, rows.order_by("-created_at"))
    if patient_ids := {row.patient_id for row in page if row.patient_id}:
        audit.viewed(request.user, "the list of deliveries", *patient_ids)
    context: dict[str, Any] = {
        "webhooks": Webhook.objects.filter(removed_at=None),
        "page": page,
        "is_filtered": is_filtered,
        "undelivered_count": Delivery.objects.undelivered().count(),
        "origins": settings.WEBHOOK_ORIGINS,
    }
    return form_page(request, WebhookForm(posted(request)), add, "administration/deliveries.html", **context)


@needs(Permission.ADMINISTER)
@require_POST
def remove_webhook(request: SignedInRequest, webhook_id: UUID) -> HttpResponse:
    webhook = get_object_or_404(Webhook, pk=webhook_id)
    delivery.remove_webhook(webhook, request.user)
    messages.success(request, "The webhook is removed. Nothing more is sent to it.")
    return redirect("deliveries")


def _same_list(request: SignedInRequest) -> str:
    """Each button's address carries the list's filter and page."""
    return f"{reverse('deliveries')}?{request.GET.urlencode()}".removesuffix("?")


@needs(Permission.ADMINISTER)
@require_POST
def resend(request: SignedInRequest, delivery_id: UUID) -> HttpResponse:
    row = get_object_or_404(Delivery, pk=delivery_id)
    return attempt(request, lambda: messages.success(request, delivery.resend(row, request.user)), _same_list(request))


@needs(Permission.ADMINISTER)
@require_POST
def resend_all(request: SignedInRequest) -> HttpResponse:
    def send() -> None:
        count = delivery.resend_undelivered(request.user)
        messages.success(request, f"Sending {count} message{pluralize(count)} again.")

    return attempt(request, send, _same_list(request))


@needs(Permission.ADMINISTER)
@require_POST
def dismiss(request: SignedInRequest, delivery_id: UUID) -> HttpResponse:
    row = get_object_or_404(Delivery, pk=delivery_id)

    def drop() -> None:
        delivery.dismiss(row, request.user)
        messages.success(request, "Dismissed. It will not be sent.")

    return attempt(request, drop, _same_list(request))
