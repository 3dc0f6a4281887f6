"""Whether background work is getting done, and what was sent."""

from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from cobbtrack.accounts.access import SignedInRequest, administrators_only
from measurements.models import Delivery, Webhook
from measurements.services.background import status
from measurements.services.outbound import delivery
from measurements.web.shortcuts import attempt, form_page, page_of, posted


@administrators_only
def status_page(request: SignedInRequest) -> HttpResponse:
    return render(request, "administration/status.html", status.report())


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


class WebhookForm(forms.Form):
    url = forms.CharField(label="Address", max_length=500)
