"""Looking people up among many, in a time that does not grow with their number."""

from collections import defaultdict
from datetime import date
from typing import Generic, TypeVar

from measurements.identity.names import name_keys, names_agree
from measurements.identity.people import Identity, differences, is_likely_same
from measurements.identity.text import exact_number_term

Person = TypeVar("Person")
MOST_OFFERED = 3


def _likeness_keys(identity: Identity) -> list[tuple[date | None, str]]:
    real = identity.without_dummies()
    keys = sorted(name_keys(real.name)) if real.name else []
    if real.mrn:
        keys.insert(0, exact_number_term(real.mrn))
    return [(real.birth_date, key) for key in keys]


class Directory(Generic[Person]):
    def __init__(self) -> None:
        self._own: dict[str, list[tuple[Identity, Person]]] = defaultdict(list)
        self._outside: dict[str, list[tuple[Identity, Person]]] = defaultdict(list)
        self._alike: dict[tuple[date | None, str], list[tuple[Identity, Person]]] = defaultdict(list)

    def add(self, person: Person, identity: Identity, is_outside_number: bool = False) -> None:
        """Add a person once for each number and name that they go by."""
        numbers = self._outside if is_outside_number else self._own
        numbers[identity.mrn.upper()].append((identity, person))
        for key in _likeness_keys(identity):
            self._alike[key].append((identity, person))

    def owner(self, mrn: str) -> Person | None:
        """Whose record number this is, in this clinic."""
        entries = self._own.get(mrn.strip().upper())
        return entries[0][1] if entries else None

    def known(self, claimed: Identity) -> Person | None:
        """Who this plainly is: number and birth date match, and nothing differs.

        Hospitals reuse each other's numbers, so an outside number also needs the name.
        """
        real = claimed.without_dummies()
        if claimed.is_anonymised or not (real.mrn and real.birth_date):
            return None
        for identity, person in self._own.get(real.mrn.upper(), ()):
            if not differences(claimed, identity):
                return person
        for identity, person in self._outside.get(real.mrn.upper(), ()):
            if not differences(claimed, identity) and names_agree(claimed.name, identity.name):
                return person
        return None

    def likely(self, claimed: Identity) -> list[Person]:
        """Who this may well be, under any number. A like number comes before a like name."""
        found: list[Person] = []
        for key in _likeness_keys(claimed):
            for identity, person in self._alike.get(key, ()):
                if person not in found and is_likely_same(claimed, identity):
                    found.append(person)
                if len(found) == MOST_OFFERED:
                    return found
        return found
