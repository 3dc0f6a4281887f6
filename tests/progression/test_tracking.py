import pytest

from tests.progression.histories import BOTH, alerts, curve, evaluated, film, imported, lumbar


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


@pytest.mark.parametrize("order", [1, -1])
def test_a_long_curve_that_is_read_as_two_goes_on_in_the_larger(order):
    readings = [[curve(33, "left", ("T2", "L5"))], [curve(12, "left", ("T2", "T10")), lumbar(35)]][::order]
    tracks = evaluated([film(0, *readings[0]), film(6, *readings[1])]).tracks
    assert sorted(point.curve.shown_deg for point in tracks[0].points) == [33, 35]


def test_a_person_can_link_and_unlink():
    first = film(0, 22)
    assert alerts([first, film(6, curve(30, levels=("T12", "L4")))]) == []
    assert alerts([first, film(6, curve(30, levels=("T12", "L4"), same_as=first.curves[0].id))]) == [("high", BOTH)]
    assert alerts([first, film(6, curve(30, is_new=True))]) == []


def test_a_mirrored_film_is_recognised_past_a_straight_one_in_brace():
    history = [film(0, 30), film(6, 8, in_brace=True), film(12, curve(42, "left"), side_confirmed=False)]
    assert evaluated(history).mirrored_film_ids == {history[2].id} and alerts(history) == [("high", BOTH)]


@pytest.mark.parametrize("order", [1, -1])
def test_an_imported_double_thoracic_curve_does_not_mirror_the_next_film(order):
    both = [curve(20, "left", (None, None)), curve(40, "right", (None, None))][::order]
    assert alerts([film(0, *both), film(6, 40, side_confirmed=False)]) == []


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
