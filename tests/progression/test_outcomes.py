from tests.progression.histories import curve, effects, film, imported, lumbar, tilts


def test_imported_values_give_each_effect():
    history = [film(0, imported(40)), film(1, imported(20), in_brace=True), film(7, imported(30), in_brace=True)]
    history += [film(12, imported(60)), *(film(12, imported(angle), posture="bending") for angle in (36, 70))]
    history += [film(15, imported(20)), film(40, imported(30))]
    assert effects(history, [13]) == {
        "first_in_brace": (50, 40, 20),
        "latest_in_brace": (25, 40, 30),
        "flexibility": (40, 60, 36),
        "surgical_correction": (67, 60, 20),
        "correction_kept": (75, 20, 30),
    }


STANDING = film(0, 50, lumbar(30), tilts_deg=tilts(T5=28, T12=-22, L4=8))
TO_THE_RIGHT = tilts(T1=-30, T2=-25, T3=-20, T5=5, T7=14, T10=-16, T12=-15, L4=20, L5=10)
TO_THE_LEFT = tilts(T1=40, T2=45, T3=50, T5=45, T12=-4, L4=2)


def test_flexibility_is_between_the_standing_films_end_vertebrae():
    bent = film(0, curve(30, levels=("T7", "T10")), posture="bending", tilts_deg=TO_THE_RIGHT)
    assert effects([STANDING, bent]) == {"flexibility": (60, 50, 20)}


def test_only_a_bend_towards_a_curves_convexity_shows_its_flexibility():
    history = [STANDING, film(0, 49, posture="bending", tilts_deg=TO_THE_LEFT)]
    assert effects(history) == {}
    assert effects(history, track=1) == {"flexibility": (80, 30, 6)}


def test_a_brace_that_straightens_a_curve_out_of_sight_has_corrected_it():
    braced = film(2, lumbar(12), in_brace=True, tilts_deg=tilts(T5=3, T12=-2, L4=10))
    assert effects([STANDING, braced]) == {"first_in_brace": (90, 50, 5)}


def test_a_value_imported_for_the_standing_films_day_leaves_its_levels_to_the_bend():
    bent = film(0, curve(30, levels=("T7", "T10")), posture="bending", tilts_deg=TO_THE_RIGHT)
    assert effects([STANDING, film(0, imported(51)), bent]) == {"flexibility": (61, 51, 20)}
