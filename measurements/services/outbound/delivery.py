"""Sending what is owed: at least once, with retries kept in the database."""

import base64
import logging
import secrets
import time
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import F, QuerySet
from django.utils import timezone

from cobbtrack.accounts import audit
from cobbtrack.accounts.audit import Actor
from measurements.exchange import pacs, webhooks
from measurements.exchange.undelivered import Undelivered
from measurements.models import Delivery, Measurement, Webhook
from measurements.services.outbound import events
from measurements.services.writing import Refusal, writing

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=45)  # after which a sender that died is taken to have failed
RETRY_AFTER_S = (5, 30, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)  # about three days in all
ROUND_S = 4


def add_webhook(url: str, actor: Actor) -> Webhook:
    if not webhooks.is_allowed(url):
        raise Refusal(
            "That address is not at an origin that the operator has listed in COBBTRACK_WEBHOOK_ORIGINS.", "url"
        )
    webhook = Webhook.objects.create(url=url, secret="whsec_" + base64.b64encode(secrets.token_bytes(32)).decode())
    audit.changed(actor, f"added webhook {webhook.pk}")
    return webhook


@writing()
def remove_webhook(webhook: Webhook, actor: Actor) -> None:
    webhook.amend(removed_at=timezone.now())
    webhook.delivery_set.filter(state=Delivery.State.PENDING).delete()
    audit.changed(actor, f"removed webhook {webhook.pk}")


@writing()
def resend(delivery: Delivery, actor: Actor) -> None:
    if delivery.webhook and delivery.webhook.removed_at:
        raise Refusal("That webhook has been removed.")
    delivery.amend(state=Delivery.State.PENDING, attempts=0, due_at=timezone.now())
    audit.changed(actor, f"resent delivery {delivery.pk}")
    events.wake_deliveries()


def _email(delivery: Delivery) -> str:
    link = settings.SITE_URL + delivery.payload["path"]
    body = (
        f"A high-priority alert needs your attention:\n\n{link}\n\nSign in to see it. "
        "This message holds no patient details.\n"
    )
    # The same id on a retry lets a mail client drop the copy.
    EmailMessage(
        "CobbTrack: high-priority alert",
        body,
        to=[delivery.destination],
        headers={"Message-ID": f"<{delivery.pk}@cobbtrack>"},
    ).send()
    return (
        "written to the outbox folder: no mail server is set"
        if "filebased" in settings.EMAIL_BACKEND
        else "accepted by the mail server"
    )


def _send(delivery: Delivery) -> str:
    if delivery.webhook:
        return webhooks.post(delivery.webhook.url, delivery.webhook.secret, f"msg_{delivery.pk.hex}", delivery.payload)
    if delivery.channel == Delivery.Channel.EMAIL:
        return _email(delivery)
    measurement = Measurement.objects.filter(pk=delivery.payload["measurement"]).first()
    if measurement is None or measurement.radiograph.current != measurement or measurement.is_voided:
        return "not sent: the value has since been voided or replaced"
    return pacs.send_report(measurement, delivery.destination)


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=Delivery.State.PENDING, due_at__lte=timezone.now())


def _attempt(delivery: Delivery) -> bool:
    try:
        outcome, is_delivered = _send(delivery), True
    except Undelivered as error:
        outcome, is_delivered = str(error), False
    except Exception as error:
        outcome, is_delivered = type(error).__name__, False
    now, is_last = timezone.now(), delivery.attempts >= len(RETRY_AFTER_S)
    Delivery.objects.filter(pk=delivery.pk).update(
        state=Delivery.State.DELIVERED
        if is_delivered
        else Delivery.State.FAILED
        if is_last
        else Delivery.State.PENDING,
        due_at=now + timedelta(seconds=0 if is_last else RETRY_AFTER_S[delivery.attempts]),
        log=[*delivery.log, {"at": now.isoformat(), "outcome": outcome}],
        updated_at=now,
    )
    logger.info("Delivery %s: %s.", delivery.pk, outcome)
    return is_delivered


def deliver_due() -> None:
    """One short round, e-mails first. A destination that fails is left alone for the rest of it."""
    failing: set[str] = set()
    spent_s = 0.0
    while delivery := _due().exclude(destination__in=failing).order_by("channel", "due_at").first():
        if spent_s > ROUND_S:
            events.wake_deliveries()
            return
        if _due().filter(pk=delivery.pk).update(due_at=timezone.now() + LEASE, attempts=F("attempts") + 1):
            began = time.monotonic()
            if _attempt(delivery):
                spent_s += time.monotonic() - began
            else:
                failing.add(delivery.destination)
