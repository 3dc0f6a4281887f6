import pytest

from measurements.progression.lenke import Suggestion, Zone, ZoneEvidence, suggest
from measurements.spine.parameters import PARAMETERS, ParameterValue
from tests.progression.histories import curve, evaluated, film, imported


def suggestion(pt, mt, tl, upper_kyphosis=8, lower_kyphosis=3):
    """Each curve is (standing, bending)."""
    kyphoses = (upper_kyphosis, lower_kyphosis, lower_kyphosis)
    curves = zip(Zone, (pt, mt, tl), kyphoses, strict=True)
    return Suggestion({zone: ZoneEvidence(zone, *angles, kyphosis) for zone, angles, kyphosis in curves}, 22)


CASES = {
    "main thoracic": (suggestion((28, 18), (55, None), (38, 12)), [1]),
    "double thoracic": (suggestion((35, 25), (55, None), (38, 12)), [2]),
    "double thoracic by its kyphosis": (suggestion((28, 18), (55, None), (38, 12), upper_kyphosis=20), [2]),
    "a kyphosis counts where no curve is listed": (suggestion((None, None), (55, None), (None, None), 8, 25), [3]),
    "double major": (suggestion((28, 18), (55, None), (38, 27)), [3]),
    "triple major": (suggestion((35, 30), (55, None), (38, 27)), [4]),
    "triple major, led by the lumbar curve": (suggestion((35, 30), (45, 30), (60, None)), [4]),
    "lumbar": (suggestion((None, None), (30, 10), (50, None)), [5]),
    "lumbar with a structural thoracic curve": (suggestion((15, None), (45, 30), (50, None)), [6]),
    "nearly equal": (suggestion((15, None), (46, 30), (50, None)), [3, 6]),
    "a tie goes to the thoracic curve": (suggestion((15, None), (50, 10), (50, 10)), [1]),
    "outside the table": (suggestion((35, 30), (30, 10), (50, None)), []),
    "no bend of the lumbar curve": (suggestion((15, None), (55, None), (38, None)), [1, 3]),
    "no lateral": (suggestion((15, None), (55, None), (20, None), None, None), [1, 2, 3, 4]),
}


@pytest.mark.parametrize(("suggested", "types"), CASES.values(), ids=CASES)
def test_the_types_that_are_still_possible(suggested, types):
    assert suggested.types == types


@pytest.mark.parametrize(("kyphosis", "modifier"), [(9, "−"), (10, "N"), (40, "N"), (41, "+"), (None, None)])
def test_the_sagittal_modifier(kyphosis, modifier):
    assert Suggestion({}, kyphosis).sagittal_modifier == modifier


STANDING = film(0, imported(55), imported(28, "left"), imported(38, "left", "lumbar"))
KYPHOSES = {"thoracic_kyphosis": 22, "t2_t5_kyphosis": 8, "t10_l2_kyphosis": 3}
LATERAL = film(0, parameters={code: ParameterValue(PARAMETERS[code], value) for code, value in KYPHOSES.items()})


@pytest.mark.parametrize(("lumbar_bent", "number"), [(12, 1), (27, 3)])
def test_a_history_gives_its_type(lumbar_bent, number):
    bent = film(0, imported(18, "left"), imported(lumbar_bent, "left", "lumbar"), posture="bending")
    suggested = suggest(evaluated([STANDING, bent], laterals=[LATERAL]))
    assert (suggested.types, suggested.sagittal_modifier, suggested.missing) == ([number], "N", [])


def test_what_is_missing_is_named():
    assert suggest(evaluated([film(0, curve(55, apex="T8"), imported(38, "left", "lumbar"))])).missing == [
        "a bending film towards the thoracolumbar or lumbar curve's convexity",
        "the kyphosis of T2–T5, T10–L2, T5–T12 on a lateral film",
    ]


def test_there_is_no_suggestion_after_surgery_or_for_a_straight_spine():
    assert suggest(evaluated([STANDING], [3])) is None
    assert suggest(evaluated([film(0, 9)])) is None
