import io
import subprocess
from datetime import UTC, datetime

import highdicom as hd
import numpy as np
import pytest
from pydicom.sr.codedict import codes

from measurements.imaging.errors import NotAnImage
from measurements.imaging.film import read_header
from measurements.services.films import amending, review
from measurements.spine.geometry import line_tilt_deg
from tests import needs
from tests.api.laterals import lateral, measure_lateral
from tests.films import dicom, phantom, png, saved


def dciodvfy_errors(path):
    checked = subprocess.run([needs.program("dciodvfy"), path], capture_output=True, text=True, errors="replace")
    errors = [line for line in checked.stderr.splitlines() if line.startswith("Error")]
    assert errors or checked.returncode == 0, checked.stderr
    return errors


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


def test_dciodvfy_accepts_report_and_picture(clinic, archive, tmp_path):
    film = clinic.measured(data=dicom(name="Zoë Ada Lovelace", StudyTime="10:30:00", PixelSpacing=[0.5, 0.5]))
    (tmp_path / "unsigned").write_bytes(report(clinic, film).getvalue())
    review.accept(film, 1, clinic.surgeon)
    clinic.work()
    for name, dataset in zip(("signed", "picture"), archive.stored, strict=True):
        (tmp_path / name).write_bytes(saved(dataset))
    assert [dciodvfy_errors(tmp_path / name) for name in ("unsigned", "signed", "picture")] == [[], [], []]
    unsigned, signed = (hd.sr.srread(tmp_path / name) for name in ("unsigned", "signed"))
    assert (unsigned.VerificationFlag, signed.VerificationFlag) == ("UNVERIFIED", "VERIFIED")
    assert signed.PatientName == "Lovelace^Zoë Ada"
    with pytest.raises(NotAnImage, match="CobbTrack made"), (tmp_path / "picture").open("rb") as picture:
        read_header(picture)


def numbers(response):
    """Each number's value, unit and method, by its code."""
    document = hd.sr.srread(io.BytesIO(response.getvalue()))
    found = {}
    for item in hd.sr.utils.find_content_items(document, value_type="NUM", recursive=True):
        methods = hd.sr.utils.find_content_items(item, name=codes.SCT.MeasurementMethod)
        found[item.name.value] = item.value, item.unit.value, methods[0].value.value if methods else None
    return found


def test_every_parameter_is_reported_with_its_unit_and_scale_but_not_as_a_curve(clinic):
    film = clinic.measured(data=dicom(PixelSpacing=[0.5, 0.5]))
    served = clinic.api().get(f"/api/v1/radiographs/{film.pk}/").json()["parameters"]
    expected = {each["code"]: (each["value"], each["unit"], each.get("scale")) for each in served}
    assert numbers(report(clinic, film)) == {**expected, "285285000": (film.major_angle_deg, "deg", None)}
    assert expected["t1_l5_offset"][1:] == ("mm", "pixel_spacing")
    assert len(only_group(report(clinic, film)).get_measurements()) == 1


def test_a_lateral_film_is_reported_once_a_surgeon_has_measured_it(clinic, archive, tmp_path):
    film = lateral(clinic)
    assert report(clinic, film).status_code == 404
    measure_lateral(clinic, film)
    clinic.work()
    assert numbers(report(clinic, film))["sacral_slope"] == (40, "deg", None)
    for dataset in archive.stored:
        (tmp_path / "sent").write_bytes(saved(dataset))
        assert dciodvfy_errors(tmp_path / "sent") == []
    assert len(archive.stored) == 2


def test_a_moved_film_is_reported_under_its_new_patient(clinic):
    film = clinic.measured(data=dicom(AccessionNumber="ADA-1", PatientComments="About Ada"))
    amending.move(film, clinic.register("B-2", "Bo Berg"), clinic.staff)
    document = hd.sr.srread(io.BytesIO(report(clinic, film).getvalue()))
    assert (document.PatientID, document.PatientName) == ("B-2", "Berg^Bo")
    assert document.StudyInstanceUID != film.study.dicom_uid and "ada" not in str(document).lower()


def test_only_dicom_films_have_a_report(clinic):
    assert report(clinic, clinic.measured(data=png())).status_code == 404


def test_one_uid_names_one_content_also_with_no_pacs(clinic):
    film = clinic.measured()
    first = report(clinic, film).getvalue()
    clinic.measured(32, 200)
    assert report(clinic, film).getvalue() == first
    for facing in ("behind", "front"):
        amending.amend(film, clinic.staff, facing=facing)
    uids = {hd.sr.srread(io.BytesIO(data)).SOPInstanceUID for data in (first, report(clinic, film).getvalue())}
    assert len(uids) == 2


def test_a_doubted_curve_says_so_although_its_film_is_not_flagged(clinic):
    film = clinic.measured(posture="standing", in_brace=False)
    film.current.amend(curves=[{**curve, "doubt": "Check both endplates."} for curve in film.current.curves])
    assert b". Check both endplates." in report(clinic, film).getvalue()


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
    amending.amend(film, clinic.staff, view="lateral")
    assert report(clinic, film).status_code == 404
    assert clinic.api().get(f"/api/v1/measurements/{film.current_id}/").json()["is_voided"]
