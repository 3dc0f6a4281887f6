"""Films and spreadsheets coming in."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest, passive
from measurements.imaging.errors import UnreadableFilm
from measurements.models import Arrival, Patient
from measurements.progression.wording import day_text
from measurements.services.intake import filing, registry, waiting
from measurements.services.writing import Refusal
from measurements.web.intake.forms import ArrivalForm, UploadForm
from measurements.web.shortcuts import form_page, patient_or_404, posted, show_refusal

ARRIVALS_SHOWN = 100


def upload(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    patient = patient_or_404(patient_id)

    def file_it(file: Any, **given: Any) -> HttpResponse | None:
        circumstances = filing.Circumstances(**given)
        try:
            with filing.storing(file) as original:
                try:
                    film, is_new = filing.file_film(
                        original, patient, circumstances, request.user, with_the_days_others=True
                    )
                except (registry.OtherPatient, filing.FiledElsewhere) as doubt:
                    waiting.hold(original, file.name, patient, circumstances, request.user, str(doubt))
                    messages.warning(request, f"The film is held, not filed. {doubt}")
                    return redirect("intake")
        except UnreadableFilm as error:
            raise Refusal(str(error), "file") from error
        if not is_new:
            messages.info(
                request, f"That film is filed already, under {day_text(film.study.acquired_on)}. It counts once."
            )
        return None

    return form_page(
        request,
        UploadForm(posted(request), request.FILES or None),
        file_it,
        title="Upload a film",
        submit="Upload",
        patient=patient,
    )


@require_POST
def drop(request: SignedInRequest, patient_id: UUID | None = None) -> HttpResponse:
    patient = patient_or_404(patient_id) if patient_id else None
    files: list[Any] = request.FILES.getlist("file")
    outcomes = [outcome for file in files for outcome in waiting.take_dropped(file, file.name, patient, request.user)]
    return JsonResponse({"outcomes": [asdict(outcome) for outcome in outcomes]})


def _blank_form(arrival: Arrival) -> ArrivalForm:
    initial = {name: getattr(arrival, name) for name in ("acquired_on", "is_lateral", "posture", "in_brace")}
    mrn = arrival.patient.mrn if arrival.patient else arrival.mrn
    return ArrivalForm(
        prefix=str(arrival.pk), initial={**initial, "mrn": mrn, "include": not (arrival.held_because or arrival.damage)}
    )


def _confirm_ticked(request: SignedInRequest) -> dict[UUID, ArrivalForm]:
    """File the ticked films, and give the forms of those that could not be."""
    failed, filed = {}, []
    # Oldest first, so that no alert is raised against a film that a later one of the batch replaces as the reference.
    arrivals = Arrival.objects.order_by("arrived_at")
    for arrival in sorted(arrivals, key=lambda one: request.POST.get(f"{one.pk}-acquired_on", "")):
        if f"{arrival.pk}-include" not in request.POST:
            continue
        form = ArrivalForm(request.POST, prefix=str(arrival.pk))
        if form.is_valid():
            values = form.cleaned_data
            circumstances = filing.Circumstances(
                *(values[name] for name in ("acquired_on", "posture", "in_brace", "is_lateral"))
            )
            try:
                filed.append(
                    waiting.confirm(arrival, values["mrn"], circumstances, values["checked_for"], request.user).patient
                )
                continue
            except (registry.OtherPatient, filing.FiledElsewhere):
                form.add_error(None, "Not filed: check both identities.")
            except Refusal as refusal:
                show_refusal(form, refusal)
        failed[arrival.pk] = form
    if filed:
        names = ", ".join(f"{patient.name} ({patient.mrn})" for patient in dict.fromkeys(filed))
        messages.success(
            request, f"Filed {len(filed)} film{'s' * (len(filed) > 1)} for {names}. Measuring has started."
        )
    elif not failed:
        messages.info(request, "No film was ticked.")
    return failed


def intake_page(request: SignedInRequest, patient_id: UUID | None = None) -> HttpResponse:
    patient: Patient | None = patient_or_404(patient_id) if patient_id else None
    failed = _confirm_ticked(request) if request.method == "POST" else {}
    waiting = (
        (patient.arrivals.all() if patient else Arrival.objects.all()).select_related("patient").order_by("arrived_at")
    )
    if request.method == "POST" and not failed:
        return redirect(patient if patient and not waiting.exists() else request.path)
    arrivals = list(waiting[:ARRIVALS_SHOWN])
    audit.viewed(request.user, "waiting films", *(arrival.patient_id for arrival in arrivals if arrival.patient_id))
    rows = [(arrival, failed.get(arrival.pk) or _blank_form(arrival)) for arrival in arrivals]
    return render(
        request, "intake/intake.html", {"patient": patient, "rows": rows, "more": waiting.count() - len(rows)}
    )


@passive
def arrival_thumbnail(request: SignedInRequest, arrival_id: UUID) -> FileResponse:
    arrival = get_object_or_404(Arrival, pk=arrival_id)
    if not arrival.thumbnail:
        raise Http404
    audit.viewed(request.user, f"thumbnail of film {arrival.pk}", *([arrival.patient_id] if arrival.patient_id else []))
    return FileResponse(arrival.thumbnail.open("rb"), content_type="image/jpeg")


@require_POST
def discard_arrival(request: SignedInRequest, arrival_id: UUID) -> HttpResponse:
    waiting.discard(get_object_or_404(Arrival, pk=arrival_id), request.user)
    return JsonResponse({})
