"""A site of real processes, with the product's own settings, in a folder that goes afterwards."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # for this process: no real clinic's data is within reach
django.setup()

from django.conf import global_settings, settings  # noqa: E402

from tests.sites import PASSWORD as PASSWORD  # noqa: E402
from tests.sites import Site  # noqa: E402


@contextmanager
def temporary_site() -> Iterator[Any]:
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Site(Path(folder), DJANGO_SETTINGS_MODULE="cobbtrack.settings")) as site,
    ):
        yield site
