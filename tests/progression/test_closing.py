from dataclasses import replace

import pytest

from tests.progression.histories import (
    BOTH,
    alerts,
    closing,
    doubted,
    film,
    films,
)


@pytest.mark.parametrize(
    ("closed_after", "then", "expected"),
    [
        ((26, 32), (), []),
        ((26, 32), (37,), [("high", ["progression"])]),
        ((22, 30), (35,), []),
        ((22, 30), (36,), [("high", ["progression"])]),
        ((28, 38), (40,), [("high", BOTH)]),
        ((24, 26), (24, 26), []),
    ],
)
def test_what_reopens_after_closing(closed_after, then, expected):
    history = films(*closed_after, *then)
    assert alerts(history, closed=closing(history[: len(closed_after)])) == expected


def test_a_closed_value_that_was_corrected_hides_nothing():
    first, wrong, later = films(30, 48, 41)
    corrected = replace(wrong, curves=[replace(wrong.curves[0], angle_deg=31)])
    assert alerts([first, corrected, later], closed=closing([first, wrong])) == [("high", BOTH)]


def test_a_closed_doubtful_value_hides_nothing():
    history = [film(0, 30), film(6, doubted(60)), film(12, 37)]
    assert alerts(history, closed=closing(history[:2])) == [("watch", ["progression"])]


def test_a_value_closed_as_no_true_change_hides_nothing():
    history = films(30, 45, 31, 38)
    disowned = [replace(seen, is_disowned=True) for seen in closing(history[:2])]
    assert alerts(history[:3], closed=disowned) == [] and alerts(history, closed=disowned) == [
        ("watch", ["progression"])
    ]
