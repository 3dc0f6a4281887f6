"""Files that no record refers to: what an upload, a C-STORE or a measurement left when it was cut off."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.apps import apps
from django.conf import settings
from django.core.files.storage import FileSystemStorage, Storage, default_storage
from django.utils import timezone

from measurements.models import Patient
from measurements.services.background import jobs
from measurements.services.records.stored_files import all_file_names

IN_USE_FOR = timedelta(hours=1)  # a file is stored before its row is, so a younger one may still get its row
ARRIVES_WITHIN = timedelta(minutes=1)  # of its last write, as a rule
HEADER_BYTES = 2**16
# A crash leaves a film or two. More means a database that is older than its films, which may be the only copies.
MOST_CLEARED_UNASKED = 30


@dataclass(frozen=True)
class Leftover:
    store: Storage
    folder: str
    name: str
    age: timedelta

    def __str__(self) -> str:
        return f"{self.folder}/{self.name}"

    def delete(self) -> None:
        self.store.delete(self.name)


def _names_in(store: Storage, folder: str = "") -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = store.listdir(folder)
        yield from (folder + name for name in files)
        for inner in folders:
            yield from _names_in(store, f"{folder}{inner}/")


def _leftovers(store: Storage, folder: str, names: Collection[str]) -> list[Leftover]:
    found = []
    for name in sorted(names):
        with suppress(FileNotFoundError):
            found.append(Leftover(store, folder, name, timezone.now() - store.get_modified_time(name)))
    return found


def orphans() -> list[Leftover]:
    stored = set(_names_in(default_storage))  # before the rows are read, so that a film filed meanwhile is not one
    return _leftovers(default_storage, "films", stored - all_file_names(apps))


def temporary_files() -> list[Leftover]:
    store = FileSystemStorage(settings.FILE_UPLOAD_TEMP_DIR)
    return _leftovers(store, "tmp", store.listdir("")[1])


def abandoned(leftovers: list[Leftover]) -> list[Leftover]:
    return [leftover for leftover in leftovers if leftover.age > IN_USE_FOR]


def _clear_the_abandoned() -> None:
    films = abandoned(orphans())
    is_database_in_step = len(films) <= MOST_CLEARED_UNASKED and Patient.objects.exists()
    for leftover in abandoned(temporary_files()) + (films if is_database_in_step else []):
        leftover.delete()


@jobs.kind("tidy", jobs.Lane.CHORES, limit_s=1800, every=timedelta(hours=1), can_wait=True)
def tidy(run: jobs.Run) -> None:
    _clear_the_abandoned()


def clear_those_naming(names_her: Callable[[bytes], bool], is_certain: bool) -> None:
    """However young, unless a namesake's film could be arriving this moment."""
    _clear_the_abandoned()
    outbox = FileSystemStorage(settings.DATA_DIR / "outbox")  # release 0.1.0 wrote unsent e-mail there
    found = orphans() + temporary_files() + _leftovers(outbox, "outbox", list(_names_in(outbox)))
    for leftover in found:
        with suppress(FileNotFoundError), leftover.store.open(leftover.name) as file:
            if (is_certain or leftover.age > ARRIVES_WITHIN) and names_her(file.read(HEADER_BYTES)):
                leftover.delete()
