"""Accuracy on real films, so that a regression cannot land. Only sets meant for choosing settings are used."""

import numpy as np

from benchmarks.repeatability import angles_deg
from measurements.training.evaluation import analyse, read_cases
from measurements.training.labelled import read_labelled_set
from measurements.training.references import challenge_angles_deg
from tests import needs


def labelled(name):
    return read_labelled_set(needs.real_films() / f"{name}.json")


def test_uncropped_films(reader):
    report = analyse(read_cases(reader, labelled("whole/dev")))
    assert report["mean_absolute_error"]["mean"] <= 1.92
    assert report["over_10_unflagged"] == 0 and report["statuses"]["measured"] >= 0.85 * report["films"]


def test_lateral_views_are_refused(reader):
    statuses = [case.reading.status for case in read_cases(reader, labelled("lateral/dev"))]
    assert "measured" not in statuses and statuses.count("refused") >= 0.85 * len(statuses)


def test_the_same_film_gives_the_same_angle(reader):
    assert np.std([angles_deg(reader, film) for film in labelled("whole/dev")[::7]], axis=1, ddof=1).mean() <= 1


def test_the_challenges_routine_gives_its_published_angles():
    films = [film for film in labelled("aasce/val") if film.is_orderly]
    errors = [
        np.abs(
            np.subtract(challenge_angles_deg(film.corners, film.facts["height"]), film.facts["published_angles"])
        ).max()
        for film in films
    ]
    assert np.mean(np.less(errors, 0.1)) > 0.95
