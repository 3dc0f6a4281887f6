"""An alert's own page."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest, surgeons_only
from measurements.models import Alert
from measurements.services.alerts import responding
from measurements.services.writing import Conflict
from measurements.web.clinic.forms import CloseAlertForm
from measurements.web.shortcuts import attempt, form_page, posted


def _alert_or_404(alert_id: UUID) -> Alert:
    return get_object_or_404(
        Alert.objects.select_related("patient", "policy", "film__study", "earlier_film__study"), pk=alert_id
    )


def alert(request: SignedInRequest, alert_id: UUID) -> HttpResponse:
    shown = _alert_or_404(alert_id)
    audit.viewed(request.user, f"alert {shown.pk}", shown.patient_id)
    # Closing sets the patient's one follow-up date, so a plan made for another curve is shown and kept.
    planned_on = shown.patient.follow_up_on
    is_ahead = planned_on and planned_on > timezone.localdate()
    form = CloseAlertForm(initial={"revision": shown.revision, "next_visit_on": planned_on if is_ahead else None})
    return render(request, "worklist/alert.html", {"alert": shown, "patient": shown.patient, "form": form})


@surgeons_only
@require_POST
def acknowledge_alert(request: SignedInRequest, alert_id: UUID) -> HttpResponse:
    shown, revision = _alert_or_404(alert_id), request.POST.get("revision", "")
    return attempt(
        request,
        lambda: responding.acknowledge(shown, int(revision) if revision.isdecimal() else 0, request.user),
        shown,
    )


@surgeons_only
@require_POST
def close_alert(request: SignedInRequest, alert_id: UUID) -> HttpResponse:
    shown = _alert_or_404(alert_id)

    def close(**decided: Any) -> HttpResponse:
        try:
            responding.close(shown, surgeon=request.user, **decided)
        except Conflict as conflict:
            messages.error(request, str(conflict))
            return redirect(shown)
        messages.success(request, f"The alert for {shown.patient.name} is closed.")
        if shown.decision == Alert.Decision.MEASUREMENT_ERROR and shown.film:
            messages.info(request, "This value stays in the trend until you correct it or void the film.")
            return redirect(shown.film)
        return redirect("worklist")

    return form_page(
        request, CloseAlertForm(posted(request)), close, "worklist/alert.html", alert=shown, patient=shown.patient
    )
