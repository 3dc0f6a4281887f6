import math

from django.db import models
from django.urls import reverse

from measurements.models.base import Record
from measurements.models.measurements import FilmCurve, Measurement
from measurements.models.patients import Patient
from measurements.progression import counting


class Posture(models.TextChoices):
    STANDING = "standing"
    SITTING = "sitting"
    SUPINE = "supine"
    BENDING = "bending"


class View(models.TextChoices):
    FRONTAL = "frontal"
    LATERAL = "lateral"
    OTHER = "other"  # oblique, or lying on one side


class Study(Record):
    """Films taken of one patient at one examination."""

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="studies")
    acquired_on = models.DateField()
    dicom_uid = models.CharField(max_length=64, blank=True)

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @property
    def principal(self) -> "Radiograph":
        """The film that speaks for the study: of its frontal films with a result, the one that counts."""
        films = sorted(self.radiographs.all(), key=lambda film: str(film.pk))
        live = [film for film in films if not film.is_voided] or films
        frontal = [film for film in live if film.view == View.FRONTAL] or live
        promising = [film for film in frontal if film.job or film.curves] or frontal
        return max(promising, key=_precedence)


def _precedence(film: "Radiograph") -> counting.Precedence:
    """Until it is measured, a film may turn out to have the largest angle."""
    is_doubted = film.status == Measurement.Status.NEEDS_REVIEW
    so_far = counting.precedence(
        posture=film.counted_posture,
        in_brace=bool(film.in_brace),
        is_reference=film.is_reference,
        is_reviewed=film.review_status != "unreviewed",
        is_doubted=is_doubted,
        may_be_no_spine=film.is_doubted_as_a_spine,
        may_be_cut_short=is_doubted and any(curve.may_be_cut_short for curve in film.curves),
        angle_deg=film.major_angle_deg or 0,
    )
    return so_far._replace(angle_deg=math.inf) if film.job else so_far


class Radiograph(Record):
    """One film and how it was taken. Values imported from a spreadsheet have one too, with no file."""

    class Job(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"

    class Facing(models.TextChoices):
        FRONT = "front", "From the front (patient's right on the left)"
        BEHIND = "behind", "From behind (patient's right on the right)"

    study = models.ForeignKey(Study, models.CASCADE, related_name="radiographs")
    original = models.FileField(blank=True)
    sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    file_format = models.CharField(max_length=10, blank=True)
    dicom_uid = models.CharField(max_length=64, blank=True, db_index=True)
    # The hash of the first file that held this picture: an archive may send it again in another compression.
    picture_key = models.CharField(max_length=64, blank=True, db_index=True)
    # Whom the header names. A person may have filed it under someone else.
    header_mrn = models.CharField(max_length=64, blank=True)
    header_name = models.CharField(max_length=200, blank=True)
    header_birth_date = models.DateField(null=True)
    view = models.CharField(max_length=7, choices=View, default=View.FRONTAL)
    posture = models.CharField(max_length=10, choices=Posture, blank=True)  # blank: nobody has said
    in_brace = models.BooleanField(null=True)
    facing = models.CharField(max_length=6, choices=Facing, blank=True)  # blank: the side is unconfirmed
    is_facing_by_person = models.BooleanField(default=False)
    is_reference = models.BooleanField(default=False)
    current = models.OneToOneField("Measurement", models.SET_NULL, null=True, related_name="+")
    is_amended = models.BooleanField(default=False)  # a value, its date, its side or its patient was put right
    voided_at = models.DateTimeField(null=True)
    void_reason = models.CharField(max_length=500, blank=True)

    job = models.CharField(max_length=7, choices=Job, blank=True)
    asked_way_up = models.JSONField(null=True)  # a person's [quarter turns, inverted], over the network's guess

    def get_absolute_url(self) -> str:
        return reverse("film", args=[self.pk])

    @property
    def patient(self) -> Patient:
        return self.study.patient

    @property
    def status(self) -> str:
        return self.job or (self.current.status if self.current else Radiograph.Job.QUEUED)

    @property
    def message(self) -> str:
        return (
            self.current.message if self.current and self.status not in (self.job, Measurement.Status.MEASURED) else ""
        )

    @property
    def is_voided(self) -> bool:
        return self.voided_at is not None

    @property
    def counted_posture(self) -> str:
        return self.posture or Posture.STANDING.value

    @property
    def curves(self) -> list["FilmCurve"]:
        """The curves that count now."""
        return (
            self.current.curves_seen(self.facing)
            if self.current and not self.is_voided and self.view == View.FRONTAL
            else []
        )

    @property
    def has_values(self) -> bool:
        """Curves on a frontal film, or signed points on a lateral one."""
        return bool(self.current and self.current.has_values and not self.current.is_voided)

    @property
    def is_doubted_as_a_spine(self) -> bool:
        return self.current is not None and self.current.is_doubted_as_a_spine

    @property
    def major_angle_deg(self) -> float | None:
        return max((curve.angle_deg for curve in self.curves), default=None)

    @property
    def review_status(self) -> str:
        if self.is_voided:
            return "voided"
        if self.current is None or not self.current.reviewed_at:
            return "imported" if not self.original else "unreviewed"
        return "accepted" if self.current.kind == Measurement.Kind.AUTOMATIC else "corrected"
