import pytest
from django.utils import timezone

from measurements.models import Delivery
from measurements.services.films import amending, review
from measurements.services.outbound import delivery
from measurements.services.writing import Refusal
from tests.exchange.peers import WebhookReceiver


def subscribe(settings, receiver):
    settings.WEBHOOK_ORIGINS = [receiver.origin]
    return delivery.add_webhook(f"{receiver.origin}/hook", "test").secret


def test_signed_events_without_patient_details(clinic, settings):
    with WebhookReceiver() as receiver:
        secret = subscribe(settings, receiver)
        clinic.imported((190, 20))
        film = clinic.measured(32)
        review.accept(film, 1, clinic.surgeon)
        amending.void(film, "Blurred", clinic.staff)
        delivery.deliver_due()
    events = receiver.events(secret)
    assert receiver.types == [
        "measurement.created",
        "alert.opened",
        "measurement.reviewed",
        "alert.updated",
        "measurement.voided",
        "alert.withdrawn",
    ]
    assert events[0]["data"]["study"] == str(film.study_id)
    assert "Lovelace" not in str(events) and "A-1" not in str(events)


def test_retries_keep_their_id_follow_no_redirect_and_end(clinic, settings):
    with WebhookReceiver(307, *[500] * 10) as receiver:
        subscribe(settings, receiver)
        clinic.imported((900, 22), (700, 30))
        waits = []
        while Delivery.objects.filter(state="pending").update(due_at=timezone.now()):
            delivery.deliver_due()
            delivery.deliver_due()
            waits.append((Delivery.objects.get().due_at - timezone.now()).total_seconds())
        row = Delivery.objects.get()
        assert (row.state, row.log[0]["outcome"], len(receiver.posts)) == ("failed", "HTTP 307", 11)
        assert 3 < sum(waits) / 86_400 < 4
        clinic.browser("administrator").post(f"/administration/deliveries/{row.pk}/resend/")
        delivery.deliver_due()
    assert Delivery.objects.get().state == "delivered"
    assert len({headers["webhook-id"] for headers, _ in receiver.posts}) == 1


@pytest.mark.parametrize(
    "url",
    [
        "https://ehr.test.other.test/",
        "https://ehr.test@other.test/",
        "https://ehr.test:444/",
        "http://ehr.test/",
        "ehr.test",
    ],
)
def test_only_listed_origins_can_be_added(clinic, settings, url):
    settings.WEBHOOK_ORIGINS = ["https://ehr.test"]
    with pytest.raises(Refusal, match="COBBTRACK_WEBHOOK_ORIGINS"):
        delivery.add_webhook(url, "test")


def test_an_origin_taken_off_the_list_gets_nothing(clinic, settings):
    with WebhookReceiver() as receiver:
        subscribe(settings, receiver)
        settings.WEBHOOK_ORIGINS = []
        clinic.imported((900, 22), (700, 30))
        delivery.deliver_due()
    assert receiver.posts == [] and "no longer" in Delivery.objects.get().log[0]["outcome"]
