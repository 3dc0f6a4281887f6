from benchmarks.alerts import simulate
from measurements.progression.policy import Policy


def test_at_two_degrees_of_noise_high_alerts_are_rare_and_sure():
    assert simulate(deg_per_year=0, noise_deg=2, films=5, patients=4000, policy=Policy())["high"] <= 0.05
    assert simulate(deg_per_year=10, noise_deg=2, films=4, patients=4000, policy=Policy())["high"] >= 0.99
