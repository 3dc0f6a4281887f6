"""Importing a clinic's past."""

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import render

from cobbtrack.accounts.access import SignedInRequest
from measurements.exchange.sheet import MAX_BYTES
from measurements.reports.cohort import HISTORY_COLUMNS
from measurements.services.alerts.evaluating import catch_up
from measurements.services.records import history_import
from measurements.web.shortcuts import posted

PREVIEW_ROWS = 50


def import_history(request: SignedInRequest) -> HttpResponse:
    """The browser sends the file twice, to preview and to import, so nothing is kept in between."""
    form = HistoryForm(posted(request), request.FILES or None)
    if not form.is_valid():
        return render(request, "intake/history.html", {"form": form, "columns": HISTORY_COLUMNS})
    file: UploadedFile = form.cleaned_data["file"]
    data, order, is_confirmed = file.read(MAX_BYTES + 1), form.cleaned_data["order"] or None, "confirm" in request.POST
    plan = (
        history_import.import_history(data, order, request.user)
        if is_confirmed
        else history_import.plan_import(data, order)
    )
    left = catch_up(budget_s=3) if is_confirmed else 0
    context = {
        "plan": plan,
        "rows": plan.rows[:PREVIEW_ROWS],
        "is_imported": is_confirmed and not plan.errors,
        "left": left,
    }
    return render(request, "intake/history.html", {"form": form, "columns": HISTORY_COLUMNS, **context})


class HistoryForm(forms.Form):
    file = forms.FileField(label="CSV or xlsx file", allow_empty_file=True)
    order = forms.ChoiceField(
        label="03/04/2024 means",
        choices=[("", "Tell from the file, or ask"), ("day-first", "3 April"), ("month-first", "March 4")],
        required=False,
    )
