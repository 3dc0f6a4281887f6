"""The demo clinic: fictitious patients, whose drawn films are uploaded and measured like any other."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.models import User
from measurements.models import Patient, Treatment
from measurements.services.care import plans, treatments
from measurements.services.intake import filing, registry
from measurements.training.phantom_dicom import phantom_dicom
from measurements.training.phantoms import draw_phantom

ACTOR = audit.COMMAND_LINE
FUSED = ("T4", "L1")


@dataclass(frozen=True)
class Visit:
    months_ago: float
    thoracic_deg: float
    lumbar_deg: float
    in_brace: bool = False

    @property
    def tilts_deg(self) -> Mapping[str, float]:
        """A right thoracic curve from T5 to T12 and a left lumbar one from T12 to L4."""
        shared = -(self.thoracic_deg + self.lumbar_deg) * 0.29
        upper = self.thoracic_deg + shared
        return {"T1": upper - 4, "T5": upper, "T12": shared, "L4": self.lumbar_deg + shared}


@dataclass(frozen=True)
class Story:
    name: str
    sex: str
    age_years: float
    visits: tuple[Visit, ...]
    brace_months_ago: float | None = None
    surgery_months_ago: float | None = None
    follow_up_in_months: float = 5


STORIES = (
    Story("Ada Lindqvist", "F", 15.2, (Visit(19, 31, 18), Visit(13, 32, 19), Visit(7, 31, 18), Visit(1, 32, 19))),
    Story("Maya Okafor", "F", 12.6, (Visit(18, 19, 14), Visit(12, 21, 15), Visit(6, 22, 16), Visit(0.1, 31, 18))),
    Story(
        "Inés Carvalho",
        "F",
        13.4,
        (Visit(16, 33, 21), Visit(13, 17, 13, True), Visit(7, 34, 21), Visit(0.5, 18, 13, True)),
        brace_months_ago=15,
    ),
    Story(
        "Tomas O'Brien",
        "M",
        16.8,
        (Visit(18, 51, 30), Visit(11, 58, 33), Visit(7.5, 15, 13), Visit(4, 18, 14), Visit(0.3, 27, 15)),
        surgery_months_ago=9,
    ),
    Story("Noor Haddad", "F", 14.1, (Visit(15, 17, 31), Visit(9, 18, 32)), follow_up_in_months=-2),
)


def _day(months_ago: float) -> date:
    return timezone.localdate() - timedelta(days=round(months_ago * 30.44))


def _upload(patient: Patient, story: Story, visit: Visit, seed: int) -> None:
    is_fused = story.surgery_months_ago is not None and visit.months_ago < story.surgery_months_ago
    pixels, _ = draw_phantom(visit.tilts_deg, seed, FUSED if is_fused else None, visit.in_brace)
    file = io.BytesIO()
    phantom_dicom(pixels, patient.mrn, patient.name, patient.birth_date, _day(visit.months_ago)).save_as(
        file, enforce_file_format=True
    )
    with filing.storing(file) as original:
        filing.file_film(original, patient, filing.Circumstances(posture="standing", in_brace=visit.in_brace), ACTOR)


def populate(surgeon: User) -> None:
    for number, story in enumerate(STORIES, 1):
        if Patient.objects.numbered(f"DEMO-{number}").exists():
            continue
        born = _day(story.age_years * 12)
        patient = registry.register(
            ACTOR, mrn=f"DEMO-{number}", name=story.name, birth_date=born, sex=story.sex, surgeon=surgeon
        )
        if story.brace_months_ago:
            treatments.save(
                Treatment(patient=patient, kind=Treatment.Kind.BRACE, started_on=_day(story.brace_months_ago)), ACTOR
            )
        if story.surgery_months_ago:
            fusion = Treatment(
                patient=patient, kind=Treatment.Kind.OPERATION, started_on=_day(story.surgery_months_ago)
            )
            fusion.procedure, fusion.upper_level, fusion.lower_level = Treatment.Procedure.POSTERIOR_FUSION, *FUSED
            treatments.save(fusion, ACTOR)
        plans.set_follow_up(patient, _day(-story.follow_up_in_months), ACTOR)
        for visit in story.visits:
            _upload(patient, story, visit, seed=number)
