"""Every name and number that a patient has gone by, and finding them in text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Q

from measurements.identity.names import name_words, names_agree, names_differ
from measurements.identity.people import Identity, is_likely_same
from measurements.identity.text import number_key
from measurements.imaging.errors import UnreadableFilm
from measurements.imaging.film import read_header
from measurements.models import Arrival, FormerIdentity, Patient, Radiograph
from measurements.services.intake import matching

ERASED = "[erased]"
# In text, these are far more often an angle, a year or a vertebra than a record number.
NO_RECORD_NUMBER = re.compile(r".{0,2}|\d{3}|(19|20)\d\d|T1\d")
SHORTEST_LONE_NAME = 4
NOTHING = "(?!)"  # a regular expression that never matches


def named_by_header(film: Radiograph) -> Identity:
    """Release 0.1.0 did not keep this beside the film, so its files are read."""
    if film.header_name or film.header_mrn or film.file_format != "DICOM":
        return Identity(film.header_mrn, film.header_name, film.header_birth_date)
    try:
        with film.original.open("rb") as file:
            header = read_header(file)
    except (FileNotFoundError, UnreadableFilm):
        return Identity()
    return Identity(header.mrn, header.patient_name, header.birth_date)


def _with_a_whole_name(named: Identity, patient: Patient) -> Identity:
    """A header with no name, a surname alone or an initial fits her twin too, so it adds only its number."""
    name = named.without_dummies().name
    is_a_part = sum(len(word) > 1 for word in name_words(name)) < 2 and not names_differ(name, patient.name)
    return replace(named, name=patient.name) if is_a_part else named


def _spellings(name: str) -> Iterator[str]:
    """Given names first or last, with or without middle names, as typed or as DICOM writes them."""
    parts = [re.escape(part) for part in re.split(r"[\s,^]+", name) if part]
    if len(parts) == 1 and len(name) >= SHORTEST_LONE_NAME:
        yield parts[0]
    if len(parts) > 1:
        orders = [parts[at:] + parts[:at] for at in range(len(parts))]
        for order in (*orders, [parts[0], parts[-1]], [parts[-1], parts[0]]):
            yield r"[\s,^_]+".join(order)


@dataclass(frozen=True)
class Aliases:
    patient: Patient
    records: list[Patient]  # hers, and those that were merged into it
    identities: list[Identity]

    @classmethod
    def of(cls, patient: Patient) -> "Aliases":
        records = list(Patient.objects.filter(Q(pk=patient.pk) | Q(merged_into=patient)))
        identities = [record.identity for record in records]
        identities += [replace(patient.identity, mrn=number) for number in matching.numbers_of(patient)]
        former = FormerIdentity.objects.filter(patient__in=records)
        identities += [Identity(each.mrn, each.name, each.birth_date) for each in former]
        stated = cls(patient, records, identities)
        # Her films' headers may have another hospital's number, or a name from before a marriage.
        films = Radiograph.objects.filter(study__patient__in=records, voided_at=None)
        born = {identity.birth_date for identity in identities}
        headers = [named for named in map(named_by_header, films) if named.birth_date in born]
        waiting = Arrival.objects.filter(birth_date__in=born)
        headers += [arrival.identity for arrival in waiting if stated.include(arrival.identity)]
        hers = [named for named in dict.fromkeys(headers) if stated._is_an_alias(named)]
        return cls(patient, records, identities + [_with_a_whole_name(named, patient) for named in hers])

    def _is_an_alias(self, named: Identity) -> bool:
        """Not a twin's, whose film was filed here by mistake."""
        if self.include(named):
            return not self.is_anothers(named)
        return self.resemble(named) and not matching.likely(named, besides=self.patient)

    @property
    def ids(self) -> list[UUID]:
        return [record.pk for record in self.records]

    def is_anothers(self, named: Identity) -> bool:
        return matching.known(named) not in (None, self.patient)

    def include(self, named: Identity) -> bool:
        return any(is_likely_same(named, identity) for identity in self.identities)

    def resemble(self, named: Identity) -> bool:
        """In the name or the number, whatever the rest says."""
        real = named.without_dummies()
        numbers = {number_key(identity.without_dummies().mrn) for identity in self.identities} - {""}
        return number_key(real.mrn) in numbers or any(names_agree(real.name, each.name) for each in self.identities)

    @cached_property
    def _names(self) -> str:
        """As a regular expression, the longest first."""
        names = [identity.without_dummies().name for identity in self.identities]
        spellings = {spelling for name in names for spelling in _spellings(name)}
        return "|".join(sorted(spellings, key=len, reverse=True)) or NOTHING

    @cached_property
    def _numbers(self) -> str:
        numbers = {identity.without_dummies().mrn for identity in self.identities}
        return "|".join(re.escape(number) for number in numbers if not NO_RECORD_NUMBER.fullmatch(number)) or NOTHING

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """A name is no part of a longer word, and a number no part of a date, a decimal, an id or a longer number."""
        name = rf"(?<![^\W\d_])(?:{self._names})(?![^\W\d_])"
        number = rf"(?<![^\W_])(?<!\w[-.])(?:{self._numbers})(?![^\W_]|\.\d|-\w)"
        return re.compile(f"{name}|{number}", re.IGNORECASE)

    def without_her(self, value: Any) -> Any:
        """Text, or JSON with text in it."""
        if isinstance(value, str):
            return self.pattern.sub(ERASED, value)
        if isinstance(value, dict):
            return {key: self.without_her(inner) for key, inner in value.items()}
        return [self.without_her(inner) for inner in value] if isinstance(value, list) else value

    def are_in(self, data: bytes) -> bool:
        """In a file, a value may touch the bytes round it. Only a part of a longer number or a UID does not count."""
        pattern = re.compile(rf"{self._names}|(?<!\d)(?<!\d\.)(?:{self._numbers})(?!\.?\d)", re.IGNORECASE)
        return any(pattern.search(text) for text in (data.decode("latin-1"), data.decode(errors="ignore")))
