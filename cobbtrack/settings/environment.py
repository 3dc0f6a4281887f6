"""Everything that an operator can set. A wrong value stops the start, with a hint."""

import json
import os
import re
import ssl
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import certifi
import environ
import tzlocal
from django.core.exceptions import ImproperlyConfigured

from cobbtrack import datadir

T = TypeVar("T")
LOOPBACK_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}
MAIL_ANSWER_WITHIN_S = 45  # a server may scan a message before it answers
# Left to itself, libpq waits two hours for a server that vanished in the middle of a query.
POSTGRES_PATIENCE = {"connect_timeout": 20, "keepalives_idle": 20, "keepalives_interval": 5, "tcp_user_timeout": 40_000}


def setting(name: str, default: str, parse: Callable[[str], T], hint: str) -> T:
    try:
        return parse(os.environ.get(name, "").strip() or default)
    except (ValueError, KeyError, TypeError, OSError, ImproperlyConfigured):
        # Not the value itself: it may hold a password.
        raise ImproperlyConfigured(f"{name} is wrong. {hint}") from None


def matching(pattern: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError
        return text

    return parse


def _folder(_: str) -> Path:
    datadir.make_private(datadir.data_dir())
    return datadir.data_dir()


def _origin(text: str) -> str:
    return matching(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?")(text.strip().rstrip("/").lower())


def _site_url(text: str) -> str:
    url = urlsplit(_origin(text))
    if url.scheme == "http" and url.hostname not in (*LOOPBACK_HOSTS, "::1"):
        raise ValueError
    return url.geturl()


def _database(text: str) -> dict[str, Any]:
    if not text:
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": str(DATA_DIR / "cobbtrack.sqlite3")}
    config = dict(environ.Env.db_url_config(matching(r"(postgres|postgresql|sqlite)://.+")(text)))
    if text.startswith("postgres"):
        config["OPTIONS"] = POSTGRES_PATIENCE | config.get("OPTIONS", {})
    return config


def mail_settings(text: str) -> dict[str, Any]:
    if not text:
        return {
            "EMAIL_BACKEND": "django.core.mail.backends.filebased.EmailBackend",
            "EMAIL_FILE_PATH": str(DATA_DIR / "outbox"),
        }
    # django-environ would take smtps for STARTTLS.
    url = matching(r"smtp(\+tls|\+ssl)?://.+")(re.sub("^smtps:", "smtp+ssl:", text))
    config = dict(environ.Env.email_url_config(url))
    config["EMAIL_PORT"] = config["EMAIL_PORT"] or MAIL_PORTS[urlsplit(url).scheme]
    return config | {"EMAIL_TIMEOUT": MAIL_ANSWER_WITHIN_S}


def _trusted_authorities(path: str) -> Path | None:
    """The hospital's own, beside the public ones. Every library that we connect with reads these two variables."""
    if not path:
        return None
    own = Path(path).read_text()
    ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    bundle = DATA_DIR / "authorities.pem"
    datadir.write_whole(bundle, f"{Path(certifi.where()).read_text()}\n{own}")
    os.environ["SSL_CERT_FILE"] = os.environ["REQUESTS_CA_BUNDLE"] = str(bundle)
    return Path(path)


def _film_storage(text: str) -> dict[str, Any] | None:
    if not text:
        return None
    # By default boto3 waits five minutes for an S3 that is down, and so would the page that asked for a film.
    os.environ.setdefault("AWS_MAX_ATTEMPTS", "2")
    os.environ.setdefault("AWS_DEFAULTS_MODE", "standard")
    return dict(json.loads(text))


def _positive(text: str) -> int:
    return int(matching(r"[1-9]\d*")(text))


def listed(parse: Callable[[str], str]) -> Callable[[str], list[str]]:
    return lambda text: [parse(part.strip()) for part in text.split(",") if part.strip()]


_ae_title = matching(r"[ -\[\]-~]{1,16}")

DATA_DIR = setting(
    "COBBTRACK_DATA_DIR", "", _folder, "Name a folder for CobbTrack alone, which this user owns or may create."
)
SECRET_KEY = setting("COBBTRACK_SECRET_KEY", "", matching(r"|.{50,}"), "Use 50 characters or more, or leave it unset.")
SITE_URL = setting(
    "COBBTRACK_URL", "http://127.0.0.1:8000", _site_url,
    "Give the address that browsers use, such as https://cobbtrack.example.org, "
    "with no path. Plain http is for loopback only.",
)  # fmt: skip
DATABASE = setting(
    "DATABASE_URL", "", _database, "Use postgres://USER:PASSWORD@HOST/NAME, or leave it unset for SQLite."
)
BROKER_URL = setting(
    "CELERY_BROKER_URL",
    "",
    matching(r"|(rediss?|redis\+socket)://.+"),
    "Use redis://:PASSWORD@HOST:6379/0, or leave it unset.",
)
EMAIL = setting(
    "EMAIL_URL", "", mail_settings, "Use smtp+tls://USER:PASSWORD@HOST:587, or smtps://USER:PASSWORD@HOST:465."
)
CA_FILE = setting("COBBTRACK_CA_FILE", "", _trusted_authorities, "Name a PEM file of certificate authorities.")
EMAIL_FROM = setting("COBBTRACK_EMAIL_FROM", "cobbtrack@localhost", matching(r".+@.+"), "Give an e-mail address.")
TIME_ZONE = setting(
    "COBBTRACK_TIME_ZONE",
    "",
    lambda name: ZoneInfo(name or tzlocal.get_localzone_name() or "UTC").key,
    "Use a name such as Europe/Oslo.",
)
FILM_STORAGE = setting(
    "COBBTRACK_FILM_STORAGE", "", _film_storage,
    'Give an entry for Django\'s STORAGES as JSON: {"BACKEND": "...", "OPTIONS": {...}}.',
)  # fmt: skip
WEIGHTS = setting(
    "COBBTRACK_WEIGHTS",
    "",
    lambda path: Path(path).resolve(strict=True) if path else None,
    "Name a file from `cobbtrack train`.",
)
IDLE_MINUTES = setting("COBBTRACK_IDLE_MINUTES", "20", _positive, "Give a whole number of minutes.")
REQUIRE_TOTP = setting("COBBTRACK_REQUIRE_TOTP", "no", matching("yes|no"), "Use yes or no.") == "yes"
API_REQUESTS_PER_MINUTE = setting("COBBTRACK_API_REQUESTS_PER_MINUTE", "3000", _positive, "Give a whole number.")
WEBHOOK_ORIGINS = setting(
    "COBBTRACK_WEBHOOK_ORIGINS",
    "",
    listed(_origin),
    "List origins such as https://ehr.example.org:8443, with commas and no paths.",
)
AE_TITLE = setting("COBBTRACK_AE_TITLE", "COBBTRACK", _ae_title, "An AE title has 1 to 16 ASCII characters.")
DICOM_SENDERS = setting(
    "COBBTRACK_DICOM_SENDERS", "", listed(_ae_title), "List AE titles of 1 to 16 characters, with commas."
)
PACS = setting("COBBTRACK_PACS", "", matching(r"|[^@\\]{1,16}@[\w.-]+:\d{1,5}"), "Use AE_TITLE@HOST:PORT.")
IS_DEMO = (DATA_DIR / datadir.DEMO_MARK).exists()
