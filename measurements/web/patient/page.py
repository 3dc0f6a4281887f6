"""Finding, reading and managing patients."""

import json
from uuid import UUID

from csp.decorators import csp_update
from django.db.models import Count, Max
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest, passive
from measurements.models import Radiograph
from measurements.reports.chart import trend_figure
from measurements.reports.summary import note_sentence, outcome_lines, unmeasured_note
from measurements.trends import trend_of
from measurements.web.intake.forms import UploadForm
from measurements.web.shortcuts import patient_or_404


def pulse_of(patient_id: UUID) -> str:
    """Changes whenever a film of the patient does."""
    films = Radiograph.objects.filter(study__patient=patient_id).order_by("job").values_list("job")
    return json.dumps(list(films.annotate(Count("pk"), Max("updated_at"))), default=str)


@passive
def patient_pulse(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    return JsonResponse({"pulse": pulse_of(patient_id)})


# Plotly writes its own style sheet. Scripts stay strict.
@csp_update({"style-src": ["'unsafe-inline'"]})  # type: ignore[arg-type]
def patient(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    shown = patient_or_404(patient_id)
    if shown.pk != patient_id:
        return redirect(shown)
    pulse, trend = pulse_of(shown.pk), trend_of(shown)
    audit.viewed(request.user, "patient page", shown.pk)
    films = list(trend.films.values())
    context = {
        "patient": shown,
        "trend": trend,
        "figure": trend_figure(trend) if trend.evaluation.films else None,
        "tables": [(track.name(), trend.rows(track)[::-1]) for track in trend.tracks],
        "films": [film for film in reversed(films) if film.original or film.is_voided],
        "can_compare": sum(bool(film.curves and film.original) for film in films) > 1,
        "outcomes": outcome_lines(trend),
        "unmeasured": unmeasured_note(trend),
        "note": note_sentence(trend),
        "live_alerts": trend.live_alerts,
        "past_alerts": [alert for alert in trend.alerts if alert.ended_at],
        "tasks": shown.work_items.filter(kind__in=("failed", "confirm", "unseen", "archive")),
        "waiting_films": shown.arrivals.count(),
        "upload_form": UploadForm(),
        "pulse": pulse,
    }
    return render(request, "patients/patient.html", context)
