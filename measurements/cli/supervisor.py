"""Running the site's processes as children that end with their parent."""

import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from functools import partial

import click
from celery.platforms import set_pdeathsig  # type: ignore[attr-defined]

GRACE_S = 5


def _start(arguments: Sequence[str], listener: int) -> subprocess.Popen[bytes]:
    # -P keeps the working folder off the child's import path.
    command = [sys.executable, "-P", "-m", *arguments]
    shared = [listener] if f"fd://{listener}" in arguments else []
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, pass_fds=shared, preexec_fn=partial(set_pdeathsig, "SIGKILL")
    )


def supervise(commands: Mapping[str, Sequence[str]], listener: int) -> None:
    """Run each Python module, and run it again if it ends, until this process is told to stop."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    children = {name: _start(arguments, listener) for name, arguments in commands.items()}
    try:
        while not stopping.wait(1):
            for name, child in children.items():
                if child.poll() is not None:
                    click.echo(f"The {name} ended with status {child.returncode}. Starting it again.", err=True)
                    children[name] = _start(commands[name], listener)
    finally:
        for child in children.values():
            child.terminate()
        deadline = time.monotonic() + GRACE_S
        while time.monotonic() < deadline and any(child.poll() is None for child in children.values()):
            time.sleep(0.05)
        for child in children.values():
            child.kill()
            child.wait()
