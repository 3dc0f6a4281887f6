"""The measuring job. The film's row is the truth: a worker claims it, and holds it by a lease."""

import io
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from typing import Any, Protocol

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from PIL import Image

from cobbtrack.celery import wake
from measurements.imaging.errors import UnreadableFilm
from measurements.imaging.film import Film, decode_film
from measurements.models import Arrival, Radiograph
from measurements.services.films import versions
from measurements.services.films.results import store_reading
from measurements.services.records.stored_files import new_name
from measurements.services.writing import writing
from measurements.spine.reading import Reading

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=15)
MAX_ATTEMPTS = 3
THUMBNAIL_PX = 420
GAVE_UP = (
    f"Measuring this film stopped the worker {MAX_ATTEMPTS} times. Export the film again, or ask an administrator."
)
LATERAL = "A lateral view is kept with its study and not measured."


class Reader(Protocol):
    weights_sha256: str

    def read(self, film: Film, put_right: bool = ...) -> tuple[Reading, Film]: ...


def claimable() -> QuerySet[Radiograph]:
    return Radiograph.objects.filter(
        Q(job=Radiograph.Job.QUEUED) | Q(job=Radiograph.Job.RUNNING, lease_until__lt=timezone.now())
    )


def claim() -> Radiograph | None:
    """The oldest film that waits or whose worker has died. Of two workers, one wins the UPDATE."""
    for film_id in claimable().order_by("queued_at").values_list("pk", flat=True)[:20]:
        taken = {"job": Radiograph.Job.RUNNING, "attempts": F("attempts") + 1, "lease_until": timezone.now() + LEASE}
        if claimable().filter(pk=film_id).update(**taken):
            return Radiograph.objects.filter(pk=film_id).first()
    return None


def _this_run(film: Radiograph) -> QuerySet[Radiograph]:
    """Empty once the film has its result, or has been queued anew."""
    return Radiograph.objects.filter(pk=film.pk, job=Radiograph.Job.RUNNING, queued_at=film.queued_at)


@contextmanager
def _holding_the_lease(film: Radiograph) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        try:
            while not done.wait(LEASE.total_seconds() / 4):
                _this_run(film).update(lease_until=timezone.now() + LEASE)
        finally:
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _store_jpeg(film: Film, longest_side_px: int | None = None) -> str:
    image, jpeg = Image.fromarray(film.pixels), io.BytesIO()
    if longest_side_px:
        image.thumbnail((longest_side_px, longest_side_px))
    image.save(jpeg, "JPEG", quality=90)
    return default_storage.save(new_name("previews", ".jpg"), ContentFile(jpeg.getvalue()))


def _read(row: Radiograph, reader: Reader) -> tuple[Reading, Film | None]:
    if row.attempts > MAX_ATTEMPTS:
        return Reading("unreadable", GAVE_UP), None
    try:
        with row.original.open("rb") as file:
            film = decode_film(file)
    except UnreadableFilm as error:
        return Reading("unreadable", str(error)), None
    if row.asked_way_up:
        quarter_turns, inverted = row.asked_way_up
        film = film.adjusted((quarter_turns - film.quarter_turns) % 4, inverted)
    if row.is_lateral:
        return Reading("refused", LATERAL), film
    # Whoever filed it as frontal has overruled its header.
    return reader.read(replace(film, header=replace(film.header, is_lateral=False)), put_right=not row.asked_way_up)


@writing()
def _commit(run: Radiograph, reading: Reading, values: dict[str, Any]) -> bool:
    film = _this_run(run).first()
    if film is None:
        return False
    versions.touch(film, None, job="", lease_until=None)
    store_reading(film, reading, values)
    return True


def queue(film: Radiograph) -> None:
    """Have the film measured, or measured again. Call inside `writing()`."""
    film.amend(job=Radiograph.Job.QUEUED, queued_at=timezone.now(), attempts=0)
    transaction.on_commit(lambda: wake("measure"))


def queue_thumbnail(arrival: Arrival) -> None:
    transaction.on_commit(lambda: wake("measure"))


def measure(row: Radiograph, reader: Reader) -> None:
    """Measure a claimed film. After any failure the lease runs out, and the film is claimed again."""
    pictures: dict[str, str] = {}
    is_committed = False
    try:
        with _holding_the_lease(row):
            reading, film = _read(row, reader)
            values: dict[str, Any] = {"weights_sha256": reader.weights_sha256}
            if film:
                pictures["preview"] = _store_jpeg(film)
                pictures["thumbnail"] = _store_jpeg(film, THUMBNAIL_PX)
                values |= {
                    "width_px": film.size[0],
                    "height_px": film.size[1],
                    "quarter_turns": film.quarter_turns,
                    "is_inverted": film.inverted,
                }
            is_committed = _commit(row, reading, values | pictures)
        logger.info("Radiograph %s: %s.", row.pk, reading.status if is_committed else "measured elsewhere")
    except Exception as error:
        # A full disk or a store that is down is no fault of the film's.
        if isinstance(error, OSError | OperationalError) and not isinstance(error, FileNotFoundError):
            _this_run(row).update(attempts=F("attempts") - 1)
        raise
    finally:
        # The row decides: a commit can succeed and its answer be lost.
        if pictures and not is_committed and not row.measurements.filter(preview=pictures["preview"]).exists():
            for name in pictures.values():
                default_storage.delete(name)


def awaiting_thumbnails() -> QuerySet[Arrival]:
    return Arrival.objects.filter(is_thumbnail_tried=False)


def draw_next_thumbnail() -> None:
    """Let staff see a waiting film. Each is tried once, so a file that kills the worker does so once."""
    arrival = awaiting_thumbnails().order_by("arrived_at").first()
    if arrival is None or not awaiting_thumbnails().filter(pk=arrival.pk).update(is_thumbnail_tried=True):
        return
    row = Arrival.objects.filter(pk=arrival.pk)
    try:
        with arrival.original.open("rb") as file:
            name = _store_jpeg(decode_film(file), THUMBNAIL_PX)
    except UnreadableFilm as error:
        row.update(damage=str(error))
        return
    if not row.update(thumbnail=name):
        default_storage.delete(name)
