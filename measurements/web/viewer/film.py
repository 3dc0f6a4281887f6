"""Looking at films, signing them off and correcting them."""

import json
import math
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from rest_framework import serializers as s

from cobbtrack.accounts import audit
from cobbtrack.accounts.access import SignedInRequest, passive, surgeons_only
from cobbtrack.problems import problem
from measurements.models import Measurement, Radiograph, Study, WorkItem
from measurements.progression.history import CurveValue
from measurements.progression.series import period_of
from measurements.progression.wording import interval_text
from measurements.reports.downloads import preview_response, thumbnail_response
from measurements.services.background import status
from measurements.services.care.worklist import link_question, open_question
from measurements.services.films import review
from measurements.services.writing import Conflict, Refusal
from measurements.spine.curves import Vertebra, centreline
from measurements.spine.levels import LEVELS
from measurements.trends import Trend, trend_of
from measurements.web.clinic.worklist import chosen_items
from measurements.web.patient.page import pulse_of
from measurements.web.shortcuts import film_or_404, patient_or_404


def _drawing(film: Radiograph, measurement: Measurement, trend: Trend) -> dict[str, Any]:
    """What the browser needs to draw one version."""
    is_taken_as_mirrored = str(film.pk) in trend.evaluation.mirrored_film_ids
    return {
        "imageUrl": reverse("picture", args=[measurement.pk]),
        "width": measurement.width_px,
        "height": measurement.height_px,
        "facing": film.facing or ("behind" if is_taken_as_mirrored else "front"),
        "isSideConfirmed": bool(film.facing),
        "vertebrae": measurement.vertebrae,
        "centreline": centreline(measurement.spine),
        "curves": [] if film.is_lateral else [asdict(curve) for curve in measurement.curves_seen(film.facing)],
        "version": measurement.version,
    }


def study(request: SignedInRequest, study_id: UUID) -> HttpResponse:
    return redirect(get_object_or_404(Study, pk=study_id).principal)


def film(request: SignedInRequest, film_id: UUID) -> HttpResponse:
    shown = film_or_404(film_id)
    pulse, trend = pulse_of(shown.study.patient_id), trend_of(shown.patient)
    shown = trend.films.get(str(film_id), shown)
    audit.viewed(request.user, f"radiograph {shown.pk}", shown.study.patient_id)
    versions = list(shown.measurements.select_related("author", "reviewed_by").order_by("-version"))
    version = next((v for v in versions if str(v.version) == request.GET.get("version")), shown.current)
    automatic = next((v for v in versions if v.kind == Measurement.Kind.AUTOMATIC), None)
    context = {
        "film": shown,
        "patient": shown.patient,
        "version": version,
        "versions": versions,
        "automatic": automatic and automatic.curves_seen(shown.facing),
        "drawing": _drawing(shown, version, trend) if version and version.preview and not shown.job else None,
        "rows": [row for track in trend.tracks for row in trend.rows(track) if row.film == shown],
        "siblings": [other for other in trend.films.values() if other.study_id == shown.study_id and other != shown],
        "question": open_question(shown, trend) if shown.curves else "",
        "link_question": link_question(shown, trend),
        "can_edit": request.user.is_surgeon and not (shown.is_voided or shown.is_lateral),
        "stalled_since": shown.job and status.stalled_since(),
        "pulse": pulse,
    }
    return render(request, "films/film.html", context)


def _change(before: CurveValue | None, after: CurveValue | None) -> tuple[int | None, str, int | None, int | None]:
    """The earlier angle, its levels if they have moved since, the later angle, and the difference."""
    if before is None or after is None:
        return before.shown_deg if before else None, "", after.shown_deg if after else None, None
    has_moved = before.upper and (before.upper, before.lower) != (after.upper, after.lower)
    earlier_levels = f"{before.upper}–{before.lower}" if has_moved else ""
    return before.shown_deg, earlier_levels, after.shown_deg, after.shown_deg - before.shown_deg


def compare(request: SignedInRequest, patient_id: UUID) -> HttpResponse:
    trend = trend_of(patient_or_404(patient_id))
    films = {key: film for key, film in trend.films.items() if film.curves}
    pictured = [key for key, film in films.items() if film.original]
    if len(films) < 2:
        messages.info(request, "Comparing needs two measured films.")
        return redirect(trend.patient)
    keys = pictured if len(pictured) > 1 else list(films)
    b = request.GET["b"] if request.GET.get("b") in films else keys[-1]
    order = list(films)
    neighbours = sorted(
        (key for key in keys if key != b),
        key=lambda key: (order.index(key) > order.index(b), abs(order.index(key) - order.index(b))),
    )
    pair = films.get(request.GET.get("a", ""), films[neighbours[0]]), films[b]
    earlier, later = sorted(pair, key=lambda film: film.study.acquired_on)
    audit.viewed(request.user, f"radiographs {earlier.pk} and {later.pk}", trend.patient.pk)
    changes = []
    for track in trend.tracks:
        rows = {row.film: row for row in trend.rows(track)}
        if named := rows.get(later) or rows.get(earlier):
            before, after = (rows[film].point.curve if film in rows else None for film in (earlier, later))
            changes.append((named.name, *_change(before, after)))
    kinds = [
        (f.counted_posture, bool(f.in_brace), period_of(f.study.acquired_on, trend.evaluation.operations))
        for f in (earlier, later)
    ]
    context = {
        "patient": trend.patient,
        "films": films.values(),
        "sides": [
            (name, f, _drawing(f, f.current, trend) if f.current and f.original else None)
            for name, f in zip("ab", (earlier, later), strict=True)
        ],
        "changes": changes,
        "interval": interval_text(earlier.study.acquired_on, later.study.acquired_on),
        "is_like_for_like": kinds[0] == kinds[1],
    }
    return render(request, "films/compare.html", context)


def picture(request: SignedInRequest, measurement_id: UUID) -> HttpResponseBase:
    measurement = get_object_or_404(Measurement.objects.select_related("radiograph__study"), pk=measurement_id)
    audit.viewed(
        request.user, f"picture of radiograph {measurement.radiograph_id}", measurement.radiograph.study.patient_id
    )
    return preview_response(measurement)


@passive
def thumbnail(request: SignedInRequest, film_id: UUID) -> HttpResponseBase:
    shown = film_or_404(film_id)
    audit.viewed(request.user, f"thumbnail of radiograph {shown.pk}", shown.study.patient_id)
    return thumbnail_response(shown.current)


def _finite(value: float) -> None:
    if not (math.isfinite(value) and abs(value) < 1e6):
        raise s.ValidationError("A point lies far off the film.")


def _exactly(count: int, child: s.Field, **options: Any) -> s.ListField:
    return s.ListField(child=child, min_length=count, max_length=count, **options)


def _points(count: int) -> s.ListField:
    return _exactly(count, _exactly(2, s.FloatField(validators=[_finite])))


class _VertebraIn(s.Serializer):
    level = s.ChoiceField(LEVELS)
    corners = _points(4)
    confidence = s.FloatField(required=False, allow_null=True, validators=[_finite])


class _CurveIn(s.Serializer):
    id = s.CharField(required=False, allow_null=True)
    upper = s.ChoiceField(LEVELS)
    lower = s.ChoiceField(LEVELS)
    apex = s.ChoiceField(LEVELS, required=False, allow_null=True)
    lines = _exactly(2, _points(2), required=False, allow_null=True)


class _SignOffIn(s.Serializer):
    """With curves, a correction; without, acceptance of the version as it stands."""

    version = s.IntegerField(min_value=1, max_value=10**6)
    drawn_on = s.IntegerField(min_value=1, max_value=10**6, required=False)
    vertebrae = s.ListField(child=_VertebraIn(), max_length=len(LEVELS), default=list)
    curves = s.ListField(child=_CurveIn(), max_length=8, required=False)


def _next_to_review(request: SignedInRequest, done: Radiograph) -> str:
    items = chosen_items(request).filter(kind=WorkItem.Kind.REVIEW)
    item = items.filter(patient=done.study.patient_id).first() or items.first()
    return item.get_absolute_url() if item else reverse("worklist")


@surgeons_only
@require_POST
def sign_off(request: SignedInRequest, film_id: UUID) -> HttpResponse:
    shown = film_or_404(film_id)
    try:
        given = _SignOffIn(data=json.loads(request.body))
        given.is_valid(raise_exception=True)
        values = given.validated_data
        if "curves" in values:
            vertebrae, curves = (
                [Vertebra(**v) for v in values["vertebrae"]],
                [review.DrawnCurve(**c) for c in values["curves"]],
            )
            review.correct(shown, values["version"], request.user, vertebrae, curves, values.get("drawn_on"))
        else:
            review.accept(shown, values["version"], request.user)
    except Refusal as refusal:
        return JsonResponse(problem(refusal.code, str(refusal)), status=409 if isinstance(refusal, Conflict) else 400)
    except (ValueError, s.ValidationError):
        return JsonResponse(problem("invalid", "The points could not be read. Reload the page."), status=400)
    angles = ", ".join(f"{curve.name} {curve.shown_deg}°" for curve in shown.curves)
    messages.success(request, f"Signed off for {shown.patient.name}: {angles}.")
    return JsonResponse({"next": _next_to_review(request, shown)})
