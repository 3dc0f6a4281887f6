import io
import subprocess

import highdicom as hd
import numpy as np
import pytest

from measurements.exchange.structured_report import annotated_capture
from measurements.imaging.errors import NotAnImage
from measurements.imaging.film import read_header
from measurements.services import films, review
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
    films.move(film, clinic.register("B-2", "Bo Berg"), clinic.staff)
    document = hd.sr.srread(io.BytesIO(report(clinic, film).getvalue()))
    assert (document.PatientID, document.PatientName) == ("B-2", "Berg^Bo")
    assert document.StudyInstanceUID != film.study.dicom_uid and "ada" not in str(document).lower()


def test_only_dicom_films_have_a_report(clinic):
    assert report(clinic, clinic.measured(data=png())).status_code == 404
