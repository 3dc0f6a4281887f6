"""What many pages do."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest
from measurements.models import Patient, Radiograph
from measurements.services.writing import Refusal

PAGE_ROWS = 50


def patient_or_404(patient_id: UUID) -> Patient:
    return get_object_or_404(Patient.objects.select_related("surgeon"), pk=patient_id).surviving


def film_or_404(film_id: UUID) -> Radiograph:
    return get_object_or_404(Radiograph.objects.select_related("study__patient", "current"), pk=film_id)


def page_of(request: SignedInRequest, rows: Any) -> Page:
    return Paginator(rows, PAGE_ROWS).get_page(request.GET.get("page"))


def posted(request: SignedInRequest) -> Any:
    """A form's data. A POST with no fields is still a POST."""
    return request.POST if request.method == "POST" else None


def _audit_names(request: SignedInRequest, refusal: Refusal) -> None:
    if refusal.patient_ids:
        audit.viewed(request.user, "a name in a refusal", *refusal.patient_ids)


def show_refusal(form: BaseForm, refusal: Refusal) -> None:
    form.add_error(refusal.field if refusal.field in form.fields else None, str(refusal))


def form_page(
    request: SignedInRequest,
    form: BaseForm,
    save: Callable[..., Any],
    template: str = "forms/page.html",
    **context: Any,
) -> HttpResponse:
    """Show the form until `save` takes its values. Then go where `save` says, or else `back`."""
    patient = context.get("patient")
    context.setdefault("back", patient and patient.get_absolute_url())
    if form.is_valid():
        try:
            result = save(**form.cleaned_data)
        except Refusal as refusal:
            _audit_names(request, refusal)
            show_refusal(form, refusal)
        else:
            return result if isinstance(result, HttpResponse) else redirect(context["back"])
    if patient:
        page_name = str(request.resolver_match and request.resolver_match.view_name).replace("_", " ")
        audit.viewed(request.user, f"the form “{page_name}”", patient.pk)
    return render(request, template, {"form": form, **context})


def attempt(request: SignedInRequest, action: Callable[[], Any], then: Any) -> HttpResponse:
    """For a button with no form to show a refusal in."""
    try:
        action()
    except Refusal as refusal:
        _audit_names(request, refusal)
        messages.error(request, str(refusal))
    return redirect(then)
