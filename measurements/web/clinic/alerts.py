"""An alert's own page. A decision there is on the patient, and closes all her alerts."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest
from cobbtrack.accounts.permissions import Permission, require
from measurements.courses import course_of
from measurements.models import Alert
from measurements.services.care import acknowledging, visits
from measurements.trends import Trend, trend_of
from measurements.web.clinic import deciding
from measurements.web.clinic.forms import DecisionForm
from measurements.web.patient.pulse import patient_pulse_of
from measurements.web.shortcuts import posted
from measurements.web.viewer.drawings import pair_of


def _films(shown: Alert, trend: Trend) -> list[dict[str, Any]]:
    """Those that have a picture, and are still this patient's."""
    pictured = {film.pk: film for film in trend.films.values() if film.original and film.current}
    if shown.film_id not in pictured:
        return []
    earlier = pictured.get(shown.earlier_film_id) if shown.earlier_film_id else None
    return pair_of(earlier, pictured[shown.film_id], trend)


def _save(request: SignedInRequest, shown: Alert, form: DecisionForm) -> HttpResponse:
    note, next_visit_on = form.cleaned_data["note"], form.cleaned_data["next_visit_on"]
    if "acknowledge" in request.POST:
        acknowledging.acknowledge(shown.patient, request.user, form.seen, note, next_visit_on)
        messages.success(request, "Acknowledged. Your note and date are kept.")
        return redirect(shown)
    visit = visits.Visit(form.cleaned_data["kind"], next_visit_on, note)
    decision = visits.record_visit(shown.patient, request.user, visit, form.seen)
    return deciding.after_deciding(request, decision, shown.film)


def alert(request: SignedInRequest, alert_id: UUID) -> HttpResponse:
    if request.method == "POST":
        require(request.user, Permission.DECIDE)
    patient = get_object_or_404(Alert.objects.select_related("patient"), pk=alert_id).patient
    pulse, seen = patient_pulse_of(request, patient), visits.Seen.now(patient)
    shown = Alert.objects.select_related("patient", "policy").get(pk=alert_id)
    trend = trend_of(patient)
    course = course_of(trend)
    offer = deciding.offer_for(patient, course, course.last_seen_on)
    # The usual date is only offered here: "Acknowledge only" books whatever date the form holds.
    form = DecisionForm(
        posted(request), initial={**deciding.decision_initial(trend, seen), "next_visit_on": offer.planned_on}
    )
    form.fields["kind"].required = "acknowledge" not in request.POST
    if response := deciding.submitted(request, patient, lambda: _save(request, shown, form), form):
        return response
    audit.viewed(request.user, f"alert {shown.pk}", patient.pk)
    context = {
        "alert": shown,
        "patient": patient,
        "pair": _films(shown, trend),
        "live_alerts": trend.live_alerts,
        "others": [other for other in trend.live_alerts if other != shown],
        "form": form,
        "offer": offer,
        "seen": seen,
        "pulse": pulse,
    }
    return render(request, "worklist/alert.html", context)
