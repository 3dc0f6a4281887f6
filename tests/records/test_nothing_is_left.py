"""On a site's own database and folder, since nothing here happens inside a test's transaction."""

import io
import re
import subprocess

import pytest
from django.contrib.sessions.models import Session
from django.db import connection

from cobbtrack.accounts.audit import COMMAND_LINE
from measurements.models import Patient, Radiograph
from measurements.services.films import amending
from measurements.services.intake import dropping, registry
from tests.clinic import Clinic
from tests.films import days_ago, dicom, history_csv
from tests.records.files import leave

HER = re.compile(rb"Quixley|Vantongeren|ZQ-?(4471|9920|7316)|OUT-?5583", re.IGNORECASE)


@pytest.fixture
def site(new_site, settings):
    site = new_site()
    settings.DATA_DIR, settings.FILE_UPLOAD_TEMP_DIR = site.data, site.data / "tmp"
    (site.data / "tmp").mkdir(parents=True, exist_ok=True)
    with site.opened():
        yield site


def where_she_is_named(site):
    files = {str(path): path.read_bytes() for path in site.data.rglob("*") if path.is_file()}
    files["sessions"] = str([session.get_decoded() for session in Session.objects.all()]).encode()
    if connection.vendor == "postgresql":  # the bytes of each table and index, dead rows included
        with connection.cursor() as cursor:
            cursor.execute("CHECKPOINT")
            cursor.execute(
                "SELECT relname, pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class "
                "WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')"
            )
            files |= {name: bytes(content) for name, content in cursor.fetchall()}
    return [name for name, content in files.items() if HER.search(content)]


def test_after_an_erasure_no_byte_names_her(site, request):
    clinic = Clinic(request)
    her, film = clinic.register("ZQ-4471", "Wilma Quixley"), dicom(mrn="ZQ-4471", name="Wilma Quixley")
    amending.move(clinic.file(film, her), clinic.patient, clinic.staff)
    amending.void(Radiograph.objects.get(), "It is Wilma Quixley's after all", clinic.staff)
    registry.amend(her, clinic.staff, name="Wilma Vantongeren", mrn="ZQ-9920")
    duplicate = clinic.imported((190, 20), (10, 34), mrn="ZQ-7316", name="Wilma Vantongeren")
    clinic.browser("staff").post(f"{her.get_absolute_url()}merge/", {"mrn": "ZQ-7316", "shown": duplicate.pk})
    outside = dicom(20, days_ago(400), mrn="OUT-5583", name="Wilma Quixley")
    list(dropping.take(io.BytesIO(outside), "Quixley/IM0", her, clinic.staff))
    leave(site.data / "tmp/tmpx.upload", film[:5000])
    leave(site.data / "films/originals/ab/ab12", outside)
    assert {"sessions", str(site.data / "tmp/tmpx.upload")} < set(where_she_is_named(site))

    client, address = clinic.browser("administrator"), f"{her.get_absolute_url()}erase/"
    page = client.get(address).context
    client.post(address, {"mrn": "ZQ-9920", "listed": page["removing"], "remove": page["removing"]})
    assert list(Patient.objects.all()) == [clinic.patient] and where_she_is_named(site) == []


KILLED_WHILE_COPYING = """
import os, pathlib
from django.db import connection
from measurements.services.records.history_import import import_history

def die_midway(execute, sql, *rest):
    if sql.startswith("INSERT INTO measurements_trackedcurve"):
        os.kill(os.getpid(), 9)
    return execute(sql, *rest)

connection.execute_wrappers.append(die_midway)
import_history({data!r}, None, {actor!r})
"""


def test_an_import_that_is_killed_leaves_nothing(site):
    script = KILLED_WHILE_COPYING.format(data=history_csv((190, 20), (10, 34)), actor=COMMAND_LINE)
    with pytest.raises(subprocess.CalledProcessError, match="SIGKILL"):
        site.python(f"exec({script!r}, {{}})")
    assert not Patient.objects.exists() and not Radiograph.objects.exists()
