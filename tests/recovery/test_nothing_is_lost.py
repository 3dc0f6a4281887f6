import errno
import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from tests import needs
from tests.exchange.peers import WebhookReceiver
from tests.films import days_ago, dicom, phantom
from tests.recovery import faults
from tests.sites import COBBTRACK, eventually

REPEAT_MESSAGES = """
import time
from cobbtrack.celery import wake
for _ in range(100):
    wake("measure")
    time.sleep(0.03)
"""


def upload_films(site, patient, count):
    return [site.upload(patient, dicom(30, days_ago(10 + number))) for number in range(count)]


def assert_one_result_each(site, studies):
    """Within two minutes."""
    eventually(lambda: all(study["status"] == "measured" for study in site.listed("studies")), within_s=120)
    assert Counter(measurement["study"] for measurement in site.listed("measurements")) == dict.fromkeys(studies, 1)


def test_sigkill_with_films_queued_and_running(new_site):
    site = new_site(**faults.ENVIRONMENT).start().connect()
    patient, studies = site.add_patient(), []
    for victim in ("worker", "site"):
        (site.data / "hold").touch()
        studies += upload_films(site, patient, 3)
        eventually(lambda: {study["status"] for study in site.listed("studies")} >= {"running", "queued"})
        if victim == "worker":
            site.children("worker")[0].kill()
        else:
            site.kill(site.server)
            site.start()
        (site.data / "hold").unlink()
        assert_one_result_each(site, studies)


def test_a_broker_that_is_down_repeated_messages_and_racing_workers(new_site):
    site = new_site().start().connect()
    patient = site.add_patient()
    site.stop_broker()
    studies = upload_films(site, patient, 2)
    assert "The broker took no 'measure' message" in site.log
    site.start_broker()
    assert_one_result_each(site, studies)

    site.spawn(*COBBTRACK, "worker")
    count = "from measurements.models import Heartbeat; print(Heartbeat.objects.filter(role='worker').count())"
    eventually(lambda: int(site.python(count)) >= 2)
    repeater = site.spawn(COBBTRACK[0], "-c", REPEAT_MESSAGES)
    studies += upload_films(site, patient, 12)
    assert repeater.wait() == 0
    assert_one_result_each(site, studies)


def test_a_file_that_kills_its_worker_ends_as_a_visible_failure(new_site):
    """Meanwhile the scheduler is killed in the middle of a webhook, which is sent again."""
    with WebhookReceiver(None) as receiver:
        site = new_site(**faults.ENVIRONMENT, COBBTRACK_WEBHOOK_ORIGINS=receiver.origin).start().connect()
        secret, patient = site.run("webhook", receiver.origin).stdout.strip(), site.add_patient()
        poisoned, sound = site.upload(patient, dicom() + faults.POISON), site.upload(patient, dicom())
        assert site.result(sound)["status"] == "measured"
        eventually(lambda: receiver.posts)
        site.children("scheduler")[0].kill()
        failed = site.result(poisoned)
        assert (failed["status"], failed["major_angle"]) == (
            "unreadable",
            None,
        ) and "stopped the worker 3 times" in failed["message"]
        eventually(
            lambda: (
                [headers["webhook-id"] for headers, _ in receiver.posts].count(receiver.posts[0][0]["webhook-id"]) == 2
            )
        )
        assert receiver.events(secret)[0]["data"]["study"] == sound
    assert (
        site.python("from measurements.models import WorkItem; print(WorkItem.objects.filter(kind='failed').count())")
        == "1\n"
    )


def fill(path):
    with pytest.raises(OSError) as full, path.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(2**20))
    assert full.value.errno == errno.ENOSPC


def test_a_full_disk_refuses_clearly_and_stores_nothing(new_site):
    own_mounts = [needs.program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*own_mounts, "true"]).returncode:
        needs.lacking("a mount namespace")
    site = new_site().connect()
    seed = site.data.rename(site.folder / "seed")
    site.data.mkdir()
    script = (
        f"mount -t tmpfs -o size=120m none data && cp -r {seed}/. data && mkdir -p data/films && "
        'mount -t tmpfs -o size=12m none data/films && exec "$@"'
    )
    site.start(inside=[*own_mounts, "sh", "-c", script, "sh"])
    patient, inside = site.add_patient(), Path(f"/proc/{site.server.pid}/root{site.data}")
    for folder, left_bytes in ((inside / "films", 2**20), (inside, 8 * 2**20)):
        fill(folder / "filler")
        os.truncate(folder / "filler", (folder / "filler").stat().st_size - left_bytes)
        response = site.post_film(patient, dicom(pixels=phantom(30)[0][::2, ::2].repeat(2, 0)))
        assert (response.status_code, response.json()["code"]) == (507, "disk_full")
        (folder / "filler").unlink()
        assert site.listed("studies") == [] and not any(path.is_file() for path in (inside / "films").rglob("*"))
    assert_one_result_each(site, upload_films(site, patient, 1))
