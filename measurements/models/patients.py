import re
import unicodedata
from datetime import date
from typing import ClassVar, Self

from dateutil.relativedelta import relativedelta
from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce, Upper
from django.urls import reverse
from django.utils import timezone

from measurements.models.base import Record
from measurements.progression.wording import day_text


def search_words(text: str) -> list[str]:
    """Without case, accents or apostrophes, so that "obrien" finds O'Brien on every database."""
    return re.findall(r"\w+", re.sub(r"['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold())))


class PatientQuerySet(models.QuerySet["Patient"]):
    def unmerged(self) -> Self:
        return self.filter(merged_into=None)

    def survivors(self) -> "PatientQuerySet":
        """These patients, each merged one replaced by the record that it went into."""
        return Patient.objects.filter(
            pk__in=self.values(survivor=Coalesce("merged_into", "pk", output_field=models.UUIDField()))
        )

    def matching(self, text: str) -> Self:
        return self.filter(*(models.Q(search_text__contains=word) for word in search_words(text)))

    def numbered(self, mrn: str) -> Self:
        return self.alias(number=Upper("mrn")).filter(number=Upper(models.Value(mrn.strip())))


class Patient(Record):
    class Sex(models.TextChoices):
        FEMALE = "F"
        MALE = "M"
        OTHER = "O"

    class Diagnosis(models.TextChoices):
        IDIOPATHIC = "idiopathic"
        CONGENITAL = "congenital"
        NEUROMUSCULAR = "neuromuscular"
        SYNDROMIC = "syndromic"
        DEGENERATIVE = "degenerative"
        OTHER = "other"

    mrn = models.CharField("record number", max_length=64)
    name = models.CharField(max_length=200)
    birth_date = models.DateField()
    sex = models.CharField(max_length=1, choices=Sex)
    surgeon = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, limit_choices_to={"is_surgeon": True},
        help_text="Told of high alerts. With none chosen, every surgeon is.",
    )  # fmt: skip
    diagnosis = models.CharField(max_length=13, choices=Diagnosis, blank=True)
    discharged_on = models.DateField(null=True, blank=True)
    follow_up_on = models.DateField(null=True, blank=True, db_index=True)
    follow_up_set_on = models.DateField(null=True, editable=False)
    # A merged duplicate stays, so that its record number still leads to the patient.
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, editable=False, related_name="duplicates")
    search_text = models.TextField(editable=False)
    # What the last evaluation left for lists. No date means that one is owed.
    summary = models.JSONField(default=dict, editable=False)
    evaluated_on = models.DateField(null=True, editable=False, db_index=True)

    objects: ClassVar = PatientQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(Upper("mrn"), name="one_patient_per_record_number")]
        indexes = [models.Index(fields=["search_text"])]

    def get_absolute_url(self) -> str:
        return reverse("patient", args=[self.pk])

    @property
    def identity(self) -> str:
        return identity_text(self.name, self.mrn, self.birth_date)

    @property
    def age_years(self) -> int:
        return relativedelta(timezone.localdate(), self.birth_date).years

    @property
    def surviving(self) -> "Patient":
        return self.merged_into or self

    def index_for_search(self) -> None:
        self.search_text = " ".join(search_words(f"{self.name} {self.mrn}"))


def identity_text(name: str, mrn: str, birth_date: date | None) -> str:
    born = f"born {day_text(birth_date)}" if birth_date else "no birth date"
    return f"{name or 'no name'} ({mrn or 'no record number'}, {born})"
