import io
import json
import zipfile

from measurements.services.films import review
from measurements.training.labelled import read_labelled_set
from tests.films import days_ago
from tests.records.laterals import signed_lateral

PAGE = "/patients/training-set/"


def signed(clinic, angle, days):
    film = clinic.measured(angle, days)
    review.accept(film, 1, clinic.surgeon)
    return film


def export(clinic, going_out, left_out=()):
    client = clinic.browser("surgeon")
    ids = [film.current_id for film in going_out]
    client.post(PAGE, {"shown": [*ids, *(film.current_id for film in left_out)], "going_out": ids})
    return zipfile.ZipFile(io.BytesIO(client.get(f"{PAGE}download/").getvalue()))


def test_signed_corners_go_out_without_identifiers(clinic, tmp_path):
    film = signed(clinic, 30, 100)
    export(clinic, [film]).extractall(tmp_path / "set")
    data = b"".join(path.read_bytes() for path in (tmp_path / "set").rglob("*.*"))
    assert not any(str(secret).encode() in data for secret in ("Lovelace", "A-1", days_ago(100), film.pk))
    [labelled] = read_labelled_set(tmp_path / "set/labels.json")
    assert labelled.is_orderly and labelled.first_level == 0
    assert 0 < labelled.corners.min() < labelled.corners[..., 1].max() < labelled.facts["height"] < 1800


def test_nothing_goes_out_before_it_is_looked_at(clinic):
    film, client = signed(clinic, 30, 100), clinic.browser("surgeon")
    assert f"{PAGE}{film.current_id}/" in client.get(PAGE).text
    assert client.get(f"{PAGE}download/").url == PAGE


def test_only_the_ticked_crops_go_out_and_as_they_were_shown(clinic):
    clean, lettered, _unchecked = signed(clinic, 30, 100), signed(clinic, 32, 50), signed(clinic, 20, 10)
    archive = export(clinic, [clean], left_out=[lettered])
    shown = clinic.browser("surgeon").get(f"{PAGE}{clean.current_id}/").content
    assert [archive.read(name) for name in archive.namelist() if name.endswith(".jpg")] == [shown]


def test_a_laterals_points_have_a_file_of_their_own(clinic):
    archive = export(clinic, [signed_lateral(clinic)])
    laterals = json.loads(archive.read("laterals.json"))
    [image], [annotation] = laterals["images"], laterals["annotations"]
    left, top, width, height = annotation["bbox"]
    assert annotation["num_keypoints"] == 11 and 0 < left < left + width < image["width"]
    assert 0 < top < top + height < image["height"] and not json.loads(archive.read("labels.json"))["images"]
