from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from measurements.spine.curves import Vertebra, centreline, curve_from_lines, find_curves, major_curve
from measurements.spine.geometry import MIRRORED_CORNERS, GeometryError, whole_degrees
from measurements.spine.levels import LEVELS, patient_side, region_of
from measurements.spine.plausibility import faults_of, suggests_bending


def column(tilts_deg):
    """Rectangles stacked along their own axes."""
    corners, at = [], np.zeros(2)
    for tilt in np.radians(tilts_deg):
        across, down = np.array([np.cos(tilt), np.sin(tilt)]), np.array([-np.sin(tilt), np.cos(tilt)])
        corners.append([at + 40 * x * across + 50 * y * down for y in (0, 1) for x in (-1, 1)])
        at = at + 62 * down
    return np.array(corners)


def through(**tilts):
    return column(np.interp(range(17), [LEVELS.index(level) for level in tilts], list(tilts.values())))


def spine(corners):
    return [Vertebra(level, points.tolist()) for level, points in zip(LEVELS, corners, strict=False)]


def described(corners):
    return [(c.upper, c.lower, round(c.angle_deg), c.convexity) for c in find_curves(spine(corners))]


def test_three_curves_share_their_end_vertebrae():
    assert described(through(T1=-10, T5=20, T12=-22, L4=8, L5=4)) == [
        ("T1", "T5", 30, "right"),
        ("T5", "T12", 42, "left"),
        ("T12", "L4", 30, "right"),
    ]


def test_a_c_shaped_curve_is_bounded_by_the_ends():
    assert described(through(T1=25, L5=-25)) == [("T1", "L5", 50, "left")]


def test_angles_over_ninety_are_real():
    assert major_curve(find_curves(spine(through(T1=0, T5=55, T12=-50, L5=0)))).angle_deg == 105


def test_a_straight_spine_has_its_small_angle():
    assert [curve.angle_deg for curve in find_curves(spine(column([0] * 17)))] == [0]
    assert [curve.angle_deg for curve in find_curves(spine(column([1, -1, 2, 0, -2, 1] * 2 + [0] * 5)))] == [4]


def test_a_wiggle_does_not_split_a_curve():
    assert described(through(T1=18, T4=20, T7=2, T9=5, L1=-20, L5=-17)) == [("T4", "L1", 40, "left")]


def test_an_apex_at_l2_is_lumbar():
    curve = major_curve(find_curves(spine(through(T1=-8, T11=-15, L5=15))))
    assert (curve.apex, curve.region) == ("L2", "lumbar")
    assert [region_of(level) for level in ("T2", "T11", "T12", "L1", "L2")] == ["thoracic"] * 2 + [
        "thoracolumbar"
    ] * 2 + ["lumbar"]


@pytest.mark.parametrize(("upper", "lower", "lines"), list(product((1, -1), repeat=3)))
def test_points_in_any_order(upper, lower, lines):
    drawn = [[(0, 0), (100, 27)][::upper], [(0, 200), (100, 173)][::lower]][::lines]
    curve = curve_from_lines("T5", "T12", *drawn)
    assert (curve.angle_deg, patient_side(curve.convexity, "front")) == (30.2, "right")


def test_a_line_of_no_length_has_no_angle():
    with pytest.raises(GeometryError, match="no length"):
        curve_from_lines("T5", "T12", [(5, 5), (5, 5)], [(0, 200), (100, 173)])


def test_halves_round_up():
    assert [whole_degrees(angle) for angle in (24.4, 24.5, 25.5)] == [24, 25, 26]


def test_plausibility():
    whole = through(T1=0, T5=15, T12=-15, L5=0)
    assert faults_of(spine(whole)) == [] and not suggests_bending(spine(whole))
    assert "missing below T8" in faults_of(spine(np.delete(whole, 8, axis=0)))[0]
    assert "kink" in faults_of(spine(column([0] * 8 + [45] + [0] * 8)))[0]
    assert suggests_bending(spine(through(T1=40, L5=0)))


def test_the_centreline_runs_through_the_centres():
    corners = through(T1=0, T5=15, T12=-15, L5=0)
    xs, ys = np.array(centreline(spine(corners))).T
    assert np.interp(corners[..., 1].mean(1), ys, xs) == pytest.approx(corners[..., 0].mean(1), abs=3)


def s_shape(upper, lower, upper_tilt, lower_tilt, seed):
    tilts = np.interp(range(17), [0, upper, lower, 16], [0, upper_tilt, -lower_tilt, 0])
    return tilts + np.random.default_rng(seed).normal(0, 0.3, 17)


s_shapes = st.builds(
    s_shape, st.integers(2, 6), st.integers(9, 14), st.floats(5, 50), st.floats(5, 50), st.integers(0, 999)
)


@given(s_shapes, st.floats(0.1, 10), st.floats(-10, 10), st.floats(-3000, 3000))
def test_the_major_angle_ignores_size_tilt_and_position(tilts, scale, turn_deg, shift):
    cos, sin = np.cos(np.radians(turn_deg)), np.sin(np.radians(turn_deg))
    moved = column(tilts) @ np.array([[cos, sin], [-sin, cos]]) * scale + shift
    assert major_curve(find_curves(spine(moved))).angle_deg == pytest.approx(np.ptp(tilts), abs=0.06)


@given(s_shapes)
def test_a_mirror_changes_only_the_convexity(tilts):
    corners = column(tilts)
    mirrored = described(corners[:, MIRRORED_CORNERS] * [-1, 1])
    assert [(*curve[:3], patient_side(curve[3], "behind")) for curve in mirrored] == [
        (*c[:3], patient_side(c[3], "front")) for c in described(corners)
    ]


@given(st.lists(st.floats(-60, 60), min_size=4, max_size=17))
def test_any_column_gives_ordered_curves(tilts):
    curves = find_curves(spine(column(tilts)))
    assert curves and all(
        LEVELS.index(c.upper) <= LEVELS.index(c.apex) <= LEVELS.index(c.lower) and c.angle_deg <= 120.1 for c in curves
    )
