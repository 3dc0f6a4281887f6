"""Page times in a small clinic and in a large one: python -m benchmarks.pages"""

import tempfile
from contextlib import closing
from pathlib import Path

import click

from benchmarks.client import p95_ms, signed_in
from tests.sites import Site

REQUESTS = 100
SAMPLE = (
    "from measurements.models import Patient; print(*Patient.objects.order_by('pk').values_list('pk', flat=True)[:100])"
)


@click.command()
@click.option("--patients", default=10_000)
def main(patients: int) -> None:
    times: list[dict[str, float]] = []
    with tempfile.TemporaryDirectory() as folder, closing(Site(Path(folder) / "site")) as site:
        site.add_accounts()
        for numbers in (range(100), range(100, patients)):
            site.python(f"from benchmarks.large_clinic import add_patients; add_patients({numbers})")
            session, ids = signed_in(site.start("web").url), site.python(SAMPLE).split()
            pages = {
                "Worklist": [f"{site.url}/"] * REQUESTS,
                "Worklist, searched": [f"{site.url}/?q=patient+{number}" for number in range(REQUESTS)],
                "Patient page": [f"{site.url}/patients/{patient}/" for patient in ids],
            }
            times.append({name: p95_ms(session, addresses) for name, addresses in pages.items()})
            site.kill(site.server)
    click.echo(f"| 95th percentile | 100 patients | {patients:,} patients | Ratio |\n|---|---|---|---|")
    for name, small in times[0].items():
        click.echo(f"| {name} | {small:.0f} ms | {times[1][name]:.0f} ms | {times[1][name] / small:.1f} |")


if __name__ == "__main__":
    main()
