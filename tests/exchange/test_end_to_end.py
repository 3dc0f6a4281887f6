"""Real peers against a running site."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import highdicom as hd
import pydicom
import pytest
from fhirclient.client import FHIRClient
from fhirclient.models.observation import Observation
from fhirclient.models.patient import Patient

from tests import needs
from tests.exchange.peers import MailServer, WebhookReceiver
from tests.exchange.test_structured_report import dciodvfy_errors
from tests.films import days_ago, dicom, history_csv
from tests.sites import COBBTRACK, eventually, free_port, is_listening

ROOT = Path(__file__).parents[2]
SIGN_OFF = """
from cobbtrack.accounts.models import User
from measurements.models import Radiograph
from measurements.services.films import review
review.accept(Radiograph.objects.exclude(original='').get(), 1, User.objects.get(username='surgeon'))
"""


def test_from_a_pacs_to_the_ehr_and_back(new_site, tmp_path):
    storescu, storescp, echoscu = map(needs.program, ("storescu", "storescp", "echoscu"))
    port, film, archive = free_port(), tmp_path / "film.dcm", tmp_path / "archive"
    with WebhookReceiver() as ehr, MailServer() as mail, socket.create_server(("127.0.0.1", 0)) as pacs:
        peers = {
            "COBBTRACK_WEBHOOK_ORIGINS": ehr.origin,
            "EMAIL_URL": mail.url,
            "COBBTRACK_PACS": f"ARCHIVE@127.0.0.1:{pacs.getsockname()[1]}",
        }
        site = new_site(**peers, COBBTRACK_DICOM_SENDERS="XRAY1").start().connect()
        site.spawn(*COBBTRACK, "dicom-receive", "--port", port)
        site.add_accounts()
        (tmp_path / "past.csv").write_bytes(history_csv((190, 20)))
        site.run("import-history", tmp_path / "past.csv")
        secret = site.run("webhook", f"{ehr.origin}/hook").stdout.strip()
        eventually(lambda: is_listening(port))

        def send(title, data):
            film.write_bytes(data)
            return subprocess.run(
                [storescu, "-aet", title, "127.0.0.1", str(port), film], capture_output=True
            ).returncode

        assert subprocess.run([echoscu, "-aet", "XRAY1", "127.0.0.1", str(port)]).returncode == 0
        assert send("STRANGER", dicom(32)) != 0
        assert send("XRAY1", dicom(32, mrn="X-7")) == 0 and len(site.listed("studies")) == 1
        assert send("XRAY1", dicom(32)) == 0

        eventually(lambda: "alert.opened" in ehr.types and mail.messages)
        event = next(event for event in ehr.events(secret) if event["type"] == "measurement.created")
        angle = site.get(f"measurements/{event['data']['measurement']}")["major_angle"]
        assert angle == pytest.approx(32, abs=3) and f"{site.url}/alerts/" in mail.messages[0]

        server = FHIRClient({"app_id": "tests", "api_base": f"{site.url}/fhir/"}).server
        server.session.headers["Authorization"] = f"Bearer {site.token}"
        assert server.capabilityStatement.fhirVersion == "4.0.1"
        [patient] = Patient.where({"identifier": "A-1"}).perform_resources_iter(server)
        search = Observation.where(
            {"patient": patient.id, "code": "285285000", "date": f"ge{days_ago(365)}", "_count": "1"}
        )
        assert [found.valueQuantity.value for found in search.perform_resources_iter(server)] == [20, angle]

        # storescp would listen on every interface, so it is handed a loopback connection instead.
        site.python(SIGN_OFF)
        archive.mkdir()
        pacs.settimeout(120)
        with pacs.accept()[0] as connection:
            subprocess.run(
                [storescp, "--inetd", "--output-directory", archive], stdin=connection, timeout=120, check=True
            )
    stored = {pydicom.dcmread(path).Modality: path for path in archive.iterdir()}
    assert set(stored) == {"SR", "OT"} and dciodvfy_errors(stored["SR"]) == []
    assert hd.sr.srread(stored["SR"]).content.get_image_measurement_groups()[0].get_measurements()[0].value == angle
    assert "Lovelace" not in site.log and len(mail.messages) == 1


def test_the_integration_guide_as_written(new_site):
    folders = [Path(needs.program(name)).parent for name in ("storescu", "jq", "curl")]
    commands = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/integration.md").read_text(), re.DOTALL))
    with WebhookReceiver() as ehr:
        site = new_site(COBBTRACK_WEBHOOK_ORIGINS=ehr.origin).start()
        (site.folder / "film.dcm").write_bytes(dicom(32, mrn="12345"))
        (site.folder / "next.dcm").write_bytes(dicom(32, days_ago(1), mrn="12345"))
        path = os.pathsep.join(map(str, [*folders, Path(sys.executable).parent, os.environ["PATH"]]))
        site.env |= {"PATH": path, "COBBTRACK_URL": site.url, "EHR": ehr.origin, "DICOM_PORT": str(free_port())}
        assert site.spawn("bash", "-euo", "pipefail", "-c", commands).wait(240) == 0, site.log
        eventually(lambda: "measurement.created" in ehr.types)
    assert len(site.connect().listed("studies")) == 2 and '"preliminary"' in site.log
    assert (site.folder / "report.pdf").read_bytes().startswith(b"%PDF") and pydicom.dcmread(
        site.folder / "report.dcm"
    ).Modality == "SR"


def test_schemathesis_finds_nothing(new_site, tmp_path):
    site = new_site(COBBTRACK_API_REQUESTS_PER_MINUTE="100000").start().connect()
    (tmp_path / "past.csv").write_bytes(history_csv((400, "surgery"), (190, 20)))
    site.run("import-history", tmp_path / "past.csv")
    site.result(site.upload(site.add_patient(), dicom(32)))
    # A request can fit the schema and still be wrong: random bytes are no film, and a birth date may be in the future.
    (tmp_path / "schemathesis.toml").write_text(
        '[checks.positive_data_acceptance]\nexpected-statuses = ["2xx", "400", "404", "409"]\n'
    )
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{site.url}/api/v1/schema/",
        "--header",
        f"Authorization: Bearer {site.token}",
    ]
    done = subprocess.run(
        [*command, "--max-examples", "10", "--seed", "1", "--checks", "all"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-8000:]
