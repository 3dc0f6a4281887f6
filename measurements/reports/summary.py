"""A patient in sentences, for the page, the PDF and the notes."""

from measurements.models import Radiograph
from measurements.progression.outcomes import Outcome, outcomes
from measurements.progression.wording import current_tracks, day_text, latest_point
from measurements.trends import Trend

OUTCOME_NAMES = {
    "in_brace_correction": "In-brace correction",
    "bending_flexibility": "Bending flexibility",
    "surgical_correction": "Correction by surgery",
    "correction_kept": "Correction kept",
}


def _outcome_text(outcome: Outcome) -> str:
    before, after = outcome.before.curve.shown_deg, outcome.after.curve.shown_deg
    return (
        f"{OUTCOME_NAMES[outcome.kind]} {outcome.percent}% ({before}° to {after}°, {day_text(outcome.after.film.day)})"
    )


def outcome_lines(trend: Trend) -> list[tuple[str, list[str]]]:
    """Each curve's name with its outcomes, where it has any."""
    lines = ((track.name(), [_outcome_text(o) for o in outcomes(track, trend.evaluation)]) for track in trend.tracks)
    return [(name, texts) for name, texts in lines if texts]


def unmeasured_note(trend: Trend) -> str:
    """Says so when the values on show are older than a film that has none."""
    last_day = max((film.day for film in trend.evaluation.films), default=None)
    missing = [
        f
        for f in trend.films.values()
        if not (f.curves or f.is_voided or f.is_lateral) and (not last_day or f.study.acquired_on > last_day)
    ]
    if not missing:
        return ""
    return (
        f"The film of {day_text(missing[-1].study.acquired_on)} "
        f"{'is not measured yet' if missing[-1].job else 'could not be measured'}."
    )


def note_sentence(trend: Trend) -> str:
    tracks = current_tracks(trend.evaluation)
    if not tracks:
        return ""
    day = latest_point(tracks[0], trend.evaluation).film.day
    sentence = f"Radiograph of {day_text(day)} (Cobb angles by CobbTrack): {'; '.join(trend.headlines)}."
    return f"{sentence} {unmeasured_note(trend)}".strip()


def taken_text(film: Radiograph) -> str:
    if film.is_lateral:
        return "Lateral view"
    return (
        film.counted_posture.capitalize() + " (unconfirmed)" * (not film.posture) + ", in brace" * bool(film.in_brace)
    )
