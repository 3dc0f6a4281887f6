"""Choosing what a film's curves are compared with."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from cobbtrack.accounts.access import SignedInRequest, surgeons_only
from measurements.models import Radiograph, TrackedCurve
from measurements.progression.wording import day_text
from measurements.services.films import comparing
from measurements.trends import trend_of
from measurements.web.shortcuts import attempt, film_or_404, form_page, posted


def _about(film: Radiograph, title: str) -> dict[str, Any]:
    return {
        "title": title.format(f"film of {day_text(film.study.acquired_on)}"),
        "patient": film.patient,
        "film": film,
        "back": film.get_absolute_url(),
    }


@surgeons_only
@require_POST
def choose_reference(request: SignedInRequest, film_id: UUID) -> HttpResponse:
    film = film_or_404(film_id)
    return attempt(
        request, lambda: comparing.set_reference(film, request.POST.get("is_reference") == "yes", request.user), film
    )


@surgeons_only
def relink_curve(request: SignedInRequest, curve_id: UUID) -> HttpResponse:
    curve = get_object_or_404(TrackedCurve, pk=curve_id)
    film, trend = curve.radiograph, trend_of(curve.radiograph.patient)
    choices = [("auto", "Whichever its side and levels match"), ("new", "A new curve: none of the earlier ones")]
    for track in trend.tracks:
        if others := [point for point in track.points if point.film.id != str(film.pk)]:
            nearest = min(
                others,
                key=lambda point: (
                    point.film.day > film.study.acquired_on,
                    abs(point.film.day - film.study.acquired_on),
                ),
            )
            choices.append(
                (nearest.curve.id, f"{track.name(nearest)}, {nearest.curve.shown_deg}° on {day_text(nearest.film.day)}")
            )
    form = forms.Form(posted(request), initial={"same_as": "new" if curve.is_new else str(curve.same_as_id or "auto")})
    form.fields["same_as"] = forms.ChoiceField(label="This curve is", choices=choices)

    def relink(same_as: str) -> None:
        comparing.relink(curve, trend.curves.get(same_as), same_as == "new", request.user)

    lead = next((f"{shown.name}, {shown.shown_deg}°" for shown in film.curves if shown.id == str(curve_id)), "")
    return form_page(request, form, relink, lead=lead, **_about(film, "Re-link a curve on the {}"))
