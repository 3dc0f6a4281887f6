"""Posting one event, signed to the Standard Webhooks specification."""

import json
from typing import Any

import requests
from django.conf import settings
from django.utils import timezone
from standardwebhooks import Webhook

from measurements.exchange.undelivered import Undelivered

TIMEOUT_S = (5, 15)  # to connect, and to answer


def is_allowed(url: str) -> bool:
    """By prefix, so that no two URL parsers can disagree about the host."""
    return any(f"{url.lower()}/".startswith(f"{origin}/") for origin in settings.WEBHOOK_ORIGINS)


def post(url: str, secret: str, message_id: str, payload: dict[str, Any]) -> str:
    if not is_allowed(url):
        raise Undelivered("its origin is no longer in COBBTRACK_WEBHOOK_ORIGINS")
    body, now = json.dumps(payload, sort_keys=True), timezone.now()
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, now, body),
    }
    try:
        with requests.post(
            url, data=body, headers=headers, timeout=TIMEOUT_S, allow_redirects=False, stream=True
        ) as response:
            answer = f"HTTP {response.status_code}"
    except requests.exceptions.SSLError as error:
        raise Undelivered("no secure connection: is its certificate trusted? (see COBBTRACK_CA_FILE)") from error
    except requests.Timeout as error:
        raise Undelivered("it did not answer in time") from error
    except requests.RequestException as error:
        raise Undelivered("it could not be reached") from error
    if not 200 <= response.status_code < 300:
        raise Undelivered(answer)
    return answer
