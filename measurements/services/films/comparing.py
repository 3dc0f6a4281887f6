"""A surgeon's word on what a film's curves are compared with."""

from cobbtrack.accounts.audit import Actor
from measurements.models import Radiograph, TrackedCurve
from measurements.progression.series import period_of
from measurements.services.films.changing import changing
from measurements.services.films.versions import touch
from measurements.services.writing import Refusal
from measurements.trends import trend_of


def set_reference(film: Radiograph, is_reference: bool, actor: Actor) -> None:
    with changing(film, actor, "became the reference" if is_reference else "is no longer the chosen reference"):
        trend = trend_of(film.patient)
        values = {value.id: value for value in trend.evaluation.films}
        chosen = values.get(str(film.pk))
        if is_reference:
            period = chosen and period_of(chosen.day, trend.evaluation.operations)
            if chosen is None or period is None or chosen.flagged or not chosen.is_compared:
                raise Refusal(
                    "A reference must be a standing or sitting film that is measured, "
                    "not flagged, and not from the day of surgery."
                )
            for other in values.values():
                if other.is_reference and (other.series, period_of(other.day, trend.evaluation.operations)) == (
                    chosen.series,
                    period,
                ):
                    trend.films[other.id].amend(is_reference=False)
        touch(film, None, is_reference=is_reference)


def relink(curve: TrackedCurve, same_as: TrackedCurve | None, is_new: bool, actor: Actor) -> None:
    """Say which curve this is; with neither `same_as` nor `is_new`, leave it to the tracking again."""
    film = curve.radiograph
    with changing(film, actor, "had a curve re-linked"):
        if same_as and (same_as.radiograph.patient != film.patient or same_as.radiograph == film):
            raise Refusal("A curve can only be linked to one on another film of the same patient.")
        TrackedCurve.objects.filter(same_as=curve).update(same_as=None)
        curve.amend(same_as=same_as, is_new=is_new)
