"""The web server's settings."""

from typing import Any

workers = 2
threads = 4
preload_app = True
graceful_timeout = 3
loglevel = "warning"
accesslog = None  # addresses can hold a search for a name
control_socket_disable = True


def pre_request(worker: Any, request: Any) -> None:
    """gunicorn drops a connection whose body went unread, so it must not promise to keep that one alive."""
    if request.method == "POST":
        request.force_close()
