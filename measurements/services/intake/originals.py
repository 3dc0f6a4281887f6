"""Storing a film's file as it came."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage

from measurements.imaging.film import read_header
from measurements.imaging.header import Header
from measurements.imaging.likeness import same_picture
from measurements.models import Arrival, Radiograph
from measurements.services.records.stored_files import new_name

MOST_COMPARED = 5  # a faulty device gives all its films one UID


@dataclass(frozen=True)
class Original:
    name: str  # in storage
    sha256: str
    picture_key: str  # the same for two files that hold one picture
    header: Header


def _picture_key(file: IO[bytes], sha256: str, image_uid: str) -> str:
    """A shared UID is a reason to compare the pixels, and no more: devices and anonymisers reuse UIDs."""
    tables = (Radiograph.objects.order_by("-created_at"), Arrival.objects.order_by("-arrived_at"))
    for rows in tables:
        if same_file := rows.filter(sha256=sha256).first():
            return same_file.picture_key
    for rows in tables if image_uid else ():
        for row in rows.filter(dicom_uid=image_uid)[:MOST_COMPARED]:
            try:
                with row.original.open("rb") as stored:
                    if same_picture(file, stored):
                        return row.picture_key
            except FileNotFoundError:  # discarded or erased this moment
                continue
    return sha256


def delete_if_unused(name: str, sha256: str) -> None:
    if not any(model.objects.filter(sha256=sha256, original=name).exists() for model in (Radiograph, Arrival)):
        default_storage.delete(name)


@contextmanager
def storing(file: IO[bytes]) -> Iterator[Original]:
    """Store the bytes before any row refers to them, outside `writing()`. They go again if none comes to."""
    header, content = read_header(file), File(file)
    digest = hashlib.sha256()
    for chunk in content.chunks():
        digest.update(chunk)
    sha256 = digest.hexdigest()
    file.seek(0)
    picture_key = _picture_key(file, sha256, header.image_uid)
    original = Original(default_storage.save(new_name("originals"), content), sha256, picture_key, header)
    try:
        yield original
    finally:
        delete_if_unused(original.name, original.sha256)


def of_arrival(arrival: Arrival) -> Original:
    with arrival.original.open("rb") as file:
        return Original(str(arrival.original.name), arrival.sha256, arrival.picture_key, read_header(file))


def delete_files_of(arrival: Arrival) -> None:
    """Once its row is gone. The original stays if it was filed."""
    delete_if_unused(str(arrival.original.name), arrival.sha256)
    if arrival.thumbnail.name:
        default_storage.delete(arrival.thumbnail.name)
