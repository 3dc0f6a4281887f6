from benchmarks.alerts import simulate_alignment, simulate_curves
from measurements.progression.policy import Policy


def test_at_two_degrees_of_noise_high_alerts_are_rare_and_sure():
    assert simulate_curves(deg_per_year=0, noise_deg=2, films=5, patients=2000, policy=Policy()).high <= 0.03
    assert simulate_curves(deg_per_year=10, noise_deg=2, films=4, patients=1000, policy=Policy()).high >= 0.995


def test_alignment_alerts_are_seldom_falsely_high():
    assert simulate_alignment(patients=1000, has_scale=False, policy=Policy())["together"].high <= 0.02
