"""Which films count: as a view of the spine and of a whole curve, and among those of one day."""

from collections.abc import Iterable
from typing import NamedTuple

from measurements.progression.history import COMPARED_POSTURES, CurveValue, FilmValue


def of_the_spine(films: Iterable[FilmValue]) -> list[FilmValue]:
    """What may be a chest or abdominal film can raise a watch, but says nothing of how the spine stands."""
    return [film for film in films if not film.may_be_no_spine]


def tells_the_size(film: FilmValue, curve: CurveValue | None) -> bool:
    """Whether a film can say how large a curve was, as before or after surgery."""
    return not (film.may_be_no_spine or (curve and curve.may_be_cut_short))


class Precedence(NamedTuple):
    """Of two films, the one with the greater precedence counts. The first field in which they differ decides."""

    is_upright: bool
    is_standing: bool
    is_out_of_brace: bool
    is_reference: bool
    is_reviewed: bool
    is_sound: bool
    is_of_the_spine: bool
    is_whole: bool
    angle_deg: float


def precedence(
    *,
    posture: str,
    in_brace: bool,
    is_reference: bool,
    is_reviewed: bool,
    is_doubted: bool,
    may_be_no_spine: bool,
    may_be_cut_short: bool,
    angle_deg: float,
) -> Precedence:
    return Precedence(
        is_upright=posture in COMPARED_POSTURES,
        is_standing=posture == "standing",
        is_out_of_brace=not in_brace,
        is_reference=is_reference,
        is_reviewed=is_reviewed,
        is_sound=not is_doubted,
        is_of_the_spine=not may_be_no_spine,
        is_whole=not may_be_cut_short,
        angle_deg=angle_deg,
    )


def precedence_of(film: FilmValue, curve: CurveValue | None = None) -> Precedence:
    """For one curve on a film or, with none given, for the whole film."""
    curves = [curve] if curve else film.curves
    return precedence(
        posture=film.posture,
        in_brace=film.in_brace,
        is_reference=film.is_reference,
        is_reviewed=film.reviewed,
        is_doubted=curve.is_doubted if curve else film.flagged,
        may_be_no_spine=film.may_be_no_spine,
        may_be_cut_short=any(each.may_be_cut_short for each in curves),
        angle_deg=max((each.angle_deg for each in curves), default=0),
    )


def in_order(films: Iterable[FilmValue]) -> list[FilmValue]:
    """By day; within one, the film that counts comes first. The order of upload plays no part."""
    by_id = sorted(films, key=lambda film: film.id)
    by_precedence = sorted(by_id, key=precedence_of, reverse=True)
    return sorted(by_precedence, key=lambda film: film.day)


def one_a_day(films: Iterable[FilmValue]) -> list[FilmValue]:
    """The film that counts on each day, oldest first."""
    counted: list[FilmValue] = []
    for film in in_order(films):
        if not counted or counted[-1].day != film.day:
            counted.append(film)
    return counted


def latest(films: Iterable[FilmValue]) -> FilmValue | None:
    """The film that counts on the last day."""
    counted = one_a_day(films)
    return counted[-1] if counted else None
