"""Films that wait on Add films, and other patients' films whose headers name her."""

import hashlib
import io
import re
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from pydicom import DataElement, Dataset
from pydicom.valuerep import CUSTOMIZABLE_CHARSET_VR

from cobbtrack.accounts.models import AuditEvent
from measurements.identity.people import Identity
from measurements.imaging.dicom import read_dataset
from measurements.models import Arrival, Radiograph
from measurements.progression.wording import day_text
from measurements.services.intake import matching
from measurements.services.records.stored_files import ORIGINALS, file_names, new_name
from measurements.services.records.traces.aliases import Aliases, named_by_header
from measurements.services.records.traces.trace import Trace

PATIENT_GROUP = 0x0010  # of DICOM tags
OVERRULED_IN_0_1_0 = re.compile(r"filed radiograph ([-0-9a-f]{36}), overruling")


@dataclass
class WaitingFilm(Trace):
    arrival: Arrival
    is_likely_hers: bool

    @property
    def key(self) -> str:
        return f"waiting-{self.arrival.pk}"

    @property
    def description(self) -> str:
        chosen = f", added for {self.arrival.patient.identity}" if self.arrival.patient else ""
        named = self.arrival.identity if self.arrival.identity.name or self.arrival.identity.mrn else "nobody"
        return f"{self.arrival.file_name} waits on Add films{chosen}. Its header names {named}."

    @property
    def remedy(self) -> str:
        return "Erase this film too"

    @property
    def names(self) -> list[UUID]:
        return self.arrival.patient_ids

    def remove(self) -> None:
        row = Arrival.objects.filter(pk=self.arrival.pk)
        for name in file_names(row):
            default_storage.delete(name)
        row.delete()


def _is_surely_hers(arrival: Arrival, aliases: Aliases, has_namesakes: bool) -> bool:
    if arrival.patient_id in aliases.ids:
        return aliases.include(arrival.identity) or not matching.differences_from(arrival.identity, aliases.patient)
    return arrival.patient is None and aliases.include(arrival.identity) and not has_namesakes


def waiting_films(aliases: Aliases, has_namesakes: bool) -> tuple[list[WaitingFilm], list[WaitingFilm]]:
    """Those that are surely hers, and those that may be."""
    hers, undecided = [], []
    for arrival in Arrival.objects.select_related("patient").order_by("arrived_at"):
        named, is_chosen = arrival.identity, arrival.patient_id in aliases.ids
        is_named = aliases.resemble(named) or aliases.are_in(arrival.file_name.encode())
        if not (is_chosen or is_named) or aliases.is_anothers(named):
            continue
        if _is_surely_hers(arrival, aliases, has_namesakes):
            hers.append(WaitingFilm(arrival, is_likely_hers=True))
        else:
            is_born_then = named.birth_date in (None, aliases.patient.birth_date)
            is_likely = (is_named or is_born_then) if is_chosen else (is_born_then and not has_namesakes)
            undecided.append(WaitingFilm(arrival, is_likely))
    return hers, undecided


@dataclass
class FiledFilm(Trace):
    """It was moved to its patient, or filed there against its header."""

    film: Radiograph
    named: Identity
    aliases: Aliases
    is_likely_hers: bool

    @property
    def key(self) -> str:
        return f"film-{self.film.pk}"

    @property
    def description(self) -> str:
        day = day_text(self.film.study.acquired_on)
        return f"The film of {day} is filed under {self.film.patient.identity}, but its header names {self.named}."

    @property
    def remedy(self) -> str:
        return "Empty the header's patient details. The film and its values stay."

    @property
    def names(self) -> list[UUID]:
        return [self.film.study.patient_id]

    def _empty(self, dataset: Dataset, element: DataElement) -> None:
        is_text = element.VR in CUSTOMIZABLE_CHARSET_VR
        if element.tag.group == PATIENT_GROUP or (is_text and self.aliases.pattern.search(str(element.value))):
            element.clear()

    def remove(self) -> None:
        old_name, rewritten = str(self.film.original.name), io.BytesIO()
        with self.film.original.open("rb") as file:
            dataset = read_dataset(file, with_pixels=True)
            dataset.remove_private_tags()
            dataset.walk(self._empty)
            dataset.save_as(rewritten)
        data = rewritten.getvalue()
        self.film.amend(
            original=default_storage.save(new_name(ORIGINALS), ContentFile(data)),
            sha256=hashlib.sha256(data).hexdigest(),
            header_mrn="",
            header_name="",
            header_birth_date=None,
        )
        transaction.on_commit(partial(default_storage.delete, old_name))  # until then it is the only copy


def _may_name_another_unseen(aliases: Aliases) -> Q:
    """Of the films that release 0.1.0 filed: those that were moved, overruled, or could be a twin's."""
    deeds = AuditEvent.objects.filter(what__contains=", overruling").values_list("what", flat=True)
    overruled = [match[1] for match in map(OVERRULED_IN_0_1_0.match, deeds) if match]
    return Q(is_amended=True) | Q(pk__in=overruled) | Q(study__patient__birth_date=aliases.patient.birth_date)


def filed_films(aliases: Aliases) -> list[FiledFilm]:
    others = Radiograph.objects.filter(file_format="DICOM").exclude(study__patient__in=aliases.ids)
    headers = others.values_list("header_mrn", "header_name").distinct()
    alike = [(mrn, name) for mrn, name in headers if aliases.resemble(Identity(mrn, name))]
    stated = Q(header_mrn__in={mrn for mrn, _ in alike}, header_name__in={name for _, name in alike})
    unseen = Q(header_mrn="", header_name="") & _may_name_another_unseen(aliases)
    found = []
    for film in others.filter(stated | unseen).select_related("study__patient").order_by("study__acquired_on"):
        named = named_by_header(film)
        if aliases.resemble(named) and matching.differences_from(named, film.patient):
            found.append(FiledFilm(film, named, aliases, is_likely_hers=not aliases.is_anothers(named)))
    return found
