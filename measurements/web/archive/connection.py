"""Administration's test of the PACS."""

from django.conf import settings
from django.http import Http404, HttpResponse
from django.shortcuts import render

from cobbtrack.accounts.access import SignedInRequest, needs
from cobbtrack.accounts.permissions import Permission
from measurements.services.archive import connection


@needs(Permission.ADMINISTER)
def check(request: SignedInRequest) -> HttpResponse:
    """The test stores nothing in the archive, so a reload simply runs it again."""
    if not settings.PACS:
        raise Http404
    return render(request, "archive/connection_test.html", {"checks": connection.check(request.user)})
