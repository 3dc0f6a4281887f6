import uuid
from dataclasses import asdict, dataclass
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from measurements.models.base import Record
from measurements.models.patients import Patient, identity_text
from measurements.spine.curves import Curve, Vertebra
from measurements.spine.geometry import Line, whole_degrees
from measurements.spine.levels import Region, Side, curve_name, patient_side


class Posture(models.TextChoices):
    STANDING = "standing"
    SITTING = "sitting"
    SUPINE = "supine"
    BENDING = "bending"


class Study(Record):
    """Films taken of one patient at one examination."""

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="studies")
    acquired_on = models.DateField()
    dicom_uid = models.CharField(max_length=64, blank=True)

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @property
    def principal(self) -> "Radiograph":
        """The film that speaks for the study: frontal, standing and out of brace if there is one."""

        def unfitness(film: Radiograph) -> tuple[Any, ...]:
            measurement = film.current
            failed = not film.job and not (measurement and measurement.curves)
            counted = (not (measurement and measurement.reviewed_at), -(film.major_angle_deg or 0))
            return (
                film.is_voided,
                film.is_lateral,
                failed,
                film.counted_posture != Posture.STANDING,
                bool(film.in_brace),
                not film.job,
                *counted,
            )

        return min(self.radiographs.all(), key=unfitness)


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
    is_lateral = models.BooleanField(default=False)
    posture = models.CharField(max_length=10, choices=Posture, blank=True)  # blank: nobody has said
    in_brace = models.BooleanField(null=True)
    header_hint = models.CharField(max_length=20, blank=True)  # such as "bending" or "in brace"
    facing = models.CharField(max_length=6, choices=Facing, blank=True)  # blank: the side is unconfirmed
    is_facing_by_person = models.BooleanField(default=False)
    is_reference = models.BooleanField(default=False)
    current = models.OneToOneField("Measurement", models.SET_NULL, null=True, related_name="+")
    is_amended = models.BooleanField(default=False)  # a value, its date, its side or its patient was put right
    voided_at = models.DateTimeField(null=True)
    void_reason = models.CharField(max_length=500, blank=True)

    job = models.CharField(max_length=7, choices=Job, blank=True)
    queued_at = models.DateTimeField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    asked_way_up = models.JSONField(null=True)  # a person's [quarter turns, inverted], over the network's guess

    class Meta:
        indexes = [models.Index(fields=["job", "queued_at"])]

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
        return self.current.curves_seen(self.facing) if self.current and not (self.is_voided or self.is_lateral) else []

    @property
    def major_angle_deg(self) -> float | None:
        return max((curve.angle_deg for curve in self.curves), default=None)

    @property
    def reported_facts(self) -> tuple[object, ...]:
        """All that can change in a report on this film."""
        signed_at = self.current and self.current.reviewed_at
        return (self.study.patient_id, self.study.acquired_on, self.facing, self.posture, self.in_brace, signed_at)

    @property
    def review_status(self) -> str:
        if self.is_voided:
            return "voided"
        if self.current is None or not self.current.reviewed_at:
            return "imported" if not self.original else "unreviewed"
        return "accepted" if self.current.kind == Measurement.Kind.AUTOMATIC else "corrected"


@dataclass(frozen=True)
class FilmCurve:
    """A curve as a measurement stores it, with the patient's side where that is known."""

    id: str
    angle_deg: float
    region: Region
    convexity: Side | None
    upper: str | None = None
    apex: str | None = None
    lower: str | None = None
    upper_line: Line | None = None
    lower_line: Line | None = None
    uncertainty_deg: float | None = None
    is_by_hand: bool = False
    side: Side | None = None

    @staticmethod
    def stored(curve: Curve, curve_id: str | None = None, is_by_hand: bool = False) -> dict[str, Any]:
        return {**asdict(curve), "id": curve_id or str(uuid.uuid4()), "region": curve.region, "is_by_hand": is_by_hand}

    @property
    def shown_deg(self) -> int:
        return whole_degrees(self.angle_deg)

    @property
    def name(self) -> str:
        return curve_name(self.side, self.region, self.upper, self.lower)


class Measurement(Record):
    """One version of a film's values. Versions are only added; a sign-off is the one later change."""

    class Kind(models.TextChoices):
        AUTOMATIC = "automatic"
        CORRECTED = "corrected"
        MANUAL = "manual"
        IMPORTED = "imported"

    class Status(models.TextChoices):
        MEASURED = "measured"
        NEEDS_REVIEW = "needs_review"
        REFUSED = "refused"
        UNREADABLE = "unreadable"

    radiograph = models.ForeignKey(Radiograph, models.CASCADE, related_name="measurements")
    version = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    status = models.CharField(max_length=12, choices=Status)
    message = models.TextField(blank=True)
    vertebrae = models.JSONField(default=list)
    curves = models.JSONField(default=list)
    is_partial = models.BooleanField(default=False)
    weights_sha256 = models.CharField(max_length=64, blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    reviewed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    reviewed_at = models.DateTimeField(null=True)
    # The upright picture that the points refer to.
    preview = models.FileField(blank=True)
    thumbnail = models.FileField(blank=True)
    width_px = models.PositiveIntegerField(default=0)
    height_px = models.PositiveIntegerField(default=0)
    quarter_turns = models.PositiveSmallIntegerField(default=0)
    is_inverted = models.BooleanField(default=False)

    PICTURE_FIELDS = ("preview", "thumbnail", "width_px", "height_px", "quarter_turns", "is_inverted")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["radiograph", "version"], name="one_measurement_per_version")]

    @property
    def is_voided(self) -> bool:
        """Also where its film turned out to be a lateral view."""
        return self.radiograph.is_voided or self.radiograph.is_lateral

    @property
    def flag_note(self) -> str:
        """What must go out with a doubted angle."""
        return f"Flagged for review. {self.message}" if self.status == self.Status.NEEDS_REVIEW else ""

    @property
    def spine(self) -> list[Vertebra]:
        return [Vertebra(**vertebra) for vertebra in self.vertebrae]

    def curves_seen(self, facing: str) -> list[FilmCurve]:
        return [
            FilmCurve(**c, side=patient_side(c["convexity"], facing) if facing and c["convexity"] else None)
            for c in self.curves
        ]

    @property
    def major_angle_deg(self) -> float | None:
        return max((curve["angle_deg"] for curve in self.curves), default=None)


class TrackedCurve(Record):
    """A curve on one film: the same row through every version of the measurement."""

    radiograph = models.ForeignKey(Radiograph, models.CASCADE, related_name="tracked_curves")
    tracking_id = models.UUIDField(null=True)  # shared with the same curve on the patient's other films
    same_as = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    is_new = models.BooleanField(default=False)


class Arrival(models.Model):
    """A stored film that waits for staff to say whose it is and how it was taken."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    arrived_at = models.DateTimeField(default=timezone.now)
    file_name = models.CharField(max_length=255)
    original = models.FileField()
    sha256 = models.CharField(max_length=64, db_index=True)
    patient = models.ForeignKey(Patient, models.CASCADE, null=True, related_name="arrivals")
    held_because = models.TextField(blank=True)
    # From the header.
    mrn = models.CharField(max_length=64, blank=True)
    patient_name = models.CharField(max_length=200, blank=True)
    birth_date = models.DateField(null=True)
    sex = models.CharField(max_length=1, blank=True)
    # From the header or the upload form, to be confirmed.
    acquired_on = models.DateField(null=True)
    is_lateral = models.BooleanField(default=False)
    posture = models.CharField(max_length=10, choices=Posture, blank=True)
    in_brace = models.BooleanField(null=True)
    thumbnail = models.FileField(blank=True)
    is_thumbnail_tried = models.BooleanField(default=False)
    damage = models.TextField(blank=True)

    @property
    def identity(self) -> str:
        return identity_text(self.patient_name, self.mrn, self.birth_date)

    @property
    def proposes_a_patient(self) -> bool:
        return bool(self.mrn and self.patient_name and self.birth_date)
