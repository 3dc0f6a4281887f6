import re
import unicodedata
from datetime import date
from typing import ClassVar, Self

from dateutil.relativedelta import relativedelta
from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Coalesce, Upper
from django.urls import reverse
from django.utils import timezone

from measurements.models.base import Record
from measurements.progression.wording import day_text
from measurements.spine.levels import LEVELS

FUSION_LEVELS = [(level, level) for level in ("C7", *LEVELS, "S1", "pelvis")]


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

    mrn = models.CharField("record number", max_length=64)
    name = models.CharField(max_length=200)
    birth_date = models.DateField()
    sex = models.CharField(max_length=1, choices=Sex)
    surgeon = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, limit_choices_to={"is_surgeon": True},
        help_text="Told of high alerts. With none chosen, every surgeon is.",
    )  # fmt: skip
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


class Treatment(Record):
    """An operation, or a period in a brace."""

    class Kind(models.TextChoices):
        OPERATION = "operation"
        BRACE = "brace"

    class Procedure(models.TextChoices):
        POSTERIOR_FUSION = "posterior_fusion", "Posterior fusion"
        ANTERIOR_FUSION = "anterior_fusion", "Anterior fusion"
        TETHERING = "tethering", "Vertebral body tethering"
        GROWING_RODS = "growing_rods", "Growing rods"
        IMPLANT_REMOVAL = "implant_removal", "Removal of implants"
        OTHER = "other", "Other operation"

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="treatments")
    kind = models.CharField(max_length=10, choices=Kind)
    started_on = models.DateField()
    ended_on = models.DateField(null=True, blank=True)
    procedure = models.CharField(max_length=20, choices=Procedure, blank=True)
    upper_level = models.CharField(max_length=6, choices=FUSION_LEVELS, blank=True)
    lower_level = models.CharField(max_length=6, choices=FUSION_LEVELS, blank=True)
    is_revision = models.BooleanField("revision of an earlier operation", default=False)
    note = models.CharField(max_length=500, blank=True)
    voided_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["started_on", "created_at"]

    def __str__(self) -> str:
        if self.kind == self.Kind.BRACE:
            return "Brace"
        levels = f" {self.upper_level}–{self.lower_level}" if self.upper_level else ""
        return f"{self.get_procedure_display() or 'Operation'}{levels}{' (revision)' * self.is_revision}"

    def is_brace_on(self, day: date) -> bool:
        return self.kind == self.Kind.BRACE and self.started_on <= day <= (self.ended_on or date.max)


class Growth(Record):
    patient = models.ForeignKey(Patient, models.CASCADE, related_name="growth")
    measured_on = models.DateField()
    risser_grade = models.PositiveSmallIntegerField(
        null=True, blank=True, choices=[(grade, str(grade)) for grade in range(6)]
    )
    height_cm = models.FloatField(
        "height (cm)", null=True, blank=True, validators=[MinValueValidator(30), MaxValueValidator(250)]
    )
    weight_kg = models.FloatField(
        "weight (kg)", null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(400)]
    )

    class Meta:
        ordering = ["measured_on", "created_at"]


class ImportedRow(models.Model):
    """A spreadsheet row as it was imported, so that importing it again undoes no correction made since."""

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="imported_rows")
    key = models.CharField(max_length=100)
