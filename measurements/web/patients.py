"""Finding, reading and managing patients."""

import json
from typing import Any
from uuid import UUID

from csp.decorators import csp_update
from django.contrib import messages
from django.db.models import Count, Max
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest, passive
from measurements.models import Patient, Radiograph
from measurements.reports.chart import trend_figure
from measurements.reports.summary import note_sentence, outcome_lines, unmeasured_note
from measurements.services import patients, status
from measurements.trends import trend_of
from measurements.web.forms import OtherPatientForm, PatientForm, UploadForm
from measurements.web.shortcuts import form_page, page_of, patient_or_404, posted


def patient_list(request: SignedInRequest) -> HttpResponse:
    search = request.GET.get("q", "")
    found = Patient.objects.matching(search).survivors() if search else Patient.objects.unmerged()
    page = page_of(request, found.select_related("surgeon").order_by("search_text"))
    audit.viewed(request.user, "patient list", *(patient.pk for patient in page))
    return render(request, "patients/list.html", {"page": page, "search": search})


def suggest_patients(request: SignedInRequest) -> HttpResponse:
    search = request.GET.get("q", "")
    found = list(Patient.objects.unmerged().matching(search).order_by("search_text")[:8]) if len(search) > 1 else []
    audit.viewed(request.user, "patient look-up", *(patient.pk for patient in found))
    return JsonResponse({"patients": [{"mrn": patient.mrn, "identity": patient.identity} for patient in found]})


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
        "tasks": shown.work_items.filter(kind__in=("failed", "confirm")),
        "waiting_films": shown.arrivals.count(),
        "stalled_since": status.stalled_since(),
        "upload_form": UploadForm(),
        "pulse": pulse,
    }
    return render(request, "patients/patient.html", context)


def new_patient(request: SignedInRequest) -> HttpResponse:
    def register(**details: Any) -> HttpResponse:
        return redirect(patients.register(request.user, **details))

    form = PatientForm(posted(request), initial={"surgeon": request.user if request.user.is_surgeon else None})
    return form_page(request, form, register, title="New patient", submit="Create patient", back=reverse("patients"))


def edit_patient(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    shown = patient_or_404(patient_id)
    form = PatientForm(posted(request), initial={name: getattr(shown, name) for name in PatientForm.base_fields})
    return form_page(
        request,
        form,
        lambda **details: patients.amend(patient_or_404(patient_id), request.user, **details),
        title="Edit details",
        patient=shown,
    )


def merge_patient(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    kept = patient_or_404(patient_id)

    def merge(other: Patient) -> None:
        patients.merge(other, kept, request.user)
        messages.success(request, f"{other.identity} was merged into this record.")

    lead = (
        "The duplicate's films, treatments and alerts move to this record, "
        "and its number will lead here. A merge cannot be undone."
    )
    return form_page(
        request,
        OtherPatientForm(posted(request)),
        merge,
        title="Merge a duplicate into this record",
        lead=lead,
        submit="Merge",
        patient=kept,
    )
