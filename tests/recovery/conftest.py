from contextlib import closing

import pytest

from tests.exchange.peers import WebhookReceiver
from tests.recovery import faults
from tests.sites import Site


@pytest.fixture(scope="package")
def ehr():
    with WebhookReceiver() as receiver:
        yield receiver


@pytest.fixture(scope="package")
def fragile_site(tmp_path_factory, ehr):
    """One running site for the tests that kill, stop or mislead its processes. Each leaves it working."""
    options = {"COBBTRACK_WEBHOOK_ORIGINS": ehr.origin, "COBBTRACK_TEST_SILENT_AFTER_S": "5", **faults.ENVIRONMENT}
    with closing(Site(tmp_path_factory.mktemp("fragile"), **options)) as site:
        yield site.start().connect()


@pytest.fixture
def patient(fragile_site, request):
    return fragile_site.add_patient(mrn=request.node.name[-60:], name=request.node.name)
