"""Importing a clinic's past."""

import io
from typing import Any

from django import forms
from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest
from measurements.models import Growth, Treatment
from measurements.progression.wording import day_text
from measurements.services.alerts.evaluating import catch_up
from measurements.services.records import history_import
from measurements.services.records.importing.plan import Answers, Plan
from measurements.spreadsheets.days import DATE_ORDERS, read_day
from measurements.spreadsheets.history_rows import HistoryRow
from measurements.spreadsheets.sheet import ENCODINGS, MAX_BYTES
from measurements.spreadsheets.template import csv_template, xlsx_template
from measurements.web.shortcuts import posted

PREVIEW_ROWS = 50
EVALUATE_FOR_S = 3  # the worker does the rest
SAME_AS = "same_as_"


class HistoryForm(forms.Form):
    """The file, and the answers to the preview's questions."""

    file = forms.FileField(label="CSV or xlsx file", allow_empty_file=True)
    order = forms.ChoiceField(choices=[(order, order) for order in DATE_ORDERS], required=False)
    encoding = forms.ChoiceField(choices=ENCODINGS, required=False)

    @property
    def answers(self) -> Answers:
        rows = {name.removeprefix(SAME_AS): self.data[name] for name in self.data if name.startswith(SAME_AS)}
        same_as = {int(number): mrn for number, mrn in rows.items() if number.isdecimal()}
        return Answers(self.cleaned_data["order"] or None, self.cleaned_data["encoding"] or None, same_as)


def _contents(row: HistoryRow) -> list[str]:
    contents = []
    if curve := row.curve:
        name = f"{curve.side or ''} {curve.region}".strip().capitalize()
        brace = ", in brace" if curve.in_brace else ""
        contents.append(f"{name} {curve.angle_deg:g}°, {curve.posture or 'posture not stated'}{brace}")
    for kind, facts in ((Treatment.Kind.OPERATION, row.operation), (Treatment.Kind.BRACE, row.brace)):
        if facts:
            treatment = Treatment(kind=kind, **facts)
            day = "" if treatment.started_on == row.day else f", {day_text(treatment.started_on)}"
            contents.append(f"{treatment}{day}")
    contents += Growth(**row.growth).noted
    if row.diagnosis:
        contents.append(row.diagnosis)
    if row.next_visit_on:
        contents.append(f"next visit {day_text(row.next_visit_on)}")
    if row.discharged_on:
        contents.append(f"discharged {day_text(row.discharged_on)}")
    return contents


def _date_question(plan: Plan) -> dict[str, str]:
    """Each order, with what the file's first ambiguous date then is."""
    if not plan.ambiguous_date:
        return {}
    days = {order: read_day(plan.ambiguous_date, order, timezone.localdate()) for order in DATE_ORDERS}
    return {order: f"{day.day} {day:%B}" for order, day in days.items()}


def _preview(plan: Plan, answers: Answers, request: SignedInRequest) -> dict[str, Any]:
    rows = plan.rows[:PREVIEW_ROWS]
    shown = plan.named | {each.patient.pk for each in rows if not each.patient._state.adding}
    if shown:
        audit.viewed(request.user, "a name in the import's preview", *shown)
    names = plan.unusual_names
    asks_encoding = plan.needs_encoding or answers.encoding or names
    is_a_question = bool(plan.needs_date_order or (plan.needs_encoding and names))
    return {
        "rows": [(each, _contents(each.row)) for each in rows],
        "errors": [] if is_a_question else plan.errors,
        "date_orders": _date_question(plan),
        "encodings": ENCODINGS if asks_encoding else {},
        "names": names,
    }


def import_history(request: SignedInRequest) -> HttpResponse:
    """The browser sends the file with each answer and again to import it, so nothing is kept in between."""
    form = HistoryForm(posted(request), request.FILES or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        data, answers = form.cleaned_data["file"].read(MAX_BYTES + 1), form.answers
        is_confirmed = "confirm" in request.POST
        step = history_import.import_history if is_confirmed else history_import.plan_import
        plan = step(data, answers, request.user)
        context |= {"plan": plan, "answers": answers}
        if is_confirmed and plan.is_ready:
            context |= {"is_imported": True, "left": catch_up(budget_s=EVALUATE_FOR_S)}
        else:
            context |= _preview(plan, answers, request)
    return render(request, "records/history.html", context)


def template(request: SignedInRequest) -> FileResponse:
    is_csv = request.GET.get("format") == "csv"
    content, suffix = (csv_template(), "csv") if is_csv else (xlsx_template(), "xlsx")
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=f"cobbtrack-history.{suffix}")
