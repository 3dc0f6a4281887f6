"""A film store with no file paths, like a remote one, which can hold up or kill the worker that reads from it."""

import json
import os
import signal
import sys
import time

from django.conf import settings
from django.core.files.storage import Storage

from cobbtrack.storage import DurableStorage

POISON = b"this file kills its worker"
ENVIRONMENT = {"COBBTRACK_FILM_STORAGE": json.dumps({"BACKEND": f"{__name__}.FaultyStorage"})}


class FaultyStorage(Storage):
    def __init__(self):
        self.disk = DurableStorage(settings.DATA_DIR / "films")
        self._save, self.exists, self.delete, self.size = (
            self.disk._save,
            self.disk.exists,
            self.disk.delete,
            self.disk.size,
        )

    def _open(self, name, mode="rb"):
        if "worker" in sys.argv:
            while (settings.DATA_DIR / "hold").exists():
                time.sleep(0.1)
            with self.disk.open(name) as file:
                if file.read().endswith(POISON):
                    os.kill(os.getpid(), signal.SIGKILL)
        return self.disk.open(name, mode)
