"""False alerts and detection on simulated patients: python -m benchmarks.alerts"""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

import click
import numpy as np

from measurements.progression.evaluation import evaluate
from measurements.progression.history import CurveValue, FilmValue, History
from measurements.progression.policy import Policy
from measurements.spine.geometry import whole_degrees

DAYS = [date(2020, 1, 1) + timedelta(days=round(182.6 * visit)) for visit in range(5)]


def _priorities(angles_deg: Sequence[float], policy: Policy) -> list[str]:
    films = [
        FilmValue(str(visit), DAYS[visit], [CurveValue(str(visit), angle, "thoracic", "right", "T5", "T12")])
        for visit, angle in enumerate(angles_deg)
    ]
    return [alert.priority for alert in evaluate(History(films), policy, DAYS[-1]).alerts]


def simulate(deg_per_year: float, noise_deg: float, films: int, patients: int, policy: Policy) -> dict[str, float]:
    """The share of patients with a high alert, with any alert, and with any crossing of a boundary."""
    rng = np.random.default_rng(0)
    angles = (
        rng.uniform(15, 45, (patients, 1))
        + deg_per_year * np.arange(films) / 2
        + rng.normal(0, noise_deg, (patients, films))
    )
    raised = [_priorities(row, policy) for row in angles.tolist()]
    crossed = [any(a < b for a, b in pairwise(policy.band(whole_degrees(angle)) for angle in row)) for row in angles]
    return {
        "high": float(np.mean(["high" in priorities for priorities in raised])),
        "any": float(np.mean([bool(priorities) for priorities in raised])),
        "naive": float(np.mean(crossed)),
    }


@click.command()
@click.option("--patients", default=10_000)
@click.option("--progression-deg", default=Policy.progression_deg)
@click.option("--definite-progression-deg", default=Policy.definite_progression_deg)
def main(patients: int, progression_deg: int, definite_progression_deg: int) -> None:
    policy = Policy(progression_deg=progression_deg, definite_progression_deg=definite_progression_deg)
    click.echo("| Patients | Noise (SD) | `high` alert | Any alert | Naive: any crossing |\n|---|---|---|---|---|")
    for name, rate, films in (
        ("Stable, 24 months", 0, 5),
        ("5° a year, 24 months", 5, 5),
        ("10° a year, 18 months", 10, 4),
    ):
        for noise_deg in (1, 2, 3):
            shares = simulate(rate, noise_deg, films, patients, policy)
            click.echo(f"| {name} | {noise_deg}° | " + " | ".join(f"{share:.1%}" for share in shares.values()) + " |")


if __name__ == "__main__":
    main()
