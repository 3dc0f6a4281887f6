"""What the lists share."""

from django.core.paginator import Page, Paginator
from django.db.models import Max, QuerySet
from django.http import HttpResponse, JsonResponse

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest, passive
from measurements.models import Arrival, Listing, Patient
from measurements.web.shortcuts import PAGE_ROWS


def page_of_patients(
    request: SignedInRequest, patients: QuerySet[Patient] | QuerySet[Listing], list_name: str, count: int | None = None
) -> Page:
    """Only ids are sorted: whole rows would make the database carry thousands to show fifty. Give `count` if known."""
    paginator = Paginator(patients.values_list("pk", flat=True), PAGE_ROWS)
    if count is not None:
        paginator.count = count
    page: Page = paginator.get_page(request.GET.get("page"))
    ids = list(page)
    by_id = Patient.objects.select_related("listing", "surgeon").prefetch_related("work_items").in_bulk(ids)
    page.object_list = [by_id[pk] for pk in ids if pk in by_id]
    audit.viewed(request.user, list_name, *by_id)
    return page


def lists_pulse() -> str:
    """Changes whenever a list may have: with each evaluation, new patient, erasure and waiting film."""
    return str(
        [
            Listing.objects.aggregate(at=Max("written_at"))["at"],
            Patient.objects.aggregate(at=Max("updated_at"))["at"],
            Patient.objects.count(),
            Arrival.objects.count(),
        ]
    )


@passive
def list_pulse(request: SignedInRequest) -> HttpResponse:
    return JsonResponse({"pulse": lists_pulse()})
