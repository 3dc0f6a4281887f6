from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.levels import cuts
from measurements.progression.numbering import Authority, NumberedFilm, settle_levels
from measurements.spine.curves import Vertebra
from measurements.spine.geometry import MIRRORED_CORNERS
from measurements.spine.levels import LEVELS
from measurements.training.labelled import read_labelled_set
from tests import needs
from tests.progression.histories import day

PLACES = range(-2, len(LEVELS) + 2)  # from C6 to S2


def spine(growth=1.0, apex_moved=0):
    """One patient's vertebrae, each with a size of its own."""
    tilts = growth * np.interp(np.array(PLACES) - apex_moved, [-2, 4, 11, 15, 18], [-8, 18, -20, 9, 0])
    widths = (40 + 1.5 * np.array(PLACES)) * np.random.default_rng(0).normal(1, 0.05, len(PLACES))
    corners, at = [], np.zeros(2)
    for tilt, width in zip(np.radians(tilts), widths, strict=True):
        across, down = np.array([np.cos(tilt), np.sin(tilt)]), np.array([-np.sin(tilt), np.cos(tilt)])
        corners.append([at + width * (x * across + 1.2 * y * down) for y in (0, 1) for x in (-1, 1)])
        at = at + 1.5 * width * down
    return np.array(corners)


def numbered(name, corners, first=0, count=17, slip=0, authority=Authority.NETWORK):
    """`count` vertebrae from the true level `first`, each numbered `slip` levels too high up."""
    vertebrae = [Vertebra(LEVELS[at - slip], corners[at + 2].tolist()) for at in range(first, first + count)]
    return NumberedFilm(name, day(len(name)), vertebrae, authority)


@given(st.integers(2, 5), st.integers(9, 10), st.integers(-2, 2), st.floats(0.6, 1.6), st.booleans())
def test_a_film_cut_short_takes_the_whole_ones_levels(first, count, slip, growth, is_mirrored):
    later = spine(growth)[:, MIRRORED_CORNERS] * [-1, 1] if is_mirrored else spine(growth)
    films = [numbered("cut", 3 * later, first, count, slip), numbered("whole", spine())]
    assert settle_levels(films) == settle_levels(films[::-1]) == {"whole": 0, "cut": slip}


def test_the_majority_of_unsigned_films_stands_even_against_the_first():
    films = [numbered("a", spine(), first=1, slip=1), numbered("bb", spine()), numbered("ccc", spine())]
    assert settle_levels(films) == {"a": 1, "bb": 0, "ccc": 0}


def test_a_surgeons_numbering_outranks_the_majority():
    corrected = numbered("a", spine(), first=1, slip=1, authority=Authority.CORRECTED)
    accepted = replace(numbered("bb", spine()), authority=Authority.ACCEPTED)
    assert settle_levels([corrected, accepted, numbered("ccc", spine())]) == {"ccc": -1}


def test_a_curve_that_truly_moves_down_the_spine_is_no_slip():
    films = [numbered("a", spine()), numbered("bb", spine(apex_moved=1))]
    assert settle_levels(films) == {"a": 0, "bb": 0}


def test_real_films_cut_short_keep_their_levels(reader):
    found = list(cuts(reader, read_labelled_set(needs.real_films() / "aasce/val.json")[::5]))
    assert np.mean([cut.is_right_together for cut in found]) >= 0.95 > np.mean([cut.is_right_alone for cut in found])
