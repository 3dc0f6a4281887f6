"""One page for the patient and their family, in plain words. It holds only values that a surgeon has signed."""

import io
from collections.abc import Mapping
from dataclasses import replace
from datetime import date

from PIL import Image as Pictures
from PIL import ImageOps
from reportlab.platypus import Flowable, Image, Spacer

from measurements.models import Decision, Patient, Radiograph, Treatment
from measurements.models.films import View
from measurements.progression import counting
from measurements.progression.history import STANDING, FilmValue
from measurements.progression.milestones import upright_films
from measurements.progression.outcomes import Effect, last_upright, surgical_correction
from measurements.progression.sides import CLEAR_CURVE_DEG
from measurements.progression.tracking import Track
from measurements.progression.wording import day_text
from measurements.reports import paper
from measurements.reports.paper import BOLD, WIDTH_PT, text
from measurements.reports.paper_chart import PaperChart
from measurements.reports.plot import GREY, cobb_plot
from measurements.trends import Trend, trend_of

FILM_WIDTH_PT, FILM_HEIGHT_PT, CHART_HEIGHT_PT, PICTURE_PX = 150, 235, 150, 1000
DEGREES = "A curve is measured in degrees, and 0° is straight. Two X-rays of the same spine often differ by a few."
NOTICE = "Made with CobbTrack, which is not a cleared medical device. Ask your surgeon about anything on this sheet."
PLACES = {
    "proximal thoracic": "near the neck",
    "thoracic": "in the upper back",
    "thoracolumbar": "in the middle of the back",
    "lumbar": "in the lower back",
}
POSTURES = {"standing": "standing", "sitting": "sitting", "supine": "lying down", "bending": "bending sideways"}
PLANS: dict[str, str] = {
    Decision.Kind.OBSERVE: "We will keep watching the curve.",
    Decision.Kind.REPEAT_FILM: "We will take another X-ray to be sure.",
    Decision.Kind.BRACE: "We will start a brace, or adjust the one in use.",
    Decision.Kind.SURGERY: "We will talk with you about an operation.",
    Decision.Kind.MEASUREMENT_ERROR: "The surgeon looked at the X-rays and found no true change.",
    Decision.Kind.DISCHARGE: "No more visits are planned at this clinic.",
}


def _taken(film: FilmValue) -> str:
    return f"{POSTURES[film.posture]}, in the brace" if film.in_brace else POSTURES[film.posture]


def _change_sentence(track: Track, trend: Trend) -> str:
    point = trend.evaluation.latest_point(track)
    run = trend.evaluation.run_with(track, point)
    if run is None or run.measured[0].day >= point.film.day:
        return ""
    first = run.measured[0]
    change_deg, since = point.curve.shown_deg - first.angle_deg, f"on {day_text(first.day)} ({first.angle_deg}°)"
    if abs(change_deg) < trend.policy.progression_deg:
        return f"That is about the same as {since}."
    return f"That is {abs(change_deg)}° {'more' if change_deg > 0 else 'less'} than {since}."


def _out_of_brace_sentence(track: Track, trend: Trend) -> str:
    """An angle in the brace alone would pass for the size of the curve."""
    film = trend.evaluation.latest_point(track).film
    free = last_upright(track, trend.evaluation, film) if film.in_brace else None
    return f"Out of the brace it was {free.angle_deg}° on {day_text(free.day)}." if free else ""


def _curve_names(trend: Trend) -> dict[Track, str]:
    """Today's curves, but for a slight bend beside another."""
    tracks = trend.evaluation.current_tracks
    names: dict[Track, str] = {}
    for track in tracks:
        if track is tracks[0] or track.operated_on or track.latest.curve.shown_deg >= CLEAR_CURVE_DEG:
            name = f"The curve {PLACES[track.region]}"
            names[track] = f"A smaller curve {PLACES[track.region]}" if name in names.values() else name
    return names


def _curve_sentence(name: str, track: Track, trend: Trend) -> str:
    point, starts = trend.evaluation.latest_point(track), trend.evaluation.periods.starts
    taken = _taken(point.film)
    if starts and point.film.day < starts[-1].day:
        taken += ", before the operation"
    sentences = [
        f"{name} measured {point.curve.shown_deg}° on {day_text(point.film.day)}, {taken}.",
        _change_sentence(track, trend),
        _out_of_brace_sentence(track, trend),
    ]
    for outcome in surgical_correction(track, trend.evaluation):
        if outcome.effect is Effect.SURGICAL_CORRECTION:
            sentences.append(f"Before the operation it was {outcome.before.angle_deg}°.")
    return " ".join(sentences)


def _picture(value: FilmValue, heading: str, trend: Trend) -> list[Flowable]:
    """Without the surgeon's lines, and facing the same way as its neighbour."""
    measurement, jpeg = trend.films[value.id].current, io.BytesIO()
    assert measurement is not None
    with measurement.preview.open("rb") as file:
        picture = Pictures.open(file).convert("L")
    picture.thumbnail((PICTURE_PX, PICTURE_PX))
    (ImageOps.mirror(picture) if measurement.facing == "behind" else picture).save(jpeg, "JPEG", quality=88)
    track = trend.tracks[0]
    point = track.on(value)
    angle = f"; the curve {PLACES[track.region]}: {point.curve.shown_deg}°" if point else ""
    return [
        Image(jpeg, FILM_WIDTH_PT, FILM_HEIGHT_PT, kind="proportional", hAlign="LEFT"),
        Spacer(0, 3),
        text(f"{heading}: {day_text(value.day)}", 9, BOLD),
        text(_taken(value).capitalize() + angle, 8, colour=GREY),
    ]


def _pictures(trend: Trend) -> list[Flowable]:
    """The first and the latest that were taken alike."""
    pictured = [film for film in trend.evaluation.films if trend.films[film.id].original]
    films = upright_films(pictured) or counting.one_a_day(pictured)
    if not films:
        return []
    if len(films) == 1:
        return _picture(films[0], "X-ray", trend)
    is_braced_since = any(film.in_brace and film.day > films[-1].day for film in pictured)
    latest = "Latest out of the brace" if is_braced_since else "Latest"
    columns = [_picture(films[0], "First", trend), _picture(films[-1], latest, trend)]
    return [paper.side_by_side(columns, [WIDTH_PT / 2.5] * 2)]


def _chart(trend: Trend, names: Mapping[Track, str]) -> list[Flowable]:
    """Only the named curves, and without the clinic's words and colours for severity."""
    plot = cobb_plot(trend)
    by_track = dict(zip(trend.tracks, plot.traces, strict=True))
    traces = [replace(by_track[track], name=name) for track, name in names.items()]
    bands = [replace(band, name="", colour="#ffffff") for band in plot.bands]
    key = [text(f"— {trace.name}", 8.5, BOLD, trace.colour) for trace in traces]
    if any(film.series != STANDING for film in trend.evaluation.films):
        key.append(text("A square is an X-ray taken in a brace, or not standing.", 8, colour=GREY))
    chart = PaperChart(replace(plot, traces=traces, bands=bands), WIDTH_PT, CHART_HEIGHT_PT)
    return [text("Over time", 12, BOLD), chart.drawing, Spacer(0, 3), *key]


def _standing_decision(trend: Trend, newest_film_on: date | None) -> Decision | None:
    """The last one, unless a film or an operation has overtaken it."""
    decision = trend.patient.decisions.last()
    days = [each.started_on for each in trend.treatments if each.kind == Treatment.Kind.OPERATION]
    days += [newest_film_on] if newest_film_on else []
    return None if decision is None or any(decision.decided_on < day <= trend.today for day in days) else decision


def _plan(trend: Trend, newest_film_on: date | None) -> list[Flowable]:
    patient, lines = trend.patient, []
    if patient.discharged_on:
        lines.append(PLANS[Decision.Kind.DISCHARGE])
    elif decision := _standing_decision(trend, newest_film_on):
        lines.append(f"Decided on {day_text(decision.decided_on)}: {PLANS[decision.kind]}")
    else:
        lines.append("Your surgeon will talk with you about what comes next.")
    for treatment in trend.treatments:
        if treatment.kind == Treatment.Kind.BRACE and treatment.is_brace_on(trend.today) and treatment.prescribed_hours:
            lines.append(f"Wear the brace for {treatment.prescribed_hours} hours a day.")
    if patient.follow_up_on and patient.follow_up_on >= trend.today:
        lines.append(f"The next visit is due on {day_text(patient.follow_up_on)}.")
    elif not patient.discharged_on:
        lines.append("Please ask the clinic when the next visit is due.")
    return [text("The plan", 12, BOLD), *(text(line, 10.5) for line in lines)]


def _film_days(patient: Patient) -> set[date]:
    """Signed or not."""
    frontal = Radiograph.objects.filter(study__patient=patient, view=View.FRONTAL, voided_at=None)
    return set(frontal.values_list("study__acquired_on", flat=True))


def _earlier_left_out(trend: Trend, taken_on: set[date]) -> list[str]:
    """Without a word on them, a curve that has grown would seem to have no past."""
    signed_on = {film.day for film in trend.evaluation.films}
    count = sum(day < max(signed_on, default=date.min) for day in taken_on - signed_on)
    if count == 1:
        return ["1 earlier X-ray has not been checked by a surgeon yet, and is left out."]
    return [f"{count} earlier X-rays have not been checked by a surgeon yet, and are left out."] if count else []


def family_pdf(patient: Patient) -> bytes:
    trend, taken_on = trend_of(patient, is_signed_only=True), _film_days(patient)
    newest_film_on = max(taken_on, default=None)
    names = _curve_names(trend)
    lines = [_curve_sentence(name, track, trend) for track, name in names.items()]
    if newest_film_on is None:
        lines.append("No X-ray has been measured yet.")
    elif all(film.day < newest_film_on for film in trend.evaluation.films):
        lines.append(f"The X-ray of {day_text(newest_film_on)} has not been checked by a surgeon yet, and is left out.")
    lines += _earlier_left_out(trend, taken_on)
    story: list[Flowable] = [
        text(f"{patient.name}: the spine's X-rays", 18, BOLD),
        text(f"{patient.mrn} · born {day_text(patient.birth_date)} · printed {day_text(trend.today)}", colour=GREY),
        Spacer(0, 6),
        *(text(line, 10.5) for line in lines),
    ]
    if names:
        story += [text(DEGREES, 9, colour=GREY), Spacer(0, 6), *_pictures(trend), Spacer(0, 6), *_chart(trend, names)]
    story += [Spacer(0, 6), *_plan(trend, newest_film_on), Spacer(0, 8), text(NOTICE, 7.5, colour=GREY)]
    return paper.one_page("The spine's X-rays", story)
