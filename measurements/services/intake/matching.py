"""Which patient an identity is."""

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Upper

from measurements.identity.directory import Directory
from measurements.identity.people import Difference, Identity, differences
from measurements.models import OutsideNumber, Patient


def _with_their_numbers(patients: QuerySet[Patient]) -> QuerySet[Patient]:
    return patients.prefetch_related("outside_numbers", "duplicates__outside_numbers")


def _records(patient: Patient) -> list[Patient]:
    return [patient, *patient.duplicates.all()]


def _own_numbers(patient: Patient) -> list[str]:
    return [record.mrn for record in _records(patient)]


def _outside_numbers(patient: Patient) -> list[str]:
    return [outside.number for record in _records(patient) for outside in record.outside_numbers.all()]


def numbers_of(patient: Patient) -> list[str]:
    """Their own, those of the records that were merged into theirs, and their outside numbers."""
    return _own_numbers(patient) + _outside_numbers(patient)


def _identities(patient: Patient, numbers: list[str]) -> list[Identity]:
    names = dict.fromkeys(record.name for record in _records(patient))
    return [Identity(number, name, patient.birth_date, patient.sex) for number in numbers for name in names]


def _directory(patients: QuerySet[Patient]) -> Directory[Patient]:
    directory: Directory[Patient] = Directory()
    for patient in _with_their_numbers(patients).order_by("created_at").iterator(500):
        for identity in _identities(patient, _own_numbers(patient)):
            directory.add(patient, identity)
        for identity in _identities(patient, _outside_numbers(patient)):
            directory.add(patient, identity, is_outside_number=True)
    return directory


def everyone() -> Directory[Patient]:
    """For many look-ups with no further query. It gives only unmerged patients."""
    return _directory(Patient.objects.unmerged())


def owner(mrn: str) -> Patient | None:
    """Whose record number this is, in this clinic."""
    patient = Patient.objects.numbered(mrn).first()
    return patient and patient.surviving


def owner_of(claimed: Identity) -> Patient | None:
    """Whose number it bears, unless that is a dummy. The rest of it may be someone else's."""
    number = claimed.without_dummies().mrn
    return owner(number) if number else None


def known(claimed: Identity) -> Patient | None:
    """Who this plainly is."""
    outside = OutsideNumber.objects.alias(upper=Upper("number")).filter(upper=Upper(Value(claimed.mrn.strip())))
    bearers = Q(pk__in=Patient.objects.numbered(claimed.mrn)) | Q(pk__in=outside.values("patient"))
    return _directory(Patient.objects.filter(bearers).survivors()).known(claimed)


def likely(claimed: Identity, besides: Patient | None = None) -> list[Patient]:
    """Who this may well be, under any number."""
    born_that_day = Patient.objects.unmerged().filter(birth_date=claimed.birth_date)
    return _directory(born_that_day.exclude(pk=besides and besides.pk)).likely(claimed)


def differences_from(claimed: Identity, patient: Patient) -> list[Difference]:
    """Against the closest of the numbers and names that the patient goes by."""
    return min((differences(claimed, identity) for identity in _identities(patient, numbers_of(patient))), key=len)


def candidates(claimed: Identity) -> list[Patient]:
    """Whom to offer to a person: the likely patients, then the number's owner if nothing speaks against them."""
    found, bearer = likely(claimed), owner_of(claimed)
    if bearer and bearer not in found and not differences_from(claimed, bearer):
        found.append(bearer)
    return found
