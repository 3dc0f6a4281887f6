import pytest

from tests.exchange.peers import WebhookReceiver
from tests.recovery import faults


@pytest.fixture(scope="session")
def ehr():
    with WebhookReceiver() as receiver:
        yield receiver


@pytest.fixture(scope="session")
def fragile_site(new_lasting_site, ehr):
    """One running site for the tests that kill, stop or mislead its processes. Each leaves it working."""
    return (
        new_lasting_site(**faults.ENVIRONMENT, COBBTRACK_WEBHOOK_ORIGINS=ehr.origin, COBBTRACK_TEST_SILENT_AFTER_S="5")
        .start()
        .connect()
    )


@pytest.fixture
def patient(fragile_site, request):
    return fragile_site.add_patient(mrn=request.node.name[-60:], name=request.node.name)
