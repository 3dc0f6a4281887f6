"""Upload to result, a large batch, and memory, on a running site (Linux): python -m benchmarks.throughput"""

import re
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import numpy as np
from PIL import Image

from benchmarks.client import p95_ms, signed_in
from benchmarks.site import temporary_site
from tests.films import days_ago, dicom, encoded, phantom
from tests.sites import Site

USUAL, TEN_TIMES = (1500, 3200), (4000, 12000)
FILMS_EACH = 10


def _pixels(size: tuple[int, int]) -> np.ndarray:
    return np.asarray(Image.fromarray(phantom(30)[0]).resize(size))


def _one_by_one(site: Site, size: tuple[int, int]) -> str:
    pixels, patient, times = _pixels(size), site.add_patient(), []
    for _ in range(5):
        film, began = dicom(pixels=pixels), time.perf_counter()
        site.result(site.upload(patient, film))
        times.append(time.perf_counter() - began)
    child = site.working_child("worker")
    peak_kb = int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{child.pid}/status").read_text())[0])
    return (
        f"{size[0]}×{size[1]} DICOM, {len(film) / 1e6:.0f} MB: "
        f"{statistics.median(times):.2f} s from upload to result; worker's peak {peak_kb / 1024:.0f} MB"
    )


def _batch(site: Site, count: int) -> str:
    film, session, began = encoded(_pixels(USUAL), "JPEG", quality=90), signed_in(site.url), time.perf_counter()

    def upload_and_wait() -> None:
        for number in range(count):
            patient = site.add_patient(f"{count}-{number // FILMS_EACH}")
            study = site.upload(
                patient, film + f"{count} {number}".encode(), acquired_on=days_ago(100 * (number % FILMS_EACH))
            )
        site.result(study)

    with ThreadPoolExecutor(1) as pool:
        batch = pool.submit(upload_and_wait)

        def meanwhile() -> Iterator[str]:
            while not batch.done():
                yield f"{site.url}/"
                time.sleep(0.25)

        worklist_ms = p95_ms(session, meanwhile())
        batch.result()
    return (
        f"Batch of {count}: {60 * count / (time.perf_counter() - began):.0f} films a minute; "
        f"worklist meanwhile {worklist_ms:.0f} ms (95th percentile)"
    )


@click.command()
@click.option("--batch", default=500)
def main(batch: int) -> None:
    with temporary_site() as site:
        site.add_accounts()
        site.start().connect()
        site.result(site.upload(site.add_patient(), dicom()))  # the worker has loaded its network after this
        for size in (USUAL, TEN_TIMES):
            click.echo(_one_by_one(site, size))
        for count in (batch // 10, batch):
            click.echo(_batch(site, count))


if __name__ == "__main__":
    main()
