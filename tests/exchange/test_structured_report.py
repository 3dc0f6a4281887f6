import io
import subprocess
from datetime import UTC, datetime

import highdicom as hd
import numpy as np
import pytest

from measurements.exchange.structured_report import annotated_capture
from measurements.imaging.errors import NotAnImage
from measurements.imaging.film import read_header
from measurements.models import Delivery
from measurements.services.films import amending, review
from measurements.spine.geometry import line_tilt_deg
from tests import needs
from tests.films import dicom, phantom, png, saved


def dciodvfy_errors(path):
    checked = subprocess.run([needs.program("dciodvfy"), path], capture_output=True, text=True, errors="replace")
    return [line for line in checked.stderr.splitlines() if line.startswith("Error")] + [checked.returncode] * bool(
        checked.returncode
    )


def report(clinic, film):
    return clinic.api().get(f"/api/v1/measurements/{film.current_id}/sr/")


def only_group(response):
    [group] = hd.sr.srread(io.BytesIO(response.getvalue())).content.get_image_measurement_groups()
    return group


def test_a_curve_keeps_its_tracking_uid_and_its_lines_lie_on_the_stored_image(clinic):
    sideways = np.rot90(phantom(30)[0][::2]).copy()
    plain = clinic.measured(30, 200)
    odd = clinic.measured(data=dicom(pixels=sideways, PatientOrientation=["F", "R"], PixelSpacing=[0.2, 0.4]))
    groups = [only_group(report(clinic, film)) for film in (plain, odd)]
    assert groups[0].tracking_uid == groups[1].tracking_uid
    [angle] = groups[1].get_measurements()
    assert angle.value == odd.major_angle_deg == pytest.approx(30, abs=3)
    upper, lower = (line_tilt_deg(line.value[:, ::-1] * [-1, 2]) for line in angle.referenced_coordinates)
    assert upper - lower == pytest.approx(angle.value, abs=0.1)


@pytest.mark.parametrize("is_signed", [False, True])
def test_dciodvfy_accepts_report_and_picture(clinic, tmp_path, is_signed):
    film = clinic.measured(data=dicom(name="Zoë Lovelace", PatientSex="U", StudyTime="10:30:00"))
    if is_signed:
        review.accept(film, 1, clinic.surgeon)
    (tmp_path / "report").write_bytes(report(clinic, film).getvalue())
    (tmp_path / "picture").write_bytes(saved(annotated_capture(film.current)))
    assert dciodvfy_errors(tmp_path / "report") == dciodvfy_errors(tmp_path / "picture") == []
    document = hd.sr.srread(tmp_path / "report")
    assert (document.VerificationFlag == "VERIFIED", document.PatientName) == (is_signed, "Lovelace^Zoë")
    with pytest.raises(NotAnImage, match="CobbTrack made"), (tmp_path / "picture").open("rb") as picture:
        read_header(picture)


def test_a_moved_film_is_reported_under_its_new_patient(clinic):
    film = clinic.measured(data=dicom(AccessionNumber="ADA-1", PatientComments="About Ada"))
    amending.move(film, clinic.register("B-2", "Bo Berg"), clinic.staff)
    document = hd.sr.srread(io.BytesIO(report(clinic, film).getvalue()))
    assert (document.PatientID, document.PatientName) == ("B-2", "Berg^Bo")
    assert document.StudyInstanceUID != film.study.dicom_uid and "ada" not in str(document).lower()


def test_only_dicom_films_have_a_report(clinic):
    assert report(clinic, clinic.measured(data=png())).status_code == 404


def test_the_pacs_is_owed_each_change_to_a_signed_film_once(clinic, settings):
    settings.PACS = "ARCHIVE@127.0.0.1:1"
    film, owed, instances = clinic.measured(), Delivery.objects.filter(channel="pacs"), set()
    clinic.restate(film, posture="standing")
    assert not owed.exists()
    for count, change in (
        (1, lambda: review.accept(film, 1, clinic.surgeon)),
        (1, lambda: clinic.restate(film)),
        (2, lambda: clinic.restate(film, facing="behind")),
        (3, lambda: clinic.restate(film, in_brace=True)),
        (4, lambda: amending.move(film, clinic.register("B-2", "Bo Berg"), clinic.staff)),
        (5, lambda: clinic.correct(film, 40)),
    ):
        change()
        instances.add(hd.sr.srread(io.BytesIO(report(clinic, film).getvalue())).SOPInstanceUID)
        assert owed.count() == len(instances) == count


def test_a_report_says_how_the_film_was_taken_and_when_it_was_signed(clinic):
    film = clinic.measured(posture="bending", in_brace=True)
    film.current.amend(status="needs_review", message="Partial spine.")
    assert b"Bending, in brace. Flagged for review. Partial spine." in report(clinic, film).getvalue()
    conclusion = clinic.api().get(f"/fhir/DiagnosticReport/{film.study_id}").json()["conclusion"]
    assert conclusion.startswith("Bending, in brace: Right thoracic")
    film.current.amend(reviewed_by=clinic.surgeon, reviewed_at=datetime(2025, 3, 4, 10, 30, tzinfo=UTC))
    [observer] = hd.sr.srread(io.BytesIO(report(clinic, film).getvalue())).VerifyingObserverSequence
    assert observer.VerificationDateTime == "20250304103000+0000"


def test_a_film_that_turns_out_to_be_lateral_gives_no_angle(clinic):
    film = clinic.measured()
    clinic.restate(film, is_lateral=True)
    assert report(clinic, film).status_code == 404
    assert clinic.api().get(f"/api/v1/measurements/{film.current_id}/").json()["is_voided"]
