"""The home page, and an alert's own."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Max, Q, QuerySet
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest, passive, surgeons_only
from cobbtrack.accounts.models import User
from measurements.models import Alert, Arrival, Patient, WorkItem
from measurements.services.alerts import responding
from measurements.services.background import status
from measurements.services.writing import Conflict
from measurements.web.clinic.forms import CloseAlertForm
from measurements.web.shortcuts import attempt, form_page, page_of, posted


def chosen_items(request: SignedInRequest) -> QuerySet[WorkItem]:
    """The chosen surgeon's. Patients with no surgeon are on everyone's list, or they would be on nobody's."""
    surgeon = request.session.get("surgeon")
    return (
        WorkItem.objects.filter(Q(patient__surgeon=surgeon) | Q(patient__surgeon=None))
        if surgeon
        else WorkItem.objects.all()
    )


def _pulse() -> str:
    items = WorkItem.objects.aggregate(Max("pk"), Count("pk"))
    return f"{list(items.values())} {Arrival.objects.count()} {status.stalled_since()}"


@passive
def worklist_pulse(request: SignedInRequest) -> HttpResponse:
    return JsonResponse({"pulse": _pulse()})


def worklist(request: SignedInRequest) -> HttpResponse:
    pulse, surgeons = _pulse(), {str(surgeon.pk): surgeon for surgeon in User.objects.filter(is_surgeon=True)}
    if "surgeon" in request.GET:
        request.session["surgeon"] = request.GET["surgeon"] if request.GET["surgeon"] in surgeons else ""
    items, search, kind = chosen_items(request), request.GET.get("q", ""), request.GET.get("kind", "")
    others: list[Patient] = []
    if search:
        found = Patient.objects.matching(search).survivors()
        items = items.filter(patient__in=found)
        others = list(found.exclude(pk__in=items.values("patient")).order_by("search_text")[:10])
    counts = dict(items.order_by().values_list("kind").annotate(Count("pk")))
    page = page_of(
        request,
        (items.filter(kind=kind) if kind in WorkItem.Kind.values else items).select_related(
            "patient__surgeon", "alert"
        ),
    )
    audit.viewed(request.user, "worklist", *(item.patient_id for item in page), *(patient.pk for patient in others))
    context = {
        "page": page,
        "others": others,
        "tabs": [
            ("", "All", sum(counts.values())),
            *((value, label, counts.get(value, 0)) for value, label in WorkItem.Kind.choices),
        ],
        "kind": kind,
        "search": search,
        "surgeons": surgeons,
        "stalled_since": status.stalled_since(),
        "waiting_films": Arrival.objects.count(),
        "has_patients": Patient.objects.exists(),
        "pulse": pulse,
    }
    return render(request, "worklist/worklist.html", context)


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
