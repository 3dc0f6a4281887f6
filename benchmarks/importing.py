"""How long a colleague waits to save while a history is imported: python -m benchmarks.importing

With COBBTRACK_TEST_POSTGRES set, it runs on PostgreSQL.
"""

import random
import sys
import time
from datetime import date, timedelta
from itertools import count
from typing import Any

import click

from benchmarks.site import temporary_site

COBBTRACK = (sys.executable, "-m", "cobbtrack")
HEADER = "mrn,name,birth_date,sex,date,event,region,side,angle,posture,in_brace"
FILMS_EACH = 5
SAVE_EVERY_S = 0.05
EVALUATING_FOR_S = 5  # the evaluations that follow are watched for so long, and then left to the scheduler


def _history(rows: int, first_number: int) -> str:
    """Each row is a film of its own, which is the most work that a row can be."""
    rng, lines = random.Random(rows), [HEADER]
    for number in range(first_number, first_number + rows // FILMS_EACH):
        born = date(2000, 1, 2) + timedelta(rng.randrange(4000))
        for visit in range(FILMS_EACH):
            day, angle = born + timedelta(4000 + 182 * visit), rng.randrange(20, 26)
            lines.append(f"H{number},Patient {number},{born},F,{day},film,thoracic,right,{angle},standing,no")
    return "\n".join(lines)


def _longest_save_s(site: Any, rows: int, first_number: int) -> tuple[float, float]:
    """And how long it took until the rows were there."""
    file = site.folder / "history.csv"
    file.write_text(_history(rows, first_number))
    began, imported_s, longest_s = time.perf_counter(), None, 0.0
    importing = site.spawn(*COBBTRACK, "import-history", file)
    for number in count():
        asked = time.perf_counter()
        site.add_patient(f"C{first_number}-{number}", f"Colleague {first_number} {number}")
        longest_s = max(longest_s, time.perf_counter() - asked)
        assert importing.poll() in (None, 0), site.log
        if imported_s is None and site.listed("patients", mrn=f"H{first_number}"):
            imported_s = time.perf_counter() - began
        if imported_s and time.perf_counter() - began > imported_s + EVALUATING_FOR_S:
            break
        time.sleep(SAVE_EVERY_S)
    site.kill(importing)
    assert imported_s
    return longest_s, imported_s


@click.command()
@click.option("--rows", default=50_000)
def main(rows: int) -> None:
    click.echo("| Rows | Into | Import | Longest wait to save | Its share |\n|---|---|---|---|---|")
    with temporary_site() as site:
        site.env["COBBTRACK_API_REQUESTS_PER_MINUTE"] = "100000"
        site.start("web").connect().add_patient()
        for first_number, into in ((0, "an empty site"), (rows, "that site")):
            longest_s, imported_s = _longest_save_s(site, rows, first_number)
            click.echo(f"| {rows:,} | {into} | {imported_s:.0f} s | {longest_s:.2f} s | {longest_s / imported_s:.0%} |")


if __name__ == "__main__":
    main()
