"""The three films that tell the story of an operation: before it, the first upright one after it, and the latest."""

from collections.abc import Sequence
from typing import NamedTuple

from measurements.progression.counting import of_the_spine, one_a_day
from measurements.progression.history import COMPARED_POSTURES, FilmValue, Series
from measurements.progression.periods import Periods


class Milestones(NamedTuple):
    before_surgery: FilmValue | None = None
    first: FilmValue | None = None  # of the current period
    latest: FilmValue | None = None  # None while it is the first


def upright_films(films: Sequence[FilmValue]) -> list[FilmValue]:
    """Out of brace, one a day: the standing ones or, for a patient who cannot stand, the sitting ones."""
    for posture in COMPARED_POSTURES:
        if alike := [film for film in of_the_spine(films) if film.series == Series(posture, in_brace=False)]:
            return one_a_day(alike)
    return []


def milestones(films: Sequence[FilmValue], periods: Periods) -> Milestones:
    """The films are of one view."""
    upright = upright_films(films)
    since = [film for film in upright if periods.of(film.day) == periods.current]
    before = [film for film in upright if periods.starts and film.day < periods.starts[-1].day]
    return Milestones(
        before_surgery=before[-1] if before else None,
        first=since[0] if since else None,
        latest=since[-1] if len(since) > 1 else None,
    )
