"""Middleware that applies to every request."""

from collections.abc import Callable
from contextlib import suppress

from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.utils.cache import add_never_cache_headers

from cobbtrack.storage import DISK_FULL, has_room_for
from cobbtrack.views import error_response
from measurements.imaging.archives import MAX_ARCHIVE_BYTES
from measurements.imaging.errors import MAX_FILE_BYTES

Handler = Callable[[HttpRequest], HttpResponse]
FORM_BYTES = 2**20


def never_stored(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        add_never_cache_headers(response)
        return response

    return middleware


def refuse_large_uploads(get_response: Handler) -> Handler:
    """Decides from the Content-Length, before any of the body is read."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "Transfer-Encoding" in request.headers and not request.META.get("CONTENT_LENGTH"):
            # Django would read such a body as empty.
            return error_response(request, 411, "length_required", "Send a Content-Length header, not a chunked body.")
        size_bytes = int(request.META.get("CONTENT_LENGTH") or 0)
        limit = MAX_ARCHIVE_BYTES if request.path.startswith("/intake/") else MAX_FILE_BYTES
        if size_bytes > limit + FORM_BYTES:
            return error_response(
                request, 413, "too_large", f"The file is larger than the limit of {limit // 2**20} MB."
            )
        if request.content_type == "multipart/form-data" and not has_room_for(size_bytes):
            response = error_response(request, 507, "disk_full", DISK_FULL)
        else:
            response = get_response(request)
        # Many clients send all before they read, and would see a broken connection in place of a refusal.
        with suppress(UnreadablePostError):
            while request.read(FORM_BYTES):
                pass
        return response

    return middleware
