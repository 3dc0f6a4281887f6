from hypothesis import given
from hypothesis import strategies as st

from measurements.spine.levels import LEVELS, region_of
from tests.progression.histories import closing, curve, evaluated, film, films


@st.composite
def curves(draw):
    top = draw(st.integers(0, 12))
    bottom = min(16, top + draw(st.integers(3, 8)))
    levels = draw(st.sampled_from([(LEVELS[top], LEVELS[bottom])] * 3 + [(None, None)]))
    return curve(
        draw(st.integers(3, 70)),
        draw(st.sampled_from(["left", "right"])),
        levels,
        region_of(LEVELS[(top + bottom) // 2]),
    )


@st.composite
def any_film(draw, postures=("standing", "standing", "standing", "sitting", "supine", "bending")):
    review = draw(st.sampled_from(["reviewed", "unreviewed", "flagged"]))
    tilts = draw(st.lists(st.integers(-30, 30), min_size=17, max_size=17))
    return film(
        3 * draw(st.integers(0, 8)),
        *draw(st.lists(curves(), min_size=1, max_size=3)),
        posture=draw(st.sampled_from(postures)),
        in_brace=draw(st.sampled_from([False, False, False, True])),
        side_confirmed=draw(st.booleans()),
        reviewed=review == "reviewed",
        flagged=review == "flagged",
        tilts_deg={level: (tilt, tilt) for level, tilt in zip(LEVELS, tilts, strict=True)},
    )


histories = st.lists(any_film(), max_size=7)
operations = st.lists(st.integers(0, 12), max_size=2)


def outcome(*history, **more):
    return sorted(
        sorted((f.reason, f.priority, f.point.curve.id, f.earlier.film.id, f.change_deg) for f in alert.findings)
        for alert in evaluated(*history, **more).alerts
    )


@given(histories, operations, st.randoms())
def test_upload_order_never_matters(history, operations, random):
    assert outcome(random.sample(history, len(history)), operations[::-1]) == outcome(history, operations)


@given(histories, operations, st.lists(any_film(postures=("supine", "bending")), min_size=1, max_size=3))
def test_a_supine_or_bending_film_never_changes_an_alert(history, operations, lying):
    assert outcome(history + lying, operations) == outcome(history, operations)


@given(histories, operations)
def test_running_again_changes_nothing_and_closing_holds(history, operations):
    assert outcome(history, operations) == outcome(history, operations)
    assert outcome(history, operations, closed=closing(history, operations)) == []


@given(histories, operations)
def test_only_like_is_compared_with_like(history, operations):
    for finding in (finding for alert in evaluated(history, operations).alerts for finding in alert.findings):
        now, then = finding.point.film, finding.earlier.film
        assert now.series == then.series and then.day < now.day and not then.flagged
        assert finding.priority == "watch" or not now.flagged


@given(st.lists(st.integers(5, 80), min_size=2, max_size=8))
def test_ten_degrees_over_the_reference_is_never_missed(angles):
    priorities = [alert.priority for alert in evaluated(films(*angles)).alerts]
    if max(angles) - angles[0] >= 10:
        assert priorities == ["high"]
    if max(angles) - min(angles) < 6:
        assert "high" not in priorities
