from dataclasses import replace
from datetime import timedelta
from itertools import permutations

import pytest

from measurements.progression.history import FollowUp
from measurements.progression.outcomes import outcomes
from measurements.progression.policy import Policy
from measurements.progression.wording import alert_sentence, current_tracks, headline
from tests.progression.histories import TODAY, alerts, closing, curve, day, evaluated, film, films, lumbar

BOTH = ["boundary", "progression"]
TABLE = {
    "stable": (films(30, 32, 31, 33), [], []),
    "improving": (films(45, 30), [], []),
    "hovering at a boundary": (films(24, 26, 24, 26), [], [("watch", ["boundary"])]),
    "crossing with evidence": (films(22, 30), [], [("high", BOTH)]),
    "creeping": (films(20, 23, 26, 29), [], [("high", BOTH)]),
    "the minor curve grows": ([film(0, 30, lumbar(20)), film(6, 30, lumbar(29))], [], [("high", BOTH)]),
    "in and out of brace": ([film(0, 32), film(6, 16, in_brace=True), film(12, 33)], [], []),
    "rapid after surgery": (
        [film(0, 58), film(2.4, 15), film(5.4, 22)],
        [1],
        [("high", ["progression", "post_op_rapid"])],
    ),
    "slow loss of correction": ([film(0, 58), film(6, 20), film(30, 31)], [1], [("high", BOTH)]),
    "ten years on": ([film(0, 58), film(6, 21), film(30, 23), film(126, 26)], [1], [("watch", ["boundary"])]),
    "supine after surgery": ([film(0, 58), film(1.1, 12, posture="supine"), film(6, 21), film(12, 23)], [1], []),
    "2° in 14 days": ([film(0, 58), film(2, 20), film(2.46, 22)], [1], []),
    "overcorrection": ([film(0, 45), film(6, 10), film(12, curve(12, "left"))], [1], [("high", ["reversal"])]),
    "a second crossing with evidence": (films(24, 26, 24, 31), [], [("high", BOTH)]),
    "6° once": (films(30, 36), [], [("watch", ["progression"])]),
    "6° twice running": (films(30, 36, 36), [], [("high", ["progression"])]),
    "10° over the lowest": (films(36, 27, 32, 37), [], [("watch", ["progression"])]),
    "the shown number is classified": (films(24.4, 24.5), [], [("watch", ["boundary"])]),
    "stays high after a better film": (films(22, 30, 23), [], [("high", BOTH)]),
    "an operation ends it": (films(22, 30), [7], []),
    "a planned operation does not": (films(22, 30), [500], [("high", BOTH)]),
    "the day of surgery": ([film(0, 58), film(1, 10), film(6, 21)], [1], []),
    "sitting is its own series": ([film(0, 30), film(6, 42, posture="sitting"), film(12, 31)], [], []),
    "growth in brace": ([film(0, 12, in_brace=True), film(6, 22, in_brace=True)], [], [("high", ["progression"])]),
    "flagged is at most a watch": ([film(0, 22), film(6, 45, flagged=True, reviewed=False)], [], [("watch", BOTH)]),
    "flagged is no reference": ([film(0, 10, flagged=True, reviewed=False), film(6, 30), film(12, 31)], [], []),
    "reviewed counts first": ([film(0, 30), film(6, 31), film(6, 45, reviewed=False)], [], []),
    "then the larger": ([film(0, 30), film(6, 31), film(6, 45)], [], [("high", BOTH)]),
    "a picked reference": ([film(0, 20), film(6, 31, is_reference=True), film(12, 33)], [], []),
    "a gap is not 0°": ([film(0, 30, lumbar(20)), film(6, 30), film(12, 30, lumbar(21))], [], []),
    "a shift of one level": ([film(0, 22), film(6, curve(30, levels=("T6", "L1")))], [], [("high", BOTH)]),
    "curves swap rank": ([film(0, 31, lumbar(29)), film(6, 28, lumbar(32))], [], []),
    "imported then measured": ([film(0, curve(22, levels=(None, None))), film(6, 30)], [], [("high", BOTH)]),
}


@pytest.mark.parametrize(("history", "operations", "expected"), TABLE.values(), ids=TABLE)
def test_history_in_any_order(history, operations, expected):
    for shuffled in permutations(history):
        assert alerts(shuffled, operations) == expected


def sentence(history, operations=()):
    return alert_sentence(evaluated(history, operations).alerts[0], Policy())


def test_sentences_give_the_numbers():
    assert sentence([film(0, 22), film(6, 30, reviewed=False)]) == (
        "Right thoracic T5–T12 measured 30° on 12 Jul 2010, up 8° from 22° on 10 Jan 2010, "
        "into the moderate band (25°); this rests on an unreviewed automatic value."
    )
    assert "up 11° from 20°" in sentence(*TABLE["slow loss of correction"][:2])
    assert sentence(*TABLE["the minor curve grows"][:2]).startswith("Left lumbar T12–L4 measured 29°")
    assert "28° a year after surgery" in sentence(*TABLE["rapid after surgery"][:2])


def test_a_boundary_is_reported_once():
    assert len(evaluated(films(24, 26, 24, 26)).alerts[0].findings) == 1


@pytest.mark.parametrize(
    ("history", "operations", "expected"),
    [
        ([film(0, 31), film(6, 38, reviewed=False)], [], "Right thoracic T5–T12, 38°, up 7° in 6 months, unreviewed"),
        (*TABLE["2° in 14 days"][:2], "Right thoracic T5–T12, 22°, up 2° in 14 days"),
        ([film(0, 58), film(6, 20)], [1], "Right thoracic T5–T12, 20°, first film after surgery"),
        ([film(0, 58)], [1], "Right thoracic T5–T12, 58° before surgery"),
        ([film(0, 32), film(6, 16, in_brace=True)], [], "Right thoracic T5–T12, 16° in brace"),
        ([film(0, 32, side_confirmed=False)], [], "Thoracic T5–T12, 32°"),
    ],
)
def test_headline(history, operations, expected):
    evaluation = evaluated(history, operations)
    assert headline(current_tracks(evaluation)[0], evaluation) == expected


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
    history = [film(0, 30), film(6, 60, flagged=True, reviewed=False), film(12, 37)]
    assert alerts(history, closed=closing(history[:2])) == [("watch", ["progression"])]


def test_a_new_curve_is_compared_with_the_angle_at_its_levels():
    first = film(0, 30, tilts_deg={"T12": (-3, -3), "L4": (2, 2)})
    history = [first, film(6, 30, lumbar(17))]
    assert alerts(history) == [("high", BOTH)]
    assert "up 12° from 5° at those levels" in sentence(history)


@pytest.mark.parametrize("unconfirmed", [0, 1])
def test_a_film_whose_curves_all_flip_is_matched_as_mirrored(unconfirmed):
    sides = [("right", "left"), ("right", "left")]
    sides[unconfirmed] = ("left", "right")
    history = [
        film(6 * n, curve(30 + n, thoracic), lumbar(20, low), side_confirmed=n != unconfirmed)
        for n, (thoracic, low) in enumerate(sides)
    ]
    evaluation = evaluated(history)
    assert evaluation.mirrored_film_ids == {history[unconfirmed].id}
    assert [track.name() for track in evaluation.tracks] == ["Right thoracic T5–T12", "Left lumbar T12–L4"]
    assert not evaluation.alerts


def test_reversal_needs_the_side_confirmed():
    assert alerts([film(0, 45), film(6, 10), film(12, curve(12, "left"), side_confirmed=False)], [1]) == []


def test_two_thoracic_curves_are_no_reversal():
    main, proximal = (curve(30, side, (None, None)) for side in ("right", "left"))
    assert alerts([film(0, main), film(6, replace(main, id="again"), proximal)]) == []


def test_a_person_can_link_and_unlink():
    first = film(0, 22)
    assert alerts([first, film(6, curve(30, levels=("T12", "L4")))]) == []
    assert alerts([first, film(6, curve(30, levels=("T12", "L4"), same_as=first.curves[0].id))]) == [("high", BOTH)]
    assert alerts([first, film(6, curve(30, is_new=True))]) == []


@pytest.mark.parametrize(
    ("due_days_ago", "film_days_ago", "overdue"), [(0, 400, False), (1, 400, True), (10, 25, False), (10, 90, True)]
)
def test_overdue(due_days_ago, film_days_ago, overdue):
    plan = FollowUp(TODAY - timedelta(due_days_ago), TODAY - timedelta(200))
    history = [replace(film(0, 30), day=TODAY - timedelta(film_days_ago))]
    assert evaluated(history, follow_up=plan).overdue_since == (plan.due_on if overdue else None)


def test_outcomes():
    history = [film(0, 40), film(1, 20, in_brace=True), film(12, 60), film(12, 36, posture="bending")]
    history += [film(12, 70, posture="bending"), film(15, 20), film(40, 30)]
    evaluation = evaluated(history, [13])
    found = list(outcomes(evaluation.tracks[0], evaluation))
    assert {o.kind: o.percent for o in found} == {
        "in_brace_correction": 50,
        "bending_flexibility": 40,
        "surgical_correction": 67,
        "correction_kept": 75,
    }
    assert found[-1].after.film.day == day(40)


def test_a_days_curves_on_separate_films_are_no_reversal():
    assert (
        alerts(
            [
                film(months, curve(angle, side, (None, None)))
                for months in (0, 6)
                for angle, side in ((40, "right"), (20, "left"))
            ]
        )
        == []
    )


def test_a_mirrored_film_is_recognised_past_a_straight_one_in_brace():
    history = [film(0, 30), film(6, 8, in_brace=True), film(12, curve(42, "left"), side_confirmed=False)]
    assert evaluated(history).mirrored_film_ids == {history[2].id} and alerts(history) == [("high", BOTH)]


@pytest.mark.parametrize("order", [1, -1])
def test_an_imported_double_thoracic_curve_does_not_mirror_the_next_film(order):
    both = [curve(20, "left", (None, None)), curve(40, "right", (None, None))][::order]
    assert alerts([film(0, *both), film(6, 40, side_confirmed=False)]) == []


def test_the_film_that_confirms_a_rise_is_named():
    said = sentence([film(0, 26), film(6, 32, reviewed=False), film(12, 33)])
    assert "after 32° on 12 Jul 2010; this rests on an unreviewed" in said


def test_a_value_closed_as_no_true_change_hides_nothing():
    history = films(30, 45, 31, 38)
    disowned = [replace(seen, is_disowned=True) for seen in closing(history[:2])]
    assert alerts(history[:3], closed=disowned) == [] and alerts(history, closed=disowned) == [
        ("watch", ["progression"])
    ]


def imported(angle, side="right", region="thoracic"):
    return curve(angle, side, (None, None), region)


def test_a_small_upper_curve_does_not_hide_that_a_film_after_imported_ones_is_mirrored():
    behind = film(10, curve(19, "right", ("T1", "T5")), curve(40, "left", ("T6", "T12")), side_confirmed=False)
    history = [film(0, imported(22)), behind]
    assert evaluated(history).mirrored_film_ids == {behind.id}
    assert alerts(history) == [("high", ["boundary", "progression"])]


def test_a_main_curve_high_in_the_thorax_is_the_imported_one():
    later = film(10, curve(30, "left", ("T1", "T5")), curve(15, "right", ("T6", "T12")), side_confirmed=False)
    assert evaluated([film(0, imported(30, "left")), later]).mirrored_film_ids == set()


@pytest.mark.parametrize(("angle", "more", "asks"), [(45, {}, True), (31, {}, False), (45, {"is_new": True}, False)])
def test_a_large_curve_with_no_past_is_put_to_a_person(angle, more, asks):
    drifted = curve(angle, "left", (None, None), "lumbar", **more)
    history = [film(0, imported(26, "left", "thoracolumbar")), film(6, drifted)]
    assert [point.curve for point in evaluated(history).unlinked] == [drifted] * asks
    assert evaluated(history, [3]).unlinked == []


def test_a_rise_over_days_is_not_given_as_a_yearly_rate():
    [alert] = evaluated([film(1, 15), film(1.6, 23)], [0]).alerts
    assert alert_sentence(alert, Policy()).endswith("after surgery and in only 19 days.")
