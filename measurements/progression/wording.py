"""Findings and trends in a surgeon's words. They report change and never diagnose."""

from datetime import date, timedelta

from measurements.progression.evaluation import CurveAlert, Evaluation
from measurements.progression.history import STANDING, FilmValue
from measurements.progression.policy import BAND_NAMES, Policy
from measurements.progression.rules import Finding
from measurements.progression.series import Run, period_of
from measurements.progression.tracking import Point, Track

SHORTEST_FOR_A_RATE = timedelta(days=60)  # 8° in 19 days is urgent, but it is not "154° a year"


def day_text(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def interval_text(earlier: date, later: date) -> str:
    days = (later - earlier).days
    unit, length = (
        ("day", 1.0)
        if days < 21
        else ("week", 7)
        if days < 60
        else ("month", 30.44)
        if days < 715
        else ("year", 365.25)
    )
    count = round(days / length)
    return f"{count} {unit}{'s' * (count != 1)}"


def series_text(film: FilmValue) -> str:
    """Nothing for the usual film: standing and out of brace."""
    return " ".join(filter(None, [film.posture * (film.posture != "standing"), "in brace" * film.in_brace]))


def _comparison(finding: Finding) -> str:
    film, earlier = finding.point.film, finding.earlier
    now = " ".join(filter(None, [f"{finding.angle_deg}°", series_text(film), f"on {day_text(film.day)}"]))
    then = f"{earlier.angle_deg}°{'' if earlier.point else ' at those levels'} on {day_text(earlier.film.day)}"
    if finding.reason == "reversal":
        return f"{now}, where the same levels curved to the other side by {then}"
    return f"{now}, up {finding.change_deg}° from {then}"


def _consequence(finding: Finding, policy: Policy) -> str:
    if finding.reason == "boundary":
        band = policy.band(finding.angle_deg)
        return f", into the {BAND_NAMES[band]} band ({policy.boundaries_deg[band - 1]}°)"
    if between := finding.confirming:
        return f", after {between.angle_deg}° on {day_text(between.film.day)}"
    if finding.reason != "post_op_rapid":
        return ""
    days = finding.earlier.film.day, finding.point.film.day
    if days[1] - days[0] < SHORTEST_FOR_A_RATE:
        return f", after surgery and in only {interval_text(*days)}"
    return f", at {finding.deg_per_year:.0f}° a year after surgery"


def finding_text(finding: Finding, policy: Policy) -> str:
    return _comparison(finding) + _consequence(finding, policy)


def alert_sentence(alert: CurveAlert, policy: Policy) -> str:
    lead = alert.lead
    findings = [finding for finding in alert.findings if finding.point is lead.point]
    consequences = "".join(_consequence(finding, policy) for finding in findings)
    caveat = ""
    if lead.point.film.flagged:
        caveat = "; this rests on an unreviewed automatic value that is flagged as doubtful"
    elif not all(value.film.reviewed for f in findings for value in (f.point, f.earlier, f.confirming) if value):
        caveat = "; this rests on an unreviewed automatic value"
    return f"{alert.track.name(lead.point)} measured {_comparison(lead)}{consequences}{caveat}."


def latest_point(track: Track, evaluation: Evaluation) -> Point:
    """The value to quote: the newest that counts, standing out of brace if that day has one."""
    counted = [value.point for run in evaluation.runs[track] for value in run.values if value.point]
    return max(counted or track.points, key=lambda point: (point.film.day, point.film.series == STANDING))


def run_with(point: Point, track: Track, evaluation: Evaluation) -> Run | None:
    return next((run for run in evaluation.runs[track] if any(value.point is point for value in run.values)), None)


def headline(track: Track, evaluation: Evaluation) -> str:
    """For example "Right thoracic T5–T12, 38°, up 7° in 6 months, unreviewed"."""
    point = latest_point(track, evaluation)
    film, run = point.film, run_with(point, track, evaluation)
    parts = [track.name(point), f"{point.curve.shown_deg}° {series_text(film)}".strip()]
    period = period_of(film.day, evaluation.operations)
    before = [value for value in run.sound if value.film.day < film.day] if run else []
    if period != evaluation.period:
        parts[-1] += " on the day of surgery" if period is None else " before surgery"
    elif before:
        change = point.curve.shown_deg - before[-1].angle_deg
        moved = f"{'up' if change > 0 else 'down'} {abs(change)}°" if change else "unchanged"
        parts.append(f"{moved} in {interval_text(before[-1].film.day, film.day)}")
    elif period:
        parts.append("first film after surgery")
    if film.flagged or not film.reviewed:
        parts.append("flagged for review" if film.flagged else "unreviewed")
    return ", ".join(parts)


def current_tracks(evaluation: Evaluation) -> list[Track]:
    """The curves of the latest visit, largest first."""
    points = {track: latest_point(track, evaluation) for track in evaluation.tracks}
    compared = {track: point for track, point in points.items() if point.film.is_compared} or points
    last_day = max((point.film.day for point in compared.values()), default=None)
    return sorted(
        (t for t, point in compared.items() if point.film.day == last_day), key=lambda t: -points[t].curve.angle_deg
    )
