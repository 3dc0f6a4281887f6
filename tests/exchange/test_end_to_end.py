"""Real peers against one running site."""

import os
import re
import subprocess
import sys
from pathlib import Path

import highdicom as hd
import pydicom
import pytest
from fhirclient.client import FHIRClient
from fhirclient.models.observation import Observation
from fhirclient.models.patient import Patient

from cobbtrack.accounts.models import User
from measurements.models import Radiograph
from measurements.services.films import review
from tests import needs
from tests.exchange.archives import Archive, archived
from tests.exchange.peers import MailServer, WebhookReceiver
from tests.films import days_ago, dicom
from tests.sites import COBBTRACK, eventually, free_port, is_listening

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def site(new_shared_site):
    with WebhookReceiver() as ehr, MailServer() as mail, Archive() as archive:
        site = new_shared_site(
            COBBTRACK_WEBHOOK_ORIGINS=ehr.origin,
            EMAIL_URL=mail.url,
            COBBTRACK_PACS=archive.address,
            COBBTRACK_DICOM_SENDERS="XRAY1,ARCHIVE",
            COBBTRACK_API_REQUESTS_PER_MINUTE="100000",
        )
        site.ehr, site.mail, site.archive, archive.receiver_port = ehr, mail, archive, free_port()
        site.spawn(*COBBTRACK, "dicom-receive", "--port", archive.receiver_port)
        site.add_accounts().connect().start()
        eventually(lambda: is_listening(archive.receiver_port))
        yield site


def stored_by(title, site, data):
    (site.folder / "sent.dcm").write_bytes(data)
    command = [needs.program("storescu"), "-aet", title, "127.0.0.1", str(site.archive.receiver_port), "sent.dcm"]
    return subprocess.run(command, cwd=site.folder, capture_output=True).returncode == 0


def test_only_a_listed_sender_is_heard(site):
    assert not stored_by("STRANGER", site, dicom(32, mrn="X-7"))
    assert stored_by("XRAY1", site, dicom(32, mrn="X-7"))


def angles_by_fhir(site, mrn):
    server = FHIRClient({"app_id": "tests", "api_base": f"{site.url}/fhir/"}).server
    server.session.headers["Authorization"] = f"Bearer {site.token}"
    assert server.capabilityStatement.fhirVersion == "4.0.1"
    [patient] = Patient.where({"identifier": mrn}).perform_resources_iter(server)
    search = Observation.where({"patient": patient.id, "code": "285285000", "_sort": "date", "_count": "1"})
    return [found.valueQuantity.value for found in search.perform_resources_iter(server)]


def test_from_a_pacs_to_the_ehr_and_back(site):
    patient, secret = site.add_patient(), site.run("webhook", f"{site.ehr.origin}/hook").stdout.strip()
    site.archive.films = [archived(190, angle=20)]
    assert site.http.post(f"{site.url}/api/v1/patients/{patient}/priors/", json={}).status_code == 202
    eventually(lambda: site.get(f"patients/{patient}/priors")["state"] == "done")
    assert stored_by("XRAY1", site, dicom(32))

    eventually(lambda: "alert.opened" in site.ehr.types and site.mail.messages)
    assert {event["data"]["patient"] for event in site.ehr.events(secret)} == {patient}
    angles = angles_by_fhir(site, "A-1")
    assert angles == pytest.approx([20, 32], abs=3) and site.url in site.mail.messages[0]

    with site.opened():
        film = Radiograph.objects.get(study__patient=patient, study__acquired_on=days_ago(10))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("django.conf.settings.PACS", site.archive.address)
            review.accept(film, 1, User.objects.get(username="surgeon"))
    eventually(lambda: site.archive.holding("OT"))
    [group] = hd.sr.ComprehensiveSR.from_dataset(site.archive.holding("SR")[0]).content.get_image_measurement_groups()
    assert group.get_measurements()[0].value == angles[1]
    assert "Lovelace" not in site.log and len(site.mail.messages) == 1


GUIDE = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/integration.md").read_text(), re.DOTALL))


def test_the_guide_still_has_every_command_of_the_first_release():
    """Word for word and in order, so the next test runs them too."""
    first_release, todays = Path(__file__).with_name("guide-0.1.0.sh").read_text(), iter(GUIDE.splitlines())
    commands = [line for line in first_release.splitlines() if line and not line.startswith("#")]
    assert commands and [command for command in commands if command not in todays] == []


def test_the_integration_guide_as_written(site, tmp_path):
    mrn = "12345"
    folders = [Path(needs.program(name)).parent for name in ("storescu", "jq", "curl")]
    (tmp_path / "film.dcm").write_bytes(dicom(32, mrn=mrn))
    (tmp_path / "next.dcm").write_bytes(dicom(32, days_ago(1), mrn=mrn))
    path = os.pathsep.join(map(str, [*folders, Path(sys.executable).parent, os.environ["PATH"]]))
    ehr = f"{site.ehr.origin}/{tmp_path.name}"
    site.env |= {"PATH": path, "COBBTRACK_URL": site.url, "EHR": ehr, "DICOM_PORT": str(free_port())}
    earlier = len(site.log)
    assert site.spawn("bash", "-euo", "pipefail", "-c", f"cd '{tmp_path}'\n{GUIDE}").wait(240) == 0, site.log
    [patient] = site.listed("patients", mrn=mrn)
    assert len(site.listed("studies", patient=patient["id"])) == 2 and '"preliminary"' in site.log[earlier:]
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert pydicom.dcmread(tmp_path / "report.dcm").Modality == "SR"


def test_schemathesis_finds_nothing(site, tmp_path):
    patient = site.add_patient("S-1", "Sophie Germain")
    site.result(site.upload(patient, dicom(32, mrn="S-1", name="Sophie Germain", PixelSpacing=[0.5, 0.5])))
    # A request can fit the schema and still be wrong: random bytes are no film, and a birth date may be in the future.
    (tmp_path / "schemathesis.toml").write_text(
        '[checks.positive_data_acceptance]\nexpected-statuses = ["2xx", "400", "404", "409"]\n'
    )
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/api/v1/schema/"]
    options = ["--header", f"Authorization: Bearer {site.token}", "--checks", "all"]
    # Every phase takes minutes, which CI can spare.
    amount = ["--max-examples", "10"] if needs.SKIP_NOTHING else ["--phases", "fuzzing", "--max-examples", "3"]
    done = subprocess.run([*command, *options, *amount, "--seed", "1"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:]
