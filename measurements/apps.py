from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import storages
from safetensors import SafetensorError, safe_open


def check_weights(**_: Any) -> list[checks.Error]:
    try:
        if settings.WEIGHTS:
            with safe_open(settings.WEIGHTS, "numpy") as weights:
                weights.get_slice("dense.weight")
    except (SafetensorError, OSError):
        return [
            checks.Error(
                "COBBTRACK_WEIGHTS is wrong.",
                "Name the weights.safetensors that `cobbtrack train` wrote.",
                id="cobbtrack.E001",
            )
        ]
    return []


def check_film_storage(**_: Any) -> list[checks.Error]:
    try:
        storages["default"]
    except (ImproperlyConfigured, TypeError, KeyError):
        return [
            checks.Error(
                "COBBTRACK_FILM_STORAGE is wrong.",
                "Install its backend's package, and check its options.",
                id="cobbtrack.E002",
            )
        ]
    return []


class MeasurementsConfig(AppConfig):
    name = "measurements"

    def ready(self) -> None:
        for check in (check_weights, check_film_storage):
            checks.register(check, "cobbtrack")
