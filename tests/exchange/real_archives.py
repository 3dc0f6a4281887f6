# ruff: noqa: F811  (imported fixtures are named again as arguments)
"""Run by `test_real_archives`, inside its own network."""

import json
import socket
import subprocess

import pytest
from pydicom.uid import MRImageStorage

from measurements.exchange.dicom import pacs, studies
from measurements.models import Arrival, Delivery, Radiograph
from measurements.services.archive import connection
from measurements.services.films import amending, review
from tests import needs
from tests.exchange.archives import archived, second_view
from tests.exchange.receiving import clinic, receiver_port  # noqa: F401
from tests.exchange.test_priors import fetched, film_days, listed
from tests.films import days_ago, saved
from tests.sites import eventually, free_port, is_listening


def orthanc(folder, port, receiver_port):
    configuration = {
        "StorageDirectory": str(folder),
        "IndexDirectory": str(folder),
        "HttpServerEnabled": False,
        "DicomAet": "ARCHIVE",
        "DicomPort": port,
        "DicomModalities": {"cobbtrack": ["COBBTRACK", "127.0.0.1", receiver_port]},
    }
    (folder / "orthanc.json").write_text(json.dumps(configuration))
    return [needs.program("Orthanc"), folder / "orthanc.json"]


def dcmqrscp(folder, port, receiver_port):
    (folder / "dcmqrscp.cfg").write_text(
        f"NetworkTCPPort = {port}\nMaxPDUSize = 16384\nMaxAssociations = 16\n"
        f"HostTable BEGIN\ncobbtrack = (COBBTRACK, 127.0.0.1, {receiver_port})\nHostTable END\n"
        f"AETable BEGIN\nARCHIVE {folder} RW (100, 1024mb) ANY\nAETable END\n"
    )
    return [needs.program("dcmqrscp"), "--config", folder / "dcmqrscp.cfg"]


@pytest.fixture(params=[orthanc, dcmqrscp])
def real_archive(request, receiver_port, settings, tmp_path):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "This must run inside `unshare --net`."
    folder, port = tmp_path / "archive", free_port()
    folder.mkdir()
    settings.PACS = f"ARCHIVE@127.0.0.1:{port}"
    with subprocess.Popen(request.param(folder, port, receiver_port)) as process:
        try:
            eventually(lambda: is_listening(port))
            yield
        finally:
            process.kill()


def put(*films):
    for film in films:
        saved(film)  # which completes its file meta
        with pacs.connected(film.SOPClassUID) as association:
            pacs.store(association, film)


def test_earlier_films_come_and_a_report_goes_and_is_withdrawn(clinic, real_archive):
    first = archived(400, angle=20)
    put(first, second_view(first, ViewPosition="LL"), archived(300, "XR Left hand"))
    put(archived(250, "MRI whole spine", Modality="MR", SOPClassUID=MRImageStorage))
    put(archived(200, name="Bo Berg", born=days_ago(3000)), archived(100, mrn="A-10"))
    assert [check.problem for check in connection.check(clinic.administrator)] == [""] * 6
    assert listed(clinic).count(" checked") == 1

    assert fetched(clinic)["state"] == "done"
    assert film_days(clinic.patient) == [400, 400] and not Arrival.objects.exists()

    clinic.work()
    film = Radiograph.objects.get(view="frontal")
    review.accept(film, 1, clinic.surgeon)
    clinic.work()
    amending.void(film, "Blurred", clinic.staff)
    clinic.work()
    assert {delivery.state for delivery in Delivery.objects.all()} == {"delivered"}
    with pacs.connected(pacs.FIND) as association:
        in_the_study = studies.series_of(association, first.StudyInstanceUID)
    assert sorted(series.modality for series in in_the_study) == ["CR", "CR", "KO", "OT", "SR"]
    assert fetched(clinic)["studies_wanted"] == 0
