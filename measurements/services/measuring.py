"""The measuring job. The film's row is the truth: a worker claims it, and holds it by a lease."""

import io
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import timedelta
from typing import Any, Protocol

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from PIL import Image

from measurements.imaging.errors import UnreadableFilm
from measurements.imaging.film import Film, decode_film
from measurements.models import Arrival, Measurement, Radiograph
from measurements.models.films import FilmCurve
from measurements.progression.wording import day_text
from measurements.services import filing, versions
from measurements.services.evaluating import reevaluate
from measurements.services.writing import writing
from measurements.spine.curves import Curve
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
    return default_storage.save(filing.new_name("previews", ".jpg"), ContentFile(jpeg.getvalue()))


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


def _stored_curves(curves: list[Curve], film: Radiograph) -> list[dict[str, Any]]:
    """A curve that is found again keeps its id, so that an EHR sees it amended and not doubled."""
    known = {(c["region"], c["convexity"]): c["id"] for c in film.current.curves} if film.current else {}
    return [FilmCurve.stored(curve, known.pop((curve.region, curve.convexity), None)) for curve in curves]


@writing()
def _commit(run: Radiograph, reading: Reading, values: dict[str, Any]) -> bool:
    """The result and its alerts, together and once."""
    film = _this_run(run).first()
    if film is None:
        return False
    measurement = versions.add_version(
        film,
        kind=Measurement.Kind.AUTOMATIC,
        status=reading.status,
        message=reading.message,
        vertebrae=[asdict(vertebra) for vertebra in reading.vertebrae],
        curves=_stored_curves(list(reading.curves), film),
        is_partial=reading.is_partial,
        **values,
    )
    versions.touch(film, None, job="", lease_until=None)
    # The network never displaces a person's work, and a failure to read the file never displaces a value.
    if not (film.current and (film.current.reviewed_at or (film.current.curves and reading.status == "unreadable"))):
        if not film.is_facing_by_person or (film.current and film.current.quarter_turns != measurement.quarter_turns):
            film.amend(facing=reading.facing or "", is_facing_by_person=False)
        versions.make_current(film, measurement)
    reevaluate(film.study.patient_id, f"The film of {day_text(film.study.acquired_on)} was measured.")
    return True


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
